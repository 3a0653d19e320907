//! Files of triangles.
//!
//! Each format is read into a [`Model`], and written from a [`Surface`](surface::Surface).

mod export;
mod gltf;
mod model;
mod obj;
mod ply;
mod separate;
mod stl;
mod surface;
mod texture;

use std::fs;
use std::path::Path;

use budwood_mesh::Mesh;
use glam::DVec3;

pub use self::export::{MeshReport, Offset, Units};
pub(crate) use self::export::{Settings, export};
pub(crate) use self::model::{Model, Rgb};
use crate::Format;
use crate::error::{Cause, Error, Result};
use crate::folder::Folder;

/// The axis of a mesh's file that points up.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Up {
    /// As in a world, and in glTF.
    #[default]
    Y,
    /// As in most CAD and GIS programs. The file's `(x, y, z)` is the world's `(x, z, -y)`.
    Z,
}

impl Up {
    pub(crate) fn to_world(self, point: DVec3) -> DVec3 {
        match self {
            Self::Y => point,
            Self::Z => DVec3::new(point.x, point.z, -point.y),
        }
    }

    fn to_file<T: Default + std::ops::Sub<Output = T>>(self, [x, y, z]: [T; 3]) -> [T; 3] {
        match self {
            Self::Y => [x, y, z],
            // Negating would make a float's zero negative.
            Self::Z => [x, T::default() - z, y],
        }
    }
}

/// Reads the triangles of a mesh's file, in its own units and axes, with no voxels in between.
///
/// ```no_run
/// let part = budwood_formats::read_mesh("bracket.stl")?.welded();
/// println!("{} cubic units; watertight: {}", part.volume(), part.topology().is_watertight());
/// # Ok::<(), budwood_formats::Error>(())
/// ```
pub fn read_mesh(path: impl AsRef<Path>) -> std::result::Result<Mesh, Error> {
    let path = path.as_ref();
    let mesh = |model: Model| Ok(Mesh::new(model.positions, model.triangles)?);
    read_model(path).and_then(mesh).map_err(|cause| cause.in_file(path))
}

pub(crate) fn read_model(path: &Path) -> Result<Model> {
    let folder = &mut Folder::of(path);
    let model = match Format::of(path) {
        Some(Format::Glb | Format::Gltf) => gltf::read(&fs::read(path)?, folder),
        Some(Format::Obj) => obj::read(&fs::read(path)?, folder),
        Some(Format::Ply) => ply::read(&fs::read(path)?, folder),
        Some(Format::Stl) => stl::read(&fs::read(path)?),
        _ => Err(not_a_mesh()),
    };
    model?.require_triangles()
}

fn not_a_mesh() -> Cause {
    let known = Format::extensions(Format::is_mesh);
    Cause::Unsupported(format!("the extension names no format of mesh ({known})"))
}
