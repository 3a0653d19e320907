//! What Minecraft's blocks become: their shapes, their hints and their tiles.

use std::io::{Cursor, Write};
use std::path::Path;

use budwood_world::backend::PaletteExt;
use budwood_world::{BlockShape, Hint, Material, Side, World};
use glam::Vec3;
use zip::write::SimpleFileOptions;

use crate::minecraft_builder::{Cuboid, blocks};
use crate::warnings::with_warnings;
use crate::{id, import, import_into, import_with, materials, try_import, voxels};

fn world_of(states: &[&str]) -> World {
    import("a.schem", &Cuboid::row(states).schem())
}

fn material_of(state: &str) -> Material {
    materials(&world_of(&[state]))[&[0; 3]]
}

/// The box around a block's solid in eighths, and which quarters of the cell's upper and lower halves
/// it has: north-west, north-east, south-west and south-east.
fn solid_of(state: &str) -> ([[u8; 3]; 2], String) {
    let world = world_of(&[state]);
    let polygons = &world.palette().look(id(voxels(&world)[&[0; 3]])).unwrap().geometry().polygons;
    let corners = || polygons.iter().flat_map(|polygon| polygon.corners.iter().copied());
    let bounds = [corners().reduce(Vec3::min), corners().reduce(Vec3::max)];
    // A point is inside if the first face straight above it looks up.
    let is_inside = |point: Vec3| {
        let is_over = |corners: &[Vec3]| {
            let low = corners.iter().copied().reduce(Vec3::min).unwrap();
            let high = corners.iter().copied().reduce(Vec3::max).unwrap();
            low.y > point.y && point.with_y(low.y).clamp(low, high) == point.with_y(low.y)
        };
        let above = polygons.iter().filter(|it| it.normal.y != 0.0 && is_over(&it.corners));
        above
            .min_by(|a, b| a.corners[0].y.total_cmp(&b.corners[0].y))
            .is_some_and(|it| it.normal.y > 0.0)
    };
    let quarters = |y| {
        [[0.25, 0.25], [0.75, 0.25], [0.25, 0.75], [0.75, 0.75]]
            .map(|[x, z]| if is_inside(Vec3::new(x, y, z)) { '#' } else { '.' })
    };
    let picture = quarters(0.75).into_iter().chain([' ']).chain(quarters(0.25)).collect();
    (bounds.map(|corner| (corner.unwrap() * 8.0).as_u8vec3().into()), picture)
}

#[test]
fn stairs_slabs_and_doors_fill_the_parts_of_the_cell_that_they_do_in_the_game() {
    for (state, quarters) in [
        ("oak_stairs", "##.. ####"),
        ("oak_stairs[facing=east,half=bottom,shape=straight]", ".#.# ####"),
        ("oak_stairs[facing=south,half=top,shape=straight]", "#### ..##"),
        ("oak_stairs[facing=north,half=bottom,shape=outer_left]", "#... ####"),
        ("oak_stairs[facing=west,half=top,shape=outer_left]", "#### ..#."),
        ("oak_stairs[facing=east,half=bottom,shape=inner_right]", ".### ####"),
        ("some_mod:marble_stairs[facing=south,shape=inner_left]", ".### ####"),
        ("stone_slab", ".... ####"),
        ("stone_slab[type=top]", "#### ...."),
        ("stone_slab[type=double]", "#### ####"),
        ("oak_door[facing=east,open=false]", "#.#. #.#."),
        ("oak_door[facing=east,hinge=right,open=true]", "..## ..##"),
        ("oak_trapdoor[facing=north,half=top,open=true]", "..## ..##"),
        ("oak_trapdoor[facing=north,half=top,open=false]", "#### ...."),
        ("ladder[facing=west]", ".#.# .#.#"),
        ("powder_snow", "#### ####"),
    ] {
        assert_eq!(solid_of(state).1, quarters, "{state}");
    }
}

#[test]
fn fences_and_panes_run_the_way_that_they_are_joined() {
    for (state, bounds) in [
        ("oak_fence", [[3, 0, 3], [5, 8, 5]]),
        ("oak_fence[east=true,north=false,west=true]", [[0, 0, 3], [8, 8, 5]]),
        ("iron_bars[north=true,south=true]", [[3, 0, 0], [5, 8, 8]]),
        ("oak_fence_gate[facing=south]", [[0, 3, 3], [8, 5, 5]]),
        ("glass_pane[east=true,west=true]", [[0, 0, 0], [8, 8, 4]]),
        ("cobblestone_wall[east=none,north=low,south=tall,up=false]", [[0, 0, 0], [4, 8, 8]]),
        ("chain[axis=z]", [[3, 3, 0], [5, 5, 8]]),
    ] {
        assert_eq!(solid_of(state).0, bounds, "{state}");
    }
}

#[test]
fn glass_water_leaves_and_lamps_have_their_hints() {
    let hint = |state| material_of(state).hint();
    for state in ["glass", "red_stained_glass_pane", "ice", "poppy"] {
        assert!(matches!(hint(state), Some(Hint::Glass { .. })), "{state}");
    }
    assert!(matches!(
        [hint("water[level=3]"), hint("kelp")],
        [Some(Hint::Water { .. }), Some(Hint::Water { .. })]
    ));
    assert!(matches!(hint("birch_leaves"), Some(Hint::Diffuse { .. })));
    assert!(
        ["short_grass", "torch", "water", "red_carpet"]
            .iter()
            .all(|it| !material_of(it).is_collidable())
    );
    assert!(
        ["oak_leaves", "glass", "grass_block", "melon"]
            .iter()
            .all(|it| material_of(it).is_collidable())
    );

    let lit = [
        "glowstone",
        "wall_torch",
        "redstone_lamp[lit=true]",
        "campfire",
        "lava",
        "soul_wall_torch",
    ];
    let dark = [
        "redstone_lamp",
        "campfire[lit=false]",
        "fire_coral_block",
        "torchflower",
        "light_gray_wool",
    ];
    let world = world_of(&[&lit[..], &dark].concat());
    for ([x, ..], material) in voxels(&world) {
        let placed = world.palette().blocks(id(material)).next().unwrap();
        let glows = matches!(
            world.palette().get(id(material)).unwrap().hint(),
            Some(Hint::Emissive { .. })
        );
        assert_eq!(
            [glows, placed.block.light != [0; 3]],
            [(x as usize) < lit.len(); 2],
            "{}",
            placed.name
        );
    }
}

#[test]
fn a_family_gives_the_colour_that_its_name_suggests() {
    let color = |state| material_of(state).color().linear();
    for (state, channel) in [
        ("red_wool", 0),
        ("grass_block", 1),
        ("spruce_leaves", 1),
        ("water", 2),
        ("lapis_block", 2),
    ] {
        assert_eq!(color(state).max_position(), channel, "{state}");
    }
    for [darker, lighter] in [
        ["dark_oak_stairs", "oak_stairs"],
        ["gray_wool", "light_gray_wool"],
        ["deepslate_iron_ore", "iron_ore"],
    ] {
        assert!(color(darker).element_sum() < color(lighter).element_sum() / 1.5, "{darker}");
    }
    assert_eq!(color("oak_slab"), color("oak_planks"));
}

#[test]
fn unknown_blocks_have_steady_colours_and_one_note() {
    let mut row = Cuboid::row(&[
        "create:shaft[axis=x]",
        "stone",
        "create:shaft[axis=y]",
        "xyzzy",
        "create:unused",
    ]);
    row.indices[4] = 0;
    let (world, warnings) = with_warnings(|| import("a.schem", &row.schem()));
    assert!(
        matches!(&warnings[..], [it] if it.ends_with("4 blocks of 2 unknown kinds: create:shaft, minecraft:xyzzy")),
        "{warnings:?}"
    );
    let colors = Vec::from_iter(materials(&world).into_values().map(|it| it.color()));
    assert_eq!([colors[0], colors[2]], [material_of("create:shaft").color(); 2]);
    assert_ne!(colors[0], colors[3]);
}

#[test]
fn a_second_import_adds_to_the_blockset_and_a_saved_world_keeps_it() {
    let mut world = world_of(&["stone", "oak_fence[east=true]"]);
    let before = materials(&world);
    import_into(&mut world, "b.schem", &Cuboid::row(&["sand", "stone"]).schem(), [2, 0, 0])
        .unwrap();
    let folder = tempfile::tempdir().unwrap();
    world.save_as(folder.path().join("a.bud")).unwrap();
    let saved = World::open_read_only(folder.path().join("a.bud")).unwrap();
    assert!(
        blocks(&saved).values().eq(["stone", "oak_fence[east=true]", "sand", "stone"]
            .map(|it| format!("minecraft:{it}"))
            .iter())
    );
    assert!(before.iter().all(|(at, old)| materials(&saved)[at].color() == old.color()));
    assert_eq!(voxels(&saved)[&[0; 3]], voxels(&saved)[&[3, 0, 0]]);
    world.undo().unwrap();
    assert_eq!(materials(&world), before);
}

/// A picture whose top square has one colour, and whose other rows are magenta.
fn png([width, height]: [u32; 2], color: [u8; 4]) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, width, height);
    encoder.set_color(png::ColorType::Rgba);
    let pixels = (0..width * height)
        .flat_map(|nth| if nth < width * width { color } else { [255, 0, 255, 255] });
    encoder.write_header().unwrap().write_image_data(&Vec::from_iter(pixels)).unwrap();
    bytes
}

fn write_packs(folder: &Path, pictures: &[(&str, Vec<u8>)]) {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in pictures {
        let (namespace, name) = name.split_once(':').unwrap_or(("minecraft", name));
        let path = format!("pack/assets/{namespace}/textures/block/{name}.png");
        std::fs::create_dir_all(folder.join(&path).parent().unwrap()).unwrap();
        std::fs::write(folder.join(&path), bytes).unwrap();
        archive.start_file(path, SimpleFileOptions::default()).unwrap();
        archive.write_all(bytes).unwrap();
    }
    std::fs::write(folder.join("pack.zip"), archive.finish().unwrap().into_inner()).unwrap();
}

#[test]
fn a_resource_pack_gives_tiles_by_name() {
    let folder = tempfile::tempdir().unwrap();
    write_packs(
        folder.path(),
        &[
            ("oak_log", png([32, 32], [90, 10, 10, 255])),
            ("oak_log_top", png([16, 16], [10, 90, 10, 255])),
            ("stone_bricks", png([256, 256], [10, 10, 90, 255])),
            ("lava_still", png([16, 80], [200, 99, 0, 255])),
            ("birch_leaves", png([16, 16], [140, 138, 125, 255])),
            ("red_stained_glass", png([24, 24], [200, 0, 0, 100])),
            ("create:shaft", png([16, 16], [1, 2, 3, 255])),
        ],
    );
    let row = Cuboid::row(&[
        "oak_log",
        "stone_brick_stairs",
        "lava",
        "birch_leaves",
        "red_stained_glass_pane",
        "create:shaft",
        "sand",
    ]);
    for pack in ["pack", "pack.zip"] {
        let (world, warnings) = with_warnings(|| {
            import_with("a.schem", row.schem(), |it| it.resource_pack(folder.path().join(pack)))
        });
        let atlas = world.palette().blockset("minecraft").unwrap().atlas();
        let block =
            |x| world.palette().blocks(id(voxels(&world)[&[x, 0, 0]])).next().unwrap().block;
        let pixel = |x, side: Side| atlas.pixel(block(x).tiles[side as usize], [63, 63]);
        assert_eq!(
            (atlas.tile_size(), warnings, block(1).shape),
            (64, Vec::new(), BlockShape::Stair)
        );
        assert_eq!(
            [Side::Left, Side::Top, Side::Bottom].map(|side| pixel(0, side)),
            [[90, 10, 10, 255], [10, 90, 10, 255], [10, 90, 10, 255]]
        );
        assert_eq!(
            [1, 2, 4, 5].map(|x| pixel(x, Side::Top)),
            [[10, 10, 90, 255], [200, 99, 0, 255], [200, 0, 0, 100], [1, 2, 3, 255]]
        );
        let [red, green, blue, _] = pixel(3, Side::Top);
        assert!(green > red + 20 && green > blue + 20, "grey leaves are tinted");
        assert_eq!(materials(&world)[&[6, 0, 0]].color(), material_of("sand").color());
    }
}

#[test]
fn a_pack_that_cannot_be_used_says_why() {
    let folder = tempfile::tempdir().unwrap();
    write_packs(folder.path(), &[("stone", b"no picture".into())]);
    let attempt = |state, pack: &str| {
        let files = [("a.schem", &Cuboid::row(&[state]).schem()[..])];
        try_import(&mut World::new(), &files, |import| {
            import.resource_pack(folder.path().join(pack))
        })
    };
    for (pack, words) in [
        ("pack.zip", "stone.png: the PNG is truncated"),
        ("pack/assets", "no folder `assets`"),
        ("gone.zip", "gone.zip"),
    ] {
        let message = attempt("stone", pack).unwrap_err().to_string();
        assert!(message.contains(words), "{message}");
    }
    let (_, warnings) = with_warnings(|| attempt("../block/stone", "pack").unwrap());
    assert!(warnings[0].contains("no picture for any of the blocks"), "{warnings:?}");
}
