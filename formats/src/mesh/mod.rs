//! Files of triangles.
//!
//! Each format is read into a [`SourceModel`], and written from an
//! [`ExportMesh`](export_mesh::ExportMesh).

mod coincident;
mod export;
mod export_mesh;
mod frame;
mod gltf;
mod instance_meshes;
mod model;
mod obj;
mod ply;
mod shading;
mod stl;
mod stl_writer;
mod texture;

use std::path::Path;

use budwood_mesh::Mesh;

pub(crate) use self::export::{MeshJob, MeshSettings, export, library_path, map_units};
pub use self::export::{MeshReport, Offset, Units};
pub(crate) use self::model::{SourceMaterial, SourceModel};
pub(crate) use self::shading::{Appearance, Finish, Rgb};
use crate::Format;
use crate::error::{Problem, Result};
use crate::folder::Folder;
use crate::input;

/// Reads the triangles of a mesh's file, in its own units and axes, with no voxels in between.
///
/// ```no_run
/// let part = budwood_formats::read_mesh("bracket.stl")?.welded();
/// println!("{} cubic units; watertight: {}", part.volume(), part.topology().is_watertight());
/// # Ok::<(), budwood_formats::Error>(())
/// ```
pub fn read_mesh(path: impl AsRef<Path>) -> crate::Result<Mesh> {
    let path = path.as_ref();
    let mesh = |model: SourceModel| Ok(Mesh::new(model.positions, model.triangles)?);
    read_model(path)
        .and_then(SourceModel::require_triangles)
        .and_then(mesh)
        .map_err(|cause| cause.in_file(path))
}

pub(crate) fn read_model(path: &Path) -> Result<SourceModel> {
    let format = Format::of(path).filter(|it| it.is_mesh()).ok_or_else(Problem::not_a_mesh)?;
    let bytes = input::read(path, format)?;
    let folder = &mut Folder::of(path);
    match format {
        Format::Obj => obj::read(&bytes, folder),
        Format::Ply => ply::read(&bytes, folder),
        Format::Stl => stl::read(&bytes),
        _ => gltf::read(&bytes, folder),
    }
}
