//! A beam around one ray, in a tree that has crossings.
//!
//! It walks the [cache of tiles](crate::ray::tile_cache), whose nodes, tiles and bricks all have 4 x 4 x 4
//! cells and a mask of those that are occupied. So one slab test and one `and` give the cells to visit.

use std::ops::ControlFlow::{self, Break, Continue};
use std::sync::atomic::Ordering::Relaxed;

use fearless_simd::Simd;
use glam::{DVec3, I64Vec3, Vec3};

use super::frame::{BeamCell, BeamFrame, MAX_LEVEL};
use super::result::BeamResult;
use super::single;
use super::traversal::{Beam, MAX_INVERSE, VoxelQueue};
use crate::node::set_bits;
use crate::ray::facet::{DISTANCE_EPSILON, Intersection, RaySpace};
use crate::ray::hit::Ray;
use crate::ray::smooth::MAX_SMOOTH_FOOTPRINT;
use crate::ray::tile::{FacetGroup, Slab};
use crate::ray::tile_cache::{CacheContent, CacheNode, CachedTile, Generation};
use crate::space::Level;
use crate::tree::Tree;

/// The most split nodes that lie in one another.
const MAX_DEPTH: usize = MAX_LEVEL.get() as usize / 2;
/// A ray that is in a cube for less than this many voxels only grazes it.
const MIN_PASSAGE: f64 = 1e-6;

/// The first visible surface along a ray. Rays that start in a cut cube, meet water or glass beside smooth
/// ground, or grow too wide for triangles before they end, are left to the march.
#[inline(always)]
pub(super) fn cast<S: Simd>(
    simd: S,
    tree: &Tree,
    generation: &Generation,
    ray: &Ray,
) -> BeamResult {
    let top = &generation.top;
    let is_fine = |distance: f64| ray.footprint(distance) <= MAX_SMOOTH_FOOTPRINT;
    let frame = (top.cube.level <= MAX_LEVEL && is_fine(0.0))
        .then(|| BeamFrame::around(top.cube, top.id, ray, true));
    let Some(Some(frame)) = frame else { return BeamResult::Unresolved };
    let end = ray.range().min(f64::from(f32::MAX));
    let reach = if is_fine(end) { end } else { ray.distance_of_footprint(MAX_SMOOTH_FOOTPRINT) };
    let inverse = ray.direction().as_vec3().abs().recip().min(Vec3::splat(MAX_INVERSE));
    let beam = Beam::new(&frame, [inverse; 2], reach as f32);
    match (Search { simd, tree, generation, ray, frame, beam }).through_nodes() {
        Break(BeamResult::Resolved(Some(hit))) if hit.distance <= reach => {
            BeamResult::Resolved(Some(hit))
        }
        Break(BeamResult::Unresolved) => BeamResult::Unresolved,
        _ if reach == end => BeamResult::Resolved(None),
        _ => BeamResult::Unresolved,
    }
}

struct Search<'a, S> {
    simd: S,
    tree: &'a Tree,
    generation: &'a Generation,
    ray: &'a Ray,
    frame: BeamFrame,
    beam: Beam,
}

impl<'a, S: Simd> Search<'a, S> {
    #[inline(always)]
    fn through_nodes(&self) -> ControlFlow<BeamResult> {
        let Self { simd, tree, generation, ray, ref frame, ref beam } = *self;
        let mut node = &generation.top;
        let mut cell = frame.top;
        let mut stack = [(node, cell, VoxelQueue::new(0, frame)); MAX_DEPTH];
        let mut depth = 0;
        let mut space = None;
        loop {
            match &node.content {
                CacheContent::Split(occupied, _) => {
                    stack[depth] = (node, cell, self.queue(beam, &cell, occupied.load(Relaxed)));
                    depth += 1;
                }
                CacheContent::Tile(tile) => self.through_tile(
                    node,
                    tile,
                    &cell,
                    space.get_or_insert_with(|| RaySpace::new(ray)),
                )?,
                CacheContent::Blocks if node.id.as_bud().is_some_and(|it| !it.is_visible()) => {}
                CacheContent::Blocks => {
                    let frame = frame.within(BeamCell { id: node.id, ..cell });
                    single::first_block(simd, tree.nodes(), ray, &frame, beam)?
                }
            }
            (node, cell) = loop {
                let Some((parent, around, queue)) = stack[..depth].last_mut() else {
                    return Continue(());
                };
                let (CacheContent::Split(_, children), Some((cell, index))) =
                    (&parent.content, queue.pop_cell(around, around.level - 2))
                else {
                    depth -= 1;
                    continue;
                };
                match generation.child(tree, parent, children, index) {
                    // The march goes on in the next generation, and reports damage.
                    Ok(child) if !generation.is_full() => break (child, cell),
                    _ => return Break(BeamResult::Unresolved),
                }
            };
        }
    }

    #[inline(always)]
    fn through_tile(
        &self,
        node: &CacheNode,
        tile: &'a CachedTile,
        cell: &BeamCell,
        space: &RaySpace,
    ) -> ControlFlow<BeamResult> {
        let corner = node.cube.min();
        let sieve = space.sieve(corner);
        let beam = self.within_slab(tile, cell, corner);
        let mut bricks = self.queue(&beam, cell, tile.occupied);
        while let Some((brick, number)) = bricks.pop_cell(cell, Level::BRICK.get()) {
            let (id, visible) = tile.bricks[number];
            let cut = tile.surface.cut(number);
            let mut cubes = self.queue(&beam, &brick, cut | visible);
            // A facet touches several cubes, and is tested once. Its hit waits until the ray is in its cube.
            let mut first = None::<Intersection<'_>>;
            let mut tested = 0;
            while let Some((cube, index)) = cubes.pop(&brick) {
                let is_cut = cut >> index & 1 == 1;
                if visible >> index & 1 == 1 && (!is_cut || tile.has_open) {
                    let voxel =
                        id.as_bud().or_else(|| Some(self.tree.nodes().packed(id).ok()?.get(index)));
                    match voxel {
                        Some(voxel) if !is_cut => {
                            return Break(self.frame.enter(self.simd, self.ray, &cube, voxel));
                        }
                        Some(voxel) if voxel.is_ground() => {}
                        _ => return Break(BeamResult::Unresolved),
                    }
                }
                if cube.corner[0].max(cube.corner[1]).max(cube.corner[2]) <= 0.0 {
                    return Break(BeamResult::Unresolved);
                }
                for (group, FacetGroup { layers: [x, y, z], facets }) in
                    tile.surface.groups(number).iter().enumerate()
                {
                    // Only the first two groups have room in the mask.
                    let shift = 32 * group as u32;
                    let known = u64::checked_shr(tested, shift).unwrap_or(0) as u32;
                    let bits = x[index & 3] & y[index >> 2 & 3] & z[index >> 4] & !known;
                    tested |= u64::from(bits).checked_shl(shift).unwrap_or(0);
                    let facet =
                        |bit: u32| &tile.surface.facets()[usize::from(facets[bit as usize % 32])];
                    let kept = set_bits(bits.into())
                        .fold(0, |kept, bit| kept | u64::from(sieve.keeps(facet(bit))) << bit);
                    first = space.first(set_bits(kept).map(facet), corner, f64::INFINITY, first);
                }
                if let Some(first) = first {
                    let [entry, exit] = self.span(&cube);
                    if first.distance <= exit + DISTANCE_EPSILON {
                        // The march may not come into a cube that is only grazed, and may hit a block there.
                        let is_plain = entry + MIN_PASSAGE < exit
                            && entry - DISTANCE_EPSILON <= first.distance;
                        return Break(if is_plain {
                            BeamResult::Resolved(Some(first.hit()))
                        } else {
                            BeamResult::Unresolved
                        });
                    }
                }
            }
        }
        Continue(())
    }

    /// The part of the beam that can hit anything in the tile at `corner`.
    #[inline(always)]
    fn within_slab(&self, tile: &CachedTile, cell: &BeamCell, corner: I64Vec3) -> Beam {
        // Water has no faces, and a ray that starts in the ground crosses none.
        if tile.has_open || cell.corner[0].max(cell.corner[1]).max(cell.corner[2]) <= 0.0 {
            return self.beam;
        }
        let Slab { normal, planes } = tile.surface.slab();
        let normal = normal.as_dvec3();
        let origin = self.ray.origin();
        let height = normal.dot((corner - origin.voxel()).as_dvec3() - origin.fraction());
        // It is finite, so that a ray which runs along a plane gives no NaN.
        let inverse = normal.dot(self.ray.direction()).recip().clamp(-1e20, 1e20);
        let [a, b] = planes.map(|plane| ((height + f64::from(plane)) * inverse) as f32);
        self.beam.between([a.min(b), a.max(b)])
    }

    /// Those of a node's `occupied` cells that the beam touches.
    #[inline(always)]
    fn queue(&self, beam: &Beam, node: &BeamCell, occupied: u64) -> VoxelQueue {
        VoxelQueue::new(beam.cells(self.simd, node, node.side() / 4.0) & occupied, &self.frame)
    }

    /// The distances at which the ray enters a voxel's cube and leaves it.
    #[inline(always)]
    fn span(&self, cube: &BeamCell) -> [f64; 2] {
        let near = Vec3::from(cube.corner).as_dvec3() - self.frame.fraction;
        let inverse = self.ray.direction().abs().recip().min(DVec3::splat(f64::MAX));
        [(near * inverse).max_element(), ((near + 1.0) * inverse).min_element()]
    }
}
