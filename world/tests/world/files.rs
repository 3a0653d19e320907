//! A world's file, on the real file system.

use std::fs;
use std::path::{Path, PathBuf};

use budwood_octree::{Contents, FileProblem, Record, Region, Shape, Store, Voxel};
use budwood_world::{
    Error, Hint, Instance, Orientation, Pack, Shard, SourceUnits, Terrain, Transform, World,
};
use tempfile::TempDir;

use crate::models::arm;
use crate::{at, change, color, cube, digest, fill, id};

fn saved(mut world: World) -> (TempDir, PathBuf, World) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("un monde créé.bud");
    world.save_as(&path).unwrap();
    (folder, path, world)
}

fn problem(error: &Error) -> &FileProblem {
    match error {
        Error::Octree(budwood_octree::Error::File(error)) => error.problem(),
        other => panic!("{other} does not name a file"),
    }
}

fn length(path: &Path) -> u64 {
    fs::metadata(path).unwrap().len()
}

#[test]
fn there_is_one_writer_and_readers_keep_what_they_opened() {
    let (folder, path, mut world) = saved(World::new());
    fill(&mut world, cube(0, 70), 1);
    world.save().unwrap();
    let mut reader = World::open_read_only(&path).unwrap();
    for rewrite in [World::save, World::compact] {
        fill(&mut world, cube(0, 9), 2);
        rewrite(&mut world).unwrap();
        assert!(matches!(problem(&World::open(&path).unwrap_err()), FileProblem::InUse));
    }
    assert_eq!(
        [at(&mut reader, [3; 3]), at(&mut World::open_read_only(&path).unwrap(), [3; 3])],
        [1, 2]
    );

    fill(&mut reader, cube(0, 1), 5);
    assert!(matches!(problem(&reader.save().unwrap_err()), FileProblem::ReadOnly));
    assert!(matches!(problem(&reader.save_as(&path).unwrap_err()), FileProblem::Exists));
    reader.save_as(folder.path().join("copy.bud")).unwrap();
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 2);

    // A snapshot outlives its world without keeping the lock.
    let snapshot = world.snapshot();
    drop(world);
    World::open(&path).unwrap();
    assert_eq!(snapshot.bounds().unwrap(), Some(cube(0, 70)));
}

#[test]
fn exploring_and_unsaved_edits_leave_the_file_as_it_was() {
    let (_folder, path, world) = saved(World::generated(Terrain::new(1)).unwrap());
    drop(world);
    let bytes = fs::read(&path).unwrap();
    let mut world = World::open(&path).unwrap();
    world.generate(cube(-64, 64)).and_then(|()| world.history()).unwrap();
    world.close().unwrap();
    fill(&mut World::open(&path).unwrap(), cube(0, 9), 1);
    assert!(fs::read(&path).unwrap() == bytes);
}

#[test]
fn a_save_in_the_background_holds_the_world_as_it_was_when_it_began() {
    let (_folder, path, mut world) = saved(World::new());
    fill(&mut world, cube(0, 9), 1);
    let began = digest(&world);
    world.save_in_background().unwrap();
    fill(&mut world, cube(0, 9), 2);
    world.wait_for_save().unwrap();
    assert!(!world.is_saving());
    assert_eq!(digest(&World::open_read_only(&path).unwrap()), began);
}

#[test]
fn a_one_voxel_save_is_small_however_long_the_history_and_garbage_goes_at_close() {
    let (_folder, path, mut world) = saved(World::new());
    world.set_history_limit(700).unwrap();
    for step in 0..1500 {
        change(&mut world, |edit| edit.set([1 << 59, step % 50, 0], id(1 + step as u16 % 7)));
        if step % 3 == 0 || step > 1200 {
            let before = length(&path);
            world.save().unwrap();
            assert!(length(&path) - before <= 16 << 10, "{}", length(&path) - before);
        }
    }
    let (before, expected) = (length(&path), digest(&world));
    world.set_history_limit(10).unwrap();
    world.close().unwrap();
    assert!(length(&path) < before / 4);
    let mut world = World::open(&path).unwrap();
    assert_eq!((digest(&world), world.history().unwrap().len()), (expected, 10));
}

#[cfg(unix)]
#[test]
fn compaction_goes_through_a_link_and_keeps_permissions() {
    use std::os::unix::fs::{PermissionsExt, symlink};

    let (folder, path, world) = saved(World::new());
    drop(world);
    fs::set_permissions(&path, fs::Permissions::from_mode(0o640)).unwrap();
    let link = folder.path().join("link.bud");
    symlink(&path, &link).unwrap();
    let mut world = World::open(&link).unwrap();
    fill(&mut world, cube(0, 1), 4);
    world.compact().unwrap();
    assert!(
        link.is_symlink() && fs::metadata(&path).unwrap().permissions().mode() & 0o777 == 0o640
    );
    assert_eq!(at(&mut World::open_read_only(&path).unwrap(), [0; 3]), 4);
}

#[test]
fn other_kinds_of_file_are_refused_by_name() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("picture.bud");
    assert!(World::open(&path).unwrap_err().to_string().contains("picture.bud: cannot open"));
    assert!(
        World::open_read_only(folder.path())
            .unwrap_err()
            .to_string()
            .contains("not a regular file")
    );
    fs::write(&path, b"\x89PNG\r\n\x1a\n".repeat(2000)).unwrap();
    assert!(matches!(problem(&World::open(&path).unwrap_err()), FileProblem::NotAWorld));
    Store::new().save_as(folder.path().join("bare.bud")).unwrap();
    assert!(matches!(World::open(folder.path().join("bare.bud")), Err(Error::Malformed { .. })));
}

/// The world of `tests/frozen`: every kind of section, brick and hint, and a step that is undone.
fn frozen_world() -> World {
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
        let layer = edit.add_layer("étage")?;
        edit.select_layer(layer).and_then(|()| edit.set([1, 2, 3], id(6)))?;
        edit.change_layer(layer, |layer| layer.offset.x = 67)?;
        edit.save_template("nook", cube(-992, -990), None)?;
        edit.set_object_layer("logic", budwood_world::ObjectLayer::default())?;
        edit.set_object("logic", "start", budwood_world::Object::new("spawn", [1, 2, 3]))
    });
    change(&mut world, |edit| {
        let base = edit.allocate_for(&arm())?;
        edit.add_entity(arm()).and_then(|()| edit.restyle(base, color(70)))?;
        let transform = Transform::of_stamp([1 << 59, 0, -7], Orientation::ALL[5]);
        edit.add_instance(Instance::new("arm", transform, base)).map(drop)
    });
    let units = SourceUnits::new([-992, 0, 1 << 59], [0.1, -2.0, 3e6], [30.0, 0.25, 30.0]);
    world.set_source_units(units.unwrap()).unwrap();
    fill(&mut world, cube(-3, 1 << 20), 9);
    world.undo().unwrap();
    world
}

/// Set `BUDWOOD_FREEZE=1` to write the files anew, which is allowed only for an unreleased version.
#[test]
fn the_frozen_files_of_version_1_open_whole() {
    let [file, pack] = ["bud", "budpack"].map(|kind| {
        Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/frozen/version-1").with_extension(kind)
    });
    let mut expected = frozen_world();
    if std::env::var_os("BUDWOOD_FREEZE").is_some() {
        let (_folder, path, mut world) = saved(frozen_world());
        fs::copy(path, &file).unwrap();
        fs::write(&pack, world.pack(Region::ALL).unwrap().as_bytes()).unwrap();
    }
    let mut world = World::open_read_only(file).unwrap();
    world.check().unwrap();
    assert_eq!(
        (world.format_version(), digest(&world).to_string().as_str()),
        (1, "cb468844f06af2190099371e206f3f8529b78b29f89d70267fd6b967443132fc")
    );
    assert_eq!(
        (world.recipe(), world.history().unwrap()),
        (expected.recipe(), expected.history().unwrap())
    );
    assert!(world.palette().iter().eq(expected.palette().iter()));
    assert_eq!(world.source_units().unwrap().unwrap(), expected.source_units().unwrap().unwrap());
    let unpacked = World::from_pack(&Pack::from_bytes(fs::read(pack).unwrap()).unwrap()).unwrap();
    assert_eq!([digest(&unpacked), digest(&world)], [digest(&expected); 2]);
    for read in [&unpacked, &world] {
        assert!(
            read.entities().eq(expected.entities()) && read.instances().eq(expected.instances())
        );
        assert_eq!(read.layers(), expected.layers());
        assert!(read.templates().eq(expected.templates()));
        assert!(read.objects("logic").eq(expected.objects("logic")));
    }
    world.redo().and_then(|_| expected.redo()).unwrap();
    assert_eq!(digest(&world), digest(&expected));
    world.undo().and_then(|_| world.undo()).unwrap();
    assert_eq!((world.instances().len(), expected.instances().len()), (0, 1));
}

#[test]
fn a_save_to_a_file_that_was_deleted_or_replaced_is_refused() {
    let (folder, path, mut world) = saved(World::new());
    fill(&mut world, cube(0, 9), 1);
    fs::remove_file(&path).unwrap();
    assert!(matches!(problem(&world.save().unwrap_err()), FileProblem::Moved));
    World::new().save_as(&path).unwrap();
    for save in [World::save, World::save_in_background, World::compact] {
        assert!(matches!(problem(&save(&mut world).unwrap_err()), FileProblem::Moved));
    }
    world.save_as(folder.path().join("rescued.bud")).unwrap();
    assert_eq!(
        at(&mut World::open_read_only(folder.path().join("rescued.bud")).unwrap(), [0; 3]),
        1
    );
}

#[test]
fn a_check_finds_voxels_that_do_not_fit_the_palette() {
    for voxel in [Voxel::UNSET, Voxel::open(id(1)), Voxel::ground(id(99))] {
        let (_folder, path, world) = saved(World::new());
        drop(world);
        let mut store = Store::open(&path).unwrap();
        let air = store.empty(Voxel::AIR);
        let mut edit = store.edit(&air).unwrap();
        edit.set([0; 3], voxel).unwrap();
        let trees = vec![edit.finish().unwrap()];
        store.set_section(1, Some(Record::new(Contents { trees, ..Contents::default() })));
        store.commit().unwrap();
        assert!(World::open_read_only(&path).unwrap().check().is_err(), "{voxel:?}");
    }
}
