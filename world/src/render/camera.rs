//! Where a picture is taken from, and the ray through each pixel.

use budwood_octree::{Point, Ray, Region};
use glam::{BVec3, DVec2, DVec3, I64Vec3, UVec2};

use crate::error::{Error, Result};

/// An eye may be this far out: beyond the voxels, so that it can see all of them.
const EYE_LIMIT: i64 = 5 << 60;

/// How rays leave a camera.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Projection {
    /// From the eye.
    Perspective {
        /// The angle from the picture's top edge to its bottom, above 0 and below 180.
        fov_degrees: f64,
    },
    /// In parallel, from the plane through the eye.
    Orthographic {
        /// The distance from the picture's top edge to its bottom, in voxels.
        height: f64,
    },
}

/// An eye, a direction and a projection. It never rolls: up is +Y.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Camera {
    eye: Point,
    forward: DVec3,
    right: DVec3,
    projection: Projection,
    /// Half the picture's height: in voxels, or at a distance of one for a perspective.
    half_height: f64,
}

impl Camera {
    /// A camera at `eye` that looks along `direction`, with a field of view of 60 degrees.
    ///
    /// Looking straight up or down, the top of the picture is towards -Z.
    pub fn new(eye: impl Into<Point>, direction: impl Into<DVec3>) -> Result<Self> {
        let ray = Ray::new(eye, direction)?;
        let forward = ray.direction();
        let right = forward.cross(DVec3::Y).try_normalize().unwrap_or(forward.cross(DVec3::NEG_Z));
        let projection = Projection::Perspective { fov_degrees: 60.0 };
        Self { eye: ray.origin(), forward, right, projection, half_height: 0.0 }
            .with_projection(projection)
    }

    /// A camera at `eye` that looks at `target`.
    pub fn look_at(eye: impl Into<Point>, target: impl Into<Point>) -> Result<Self> {
        let eye = eye.into();
        let target = target.into();
        if eye == target {
            return Err(Error::InvalidView(format!(
                "the eye and its target are the same point, {eye}"
            )));
        }
        Self::new(eye, target - eye)
    }

    /// The same camera with another projection.
    pub fn with_projection(self, projection: Projection) -> Result<Self> {
        let half_height = match projection {
            Projection::Perspective { fov_degrees } => half_height_of(fov_degrees)?,
            Projection::Orthographic { height } if height > 0.0 && height <= 1e30 => height / 2.0,
            Projection::Orthographic { height } => {
                return Err(Error::InvalidView(format!(
                    "the view's height is {height}, but must be above 0 and at most 1e30"
                )));
            }
        };
        Ok(Self { projection, half_height, ..self })
    }

    /// Where the camera is.
    pub fn eye(&self) -> Point {
        self.eye
    }

    /// The direction through the middle of the picture.
    pub fn forward(&self) -> DVec3 {
        self.forward
    }

    /// The direction of the picture's right edge.
    pub fn right(&self) -> DVec3 {
        self.right
    }

    /// The direction of the picture's top edge.
    pub fn up(&self) -> DVec3 {
        self.right.cross(self.forward)
    }

    /// How rays leave the camera.
    pub fn projection(&self) -> Projection {
        self.projection
    }

    /// The ray through `position` in a picture of `size`, in pixels from the top left corner.
    /// The first pixel's centre is (0.5, 0.5).
    ///
    /// # Panics
    ///
    /// If the position is not finite, or the picture has no height.
    #[inline]
    pub fn ray(&self, position: impl Into<DVec2>, size: impl Into<UVec2>) -> Ray {
        let size = size.into().as_dvec2();
        let offset = (2.0 * position.into() - size) * (self.half_height / size.y);
        let offset = self.right * offset.x - self.up() * offset.y;
        let ray = if self.is_orthographic() {
            let origin = self.eye + offset;
            let voxel = origin.voxel().clamp(I64Vec3::splat(-EYE_LIMIT), I64Vec3::splat(EYE_LIMIT));
            Ray::new(Point::new(voxel, origin.fraction()), self.forward)
        } else {
            Ray::new(self.eye, self.forward + offset)
        };
        ray.expect("a finite position in a picture with a height")
    }

    /// For a picture of `size`: a pixel's width at the eye in voxels, and how much wider it gets with each voxel of distance.
    pub(crate) fn pixel_footprint(&self, size: UVec2) -> (f64, f64) {
        let pixel = 2.0 * self.half_height / f64::from(size.y);
        if self.is_orthographic() { (pixel, 0.0) } else { (0.0, pixel) }
    }

    /// Whether something within `margin` of `region` might show within `distance`.
    pub(crate) fn might_see(
        &self,
        region: Region,
        size: UVec2,
        distance: f64,
        margin: f64,
    ) -> bool {
        let half_size = region.size().as_dvec3() / 2.0;
        let center = Point::from(region.min()) - self.eye + half_size;
        // How far the region reaches to the inner side of a plane through the eye.
        let reach = |normal: DVec3| {
            center.dot(normal) + half_size.dot(normal.abs()) + margin * normal.length()
        };
        let half_width = self.half_height * f64::from(size.x) / f64::from(size.y);
        let sides = [
            (self.right, half_width),
            (-self.right, half_width),
            (self.up(), self.half_height),
            (-self.up(), self.half_height),
        ];
        if self.is_orthographic() {
            let ends = [(self.forward, 0.0), (-self.forward, distance)];
            sides.into_iter().chain(ends).all(|(normal, offset)| reach(normal) + offset >= 0.0)
        } else {
            let nearest = (center.abs() - half_size).max(DVec3::ZERO).length();
            nearest <= distance
                && sides
                    .into_iter()
                    .all(|(normal, slope)| reach(normal + self.forward * slope) >= 0.0)
        }
    }

    /// The distance to the far side of `region`, if all of it is in the picture and it is no speck.
    pub(crate) fn depth_of_subject(&self, region: Region, size: UVec2) -> Option<f64> {
        let corners = (0..8).map(|corner| {
            I64Vec3::select(
                BVec3::new(corner & 1 != 0, corner & 2 != 0, corner & 4 != 0),
                region.max(),
                region.min(),
            )
        });
        let mut depth = 0f64;
        let mut height = 0f64;
        for offset in corners.map(|corner| Point::from(corner) - self.eye) {
            let half_height = self.half_height
                * if self.is_orthographic() { 1.0 } else { offset.dot(self.forward) };
            let aside = (offset.dot(self.right) * f64::from(size.y) / f64::from(size.x))
                .abs()
                .max(offset.dot(self.up()).abs());
            if aside > half_height || offset.dot(self.forward) < 0.0 {
                return None;
            }
            depth = depth.max(offset.length());
            height = height.max(2.0 * half_height);
        }
        (region.size().as_dvec3().length() > height / 8.0).then_some(depth)
    }

    fn is_orthographic(&self) -> bool {
        matches!(self.projection, Projection::Orthographic { .. })
    }
}

/// Half a perspective picture's height at a distance of one.
pub(super) fn half_height_of(fov_degrees: f64) -> Result<f64> {
    if fov_degrees > 0.0 && fov_degrees < 180.0 {
        Ok((fov_degrees.to_radians() / 2.0).tan())
    } else {
        Err(Error::InvalidView(format!(
            "the field of view is {fov_degrees} degrees, but must be above 0 and below 180"
        )))
    }
}

/// The unit vector `yaw` degrees from +Z towards +X, and `pitch` degrees above the horizon.
pub(super) fn bearing(yaw: f64, pitch: f64) -> DVec3 {
    // The cosine of 90 degrees does not round to zero, and straight up has to be exactly that.
    let level = if pitch.abs() == 90.0 { 0.0 } else { pitch.to_radians().cos() };
    DVec3::new(
        level * yaw.to_radians().sin(),
        pitch.to_radians().sin(),
        level * yaw.to_radians().cos(),
    )
}
