//! Avian's bodies on voxels.

use std::time::Duration;

use avian3d::prelude::*;
use bevy::prelude::*;
use bevy::time::TimeUpdateStrategy;
use budwood::octree::Region;
use budwood::world::{self, Color, Hint, Instance, Material, Model, Role, RoleDef};
use budwood_bevy::prelude::*;

use crate::{Game, headless, plain};

fn game() -> Game {
    let mut app = headless(AssetPlugin::default());
    app.add_plugins(PhysicsPlugins::default())
        .insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_secs(1) / 64));
    let mut game = Game::in_app(app, plain().with_origin([1 << 59, 0, 0]));
    game.app.world_mut().entity_mut(game.world).insert(VoxelColliders::default());
    settle(&mut game);
    game
}

fn settle(game: &mut Game) {
    game.run_until(|game| {
        game.voxels().is_settled()
            && game.app.world().get::<VoxelColliders>(game.world).unwrap().is_settled()
    });
}

fn drop_box(game: &mut Game, at: Vec3) -> Entity {
    let body =
        (RigidBody::Dynamic, Collider::cuboid(1.0, 1.0, 1.0), Transform::from_translation(at));
    game.app.world_mut().spawn(body).id()
}

/// The height of a box's underside, once it sleeps.
fn rest(game: &mut Game, body: Entity) -> f32 {
    game.run_until(|game| game.app.world().get::<Sleeping>(body).is_some());
    game.transform(body).translation.y - 0.5
}

#[test]
fn a_box_rests_on_the_ground_and_wakes_to_sink_through_the_water_that_replaces_it() {
    let mut game = game();
    let body = drop_box(&mut game, Vec3::new(5.0, 3.0, 5.0));
    assert!(rest(&mut game, body).abs() < 0.05);

    let water = Material::new(Color::from_srgb([0, 0, 200]))
        .with_hint(Hint::Water { alpha: 0.5, attenuation: 0.1 });
    let mut world = game.voxels_mut();
    let mut edit = world.edit().unwrap();
    let water = edit.add_material(water).unwrap();
    let pool = Region::new([(1 << 59) + 2, -4, 2], [(1 << 59) + 8, 0, 8]).unwrap();
    edit.fill(&Shape::cuboid(pool), water).and_then(|()| edit.finish()).unwrap();
    game.run_until(|game| game.transform(body).translation.y < -1.0);
    assert!((rest(&mut game, body) + 4.0).abs() < 0.05);
}

#[test]
fn a_box_stays_on_a_scaled_instance_when_the_origin_shifts() {
    let mut game = game();
    let roles = [RoleDef::plain("wood", [150, 90, 40])];
    let block = Model::sketch(&roles, |sketch| sketch.set([0; 3], Role(1))).unwrap();
    let table = world::Entity::new("table", "thing.table", block);
    let mut standing = world::Transform::at([(1 << 59) + 2050, 0, 0]);
    standing.scale = 5.0;
    let mut world = game.voxels_mut();
    let mut edit = world.edit().unwrap();
    edit.add_entity(table.clone()).unwrap();
    let base = edit.allocate_for(&table).unwrap();
    edit.add_instance(Instance::new("table", standing, base)).and_then(|_| edit.finish()).unwrap();

    let focus = game.focus;
    game.transform(focus).translation = Vec3::new(2040.0, 0.0, 0.0);
    settle(&mut game);
    let body = drop_box(&mut game, Vec3::new(2050.0, 7.0, 0.0));
    (0..20).for_each(|_| game.app.update());
    game.transform(focus).translation.x = 2060.0;
    assert!((rest(&mut game, body) - 5.0).abs() < 0.05);
    assert!((game.transform(body).translation.x + 10.0).abs() < 0.1);

    game.app.world_mut().entity_mut(game.world).remove::<VoxelColliders>();
    game.app.update();
    assert_eq!(game.count::<Collider>(), 1);
}
