//! `budwood import`.

use std::path::PathBuf;

use budwood::world::World;

use crate::failure::{About, Result};
use crate::source::{ImportFlags, check_world_name};

const EXAMPLES: &str = "\
Examples:
  budwood import town.bud castle.vox
  budwood import town.bud scan.npy --at -512,0,-512";

/// Add a file's voxels to a world
///
/// The file's air erases nothing, and materials that the world already has are reused.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Import {
    /// The world (.bud), which is created if it is missing
    world: PathBuf,
    /// A MagicaVoxel scene (.vox), a 3-D NumPy array of material ids (.npy), or a pack (.budpack)
    file: PathBuf,
    #[command(flatten)]
    flags: ImportFlags,
}

impl Import {
    pub(crate) fn run(self) -> Result {
        if self.world.exists() {
            let mut world = World::open(&self.world).about(&self.world)?;
            self.flags.import(&self.file).add_to(&mut world)?;
            Ok(world.close()?)
        } else {
            // The world's file comes last, so that a failed import leaves none.
            check_world_name(&self.world)?;
            Ok(self.flags.import(&self.file).into_world()?.save_as(&self.world)?)
        }
    }
}
