//! A Rapier ball rolls down stairs, comes to rest, and falls through a hole that is dug under it.
//!
//! `cargo run --release --features rapier --example stairs`

use budwood::glam::Vec3;
use budwood::mesh::rapier3d::prelude::{ColliderBuilder, PhysicsWorld, RigidBodyBuilder};
use budwood::mesh::{Colliders, ViewOptions};
use budwood::octree::{MaterialId, Region, Shape};
use budwood::world::{Stance, Stroke, World};

const STEPS: i64 = 6;
const RADIUS: f32 = 0.8;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut world = World::new();
    let mut edit = world.edit()?;
    let boxed = |min: [i64; 3], max: [i64; 3]| {
        Region::new(min, max).map(|it| Stroke::Fill(Shape::cuboid(it)))
    };
    edit.build("basic:cobble", Stance::UPRIGHT, boxed([-9, -2, -9], [9, 0, 60])?)?;
    for step in 0..STEPS {
        edit.build(
            "basic:stone_stair",
            Stance::UPRIGHT,
            boxed([-3, step, -1 - step], [3, step + 1, -step])?,
        )?;
    }
    edit.finish()?;

    let mut physics = PhysicsWorld::new();
    let mut colliders = Colliders::new([0; 3], ViewOptions::default())?;
    let start = [0.0, STEPS as f32 + 1.0, 1.0 - STEPS as f32];
    let body = RigidBodyBuilder::dynamic()
        .translation(start.into())
        .linear_damping(0.3)
        .angular_damping(1.5);
    let (ball, _) = physics.insert(body, ColliderBuilder::ball(RADIUS));
    let mut run = |world: &World, seconds: u32| {
        for _ in 0..60 * seconds {
            colliders.flush(world, [0; 3], &mut physics)?;
            physics.step();
        }
        let body = &physics.bodies[ball];
        Ok::<_, budwood::mesh::Error>((
            Vec3::from(body.translation().to_array()),
            body.is_sleeping(),
        ))
    };

    let (rest, is_asleep) = run(&world, 20)?;
    println!("the ball has rolled to {rest:.2}");
    assert!(is_asleep && rest.z > 1.0 && (rest.y - RADIUS).abs() < 0.05);

    let mut edit = world.edit()?;
    let under = rest.floor().as_i64vec3();
    edit.fill(&Shape::cuboid(Region::new(under - 3, under + 3)?), MaterialId::AIR)?;
    edit.finish()?;
    let (fallen, _) = run(&world, 2)?;
    println!("with a hole dug under it, it has fallen to {fallen:.2}");
    assert!(fallen.y < -5.0);
    Ok(())
}

#[test]
fn the_ball_rolls_down_and_falls_through() -> Result<(), Box<dyn std::error::Error>> {
    main()
}
