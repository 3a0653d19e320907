//! The two views whose rays are traced.

use anyhow::Result;
use budwood_benches::height;
use budwood_octree::{Point, RayGrid};
use budwood_world::render::Camera;
use glam::{DVec3, I64Vec3, UVec2, Vec4};

use crate::workload::Workload;

pub const SIZE: UVec2 = UVec2::new(1280, 720);
pub const PIXELS: usize = (SIZE.x * SIZE.y) as usize;

pub struct View {
    pub name: &'static str,
    pub camera: Camera,
}

/// From the air above a corner, and from just above the middle of the ground.
pub fn views(Workload { grid, .. }: &Workload) -> Result<[View; 2]> {
    let stretch = grid.size().as_dvec3() / DVec3::new(1024.0, 256.0, 1024.0);
    let rise = (grid.height(0, 0) - height(0, 0)) as f64;
    Ok([
        View::new("air", DVec3::new(-400.3, 120.7, -400.1) * stretch, [1.0, -0.5, 1.0])?,
        View::new("ground", DVec3::new(0.3, 9.7 + rise, 0.1), [1.0, -0.1, 0.7])?,
    ])
}

impl View {
    pub fn new(name: &'static str, eye: DVec3, direction: impl Into<DVec3>) -> Result<Self> {
        Ok(Self { name, camera: Camera::new(Point::new(I64Vec3::ZERO, eye), direction)? })
    }

    /// A peer's form of the camera: its eye, its direction, and a pixel's step right and down.
    pub fn vectors(&self) -> [Vec4; 4] {
        let camera = &self.camera;
        let pixel = pixel_width();
        [
            camera.eye() - Point::default(),
            camera.forward(),
            camera.right() * pixel,
            camera.up() * -pixel,
        ]
        .map(|vector| vector.as_vec3().extend(0.0))
    }

    /// The origin and the direction of a pixel's ray, as a peer makes it: the direction is not normalised.
    pub fn ray(&self, pixel: usize) -> [DVec3; 2] {
        let camera = &self.camera;
        let place = UVec2::new(pixel as u32 % SIZE.x, pixel as u32 / SIZE.x).as_dvec2() + 0.5;
        let offset = (place - SIZE.as_dvec2() / 2.0) * pixel_width();
        let aside = camera.right() * offset.x - camera.up() * offset.y;
        [camera.eye() - Point::default(), camera.forward() + aside]
    }

    /// The same rays, as Budwood takes them.
    pub fn grid(&self) -> Result<RayGrid> {
        let camera = &self.camera;
        let steps = [camera.right(), -camera.up()].map(|it| it * pixel_width());
        Ok(RayGrid::new(camera.eye(), camera.forward(), steps, SIZE)?)
    }

    /// Those of all pixels, row by row.
    pub fn rays(&self) -> impl Iterator<Item = [DVec3; 2]> {
        (0..PIXELS).map(|pixel| self.ray(pixel))
    }
}

/// The width of a pixel at a distance of 1, for a lens of 60 degrees.
fn pixel_width() -> f64 {
    2.0 * 30f64.to_radians().tan() / f64::from(SIZE.y)
}
