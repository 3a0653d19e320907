//! The name of a chunk of any level of detail.

use budwood_octree::{CHUNK_SIDE, Level, Point, Region};
use glam::{DVec3, I64Vec3};

/// A chunk of 64 cells a side, each `2^lod` voxels wide. It is a node of the world's tree.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct ChunkId {
    /// Its lowest corner, in voxels.
    pub origin: I64Vec3,
    /// Its level of detail, from 0 for single voxels to 7.
    pub lod: u8,
}

impl ChunkId {
    /// The width of its cells, in voxels.
    pub fn cell_side(self) -> i64 {
        1 << self.lod
    }

    /// Its voxels, those of finer chunks inside it included.
    pub fn region(self) -> Region {
        self.padded(0)
    }

    /// The chunk that holds a voxel.
    pub(super) fn at(position: I64Vec3, lod: u8) -> Self {
        Self { origin: level_of(CHUNK_SIDE << lod).corner_of(position), lod }
    }

    pub(super) fn side(self) -> i64 {
        CHUNK_SIDE << self.lod
    }

    pub(super) fn level(self) -> Level {
        level_of(self.side())
    }

    /// Its voxels, and those of some cells around it.
    pub(super) fn padded(self, cells: i64) -> Region {
        let margin = cells << self.lod;
        Region::clamped(self.origin - margin, self.origin + self.side() + margin)
    }

    /// Its eight octants, or none at full detail.
    pub(super) fn children(self) -> impl Iterator<Item = Self> {
        (0..if self.lod == 0 { 0 } else { 8 }).map(move |octant| {
            let step = I64Vec3::new(octant & 1, octant >> 1 & 1, octant >> 2);
            Self { origin: self.origin + step * (self.side() / 2), lod: self.lod - 1 }
        })
    }

    /// In its own cells, and as a streamer measures it: to its centre at full detail, and otherwise
    /// to its nearest point. So a view wants no chunk that a streamer with the same focus does not.
    pub(super) fn distance(self, point: Point) -> f64 {
        let half = self.side() as f64 / 2.0;
        let way = (Point::from(self.origin) - point + half).abs();
        let way = if self.lod == 0 { way } else { (way - half).max(DVec3::ZERO) };
        way.length() / self.cell_side() as f64
    }
}

/// The level of the nodes that are `side` voxels wide, which is a power of two.
pub(super) fn level_of(side: i64) -> Level {
    Level::new(side.ilog2() as u8).expect("no positive `i64` is wider than the root")
}
