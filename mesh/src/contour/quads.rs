//! Dual contouring (Ju, Losasso, Schaefer and Warren, "Dual Contouring of Hermite Data", 2002) of a
//! whole surface: patches are fitted in parallel, and welded at the vertices that they share.

use budwood_octree::backend::{Patch, Vertex};
use budwood_octree::{Axis, Crossing, Edge, MaterialId, Reader, Region, Solver};
use glam::{DVec3, I64Vec3, IVec3};
use hashbrown::HashMap;
use parking_lot::Mutex;
use rayon::prelude::*;

use super::patch_list::PatchList;
use crate::error::{Error, Result};
use crate::mesh::Mesh;

/// The most faces that a mesh may have.
pub(crate) const MAX_FACES: usize = 1 << 26;
/// Patches are fitted this many a thread at a time, so that they are still in the cache when joined.
const PATCHES_PER_THREAD: usize = 32;

/// Names a vertex in every patch that has it.
pub(crate) type VertexKey = [u32; 4];

/// A manifold of four-sided faces. Positions and cells count from the origin, in voxels.
#[derive(Default)]
pub(crate) struct Quads {
    pub(super) origin: I64Vec3,
    pub(super) positions: Vec<DVec3>,
    /// The cell of each vertex, if that was asked for.
    pub(super) cells: Vec<I64Vec3>,
    pub(super) faces: Vec<[u32; 4]>,
    pub(super) materials: Vec<MaterialId>,
    /// The crossing of each face, if cells were asked for.
    pub(super) crossings: Vec<Crossing>,
}

impl Quads {
    /// Calls `advance` with the number of patches that each step has finished.
    pub(crate) fn fit(
        reader: &Reader,
        patch_list: &PatchList,
        origin: I64Vec3,
        solver: &dyn Solver,
        keeps_cells: bool,
        advance: impl FnMut(usize),
    ) -> Result<Self> {
        Ok(Self::fit_with_keys(reader, patch_list, origin, solver, keeps_cells, advance)?.0)
    }

    /// The same, with the numbers of the vertices on the walls of the patches.
    pub(crate) fn fit_with_keys(
        reader: &Reader,
        patch_list: &PatchList,
        origin: I64Vec3,
        solver: &dyn Solver,
        keeps_cells: bool,
        mut advance: impl FnMut(usize),
    ) -> Result<(Self, HashMap<VertexKey, u32>)> {
        let quads = Self { origin, ..Self::default() };
        let mut welder = Welder { quads, shared: HashMap::new(), numbers: Vec::new() };
        // Buffers are large, so they are passed on from job to job.
        let patches = Mutex::new(Vec::new());
        let pieces = Mutex::new(Vec::<PatchMesh>::new());
        let fit = |&region: &Region| {
            let mut patch = patches.lock().pop().unwrap_or_else(|| patch_list.scope.patch());
            patch.fit(reader, region, solver)?;
            let mut piece = pieces.lock().pop().unwrap_or_default();
            piece.copy(&patch, region, origin, keeps_cells);
            patches.lock().push(patch);
            Ok(piece)
        };
        // One batch is joined while the next is fitted, so the last turn has none to fit.
        let batches = patch_list.patches.chunks(PATCHES_PER_THREAD * rayon::current_num_threads());
        let mut fitted = Vec::new();
        for (turn, batch) in batches.chain([&[][..]]).enumerate() {
            let count = fitted.len();
            let join = |piece: PatchMesh| welder.add(&piece).map(|()| pieces.lock().push(piece));
            let (joined, next) = rayon::join(
                || fitted.into_iter().try_for_each(join),
                || batch.par_iter().with_max_len(1).map(fit).collect::<Result<_>>(),
            );
            fitted = joined.and(next)?;
            if turn == 1 {
                welder.reserve_for(patch_list.len() as f64 / count as f64);
            }
            if !batch.is_empty() {
                advance(batch.len());
            }
        }
        Ok((welder.quads, welder.shared))
    }

    /// The faces as pairs of triangles, with the cell of each vertex.
    pub(crate) fn into_triangles(self) -> (Mesh, Vec<I64Vec3>) {
        let halves: Vec<_> =
            self.faces.into_par_iter().map(|[a, b, c, d]| [[a, b, c], [a, c, d]]).collect();
        let materials: Vec<_> =
            self.materials.into_par_iter().map(|material| [material; 2]).collect();
        let triangles = halves.into_flattened();
        let materials = materials.into_flattened();
        (Mesh { origin: self.origin, positions: self.positions, triangles, materials }, self.cells)
    }

    /// The edge that a face's crossing lies on: the one that its four cells have in common.
    pub(super) fn edge(&self, face: [u32; 4]) -> Edge {
        let [a, c] = [face[0], face[2]].map(|vertex| self.cells[vertex as usize]);
        Edge::new(a.max(c), Axis::ALL[(a - c).abs().min_position()])
    }
}

/// One patch's faces, with its own numbers for their vertices.
#[derive(Default)]
struct PatchMesh {
    quads: Quads,
    /// The number and the [`key`] of each vertex on its walls, in order.
    shared: Vec<(usize, VertexKey)>,
}

impl PatchMesh {
    fn copy(&mut self, patch: &Patch, region: Region, origin: I64Vec3, keeps_cells: bool) {
        let corner = region.min() - origin;
        let last = region.size().as_ivec3() - 1;
        let vertices = patch.vertices();
        let faces = patch.faces();
        let quads = &mut self.quads;
        let cell = |vertex: &Vertex| corner + vertex.cell.as_i64vec3();
        let is_shared =
            |(_, it): &(_, &Vertex)| (it.cell.cmplt(IVec3::ZERO) | it.cell.cmpge(last)).any();
        let shared = vertices.iter().enumerate().filter(is_shared);
        refill(&mut self.shared, shared.map(|(number, it)| (number, key(cell(it), it.sheet))));
        refill(
            &mut quads.positions,
            vertices.iter().map(|it| corner.as_dvec3() + it.position.as_dvec3()),
        );
        refill(&mut quads.faces, faces.iter().map(|face| face.vertices));
        refill(
            &mut quads.materials,
            faces.iter().map(|it| it.voxel.material().unwrap_or_default()),
        );
        if keeps_cells {
            refill(&mut quads.cells, vertices.iter().map(cell));
            refill(&mut quads.crossings, faces.iter().map(|face| face.crossing));
        }
    }
}

fn refill<T>(list: &mut Vec<T>, items: impl Iterator<Item = T>) {
    list.clear();
    list.extend(items);
}

struct Welder {
    quads: Quads,
    /// The vertices on the walls of patches, by their [`key`].
    shared: HashMap<VertexKey, u32>,
    /// Room for the new numbers of one patch's vertices.
    numbers: Vec<u32>,
}

impl Welder {
    /// Makes room for `times` as much as it has. Growing later would hold up the other threads.
    fn reserve_for(&mut self, times: f64) {
        let Self { quads, shared, .. } = self;
        let more =
            |count: usize| ((count as f64 * 1.25 * (times - 1.0)) as usize).min(MAX_FACES / 8);
        shared.reserve(more(shared.len()));
        quads.positions.reserve(more(quads.positions.len()));
        quads.faces.reserve(more(quads.faces.len()));
        quads.materials.reserve(more(quads.materials.len()));
    }

    fn add(&mut self, PatchMesh { quads: piece, shared: on_walls }: &PatchMesh) -> Result<()> {
        let Self { quads, shared, numbers } = self;
        if quads.faces.len() + piece.faces.len() > MAX_FACES {
            return Err(Error::TooLarge);
        }
        numbers.clear();
        // The vertices are new, in runs between those that another patch has added.
        let add_up_to = |end: usize, quads: &mut Quads, numbers: &mut Vec<u32>| {
            let run = numbers.len()..end;
            let next = quads.positions.len() as u32;
            numbers.extend(next..next + run.len() as u32);
            quads.cells.extend_from_slice(piece.cells.get(run.clone()).unwrap_or_default());
            quads.positions.extend_from_slice(&piece.positions[run]);
        };
        for &(old, key) in on_walls {
            let next = (quads.positions.len() + old - numbers.len()) as u32;
            let number = *shared.entry(key).or_insert(next);
            if number != next {
                add_up_to(old, quads, numbers);
                numbers.push(number);
            }
        }
        add_up_to(piece.positions.len(), quads, numbers);
        let new = |old: u32| numbers[old as usize];
        quads
            .faces
            .extend(piece.faces.iter().map(|&[a, b, c, d]| [new(a), new(b), new(c), new(d)]));
        quads.materials.extend_from_slice(&piece.materials);
        quads.crossings.extend_from_slice(&piece.crossings);
        Ok(())
    }
}

/// A sheet of a cell. A surface is at most 2^40 wide, so 42 bits tell its cells apart.
#[inline]
fn key(cell: I64Vec3, sheet: u8) -> VertexKey {
    let high = (cell >> 32i32 & 1023).as_uvec3();
    cell.as_uvec3().extend(high.x << 22 | high.y << 12 | high.z << 2 | u32::from(sheet)).into()
}
