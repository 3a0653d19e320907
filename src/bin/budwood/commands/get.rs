//! `budwood get`.

use budwood::glam::I64Vec3;
use budwood::world::{Json, World};

use crate::failure::Result;
use crate::place::{PlaceUnits, VoxelPlace};
use crate::source::SourceArgs;
use crate::terminal;

const EXAMPLES: &str = "\
Examples:
  budwood get isle.bud 0,12,0 -5,0,3
  budwood get castle.vox 4,0,-1
  budwood get valley.bud 600125.5,5199970,412 --units map
  budwood get village.bud 3,64,-2 --data";

/// Print the material id of each voxel, one to a line
///
/// Air is 0. In a generated world it generates what it needs, and saves none of that.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct GetArgs {
    #[command(flatten)]
    source: SourceArgs,
    /// The voxels
    #[arg(value_name = "X,Y,Z", required = true, value_parser = VoxelPlace::of)]
    positions: Vec<VoxelPlace>,
    /// What the positions measure
    #[arg(long, value_enum, default_value_t)]
    units: PlaceUnits,
    /// Print the data on each voxel instead, as a JSON object of its keys
    #[arg(long)]
    data: bool,
}

impl GetArgs {
    pub(crate) fn run(self) -> Result {
        self.positions.iter().try_for_each(|at| at.check(self.units, "<X,Y,Z>"))?;
        let mut world = self.source.open()?;
        let map = self.units.map_of(&world)?;
        let mut lines = Vec::new();
        for at in &self.positions {
            let at = at.voxel(map.as_ref())?;
            lines.push(if self.data {
                data_object(&world, at)?
            } else {
                world.get(at)?.get().to_string()
            });
        }
        terminal::print_lines(lines)
    }
}

fn data_object(world: &World, at: I64Vec3) -> Result<String> {
    let mut members = Vec::new();
    for datum in world.data_at(at) {
        let datum = datum?;
        members.push(format!("{}:{}", Json::of(&datum.key)?, datum.value));
    }
    Ok(format!("{{{}}}", members.join(",")))
}
