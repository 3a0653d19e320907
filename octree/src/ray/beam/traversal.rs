//! The front-to-back traversal of the nodes and voxels that a beam touches.

use fearless_simd::{f32x4, f32x8, f32x16, prelude::*, u32x8};
use glam::Vec3;

use super::frame::{BeamCell, BeamFrame, MAX_LEVEL};
use crate::node::{Id, Nodes, mirrored_mask};
use crate::simd::LaneBits;
use crate::space::Level;
use crate::voxel::Voxel;

/// How much wider than its rays a beam is: in voxels, and as a share of the distance. It is several
/// times the rounding of `f32`.
pub(super) const SLACK: f32 = 1e-6;
/// Stands for the inverse of a zero direction. It is finite, and leaves room to be multiplied.
pub(super) const MAX_INVERSE: f32 = 1e20;

const LEVELS: usize = MAX_LEVEL.get() as usize + 1;

/// For each mirror and each set of octants, the mirrored set.
const MIRRORED: [[u8; 256]; 8] = {
    let mut table = [[0; 256]; 8];
    let mut index = 0;
    while index < 8 * 256 * 8 {
        let mirror = index >> 11;
        let set = index >> 3 & 255;
        let octant = index & 7;
        table[mirror][set] |= (set as u8 >> octant & 1) << (octant ^ mirror);
        index += 1;
    }
    table
};

/// Where a branch's children lie on each axis: as stored, and mirrored.
const HALVES: [[[f32; 8]; 2]; 3] = [places(0, 1), places(1, 1), places(2, 1)];
/// Where the voxels of one layer of a brick lie on x and y, and its layers on z: as stored, and
/// mirrored.
const COLUMNS: [[[f32; 16]; 2]; 2] = [places(0, 3), places(2, 3)];
const LAYERS: [[f32; 4]; 2] = places(0, 3);

const fn places<const N: usize>(shift: usize, last: usize) -> [[f32; N]; 2] {
    let mut places = [[0.0; N]; 2];
    let mut lane = 0;
    while lane < N {
        places[0][lane] = (lane >> shift & last) as f32;
        places[1][lane] = last as f32 - places[0][lane];
        lane += 1;
    }
    places
}

/// Interval bounds for a slab test. On each axis, no ray crosses the plane at `c` before `c *
/// early[0] + early[1]`, or after `c * late[0] + late[1]`.
#[derive(Clone, Copy)]
pub(super) struct Beam {
    early: [[f32; 3]; 2],
    late: [[f32; 3]; 2],
    /// The distances at which it starts and ends.
    near: f32,
    reach: f32,
    mirror: usize,
}

impl Beam {
    /// The beam around rays that take between `least` and `most` to cross a voxel on each axis.
    #[inline(always)]
    pub(super) fn new(frame: &BeamFrame, [least, most]: [Vec3; 2], reach: f32) -> Self {
        let origin = frame.fraction.as_vec3();
        let least = least * (1.0 - SLACK);
        let most = most * (1.0 + SLACK);
        Self {
            early: [least.into(), (-(origin + SLACK) * least).into()],
            late: [most.into(), (-(origin - SLACK) * most).into()],
            near: 0.0,
            reach: reach * (1.0 + SLACK),
            mirror: frame.mirror,
        }
    }

    /// The part of the beam between two distances, for [`Beam::cells`].
    #[inline(always)]
    pub(super) fn between(&self, [near, far]: [f32; 2]) -> Self {
        Self {
            near: (near * (1.0 - SLACK)).max(0.0),
            reach: (far * (1.0 + SLACK)).min(self.reach),
            ..*self
        }
    }

    /// The voxels of a brick that the beam touches.
    #[inline(always)]
    pub(super) fn voxels<S: Simd>(&self, simd: S, brick: &BeamCell) -> u64 {
        self.cells(simd, brick, 1.0)
    }

    /// Those of a node's 4 x 4 x 4 cells that the beam touches. Each has this `side`.
    #[inline(always)]
    pub(super) fn cells<S: Simd>(&self, simd: S, node: &BeamCell, side: f32) -> u64 {
        let is_mirrored = |axis: usize| self.mirror >> axis & 1;
        let columns = |axis: usize| f32x16::load_array_ref(simd, &COLUMNS[axis][is_mirrored(axis)]);
        let [x, y] = [
            self.span(columns(0) * side + node.corner[0], side, 0),
            self.span(columns(1) * side + node.corner[1], side, 1),
        ];
        let entry = x.0.max(y.0).max(self.near);
        let exit = x.1.min(y.1).min(self.reach);
        let z = self.span(
            f32x4::load_array_ref(simd, &LAYERS[is_mirrored(2)]) * side + node.corner[2],
            side,
            2,
        );
        let mut touched = 0;
        for layer in 0..4 {
            touched |=
                entry.max(z.0[layer]).simd_le(exit.min(z.1[layer])).lane_bits() << (16 * layer);
        }
        touched
    }

    /// The earliest entry and the latest exit on one axis, for cells of `side` at `corners`.
    #[inline(always)]
    fn span<S: Simd, V: SimdFloat<S, Element = f32>>(
        &self,
        corners: V,
        side: f32,
        axis: usize,
    ) -> (V, V) {
        let early = &self.early;
        let late = &self.late;
        (
            corners.mul_add(early[0][axis], early[1][axis]),
            (corners + side).mul_add(late[0][axis], late[1][axis]),
        )
    }
}

/// Some voxels of a brick, in an order in which any ray meets them.
#[derive(Clone, Copy)]
pub(super) struct VoxelQueue {
    mirrored: u64,
    mirror: u32,
}

impl VoxelQueue {
    #[inline(always)]
    pub(super) fn new(mask: u64, frame: &BeamFrame) -> Self {
        let mirror = Self::mirror_of(frame);
        Self { mirrored: if mask == 0 { 0 } else { mirrored_mask(mask, mirror) }, mirror }
    }

    /// What mirrors a voxel's bit by exclusive or.
    #[inline(always)]
    pub(super) fn mirror_of(frame: &BeamFrame) -> u32 {
        [0, 3, 12, 15, 48, 51, 60, 63][frame.mirror & 7]
    }

    /// The next voxel, with its bit in the brick.
    #[inline(always)]
    pub(super) fn pop(&mut self, brick: &BeamCell) -> Option<(BeamCell, usize)> {
        self.pop_cell(brick, 0)
    }

    /// The same for the cells of a larger node, which are of `level`.
    #[inline(always)]
    pub(super) fn pop_cell(&mut self, node: &BeamCell, level: u8) -> Option<(BeamCell, usize)> {
        let bit = (self.mirrored != 0).then(|| self.mirrored.trailing_zeros())?;
        self.mirrored &= self.mirrored - 1;
        let mut cell = BeamCell { level, ..*node };
        let side = cell.side();
        let [x, y, z] = node.corner;
        cell.corner = [
            x + side * (bit & 3) as f32,
            y + side * (bit >> 2 & 3) as f32,
            z + side * (bit >> 4) as f32,
        ];
        Some((cell, (bit ^ self.mirror) as usize))
    }
}

/// The children of a branch that has been opened.
#[derive(Clone, Copy, bytemuck::Zeroable)]
#[repr(align(32))]
struct OpenBranch {
    corners: [[f32; 8]; 3],
    ids: [Id; 8],
}

/// The stack of a traversal, with one entry for each level. It serves any number of beams in turn.
pub(super) struct Traversal {
    /// The children of the open branch of each level, indexed by the children's level.
    children: [OpenBranch; LEVELS],
    /// For each level, a mirrored bit for each child that is still to be visited.
    pending: [u8; LEVELS],
    /// A bit for each level that has pending children.
    levels: u32,
}

impl Traversal {
    #[inline(always)]
    pub(super) fn new() -> Self {
        Self { children: bytemuck::Zeroable::zeroed(), pending: [0; _], levels: 0 }
    }

    /// Starts a new traversal. Gives `None` if a node cannot be read.
    ///
    /// The way down to the origin is known beforehand, so the tests along it do not wait for each other.
    #[inline(always)]
    pub(super) fn start<S: Simd>(
        &mut self,
        simd: S,
        nodes: Nodes<'_>,
        frame: &BeamFrame,
        beam: &Beam,
    ) -> Option<()> {
        let mut cell = frame.top;
        let mut levels = 0;
        let [x, y, z] = frame.place_in_top;
        while (x | y | z) >> frame.top.level == 0
            && !cell.id.is_bud()
            && cell.level > Level::BRICK.get()
        {
            let level = cell.level - 1;
            let octant = (x >> level & 1 | (y >> level & 1) << 1 | (z >> level & 1) << 2) as usize;
            let ids = nodes.stored_children(cell.id).ok()?;
            levels |= self.queue(simd, beam, &cell, ids, 0xFE << octant);
            let corner = |place: i32| -(place & ((1 << level) - 1)) as f32;
            cell = BeamCell {
                id: ids[(octant ^ beam.mirror) & 7],
                level,
                corner: [corner(x), corner(y), corner(z)],
            };
        }
        let level = usize::from(cell.level);
        let BeamCell { id, corner, .. } = cell;
        if id.as_bud().is_none_or(Voxel::is_visible) {
            // The origin's cell comes before all its siblings, so it takes the first one's place.
            let children = &mut self.children[level];
            let first = beam.mirror & 7;
            children.ids[first] = id;
            (0..3).for_each(|axis| children.corners[axis][first] = corner[axis]);
            self.pending[level] =
                if levels >> level & 1 == 1 { self.pending[level] | 1 } else { 1 };
            levels |= 1 << level;
        }
        self.levels = levels;
        Some(())
    }

    /// Queues those children of a branch that the beam touches and that may be visible.
    #[inline(always)]
    pub(super) fn open<S: Simd>(&mut self, simd: S, beam: &Beam, branch: &BeamCell, ids: &[Id; 8]) {
        self.levels |= self.queue(simd, beam, branch, ids, u8::MAX);
    }

    /// As [`Traversal::open`], for the `wanted` children. Gives the bit of their level, if any was
    /// queued.
    #[inline(always)]
    fn queue<S: Simd>(
        &mut self,
        simd: S,
        beam: &Beam,
        branch: &BeamCell,
        ids: &[Id; 8],
        wanted: u8,
    ) -> u32 {
        let level = usize::from(branch.level - 1);
        let half = branch.side() / 2.0;
        let children = &mut self.children[level];
        let ids = u32x8::load_array_ref(simd, bytemuck::cast_ref(ids));
        ids.store_array(bytemuck::cast_mut(&mut children.ids));
        let mut entry = f32x8::splat(simd, 0.0);
        let mut exit = f32x8::splat(simd, beam.reach);
        for axis in 0..3 {
            let halves = f32x8::load_array_ref(simd, &HALVES[axis][beam.mirror >> axis & 1]);
            let corners = halves.mul_add(half, branch.corner[axis]);
            corners.store_array(&mut children.corners[axis]);
            let span = beam.span(corners, half, axis);
            entry = entry.max(span.0);
            exit = exit.min(span.1);
        }
        let is_visible = ids.simd_ne(Id::bud(Voxel::AIR).0) & ids.simd_ne(Id::bud(Voxel::UNSET).0);
        let touched = (entry.simd_le(exit) & is_visible).to_bitmask() as u8;
        let pending = MIRRORED[beam.mirror & 7][usize::from(touched)] & wanted;
        self.pending[level] = pending;
        u32::from(pending != 0) << level
    }

    #[inline(always)]
    pub(super) fn is_empty(&self) -> bool {
        self.levels == 0
    }

    /// The nearest cell that is queued.
    #[inline(always)]
    pub(super) fn pop(&mut self, beam: &Beam) -> Option<BeamCell> {
        let level = self.levels.trailing_zeros() as usize;
        let pending = self.pending.get_mut(level)?;
        let octant = (pending.trailing_zeros() as usize ^ beam.mirror) & 7;
        *pending &= *pending - 1;
        self.levels ^= u32::from(*pending == 0) << level;
        Some(self.cell(level, octant))
    }

    #[inline(always)]
    fn cell(&self, level: usize, octant: usize) -> BeamCell {
        let OpenBranch { corners: [x, y, z], ids } = &self.children[level];
        BeamCell { id: ids[octant], level: level as u8, corner: [x[octant], y[octant], z[octant]] }
    }
}
