//! Opening what a command reads: a world, or a file that can be imported.

use std::path::{Path, PathBuf};

use budwood::formats::{Format, Import};
use budwood::glam::I64Vec3;
use budwood::world::World;

use crate::failure::{About, Failure, Result};
use crate::{terminal, values};

/// Something to read, which is never changed.
#[derive(clap::Args)]
pub(crate) struct Source {
    /// A world (.bud), or a file to import in memory (.vox, .npy, .budpack)
    #[arg(value_name = "SOURCE")]
    pub(crate) path: PathBuf,
    #[command(flatten)]
    flags: ImportFlags,
}

/// How a file is imported.
#[derive(clap::Args, Default, PartialEq)]
pub(crate) struct ImportFlags {
    /// Where the imported file's origin goes [default: 0,0,0]
    #[arg(long, value_name = "X,Y,Z", value_parser = values::coordinate)]
    at: Option<I64Vec3>,
}

impl From<PathBuf> for Source {
    fn from(path: PathBuf) -> Self {
        Self { path, flags: ImportFlags::default() }
    }
}

impl Source {
    pub(crate) fn open(&self) -> Result<World> {
        if Format::of(&self.path).is_some() {
            Ok(self.flags.import(&self.path).into_world()?)
        } else if self.flags == ImportFlags::default() {
            World::open_read_only(&self.path).about(&self.path)
        } else {
            let path = self.path.display();
            Err(Failure::usage(format!(
                "--at moves an imported file, and {path} is read as a world"
            )))
        }
    }
}

impl ImportFlags {
    pub(crate) fn import(&self, file: &Path) -> Import<'static> {
        let import = Import::new(file).at(self.at.unwrap_or_default());
        import.on_progress(terminal::progress_bar("importing"))
    }
}

/// Refuses a name for a new world under which [`Source`] would read it as something else.
pub(crate) fn check_world_name(path: &Path) -> Result {
    match Format::of(path) {
        None => Ok(()),
        Some(_) => {
            Err("that is the extension of another format: end a world's name in .bud").about(path)
        }
    }
}
