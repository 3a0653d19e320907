//! Rigs a fox, and walks it over generated terrain.
//!
//! `cargo run --release --example walker` writes `walker.png`: a strip of four frames of one stride.

use std::f64::consts::TAU;

use budwood::octree::glam::{DQuat, DVec3};
use budwood::octree::{Point, Shape};
use budwood::vk::Renderer;
use budwood::world::render::{Camera, Options, Picture, View};
use budwood::world::{
    Bone, Clip, Entity, Instance, Model, Rig, Role, RoleDef, Terrain, Track, Transform, World,
};

/// Where each leg meets the body, and when in a stride it swings forward. The fox faces +X.
const LEGS: [([f64; 2], f64); 4] =
    [([9.0, 3.0], 0.0), ([9.0, -3.0], 0.5), ([-9.0, 3.0], 0.5), ([-9.0, -3.0], 0.0)];

fn fox() -> budwood::world::Result<Entity> {
    let role = RoleDef::plain;
    let roles =
        [role("fur", [214, 104, 36]), role("white", [240, 234, 222]), role("dark", [44, 32, 30])];
    let fur = Role(1);
    let white = Role(2);
    let dark = Role(3);
    let mut bones = vec![
        Bone::new("body", None, [-9.0, 17.0, 0.0], [9.0, 17.0, 0.0]),
        Bone::new("tail", Some(0), [-14.0, 18.0, 0.0], [-27.0, 16.0, 0.0]),
    ];
    bones.extend(LEGS.map(|([x, z], _)| Bone::new("leg", Some(0), [x, 12.0, z], [x, 0.0, z])));
    bones.push(Bone::new("head", Some(0), [13.0, 20.0, 0.0], [24.0, 23.0, 0.0]));

    let model = Model::sketch(&roles, |sketch| {
        let mut limb = |from: [f64; 3], to: [f64; 3], radius, role| {
            sketch.fill(
                &Shape::capsule(Point::new([0; 3], from), Point::new([0; 3], to), radius),
                role,
            )
        };
        limb([10.0, 16.0, 0.0], [16.0, 21.0, 0.0], 3.6, white)?;
        limb([-9.0, 17.0, 0.0], [8.0, 17.0, 0.0], 5.0, fur)?;
        limb([9.0, 19.0, 0.0], [16.5, 24.0, 0.0], 3.9, fur)?;
        limb([19.0, 22.5, 0.0], [24.0, 22.0, 0.0], 1.8, white)?;
        limb([25.0, 23.0, 0.0], [25.5, 23.0, 0.0], 1.0, dark)?;
        limb([-24.0, 16.5, 0.0], [-28.0, 16.0, 0.0], 2.4, white)?;
        limb([-16.0, 18.0, 0.0], [-23.0, 17.0, 0.0], 3.0, fur)?;
        for z in [-2.5, 2.5] {
            limb([15.5, 27.0, z], [15.5, 30.5, z], 1.1, dark)?;
            limb([19.0, 25.5, z], [19.5, 25.5, z], 0.6, dark)?;
        }
        LEGS.into_iter().try_for_each(|([x, z], _)| {
            limb([x, 6.0, z], [x, 1.5, z], 1.6, dark)?;
            limb([x, 14.0, z], [x, 8.0, z], 1.8, fur)
        })
    })?;

    let swing = |bone, axis: DVec3, phase: f64| {
        let turn = |time: f64| DQuat::from_axis_angle(axis, 0.5 * (TAU * (time + phase)).sin());
        Track::new(bone, (0..8).map(|key| f64::from(key) / 8.0).map(|time| (time, turn(time))))
    };
    let mut walk = Clip::new("walk", 1.0, true);
    walk.tracks.push(swing(1, DVec3::Y, 0.25));
    walk.tracks.extend((2..).zip(LEGS).map(|(bone, (_, phase))| swing(bone, DVec3::Z, phase)));

    let mut fox = Entity::new("fox", "animal.fox", model);
    fox.rig = Some(Rig::new(&fox.model, bones)?);
    fox.clips = vec![walk];
    Ok(fox)
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut world = World::generated(Terrain::new(3))?;
    let fox = fox()?;
    let mut options = Options::default();
    options.size = [480, 200].into();
    let spawn = world.camera(&View::default(), options.size)?;
    let ahead = spawn.forward().with_y(0.0).normalize();

    let mut edit = world.edit()?;
    edit.add_entity(fox.clone())?;
    let base = edit.allocate_for(&fox)?;
    let id = edit.add_instance(Instance::new("fox", Transform::at(spawn.eye()), base))?;
    edit.finish()?;

    let mut renderer = Renderer::new()?;
    let mut rgba = Vec::new();
    let mut depth = Vec::new();
    for time in (0..4).map(|frame| f64::from(frame) / 4.0) {
        let above = spawn.eye() + spawn.right() * (6.0 * time);
        let ground = world.ground_at(above.voxel())?.ok_or("there is no ground to walk on")?;
        let mut transform = Transform::at(Point::new(ground, above.fraction().with_y(0.0)));
        transform.rotation = DQuat::from_rotation_arc(DVec3::X, spawn.right());
        transform.scale = 0.25;
        // Neither of these is an edit, and only the new pose is uploaded.
        world.move_instance(id, transform)?;
        world.pose_instance(id, fox.posed("walk", time)?)?;

        let eye = transform.position + (spawn.right() * 4.0 - ahead * 13.0).with_y(7.0);
        let camera = Camera::look_at(eye, transform.position + DVec3::Y * 4.5)?;
        world.generate_view(&camera, &mut options)?;
        let frame = renderer.draw(&world.scene(), &camera, &options)?;
        rgba.extend(frame.rgba());
        depth.extend(frame.depth());
    }
    let strip = Picture::new(options.size.with_y(4 * options.size.y), rgba, depth);
    Ok(budwood::formats::save_picture(&strip, "walker.png")?)
}
