//! `budwood place`.

use std::path::PathBuf;

use budwood::world::{Orientation, Placing, World};

use crate::failure::{FileContext, Result};
use crate::label::label;
use crate::source::ImportFlags;

const EXAMPLES: &str = "\
Examples:
  budwood place isle.bud tower.vox --at 120,0,-40 --on-ground
  budwood place isle.bud statue.glb --resolution 48 --at 0,30,0 --turn 2 --instance";

/// Put a model in a world, by its bottom centre
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
#[command(mut_arg("at", |at| at.required(true).help("Where the model's bottom centre goes").help_heading(None)))]
pub(crate) struct PlaceArgs {
    /// The world (.bud)
    world: PathBuf,
    /// A world, or any file that `import` reads
    file: PathBuf,
    /// Stand it on the ground that is nearest below or around --at, or else above
    #[arg(long)]
    on_ground: bool,
    /// Quarter turns about the vertical; 4 to 7 mirror x first
    #[arg(long, value_name = "0..7", default_value_t = 0)]
    #[arg(value_parser = clap::value_parser!(u8).range(0..8))]
    turn: u8,
    /// Draw it by reference, and write no voxel
    #[arg(long)]
    instance: bool,
    #[command(flatten)]
    flags: ImportFlags,
}

impl PlaceArgs {
    pub(crate) fn run(mut self) -> Result {
        let mut world = World::open(&self.world).in_file(&self.world)?;
        let mut at = self.flags.at.take().unwrap_or_default();
        let model = self.flags.model(&self.file)?;
        if self.on_ground {
            let missing =
                || format!("there is no ground above or below {},{},{}", at.x, at.y, at.z);
            at = world
                .ground_at(at)
                .in_file(&self.world)?
                .ok_or_else(missing)
                .in_file(&self.world)?;
        }
        let placing = if self.instance { Placing::Instance } else { Placing::Stamp };
        let mut edit = world.edit()?;
        edit.set_label(label("place", [self.file.as_path()]));
        model
            .place(&mut edit, &[(at, Orientation::new(self.turn)?)], placing)
            .in_file(&self.file)?;
        edit.finish()?;
        Ok(world.close()?)
    }
}
