//! Imports and exports.

use std::path::PathBuf;

use budwood::formats::{
    Data, Encoding, Export, Fill, Format, Import, Mode, Points, Sources, Units, Up, read_grids,
};
use budwood::glam::{DAffine2, DVec3};
use numpy::{PyReadonlyArray2, PyUntypedArrayMethods};
use parking_lot::Mutex;
use pyo3::prelude::*;

use crate::call::{long, report};
use crate::failure::{Result, invalid};
use crate::meshing;
use crate::values::{Corners, Place, choose, point, region};
use crate::world::World;

const UPS: [(&str, Up); 2] = [("y", Up::Y), ("z", Up::Z)];
const FILLS: [(&str, Fill); 2] = [("solid", Fill::Solid), ("surface", Fill::Surface)];
const POINTS: [(&str, Points); 2] = [("voxels", Points::Voxels), ("ground", Points::Ground)];
const MODES: [(&str, Mode); 4] = [
    ("add", Mode::Add),
    ("subtract", Mode::Subtract),
    ("intersect", Mode::Intersect),
    ("replace", Mode::Replace),
];
const ENCODINGS: [(&str, Encoding); 3] = [
    ("terrarium", Encoding::Terrarium),
    ("mapbox", Encoding::Mapbox),
    ("brightness", Encoding::Brightness),
];
const UNITS: [(&str, Units); 3] =
    [("voxels", Units::Voxels), ("source", Units::Source), ("map", Units::Map)];

/// A file, or arrays that stand in for one. It can be imported once.
#[pyclass(frozen, module = "budwood._native")]
pub(crate) struct Source {
    path: PathBuf,
    data: Mutex<Option<Data>>,
}

#[derive(Default, serde::Deserialize)]
#[serde(default, deny_unknown_fields)]
struct ImportOptions {
    at: Option<[i64; 3]>,
    blocky: bool,
    resolution: Option<u32>,
    voxel_size: Option<f64>,
    scale: Option<f64>,
    base: Option<f64>,
    width: Option<u32>,
    up: Option<String>,
    fill: Option<String>,
    points: Option<String>,
    encoding: Option<String>,
    mode: Option<String>,
    units: Option<String>,
    drape: Option<PathBuf>,
    near: Option<Vec<Corners>>,
    frame: Option<u32>,
    grid: Option<String>,
    threshold: Option<f64>,
    resource_pack: Option<PathBuf>,
    skip_damaged: bool,
}

#[derive(serde::Deserialize)]
struct ExportOptions {
    bounds: Option<Corners>,
    since: Option<u64>,
    line: Vec<Place>,
    distances: bool,
    up: Option<String>,
    units: String,
}

fn positions(points: &PyReadonlyArray2<'_, f64>) -> Result<Vec<DVec3>> {
    Ok(points.as_slice()?.as_chunks::<3>().0.iter().copied().map(DVec3::from).collect())
}

impl Source {
    fn of(data: Data) -> Self {
        Self { path: PathBuf::new(), data: Mutex::new(Some(data)) }
    }

    fn import(&self, settings: &str) -> Result<Import<'static>> {
        let given: ImportOptions = serde_json::from_str(settings)?;
        let mut import = self
            .data
            .lock()
            .take()
            .map_or_else(|| Import::new(&self.path), Import::of)
            .blocky(given.blocky)
            .skip_damaged(given.skip_damaged);
        import = given.at.into_iter().fold(import, Import::at);
        import = given.resolution.into_iter().fold(import, Import::resolution);
        import = given.voxel_size.into_iter().fold(import, Import::voxel_size);
        import = given.scale.into_iter().fold(import, Import::scale);
        import = given.base.into_iter().fold(import, Import::base);
        import = given.width.into_iter().fold(import, Import::width);
        import = given.drape.into_iter().fold(import, Import::drape);
        import = given.frame.into_iter().fold(import, Import::frame);
        import = given.grid.into_iter().fold(import, Import::grid);
        import = given.threshold.into_iter().fold(import, Import::threshold);
        import = given.resource_pack.into_iter().fold(import, Import::resource_pack);
        import = named("up", given.up, &UPS)?.into_iter().fold(import, Import::up);
        import = named("fill", given.fill, &FILLS)?.into_iter().fold(import, Import::fill);
        import = named("points", given.points, &POINTS)?.into_iter().fold(import, Import::points);
        import = named("encoding", given.encoding, &ENCODINGS)?
            .into_iter()
            .fold(import, Import::encoding);
        import = named("mode", given.mode, &MODES)?.into_iter().fold(import, Import::mode);
        if named("units", given.units, &[("voxels", false), ("map", true)])? == Some(true) {
            import = import.on_map();
        }
        if let Some(near) = given.near {
            import = import.near(near.into_iter().map(region).collect::<Result<Vec<_>>>()?);
        }
        Ok(import.on_progress(report))
    }
}

#[pymethods]
impl Source {
    #[staticmethod]
    fn file(path: PathBuf) -> Self {
        Self { path, data: Mutex::new(None) }
    }

    /// The transform's numbers are in the order of `rasterio`.
    #[staticmethod]
    fn heights(
        values: PyReadonlyArray2<'_, f32>,
        transform: Option<[f64; 6]>,
        system: Option<String>,
    ) -> Result<Self> {
        let transform =
            transform.map(|[a, b, c, d, e, f]| DAffine2::from_cols_array(&[a, d, b, e, c, f]));
        Ok(Self::of(Data::Heights {
            width: values.shape()[1],
            values: values.as_slice()?.into(),
            transform,
            system,
        }))
    }

    #[staticmethod]
    fn triangles(
        vertices: PyReadonlyArray2<'_, f64>,
        faces: PyReadonlyArray2<'_, u32>,
    ) -> Result<Self> {
        Ok(Self::of(Data::Triangles {
            positions: positions(&vertices)?,
            triangles: faces.as_slice()?.as_chunks().0.into(),
        }))
    }

    #[staticmethod]
    fn points(points: PyReadonlyArray2<'_, f64>, colors: PyReadonlyArray2<'_, u8>) -> Result<Self> {
        Ok(Self::of(Data::Points {
            positions: positions(&points)?,
            colors: colors.as_slice()?.as_chunks().0.into(),
        }))
    }

    /// Whether the file's name is that of a format. Any other is taken for a world's.
    fn has_format(&self) -> bool {
        Format::of(&self.path).is_some()
    }

    /// The grids of an OpenVDB file, as JSON.
    fn grids(&self, py: Python<'_>) -> Result<String> {
        long(py, "reading", || Ok(serde_json::to_string(&read_grids(&self.path)?)?))
    }

    /// A new world of it, and the files that were read.
    fn load(&self, py: Python<'_>, settings: &str) -> Result<(World, Vec<PathBuf>)> {
        long(py, "importing", || {
            let (world, sources) = Sources::read_by(|| {
                self.import(settings).and_then(|import| Ok(import.into_world()?))
            });
            Ok((World::of(world?), sources.paths().map(PathBuf::from).collect()))
        })
    }
}

#[pyfunction(name = "add")]
pub(crate) fn import(py: Python<'_>, world: &World, source: &Source, settings: &str) -> Result<()> {
    world.long(py, "importing", |world| Ok(source.import(settings)?.add_to(world)?))
}

/// Writes a file, unless it is one of those that are `spared`.
#[pyfunction]
pub(crate) fn export(
    py: Python<'_>,
    world: &World,
    path: PathBuf,
    settings: &str,
    mesh_settings: &str,
    spared: Vec<PathBuf>,
) -> Result<()> {
    let given: ExportOptions = serde_json::from_str(settings)?;
    let options = meshing::options(mesh_settings)?;
    if options != Default::default() && !Format::of(&path).is_some_and(Format::is_mesh) {
        return Err(invalid(format!(
            "{} is no mesh, and takes none of a mesh's options",
            path.display()
        )));
    }
    world.long(py, "exporting", |world| {
        let mut sources = Sources::default();
        spared.iter().for_each(|path| sources.add(path));
        let mut export = Export::new(path).meshing(options).sparing(sources).on_progress(report);
        export = export
            .units(choose("units", &given.units, &UNITS)?)
            .line(given.line.into_iter().map(point));
        export = given.bounds.map(region).transpose()?.into_iter().fold(export, Export::region);
        export = given.since.into_iter().fold(export, Export::since);
        export = named("up", given.up, &UPS)?.into_iter().fold(export, Export::up);
        Ok(if given.distances { export.distances() } else { export }.write(world).map(drop)?)
    })
}

fn named<T: Copy>(what: &str, name: Option<String>, choices: &[(&str, T)]) -> Result<Option<T>> {
    name.map(|name| choose(what, &name, choices)).transpose()
}
