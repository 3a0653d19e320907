//! Files of triangles.
//!
//! Each format is read into a [`Model`], and written from a [`Surface`](surface::Surface).

mod export;
mod frame;
mod gltf;
mod instancing;
mod model;
mod obj;
mod ply;
mod separate;
mod shading;
mod stl;
mod stl_writer;
mod surface;
mod texture;

use std::path::Path;

use budwood_mesh::Mesh;

pub(crate) use self::export::{Job, Settings, export, library_path};
pub use self::export::{MeshReport, Offset, Units};
pub(crate) use self::model::Model;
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
    let mesh = |model: Model| Ok(Mesh::new(model.positions, model.triangles)?);
    read_model(path).and_then(mesh).map_err(|cause| cause.in_file(path))
}

pub(crate) fn read_model(path: &Path) -> Result<Model> {
    let format = Format::of(path).filter(|it| it.is_mesh()).ok_or_else(Problem::not_a_mesh)?;
    let (bytes, folder) = (input::read(path, format)?, &mut Folder::of(path));
    let model = match format {
        Format::Obj => obj::read(&bytes, folder),
        Format::Ply => ply::read(&bytes, folder),
        Format::Stl => stl::read(&bytes),
        _ => gltf::read(&bytes, folder),
    };
    model?.require_triangles()
}
