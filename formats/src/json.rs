//! Reading and writing a JSON document. `budwood-world` defines its text.

use std::path::Path;

use budwood_octree::Region;
use budwood_world::World;
use budwood_world::backend::decode_text;

use crate::error::Result;
use crate::{Format, input};

pub(crate) fn read(path: &Path) -> Result<World> {
    Ok(World::from_json(&decode_text(&input::read(path, Format::Json)?)?)?)
}

/// Nothing is generated, since the document names its generator.
pub(crate) fn export(world: &mut World, region: Option<Region>) -> Result<String> {
    Ok(match region {
        Some(region) => World::from_pack(&world.pack(region)?)?.to_json()?,
        None => world.to_json()?,
    })
}
