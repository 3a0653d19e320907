//! `budwood get`.

use budwood::glam::I64Vec3;

use crate::failure::Result;
use crate::source::SourceArgs;
use crate::{terminal, values};

const EXAMPLES: &str = "\
Examples:
  budwood get isle.bud 0,12,0 -5,0,3
  budwood get castle.vox 4,0,-1";

/// Print the material id of each voxel, one to a line
///
/// Air is 0. In a generated world it generates what it needs, and saves none of that.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct GetArgs {
    #[command(flatten)]
    source: SourceArgs,
    /// The voxels
    #[arg(value_name = "X,Y,Z", required = true, value_parser = values::coordinate)]
    positions: Vec<I64Vec3>,
}

impl GetArgs {
    pub(crate) fn run(self) -> Result {
        let mut world = self.source.open()?;
        let materials = self.positions.iter().map(|&at| Ok(world.get(at)?.get()));
        terminal::print_lines(materials.collect::<Result<Vec<_>>>()?)
    }
}
