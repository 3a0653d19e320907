//! The module `budwood._native`. It takes exact types, and the Python beside it gives them their conveniences.

mod call;
mod callback;
mod edit;
mod failure;
mod files;
mod meshing;
mod picture;
mod rays;
mod snapshot;
mod values;
mod world;

#[pyo3::pymodule]
mod _native {
    #[pymodule_export]
    use crate::{
        edit::{Edit, Model},
        files::{Source, export, import},
        meshing::{compare, earthworks, extract, section, signed_distances},
        picture::{Picture, draw},
        rays::cast,
        snapshot::Snapshot,
        world::World,
    };

    #[pymodule_init]
    fn init(_module: &pyo3::Bound<'_, pyo3::types::PyModule>) -> pyo3::PyResult<()> {
        crate::call::catch_warnings();
        Ok(())
    }
}
