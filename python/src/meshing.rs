//! Meshes, and what is measured on the smooth surface.

use budwood::glam::{DVec3, I64Vec3};
use budwood::mesh::{self, Mesh, Mesher, Method, Options};
use budwood::octree::Point;
use numpy::{IntoPyArray, PyReadonlyArray2};
use pyo3::prelude::*;

use crate::call::{long, report, whole};
use crate::callback::Questions;
use crate::failure::{Result, invalid};
use crate::snapshot::Snapshot;
use crate::values::{Column, Corners, Place, Triples, choose, point, region, triples};

/// Nearer to zero than this, an `f64` holds every vertex exactly.
const MAX_EXACT: i64 = 1 << 40;
const METHODS: [(&str, Method); 4] = [
    ("dual", Method::Dual),
    ("surface-nets", Method::SurfaceNets),
    ("marching-cubes", Method::MarchingCubes),
    ("blocks", Method::Blocks),
];

/// The point that the vertices count from, the vertices, the faces, and each face's material.
type MeshArrays<'py> = ([i64; 3], Triples<'py, f64>, Triples<'py, u32>, Column<'py, u16>);
type MeshIn<'py> = (PyReadonlyArray2<'py, f64>, PyReadonlyArray2<'py, u32>);
/// For each point, its distance along the line and its position.
type Outline<'py> = (Column<'py, f64>, Triples<'py, f64>);

#[derive(Default, serde::Deserialize)]
#[serde(default, deny_unknown_fields)]
struct MeshOptions {
    method: Option<String>,
    lod: u8,
    error: Option<f64>,
    clamp: bool,
    open: bool,
    ground_only: bool,
    unrepaired: bool,
}

/// The options that some JSON gives.
pub(crate) fn options(text: &str) -> Result<Options> {
    let given: MeshOptions = serde_json::from_str(text)?;
    let mut options = Options::default();
    options.method = choose("method", given.method.as_deref().unwrap_or("dual"), &METHODS)?;
    options.lod = given.lod;
    options.error = given.error;
    options.clamp = given.clamp;
    options.open = given.open;
    options.ground_only = given.ground_only;
    options.unrepaired = given.unrepaired;
    Ok(options)
}

/// How a point of the world is written in some units.
#[derive(Clone, Copy)]
enum Frame<'a> {
    Voxels,
    Source(budwood::world::SourceUnits),
    Map(&'a budwood::world::MapFrame),
}

impl<'a> Frame<'a> {
    fn of(snapshot: &'a Snapshot, units: &str) -> Result<Self> {
        let frames = [
            ("voxels", Some(Self::Voxels)),
            ("source", snapshot.units.map(Self::Source)),
            ("map", snapshot.map.as_ref().map(Self::Map)),
        ];
        match choose("units", units, &frames)? {
            Some(frame) => Ok(frame),
            // With no file behind it, a world's own coordinates are those of its source.
            None if units == "source" => Ok(Self::Voxels),
            None => Err(invalid(
                "the world has no place on a map: no georeferenced file was imported into it",
            )),
        }
    }

    /// The voxel that positions count from, which is zero unless they would lose digits.
    fn base(self, origin: I64Vec3) -> I64Vec3 {
        if matches!(self, Self::Voxels) && origin.abs().max_element() > MAX_EXACT {
            origin
        } else {
            I64Vec3::ZERO
        }
    }

    #[inline]
    fn place(self, origin: I64Vec3, offset: DVec3) -> [f64; 3] {
        match self {
            Self::Voxels => ((origin - self.base(origin)).as_dvec3() + offset).into(),
            Self::Source(units) => units.position_of(Point::new(origin, offset)).into(),
            Self::Map(map) => map.position_of(Point::new(origin, offset)).into(),
        }
    }
}

#[pyfunction]
pub(crate) fn extract<'py>(
    py: Python<'py>,
    snapshot: &Snapshot,
    bounds: Corners,
    settings: &str,
    units: &str,
    solver: Option<&Bound<'_, PyAny>>,
) -> Result<MeshArrays<'py>> {
    let wanted = region(bounds)?;
    let options = options(settings)?;
    let frame = Frame::of(snapshot, units)?;
    let ask = |solver| {
        let questions = Questions::default();
        let mut plain = options;
        plain.lod = 0;
        plain.error = None;
        long(py, "meshing", || {
            Ok(Mesher::new(plain).with_solver(&questions).extract(&snapshot.visible, wanted)?)
        })?;
        questions.ask(solver)
    };
    let answers = solver.map(ask).transpose()?;
    let (base, vertices, faces, materials) = long(py, "meshing", || {
        let progress = |done: u64, total: u64| report(done as f64 / total.max(1) as f64);
        let mesher = answers.iter().fold(Mesher::new(options), |mesher, it| mesher.with_solver(it));
        let Mesh { origin, positions, mut triangles, materials, .. } =
            mesher.with_progress(&progress).extract(&snapshot.visible, wanted)?;
        // A map whose north is +Z is a mirror of the world.
        if matches!(frame, Frame::Map(map) if map.steps().determinant() > 0.0) {
            triangles.iter_mut().for_each(|corners| corners.reverse());
        }
        let vertices = Vec::from_iter(positions.into_iter().map(|it| frame.place(origin, it)));
        Ok((
            frame.base(origin),
            vertices,
            triangles,
            Vec::from_iter(materials.into_iter().map(|id| id.get())),
        ))
    })?;
    Ok((base.into(), triples(py, vertices)?, triples(py, faces)?, materials.into_pyarray(py)))
}

#[pyfunction]
pub(crate) fn signed_distances<'py>(
    py: Python<'py>,
    snapshot: &Snapshot,
    bounds: Corners,
) -> Result<Column<'py, f32>> {
    let wanted = region(bounds)?;
    Ok(long(py, "measuring", || Ok(mesh::signed_distances(&snapshot.visible, wanted)?))?
        .into_pyarray(py))
}

/// The cut and the fill.
#[pyfunction]
pub(crate) fn earthworks(
    py: Python<'_>,
    before: &Snapshot,
    after: &Snapshot,
) -> Result<(f64, f64)> {
    let moved = whole(py, || Ok(mesh::earthworks(&before.visible, &after.visible)?))?;
    let voxel = if before.units.is_some() { before } else { after }.voxel_size().element_product();
    Ok((moved.cut * voxel, moved.fill * voxel))
}

/// The length, the area and the outlines.
#[pyfunction]
pub(crate) fn section<'py>(
    py: Python<'py>,
    snapshot: &Snapshot,
    bounds: Corners,
    line: Vec<Place>,
    units: &str,
) -> Result<(f64, f64, Vec<Outline<'py>>)> {
    let wanted = region(bounds)?;
    let line = Vec::from_iter(line.into_iter().map(point));
    let frame = Frame::of(snapshot, units)?;
    let size = match frame {
        Frame::Voxels => DVec3::ONE,
        Frame::Source(units) => units.voxel_size(),
        // A map may be in degrees, so lengths are taken in the unit of its heights.
        Frame::Map(map) => snapshot.voxel_size() * map.rise() / snapshot.voxel_size().y,
    };
    let section =
        long(py, "cutting", || Ok(mesh::section(&snapshot.visible, wanted, &line, size)?))?;
    let outline = |stations: &Vec<mesh::Station>| {
        let distances = Vec::from_iter(stations.iter().map(|it| it.distance)).into_pyarray(py);
        Ok((
            distances,
            triples(
                py,
                stations.iter().map(|it| frame.place(section.origin, it.position)).collect(),
            )?,
        ))
    };
    Ok((section.length, section.area, section.outlines.iter().map(outline).collect::<Result<_>>()?))
}

/// The mean, the root mean square and the greatest distance: to the reference, and back.
#[pyfunction]
pub(crate) fn compare(
    py: Python<'_>,
    mesh: MeshIn<'_>,
    reference: MeshIn<'_>,
) -> Result<[[f64; 3]; 2]> {
    let made = |(vertices, faces): MeshIn<'_>| -> Result<Mesh> {
        let positions = vertices.as_slice()?.as_chunks::<3>().0.iter().copied().map(DVec3::from);
        Ok(Mesh::new(positions.collect(), faces.as_slice()?.as_chunks().0.to_vec())?)
    };
    let [mesh, reference] = [made(mesh)?, made(reference)?];
    let found = whole(py, || Ok(mesh::compare(&mesh, &reference)?))?;
    Ok([found.forward, found.backward].map(|it| [it.mean, it.rms, it.max]))
}
