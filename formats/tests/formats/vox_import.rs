//! Flattening a scene.

use std::collections::BTreeMap;

use budwood_world::{Hint, World};
use glam::{DMat3, DVec3};

use crate::vox_builder::{Entries, Vox};
use crate::{edited, id, import, import_into, import_with, materials, try_import, voxels};

/// Each voxel's colour number, for a file with numbered colours, by MagicaVoxel's coordinates.
fn flatten(bytes: &[u8]) -> BTreeMap<[i64; 3], u8> {
    let voxels = materials(&import("scene.vox", bytes)).into_iter();
    voxels.map(|([x, y, z], material)| ([x, -z - 1, y], material.color().to_srgb()[0])).collect()
}

/// The 48 signed permutation matrices, each with its byte.
fn rotations() -> Vec<(String, DMat3)> {
    let orders = [[0, 1, 2], [0, 2, 1], [1, 0, 2], [1, 2, 0], [2, 0, 1], [2, 1, 0]];
    let rotation = |columns: [usize; 3], flips: usize| {
        let sign = |row: usize| if flips & 1 << row == 0 { 1.0 } else { -1.0 };
        let [a, b, c] = [0, 1, 2].map(|row| DVec3::AXES[columns[row]] * sign(row));
        let byte = columns[0] + 4 * columns[1] + 16 * flips;
        (byte.to_string(), DMat3::from_cols(a, b, c).transpose())
    };
    orders.into_iter().flat_map(|order| (0..8).map(move |flips| rotation(order, flips))).collect()
}

/// Every cell of a model, each in a colour of its own.
fn solid([width, depth, height]: [i32; 3]) -> Vec<[u8; 4]> {
    let cell = |n: i32| [n % width, n / width % depth, n / width / depth, n + 1].map(|n| n as u8);
    (0..width * depth * height).map(cell).collect()
}

/// Where cells land when their centres are moved by `place`, in floating point.
fn expected(
    size: [i32; 3],
    cells: &[[u8; 4]],
    place: impl Fn(DVec3) -> DVec3,
) -> impl Iterator<Item = ([i64; 3], u8)> {
    let pivot = (DVec3::from(size.map(f64::from)) / 2.0).floor();
    cells.iter().map(move |&[x, y, z, color]| {
        let centre = DVec3::from([x, y, z].map(f64::from)) + 0.5;
        (place(centre - pivot).floor().as_i64vec3().into(), color)
    })
}

#[test]
fn all_48_turns_and_mirrors_on_odd_and_even_sizes() {
    // Each axis is odd and even, against each parity of the others.
    let sizes = (0..8).map(|odd| [2 + (odd & 1), 4 + (odd >> 1 & 1), 6 + (odd >> 2)]);
    for size in sizes.chain([[1, 1, 1]]) {
        let whole = solid(size);
        // Too few for the path that writes arrays.
        let corners = vec![whole[0], whole[whole.len() - 1]];
        for cells in [whole, corners] {
            for (byte, matrix) in rotations() {
                let vox = Vox::with_numbered_colors().model(size, &cells);
                let vox = vox.transform(0, 1, &[("_r", &byte), ("_t", "-3 70 1")]).shape(1, 0);
                let place = |point| matrix * point + DVec3::new(-3.0, 70.0, 1.0);
                let expected: BTreeMap<_, _> = expected(size, &cells, place).collect();
                assert_eq!(flatten(&vox.bytes()), expected, "rotation {byte} of size {size:?}");
            }
        }
    }
}

#[test]
fn every_pair_of_rotations_composes_from_the_root_down() {
    let size = [2, 3, 4];
    let cells = solid([2, 3, 4]);
    for (outer_byte, outer) in rotations() {
        let children: Vec<i32> = (10..58).collect();
        let mut vox = Vox::with_numbered_colors().model(size, &cells).shape(2, 0);
        vox = vox.transform(0, 1, &[("_r", &outer_byte), ("_t", "5 -6 7")]).group(1, &children);
        let mut all = BTreeMap::new();
        for (&child, (inner_byte, inner)) in children.iter().zip(rotations()) {
            let translation = format!("{} 2 -9", child * 8);
            vox = vox.transform(child, 2, &[("_r", &inner_byte), ("_t", &translation)]);
            let shift = DVec3::new(f64::from(child * 8), 2.0, -9.0);
            let place = |point| outer * (inner * point + shift) + DVec3::new(5.0, -6.0, 7.0);
            all.extend(expected(size, &cells, place));
        }
        assert_eq!(flatten(&vox.bytes()), all, "under rotation {outer_byte}");
    }
}

#[test]
fn a_bare_file_is_its_first_model_in_the_default_palette() {
    let vox = Vox::default().model([4, 4, 4], &[[0, 0, 3, 1], [3, 0, 0, 2], [1, 1, 1, 0]]).dot(9);
    let found = materials(&import("scene.vox", &vox.bytes())).into_iter();
    let found: Vec<_> = found.map(|(at, material)| (at, material.color().to_srgb())).collect();
    assert_eq!(found, [([-2, 1, 1], [255, 255, 255]), ([1, -2, 1], [255, 255, 204])]);
}

#[test]
fn a_node_is_hidden_by_itself_an_ancestor_or_a_layer_of_either() {
    let hidden: Entries = &[("_hidden", "1")];
    let vox = Vox::with_numbered_colors().dot(1).shape(99, 0);
    let vox = (vox.layer(7, hidden).layer(0, &[("_hidden", "0")]).group(0, &[1, 2, 3, 4, 5]))
        .full_transform([1, 99, 0], hidden, &[&[("_t", "1 0 0")]])
        .full_transform([2, 99, 7], &[], &[&[("_t", "2 0 0")]])
        .full_transform([3, 6, 0], hidden, &[&[("_t", "3 0 0")]])
        .full_transform([4, 6, 7], &[], &[&[("_t", "4 0 0")]])
        .full_transform([5, 6, 0], &[], &[&[("_t", "5 0 0")]])
        .full_transform([6, 99, 0], &[], &[&[]]);
    assert_eq!(flatten(&vox.bytes()), [([5, 0, 0], 1)].into());
}

#[test]
fn the_version_decides_which_overlapping_instance_shows() {
    let sparse = [[4, 4, 4, 2], [0, 0, 0, 2]];
    let vox = Vox::with_numbered_colors().dot(1).model([9, 9, 9], &sparse).shape(1, 0).shape(2, 1);
    for (order, first, last) in [([1, 2], 1, 2), ([2, 1], 2, 1)] {
        let vox = vox.clone().group(0, &order);
        assert_eq!(flatten(&vox.bytes_of_version(150))[&[0, 0, 0]], last);
        assert_eq!(flatten(&vox.bytes_of_version(200))[&[0, 0, 0]], first);
    }
}

#[test]
fn an_animation_is_taken_at_frame_0() {
    let keyframes: [Entries; 2] =
        [&[("_f", "8"), ("_t", "9 9 9")], &[("_f", "0"), ("_t", "1 2 3")]];
    let vox = (Vox::with_numbered_colors().dot(1).dot(2))
        .full_transform([0, 1, -1], &[], &keyframes)
        .animated_shape(1, &[(0, &[("_f", "5")]), (1, &[("_f", "0")])]);
    assert_eq!(flatten(&vox.bytes()), [([1, 2, 3], 2)].into());
}

/// The one voxel of an animation at a frame, in MagicaVoxel's coordinates, and its colour's number.
fn dot_at(vox: &Vox, frame: u32) -> ([i64; 3], u8) {
    let voxels = materials(&import_with("scene.vox", vox.bytes(), |import| import.frame(frame)));
    let [([x, y, z], material)] = Vec::from_iter(voxels)[..] else { panic!("not one voxel") };
    ([x, -z - 1, y], material.color().to_srgb()[0])
}

#[test]
fn a_frame_holds_the_last_model_and_moves_between_keyframes() {
    let keyframes: [Entries; 2] =
        [&[("_f", "6"), ("_t", "9 -9 0")], &[("_f", "2"), ("_t", "1 1 3")]];
    let animation = |attributes| {
        (Vox::with_numbered_colors().dot(1).dot(2))
            .full_transform([0, 1, -1], attributes, &keyframes)
            .animated_shape(1, &[(1, &[("_f", "5")]), (0, &[]), (0, &[("_f", "9")])])
    };
    let found = [0, 3, 5, 8, 9].map(|frame| dot_at(&animation(&[]), frame));
    assert_eq!(
        found,
        [([1, 1, 3], 1), ([3, -1, 2], 1), ([7, -6, 0], 2), ([9, -9, 0], 2), ([9, -9, 0], 1)]
    );
    assert_eq!(dot_at(&animation(&[("_loop", "1")]), 8), ([3, -1, 2], 2));

    let files = [("a.vox", &animation(&[]).bytes()[..])];
    let error = try_import(&mut World::new(), &files, |import| import.frame(10)).unwrap_err();
    assert!(error.to_string().ends_with("no frame 10: its last is 9"), "{error}");
}

#[test]
fn with_no_scene_graph_each_model_is_a_frame() {
    let vox = Vox::with_numbered_colors().dot(7).dot(8).dot(9);
    assert_eq!([0, 1, 2].map(|frame| dot_at(&vox, frame).1), [7, 8, 9]);
}

#[test]
fn the_order_of_swatches_changes_no_colour() {
    let vox = Vox::with_numbered_colors().dot(3).chunk(b"IMAP", &[(0..=255).rev().collect()]);
    assert_eq!(flatten(&vox.bytes()), [([0, 0, 0], 3)].into());
}

#[test]
fn translations_add_up_past_32_bits() {
    let step: Entries = &[("_t", "2147483647 -2147483648 0")];
    let vox = Vox::with_numbered_colors().dot(1).transform(0, 1, step).transform(1, 2, step);
    assert_eq!(flatten(&vox.shape(2, 0).bytes()), [([(1 << 32) - 2, -(1 << 32), 0], 1)].into());
}

#[test]
fn materials_become_hints() {
    let metal = Some(Hint::Metal { metalness: 0.75, roughness: 0.5 });
    let glass = Some(Hint::Glass { alpha: 0.25, ior: 1.5, attenuation: 0.125 });
    let glowing = Some(Hint::Emissive { strength: 1.5 });
    let cases: [(Entries, _); 11] = [
        (&[("_type", "_diffuse"), ("_rough", "-nan(ind)")], None),
        (&[("_type", "_metal"), ("_metal", "0.75"), ("_rough", "0.5"), ("_ior", "0,3")], metal),
        (&[("_type", "_diffuse"), ("_rough", "0.1"), ("_emit", "0.5")], None),
        (&[("_rough", "0.1")], None),
        (&[("_type", "_metal"), ("_metal", "0.75"), ("_rough", "0.5")], metal),
        (&[("_type", "_metal"), ("_weight", "0.75"), ("_rough", "0.5")], metal),
        (&[("_type", "_glass"), ("_alpha", "0.75"), ("_ior", "0.5"), ("_att", "0.125")], glass),
        (&[("_type", "_glass"), ("_weight", "0.75"), ("_ri", "1.5"), ("_att", "0.125")], glass),
        (&[("_type", "_emit"), ("_emit", "0.5"), ("_flux", "2")], glowing),
        (&[("_type", "_blend"), ("_metal", "0.75"), ("_rough", "0.5"), ("_alpha", "0")], metal),
        (&[("_type", "_blend"), ("_metal", "0"), ("_emit", "0"), ("_alpha", "0")], None),
    ];
    for (settings, hint) in cases {
        let neighbour: Entries = &[("_type", "_emit"), ("_emit", "0.1")];
        let vox = Vox::default().dot(7).material(6, neighbour).material(7, settings);
        let world = import("scene.vox", &vox.material(8, neighbour).bytes());
        assert_eq!(materials(&world)[&[0, 0, -1]].hint(), hint, "{settings:?}");
    }
}

#[test]
fn an_import_is_offset_erases_nothing_and_reuses_materials() {
    let far = (1 << 60) - 10;
    let vox = Vox::with_numbered_colors().model([3, 1, 1], &[[0, 0, 0, 5], [2, 0, 0, 5]]).bytes();
    let mut world = edited(World::new(), |edit| edit.set([far, 0, -1], id(2)).unwrap());
    let predefined = world.palette().iter().count();
    import_into(&mut world, "scene.VOX", &vox, [far, 0, 0]).unwrap();
    import_into(&mut world, "scene.vox", &vox, [far, 0, 0]).unwrap();

    let expected = [([far - 1, 0, -1], 16), ([far, 0, -1], 2), ([far + 1, 0, -1], 16)];
    assert_eq!(voxels(&world), expected.into());
    assert_eq!(world.palette().iter().count(), predefined + 1);
    for beyond in [far + 9, i64::MAX, i64::MIN] {
        assert!(import_into(&mut world, "scene.vox", &vox, [beyond, 0, 0]).is_err());
    }
    assert_eq!(voxels(&world), expected.into());
}

#[test]
fn names_may_be_in_any_code_page() {
    let named = |hidden| [("_name", "caf$"), ("_hidden", hidden)];
    let vox = Vox::with_numbered_colors().dot(1).shape(9, 0).group(0, &[1, 2]);
    let vox = (vox.layer(0, &named("0")).layer(1, &named("1")))
        .full_transform([1, 9, 0], &named("0"), &[&[("_t", "1 0 0")]])
        .full_transform([2, 9, 1], &named("0"), &[&[("_t", "2 0 0")]]);
    let mut bytes = vox.bytes();
    for at in 3..bytes.len() {
        if bytes[at - 3..=at] == *b"caf$" {
            bytes[at] = 0xE9;
        }
    }
    assert_eq!(flatten(&bytes), [([1, 0, 0], 1)].into());
}
