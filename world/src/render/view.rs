//! Choosing a camera by what it should show.

use budwood_octree::{Point, Region};
use glam::{DVec3, UVec2};

use super::camera::{Camera, Projection, bearing, half_height_of};
use crate::error::{Error, Result};

/// The yaw and pitch from which content is shown by default.
const DEFAULT_ORBIT: (f64, f64) = (35.0, 30.0);
/// How much of the picture framed content fills.
const FILL: f64 = 0.94;

/// Where to look from.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
#[doc(alias = "Viewpoint")]
pub enum Vantage {
    /// A generated world's spawn point, or else a view that frames the content.
    #[default]
    Default,
    /// From one point to another.
    LookAt {
        /// Where the camera is.
        eye: Point,
        /// What lies in the middle of the picture.
        target: Point,
    },
    /// From a direction, far enough to frame the content.
    Orbit {
        /// Degrees from +Z towards +X.
        yaw: f64,
        /// Degrees above the horizon.
        pitch: f64,
    },
}

/// A request for a camera, which [`World::camera`](crate::World::camera) answers.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct View {
    /// Where to look from.
    pub vantage: Vantage,
    /// The vertical field of view: 60 by default.
    pub fov_degrees: f64,
    /// Whether rays are parallel. The picture then spans what the perspective would at its target.
    pub orthographic: bool,
}

impl Default for View {
    fn default() -> Self {
        Self { vantage: Vantage::Default, fov_degrees: 60.0, orthographic: false }
    }
}

impl View {
    /// The camera for a picture of `size`, in which an orbit frames `subject`.
    pub fn camera_around(&self, subject: Region, size: impl Into<UVec2>) -> Result<Camera> {
        self.camera(size.into(), || Ok(subject))
    }

    /// The camera for a picture of `size`. `content` is asked for only if it has to be framed.
    pub(crate) fn camera(
        &self,
        size: UVec2,
        content: impl FnOnce() -> Result<Region>,
    ) -> Result<Camera> {
        let (yaw, pitch) = match self.vantage {
            Vantage::LookAt { eye, target } => {
                let height = 2.0 * half_height_of(self.fov_degrees)? * (target - eye).length();
                return Camera::look_at(eye, target)?.with_projection(self.projection(height));
            }
            Vantage::Orbit { yaw, pitch } => (yaw, pitch),
            Vantage::Default => DEFAULT_ORBIT,
        };
        if !(yaw.is_finite() && pitch.abs() <= 90.0) {
            return Err(Error::InvalidView(format!(
                "the orbit is {yaw},{pitch}, but its yaw must be finite and its pitch from -90 to 90"
            )));
        }
        self.framing(
            content()?,
            -bearing(yaw, pitch),
            f64::from(size.x.max(1)) / f64::from(size.y.max(1)),
        )
    }

    fn framing(&self, content: Region, forward: DVec3, aspect: f64) -> Result<Camera> {
        let half_size = content.size().as_dvec3() / 2.0;
        let axes = Camera::new([0; 3], forward)?;
        let slope = half_height_of(self.fov_degrees)? * FILL;
        // How far the box reaches along a direction, from its middle.
        let reach = |direction: DVec3| half_size.dot(direction.abs());
        let center = Point::from(content.min()) + half_size;
        let mut distance = reach(forward) + 1.0;
        if !self.orthographic {
            // The eye backs away from the middle until each side of the view clears the box.
            for (side, slope) in [(axes.right(), slope * aspect), (axes.up(), slope)] {
                let gap = reach(side + forward * slope).max(reach(side - forward * slope));
                distance = distance.max(gap / slope);
            }
        }
        let height = 2.0 * reach(axes.up()).max(reach(axes.right()) / aspect) / FILL;
        Camera::new(center + forward * -distance, forward)?.with_projection(self.projection(height))
    }

    fn projection(&self, height: f64) -> Projection {
        if self.orthographic {
            Projection::Orthographic { height }
        } else {
            Projection::Perspective { fov_degrees: self.fov_degrees }
        }
    }
}
