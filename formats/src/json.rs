//! The JSON form as a file. Its text is `budwood-world`'s business.

use std::fs;
use std::path::Path;

use budwood_octree::Region;
use budwood_world::World;

use crate::error::{Cause, Result, check_limit};

/// The most bytes in a JSON file.
const LONGEST: u64 = 1 << 31;

pub(crate) fn read(path: &Path) -> Result<World> {
    Ok(World::from_json(&read_text(path)?)?)
}

/// Nothing is generated, since the document names its generator.
pub(crate) fn export(world: &mut World, region: Option<Region>) -> Result<String> {
    Ok(match region {
        Some(region) => World::from_pack(&world.pack(region)?)?.to_json()?,
        None => world.to_json()?,
    })
}

/// A file of UTF-8, without its byte-order mark.
pub(crate) fn read_text(path: &Path) -> Result<String> {
    check_limit("bytes", fs::metadata(path)?.len().into(), LONGEST)?;
    let bytes = fs::read(path)?;
    if bytes.starts_with(&[0xFF, 0xFE]) || bytes.starts_with(&[0xFE, 0xFF]) {
        return Err(Cause::Invalid("the text is UTF-16: save it as UTF-8".into()));
    }
    let mut text = String::from_utf8(bytes).map_err(|error| {
        Cause::malformed(error.utf8_error().valid_up_to(), "the text is not UTF-8")
    })?;
    text.drain(..text.len() - text.trim_start_matches('\u{FEFF}').len());
    Ok(text)
}
