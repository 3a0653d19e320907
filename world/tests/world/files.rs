//! A world's file, on the real file system.

use std::fs;
use std::path::{Path, PathBuf};

use budwood_generators::Terrain;
use budwood_octree::{Contents, FileProblem, Record, Store, Voxel};
use budwood_world::{Error, World};
use tempfile::TempDir;

use crate::{at, change, cube, digest, fill, id};

pub(crate) fn saved(mut world: World) -> (TempDir, PathBuf, World) {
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
    let before = length(&path);
    let expected = digest(&world);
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

#[test]
fn a_world_is_created_once_and_then_opened_with_the_same_generator_only() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("isle.bud");
    let mut world = World::open_or_create(&path, Terrain::new(1)).unwrap();
    fill(&mut world, cube(0, 1), 8);
    world.close().unwrap();
    let other = World::open_or_create(&path, Terrain::new(2));
    assert!(matches!(other, Err(Error::OtherGenerator { .. })));
    assert_eq!(at(&mut World::open_or_create(&path, Terrain::new(1)).unwrap(), [0; 3]), 8);
}
