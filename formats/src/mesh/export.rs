//! Meshing a box of a world, and writing that in a file's units and axes.

use std::cell::RefCell;
use std::path::{Path, PathBuf};

use budwood_mesh::{Mesh, Mesher};
use budwood_octree::Region;
use budwood_world::{Palette, SourceUnits, World};
use glam::{DVec3, I64Vec3};

use super::export_mesh::ExportMesh;
use super::frame::FileFrame;
use super::instance_meshes::InstanceMeshes;
use super::{gltf, obj, ply, stl_writer};
use crate::Format;
use crate::error::{Problem, Result};
use crate::instances::{Instances, counted};
use crate::output::{ClosedOutput, Output};
use crate::progress::Progress;
use crate::up::Up;

/// How many voxels beyond its box a mesh depends on.
const MARGIN: i64 = 2;
/// The share of an export that contouring takes, roughly.
const CONTOURING_SHARE: f64 = 0.5;

/// What a mesh's coordinates measure.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Units {
    /// The world's coordinates.
    #[default]
    Voxels,
    /// Those of the file that gave the world its units: see [`World::source_units`].
    Source,
    /// Eastings, northings and heights: see [`World::map_frame`]. Unless told otherwise, Z is up.
    Map,
}

/// What to add to a file's positions, in its own axes and units, to get the true ones.
///
/// It is zero unless the file's floats would have lost detail: for STL beyond 32,768 voxels from
/// zero, and for the other formats beyond 2^44.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Offset {
    /// For [`Units::Voxels`].
    Voxels(I64Vec3),
    /// For [`Units::Source`] and [`Units::Map`].
    Source(DVec3),
}

/// Facts of a mesh that has been written. Each instance counts in full, even where glTF shares its mesh.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct MeshReport {
    /// The number of vertices.
    pub vertices: usize,
    /// The number of triangles.
    pub triangles: usize,
    /// The volume inside, in the file's units. It means little if the mesh is open, and where
    /// instances overlap each other or the ground, it counts that space for each.
    pub volume: f64,
    /// The number of edges that have only one triangle: 0 if the mesh is closed.
    pub boundary_edges: u64,
    /// Where the file's zero lies.
    pub offset: Offset,
}

/// How a box becomes a mesh's file.
#[derive(Debug, Default)]
pub(crate) struct MeshSettings<'a> {
    pub(crate) mesher: Mesher<'a>,
    pub(crate) up: Option<Up>,
    pub(crate) units: Units,
}

/// What is to be meshed, and for which file.
pub(crate) struct MeshJob<'a> {
    pub(crate) path: &'a Path,
    pub(crate) format: Format,
    pub(crate) region: Region,
    pub(crate) instances: &'a Instances,
    pub(crate) settings: &'a MeshSettings<'a>,
}

/// What came of a [`MeshJob`], besides the file itself.
pub(crate) struct MeshOutcome {
    pub(crate) report: MeshReport,
    /// The MTL file of an OBJ file.
    pub(crate) library: Option<ClosedOutput>,
    /// What the user should be told, in phrases that follow the file's name.
    pub(crate) notes: Vec<String>,
}

/// Where the materials of the OBJ file at `path` go.
pub(crate) fn library_path(path: &Path) -> PathBuf {
    path.with_extension("mtl")
}

/// A world's map as the units of a file with Y up, in which north is -Z.
pub(crate) fn map_units(world: &World) -> Result<SourceUnits> {
    let map = world.map_frame().ok_or_else(Problem::no_map)?;
    if !map.is_north_up() {
        return Err(Problem::Unsupported(
            "the map's axes are not the world's, so a mesh cannot be in its coordinates".into(),
        ));
    }
    let size = DVec3::new(map.steps().x_axis.x, map.rise(), -map.steps().y_axis.y);
    Ok(SourceUnits::new(map.at(), Up::Z.to_world(map.position_of(map.at())), size)?)
}

/// Writes a mesh of the voxels and instances in a box to `output`.
pub(crate) fn export(
    world: &mut World,
    job: &MeshJob,
    output: &mut Output,
    progress: &mut Progress,
) -> Result<MeshOutcome> {
    let &MeshJob { format, region, settings, .. } = job;
    let units = match settings.units {
        Units::Voxels => SourceUnits::new(I64Vec3::ZERO, DVec3::ZERO, DVec3::ONE)?,
        Units::Source => world.source_units()?.ok_or_else(|| {
            Problem::Unsupported(
                "the world has no source units: nothing was imported into it that has any".into(),
            )
        })?,
        Units::Map => map_units(world)?,
    };
    let up = settings.up.unwrap_or(if settings.units == Units::Map { Up::Z } else { Up::Y });
    if !region.is_empty() {
        world.generate(Region::clamped(region.min() - MARGIN, region.max() + MARGIN))?;
    }
    let progress = RefCell::new(progress);
    let reach = |share| progress.borrow_mut().reach(share);
    let contouring = |done, total: u64| reach(CONTOURING_SHARE * done as f64 / total.max(1) as f64);
    let mesher = settings.mesher.with_progress(&contouring);
    let mut voxels = mesher.extract(&world.snapshot(), region)?;
    let instancing = InstanceMeshes::new(job.instances, region, &settings.mesher)?;

    let copies = instancing.copies.iter().map(|copy| copy.placed.bounds);
    let content = copies.chain(bounds(&voxels)).reduce(Region::union);
    let frame = FileFrame::new(format, &units, up, region, content)?;
    let report = report(&voxels, &instancing, &frame, settings.units);
    let mut notes = notes(&frame, report.offset, instancing.roughly_cut);

    let step = (std::mem::replace(&mut voxels.origin, frame.anchor) - frame.anchor).as_dvec3();
    voxels.positions.iter_mut().for_each(|position| *position += step);
    let palette = world.palette();
    let mut library = None;
    if let Format::Glb | Format::Gltf = format {
        let document = gltf::GltfWriter::new(voxels, instancing, &frame, palette)?;
        reach(0.8);
        match format {
            Format::Glb => document.write_glb(output.writer())?,
            _ => document.write_gltf(output.writer())?,
        }
    } else {
        instancing.flatten_into(&mut voxels)?;
        if format == Format::Stl && is_colored(&voxels, palette) {
            notes.push("leaves out the colours: a .glb, .obj or .ply file keeps them".into());
        }
        let surface = ExportMesh::new(voxels, frame.precision, |at| frame.place(at));
        reach(0.8);
        match format {
            Format::Obj => library = Some(write_obj(&surface, palette, job.path, output)?),
            Format::Ply => ply::write(&surface, palette, output.writer())?,
            Format::Stl => stl_writer::write(&surface, output.writer())?,
            _ => return Err(Problem::not_a_mesh()),
        }
    }
    reach(1.0);
    Ok(MeshOutcome { report, library, notes })
}

/// Whether a mesh has several materials, or one that somebody gave a look of its own.
fn is_colored(mesh: &Mesh, palette: &Palette) -> bool {
    mesh.materials.first().is_some_and(|&first| {
        palette.get(first) != Palette::default().get(first)
            || mesh.materials.iter().any(|&material| material != first)
    })
}

/// The voxels that a mesh's vertices span, if it has any.
fn bounds(mesh: &Mesh) -> Option<Region> {
    let low = mesh.positions.iter().copied().reduce(DVec3::min)?.floor().as_i64vec3();
    let high = mesh.positions.iter().copied().reduce(DVec3::max)?.floor().as_i64vec3() + 1;
    Some(Region::clamped(mesh.origin + low, mesh.origin + high))
}

fn report(
    voxels: &Mesh,
    instancing: &InstanceMeshes,
    frame: &FileFrame,
    units: Units,
) -> MeshReport {
    let offset = match units {
        Units::Voxels => {
            let shift = frame.shift.map_or(I64Vec3::ZERO, |_| frame.anchor);
            Offset::Voxels(frame.up.to_file(shift.into()).into())
        }
        Units::Source | Units::Map => Offset::Source(frame.shift.unwrap_or_default()),
    };
    let measure = |mesh: &Mesh| MeshReport {
        vertices: mesh.positions.len(),
        triangles: mesh.triangles.len(),
        volume: mesh.volume() * frame.scale().element_product(),
        boundary_edges: mesh.topology().boundary_edges,
        offset,
    };
    let models: Vec<_> = instancing.meshes.iter().map(measure).collect();
    let mut total = measure(voxels);
    for copy in &instancing.copies {
        let model = &models[copy.mesh];
        total.vertices += model.vertices;
        total.triangles += model.triangles;
        total.volume += model.volume * copy.placed.transform.scale.powi(3);
        total.boundary_edges += model.boundary_edges;
    }
    total
}

fn notes(frame: &FileFrame, offset: Offset, roughly_cut: usize) -> Vec<String> {
    let mut notes = Vec::new();
    if frame.shift.is_some() {
        let offset = match offset {
            Offset::Voxels(offset) => offset.to_string(),
            Offset::Source(offset) => offset.to_string(),
        };
        notes.push(format!(
            "is shifted, since its floats would lose detail so far from zero: add {offset} to \
             its positions to get the true ones"
        ));
    }
    if let Some(reach) = frame.coarse_reach {
        notes.push(format!("reaches {reach} voxels, where its floats cannot hold single ones"));
    }
    if roughly_cut > 0 {
        notes.push(format!(
            "has only the cells whose centres are in the box, of {} off the grid",
            counted(roughly_cut, "instance")
        ));
    }
    notes
}

/// Gives the MTL file, which is yet to be published.
fn write_obj(
    surface: &ExportMesh,
    palette: &Palette,
    path: &Path,
    output: &mut Output,
) -> Result<ClosedOutput> {
    let path = library_path(path);
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    obj::write(surface, &name.replace(char::is_control, "_"), output.writer())?;
    let mut library = Output::create(&path)?;
    obj::write_library(surface, palette, library.writer())?;
    Ok(library.close()?)
}
