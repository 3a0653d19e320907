//! Files as assets.

use std::path::Path;

use bevy::prelude::*;
use budwood::formats::Export;
use budwood::octree::Region;
use budwood::world::World;
use budwood_bevy::VoxelAsset;
use budwood_bevy::prelude::*;

use crate::{Game, STONE, headless, shown};

/// A game whose assets are a pillar in each format, and a file of each extension that is neither.
fn game_in(folder: &Path) -> Game {
    let mut world = World::new();
    let mut edit = world.edit().unwrap();
    edit.fill(&Shape::cuboid(Region::new([2, 0, 2], [4, 7, 5]).unwrap()), STONE).unwrap();
    edit.finish().unwrap();
    Export::new(folder.join("pillar.vox")).write(&mut world).unwrap();
    world.save_as(folder.join("pillar.bud")).unwrap();
    for name in ["bad.bud", "bad.vox"] {
        std::fs::write(folder.join(name), "no voxels").unwrap();
    }
    let assets = AssetPlugin { file_path: folder.to_str().unwrap().into(), ..default() };
    Game::in_app(headless(assets), shown(World::new()))
}

fn load(game: &Game, name: &'static str) -> Handle<VoxelAsset> {
    game.app.world().resource::<AssetServer>().load(name)
}

#[test]
fn both_formats_spawn_as_worlds_that_can_be_edited_apart_and_give_models() {
    let folder = tempfile::tempdir().unwrap();
    let mut game = game_in(folder.path());
    let before = std::fs::read(folder.path().join("pillar.bud")).unwrap();
    let scenes =
        [("pillar.bud", 0.0), ("pillar.bud", 10.0), ("pillar.vox", 20.0)].map(|(name, x)| {
            let scene = VoxelScene::new(load(&game, name));
            game.app.world_mut().spawn((scene, Transform::from_xyz(x, 1.0, 0.0))).id()
        });
    let are_settled = |game: &mut Game| {
        scenes
            .iter()
            .all(|&it| game.app.world().get::<VoxelWorld>(it).is_some_and(VoxelWorld::is_settled))
    };
    game.run_until(are_settled);
    game.app.world_mut().write_message(EditVoxels {
        world: Some(scenes[1]),
        edit: VoxelEdit::Set([2, 7, 2], STONE),
    });
    game.run_until(are_settled);
    assert_eq!([2.3, 12.3, 22.3].map(|x| game.floors(x, 2.4)), [[8.0], [9.0], [8.0]]);

    let assets = game.app.world().resource::<Assets<VoxelAsset>>();
    let model = assets.get(&load(&game, "pillar.vox")).unwrap().model().unwrap();
    assert_eq!((model.size().to_array(), model.voxel_count().unwrap()), ([2, 7, 3], 42));

    let copy = game.app.world().get::<VoxelWorld>(scenes[0]).unwrap().path().unwrap().to_owned();
    game.app.world_mut().write_message(AppExit::Success);
    game.app.update();
    game.app.update();
    assert!(game.heard::<VoxelError>().is_empty());
    drop(game);
    assert!(!copy.exists() && std::fs::read(folder.path().join("pillar.bud")).unwrap() == before);
}

#[test]
fn a_file_that_is_no_world_fails_to_load() {
    let folder = tempfile::tempdir().unwrap();
    let mut game = game_in(folder.path());
    for name in ["bad.bud", "bad.vox"] {
        let asset = load(&game, name);
        game.run_until(|game| {
            game.app.world().resource::<AssetServer>().load_state(&asset).is_failed()
        });
    }
}
