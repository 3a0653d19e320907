//! Chunks that come and go as entities.

use bevy::prelude::*;
use budwood::world::{self, Entity as VoxelEntity, Instance, Model, Role, RoleDef, Terrain, World};
use budwood_bevy::prelude::*;
use budwood_bevy::{Error, VoxelBudget, VoxelChunk, VoxelInstance};

use crate::{Game, Plain, plain, shown};

/// The finest level of detail that is shown at a voxel.
fn lod_at(game: &mut Game, voxel: [i64; 3]) -> Option<u8> {
    let mut chunks = game.app.world_mut().query::<&VoxelChunk>();
    let holding = chunks.iter(game.app.world()).filter(|chunk| chunk.0.region().contains(voxel));
    holding.map(|chunk| chunk.0.lod).min()
}

#[test]
fn the_ground_is_there_once_out_to_the_horizon_in_every_frame_of_a_walk() {
    let mut game = Game::new(plain());
    game.settle();
    assert_eq!([0, 900, 3000].map(|x| lod_at(&mut game, [x, -1, 0])), [Some(0), Some(3), None]);
    let entities = game.count::<VoxelChunk>();

    let focus = game.focus;
    for step in 1..=150 {
        game.transform(focus).translation.x = 4.0 * step as f32;
        game.app.update();
        for ahead in [0.3, 70.3, -130.3, 260.3, 380.3] {
            assert_eq!(game.floors(4.0 * step as f32 + ahead, 11.4), [0.0], "at step {step}");
        }
    }
    game.settle();
    assert_eq!(lod_at(&mut game, [600, -1, 0]), Some(0));
    assert!(lod_at(&mut game, [0, -1, 0]) > Some(1) && game.count::<VoxelChunk>() < 2 * entities);

    // The meshes of what has gone are freed.
    game.run_until(|game| {
        game.app.world().resource::<Assets<Mesh>>().len() == game.count::<VoxelChunk>()
    });
    game.app.world_mut().entity_mut(game.world).remove::<VoxelWorld>();
    game.run_until(|game| game.app.world().resource::<Assets<Mesh>>().is_empty());
    assert_eq!(game.count::<VoxelChunk>(), 0);
}

#[test]
fn each_focus_has_full_detail_until_it_goes() {
    let mut game = Game::new(plain());
    let second = game
        .app
        .world_mut()
        .spawn((Transform::from_xyz(-1500.0, 0.0, 0.0), VoxelFocus::new(80.0)))
        .id();
    game.settle();
    assert_eq!([0, -1500].map(|x| lod_at(&mut game, [x, -1, 0])), [Some(0); 2]);
    game.app.world_mut().despawn(second);
    game.settle();
    assert_eq!([0, -1900].map(|x| lod_at(&mut game, [x, -1, 0])), [Some(0), None]);
}

#[test]
fn a_jittering_focus_rebuilds_nothing() {
    let mut game = Game::new(shown(World::generated(Terrain::new(7)).unwrap()));
    let focus = game.focus;
    // The corner of eight chunks.
    game.transform(focus).translation = Vec3::splat(64.0);
    game.settle();
    let meshed = game.voxels().chunks_meshed();
    let digest = game.voxels().scene().voxels.digest().unwrap();
    let mut changed =
        game.app.world_mut().query_filtered::<(), Changed<bevy::camera::primitives::Aabb>>();
    for frame in 0..200 {
        let angles = Vec3::new(1.1, 2.3, 3.7) * frame as f32;
        game.transform(focus).translation = 64.0 + 4.0 * angles.map(f32::sin);
        game.app.world_mut().clear_trackers();
        game.app.main_mut().run_default_schedule();
        assert!(game.voxels().is_settled() && changed.iter(game.app.world()).count() == 0);
    }
    assert!(meshed > 100 && game.voxels().chunks_meshed() == meshed);
    assert_eq!(game.voxels().scene().voxels.digest().unwrap(), digest);
}

#[test]
fn a_failing_generator_is_reported_once_for_each_chunk_and_coarser_ground_stands_in() {
    let generator = Plain { fails_at: Some([5, -5, 5]), panics_at: Some([-5, -5, 5]) };
    let mut game = Game::new(shown(World::generated(generator).unwrap()));
    game.settle();
    (0..20).for_each(|_| game.app.update());
    let errors = game.heard::<VoxelError>();
    let mut causes = Vec::from_iter(errors.iter().map(|it| match &it.error {
        Error::World(world::Error::Chunk { region, cause }) => (region.min().x, cause.to_string()),
        other => panic!("{other}"),
    }));
    causes.sort();
    let [(-64, panic), (0, failure)] = &causes[..] else { panic!("{causes:?}") };
    assert!(panic.contains("has a bug") && failure.contains("survey is missing"));
    assert!(errors.iter().all(|it| it.world == Some(game.world)));
    assert_eq!([5, -5].map(|z| lod_at(&mut game, [5, -1, z])), [Some(1), Some(0)]);
    assert_eq!([5.3, -5.3, 70.3].map(|x| game.floors(x, 5.4)), [[0.0]; 3]);
}

#[test]
fn another_world_in_the_component_or_another_component_takes_the_place_of_the_first() {
    let mut game = Game::new(plain());
    game.settle();
    **game.voxels_mut() = World::new();
    game.settle();
    assert_eq!(game.count::<VoxelChunk>(), 0);
    for _ in 0..2 {
        game.app.world_mut().entity_mut(game.world).insert(plain());
        game.settle();
        assert_eq!(game.floors(0.3, 0.4), [0.0]);
    }
    assert!(game.heard::<VoxelError>().is_empty());
}

#[test]
fn instances_share_their_meshes_come_within_the_budget_and_follow_their_moves() {
    let post = Model::sketch(&[RoleDef::plain("wood", [150, 90, 40])], |sketch| {
        (0..8).try_for_each(|y| sketch.set([0, y, 0], Role(1)))
    });
    let post = VoxelEntity::new("post", "thing.post", post.unwrap());
    let mut world = World::new();
    let mut edit = world.edit().unwrap();
    edit.add_entity(post.clone()).unwrap();
    let base = edit.allocate_for(&post).unwrap();
    let standing = |x, z| world::Transform::of_stamp([x, 0, z], default());
    let mut add =
        |it| edit.add_instance(Instance::new("post", standing(it % 20, it / 20), base)).unwrap();
    let ids = Vec::from_iter((0..400i64).map(&mut add));
    edit.finish().unwrap();

    let mut game = Game::new(shown(world));
    game.app.insert_resource(VoxelBudget(default()));
    game.run_until(|game| game.count::<VoxelInstance>() > 0);
    assert!(game.count::<VoxelInstance>() < 100);
    game.settle();
    assert_eq!(
        (game.count::<VoxelInstance>(), game.app.world().resource::<Assets<Mesh>>().len()),
        (400, 1)
    );

    let mut moved = standing(-9, -9);
    moved.scale = 2.0;
    game.voxels_mut().move_instance(ids[0], moved).unwrap();
    game.app.update();
    assert_eq!(
        [0.3, 1.3, -9.2].map(|it| game.floors(it, it + 0.1)),
        [vec![], vec![8.0], vec![16.0]]
    );
}
