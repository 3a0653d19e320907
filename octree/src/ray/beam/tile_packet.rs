//! The rays of 16 x 16 pixels as one packet, which stays in `f32` from its directions to its distances.
//!
//! Three widths of beam take turns. The whole tile's chooses among a branch's children. Those of its
//! sixteen *groups* of 4 x 4 rays, one in each lane, say which groups a node concerns. Single rays, again
//! one in each lane, are tested only against buds and bricks.
//!
//! The time at which a ray crosses a plane is worked out in the same way for every cell that has the plane,
//! so no ray slips between two.

use fearless_simd::{f32x16, i32x16, mask32x16, prelude::*};
use glam::{BVec3, DVec3, UVec2, Vec3};

use super::frame::{BeamCell, BeamFrame};
use super::traversal::{Beam, MAX_INVERSE, SLACK, Traversal, VoxelQueue};
use crate::node::{Nodes, PackedBrick, set_bits};
use crate::ray::grid::{PixelHit, RayGrid};
use crate::simd::LaneBits;
use crate::space::Level;
use crate::tree::Tree;
use crate::voxel::Voxel;

/// The pixels along each side of a tile.
pub(in crate::ray) const TILE_SIDE: usize = 16;
/// The voxels of a brick are tried one by one while the tile's beam touches at most this many.
const MAX_TRIED_VOXELS: u32 = 8;
/// The place of each lane in its group, and of each group in its tile.
const COLUMNS: [f32; 16] = [0., 1., 2., 3., 0., 1., 2., 3., 0., 1., 2., 3., 0., 1., 2., 3.];
const ROWS: [f32; 16] = [0., 0., 0., 0., 1., 1., 1., 1., 2., 2., 2., 2., 3., 3., 3., 3.];

/// Sixteen rays, and what they have hit. A `u16` stands for a set of them.
#[derive(Clone, Copy)]
struct Group<S: Simd> {
    /// How long each ray takes to cross a voxel on each axis. Time is about the distance along the tile's
    /// main axis, which keeps the beams narrow.
    inverses: [f32x16<S>; 3],
    /// The distance that each ray covers in a unit of time.
    speeds: f32x16<S>,
    /// For each axis, the rays that run in its negative direction.
    falling: [u16; 3],
    /// The rays that are being traced, and have hit nothing yet.
    active: u16,
    times: f32x16<S>,
    /// The voxel of each hit, with [`PixelHit::face`] in the upper half.
    contents: i32x16<S>,
}

pub(super) struct TilePacket<S: Simd> {
    simd: S,
    groups: [Group<S>; 16],
    /// The groups that have active rays.
    live: u16,
    /// The least and the greatest of each group's inverses.
    bounds: [[f32x16<S>; 3]; 2],
    /// The origin's place in its voxel, mirrored.
    origin: Vec3,
    /// The upper half of `contents`, for a hit on each axis.
    faces: [i32; 3],
}

impl<S: Simd> TilePacket<S> {
    #[inline(always)]
    pub(super) fn new(simd: S) -> Self {
        let zero = f32x16::splat(simd, 0.0);
        let group = Group {
            inverses: [zero; 3],
            speeds: zero,
            falling: [0; 3],
            active: 0,
            times: zero,
            contents: i32x16::splat(simd, 0),
        };
        Self {
            simd,
            groups: [group; 16],
            live: 0,
            bounds: [[zero; 3]; 2],
            origin: Vec3::ZERO,
            faces: [0; 3],
        }
    }

    /// Casts the tile whose first pixel is `corner`. Gives `None` if that has to be left to single rays: where
    /// the tree is too far away or too large, or a node cannot be read.
    #[inline(always)]
    pub(super) fn cast(
        &mut self,
        tree: &Tree,
        grid: &RayGrid,
        corner: UVec2,
        walk: &mut Traversal,
    ) -> Option<()> {
        let octants = self.aim(grid, corner);
        for octant in set_bits(octants.into()) {
            let falling = BVec3::new(octant & 1 != 0, octant & 2 != 0, octant & 4 != 0);
            let frame = BeamFrame::new(
                tree,
                &grid.towards(DVec3::select(falling, DVec3::NEG_ONE, DVec3::ONE)),
            )?;
            self.activate(&frame);
            self.search(tree.nodes(), &frame, walk)?;
            if self.live != 0 && !frame.is_whole_tree {
                return None;
            }
        }
        Some(())
    }

    /// Copies the hits of one of the tile's rows, as far as there is room.
    #[inline(always)]
    pub(super) fn store_row(&self, row: usize, hits: &mut [PixelHit]) {
        for (group, hits) in self.groups[row / 4 * 4..][..4].iter().zip(hits.chunks_mut(4)) {
            let lanes = row % 4 * 4..row % 4 * 4 + 4;
            let found =
                group.times.as_slice()[lanes.clone()].iter().zip(&group.contents.as_slice()[lanes]);
            for (hit, (&distance, &content)) in hits.iter_mut().zip(found) {
                *hit = PixelHit {
                    distance,
                    voxel: Voxel::from_bits(content as u16),
                    face: (content >> 16) as i16,
                };
            }
        }
    }

    /// Turns times into distances, once every ray has ended.
    #[inline(always)]
    pub(super) fn finish(&mut self) {
        for group in &mut self.groups {
            group.times *= group.speeds;
        }
    }

    /// Makes the tile's rays, and gives a bit for each octant that any may head into.
    #[inline(always)]
    fn aim(&mut self, grid: &RayGrid, corner: UVec2) -> u8 {
        let simd = self.simd;
        let first = grid.direction(corner).as_vec3();
        let [right, down] = grid.steps().map(|step| step.as_vec3());
        let main = (first + (right + down) * 8.0).abs().max_position();
        let mut any = [0; 3];
        let mut all = [u16::MAX; 3];
        for (number, group) in self.groups.iter_mut().enumerate() {
            let x = f32x16::load_array_ref(simd, &COLUMNS) + 4.0 * COLUMNS[number];
            let y = f32x16::load_array_ref(simd, &ROWS) + 4.0 * ROWS[number];
            let mut sizes = [x; 3];
            for axis in 0..3 {
                let direction = x * right[axis] + y * down[axis] + first[axis];
                group.falling[axis] = direction.simd_lt(0.0).lane_bits() as u16;
                any[axis] |= group.falling[axis];
                all[axis] &= group.falling[axis];
                sizes[axis] = direction.abs();
            }
            let length = (sizes[0] * sizes[0] + sizes[1] * sizes[1] + sizes[2] * sizes[2]).sqrt();
            // A ray of a very wide tile may not move along the main axis at all.
            let unit = sizes[main] + length * 1e-3;
            for (inverses, sizes) in group.inverses.iter_mut().zip(sizes) {
                *inverses = (unit / sizes).min(MAX_INVERSE);
            }
            group.speeds = length / unit;
            group.times = f32x16::splat(simd, f32::INFINITY);
            group.contents = i32x16::splat(simd, Voxel::AIR.bits().into());
        }
        let mut octants = u8::MAX;
        for (axis, falling) in [0xAA, 0xCC, 0xF0].into_iter().enumerate() {
            octants &= if any[axis] == 0 {
                !falling
            } else if all[axis] == u16::MAX {
                falling
            } else {
                u8::MAX
            };
        }
        octants
    }

    /// Chooses the rays that head into a frame's octant.
    #[inline(always)]
    fn activate(&mut self, frame: &BeamFrame) {
        let simd = self.simd;
        let is_mirrored = |axis: usize| frame.mirror >> axis & 1 == 1;
        // At 1, a ray would have left its own voxel before it began.
        self.origin = frame.fraction.as_vec3().min(Vec3::splat(1f32.next_down()));
        self.live = 0;
        let mut bounds = [[[0.0; 16]; 3]; 2];
        for (number, group) in self.groups.iter_mut().enumerate() {
            group.active = u16::MAX;
            for (axis, falling) in group.falling.into_iter().enumerate() {
                group.active &= if is_mirrored(axis) { falling } else { !falling };
            }
            self.live |= u16::from(group.active != 0) << number;
            let [least, most] = extremes(simd, [&group.inverses; 2], group.active);
            for axis in 0..3 {
                bounds[0][axis][number] = least[axis] * (1.0 - SLACK);
                bounds[1][axis][number] = most[axis] * (1.0 + SLACK);
            }
        }
        for (lanes, bounds) in self.bounds.as_flattened_mut().iter_mut().zip(bounds.as_flattened())
        {
            *lanes = f32x16::load_array_ref(simd, bounds);
        }
        self.faces = [0, 1, 2]
            .map(|axis| ((axis as i32 + 1) * if is_mirrored(axis) { 1 } else { -1 }) << 16);
    }

    #[inline(always)]
    fn search(&mut self, nodes: Nodes<'_>, frame: &BeamFrame, walk: &mut Traversal) -> Option<()> {
        if self.live == 0 {
            return Some(());
        }
        let mut in_beam = self.live;
        let mut beam = self.beam(frame);
        walk.start(self.simd, nodes, frame, &beam)?;
        while let Some(cell) = walk.pop(&beam) {
            let groups = self.groups_touching(&cell);
            if groups == 0 {
                continue;
            } else if let Some(voxel) = cell.id.as_bud() {
                self.stop(groups, &cell, voxel);
            } else if cell.level > Level::BRICK.get() {
                walk.open(self.simd, &beam, &cell, nodes.stored_children(cell.id).ok()?);
                continue;
            } else {
                self.search_brick(frame, &beam, groups, &cell, nodes.packed(cell.id).ok()?);
            }
            if self.live == 0 {
                break;
            } else if self.live != in_beam {
                in_beam = self.live;
                beam = self.beam(frame);
            }
        }
        Some(())
    }

    #[inline(always)]
    fn search_brick(
        &mut self,
        frame: &BeamFrame,
        beam: &Beam,
        groups: u16,
        cell: &BeamCell,
        brick: PackedBrick<'_>,
    ) {
        let visible = beam.voxels(self.simd, cell) & brick.visible();
        if visible.count_ones() > MAX_TRIED_VOXELS {
            for number in set_bits(groups.into()) {
                self.step_through(number as usize % 16, frame, cell, brick, visible);
            }
            return;
        }
        let mut voxels = VoxelQueue::new(visible, frame);
        while groups & self.live != 0
            && let Some((voxel, bit)) = voxels.pop(cell)
        {
            let groups = self.groups_touching(&voxel);
            if groups != 0 {
                self.stop(groups, &voxel, brick.get(bit));
            }
        }
    }

    /// The beam around the live groups.
    #[inline(always)]
    fn beam(&self, frame: &BeamFrame) -> Beam {
        let [least, most] = &self.bounds;
        Beam::new(frame, extremes(self.simd, [least, most], self.live), f32::MAX)
    }

    /// The live groups whose beams touch a cell.
    #[inline(always)]
    fn groups_touching(&self, cell: &BeamCell) -> u16 {
        let corner = Vec3::from(cell.corner);
        let near = corner - self.origin;
        let far = corner + cell.side() - self.origin;
        // A cell that ends where the origin's voxel begins is behind every ray.
        if far.min_element() <= 0.0 {
            return 0;
        }
        let [least, most] = &self.bounds;
        let entry = (least[0] * near.x).max(least[1] * near.y).max(least[2] * near.z);
        let exit = (most[0] * far.x).min(most[1] * far.y).min(most[2] * far.z);
        entry.simd_le(exit).lane_bits() as u16 & self.live
    }

    /// Ends those rays of some groups that enter a visible cell.
    #[inline(always)]
    fn stop(&mut self, groups: u16, cell: &BeamCell, voxel: Voxel) {
        for number in set_bits(groups.into()).map(|it| it as usize % 16) {
            let (rays, times, faces) = self.entries(number, cell);
            let is_hit = mask32x16::from_bitmask(self.simd, rays.into());
            let group = &mut self.groups[number];
            group.times = is_hit.select(times, group.times);
            group.contents = is_hit.select(faces | i32::from(voxel.bits()), group.contents);
            self.retire(number, rays);
        }
    }

    /// The active rays of a group that enter a cell, with the time and the face by which each does.
    #[inline(always)]
    fn entries(&self, number: usize, cell: &BeamCell) -> (u16, f32x16<S>, i32x16<S>) {
        let Group { inverses: [x, y, z], active, .. } = self.groups[number];
        let corner = Vec3::from(cell.corner);
        let near = corner - self.origin;
        let far = corner + cell.side() - self.origin;
        let [by_x, by_y, by_z] = [x * near.x, y * near.y, z * near.z];
        let entry = by_x.max(by_y).max(by_z);
        let exit = (x * far.x).min(y * far.y).min(z * far.z);
        let faces = self.face_of(by_x.simd_eq(entry), by_y.simd_eq(entry));
        let faces = entry.simd_gt(0.0).select(faces, i32x16::splat(self.simd, 0));
        (entry.simd_le(exit).lane_bits() as u16 & active, entry.max(0.0), faces)
    }

    /// Takes a group's rays through a brick from voxel to voxel, all at once.
    #[inline(always)]
    fn step_through(
        &mut self,
        number: usize,
        frame: &BeamFrame,
        cell: &BeamCell,
        brick: PackedBrick<'_>,
        visible: u64,
    ) {
        let (mut rays, mut times, mut faces) = self.entries(number, cell);
        if rays == 0 {
            return;
        }
        let simd = self.simd;
        let ints = |value: i32| i32x16::splat(simd, value);
        let [zero, one] = [f32x16::splat(simd, 0.0), f32x16::splat(simd, 1.0)];
        let inverses = self.groups[number].inverses;
        // The next plane on each axis. Its time, and not a position, says which side of a plane a ray is on.
        let mut planes = [zero; 3];
        for axis in 0..3 {
            planes[axis] += cell.corner[axis] + 1.0;
            for plane in [1.0, 2.0, 3.0] {
                let time = inverses[axis] * (cell.corner[axis] + plane - self.origin[axis]);
                planes[axis] += time.simd_le(times).select(one, zero);
            }
        }
        let mirror = VoxelQueue::mirror_of(frame) as i32;
        let [low, high] = [ints(visible as i32), ints((visible >> 32) as i32)];
        let mut hit = 0;
        let mut bits_hit = ints(0);
        loop {
            let x = planes[0] - (cell.corner[0] + 1.0);
            let y = planes[1] - (cell.corner[1] + 1.0);
            let z = planes[2] - (cell.corner[2] + 1.0);
            rays &= x.max(y).max(z).simd_lt(4.0).lane_bits() as u16;
            let bits = z.mul_add(16.0, y.mul_add(4.0, x)).to_int::<i32x16<S>>() ^ mirror;
            let is_visible = ((bits.simd_lt(32).select(low, high) >> (bits & 31)) & 1).simd_eq(1);
            let ended = is_visible.lane_bits() as u16 & rays;
            let is_hit = mask32x16::from_bitmask(simd, ended.into());
            let group = &mut self.groups[number];
            group.times = is_hit.select(times, group.times);
            bits_hit = is_hit.select(faces | bits, bits_hit);
            hit |= ended;
            rays ^= ended;
            if rays == 0 {
                break;
            }
            let by_x = inverses[0] * (planes[0] - self.origin.x);
            let by_y = inverses[1] * (planes[1] - self.origin.y);
            times = by_x.min(by_y).min(inverses[2] * (planes[2] - self.origin.z));
            let is_x = by_x.simd_eq(times);
            let is_y = by_y.simd_eq(times) & !is_x;
            faces = self.face_of(is_x, is_y);
            planes[0] += is_x.select(one, zero);
            planes[1] += is_y.select(one, zero);
            planes[2] += (is_x | is_y).select(zero, one);
        }
        let contents = self.groups[number].contents.as_mut_slice();
        for lane in set_bits(hit.into()).map(|it| it as usize % 16) {
            let found = bits_hit.as_slice()[lane];
            contents[lane] = found & !0xFFFF | i32::from(brick.get(found as usize & 63).bits());
        }
        self.retire(number, hit);
    }

    #[inline(always)]
    fn face_of(&self, is_x: mask32x16<S>, is_y: mask32x16<S>) -> i32x16<S> {
        let face = |axis: usize| i32x16::splat(self.simd, self.faces[axis]);
        is_x.select(face(0), is_y.select(face(1), face(2)))
    }

    #[inline(always)]
    fn retire(&mut self, number: usize, rays: u16) {
        let active = &mut self.groups[number].active;
        *active &= !rays;
        self.live &= !(u16::from(*active == 0) << number);
    }
}

/// On each axis, the least of some lanes of `lows` and the greatest of the same lanes of `highs`.
#[inline(always)]
fn extremes<S: Simd>(simd: S, [lows, highs]: [&[f32x16<S>; 3]; 2], lanes: u16) -> [Vec3; 2] {
    let is_in = mask32x16::from_bitmask(simd, lanes.into());
    let mut bounds = [Vec3::ZERO; 2];
    for axis in 0..3 {
        bounds[0][axis] = is_in.select(lows[axis], f32x16::splat(simd, MAX_INVERSE)).reduce_min();
        bounds[1][axis] = is_in.select(highs[axis], f32x16::splat(simd, 0.0)).reduce_max();
    }
    bounds
}
