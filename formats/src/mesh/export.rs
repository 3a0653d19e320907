//! Meshing a box of a world, and writing that in a file's units and axes.

use std::cell::RefCell;
use std::path::Path;

use budwood_mesh::{Mesh, Mesher};
use budwood_octree::Region;
use budwood_world::{SourceUnits, World};
use glam::{DVec3, I64Vec3};

use super::surface::Surface;
use super::{gltf, obj, ply, stl};
use crate::Format;
use crate::error::{Problem, Result};
use crate::output::Output;
use crate::progress::Progress;
use crate::up::Up;

/// Farther from zero than this many voxels, an `f32` is coarser than 1/256 of a voxel.
const FINE_REACH: f64 = 32_768.0;
/// From here on it cannot hold the half of one.
const COARSE_REACH: f64 = 8_388_608.0;
/// How many voxels beyond its box a mesh depends on.
const MARGIN: i64 = 2;
/// The share of an export that contouring takes, roughly.
const CONTOURING: f64 = 0.5;

/// What a mesh's coordinates measure.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Units {
    /// The world's coordinates.
    #[default]
    Voxels,
    /// Those of the file that was last imported: see [`World::source_units`].
    Source,
}

/// What to add to a file's positions, in its own axes and units, to get the true ones.
///
/// It is zero unless single floats would have lost detail, and then the corner of the box.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Offset {
    /// For [`Units::Voxels`].
    Voxels(I64Vec3),
    /// For [`Units::Source`].
    Source(DVec3),
}

/// Facts of a mesh that has been written.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct MeshReport {
    /// The number of vertices.
    pub vertices: usize,
    /// The number of triangles.
    pub triangles: usize,
    /// The volume inside, in the file's units. It means little if the mesh is open.
    pub volume: f64,
    /// The number of edges that have only one triangle: 0 if the mesh is closed.
    pub boundary_edges: u64,
    /// Where the file's zero lies.
    pub offset: Offset,
}

/// How a box becomes a mesh's file.
#[derive(Debug, Default)]
pub(crate) struct Settings<'a> {
    pub(crate) mesher: Mesher<'a>,
    pub(crate) up: Up,
    pub(crate) units: Units,
}

/// Writes a mesh of `region` to `output`, which is to become the file at `path`.
pub(crate) fn export(
    world: &mut World,
    region: Region,
    settings: &Settings,
    (path, output): (&Path, &mut Output),
    progress: &mut Progress,
) -> Result<MeshReport> {
    let units = match settings.units {
        Units::Voxels => SourceUnits::new(I64Vec3::ZERO, DVec3::ZERO, DVec3::ONE)?,
        Units::Source => world.source_units()?.ok_or_else(|| {
            Problem::Unsupported(
                "the world has no source units: nothing was imported into it".into(),
            )
        })?,
    };
    if !region.is_empty() {
        world.generate(Region::clamped(region.min() - MARGIN, region.max() + MARGIN))?;
    }
    let progress = RefCell::new(progress);
    let reach = |share| progress.borrow_mut().reach(share);
    let contouring = |done, total: u64| reach(CONTOURING * done as f64 / total.max(1) as f64);
    let mesher = settings.mesher.with_progress(&contouring);
    let mesh = mesher.extract(&world.snapshot(), region)?;

    let (size, corner) = (units.voxel_size(), units.position_of(mesh.origin));
    let is_relative = needs_offset(&mesh, corner / size, path);
    let (base, offset) = if is_relative { (DVec3::ZERO, corner) } else { (corner, DVec3::ZERO) };
    let report = MeshReport {
        vertices: mesh.positions.len(),
        triangles: mesh.triangles.len(),
        volume: mesh.volume() * size.element_product(),
        boundary_edges: mesh.topology().boundary_edges,
        offset: match settings.units {
            Units::Voxels => Offset::Voxels(
                settings.up.to_file((mesh.origin * i64::from(is_relative)).into()).into(),
            ),
            Units::Source => Offset::Source(settings.up.to_file(offset.into()).into()),
        },
    };
    let place = |position: DVec3| DVec3::from(settings.up.to_file((base + position * size).into()));
    // Twice as far must be finite too, so that vertices have room to be separated.
    if let Some(&far) = mesh.positions.iter().find(|&&at| !(2.0 * place(at)).as_vec3().is_finite())
    {
        let far = place(far).abs().max_element();
        return Err(Problem::Unsupported(format!(
            "a coordinate of {far:e} is too large for the format"
        )));
    }
    let surface = Surface::new(mesh, world.palette(), place)?;
    reach(0.8);
    write(&surface, path, output)?;
    reach(1.0);
    Ok(report)
}

/// Whether positions should count from the mesh's origin, which is this many voxels from zero.
fn needs_offset(mesh: &Mesh, origin: DVec3, path: &Path) -> bool {
    let reach = |from: DVec3| {
        mesh.positions.iter().map(|&at| (from + at).abs().max_element()).fold(0.0, f64::max)
    };
    let (absolute, relative) = (reach(origin), reach(DVec3::ZERO));
    if absolute.min(relative) >= COARSE_REACH {
        let (path, reach) = (path.display(), absolute.min(relative));
        log::warn!("{path}: the mesh reaches {reach} voxels, where floats cannot hold single ones");
    }
    absolute > FINE_REACH && relative < absolute
}

fn write(surface: &Surface, path: &Path, output: &mut Output) -> Result<()> {
    match Format::of(path) {
        Some(Format::Glb) => gltf::write_glb(surface, output.writer())?,
        Some(Format::Gltf) => gltf::write_gltf(surface, output.writer())?,
        Some(Format::Ply) => ply::write(surface, output.writer())?,
        Some(Format::Stl) => stl::write(surface, output.writer())?,
        Some(Format::Obj) => {
            let library = path.with_extension("mtl");
            let name = library.file_name().unwrap_or_default().to_string_lossy();
            obj::write(surface, &name.replace(char::is_control, "_"), output.writer())?;
            let mut companion = Output::create(&library)?;
            obj::write_library(surface, companion.writer())?;
            output.accompany(companion.close()?);
        }
        _ => return Err(Problem::not_a_mesh()),
    }
    Ok(())
}
