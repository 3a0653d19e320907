//! `budwood import`.

use std::path::PathBuf;

use budwood::world::World;

use crate::failure::{FileContext, Result};
use crate::source::{ImportFlags, check_world_name};

const EXAMPLES: &str = "\
Examples:
  budwood import town.bud castle.vox
  budwood import town.bud scan.npy --at -512,0,-512
  budwood import part.bud bracket.stl --resolution 512 --up z
  budwood import hills.bud N44W072.hgt --voxel-size 30";

/// Add a file's voxels to a world
///
/// The file's air erases nothing, and materials that the world already has are reused.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct ImportArgs {
    /// The world (.bud), which is created if it is missing
    world: PathBuf,
    /// A mesh (.glb .gltf .obj .stl .ply), a heightmap (.png .tif .hgt .r16 .raw, 2-D .npy), voxels
    /// (.vox .binvox, 3-D .npy), Hermite data or distances (.npz), a pack (.budpack) or a
    /// document (.json)
    file: PathBuf,
    #[command(flatten)]
    flags: ImportFlags,
}

impl ImportArgs {
    pub(crate) fn run(self) -> Result {
        let import = self.flags.import(&self.file)?;
        if self.world.exists() {
            let mut world = World::open(&self.world).in_file(&self.world)?;
            import.add_to(&mut world)?;
            Ok(world.close()?)
        } else {
            check_world_name(&self.world)?;
            Ok(import.into_file(&self.world)?)
        }
    }
}
