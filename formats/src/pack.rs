//! Reading and writing a pack. `budwood-world` defines its bytes.

use std::path::Path;

use budwood_octree::Region;
use budwood_world::{Edit, Pack, World};
use glam::I64Vec3;

use crate::error::{Problem, Result};
use crate::{Format, input};

/// Reads a `.budpack` file, and verifies its checksum.
pub fn read_pack(path: impl AsRef<Path>) -> crate::Result<Pack> {
    read(path.as_ref()).map_err(|cause| cause.in_file(path.as_ref()))
}

pub(crate) fn read(path: &Path) -> Result<Pack> {
    Ok(Pack::from_bytes(input::read(path, Format::Pack)?)?)
}

/// Content is pasted whole. A difference is merged, and so erases too.
pub(crate) fn import(pack: &Pack, at: I64Vec3, edit: &mut Edit) -> Result<()> {
    match (pack.is_difference()?, at) {
        (false, _) => Ok(edit.paste(&World::from_pack(pack)?, at)?),
        (true, I64Vec3::ZERO) => Ok(edit.merge_pack(pack)?),
        (true, _) => Err(Problem::Unsupported("a difference cannot be moved".into())),
    }
}

/// Packs what is stored in a box, or what has changed since a revision. Nothing is generated,
/// since a pack names its generator.
pub(crate) fn export(
    world: &mut World,
    region: Option<Region>,
    since: Option<u64>,
) -> Result<Pack> {
    match (region, since) {
        (region, None) => Ok(world.pack(region.unwrap_or(Region::ALL))?),
        (None, Some(revision)) => Ok(world.pack_since(revision)?),
        (Some(_), Some(_)) => {
            Err(Problem::Unsupported("a difference cannot be cut to a box".into()))
        }
    }
}
