//! One beam around up to 64 rays from one origin, which share its walk.

use std::ops::Range;

use fearless_simd::{f32x16, mask32x16, prelude::*};
use glam::Vec3;

use super::frame::{Cell, Frame, falling, reach};
use super::sight::{Sight, Sights};
use super::walk::{Beam, SLACK, STEEPEST, Voxels, Walk};
use crate::node::{Nodes, PackedBrick, bits_of};
use crate::ray::line::Ray;
use crate::space::Level;
use crate::tree::Tree;
use crate::voxel::Voxel;

pub(super) const LANES: usize = 64;

/// A set of rays has a bit for each.
pub(super) struct Packet<'a, 'h, S> {
    simd: S,
    rays: &'a [Ray],
    /// The number of the first of them.
    first: usize,
    sights: &'a mut Sights<'h>,
    /// How long each ray takes to cross a voxel on each axis. Time is the distance along the first
    /// ray's main axis, which keeps the beam narrow.
    inverses: [[f32; LANES]; 3],
    /// The rays that fall on each axis.
    falling: [u64; 3],
    /// The longest that any has to be followed.
    reach: f32,
}

impl<'a, 'h, S: Simd> Packet<'a, 'h, S> {
    #[inline(always)]
    pub(super) fn new(
        simd: S,
        rays: &'a [Ray],
        numbers: Range<usize>,
        sights: &'a mut Sights<'h>,
    ) -> Self {
        let (first, rays) = (numbers.start, &rays[numbers]);
        let (mut inverses, mut signs, mut farthest) = ([[1.0; LANES]; 3], [0; 3], 0.0);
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
                *inverse = if time < STEEPEST { time } else { STEEPEST };
            }
        }
        let reach = farthest as f32 * (1.0 + SLACK);
        Self { simd, rays, first, sights, inverses, falling: signs, reach }
    }

    /// Casts the rays, one beam for each octant that they head into.
    #[inline(always)]
    pub(super) fn look(mut self, tree: &Tree, walk: &mut Walk) {
        let mut left = u64::MAX >> (LANES - self.rays.len());
        while left != 0 {
            let first = left.trailing_zeros() as usize;
            let agreeing = |set: u64| if set >> first & 1 == 1 { set } else { !set };
            let alike = self.falling.iter().fold(left, |alike, &set| alike & agreeing(set));
            left ^= alike;
            let mut flying = alike;
            if let Some(frame) = Frame::new(tree, &self.rays[first]) {
                self.search(tree.nodes(), &frame, walk, &mut flying);
            }
            bits_of(flying).for_each(|lane| self.record(lane, Sight::Unsure));
        }
    }

    /// Settles rays and takes them out of `flying`, until a node cannot be read.
    #[inline(always)]
    fn search(
        &mut self,
        nodes: Nodes<'_>,
        frame: &Frame,
        walk: &mut Walk,
        flying: &mut u64,
    ) -> Option<()> {
        let (mut beam, mut in_beam) = (self.beam(frame, *flying), flying.count_ones());
        walk.start(self.simd, nodes, frame, &beam)?;
        while *flying != 0
            && let Some(cell) = walk.pop(&beam)
        {
            let inside = self.touching(frame, &cell) & *flying;
            if inside == 0 {
                continue;
            } else if let Some(voxel) = cell.id.as_bud() {
                *flying ^= self.stop(frame, inside, &cell, voxel);
            } else if cell.level > Level::BRICK.get() {
                walk.open(self.simd, &beam, &cell, nodes.stored_children(cell.id).ok()?);
            } else {
                *flying ^=
                    self.search_brick(frame, &beam, inside, &cell, nodes.packed(cell.id).ok()?);
            }
            if (1..=in_beam / 2).contains(&flying.count_ones()) {
                (beam, in_beam) = (self.beam(frame, *flying), flying.count_ones());
            }
        }
        for lane in bits_of(std::mem::take(flying)) {
            self.record(lane, frame.miss(&self.rays[lane as usize]));
        }
        Some(())
    }

    /// Settles and gives those of the rays `inside` a brick that touch a visible voxel.
    #[inline(always)]
    fn search_brick(
        &mut self,
        frame: &Frame,
        beam: &Beam,
        inside: u64,
        cell: &Cell,
        brick: PackedBrick<'_>,
    ) -> u64 {
        let (visible, mut stopped) = (beam.voxels(self.simd, cell) & brick.visible(), 0);
        // Each voxel is tried with all the rays, or each ray with all the voxels.
        if visible.count_ones() < 2 * inside.count_ones() {
            let mut voxels = Voxels::new(visible, frame);
            while stopped != inside
                && let Some((voxel, bit)) = voxels.pop(cell)
            {
                let rays = self.touching(frame, &voxel) & inside & !stopped;
                if rays != 0 {
                    stopped |= self.stop(frame, rays, &voxel, brick.get(bit));
                }
            }
        } else {
            for lane in bits_of(inside) {
                let ([x, y, z], at) = (&self.inverses, lane as usize);
                let own = Beam::new(frame, [Vec3::new(x[at], y[at], z[at]); 2], self.reach);
                if let Some((voxel, bit)) =
                    Voxels::new(own.voxels(self.simd, cell) & visible, frame).pop(cell)
                {
                    stopped |= self.stop(frame, 1 << lane, &voxel, brick.get(bit));
                }
            }
        }
        stopped
    }

    /// Settles `rays` at a visible cell, and gives them back.
    #[inline(always)]
    fn stop(&mut self, frame: &Frame, rays: u64, cell: &Cell, voxel: Voxel) -> u64 {
        for lane in bits_of(rays) {
            self.record(lane, frame.enter(self.simd, &self.rays[lane as usize], cell, voxel));
        }
        rays
    }

    /// The narrowest beam around some rays.
    #[inline(always)]
    fn beam(&self, frame: &Frame, rays: u64) -> Beam {
        let (simd, mut bounds) = (self.simd, [Vec3::ZERO; 2]);
        for (axis, inverses) in self.inverses.iter().enumerate() {
            let (mut least, mut most) = (f32x16::splat(simd, STEEPEST), f32x16::splat(simd, 0.0));
            for (group, inverses) in inverses.as_chunks().0.iter().enumerate() {
                let inverses = f32x16::load_array_ref(simd, inverses);
                let is_in = mask32x16::from_bitmask(simd, rays >> (16 * group) & 0xFFFF);
                (least, most) = (
                    is_in.select(least.min(inverses), least),
                    is_in.select(most.max(inverses), most),
                );
            }
            (bounds[0][axis], bounds[1][axis]) = (least.reduce_min(), most.reduce_max());
        }
        Beam::new(frame, bounds, self.reach)
    }

    /// The rays that touch a cell.
    #[inline(always)]
    fn touching(&self, frame: &Frame, cell: &Cell) -> u64 {
        let (origin, corner) = (frame.fraction.as_vec3(), Vec3::from(cell.corner));
        let near = (corner - (origin + SLACK)) * (1.0 - SLACK);
        let far = (corner + cell.side() - (origin - SLACK)) * (1.0 + SLACK);
        let mut rays = 0;
        for group in 0..LANES / 16 {
            let inverses = |axis: usize| {
                f32x16::load_array_ref(self.simd, &self.inverses[axis].as_chunks().0[group])
            };
            let (x, y, z) = (inverses(0), inverses(1), inverses(2));
            let entry = (x * near.x).max(y * near.y).max(z * near.z);
            let exit = (x * far.x).min(y * far.y).min(z * far.z);
            rays |= entry.simd_le(exit).to_bitmask() << (16 * group);
        }
        rays
    }

    #[inline(always)]
    fn record(&mut self, lane: u32, sight: Sight) {
        self.sights.record(self.first + lane as usize, sight);
    }
}
