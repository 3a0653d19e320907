//! Choosing a camera by what it should show.

use budwood_octree::{Point, Region};
use glam::{DVec2, DVec3, UVec2};

use super::camera::{Camera, Projection, bearing, half_height_of};
use super::hull::Hull;
use crate::error::{Error, Result};
use crate::scene::Scene;

/// The yaw and pitch from which content is shown by default.
const DEFAULT_ORBIT: (f64, f64) = (35.0, 30.0);
/// How much of the picture framed content fills.
const FILL: f64 = 0.92;
const CENTRING_STEPS: u32 = 7;
/// A turntable is framed from this many sides.
const TURNTABLE_SIDES: u32 = 36;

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

/// Where an eye stands in its own axes, from the centre of what it frames, and what it spans.
#[derive(Clone, Copy)]
struct Framing {
    /// To the right, up and forwards.
    offset: DVec3,
    /// The height of an orthographic picture, in voxels.
    height: f64,
}

impl View {
    /// A field of view that shows a framed subject without distortion, as a portrait lens does.
    pub const PORTRAIT_DEGREES: f64 = 30.0;

    /// The camera for a picture of `size`, in which an orbit frames `subject`.
    pub fn camera_around(&self, subject: Region, size: impl Into<UVec2>) -> Result<Camera> {
        self.camera(size.into(), || Ok(Hull::of_box(subject)))
    }

    /// The same, where an orbit frames the very outline of what a scene shows.
    pub fn camera_for(&self, subject: &Scene, size: impl Into<UVec2>) -> Result<Camera> {
        self.camera(size.into(), || hull_of(subject))
    }

    /// Cameras that go once around a scene in so many even steps, at one distance. They start from the
    /// orbit's yaw, and keep its pitch.
    pub fn turntable(
        &self,
        subject: &Scene,
        size: UVec2,
        steps: u32,
    ) -> Result<impl Iterator<Item = Result<Camera>> + use<>> {
        let (yaw, pitch) = self.orbit()?;
        let forward = move |step: u32, steps: u32| {
            -bearing(yaw + 360.0 * f64::from(step) / f64::from(steps), pitch)
        };
        let sides = steps.clamp(1, TURNTABLE_SIDES);
        let hull = hull_of(subject)?;
        let headings = Vec::from_iter((0..sides).map(|side| forward(side, sides)));
        let framing = self.framing(&hull, &headings, size)?;
        let view = *self;
        let center = hull.center();
        Ok((0..steps).map(move |step| view.framed(center, forward(step, steps), framing)))
    }

    fn camera(&self, size: UVec2, subject: impl FnOnce() -> Result<Hull>) -> Result<Camera> {
        if let Vantage::LookAt { eye, target } = self.vantage {
            let height = 2.0 * half_height_of(self.fov_degrees)? * (target - eye).length();
            return Camera::look_at(eye, target)?.with_projection(self.projection(height));
        }
        let (yaw, pitch) = self.orbit()?;
        let forward = -bearing(yaw, pitch);
        let hull = subject()?;
        self.framed(hull.center(), forward, self.framing(&hull, &[forward], size)?)
    }

    fn orbit(&self) -> Result<(f64, f64)> {
        let Vantage::Orbit { yaw, pitch } = self.vantage else { return Ok(DEFAULT_ORBIT) };
        if yaw.is_finite() && pitch.abs() <= 90.0 {
            return Ok((yaw, pitch));
        }
        Err(Error::InvalidView(format!(
            "the orbit is {yaw},{pitch}, but its yaw must be finite and its pitch from -90 to 90"
        )))
    }

    /// The nearest place from which all of a hull shows, whichever of some ways the camera looks.
    fn framing(&self, hull: &Hull, headings: &[DVec3], size: UVec2) -> Result<Framing> {
        let cameras = headings.iter().map(|&forward| Camera::new([0; 3], forward));
        let cameras = cameras.collect::<Result<Vec<_>>>()?;
        let reach = |way: DVec3| {
            cameras.iter().try_fold(f64::NEG_INFINITY, |most, it| -> Result<f64> {
                Ok(most
                    .max(hull.reach(it.right() * way.x + it.up() * way.y + it.forward() * way.z)?))
            })
        };
        let shape = DVec2::new(f64::from(size.x.max(1)) / f64::from(size.y.max(1)), 1.0) * FILL;
        let slopes = shape * half_height_of(self.fov_degrees)?;
        let mut framing =
            Framing { offset: DVec3::NEG_Z * (reach(DVec3::NEG_Z)? + 1.0), height: 0.0 };
        // Two sides of a view of this slope that touch the hull: how far apart they are, and where their middle is.
        let touching = |axis: usize, slope: f64| -> Result<[f64; 2]> {
            let far_side = reach(DVec3::NEG_Z * slope + DVec3::AXES[axis])?;
            let near_side = reach(DVec3::NEG_Z * slope - DVec3::AXES[axis])?;
            Ok([far_side + near_side, (far_side - near_side) / 2.0])
        };
        for axis in 0..2 {
            let [span, middle] =
                touching(axis, if self.orthographic { 0.0 } else { slopes[axis] })?;
            framing.offset[axis] = middle;
            framing.height = framing.height.max(span / shape[axis]);
            if !self.orthographic {
                framing.offset.z = framing.offset.z.min(-span / (2.0 * slopes[axis]));
            }
        }
        // One axis has room to spare. Its sides close in by bisection until they too meet at the eye.
        for axis in (0..2).filter(|_| !self.orthographic) {
            let mut range = [0.0, slopes[axis]];
            for _ in 0..CENTRING_STEPS {
                let slope = range[0].midpoint(range[1]);
                let [span, middle] = touching(axis, slope)?;
                let fits = span <= -2.0 * slope * framing.offset.z;
                range[usize::from(fits)] = slope;
                framing.offset[axis] = if fits { middle } else { framing.offset[axis] };
            }
        }
        Ok(framing)
    }

    fn framed(&self, center: Point, forward: DVec3, framing: Framing) -> Result<Camera> {
        let axes = Camera::new([0; 3], forward)?;
        let Framing { offset, height } = framing;
        let eye = center + (axes.right() * offset.x + axes.up() * offset.y + forward * offset.z);
        Camera::new(eye, forward)?.with_projection(self.projection(height))
    }

    fn projection(&self, height: f64) -> Projection {
        if self.orthographic {
            Projection::Orthographic { height }
        } else {
            Projection::Perspective { fov_degrees: self.fov_degrees }
        }
    }
}

/// An empty scene is framed by the space around the origin.
fn hull_of(scene: &Scene) -> Result<Hull> {
    let nothing = || Hull::of_box(Region::clamped([-256, -64, -256], [256, 64, 256]));
    Ok(Hull::of_scene(scene)?.unwrap_or_else(nothing))
}
