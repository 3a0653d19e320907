//! The JSON form as a file. Its text is `budwood-world`'s business.

use std::path::Path;

use budwood_octree::Region;
use budwood_world::World;

use crate::error::{Problem, Result};
use crate::{Format, input};

pub(crate) fn read(path: &Path) -> Result<World> {
    Ok(World::from_json(&text(input::read(path, Format::Json)?)?)?)
}

/// Nothing is generated, since the document names its generator.
pub(crate) fn export(world: &mut World, region: Option<Region>) -> Result<String> {
    Ok(match region {
        Some(region) => World::from_pack(&world.pack(region)?)?.to_json()?,
        None => world.to_json()?,
    })
}

/// UTF-8, without its byte-order mark.
pub(crate) fn text(bytes: Vec<u8>) -> Result<String> {
    if bytes.starts_with(&[0xFF, 0xFE]) || bytes.starts_with(&[0xFE, 0xFF]) {
        return Err(Problem::Invalid("the text is UTF-16: save it as UTF-8".into()));
    }
    let mut text = String::from_utf8(bytes).map_err(|error| {
        Problem::malformed(error.utf8_error().valid_up_to(), "the text is not UTF-8")
    })?;
    text.drain(..text.len() - text.trim_start_matches('\u{FEFF}').len());
    Ok(text)
}
