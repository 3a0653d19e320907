//! The cells on which sites stand.

use std::fmt;

use budwood_octree::Region;
use glam::I64Vec3;

use super::lattice::Lattice;

/// One cube of the program's endless [`Lattice`].
///
/// Cell zero has its lowest corner at the origin. Each cell owns half of the gaps around it, so that
/// every voxel is in exactly one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Cell(pub I64Vec3);

impl Cell {
    /// The cell that owns a voxel.
    #[inline]
    pub fn of(voxel: impl Into<I64Vec3>) -> Self {
        let lattice = Lattice::current();
        let voxel = voxel.into().saturating_add(I64Vec3::splat(lattice.gap() / 2));
        Self(voxel.div_euclid(I64Vec3::splat(lattice.stride())))
    }

    /// Its middle: `cell * stride + side / 2`.
    #[inline]
    pub fn center(self) -> I64Vec3 {
        let lattice = Lattice::current();
        let corner = self.0.saturating_mul(I64Vec3::splat(lattice.stride()));
        corner.saturating_add(I64Vec3::splat(lattice.side() / 2))
    }

    /// The voxels that it owns.
    pub fn region(self) -> Region {
        let center = self.center();
        let half = I64Vec3::splat(Lattice::current().stride() / 2);
        Region::clamped(center.saturating_sub(half), center.saturating_add(half))
    }

    /// Every cell that owns a voxel of `region`.
    pub fn touching(region: Region) -> impl Iterator<Item = Self> {
        let first = Self::of(region.min()).0;
        let last = if region.is_empty() { first - 1 } else { Self::of(region.max() - 1).0 };
        between(first, last).map(Self)
    }
}

/// The points of a box, its upper faces included.
pub(super) fn between(first: I64Vec3, last: I64Vec3) -> impl Iterator<Item = I64Vec3> {
    let rows = (first.x..=last.x).flat_map(move |x| (first.y..=last.y).map(move |y| (x, y)));
    rows.flat_map(move |(x, y)| (first.z..=last.z).map(move |z| I64Vec3::new(x, y, z)))
}

impl From<I64Vec3> for Cell {
    fn from(cell: I64Vec3) -> Self {
        Self(cell)
    }
}

impl From<[i64; 3]> for Cell {
    fn from(cell: [i64; 3]) -> Self {
        Self(cell.into())
    }
}

impl fmt::Display for Cell {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{},{},{}", self.0.x, self.0.y, self.0.z)
    }
}
