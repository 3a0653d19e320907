//! The files that each version of the format wrote, which every later release must open whole.
//!
//! `BUDWOOD_FREEZE=1` writes those of the newest version anew. That is allowed only until it is released.

use std::fs;
use std::path::{Path, PathBuf};

use budwood_generators::Terrain;
use budwood_octree::{Region, Shape, Store};
use budwood_world::{
    Atlas, Block, BlockShape, Blockset, Hint, Instance, InstanceId, MaterialGroup, Object,
    ObjectLayer, Orientation, Pack, Shard, Side, Site, SourceUnits, Stance, Stroke, Transform,
    World,
};

use crate::files::saved;
use crate::models::arm;
use crate::{change, color, cube, digest, fill, id};

const DIGEST: &str = "0af3c31f128f39a96e4d87305ef7dc7d14172775882df00fd6f9e5cfa2b79df4";

fn blockset() -> budwood_world::Result<Blockset> {
    let atlas = Atlas::paint(2, 3, |tile, at| [90 * tile as u8, 99 * at.x as u8, 7, 255])?;
    let mut set = Blockset::new("décor", atlas)?;
    let mut lamp = Block::new(BlockShape::Pole, 2);
    lamp.light = [15, 9, 2];
    lamp.blend = Some("glow".into());
    let mut pane = Block::new(BlockShape::Cube, 1);
    pane.group = Some("glass".into());
    set.set_group(
        "glass",
        MaterialGroup::new(Hint::Glass { alpha: 0.3, ior: 1.4, attenuation: 0.1 }),
    )?;
    let [wall, slab] = [BlockShape::Cube, BlockShape::Slab].map(|shape| Block::new(shape, 0));
    for (name, block) in [("lamp", lamp), ("pane", pane), ("slab", slab), ("wall", wall)] {
        set.set_block(name, block)?;
    }
    Ok(set)
}

/// Every kind of section, brick, hint, block and line of the catalog, and a step that is undone.
fn original() -> World {
    let mut world = World::generated(Terrain::new(42)).unwrap();
    world.bake(cube(-1000, -999), Shard::ALL).unwrap();
    change(&mut world, |edit| {
        edit.set_label("grotte éclairée");
        let lamp = edit.add_material(
            color(200).with_hint(Hint::Diffuse { roughness: 0.25, specular: 0.5 }).passable(),
        )?;
        edit.fill(&Shape::sphere([-990; 3], 5.0), id(0))?;
        edit.write(cube(-992, -988), &std::array::from_fn::<u8, 64, _>(|index| index as u8 % 16))?;
        edit.fill_smooth(&Shape::capsule([-1010; 3], [-1000, -1003, -1020], 3.3), id(0))?;
        edit.set([(1 << 60) - 1, -1 << 60, 0], lamp)
    });
    change(&mut world, |edit| {
        edit.link_blockset(blockset()?)?;
        for (x, name) in (-985..).zip(["décor:wall", "décor:pane", "décor:slab"]) {
            edit.build(name, Stance::UPRIGHT, Stroke::Set([x, -990, -990].into()))?;
        }
        let lying = Stance::new(Orientation::ALL[5], Side::Left);
        edit.build("décor:lamp", lying, Stroke::Merge([-983, -990, -990].into()))?;
        // Its octahedron brings the pulsing hint.
        let mut site = Site::new(7, [4, 0, -4]);
        site.label = "PORTE".into();
        edit.add_site(site)
    });
    change(&mut world, |edit| {
        let layer = edit.add_layer("étage")?;
        edit.select_layer(layer).and_then(|()| edit.set([1, 2, 3], id(6)))?;
        edit.change_layer(layer, |layer| layer.offset.x = 67)?;
        edit.save_template("nook", cube(-992, -990), None)?;
        edit.set_object_layer("logic", ObjectLayer::default())?;
        edit.set_object("logic", "start", Object::new("spawn", [1, 2, 3]))
    });
    change(&mut world, |edit| {
        let base = edit.allocate_for(&arm())?;
        edit.add_entity(arm()).and_then(|()| edit.restyle(base, color(70)))?;
        let transform = Transform::of_stamp([1 << 59, 0, -7], Orientation::ALL[5]);
        edit.set_instance(InstanceId(743_153_199_086_320), Instance::new("arm", transform, base))
    });
    let units = SourceUnits::new([-992, 0, 1 << 59], [0.1, -2.0, 3e6], [30.0, 0.25, 30.0]);
    world.set_source_units(units.unwrap()).unwrap();
    fill(&mut world, cube(-3, 1 << 20), 9);
    world.undo().unwrap();
    world
}

/// Each version, with the kinds of section that its world has.
const VERSIONS: [(u32, &[u32]); 2] = [(1, &[1, 2, 3, 4, 5, 6, 7]), (2, &[1, 3, 4, 8, 9])];

fn frozen(version: u32, extension: &str, write: impl FnOnce(World) -> Vec<u8>) -> PathBuf {
    let name = format!("tests/frozen/version-{version}.{extension}");
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(name);
    if std::env::var_os("BUDWOOD_FREEZE").is_some() && version == World::new().format_version() {
        fs::write(&path, write(original())).unwrap();
    }
    path
}

fn read_pack(path: PathBuf) -> Pack {
    Pack::from_bytes(fs::read(path).unwrap()).unwrap()
}

/// All that a world, a pack and the JSON form each hold.
fn assert_whole(read: &World) {
    let expected = original();
    assert_eq!([digest(read), digest(&expected)].map(|it| it.to_string()), [DIGEST; 2]);
    assert_eq!((read.recipe(), read.layers()), (expected.recipe(), expected.layers()));
    assert!(read.entities().eq(expected.entities()) && read.instances().eq(expected.instances()));
    assert!(read.templates().eq(expected.templates()) && read.sites() == expected.sites());
    assert!(read.objects("logic").eq(expected.objects("logic")));
    assert!(read.palette().blocksets().eq(expected.palette().blocksets()));
    for (id, _) in expected.stored().census().unwrap().materials() {
        assert_eq!(read.palette().get(id), expected.palette().get(id));
    }
}

fn frozen_world(version: u32) -> PathBuf {
    frozen(version, "bud", |world| {
        let (_folder, path, _world) = saved(world);
        fs::read(path).unwrap()
    })
}

fn assert_whole_with_history(mut world: World) {
    let mut expected = original();
    world.check().unwrap();
    assert_whole(&world);
    assert!(world.palette().iter().eq(expected.palette().iter()));
    assert_eq!(world.history().unwrap(), expected.history().unwrap());
    assert_eq!(world.source_units().unwrap().unwrap(), expected.source_units().unwrap().unwrap());
    world.redo().and_then(|_| expected.redo()).unwrap();
    while let Some(step) = expected.undo().unwrap() {
        assert_eq!(world.undo().unwrap(), Some(step));
        assert_eq!(world.to_json().unwrap(), expected.to_json().unwrap());
    }
    assert_eq!(world.source_units().unwrap(), None);
}

#[test]
fn the_world_of_each_version_opens_whole_and_only_a_save_changes_its_file() {
    for (version, sections) in VERSIONS {
        let bytes = fs::read(frozen_world(version)).unwrap();
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("copy.bud");
        fs::write(&path, &bytes).unwrap();
        let store = Store::open_read_only(&path).unwrap();
        assert_eq!(
            Vec::from_iter((1..=20).filter(|&kind| store.section(kind).is_some())),
            sections
        );

        for world in [World::open_read_only(&path), World::open(&path)].map(Result::unwrap) {
            assert_eq!(world.format_version(), version);
            assert_whole_with_history(world);
        }
        assert!(fs::read(&path).unwrap() == bytes);

        World::open(&path).unwrap().save().unwrap();
        let migrated = World::open_read_only(&path).unwrap();
        assert_eq!(migrated.format_version(), World::new().format_version());
        assert_whole_with_history(migrated);
    }
}

#[test]
fn the_packs_and_the_json_form_of_each_version_open_whole() {
    for (version, _) in VERSIONS {
        let content = frozen(version, "budpack", |mut world| {
            world.pack(Region::ALL).unwrap().as_bytes().into()
        });
        assert_whole(&World::from_pack(&read_pack(content)).unwrap());
        let text = frozen(version, "json", |mut world| world.to_json().unwrap().into());
        let read = World::from_json(&fs::read_to_string(text).unwrap()).unwrap();
        assert_whole(&read);
        assert_eq!(read.source_units().unwrap(), original().source_units().unwrap());

        let difference = frozen(version, "difference.budpack", |mut world| {
            world.pack_since(1).unwrap().as_bytes().into()
        });
        let mut base = World::generated(Terrain::new(42)).unwrap();
        base.bake(cube(-1000, -999), Shard::ALL).unwrap();
        change(&mut base, |edit| edit.merge_pack(&read_pack(difference)));
        assert_eq!(digest(&base).to_string(), DIGEST);
        let expected = original();
        assert!(base.instances().eq(expected.instances()) && base.sites() == expected.sites());
    }
}
