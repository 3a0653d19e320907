//! What a generator writes to.

use std::ops::{Deref, DerefMut, Range};

use budwood_octree::Region;
use glam::{I64Vec2, I64Vec3, Vec3Swizzles};

use crate::entity::Stamp;
use crate::error::Result;
use crate::noise::random::{Random, hash};
use crate::palette::Role;
use crate::site::Sites;

/// A cube of 64 cells a side, which starts as air, and all that its content may depend on.
///
/// It has every method of [`budwood_octree::Chunk`]: its box, its level of detail, and the ways to
/// write roles and crossings. Whatever is written outside it is dropped.
#[derive(Debug)]
pub struct Chunk<'a> {
    cells: &'a mut budwood_octree::Chunk<Role>,
    seed: u64,
    sites: &'a Sites,
}

impl<'a> Chunk<'a> {
    pub(crate) fn new(
        cells: &'a mut budwood_octree::Chunk<Role>,
        seed: u64,
        sites: &'a Sites,
    ) -> Self {
        Self { cells, seed, sites }
    }

    /// The world's sites. A voxel may depend on the mask of its own cell, and on no other: only those
    /// cells are generated again when a site changes.
    pub fn sites(&self) -> &'a Sites {
        self.sites
    }

    /// Its place among the chunks of its level of detail. Chunk zero holds the origin.
    pub fn coordinates(&self) -> I64Vec3 {
        let side = self.region().size();
        (self.region().max() - 1).div_euclid(side)
    }

    /// A stream that depends only on the world's seed, the coordinates and the level of detail.
    pub fn random(&self) -> Random {
        let at = self.coordinates();
        Random::new(hash(hash(self.seed, at.x, at.z), at.y, self.lod().into()))
    }

    /// Sets a box, given in world coordinates. Filling the whole chunk costs nothing.
    // Through `DerefMut`, the borrow checker would refuse `chunk.fill(chunk.region(), role)`.
    #[inline]
    pub fn fill(&mut self, region: Region, role: Role) {
        self.cells.fill(region, role);
    }

    /// Writes the part of a model that lies in the chunk, and gives the box that it touched.
    ///
    /// Stamp what is rooted next door too, in the same order, and the world will be the same whichever
    /// chunk comes first. One that misses the chunk costs next to nothing.
    pub fn stamp(&mut self, stamp: &Stamp<'_>) -> Result<Option<Region>> {
        stamp.write_chunk(self.cells, Role)
    }

    /// One box for each column of 4 x 4 cells, as tall as `span` says that its content reaches. Columns
    /// with nothing in the chunk are left out. `span` is given a column's lowest and highest x and z.
    pub fn columns<F: FnMut(I64Vec2, I64Vec2) -> Range<i64>>(
        &self,
        mut span: F,
    ) -> impl Iterator<Item = Region> + use<F> {
        let region = self.region();
        let side = 4 << self.lod();
        (0..256).filter_map(move |column| {
            let min = region.min().xz() + I64Vec2::new(column / 16, column % 16) * side;
            let max = min + side;
            let heights = span(min, min + side - 1);
            Region::clamped([min.x, heights.start, min.y], [max.x, heights.end, max.y])
                .intersection(region)
        })
    }
}

impl Deref for Chunk<'_> {
    type Target = budwood_octree::Chunk<Role>;

    #[inline]
    fn deref(&self) -> &Self::Target {
        self.cells
    }
}

impl DerefMut for Chunk<'_> {
    #[inline]
    fn deref_mut(&mut self) -> &mut Self::Target {
        self.cells
    }
}
