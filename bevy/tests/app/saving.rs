//! Saves, on request and on exit.

use std::path::Path;

use bevy::prelude::*;
use budwood::world::World;
use budwood_bevy::prelude::*;

use crate::{Game, Plain, STONE, plain, shown};

fn game_at(path: &Path) -> Game {
    Game::new(shown(World::open_or_create(path, Plain::default()).unwrap()))
}

fn is_saved(path: &Path, x: i64) -> bool {
    World::open_read_only(path).unwrap().stored().get([x, 0, 0]).unwrap().material() == Some(STONE)
}

#[test]
fn an_exit_saves_the_edits_of_its_own_frame_though_the_app_is_never_dropped() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("game.bud");
    let mut game = game_at(&path);
    game.send(VoxelEdit::Set([0, 0, 0], STONE));
    game.app.update();
    assert!(!is_saved(&path, 0));

    game.app.add_systems(
        Update,
        |mut edits: MessageWriter<EditVoxels>, mut exit: MessageWriter<AppExit>| {
            edits.write(VoxelEdit::Set([1, 0, 0], STONE).into());
            exit.write(AppExit::Success);
        },
    );
    game.app.update();
    assert!(is_saved(&path, 0) && is_saved(&path, 1));
}

#[test]
fn a_world_that_is_despawned_is_saved_unless_its_options_say_not() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("game.bud");
    for saves_on_exit in [false, true] {
        let mut options = VoxelOptions::default();
        options.saves_on_exit = saves_on_exit;
        let world = World::open_or_create(&path, Plain::default()).unwrap();
        let mut game = Game::new(VoxelWorld::new(world).with_options(options));
        game.send(VoxelEdit::Set([0, 0, 0], STONE));
        game.app.update();
        game.app.world_mut().despawn(game.world);
        assert_eq!(is_saved(&path, 0), saves_on_exit);
    }
}

#[test]
fn a_request_is_answered_once_its_edits_are_in_the_file_even_during_another_save() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("game.bud");
    let mut game = game_at(&path);
    for x in 0..2 {
        game.send(VoxelEdit::Set([x, 0, 0], STONE));
        game.app.world_mut().write_message(SaveWorld::default());
        game.app.update();
    }
    let mut answers = 0;
    game.run_until(|game| {
        answers += game.heard::<WorldSaved>().len();
        answers == 2
    });
    assert!(is_saved(&path, 1) && game.heard::<VoxelError>().is_empty());
}

#[test]
fn a_world_with_no_file_fails_a_request_and_exits_quietly() {
    let mut game = Game::new(plain());
    game.app.world_mut().write_message(SaveWorld::default());
    game.app.update();
    game.app.update();
    let [failure] = &game.heard::<VoxelError>()[..] else { panic!() };
    assert!(failure.error.to_string().contains("no file"));
    game.app.world_mut().write_message(AppExit::Success);
    game.app.update();
    game.app.update();
    assert!(game.heard::<VoxelError>().is_empty() && game.heard::<WorldSaved>().is_empty());
}
