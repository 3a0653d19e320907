//! Sets of boxes in even colours and simple light, whose pictures can be worked out.

use budwood_octree::MaterialId;
use budwood_vk::Renderer;
use budwood_world::render::{Camera, Interior, Lod, Options, Quality};
use budwood_world::{Color, Detail, Hint, Material, Scene, World};
use glam::{DVec3, Vec3};

use crate::{light::mean, scenes::*};

/// The colour of a set's floor and walls.
pub(crate) const ALBEDO: f32 = 0.6;

pub(crate) type SetBox = ([i64; 3], [i64; 3], Option<Material>);

pub(crate) fn paint(color: impl Into<Vec3>) -> Material {
    Material::new(Color::from_linear(color)).with_detail(Detail::Flat)
}

pub(crate) fn grey() -> Option<Material> {
    Some(paint([ALBEDO; 3]))
}

/// White that gives off this much light.
pub(crate) fn glowing(strength: f32) -> Option<Material> {
    Some(paint([1.0; 3]).with_hint(Hint::Emissive { strength }))
}

/// A box with no material is air.
pub(crate) fn set_of(boxes: impl IntoIterator<Item = SetBox>) -> World {
    let mut world = World::new();
    add_boxes(&mut world, boxes);
    world
}

pub(crate) fn add_boxes(world: &mut World, boxes: impl IntoIterator<Item = SetBox>) {
    let mut edit = world.edit().unwrap();
    for (min, max, material) in boxes {
        let id = material.map_or(MaterialId::AIR, |it| edit.add_material(it).unwrap());
        edit.fill(&cuboid(min, max), id).unwrap();
    }
    edit.finish().unwrap();
}

/// Options with no sun and no bloom, under a sky that has one radiance all around.
pub(crate) fn overcast(radiance: f32, quality: Quality, samples: u32) -> Options {
    let mut options = options(32, 32, Lod::Auto);
    let mut sky = Interior::default();
    [sky.above, sky.level, sky.below] = [Color::from_linear([radiance; 3]); 3];
    sky.light = Color::from_linear([0.0; 3]);
    options.interior = Some(sky);
    options.sun = DVec3::Y;
    options.bloom = 0.0;
    options.quality = quality;
    options.samples = samples;
    options
}

/// A view of a small patch of the floor at height 0.
pub(crate) fn patch(x: f64, z: f64) -> Camera {
    orthographic(point(x, 0.5, z), DVec3::NEG_Y, 0.5)
}

/// The mean radiance in a view. It is exposed so that `about` comes to the middle of the bytes' range.
pub(crate) fn radiance(
    renderer: &mut Renderer,
    scene: &Scene,
    camera: &Camera,
    options: &Options,
    about: f32,
) -> Vec3 {
    let mut options = options.clone();
    options.exposure = (0.25 / about).log2();
    mean(&renderer.draw(scene, camera, &options).unwrap()) * about / 0.25
}

#[track_caller]
pub(crate) fn assert_near(found: f32, expected: f32, tolerance: f32, case: impl std::fmt::Debug) {
    assert!((found / expected - 1.0).abs() <= tolerance, "{found} for {expected}: {case:?}");
}
