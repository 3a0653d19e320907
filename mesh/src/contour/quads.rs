//! Fitting patches in parallel, and joining them by the vertices that they share.

use budwood_octree::{Axis, Crossing, Edge, Face, MaterialId, Reader, Region, Solver, Vertex};
use glam::{DVec3, I64Vec3, IVec3};
use hashbrown::HashMap;
use parking_lot::Mutex;
use rayon::prelude::*;

use super::survey::Survey;
use crate::error::{Error, Result};
use crate::mesh::Mesh;

/// The most faces that a mesh may have before it is simplified.
const MOST_FACES: usize = 1 << 26;
/// Patches are fitted this many a thread at a time, so that they are still in the cache when joined.
const BATCH: usize = 16;

/// A manifold of four-sided faces. Places count from the origin.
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
        survey: &Survey,
        origin: I64Vec3,
        solver: &dyn Solver,
        keeps_cells: bool,
        mut advance: impl FnMut(usize),
    ) -> Result<Self> {
        let quads = Self { origin, ..Self::default() };
        let mut joiner = Joiner { quads, keeps_cells, shared: HashMap::new(), numbers: Vec::new() };
        // A patch's buffers are large, so they are passed on from job to job.
        let spare = Mutex::new(Vec::new());
        let fit = |&region: &Region| {
            let mut patch = spare.lock().pop().unwrap_or_else(|| survey.scope.patch());
            patch.fit(reader, region, solver)?;
            let piece = (patch.vertices().to_vec(), patch.faces().to_vec());
            spare.lock().push(patch);
            Ok(piece)
        };
        // One batch is joined while the next is fitted, so the last turn has none to fit.
        let (mut fitted, mut pieces): (&[Region], Vec<(Vec<_>, Vec<_>)>) = (&[], Vec::new());
        for batch in survey.patches.chunks(BATCH * rayon::current_num_threads()).chain([&[][..]]) {
            let (joined, next) = rayon::join(
                || {
                    fitted
                        .iter()
                        .zip(&pieces)
                        .try_for_each(|(&at, it)| joiner.add(at, &it.0, &it.1))
                },
                || batch.par_iter().with_max_len(1).map(fit).collect::<Result<_>>(),
            );
            joined?;
            if !batch.is_empty() {
                advance(batch.len());
            }
            (fitted, pieces) = (batch, next?);
        }
        Ok(joiner.quads)
    }

    /// The faces as pairs of triangles, with the cell of each vertex.
    pub(crate) fn into_triangles(self) -> (Mesh, Vec<I64Vec3>) {
        let halves: Vec<_> =
            self.faces.into_par_iter().map(|[a, b, c, d]| [[a, b, c], [a, c, d]]).collect();
        let materials: Vec<_> =
            self.materials.into_par_iter().map(|material| [material; 2]).collect();
        let (triangles, materials) = (halves.into_flattened(), materials.into_flattened());
        (Mesh { origin: self.origin, positions: self.positions, triangles, materials }, self.cells)
    }

    /// The edge that a face's crossing lies on: the one that its four cells have in common.
    pub(super) fn edge(&self, face: [u32; 4]) -> Edge {
        let [a, c] = [face[0], face[2]].map(|vertex| self.cells[vertex as usize]);
        Edge::new(a.max(c), Axis::ALL[(a - c).abs().min_position()])
    }
}

struct Joiner {
    quads: Quads,
    keeps_cells: bool,
    /// The vertices on the walls of patches, by cell and sheet.
    shared: HashMap<(I64Vec3, u8), u32>,
    /// Room for the new numbers of one patch's vertices.
    numbers: Vec<u32>,
}

impl Joiner {
    fn add(&mut self, region: Region, vertices: &[Vertex], faces: &[Face]) -> Result<()> {
        let Self { quads, keeps_cells, shared, numbers } = self;
        if quads.faces.len() + faces.len() > MOST_FACES {
            return Err(Error::TooLarge);
        }
        let (corner, last) = (region.min() - quads.origin, region.size().as_ivec3() - 1);
        numbers.clear();
        for vertex in vertices {
            let (cell, next) = (corner + vertex.cell.as_i64vec3(), quads.positions.len() as u32);
            let is_shared = (vertex.cell.cmplt(IVec3::ZERO) | vertex.cell.cmpge(last)).any();
            let number =
                if is_shared { *shared.entry((cell, vertex.sheet)).or_insert(next) } else { next };
            numbers.push(number);
            if number == next {
                quads.positions.push(corner.as_dvec3() + vertex.position.as_dvec3());
                quads.cells.extend(keeps_cells.then_some(cell));
            }
        }
        quads.faces.extend(faces.iter().map(|face| face.vertices.map(|old| numbers[old as usize])));
        quads.materials.extend(faces.iter().map(|face| face.voxel.material().unwrap_or_default()));
        if *keeps_cells {
            quads.crossings.extend(faces.iter().map(|face| face.crossing));
        }
        Ok(())
    }
}
