//! Writing a schematic of either kind into a world.

use std::path::Path;

use budwood_octree::Region;
use budwood_octree::backend::check_interrupt;
use budwood_world::Edit;

use super::library::BlockLibrary;
use super::nbt::{Limits, Nbt, unzip_file};
use super::sponge::Cuboid;
use super::{litematic, sponge};
use crate::error::Result;
use crate::format::Format;
use crate::input;
use crate::progress::Progress;
use crate::settings::ImportSettings;

/// A gibibyte holds the most blocks at three bytes each.
const LIMITS: Limits = Limits { bytes: 1 << 30, values: 1 << 23 };

/// Writes the schematic at `path` into `edit`.
pub(crate) fn import(
    path: &Path,
    format: Format,
    settings: &ImportSettings,
    edit: &mut Edit,
    progress: &mut Progress,
) -> Result<()> {
    let mut library = BlockLibrary::new(settings)?;
    let cuboids = read(path, format)?;
    library.define(cuboids.iter().map(|cuboid| &cuboid.blocks), edit)?;
    let total = cuboids.iter().map(|cuboid| cuboid.size.element_product() as u64).sum();
    for Cuboid { min, size, blocks } in cuboids.into_iter().filter(|it| it.size.min_element() > 0) {
        check_interrupt()?;
        let min = settings.at.saturating_add(min);
        let region = Region::new(min, min.saturating_add(size.as_i64vec3()))?;
        edit.write_solid(region, &library.material_ids(blocks))?;
        progress.advance(size.element_product() as u64, total);
    }
    library.report(path);
    Ok(())
}

fn read(path: &Path, format: Format) -> Result<Vec<Cuboid>> {
    let bytes = unzip_file(input::read_up_to(path, LIMITS.bytes)?, LIMITS)?;
    let nbt = Nbt::check(&bytes, LIMITS)?;
    match format {
        Format::Litematic => litematic::read(nbt),
        _ => sponge::read(nbt).map(Vec::from_iter),
    }
}
