//! How patches become polygons. Every patch of a surface follows the same rules, or they would not meet.

use budwood_octree::Region;
use glam::{DVec3, I64Vec3};
use hashbrown::HashMap;

/// Names a vertex in every patch that has it.
pub(crate) type VertexKey = [u32; 4];

/// A cell's first four slots are for its sheets. These three are for the crossings on its own edges.
pub(super) const FIRST_CROSSING_SLOT: u8 = 4;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Style {
    /// Dual contouring that neither intersects itself nor folds.
    #[default]
    Clean,
    /// Faces that do not intersect, between vertices that stay where the solver put them in their cells.
    Nets,
    /// The faces that the ray casters draw.
    Raw,
    /// The faces of voxels.
    Blocks,
    MarchingCubes,
}

/// How far a vertex may follow its planes. Each fault that a review finds with it takes it down a step.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Freedom {
    /// It goes where it needs no review.
    Confined,
    /// It stays in its cell.
    Settled,
    Free,
}

/// What the review of sharp vertices has decided. One vertex may be both settled and merged.
#[derive(Clone, Default)]
pub(super) struct Fates {
    /// The vertices that are no longer free.
    pub(super) settled: HashMap<VertexKey, Freedom>,
    /// Each of these becomes a neighbour. That neighbour is listed too, and becomes itself.
    pub(super) merged: HashMap<VertexKey, Target>,
}

impl Fates {
    pub(super) fn freedom(&self, vertex: &VertexKey) -> Freedom {
        self.settled.get(vertex).copied().unwrap_or(Freedom::Free)
    }

    pub(super) fn settle(&mut self, vertex: VertexKey) {
        self.settled
            .entry(vertex)
            .and_modify(|it| *it = Freedom::Confined)
            .or_insert(Freedom::Settled);
    }
}

/// The vertex that another is merged into.
#[derive(Clone, Copy)]
pub(super) struct Target {
    pub(super) cell: I64Vec3,
    pub(super) slot: u8,
    pub(super) position: DVec3,
}

#[derive(Clone, Default)]
pub(crate) struct Rules {
    pub(crate) style: Style,
    /// The voxel that positions and cells count from.
    pub(crate) origin: I64Vec3,
    /// Whether each vertex's cell is wanted.
    pub(crate) keeps_cells: bool,
    /// Whether the faces of blocks are kept whole, so that they can be merged.
    pub(crate) keeps_quads: bool,
    /// Whether each triangle's plane is wanted.
    pub(super) keeps_planes: bool,
    /// The box at whose walls the mesh is open. A mesh beyond would not know the fates of vertices there.
    pub(super) rim: Option<Region>,
    pub(super) fates: Fates,
}

impl Rules {
    /// `rim` is the box at whose walls the mesh is open, if it is.
    pub(crate) fn new(style: Style, origin: I64Vec3, rim: Option<Region>) -> Self {
        Self { style, origin, rim, ..Self::default() }
    }

    /// A cell that has voxels on both sides of the rim gives its vertices none.
    pub(super) fn freedom(&self, cell: I64Vec3, sheet: u8) -> Freedom {
        let voxel = self.origin + cell;
        if self.rim.is_some_and(|rim| !(rim.contains(voxel) && rim.contains(voxel + 1))) {
            return Freedom::Confined;
        }
        self.fates.freedom(&key(cell, sheet))
    }
}

/// A slot of a cell. A surface is at most 2^40 wide, so 41 bits tell its cells apart.
#[inline]
pub(super) fn key(cell: I64Vec3, slot: u8) -> VertexKey {
    let high = (cell >> 32i32 & 511).as_uvec3();
    cell.as_uvec3().extend(high.x << 21 | high.y << 12 | high.z << 3 | u32::from(slot)).into()
}
