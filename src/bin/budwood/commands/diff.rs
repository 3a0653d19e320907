//! `budwood diff`.

use std::path::PathBuf;

use budwood::mesh::earthworks;
use budwood::octree::Region;
use budwood::world::World;
use serde::Serialize;

use crate::failure::Result;
use crate::source::SourceArgs;
use crate::terminal;
use crate::values::BoxArg;

const EXAMPLES: &str = "\
Examples:
  budwood diff town.bud backup.bud
  budwood diff old.npy new.npy --json";

/// A change in a generated world is measured if its box has at most this many voxels.
const MAX_GENERATED: u128 = 1 << 30;

/// Count the stored voxels that differ between two worlds, and measure cut and fill
///
/// It compares material ids and crossings, and exits with 0 either way. Cut is the ground that only
/// the first has, and fill that of only the second, in the units of the file that was imported.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct DiffArgs {
    /// A world (.bud), or a file to import in memory
    a: PathBuf,
    /// Another
    b: PathBuf,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct DiffReport {
    changed_voxels: u128,
    bounds: Option<BoxArg>,
    cut: Option<f64>,
    fill: Option<f64>,
}

impl DiffArgs {
    pub(crate) fn run(self) -> Result {
        let mut a = SourceArgs::from(self.a).open()?;
        let mut b = SourceArgs::from(self.b).open()?;
        let diff = a.stored().diff(&b.stored(), Region::ALL);
        let totals = terminal::while_busy("comparing", || diff.totals())?;
        let moved = match totals.bounds {
            Some(bounds) => {
                terminal::while_busy("measuring", || cut_and_fill([&mut a, &mut b], bounds))?
            }
            None => Some([0.0; 2]),
        };
        let bounds = totals.bounds.map(BoxArg::from);
        if self.json {
            let [cut, fill] = [0, 1].map(|nth| moved.map(|it| it[nth]));
            return terminal::print_json(&DiffReport {
                changed_voxels: totals.voxels,
                bounds,
                cut,
                fill,
            });
        }
        let place = bounds.map(|bounds| format!(", in the box {bounds}")).unwrap_or_default();
        let changed = format!("changed voxels: {}{place}", terminal::count(totals.voxels));
        let moved = moved.filter(|&it| it != [0.0; 2]);
        let moved = moved
            .map(|it| it.map(terminal::amount))
            .map(|[cut, fill]| format!("cut: {cut}, fill: {fill}"));
        terminal::print_lines([changed].into_iter().chain(moved))
    }
}

/// The volumes, unless the change is to generated ground that cannot be had.
fn cut_and_fill(mut worlds: [&mut World; 2], bounds: Region) -> Result<Option<[f64; 2]>> {
    let around = Region::clamped(bounds.min() - 1, bounds.max() + 1);
    // Around the change, only worlds of one recipe have the same ground.
    if worlds[0].recipe() != worlds[1].recipe() {
        return Ok(None);
    }
    for world in worlds.iter_mut().filter(|world| world.recipe().is_some()) {
        // This program may lack the generator, and the count of changes holds without it.
        if around.rounded_to_chunks().volume() > MAX_GENERATED || world.generate(around).is_err() {
            return Ok(None);
        }
    }
    let [a, b] = worlds;
    let voxel =
        a.source_units()?.or(b.source_units()?).map_or(1.0, |it| it.voxel_size().element_product());
    let moved = earthworks(&a.snapshot(), &b.snapshot())?;
    // Less than this is what rounding has left of sums that cancel.
    Ok(Some([moved.cut, moved.fill].map(|it| if it < 1e-6 { 0.0 } else { it * voxel })))
}
