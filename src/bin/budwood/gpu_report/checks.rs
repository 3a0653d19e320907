//! Small scenes on which a device must agree with the CPU.

use budwood::glam::{DVec2, I64Vec3, UVec2};
use budwood::octree::{MaterialId, Point, Region, Shape};
use budwood::vk::Renderer;
use budwood::world::render::{self, Camera, Lod, Options, Picture};
use budwood::world::{Orientation, Placing, Scene, Species, World};
use serde::Serialize;

use crate::failure::Result;

const SIZE: UVec2 = UVec2::new(320, 180);
const STONE: MaterialId = MaterialId::from_u8(1);
const BRICK: MaterialId = MaterialId::from_u8(8);
/// The share of pixels that may differ in depth. Rounding sends a ray that grazes an edge either way.
const MAX_WRONG_DEPTHS: f64 = 0.001;
/// The share that may differ in light, and by how many of 255 steps. The CPU has no ambient rays.
const MAX_WRONG_COLORS: f64 = 0.03;
const COLOR_STEPS: u8 = 48;
/// The frames in motion after which the history is compared.
const FRAMES: u32 = 6;

#[derive(Serialize)]
pub(super) struct Check {
    pub(super) name: &'static str,
    /// The share of the pixels that differ.
    wrong: f64,
    limit: f64,
    pub(super) passed: bool,
}

#[derive(Clone, Copy)]
enum Content {
    Blocks,
    Smooth,
    Instances,
}

impl Check {
    fn new(name: &'static str, limit: f64, agreements: impl Iterator<Item = bool>) -> Self {
        let wrong =
            agreements.filter(|agrees| !agrees).count() as f64 / f64::from(SIZE.element_product());
        Self { name, wrong, limit, passed: wrong <= limit }
    }

    pub(super) fn line(&self) -> String {
        let verdict = if self.passed { "ok" } else { "FAILED" };
        format!(
            "{:<20} {verdict:<6} {:.3}% of pixels differ from the CPU's",
            self.name,
            100.0 * self.wrong
        )
    }
}

pub(super) fn run(renderer: &mut Renderer) -> Result<Vec<Check>> {
    let mut options = Options::default();
    options.size = SIZE;
    options.lod = Lod::Off;
    let mut checks = Vec::new();
    for (name, content, home) in [
        ("blocks", Content::Blocks, I64Vec3::ZERO),
        ("blocks at 2^59", Content::Blocks, I64Vec3::splat(1 << 59)),
        ("smooth ground", Content::Smooth, I64Vec3::ZERO),
        ("instances", Content::Instances, I64Vec3::ZERO),
    ] {
        let scene = scene(content, home)?;
        let camera = camera(home, 0.0)?;
        let depths = renderer.depths(&scene, &camera, &options)?;
        let agrees = |(index, &found): (u32, &f32)| {
            let pixel = UVec2::new(index % SIZE.x, index / SIZE.x).as_dvec2() + DVec2::splat(0.5);
            let pick = scene.pick(&camera.ray(pixel, SIZE))?;
            Ok(pick.map_or(found.is_infinite(), |it| {
                (f64::from(found) - it.hit.distance).abs() < 0.02
            }))
        };
        let agreements: Vec<_> = (0..).zip(&depths).map(agrees).collect::<Result<_>>()?;
        checks.push(Check::new(name, MAX_WRONG_DEPTHS, agreements.into_iter()));
    }

    // The view is from above, since the CPU draws no clouds.
    let scene = scene(Content::Blocks, I64Vec3::ZERO)?;
    let last = camera(I64Vec3::ZERO, 0.0)?;
    let expected = render::draw(&scene, &last, &options)?;
    checks.push(compare("light", renderer.draw(&scene, &last, &options)?.rgba(), &expected));
    for frame in (1..FRAMES).rev() {
        renderer.draw_frame(&scene, &camera(I64Vec3::ZERO, frame.into())?, &options, SIZE)?;
    }
    checks.push(compare(
        "light in motion",
        renderer.draw_frame(&scene, &last, &options, SIZE)?,
        &expected,
    ));
    Ok(checks)
}

fn compare(name: &'static str, rgba: &[u8], expected: &Picture) -> Check {
    let agrees = |(found, expected): (&[u8], &[u8])| {
        found.iter().zip(expected).all(|(a, b)| a.abs_diff(*b) <= COLOR_STEPS)
    };
    Check::new(name, MAX_WRONG_COLORS, rgba.chunks(4).zip(expected.rgba().chunks(4)).map(agrees))
}

fn camera(home: I64Vec3, aside: f64) -> Result<Camera> {
    Ok(Camera::new(Point::new(home, [20.3 + aside, 90.7, 95.1]), [-0.2, -1.0, -1.0])?)
}

/// A floor with a row of balls or trees.
fn scene(content: Content, home: I64Vec3) -> Result<Scene> {
    let mut world = World::new();
    let mut edit = world.edit()?;
    let half = I64Vec3::new(400, 0, 400);
    edit.fill(&Shape::cuboid(Region::new(home - half - I64Vec3::Y * 4, home + half)?), STONE)?;
    for step in -2..=2 {
        let place = home + I64Vec3::new(37 * step, 0, 19 * step);
        let ball = Shape::sphere(place + I64Vec3::Y * 12, 15.5);
        match content {
            Content::Blocks => edit.fill(&ball, BRICK)?,
            Content::Smooth => edit.fill_smooth(&ball, BRICK)?,
            Content::Instances => {
                let tree = Species::ALL[0].grow(step.unsigned_abs(), 40)?;
                edit.place(&tree, &[(place, Orientation::ALL[0])], Placing::Instance)?;
            }
        }
    }
    edit.finish()?;
    Ok(world.scene())
}
