//! Generators, distance functions and solvers that are written in Python, and are called on whole arrays.

use budwood::glam::{DVec3, I64Vec3};
use budwood::octree::{Axis, Chunk, Crossing, Edge, Mean, Plane, Solver};
use budwood::world::{self, Generator, Recipe, Role, RoleDef};
use hashbrown::HashMap;
use numpy::{IntoPyArray, PyArrayMethods, PyReadonlyArray1, PyReadonlyArray2};
use parking_lot::Mutex;
use pyo3::prelude::*;
use xxhash_rust::xxh3::xxh3_128;

use crate::failure::{Result, invalid};

/// A sheet crosses at most the twelve edges of its cell.
const MAX_PLANES: usize = 12;
const SHEETS_PER_CALL: usize = 1 << 14;

/// What Python has made of one chunk.
#[derive(FromPyObject)]
struct Cells<'py> {
    /// One for each voxel, or one for all.
    values: PyReadonlyArray1<'py, u16>,
    /// The lower end of each crossing's edge, from the chunk's corner.
    voxel: PyReadonlyArray2<'py, i64>,
    axis: PyReadonlyArray1<'py, u8>,
    t: PyReadonlyArray1<'py, f32>,
    normal: PyReadonlyArray2<'py, f32>,
}

/// Fills a chunk with what `produce` gives for its corner.
pub(crate) fn fill_chunk<T: Copy>(
    chunk: &mut Chunk<T>,
    produce: &Py<PyAny>,
    convert: fn(u16) -> T,
) -> Result<()> {
    let corner = chunk.region().min();
    Python::attach(|py| {
        let cells: Cells<'_> = produce.bind(py).call1((corner.to_array(),))?.extract()?;
        match *cells.values.as_slice()? {
            [value] => chunk.fill(chunk.region(), convert(value)),
            ref values => chunk
                .values_mut()
                .iter_mut()
                .zip(values)
                .for_each(|(to, &from)| *to = convert(from)),
        }
        let edges = cells.voxel.as_slice()?.as_chunks::<3>().0.iter().zip(cells.axis.as_slice()?);
        let planes = cells.t.as_slice()?.iter().zip(cells.normal.as_slice()?.as_chunks::<3>().0);
        for ((&voxel, &axis), (&t, &normal)) in edges.zip(planes) {
            let edge = Edge::new(corner + I64Vec3::from(voxel), Axis::ALL[usize::from(axis % 3)]);
            chunk.set_crossing(edge, Crossing::new(t, normal)?);
        }
        Ok(())
    })
}

/// An instance of `budwood.Generator`.
#[derive(FromPyObject)]
pub(crate) struct PythonGenerator {
    name: String,
    version: u32,
    seed: u64,
    settings: String,
    colors: Vec<[u8; 3]>,
    #[pyo3(attribute("_cells"))]
    cells: Py<PyAny>,
}

impl Generator for PythonGenerator {
    fn recipe(&self) -> Recipe {
        let mut recipe = Recipe::new(&self.name, self.version, self.seed);
        recipe.settings.clone_from(&self.settings);
        recipe
    }

    fn roles(&self) -> Vec<RoleDef> {
        (1..)
            .zip(&self.colors)
            .map(|(role, &color)| RoleDef::plain(&format!("role.{role}"), color))
            .collect()
    }

    fn fill(&self, chunk: &mut world::Chunk<'_>) -> world::Result<()> {
        fill_chunk(chunk, &self.cells, Role)
            .map_err(|failure| world::Error::Generator(Box::new(PyErr::from(failure))))
    }
}

/// A solver that only notes the sheets that it is asked about.
///
/// The mesher asks for eight vertices at a time, which is too few for Python. A solver is a pure function, so a
/// surface is contoured once with this, and again with the [`Answers`].
#[derive(Default)]
pub(crate) struct Questions(Mutex<HashMap<u128, Box<[Plane]>>>);

pub(crate) struct Answers(HashMap<u128, DVec3>);

impl Questions {
    /// `solve` is given `points[n, 12, 3]`, `normals[n, 12, 3]` and `counts[n]`.
    pub(crate) fn ask(self, solve: &Bound<'_, PyAny>) -> Result<Answers> {
        let py = solve.py();
        let mut sheets = Vec::from_iter(self.0.into_inner());
        // A solver may round differently from one batch to another, and its mesh must be the same in every run.
        sheets.sort_unstable_by_key(|&(key, _)| key);
        let mut answers = HashMap::with_capacity(sheets.len());
        for batch in sheets.chunks(SHEETS_PER_CALL) {
            let padded = |part: fn(&Plane) -> DVec3| {
                let row = |planes: &[Plane]| -> [[f64; 3]; MAX_PLANES] {
                    std::array::from_fn(|nth| planes.get(nth).map_or(DVec3::ZERO, part).into())
                };
                let rows = Vec::from_iter(batch.iter().map(|(_, planes)| row(planes)));
                rows.into_flattened().into_flattened().into_pyarray(py).reshape([
                    batch.len(),
                    MAX_PLANES,
                    3,
                ])
            };
            let counts = Vec::from_iter(batch.iter().map(|(_, planes)| planes.len() as i64))
                .into_pyarray(py);
            let solved = solve.call1((padded(|it| it.point)?, padded(|it| it.normal)?, counts))?;
            let vertices: PyReadonlyArray2<'_, f64> = solved.extract()?;
            let vertices = vertices.as_slice()?.as_chunks::<3>().0;
            if vertices.len() != batch.len() {
                return Err(invalid(format!(
                    "the solver gave {} vertices for {} cells",
                    vertices.len(),
                    batch.len()
                )));
            }
            answers.extend(
                batch.iter().zip(vertices).map(|(&(key, _), &vertex)| (key, DVec3::from(vertex))),
            );
        }
        Ok(Answers(answers))
    }
}

impl Solver for Questions {
    fn fit(&self, planes: &[Plane]) -> DVec3 {
        let key = key_of(planes);
        self.0.lock().entry(key).or_insert_with(|| planes.into());
        DVec3::splat(0.5)
    }
}

impl Solver for Answers {
    fn fit(&self, planes: &[Plane]) -> DVec3 {
        // Only water and the like can bring up a sheet that is new, and those are blocks.
        self.0.get(&key_of(planes)).copied().unwrap_or_else(|| Mean.fit(planes))
    }
}

fn key_of(planes: &[Plane]) -> u128 {
    let mut bytes = [[[[0; 8]; 3]; 2]; MAX_PLANES];
    for (slot, plane) in bytes.iter_mut().zip(planes) {
        *slot = [plane.point, plane.normal].map(|it| it.to_array().map(f64::to_le_bytes));
    }
    xxh3_128(bytes[..planes.len()].as_flattened().as_flattened().as_flattened())
}
