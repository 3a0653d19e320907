//! The floating origin.

use bevy::prelude::*;
use budwood_bevy::prelude::*;
use budwood_bevy::{OriginShifted, VoxelPosition};

use crate::{Game, STONE, plain};

const FAR: i64 = 1 << 59;

#[test]
fn at_two_to_the_59_a_flight_keeps_everything_in_its_place_to_a_fraction_of_a_voxel() {
    let mut game = Game::new(plain().with_origin([FAR, 0, -FAR]));
    let focus = game.focus;
    let crate_ = game.app.world_mut().spawn(Transform::from_xyz(7000.25, 1.0, 0.0)).id();
    let flag = VoxelPosition(Point::new([FAR + 7001, 2, -FAR], [0.125, 0.0, 0.0]));
    let flag = game.app.world_mut().spawn((flag, ChildOf(game.world))).id();
    game.send(VoxelEdit::Set([FAR + 7003, 0, -FAR], STONE));
    for _ in 0..70 {
        game.transform(focus).translation.x += 100.0;
        game.app.update();
        assert!(game.transform(focus).translation.length() < 2200.0);
    }
    game.settle();

    let shifts = game.heard::<OriginShifted>();
    let offset: Vec3 = shifts.iter().map(|it| it.offset).sum();
    assert_eq!((shifts.len(), game.voxels().origin()[0] - FAR), (3, -offset.x as i64));
    let eye = game.transform(focus).translation;
    assert_eq!(game.voxels().to_point(eye), Point::from([FAR + 7005, 9, 5 - FAR]));
    let from_eye =
        |entity| game.app.world().get::<GlobalTransform>(entity).unwrap().translation() - eye;
    assert_eq!(
        [crate_, flag].map(from_eye),
        [Vec3::new(-4.75, -8.0, -5.0), Vec3::new(-3.875, -7.0, -5.0)]
    );
    assert_eq!([-1.7, -0.7].map(|x| game.floors(eye.x + x, eye.z - 4.6)[0] - eye.y), [-8.0, -9.0]);
}

#[test]
fn a_teleport_of_any_length_leaves_no_chunk_behind() {
    let mut game = Game::new(plain());
    game.settle();
    game.send(VoxelEdit::Set([-FAR, 0, FAR], STONE));
    game.voxels_mut().set_origin([-FAR, 0, FAR]);
    game.settle();
    assert_eq!([0.3, 1.3, 500.3].map(|x| game.floors(x, 0.4)), [[1.0], [0.0], [0.0]]);
    let mut chunks = game.app.world_mut().query_filtered::<&Transform, With<VoxelPosition>>();
    assert!(chunks.iter(game.app.world()).all(|it| it.translation.length() < 3000.0));
}

#[test]
fn worlds_of_other_scales_and_those_that_do_not_float_keep_their_places() {
    let mut game = Game::new(plain());
    let mut fixed = VoxelOptions::default();
    fixed.floats = false;
    fixed.horizon = 0.0;
    let others = [plain(), plain().with_options(fixed)].map(|world| {
        let transform = Transform::from_xyz(0.5, -20.0, 0.0).with_scale(Vec3::splat(3.0));
        game.app.world_mut().spawn((world, transform)).id()
    });
    let focus = game.focus;
    game.transform(focus).translation = Vec3::new(3001.0, 4.0, 0.0);
    game.app.update();

    assert_eq!(game.transform(focus).translation, Vec3::ZERO);
    for (other, origin) in others.into_iter().zip([[1000, 1, 0], [0; 3]]) {
        let world = game.app.world().get::<VoxelWorld>(other).unwrap();
        assert_eq!(world.origin(), origin);
        assert!(world.to_translation([1000, 8, 0]).abs_diff_eq(Vec3::new(-0.5, 0.0, 0.0), 1e-3));
    }
}
