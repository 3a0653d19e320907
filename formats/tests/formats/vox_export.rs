//! Writing scenes.

use std::fs;

use budwood_formats::Export;
use budwood_octree::{Region, Shape};
use budwood_world::{Color, Hint, Material, World};
use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};

use crate::warnings::with_warnings;
use crate::{edited, export, id, import, materials};

fn filled(min: [i64; 3], max: [i64; 3]) -> World {
    let shape = Shape::cuboid(Region::new(min, max).unwrap());
    edited(World::new(), |edit| edit.fill(&shape, id(1)).unwrap())
}

/// A row of voxels, each of a material of its own.
fn row_of(definitions: impl Iterator<Item = Material>) -> World {
    edited(World::new(), |edit| {
        for (x, definition) in (0..).zip(definitions) {
            let material = edit.add_material(definition).unwrap();
            edit.set([x, 0, 0], material).unwrap();
        }
    })
}

/// Checks that the world comes back whole, and returns its file as another reader sees it.
#[track_caller]
fn round_trip(world: &mut World) -> dot_vox::DotVoxData {
    let bytes = export(world, "out.vox", None).unwrap();
    let mut again = import("out.vox", &bytes);
    assert_eq!(materials(&again), materials(world));
    assert_eq!(export(&mut again, "out.vox", None).unwrap(), bytes);
    dot_vox::load_bytes(&bytes).unwrap()
}

#[test]
fn a_wide_world_is_split_into_models_of_256_at_most() {
    let mut random = SmallRng::seed_from_u64(2);
    let mut world = edited(filled([-300, -3, 250], [301, 2, 263]), |edit| {
        for _ in 0..3000 {
            let at = [(); 3].map(|()| random.random_range(-400..400));
            edit.set(at, id(random.random_range(1..=15))).unwrap();
        }
    });
    let file = round_trip(&mut world);
    let sides = file.models.iter().flat_map(|model| [model.size.x, model.size.y, model.size.z]);
    assert_eq!(sides.max(), Some(256));
}

#[test]
fn what_fits_one_model_is_one_model_wherever_it_lies() {
    let file = round_trip(&mut filled([-100, -1, -2], [156, 2, 3]));
    let sizes: Vec<_> = file.models.iter().map(|model| model.size).collect();
    assert_eq!(sizes, [dot_vox::Size { x: 256, y: 5, z: 3 }]);
}

#[test]
fn voxels_at_the_ends_of_32_bits_need_no_grid() {
    let min = i32::MIN.into();
    let max = i32::MAX.into();
    let mut world = edited(World::new(), |edit| {
        edit.set([min; 3], id(1)).unwrap();
        edit.set([max; 3], id(2)).unwrap();
    });
    assert_eq!(round_trip(&mut world).models.len(), 2);
}

#[test]
fn an_empty_world_is_a_scene_with_no_models() {
    assert_eq!(round_trip(&mut World::new()).models, []);
}

#[test]
fn every_hint_survives_to_the_bit() {
    let mut random = SmallRng::seed_from_u64(3);
    let definitions = (0..255).map(|number| {
        let [a, b, c]: [f32; 3] = random.random::<[u16; 3]>().map(|n| f32::from(n) / 65_537.0);
        let hints = [
            Hint::Diffuse { roughness: a, specular: b },
            Hint::Metal { metalness: a, roughness: b },
            Hint::Glass { alpha: a, ior: 1.0 + b, attenuation: c },
            Hint::Emissive { strength: 20.0 * a },
            Hint::Water { alpha: a, attenuation: b },
        ];
        Material::new(Color::from_srgb(random.random())).with_hint(hints[number % hints.len()])
    });
    let file = round_trip(&mut row_of(definitions));
    let types: Vec<_> = file.materials[..5].iter().filter_map(|m| m.material_type()).collect();
    assert_eq!(types, ["_diffuse", "_metal", "_glass", "_emit", "_glass"]);
}

#[test]
fn more_than_255_colours_are_reduced_and_glass_stays_glass() {
    let mut random = SmallRng::seed_from_u64(4);
    let glass = Hint::Glass { alpha: 0.5, ior: 1.5, attenuation: 0.0 };
    let mut world = row_of((0..2000).map(|nth| {
        let plain = Material::new(Color::from_srgb(random.random::<[u8; 3]>().map(|it| it / 2)));
        if nth % 100 == 0 { plain.with_hint(glass) } else { plain }
    }));
    let (bytes, warnings) = with_warnings(|| export(&mut world, "many.vox", None).unwrap());
    assert!(
        matches!(&warnings[..], [it] if it.contains("materials reduced to the 255")),
        "{warnings:?}"
    );

    let [before, after] = [world, import("many.vox", &bytes)].map(|it| materials(&it));
    assert!(before.keys().eq(after.keys()));
    let mut squares = 0;
    for (old, new) in before.values().zip(after.values()) {
        assert_eq!(old.hint(), new.hint());
        let channels = old.color().to_srgb().into_iter().zip(new.color().to_srgb());
        squares += channels.map(|(a, b)| u32::from(a.abs_diff(b)).pow(2)).sum::<u32>();
    }
    // An even grid of 216 colours over that cube would be off by 128 / 6 / sqrt(12) = 6.2 in each channel.
    let error = (f64::from(squares) / 6000.0).sqrt();
    assert!(error < 6.2, "{error}");
}

#[test]
fn a_box_clips_a_world_of_any_size() {
    let low = -(1 << 49) + 1;
    let high = 3;
    let mut world = filled([low; 3], [high; 3]);
    let region = Region::new([-2, 1, 0], [900, 900, 2]).unwrap();
    let bytes = export(&mut world, "part.vox", Some(region)).unwrap();
    assert_eq!(materials(&import("part.vox", &bytes)), materials(&filled([-2, 1, 0], [3, 3, 2])));

    // This box runs along a face for 2^49 voxels, and holds none of it.
    let beside = Region::new([low, high, low], [high, high + 1, high]).unwrap();
    let bytes = export(&mut world, "part.vox", Some(beside)).unwrap();
    assert_eq!(dot_vox::load_bytes(&bytes).unwrap().models, []);
}

#[test]
fn what_the_format_cannot_hold_is_named_and_leaves_the_old_file() {
    let cases = [
        (filled([1 << 31, 0, 0], [(1 << 31) + 1, 1, 1]), ["2147483648", "2147483647"]),
        (filled([1; 3], [1001; 3]), ["1000000000 voxels", "268435456"]),
        (filled([1; 3], [1 << 50; 3]), ["voxels", "268435456"]),
    ];
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("kept.vox");
    fs::write(&path, "kept").unwrap();
    for (mut world, words) in cases {
        let message = Export::new(&path).write(&mut world).unwrap_err().to_string();
        assert!(words.iter().all(|word| message.contains(word)), "{message}");
        assert_eq!(fs::read(&path).unwrap(), b"kept");
        assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
    }
}
