//! Implicit solids, as edits see them.
//!
//! A solid can classify a whole box as inside it, outside it or across its surface, so a fill costs
//! the surface and not the volume.

mod cone;
mod function;
mod overlap;
mod primitive;
mod shape;
mod sphere;
mod voxels;

use std::fmt;

use glam::{DVec3, I64Vec3};

use self::function::DistanceFunction;
pub use self::overlap::Overlap;
pub(crate) use self::overlap::OverlapMasks;
use self::overlap::SLACK;
use self::primitive::Primitive;
pub use self::shape::{Shape, Solid};
use self::voxels::VoxelSolid;
use crate::error::{Error, Result};
use crate::node::brick_mask;
use crate::snapshot::Snapshot;
use crate::space::{Cube, Direction, Level, Point, Region};

/// A solid with a smooth surface: a [`Shape`], a distance function of the caller's own, or a snapshot's voxels.
///
/// ```
/// use budwood_octree::{Field, MaterialId, Region, Store, Voxel, glam::DVec3};
///
/// let bounds = Region::new([-26, -6, -26], [26, 6, 26])?;
/// let ring = Field::new([0, 0, 0], bounds, |p: DVec3| (p.x.hypot(p.z) - 20.0).hypot(p.y) - 5.0);
///
/// let mut store = Store::new();
/// let empty = store.empty(Voxel::AIR);
/// let mut edit = store.edit(&empty)?;
/// edit.fill_smooth(&ring, Voxel::ground(MaterialId::new(1)?))?;
/// assert!(edit.finish()?.census()?.crossings() > 5000);
/// # Ok::<(), budwood_octree::Error>(())
/// ```
#[doc(alias("SDF", "implicit surface"))]
pub struct Field<'a> {
    /// The point from which `geometry` measures positions.
    origin: Point,
    bounds: Region,
    geometry: Geometry<'a>,
}

enum Geometry<'a> {
    Primitive(Primitive),
    /// A box whose voxels are exactly the bounds, however large.
    Aligned(Primitive),
    Function(DistanceFunction<'a>),
    Voxels(VoxelSolid),
}

impl<'a> Field<'a> {
    /// The solid in which `distance` is not positive, cut off at `bounds`. The function is given
    /// positions relative to `origin`, from any thread.
    ///
    /// It need not be an exact distance. But wherever it is `d`, no surface may lie nearer than
    /// `|d|`; if one may, see [`Field::with_slope`].
    pub fn new(
        origin: impl Into<Point>,
        bounds: Region,
        distance: impl Fn(DVec3) -> f64 + Sync + 'a,
    ) -> Self {
        Self {
            origin: origin.into(),
            bounds,
            geometry: Geometry::Function(DistanceFunction::new(distance)),
        }
    }

    /// A shape's solid. Fails if one of its numbers makes no sense, or it reaches out of range.
    pub fn of(shape: &Shape) -> Result<Self> {
        Self::within_budget(shape, u64::MAX)
    }

    /// The visible voxels of a snapshot, of any store, with their smooth surface.
    pub fn of_voxels(snapshot: &Snapshot) -> Result<Self> {
        let bounds = snapshot.bounds()?.unwrap_or(Region::local(I64Vec3::ZERO, I64Vec3::ZERO));
        let solid = VoxelSolid { tree: snapshot.pin(), is_inverted: false };
        Ok(Self { origin: Point::default(), bounds, geometry: Geometry::Voxels(solid) })
    }

    /// All of `bounds` that is not in [`Field::of_voxels`].
    pub fn around_voxels(snapshot: &Snapshot, bounds: Region) -> Self {
        let solid = VoxelSolid { tree: snapshot.pin(), is_inverted: true };
        Self { origin: Point::default(), bounds, geometry: Geometry::Voxels(solid) }
    }

    /// Says that the function changes by at most `slope` for each voxel of distance, and not by 1.
    /// With infinity, every voxel of the bounds is sampled. A shape is not affected.
    #[doc(alias = "Lipschitz")]
    #[must_use]
    pub fn with_slope(mut self, slope: f64) -> Self {
        if let Geometry::Function(function) = &mut self.geometry {
            function.slope = slope;
        }
        self
    }

    /// A box around the solid's voxels.
    pub fn bounds(&self) -> Region {
        self.bounds
    }

    /// Where the voxels of `region` lie, in constant time. The test is conservative: a box that is
    /// wholly inside or outside may still give [`Overlap::Across`].
    #[inline]
    pub fn overlap(&self, region: Region) -> Overlap {
        let Some(part) = region.intersection(self.bounds) else { return Overlap::Outside };
        // The voxels' centres fill a box that is one voxel narrower.
        let reach = (part.size() - 1).as_dvec3() / 2.0;
        let middle = self.center_of(part.min()) + reach;
        let overlap = match &self.geometry {
            Geometry::Primitive(primitive) => primitive.overlap(middle, reach + SLACK),
            Geometry::Aligned(_) => Overlap::Inside,
            Geometry::Function(function) => function.overlap(middle, reach + SLACK),
            Geometry::Voxels(solid) => solid.overlap(part),
        };
        if overlap == Overlap::Inside && part != region { Overlap::Across } else { overlap }
    }

    /// As [`Field::of`], but a shape that is too large for its budget is refused for that first.
    pub(crate) fn within_budget(shape: &Shape, budget: u64) -> Result<Self> {
        let placed = Primitive::place(shape)?;
        let geometry = if placed.is_aligned {
            Geometry::Aligned(placed.primitive)
        } else {
            require_budget(placed.primitive.surface(), budget)?;
            Geometry::Primitive(placed.primitive)
        };
        Ok(Self { origin: placed.origin, bounds: placed.bounds()?, geometry })
    }

    /// About how many voxels lie on the surface. Fails if that is over the budget.
    pub(crate) fn surface(&self, budget: u64) -> Result<f64> {
        let surface = match &self.geometry {
            Geometry::Primitive(primitive) | Geometry::Aligned(primitive) => primitive.surface(),
            Geometry::Function(function) => {
                function.check()?;
                self.count_surface(budget as f64)
            }
            Geometry::Voxels(_) => self.count_surface(budget as f64),
        };
        require_budget(surface, budget)
    }

    /// Whether the solid's voxels are exactly its bounds.
    pub(crate) fn is_aligned_box(&self) -> bool {
        matches!(self.geometry, Geometry::Aligned(_))
    }

    /// The overlap of a node, together with the voxels up to `margin` beyond it.
    #[inline]
    pub(crate) fn overlap_of(&self, cube: Cube, margin: i64) -> Overlap {
        self.overlap(Region::local(cube.min() - margin, cube.min() + (cube.level.side() + margin)))
    }

    #[inline]
    pub(crate) fn overlaps_in(&self, branch: Cube) -> OverlapMasks {
        if let Geometry::Primitive(Primitive::Sphere { radius }) = self.geometry
            && branch.level <= Level::CHUNK
        {
            return sphere::overlaps(
                self.center_of(branch.min()),
                branch.level.below().side() as f64,
                radius,
            );
        }
        (0..8).fold(OverlapMasks::default(), |OverlapMasks { inside, across }, octant| {
            let overlap = self.overlap_of(branch.child(octant), 0);
            let bit = |wanted| u8::from(overlap == wanted) << octant;
            OverlapMasks {
                inside: inside | bit(Overlap::Inside),
                across: across | bit(Overlap::Across),
            }
        })
    }

    /// Which of a brick's `wanted` voxels are inside.
    #[inline(always)]
    pub(crate) fn mask(&self, brick: Cube, wanted: u64) -> Result<u64> {
        let first = self.center_of(brick.min());
        let bounded = || self.bounds.within(brick).map_or(0, brick_mask) & wanted;
        match &self.geometry {
            Geometry::Primitive(primitive) => Ok(primitive.mask(first, wanted)),
            Geometry::Aligned(_) => Ok(bounded()),
            Geometry::Function(function) => function.samples.mask(first, bounded()),
            Geometry::Voxels(solid) => Ok(solid.mask(brick)? & bounded()),
        }
    }

    /// How far it is from the centre of a voxel that is inside to the surface, towards a neighbour
    /// that is not; and the outward normal there, of any length but zero.
    #[inline]
    pub(crate) fn exit(&self, voxel: I64Vec3, direction: Direction) -> Result<(f64, DVec3)> {
        let from = self.center_of(voxel);
        let step = direction.step().as_dvec3();
        let (depth, normal) = match &self.geometry {
            Geometry::Primitive(primitive) | Geometry::Aligned(primitive) => {
                primitive.exit(from, step)
            }
            Geometry::Function(function) => {
                let is_at_wall = !self.bounds.contains(voxel + direction.step());
                function.samples.exit(from, step, if is_at_wall { 0.5 } else { 1.0 })?
            }
            Geometry::Voxels(solid) => solid.exit(voxel, direction)?,
        };
        Ok((depth.clamp(0.0, 1.0), if normal.length_squared().is_normal() { normal } else { step }))
    }

    #[inline]
    fn center_of(&self, voxel: I64Vec3) -> DVec3 {
        Point::center_of(voxel) - self.origin
    }

    /// Counts the nodes, down to 16 voxels wide, that the surface may cross. It stops past `limit`.
    fn count_surface(&self, limit: f64) -> f64 {
        /// A flat surface has 256 voxels in such a node, and the conservative test flags two or
        /// three nodes for each that it really crosses.
        const VOXELS_PER_NODE: f64 = 96.0;
        if self.bounds.is_empty() {
            return 0.0;
        }
        let mut pending = vec![Cube::root(self.bounds.root_level())];
        let mut surface = 0.0;
        while let Some(cube) = pending.pop().filter(|_| surface <= limit) {
            if self.overlap_of(cube, 0) == Overlap::Across {
                surface += VOXELS_PER_NODE;
                if cube.level > Level::BRICK.above().above() {
                    pending.extend((0..8).map(|octant| cube.child(octant)));
                }
            }
        }
        surface
    }
}

fn require_budget(surface: f64, budget: u64) -> Result<f64> {
    if surface > budget as f64 { Err(Error::OverBudget { surface, budget }) } else { Ok(surface) }
}

impl fmt::Debug for Field<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Field").field("bounds", &self.bounds).finish_non_exhaustive()
    }
}
