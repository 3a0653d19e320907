//! Where things in the world fall in the window, to be drawn over the picture.

use std::f64::consts::TAU;

use budwood::glam::{BVec3, DVec2, DVec3, Vec2, Vec3Swizzles};
use budwood::octree::Point;
use budwood::world::render::Camera;

use super::session::Session;
use super::tools::ToolBounds;
use crate::failure::Result;

/// Nothing nearer to the eye's plane is drawn.
const NEAR: f64 = 0.05;
const CIRCLE_STEPS: u32 = 40;

/// The perspective of a session, in a picture of some size.
pub(super) struct Projector {
    camera: Camera,
    size: DVec2,
    /// The distance from the eye to a picture whose pixels are one unit wide.
    focal: f64,
}

impl Projector {
    pub(super) fn new(session: &Session, size: Vec2) -> Result<Self> {
        let focal =
            f64::from(size.y) / 2.0 / (session.settings.fov_degrees.to_radians() / 2.0).tan();
        Ok(Self { camera: session.camera()?, size: size.as_dvec2(), focal })
    }

    /// Where a point shows, unless it is behind the eye.
    pub(super) fn project(&self, point: Point) -> Option<Vec2> {
        Some(self.in_view(point)).filter(|at| at.z >= NEAR).map(|at| self.flatten(at))
    }

    /// The lines around what the session's tool would touch.
    pub(super) fn outline(&self, session: &Session) -> Result<Vec<[Vec2; 2]>> {
        let extent = session.aim()?.and_then(|aim| session.tools.extent(&aim));
        Ok(extent.iter().flat_map(lines_of).filter_map(|line| self.line(line)).collect())
    }

    /// The part of a line that is in the picture.
    fn line(&self, ends: [Point; 2]) -> Option<[Vec2; 2]> {
        let [mut a, mut b] = ends.map(|end| self.in_view(end));
        let slope = self.size / 2.0 / self.focal;
        let sides = [-1.0, 1.0]
            .into_iter()
            .flat_map(|way| [DVec3::new(way, 0.0, slope.x), DVec3::new(0.0, way, slope.y)]);
        for (normal, least) in sides.map(|side| (side, 0.0)).chain([(DVec3::Z, NEAR)]) {
            let from = a.dot(normal) - least;
            let to = b.dot(normal) - least;
            match (from < 0.0, to < 0.0) {
                (true, true) => return None,
                (true, _) => a = a.lerp(b, from / (from - to)),
                (_, true) => b = a.lerp(b, from / (from - to)),
                _ => {}
            }
        }
        Some([a, b].map(|end| self.flatten(end)))
    }

    /// Right, down and forward of the eye.
    fn in_view(&self, point: Point) -> DVec3 {
        let camera = &self.camera;
        let offset = point - self.camera.eye();
        DVec3::new(
            offset.dot(camera.right()),
            -offset.dot(camera.up()),
            offset.dot(camera.forward()),
        )
    }

    fn flatten(&self, at: DVec3) -> Vec2 {
        (self.size / 2.0 + at.xy() * (self.focal / at.z)).as_vec2()
    }
}

/// The edges of a box, or three circles around a ball.
fn lines_of(extent: &ToolBounds) -> Vec<[Point; 2]> {
    match *extent {
        ToolBounds::Box(region) => {
            let corner = |bits: usize| {
                let is_high = BVec3::new(bits & 1 != 0, bits & 2 != 0, bits & 4 != 0);
                Point::from(region.min())
                    + DVec3::select(is_high, region.size().as_dvec3(), DVec3::ZERO)
            };
            let pairs = (0..8).flat_map(|low| [1, 2, 4].map(|bit| [low, low | bit]));
            pairs.filter(|[low, high]| low != high).map(|pair| pair.map(corner)).collect()
        }
        ToolBounds::Ball { center, radius } => {
            let point = |axis: usize, step: u32| {
                let (sin, cos) = (TAU * f64::from(step) / f64::from(CIRCLE_STEPS)).sin_cos();
                center + (DVec3::AXES[axis] * sin + DVec3::AXES[(axis + 1) % 3] * cos) * radius
            };
            let circle = |axis| {
                (0..CIRCLE_STEPS).map(move |step| [point(axis, step), point(axis, step + 1)])
            };
            (0..3).flat_map(circle).collect()
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn projector() -> Projector {
        let camera = Camera::new([1 << 59, 3, -9], [0.3, -0.2, 1.0]).unwrap();
        Projector {
            camera,
            size: DVec2::new(640.0, 360.0),
            focal: 180.0 / 30f64.to_radians().tan(),
        }
    }

    #[test]
    fn a_point_on_a_pixels_ray_falls_on_that_pixel() {
        let projector = projector();
        let pixel = DVec2::new(17.5, 300.5);
        let ray = projector.camera.ray(pixel, [640, 360]);
        assert!(projector.project(ray.at(40.0)).unwrap().abs_diff_eq(pixel.as_vec2(), 1e-3));
        assert_eq!(projector.project(ray.at(-40.0)), None);
    }

    #[test]
    fn a_line_that_passes_the_eye_ends_at_the_edge_of_the_picture() {
        let projector = projector();
        let [ahead, behind] = [9.0, -9.0].map(|far| {
            projector.camera.eye() + (projector.camera.forward() * far + projector.camera.right())
        });
        for ends in [[ahead, behind], [behind, ahead]] {
            let line = projector.line(ends).unwrap();
            assert!(line.contains(&projector.project(ahead).unwrap()));
            assert!(
                line.iter().any(|end| end.abs_diff_eq(Vec2::new(640.0, 180.0), 1e-3)),
                "{line:?}"
            );
        }
    }
}
