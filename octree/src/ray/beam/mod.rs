//! Conservative beam traversal: the fast way to find what a ray first hits among blocks.
//!
//! A [beam](traversal) is a little wider than the rays in it. A SIMD slab test in `f32` compares it with
//! all the children of a branch, or all the voxels of a brick, and yields what it touches from
//! front to back. Where a ray plainly enters the first of those, [`BeamFrame::enter`] works out the hit
//! in `f64`, as the [march](super::march) would. Everything else is left to the march: grazed
//! edges, level of detail, and damage. So a hit has the same bits however it was found, on any
//! processor.

mod frame;
mod packet;
mod result;
mod single;
mod smooth;
#[cfg(test)]
mod tests;
mod tile_packet;
mod traversal;

use fearless_simd::{Simd, dispatch};
use glam::UVec2;

use self::packet::{LANES, Packet};
pub(super) use self::result::{BeamResult, BeamResults};
pub(super) use self::tile_packet::TILE_SIDE;
use self::tile_packet::TilePacket;
use self::traversal::Traversal;
use super::grid::{PixelHit, RayGrid};
use super::hit::{Hit, Ray};
use super::tile_cache::Generation;
use crate::tree::Tree;

/// The fewest rays from one origin that are faster as a packet than one by one.
const MIN_PACKET_RAYS: usize = 8;

/// The first visible voxel along one ray.
pub(super) fn cast(tree: &Tree, ray: &Ray) -> BeamResult {
    dispatch!(crate::simd::level(), simd => single::cast(simd, tree, ray))
}

/// The first visible surface along one ray, in a tree that has crossings.
pub(super) fn cast_smooth(tree: &Tree, generation: &Generation, ray: &Ray) -> BeamResult {
    dispatch!(crate::simd::level(), simd => smooth::cast(simd, tree, generation, ray))
}

/// Casts up to [`TILE_SIDE`] whole rows of a grid, from row `top`. Gives the first column of each tile that is
/// left to single rays.
pub(super) fn cast_rows(tree: &Tree, grid: &RayGrid, top: u32, hits: &mut [PixelHit]) -> Vec<u32> {
    let width = grid.size().x;
    let mut unresolved = Vec::new();
    dispatch!(crate::simd::level(), simd => {
        let mut walk = Traversal::new();
        let mut packet = TilePacket::new(simd);
        for left in (0..width).step_by(TILE_SIDE) {
            if packet.cast(tree, grid, UVec2::new(left, top), &mut walk).is_none() {
                unresolved.push(left);
                continue;
            }
            packet.finish();
            for (row, hits) in hits.chunks_mut(width as usize).enumerate() {
                packet.store_row(row, &mut hits[left as usize..]);
            }
        }
    });
    unresolved
}

impl<'a> BeamResults<'a> {
    /// Casts `rays`. Their `hits` must start as `None`.
    pub(super) fn of(tree: &Tree, rays: &[Ray], hits: &'a mut [Option<Hit>]) -> Self {
        let mut results = Self { hits, unresolved: Vec::new() };
        dispatch!(crate::simd::level(), simd => results.cast(simd, tree, rays));
        results
    }

    #[inline(always)]
    fn cast<S: Simd>(&mut self, simd: S, tree: &Tree, rays: &[Ray]) {
        let mut walk = Traversal::new();
        let mut singles = Vec::new();
        let mut first = 0;
        while let Some(ray) = rays.get(first) {
            let alike =
                rays[first..].iter().take(LANES).take_while(|it| it.origin() == ray.origin());
            let end = first + alike.count();
            if end - first >= MIN_PACKET_RAYS {
                Packet::new(simd, rays, first..end, self).cast(tree, &mut walk);
            } else {
                singles.extend(first..end);
            }
            first = end;
        }
        if !singles.is_empty() {
            single::cast_all(simd, tree, rays, &singles, self);
        }
    }
}
