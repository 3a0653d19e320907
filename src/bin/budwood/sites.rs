//! Adding a file of sites to a world.

use std::path::Path;

use budwood::formats::{add_sites, read_sites};
use budwood::world::World;

use crate::failure::{FileContext, Result};
use crate::label::label;
use crate::terminal;

/// Adds the sites of a file, as one step.
pub(crate) fn import(world: &mut World, file: &Path) -> Result {
    let sites = read_sites(file)?;
    let folder = file.parent().unwrap_or(Path::new(""));
    let mut edit = world.edit()?;
    edit.set_label(label("site import", [file]));
    terminal::while_busy("adding sites", || add_sites(&mut edit, &sites, folder)).in_file(file)?;
    Ok(edit.finish().map(drop)?)
}
