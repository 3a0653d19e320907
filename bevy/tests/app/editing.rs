//! Edits and picks, by system parameter and by message.

use bevy::ecs::system::RunSystemOnce;
use bevy::prelude::*;
use budwood::world::Stance;
use budwood_bevy::prelude::*;
use budwood_bevy::{Error, VoxelBudget, VoxelSurface};

use crate::{Game, STONE, plain};

#[test]
fn an_edit_shows_in_the_frame_that_makes_it_with_no_budget_and_while_the_world_streams() {
    let mut game = Game::new(plain());
    game.settle();
    game.app.insert_resource(VoxelBudget(default()));
    game.app.world_mut().get_mut::<VoxelFocus>(game.focus).unwrap().radius = 600.0;
    // The column stands on the edge of four chunks.
    game.app.add_systems(Update, |mut voxels: Voxels, mut height: Local<i64>| {
        voxels.edit(|edit| edit.set([63, *height, 63], STONE)).unwrap();
        *height += 1;
    });
    for height in 1..10 {
        game.app.update();
        assert_eq!(game.floors(63.3, 63.4), [height as f32]);
        assert!(!game.voxels().is_settled());
    }
}

#[test]
fn the_messages_of_a_frame_are_one_step_and_a_bad_one_spoils_no_other() {
    let mut game = Game::new(plain());
    game.settle();
    game.send(VoxelEdit::Set([1, 0, 1], STONE));
    game.send(VoxelEdit::Set([i64::MAX, 0, 0], STONE));
    game.send(VoxelEdit::Build([3, 0, 1], "basic:no_such_block".into(), Stance::UPRIGHT));
    game.send(VoxelEdit::Build([5, 0, 1], "basic:stone_slab".into(), Stance::UPRIGHT));
    game.send(VoxelEdit::Build([7, 0, 1], "basic:window".into(), Stance::UPRIGHT));
    game.send(VoxelEdit::Fill(Shape::sphere([20, 0, 1], 4.0).into(), MaterialId::AIR));
    let tops = |game: &mut Game| {
        game.settle();
        [1.3, 3.3, 5.3, 7.3, 20.3].map(|x| game.floors(x, 1.4)[0])
    };
    assert_eq!(tops(&mut game), [1.0, 0.0, 0.5, 1.0, -4.0]);
    assert_eq!(game.heard::<VoxelError>().len(), 2);
    let mut surfaces = game.app.world_mut().query::<&VoxelSurface>();
    assert_eq!(surfaces.iter(game.app.world()).filter(|it| it.is_transparent).count(), 1);

    game.send(VoxelEdit::Undo);
    assert_eq!(tops(&mut game), [0.0; 5]);
    game.send(VoxelEdit::Redo);
    game.send(VoxelEdit::Set([1, 1, 1], STONE));
    assert_eq!(tops(&mut game), [2.0, 0.0, 0.5, 1.0, -4.0]);
}

#[test]
fn a_pick_finds_the_nearest_of_two_worlds_in_bevys_own_space() {
    let mut game = Game::new(plain());
    // Its ground is a wall at x = 10 that faces -x, of voxels a quarter as wide.
    let turned = Transform::from_xyz(10.0, 0.0, 0.0)
        .with_rotation(Quat::from_rotation_z(std::f32::consts::FRAC_PI_2))
        .with_scale(Vec3::splat(0.25));
    let wall = game.app.world_mut().spawn((plain().with_origin([1 << 59, 0, 0]), turned)).id();
    game.run_until(|game| {
        game.voxels().is_settled() && game.app.world().get::<VoxelWorld>(wall).unwrap().is_settled()
    });

    let ground = game.world;
    let check = move |voxels: Voxels| {
        let from = Vec3::new(2.1, 6.1, 0.6);
        let pick = |way: Vec3, range| {
            voxels.pick(Ray3d::new(from, Dir3::new(way).unwrap()), range).unwrap()
        };
        let down = pick(Vec3::new(1.0, -2.0, 0.0), 100.0).unwrap();
        assert_eq!((down.world, down.voxel, down.in_front), (ground, [5, -1, 0], [5, 0, 0]));
        let across = pick(Vec3::new(2.0, -1.0, 0.0), 100.0).unwrap();
        assert_eq!((across.world, across.voxel), (wall, [(1 << 59) + 8, -1, 2]));
        assert!(across.translation.abs_diff_eq(Vec3::new(10.0, 2.15, 0.6), 1e-4));
        assert!(across.normal.abs_diff_eq(Vec3::NEG_X, 1e-5));
        assert_eq!(pick(Vec3::X, 7.8), None);
        assert!(matches!(voxels.get([0, 0, 0]), Err(Error::NotOneWorld(2))));
    };
    game.app.world_mut().run_system_once(check).unwrap();
}
