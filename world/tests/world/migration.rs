//! The first save of a version 1 file, with the power cut after each of its operations.

use budwood_octree::conformance::SimulatedDisk;
use budwood_octree::{MaterialId, Region};
use budwood_world::backend::open_in_store;
use budwood_world::{Step, World};
use rand::SeedableRng;
use rand::rngs::SmallRng;

const PATH: &str = "world.bud";

fn open(disk: &SimulatedDisk) -> World {
    open_in_store(disk.open_store(PATH).unwrap()).unwrap()
}

/// All that a world holds, now and with every step undone.
fn state(mut world: World) -> (Vec<Step>, [Vec<u8>; 2]) {
    let steps = world.history().unwrap();
    let now = world.pack(Region::ALL).unwrap().as_bytes().into();
    while world.undo().unwrap().is_some() {}
    (steps, [now, world.to_json().unwrap().into()])
}

#[test]
fn a_loss_of_power_leaves_version_1_or_version_2_and_either_whole() {
    let frozen = include_bytes!("../frozen/version-1.bud");
    let random = &mut SmallRng::seed_from_u64(1);
    let edit = |world: &mut World| {
        let mut edit = world.edit().unwrap();
        edit.set([9, 9, 9], MaterialId::from_u8(1)).unwrap();
        edit.finish().unwrap();
    };
    let before = state(open(&SimulatedDisk::with_file(PATH, frozen.into())));
    let mut expected = open(&SimulatedDisk::with_file(PATH, frozen.into()));
    edit(&mut expected);
    let after = state(expected);

    for save in [World::save, World::compact] {
        let disk = SimulatedDisk::with_file(PATH, frozen.into());
        let mut world = open(&disk);
        edit(&mut world);
        assert_eq!((disk.operations(), world.format_version()), (0, 1));
        save(&mut world).unwrap();
        let mut versions = Vec::new();
        for operation in 0..disk.operations() {
            for _ in 0..6 {
                let survivor = disk.crashed_after(operation, random);
                let world = open(&survivor);
                let version = world.format_version();
                let steps_and_texts = state(world);
                assert!(
                    steps_and_texts == *[&before, &after][version as usize - 1],
                    "operation {operation}"
                );
                assert!(
                    version == 2 || operation + 1 < disk.operations(),
                    "an acknowledged save is lost"
                );
                versions.push(version);

                let mut world = open(&survivor);
                edit(&mut world);
                world
                    .set_history_limit(99)
                    .and_then(|()| world.save())
                    .and_then(|()| world.check())
                    .unwrap();
            }
        }
        assert!(versions.contains(&1) && versions.contains(&2));
    }
}
