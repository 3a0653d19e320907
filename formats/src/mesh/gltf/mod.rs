//! glTF 2.0: a JSON document over binary buffers, which a GLB holds in one file.
//!
//! `gltf-json` reads the document. The buffers are read here, since the `gltf` crate trusts their
//! counts and types, and panics where they are wrong.
//!
//! The format is specified at <https://registry.khronos.org/glTF/specs/2.0/glTF-2.0.html>.

mod container;
mod data;
mod materials;
mod scene;
mod write;

use gltf_json::root::Get;
use gltf_json::validation::Checked;
use gltf_json::{Index, Root};

pub(super) use self::scene::read;
pub(super) use self::write::Document;
use crate::error::{Problem, Result};

/// The item that an index names. `what` is its kind, for the message if there is none.
fn get<'a, T>(root: &'a Root, index: Index<T>, what: &str) -> Result<&'a T>
where
    Root: Get<T>,
{
    root.get(index).ok_or_else(|| Problem::Invalid(format!("{what} {index} is missing")))
}

/// The value of a field that takes only certain values.
fn known<T: Copy>(value: Checked<T>, what: &str) -> Result<T> {
    match value {
        Checked::Valid(value) => Ok(value),
        Checked::Invalid => Err(Problem::Invalid(format!("{what} is not one that glTF defines"))),
    }
}
