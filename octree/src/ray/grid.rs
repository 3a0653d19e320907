//! The rays of a camera, and what each pixel shows.

use glam::{DVec2, DVec3, IVec3, UVec2};

use super::hit::{Hit, Ray};
use crate::error::{Result, require};
use crate::space::Point;
use crate::voxel::Voxel;

/// The rays from one point through a rectangle of pixels, for [`Reader::cast_grid`](crate::Reader::cast_grid).
///
/// ```
/// use budwood_octree::glam::DVec3;
/// use budwood_octree::{MaterialId, PixelHit, RayGrid, Shape, Store, Voxel};
///
/// let mut store = Store::new();
/// let empty = store.empty(Voxel::AIR);
/// let mut edit = store.edit(&empty)?;
/// edit.fill(&Shape::sphere([0, 0, -50], 10.0), Voxel::ground(MaterialId::new(1)?))?;
/// let reader = edit.finish()?.reader();
///
/// let steps = [DVec3::X / 100.0, DVec3::NEG_Y / 100.0];
/// let rays = RayGrid::new([0, 0, 0], DVec3::NEG_Z, steps, [160, 90])?;
/// let mut hits = vec![PixelHit::MISS; 160 * 90];
/// reader.cast_grid(&rays, &mut hits)?;
/// assert_eq!((hits[0], hits[45 * 160 + 80].distance.round()), (PixelHit::MISS, 40.0));
/// # Ok::<(), budwood_octree::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RayGrid {
    /// The ray through the middle. Its direction has length 1, and the steps are scaled to match.
    middle: Ray,
    steps: [DVec3; 2],
    size: UVec2,
}

impl RayGrid {
    /// The rays of `size` pixels. `forward` leads through the middle of the picture, and `steps` are what
    /// a pixel to the right and a pixel down add to that.
    ///
    /// Fails if [`Ray::new`] would, or unless the rays fan out to less than a half of all directions: the
    /// steps must not lie in one plane with `forward`.
    pub fn new(
        origin: impl Into<Point>,
        forward: impl Into<DVec3>,
        steps: [DVec3; 2],
        size: impl Into<UVec2>,
    ) -> Result<Self> {
        let forward = forward.into();
        let middle = Ray::new(origin, forward)?;
        let steps = steps.map(|step| step / forward.length());
        let longest = steps[0].length().max(steps[1].length());
        require(
            "a pixel's step over the length of `forward`",
            longest,
            longest <= 1e6,
            "at most a million",
        )?;
        let [right, down] = steps.map(DVec3::normalize_or_zero);
        let volume = middle.direction().dot(right.cross(down)).abs();
        require(
            "the volume between a grid's three directions",
            volume,
            volume >= 1e-3,
            "at least 0.001",
        )?;
        Ok(Self { middle, steps, size: size.into() })
    }

    /// The pixels along each side.
    #[inline]
    pub fn size(&self) -> UVec2 {
        self.size
    }

    /// The ray through the centre of a pixel.
    #[inline]
    pub fn ray(&self, pixel: impl Into<UVec2>) -> Ray {
        self.towards(self.direction(pixel.into()))
    }

    #[inline]
    pub(super) fn towards(&self, direction: DVec3) -> Ray {
        Ray::new(self.middle.origin(), direction).expect("the grid was checked")
    }

    /// The direction of a pixel's ray, which is not normalised.
    #[inline]
    pub(super) fn direction(&self, pixel: UVec2) -> DVec3 {
        let DVec2 { x, y } = pixel.as_dvec2() + 0.5 - self.size.as_dvec2() / 2.0;
        self.middle.direction() + self.steps[0] * x + self.steps[1] * y
    }

    #[inline]
    pub(super) fn steps(&self) -> [DVec3; 2] {
        self.steps
    }
}

/// What one ray of a [`RayGrid`] has hit, in eight bytes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PixelHit {
    /// The distance along the ray, in voxels: 0 if it started inside, and infinite for a miss.
    pub distance: f32,
    /// The content of the voxel: air for a miss.
    pub voxel: Voxel,
    /// 0, or one more than the face's axis, negated if it looks in the negative direction.
    pub(super) face: i16,
}

impl PixelHit {
    /// A ray that has hit nothing.
    pub const MISS: Self = Self { distance: f32::INFINITY, voxel: Voxel::AIR, face: 0 };

    /// As [`Hit::face`]: zero for a miss too.
    #[inline]
    pub fn face(&self) -> IVec3 {
        let face = i32::from(self.face);
        IVec3::from(IVec3::new(1, 2, 3).cmpeq(IVec3::splat(face.abs()))) * face.signum()
    }
}

impl From<Option<Hit>> for PixelHit {
    #[inline]
    fn from(hit: Option<Hit>) -> Self {
        hit.map_or(Self::MISS, |Hit { distance, voxel, face, .. }| Self {
            distance: distance as f32,
            voxel,
            face: face.dot(IVec3::new(1, 2, 3)) as i16,
        })
    }
}
