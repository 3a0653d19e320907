//! Packet traversal: up to 64 rays from one origin share one beam, whose bounds are intervals of
//! their slopes. Compare Reshetov, Soupikov and Hurley, "Multi-Level Ray Tracing Algorithm", 2005.

use std::ops::Range;

use fearless_simd::{f32x16, mask32x16, prelude::*};
use glam::Vec3;

use super::frame::{BeamCell, BeamFrame, falling, reach};
use super::result::{BeamResult, BeamResults};
use super::traversal::{Beam, MAX_INVERSE, SLACK, Traversal, VoxelQueue};
use crate::node::{Nodes, PackedBrick, set_bits};
use crate::ray::hit::Ray;
use crate::simd::LaneBits;
use crate::space::Level;
use crate::tree::Tree;
use crate::voxel::Voxel;

pub(super) const LANES: usize = 64;

/// Rays that are cast together. A `u64` stands for a set of them, with a bit for each lane.
pub(super) struct Packet<'a, 'h, S> {
    simd: S,
    rays: &'a [Ray],
    /// The index of the first ray among all those of the call.
    first: usize,
    results: &'a mut BeamResults<'h>,
    /// How long each ray takes to cross a voxel on each axis. Time is the distance along the first
    /// ray's main axis, which keeps the beam narrow.
    inverses: [[f32; LANES]; 3],
    /// For each axis, the rays that run in its negative direction.
    falling: [u64; 3],
    /// The greatest distance to which any ray has to be followed.
    reach: f32,
}

impl<'a, 'h, S: Simd> Packet<'a, 'h, S> {
    #[inline(always)]
    pub(super) fn new(
        simd: S,
        rays: &'a [Ray],
        numbers: Range<usize>,
        results: &'a mut BeamResults<'h>,
    ) -> Self {
        let first = numbers.start;
        let rays = &rays[numbers];
        let mut inverses = [[1.0; LANES]; 3];
        let mut signs = [0; 3];
        let mut farthest = 0.0;
        for (lane, ray) in rays.iter().take(LANES).enumerate() {
            for axis in 0..3 {
                inverses[axis][lane] = ray.direction()[axis].abs() as f32;
                signs[axis] |= u64::from(falling(ray).test(axis)) << lane;
            }
            let reach = reach(ray);
            farthest = if reach > farthest { reach } else { farthest };
        }
        let main = inverses[rays[0].direction().abs().max_position()];
        for inverses in &mut inverses {
            for (inverse, main) in inverses.iter_mut().zip(main) {
                let time = (main + SLACK) / *inverse;
                *inverse = if time < MAX_INVERSE { time } else { MAX_INVERSE };
            }
        }
        let reach = farthest as f32 * (1.0 + SLACK);
        Self { simd, rays, first, results, inverses, falling: signs, reach }
    }

    /// Casts the rays, one beam for each octant that they head into.
    #[inline(always)]
    pub(super) fn cast(mut self, tree: &Tree, walk: &mut Traversal) {
        let mut left = u64::MAX >> (LANES - self.rays.len());
        while left != 0 {
            let first = left.trailing_zeros() as usize;
            let agreeing = |set: u64| if set >> first & 1 == 1 { set } else { !set };
            let alike = self.falling.iter().fold(left, |alike, &set| alike & agreeing(set));
            left ^= alike;
            let mut active = alike;
            if let Some(frame) = BeamFrame::new(tree, &self.rays[first]) {
                self.search(tree.nodes(), &frame, walk, &mut active);
            }
            set_bits(active).for_each(|lane| self.record(lane, BeamResult::Unresolved));
        }
    }

    /// Resolves rays and takes them out of `active`. Gives `None` if a node cannot be read.
    #[inline(always)]
    fn search(
        &mut self,
        nodes: Nodes<'_>,
        frame: &BeamFrame,
        walk: &mut Traversal,
        active: &mut u64,
    ) -> Option<()> {
        let mut beam = self.beam(frame, *active);
        let mut in_beam = active.count_ones();
        walk.start(self.simd, nodes, frame, &beam)?;
        while *active != 0
            && let Some(cell) = walk.pop(&beam)
        {
            let inside = self.touching(frame, &cell) & *active;
            if inside == 0 {
                continue;
            } else if let Some(voxel) = cell.id.as_bud() {
                *active ^= self.stop(frame, inside, &cell, voxel);
            } else if cell.level > Level::BRICK.get() {
                walk.open(self.simd, &beam, &cell, nodes.stored_children(cell.id).ok()?);
            } else {
                *active ^=
                    self.search_brick(frame, &beam, inside, &cell, nodes.packed(cell.id).ok()?);
            }
            // Narrowing the beam is not free, so it waits until half of the rays have ended.
            if (1..=in_beam / 2).contains(&active.count_ones()) {
                beam = self.beam(frame, *active);
                in_beam = active.count_ones();
            }
        }
        for lane in set_bits(std::mem::take(active)) {
            self.record(lane, frame.miss(&self.rays[lane as usize]));
        }
        Some(())
    }

    /// Resolves those of the rays `inside` a brick that touch a visible voxel, and gives their set.
    #[inline(always)]
    fn search_brick(
        &mut self,
        frame: &BeamFrame,
        beam: &Beam,
        inside: u64,
        cell: &BeamCell,
        brick: PackedBrick<'_>,
    ) -> u64 {
        let visible = beam.voxels(self.simd, cell) & brick.visible();
        let mut stopped = 0;
        // Each voxel is tried with all the rays, or each ray with all the voxels.
        if visible.count_ones() < 2 * inside.count_ones() {
            let mut voxels = VoxelQueue::new(visible, frame);
            while stopped != inside
                && let Some((voxel, bit)) = voxels.pop(cell)
            {
                let rays = self.touching(frame, &voxel) & inside & !stopped;
                if rays != 0 {
                    stopped |= self.stop(frame, rays, &voxel, brick.get(bit));
                }
            }
        } else {
            for lane in set_bits(inside) {
                let [x, y, z] = &self.inverses;
                let at = lane as usize;
                let own = Beam::new(frame, [Vec3::new(x[at], y[at], z[at]); 2], self.reach);
                if let Some((voxel, bit)) =
                    VoxelQueue::new(own.voxels(self.simd, cell) & visible, frame).pop(cell)
                {
                    stopped |= self.stop(frame, 1 << lane, &voxel, brick.get(bit));
                }
            }
        }
        stopped
    }

    /// Resolves `rays` at a visible cell, and gives them back.
    #[inline(always)]
    fn stop(&mut self, frame: &BeamFrame, rays: u64, cell: &BeamCell, voxel: Voxel) -> u64 {
        for lane in set_bits(rays) {
            self.record(lane, frame.enter(self.simd, &self.rays[lane as usize], cell, voxel));
        }
        rays
    }

    /// The narrowest beam around some rays.
    #[inline(always)]
    fn beam(&self, frame: &BeamFrame, rays: u64) -> Beam {
        let simd = self.simd;
        let mut bounds = [Vec3::ZERO; 2];
        for (axis, inverses) in self.inverses.iter().enumerate() {
            let mut least = f32x16::splat(simd, MAX_INVERSE);
            let mut most = f32x16::splat(simd, 0.0);
            for (group, inverses) in inverses.as_chunks().0.iter().enumerate() {
                let inverses = f32x16::load_array_ref(simd, inverses);
                let is_in = mask32x16::from_bitmask(simd, rays >> (16 * group) & 0xFFFF);
                least = is_in.select(least.min(inverses), least);
                most = is_in.select(most.max(inverses), most);
            }
            bounds[0][axis] = least.reduce_min();
            bounds[1][axis] = most.reduce_max();
        }
        Beam::new(frame, bounds, self.reach)
    }

    /// The rays that touch a cell.
    #[inline(always)]
    fn touching(&self, frame: &BeamFrame, cell: &BeamCell) -> u64 {
        let origin = frame.fraction.as_vec3();
        let corner = Vec3::from(cell.corner);
        let near = (corner - (origin + SLACK)) * (1.0 - SLACK);
        let far = (corner + cell.side() - (origin - SLACK)) * (1.0 + SLACK);
        let mut rays = 0;
        for group in 0..LANES / 16 {
            let inverses = |axis: usize| {
                f32x16::load_array_ref(self.simd, &self.inverses[axis].as_chunks().0[group])
            };
            let x = inverses(0);
            let y = inverses(1);
            let z = inverses(2);
            let entry = (x * near.x).max(y * near.y).max(z * near.z);
            let exit = (x * far.x).min(y * far.y).min(z * far.z);
            rays |= entry.simd_le(exit).lane_bits() << (16 * group);
        }
        rays
    }

    #[inline(always)]
    fn record(&mut self, lane: u32, result: BeamResult) {
        self.results.record(self.first + lane as usize, result);
    }
}
