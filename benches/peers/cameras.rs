//! The two views whose rays are traced, and the check on what a contender saw.

use anyhow::{Result, ensure};
use budwood_benches::height;
use budwood_octree::Point;
use budwood_world::render::Camera;
use glam::{DVec3, I64Vec3, UVec2, Vec4};

use crate::workload::{Input, Workload};

pub const SIZE: UVec2 = UVec2::new(1280, 720);
pub const PIXELS: usize = (SIZE.x * SIZE.y) as usize;
/// A depth beyond this is a miss.
const FARTHEST: f32 = 1e9;

pub struct View {
    pub name: &'static str,
    pub camera: Camera,
    /// The pixels that hit, where that is known beforehand.
    hits: Option<usize>,
}

/// From the air above a corner, and from just above the middle of the ground.
pub fn views(workload @ Workload { grid, .. }: &Workload) -> Result<[View; 2]> {
    let view = |name, eye: DVec3, direction: [f64; 3], hits| -> Result<View> {
        let camera = Camera::new(Point::new(I64Vec3::ZERO, eye), direction)?;
        let is_known = matches!(workload.input, Input::Terrain | Input::Ore);
        Ok(View { name, camera, hits: is_known.then_some(hits) })
    };
    let stretch = grid.size().as_dvec3() / DVec3::new(1024.0, 256.0, 1024.0);
    let rise = (grid.height(0, 0) - height(0, 0)) as f64;
    Ok([
        view("air", DVec3::new(-400.3, 120.7, -400.1) * stretch, [1.0, -0.5, 1.0], 641_952)?,
        view("ground", DVec3::new(0.3, 9.7 + rise, 0.1), [1.0, -0.1, 0.7], 630_065)?,
    ])
}

impl View {
    /// A peer's form of the camera: its eye, its direction, and a pixel's step right and down.
    pub fn vectors(&self) -> [Vec4; 4] {
        let camera = &self.camera;
        let pixel = 2.0 * 30f64.to_radians().tan() / f64::from(SIZE.y);
        [
            camera.eye() - Point::default(),
            camera.forward(),
            camera.right() * pixel,
            camera.up() * -pixel,
        ]
        .map(|vector| vector.as_vec3().extend(0.0))
    }

    /// A judge of this view's depths.
    pub fn referee(&self) -> Referee {
        Referee { hits: self.hits.into() }
    }
}

/// Holds every contender to one count of hits: the known one, or else the first that it is given.
#[derive(Default)]
pub struct Referee {
    hits: std::cell::Cell<Option<usize>>,
}

impl Referee {
    /// They may differ for one ray in 10,000.
    pub fn check(&self, contender: &str, depths: &[f32]) -> Result<()> {
        let hits = depths.iter().filter(|&&depth| depth < FARTHEST).count();
        let expected = self.hits.get().unwrap_or(hits);
        self.hits.set(Some(expected));
        ensure!(
            hits.abs_diff(expected) * 10_000 <= expected.max(10_000),
            "{contender} has {hits} hits, not {expected}"
        );
        Ok(())
    }
}
