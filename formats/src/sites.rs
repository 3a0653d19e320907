//! Files of sites, and the models that they name.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use budwood_world::{Edit, Model, Sites};

use crate::error::{Error, Problem, Result};
use crate::input;
use crate::{Format, Import};

/// Reads a file of sites, as [`Sites::from_json`] does.
pub fn read_sites(path: impl AsRef<Path>) -> crate::Result<Sites> {
    let read = |path| -> Result<_> {
        Ok(Sites::from_json(&input::read_up_to(path, input::MAX_LIST_BYTES)?)?)
    };
    read(path.as_ref()).map_err(|cause| cause.in_file(path.as_ref()))
}

/// Adds sites whose models are paths of `.glb` or `.gltf` files, from `folder`. Each model is voxelised
/// once, 256 voxels long, and kept in the world under its file's name.
///
/// A path such as `/models/gate.glb` that leads nowhere is also tried under `folder`, as a web server
/// would. A model that cannot be loaded is logged as a warning, and its sites show the octahedron.
pub fn add_sites(edit: &mut Edit, sites: &Sites, folder: &Path) -> budwood_world::Result<()> {
    let mut names = HashMap::new();
    for site in sites.iter() {
        let mut own = site.clone();
        if let Some(path) = &site.model {
            own.model = names
                .entry(path)
                .or_insert_with(|| {
                    let warn = |error: &Error| {
                        log::warn!("{:?} shows an octahedron: {error}", site.name())
                    };
                    add_model(edit, &locate(path, folder)).inspect_err(warn).ok()
                })
                .clone();
        }
        edit.add_site(own)?;
    }
    Ok(())
}

fn locate(path: &str, folder: &Path) -> PathBuf {
    let plain = folder.join(path);
    let served = folder.join(path.trim_start_matches('/'));
    if !plain.exists() && served.exists() { served } else { plain }
}

fn add_model(edit: &mut Edit, path: &Path) -> crate::Result<String> {
    if !matches!(Format::of(path), Some(Format::Glb | Format::Gltf)) {
        let problem = "a site's model must be a .glb or .gltf file";
        return Err(Problem::Unsupported(problem.into()).in_file(path));
    }
    let world = Import::new(path).blocky(true).into_world()?;
    let mut add = || -> Result<_> {
        let model = Model::from_snapshot(&world.stored(), world.palette())?;
        if model.roles().is_empty() {
            return Err(Problem::Unsupported("it gives no voxel".into()));
        }
        Ok(edit.add_site_model(&path.file_name().unwrap_or_default().to_string_lossy(), model)?)
    };
    add().map_err(|cause| cause.in_file(path))
}
