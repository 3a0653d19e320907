//! A subject on a floor, lit so that its form shows.

use budwood_octree::{Point, Region};

use super::camera::{Camera, Projection};
use super::options::Options;
use crate::error::Result;
use crate::scene::Scene;

/// The sun stands this many degrees to the left of the camera, and this high.
const SUN: (f64, f64) = (55.0, 42.0);
/// The same for terrain, which a lower sun from further round shows better.
const RAKING_SUN: (f64, f64) = (100.0, 32.0);
/// The light that the floor throws back on the subject, in stops.
const FLOOR_STOPS: f32 = 0.3;

/// A subject that stands on a wide floor, from [`World::studio`](crate::World::studio).
///
/// ```
/// use budwood_octree::{MaterialId, Shape};
/// use budwood_world::World;
/// use budwood_world::render::{Options, View};
///
/// let mut world = World::new();
/// let mut edit = world.edit()?;
/// edit.fill(&Shape::sphere([0, 0, 0], 20.0), MaterialId::new(8)?)?;
/// edit.finish()?;
///
/// let subject = world.scene();
/// let studio = world.studio(&subject)?.expect("there is a subject");
/// let mut options = Options::default();
/// let camera = View::default().camera_for(&subject, options.size)?;
/// let camera = studio.set_up(camera, &mut options)?;
/// assert!(studio.scene().voxels.get([0, -21, 0])?.is_ground());
/// # Ok::<(), budwood_world::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Studio {
    scene: Scene,
    subject: Region,
}

impl Studio {
    /// The floor reaches this many times the subject's longest side each way.
    pub(crate) const FLOOR_SIDES: i64 = 48;

    pub(crate) fn new(scene: Scene, subject: Region) -> Self {
        Self { scene, subject }
    }

    /// The subject and the floor.
    pub fn scene(&self) -> &Scene {
        &self.scene
    }

    /// Whether a camera is above the floor, which would otherwise hide the subject.
    pub fn shows_subject(&self, camera: &Camera) -> bool {
        match camera.projection() {
            Projection::Perspective { .. } => camera.eye().voxel().y >= self.subject.min().y,
            // From any lower, parallel rays would have to start beyond the floor's edge.
            Projection::Orthographic { .. } => camera.forward().y <= -0.1,
        }
    }

    /// Has the floor fade into the sky before it ends, makes up for its light, and gives the camera to draw with. An
    /// orthographic one is moved back along its axis, until all its rays start above the floor.
    pub fn set_up(&self, camera: Camera, options: &mut Options) -> Result<Camera> {
        options.exposure = (options.exposure - FLOOR_STOPS).max(-32.0);
        let side = self.subject.size().max_element() as f64;
        let Projection::Orthographic { height } = camera.projection() else {
            let distance = (camera.eye() - Point::from(self.subject.min())).length();
            let reach = (Self::FLOOR_SIDES as f64 - 8.0) * side;
            options.haze = options.haze.min(reach.max(20.0 * distance) as f32);
            return Ok(camera);
        };
        let lowest = camera.eye() - Point::from(self.subject.min()) - camera.up() * height / 2.0;
        let back = ((1.0 - lowest.y) / -camera.forward().y).clamp(0.0, 32.0 * side);
        Camera::new(camera.eye() + camera.forward() * -back, camera.forward())?
            .with_projection(camera.projection())
    }
}

impl Options {
    /// Puts the sun above and to the left of a camera, where it shows the form of what that looks at. With
    /// a [relief](Options::relief), the sun is lower.
    pub fn set_sun_beside(&mut self, camera: &Camera) {
        let (aside, elevation) = if self.relief.is_some() { RAKING_SUN } else { SUN };
        let yaw = f64::atan2(-camera.right().z, camera.right().x).to_degrees();
        self.set_sun(yaw - aside, elevation);
    }
}
