//! Undo and redo, against a list of the states that the world has been in.

use budwood_generators::Terrain;
use budwood_octree::Shape;
use budwood_world::World;
use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};

use crate::{at, change, cube, digest, fill, id};

fn labels(world: &mut World) -> Vec<(u64, String, bool)> {
    world
        .history()
        .unwrap()
        .into_iter()
        .map(|step| (step.revision, step.label, step.is_undone))
        .collect()
}

#[test]
fn random_travels_through_saves_and_compactions_match_a_list_of_states() {
    let folder = tempfile::tempdir().unwrap();
    for (seed, limit) in [(1, 3), (2, 256), (3, 300), (4, 10_000)] {
        let random = &mut SmallRng::seed_from_u64(seed);
        let path = folder.path().join(format!("{seed}.bud"));
        let mut world = World::new();
        world.set_history_limit(limit).unwrap();
        world.save_as(&path).unwrap();
        let mut states = vec![(0, world.stored())];
        let mut now = 0;
        let mut revision = 0;
        for _ in 0..70 {
            // Long runs cross the pages of the history in both directions.
            let action = random.random_range(0..12);
            let run = [1, 4, 90][random.random_range(0..3)];
            for _ in 0..if action < 8 { run } else { 1 } {
                match action {
                    0..4 => {
                        let corner = random.random_range(-70..70);
                        if fill(&mut world, cube(corner, corner + 3), random.random_range(0..4)) {
                            revision += 1;
                            states.truncate(now + 1);
                            states.push((revision, world.stored()));
                            states.drain(..states.len().saturating_sub(limit + 1));
                            now = states.len() - 1;
                        }
                    }
                    4 | 5 => {
                        assert_eq!(
                            world.undo().unwrap().map(|step| step.revision),
                            (now > 0).then(|| states[now].0)
                        );
                        now = now.saturating_sub(1);
                    }
                    6 | 7 => {
                        assert_eq!(
                            world.redo().unwrap().map(|step| step.revision),
                            states.get(now + 1).map(|state| state.0)
                        );
                        now = (now + 1).min(states.len() - 1);
                    }
                    8 => world.save_in_background().unwrap(),
                    9 => world.compact().unwrap(),
                    _ => {
                        std::mem::take(&mut world).close().unwrap();
                        world = World::open(&path).unwrap();
                    }
                }
            }
            assert_eq!(
                (world.revision().unwrap(), digest(&world)),
                (states[now].0, states[now].1.digest().unwrap())
            );
            let expected = states
                .iter()
                .enumerate()
                .skip(1)
                .map(|(index, state)| (state.0, "edit".to_owned(), index > now));
            assert_eq!(labels(&mut world), expected.collect::<Vec<_>>());
        }
        world.save().and_then(|()| world.check()).unwrap();
    }
}

#[test]
fn an_edit_that_changes_nothing_is_no_step() {
    let mut world = World::new();
    assert!(fill(&mut world, cube(0, 9), 1) && !fill(&mut world, cube(2, 5), 1));
    assert!(!change(&mut world, |edit| edit
        .set([0; 3], id(2))
        .and_then(|()| edit.fill(&Shape::cuboid(cube(0, 1)), id(1)))));
    assert_eq!(world.history().unwrap().len(), 1);
}

#[test]
fn nested_groups_are_one_step_with_the_outer_label() {
    let mut world = World::new();
    fill(&mut world, cube(0, 1), 1);
    let before = digest(&world);
    world.begin_group("house");
    fill(&mut world, cube(0, 9), 2);
    world.begin_group("room");
    fill(&mut world, cube(1, 8), 0);
    world.end_group();
    fill(&mut world, cube(4, 5), 3);
    world.end_group();
    let after = digest(&world);
    fill(&mut world, cube(20, 21), 4);
    assert_eq!(
        labels(&mut world).iter().map(|step| &*step.1).collect::<Vec<_>>(),
        ["edit", "house", "edit"]
    );
    world.undo().and_then(|_| world.undo()).unwrap();
    assert_eq!((digest(&world), world.revision().unwrap()), (before, 1));
    world.redo().unwrap();
    assert_eq!(digest(&world), after);
}

#[test]
fn lowering_the_limit_and_clearing_keep_the_voxels_and_the_numbering() {
    let mut world = World::new();
    (1..=6).for_each(|size| assert!(fill(&mut world, cube(0, size), 1)));
    (0..3).for_each(|_| drop(world.undo()));
    world.set_history_limit(2).unwrap();
    assert_eq!(labels(&mut world), [(4, "edit".into(), true), (5, "edit".into(), true)]);
    world.clear_history();
    assert_eq!(
        (world.undo().unwrap(), world.redo().unwrap(), world.stored().bounds().unwrap()),
        (None, None, Some(cube(0, 3)))
    );
    fill(&mut world, cube(0, 1), 2);
    assert_eq!(world.revision().unwrap(), 7);
}

#[test]
fn undo_uncovers_generated_ground_and_leaves_chunks_that_came_meanwhile() {
    let mut world = World::generated(Terrain::new(1)).unwrap();
    let untouched = digest(&world);
    fill(&mut world, cube(-300, -290), 0);
    let rock = at(&mut world, [-301; 3]);
    assert_eq!(at(&mut world, [-295; 3]), 0);
    world.undo().unwrap();
    let material = |position| world.snapshot().get([position; 3]).unwrap().material();
    assert_eq!([material(-295), material(-301)], [Some(id(rock)); 2]);
    assert_eq!(digest(&world), untouched);
}
