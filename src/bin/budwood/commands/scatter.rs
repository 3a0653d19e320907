//! `budwood scatter`.

use std::path::PathBuf;

use budwood::world::{self, Orientation, Placing, World};

use crate::failure::{Failure, FileContext, Result};
use crate::label::label;
use crate::source::ImportFlags;
use crate::{terminal, values};

const EXAMPLES: &str = "\
Examples:
  budwood scatter isle.bud oak.vox fir.vox --box -500,0,-500,500,200,500 --cell 24
  budwood scatter isle.bud rock.glb --resolution 12 --box 0,-64,0,900,300,900 --cell 40 --instance";

/// Scatter turned copies of models over the ground
///
/// Each cell of a grid gets one of the files, on its highest ground, unless that is under water or
/// outside the box. A copy may reach out of the box.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES, mut_arg("at", |at| at.hide(true)))]
pub(crate) struct ScatterArgs {
    /// The world (.bud)
    world: PathBuf,
    /// Worlds, or any files that `import` reads
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
    /// Where copies may stand
    #[arg(long = "box", value_name = values::BOX, value_parser = values::bounds)]
    bounds: values::BoxArg,
    /// The width of the grid's cells
    #[arg(long, value_name = "VOXELS", value_parser = clap::value_parser!(i64).range(1..=1 << 32))]
    cell: i64,
    /// Chooses the places, the files and the turns
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Stand them at multiples of this power of two, so that stamps on level ground share storage
    #[arg(long, value_name = "VOXELS", default_value_t = 1)]
    align: i64,
    /// Draw them by reference, and write no voxel
    #[arg(long)]
    instance: bool,
    #[command(flatten)]
    flags: ImportFlags,
}

impl ScatterArgs {
    pub(crate) fn run(self) -> Result {
        if self.flags.at.is_some() {
            return Err(Failure::usage("--at is not for scatter: --box says where copies go"));
        }
        let scatter = world::Scatter::new(self.cell, self.seed)?.with_alignment(self.align);
        let scatter = scatter.map_err(|error| Failure::usage(error.to_string()))?;
        let mut world = World::open(&self.world).in_file(&self.world)?;
        let models =
            self.files.iter().map(|file| self.flags.model(file)).collect::<Result<Vec<_>>>()?;
        let region = self.bounds.region()?;
        let sites = terminal::while_busy("finding the ground", || world.scatter(&scatter, region));
        let mut shares = vec![Vec::new(); models.len()];
        for (at, mut candidate) in sites.in_file(&self.world)? {
            let share = &mut shares[candidate.random.below(models.len())];
            share.push((at, Orientation::ALL[candidate.random.below(8)]));
        }
        if shares.iter().all(Vec::is_empty) {
            log::warn!("nothing was placed: no cell has dry ground whose top is in the box");
        }

        let placing = if self.instance { Placing::Instance } else { Placing::Stamp };
        let mut edit = world.edit()?;
        edit.set_label(label("scatter", self.files.iter().map(PathBuf::as_path)));
        for ((model, share), file) in models.iter().zip(&shares).zip(&self.files) {
            terminal::while_busy("placing", || model.place(&mut edit, share, placing))
                .in_file(file)?;
        }
        edit.finish()?;
        Ok(world.close()?)
    }
}
