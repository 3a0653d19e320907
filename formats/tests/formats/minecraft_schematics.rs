//! Reading and writing schematics.

use std::collections::HashMap;
use std::io::Read;

use budwood_octree::{Axis, Region, Shape};
use budwood_world::{Color, Hint, Material, Orientation, Stance, Stroke, World};
use fastnbt::Value;
use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};

use crate::minecraft_builder::*;
use crate::warnings::with_warnings;
use crate::{assert_refused, edited, export, id, import, import_into};

fn vector([x, y, z]: [i32; 3]) -> Nbt {
    compound([("x", int(x)), ("y", int(y)), ("z", int(z))])
}

fn litematic(version: i32, regions: &[([i32; 3], [i32; 3], &Cuboid)]) -> Vec<u8> {
    let region = |&(position, size, blocks): &([i32; 3], [i32; 3], &Cuboid)| {
        compound([
            ("Position", vector(position)),
            ("Size", vector(size)),
            ("BlockStatePalette", blocks.palette_nbt(["Name", "Properties"])),
            ("BlockStates", blocks.packed(2, false)),
        ])
    };
    let regions = compound(["a", "b", "c"].into_iter().zip(regions.iter().map(region)));
    gzip(&compound([("Version", int(version)), ("Regions", regions)]).document())
}

#[test]
fn sponge_schematics_keep_their_places_and_names() {
    let mut random = SmallRng::seed_from_u64(1);
    for (version, states) in [(1, 1), (2, 7), (2, 300), (3, 2), (3, 300)] {
        let cuboid =
            Cuboid::random([0; 3].map(|_| random.random_range(1..40)), states, &mut random);
        let nbt = cuboid.sponge(version, [-70, 3, 1000]).document();
        for (name, bytes) in
            [("a.schem", gzip(&nbt)), ("a.schematic", gzip(&nbt)), ("a.SCHEM", nbt)]
        {
            assert!(blocks(&import(name, &bytes)) == cuboid.blocks([-70, 3, 1000]), "{version}");
        }
    }
    let long = Cuboid::random([40_000, 1, 1], 5, &mut random);
    assert!(blocks(&import("a.schem", &long.schem())) == long.blocks([0; 3]));
}

#[test]
fn a_state_is_the_same_however_it_is_spelled() {
    let row = Cuboid::row(&[
        "oak_fence[west=true,east=false]",
        "minecraft:oak_fence[east=false,west=true]",
        "stone[]",
        "air",
    ]);
    let fence = "minecraft:oak_fence[east=false,west=true]";
    assert!(blocks(&import("a.schem", &row.schem())).values().eq([
        fence,
        fence,
        "minecraft:stone"
    ]));
}

#[test]
fn litematics_place_boxes_that_run_either_way() {
    let mut random = SmallRng::seed_from_u64(2);
    let [a, b, c] = [([5, 7, 9], 2), ([11, 3, 4], 33), ([1, 1, 1], 1)]
        .map(|(size, states)| Cuboid::random(size, states, &mut random));
    let bytes = litematic(
        6,
        &[
            ([0, 0, 0], [5, 7, 9], &a),
            ([-1, 20, 3], [-11, 3, -4], &b),
            ([9, 9, 9], [-1, -1, 1], &c),
        ],
    );
    let expected =
        [a.blocks([0; 3]), b.blocks([-11, 20, 0]), c.blocks([9; 3])].into_iter().flatten();
    assert!(blocks(&import("a.litematic", &bytes)) == expected.collect());
}

#[test]
fn a_schematic_that_is_damaged_or_too_large_or_too_old_is_refused() {
    let sound = Cuboid::row(&["stone", "dirt", "sand"]);
    let sized = |size| Cuboid { size, ..sound.clone() }.schem();
    let old = compound([
        ("Materials", string("Alpha")),
        ("Blocks", Nbt(7, vec![0; 4])),
        ("Width", short(0)),
    ]);
    for (bytes, words) in [
        (sized([2, 2, 2]), "fewer than the 2 x 2 x 2 blocks"),
        (sized([2, 1, 1]), "more than the 2 x 1 x 1 blocks"),
        (sized([60_000; 3]), "blocks are more than the limit of 268435456"),
        (
            Cuboid { indices: vec![0, 1, 3], ..sound.clone() }.schem(),
            "the index 210, which its palette lacks",
        ),
        (Cuboid::row(&["stone[axis"]).schem(), "\"stone[axis\" is no block state"),
        (gzip(&sound.sponge(4, [0; 3]).document()), "version 4 is not supported"),
        (gzip(&old.document()), "MCEdit schematic, from before Minecraft 1.13"),
        (b"<html>".into(), "does not start with a compound"),
    ] {
        assert_refused("a.schem", &bytes, &[words]);
    }
    assert_refused("a.litematic", &litematic(4, &[]), &["before Minecraft 1.13"]);
    assert_refused(
        "a.litematic",
        &litematic(6, &[([0; 3], [i32::MIN; 3], &sound)]),
        &["limit of 268435456"],
    );
    assert_refused(
        "a.litematic",
        &litematic(6, &[([0; 3], [500; 3], &sound)]),
        &["region \"a\"", "cannot take 1 words"],
    );
    let bytes = sound.schem();
    let nbt = sound.sponge(3, [0; 3]).document();
    (0..bytes.len()).for_each(|length| assert_refused("a.schem", &bytes[..length], &[]));
    (0..nbt.len()).for_each(|length| assert_refused("a.schem", &nbt[..length], &["damaged"]));
}

/// The data version and the blocks of an exported world, as the specification says to read them.
fn exported(world: &mut World, region: Option<Region>) -> (i64, Blocks) {
    let mut nbt = Vec::new();
    flate2::read::GzDecoder::new(&export(world, "a.schem", region).unwrap()[..])
        .read_to_end(&mut nbt)
        .unwrap();
    assert!(nbt.starts_with(b"\x0a\x00\x09Schematic"));
    let root: HashMap<String, Value> = fastnbt::from_bytes(&nbt).unwrap();
    let (Value::Compound(palette), Value::ByteArray(data), Value::IntArray(offset)) =
        (&root["Palette"], &root["BlockData"], &root["Offset"])
    else {
        panic!("{root:?}");
    };
    assert_eq!(
        (&root["Version"], &root["PaletteMax"]),
        (&Value::Int(2), &Value::Int(palette.len() as i32))
    );
    let mut states = Vec::from_iter(palette.keys().cloned());
    states.sort_by_key(|state| palette[state].as_i64());
    let varint =
        |bytes: &[i8]| bytes.iter().rfold(0, |value, &byte| value * 128 + (byte & 127) as usize);
    let cuboid = Cuboid {
        size: ["Width", "Height", "Length"].map(|key| root[key].as_i64().unwrap() as usize),
        palette: states,
        indices: data.split_inclusive(|&byte| byte >= 0).map(varint).collect(),
    };
    assert_eq!(cuboid.indices.len(), cuboid.size.iter().product::<usize>());
    (
        root["DataVersion"].as_i64().unwrap(),
        cuboid.blocks([0, 1, 2].map(|axis| offset[axis].into())),
    )
}

#[test]
fn imported_blocks_go_out_by_name() {
    let mut cuboid = Cuboid::random([9, 20, 33], 200, &mut SmallRng::seed_from_u64(3));
    cuboid.palette[5] = "create:cogwheel[axis=x]".into();
    cuboid.palette[6] = "minecraft:oak_fence[east=true,north=false]".into();
    cuboid.palette[7] = "minecraft:brick_stairs[facing=west,half=top,shape=outer_right]".into();
    cuboid.palette[8] = format!("some_mod:machine[setting={}]", "long".repeat(80));
    let mut world = World::new();
    import_into(&mut world, "a.schem", &cuboid.schem(), [-5, 60, 7]).unwrap();
    let (found, warnings) = with_warnings(|| exported(&mut world, None));
    assert!(found == (3953, cuboid.blocks([-5, 60, 7])));
    assert_eq!(warnings, [""; 0]);

    let region = Region::new([-9, 61, 8], [0, 70, 99]).unwrap();
    let mut part = cuboid.blocks([-5, 60, 7]);
    part.retain(|&at, _| region.contains(at));
    assert!(exported(&mut world, Some(region)).1 == part);
}

type Change<'a> = &'a dyn Fn(Stance) -> Stance;

#[test]
fn a_block_that_has_been_turned_goes_out_turned() {
    // One quarter turn takes north to east.
    let quarter = |stance: Stance| stance.turned(Orientation::new(1).unwrap());
    let cases: [(&str, Change, &str); 7] = [
        (
            "oak_stairs[facing=east,half=top,shape=inner_left]",
            &quarter,
            "oak_stairs[facing=south,half=top,shape=inner_left]",
        ),
        (
            "oak_stairs[facing=north,half=bottom,shape=outer_left]",
            &|it| it.flipped(Axis::X),
            "oak_stairs[facing=north,half=bottom,shape=outer_right]",
        ),
        ("oak_stairs", &|it| it.flipped(Axis::Y), "oak_stairs[facing=north,half=top]"),
        ("oak_slab[type=top]", &|it| it.flipped(Axis::Y), "oak_slab[type=bottom]"),
        ("oak_log[axis=x]", &quarter, "oak_log[axis=z]"),
        ("furnace[facing=west]", &quarter, "furnace[facing=north]"),
        (
            "glass_pane[east=true,north=false,south=false,west=false]",
            &quarter,
            "glass_pane[east=false,north=false,south=true,west=false]",
        ),
    ];
    for (before, change, after) in cases {
        let mut world = import("a.schem", &Cuboid::row(&[before]).schem());
        let material = world.get([0; 3]).unwrap();
        let stance = change(world.palette().blocks(material).next().unwrap().stance);
        let build = |edit: &mut budwood_world::Edit| {
            edit.build(&format!("minecraft:{before}"), stance, Stroke::Set([0; 3].into())).unwrap()
        };
        assert_eq!(
            exported(&mut edited(world, build), None).1[&[0; 3]],
            format!("minecraft:{after}")
        );
    }
}

#[test]
fn other_materials_go_out_by_colour() {
    let plain = |color| Material::new(Color::from_srgb(color));
    let cases = [
        (plain([20, 20, 25]), "black_"),
        (plain([150, 35, 30]), "red_"),
        (plain([45, 50, 150]), "blue_"),
        (plain([250, 200, 40]), "yellow_"),
        (
            plain([40, 160, 210]).with_hint(Hint::Glass { alpha: 0.5, ior: 1.5, attenuation: 0.0 }),
            "light_blue_stained_glass",
        ),
        (plain([200, 0, 0]).with_hint(Hint::Water { alpha: 0.5, attenuation: 0.0 }), "water"),
        (plain([255, 200, 120]).with_hint(Hint::Emissive { strength: 2.0 }), "glowstone"),
    ];
    let mut world = edited(World::new(), |edit| {
        for (x, (material, _)) in (0..).zip(cases) {
            let material = edit.add_material(material).unwrap();
            edit.set([x, 0, 0], material).unwrap();
        }
        edit.set([7, 0, 0], id(3)).unwrap();
        edit.build(
            "basic:stone_stair",
            Stance::UPRIGHT.flipped(Axis::Z),
            Stroke::Set([8, 0, 0].into()),
        )
        .unwrap();
    });
    let ((data_version, found), warnings) = with_warnings(|| exported(&mut world, None));
    let starts = cases
        .map(|(_, start)| start)
        .into_iter()
        .chain(["grass_block", "stone_brick_stairs[facing=south,half=bottom"]);
    assert_eq!((data_version, found.len()), (1631, 9));
    for (state, start) in found.values().zip(starts) {
        assert!(state.starts_with(&format!("minecraft:{start}")), "{state} is not {start}");
    }
    assert!(
        matches!(&warnings[..], [it] if it.ends_with("nearest colour for 8 materials")),
        "{warnings:?}"
    );
}

#[test]
fn a_box_that_is_too_large_is_refused() {
    for (max, words) in [([70_000, 1, 1], "limit of 65535"), ([1000; 3], "limit of 268435456")] {
        let shape = Shape::cuboid(Region::new([0; 3], max).unwrap());
        let mut world = edited(World::new(), |edit| edit.fill(&shape, id(1)).unwrap());
        assert!(export(&mut world, "a.schem", None).unwrap_err().to_string().contains(words));
    }
}
