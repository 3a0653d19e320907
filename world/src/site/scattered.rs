//! Sites that are made by a hash.

use budwood_octree::Region;
use glam::{I64Vec3, UVec3};

use super::cell::between;
use super::{Cell, Site, Sites};
use crate::error::{Error, Result};
use crate::id::InstanceId;
use crate::noise::random::{Random, hash};

/// One call may look at this many blocks.
const MAX_BLOCKS: f64 = (1 << 22) as f64;

const QUALITIES: [&str; 12] = [
    "ASHEN", "DROWNED", "FIRST", "HOLLOW", "INNER", "LAST", "LOWER", "OUTER", "PALE", "SEALED",
    "SILENT", "UPPER",
];
const PLACES: [&str; 12] = [
    "ARCHIVE", "ATRIUM", "BEACON", "CISTERN", "FOUNDRY", "GATE", "HARBOUR", "JUNCTION", "REACTOR",
    "RELAY", "SANCTUM", "VAULT",
];

impl Sites {
    /// One site in each block of `spacing` cells a side, from 8 to 2^32, of which those are kept whose
    /// anchors are centred in `region`. The region may touch 2^22 blocks.
    ///
    /// A site's id, cell, radii and label depend only on the seed and its block, so that regions which
    /// overlap agree. No two of their masks overlap.
    pub fn scattered(seed: u64, spacing: i64, region: Region) -> Result<Self> {
        if !(8..=1 << 32).contains(&spacing) {
            let problem = format!("the spacing is {spacing} cells, but must be from 8 to 2^32");
            return Err(Error::InvalidScatter(problem));
        }
        let block = |voxel| Cell::of(voxel).0.div_euclid(I64Vec3::splat(spacing));
        let first = block(region.min());
        let last = block(region.max() - 1);
        if (last - first + 1).as_dvec3().element_product() > MAX_BLOCKS {
            let problem = "the box has over 2^22 blocks: use a smaller box or a larger spacing";
            return Err(Error::InvalidScatter(problem.into()));
        }
        let mut sites = Self::default();
        for site in between(first, last).map(|block| site_in(block, seed, spacing)) {
            if region.contains(site.cell.center()) && site.validate().is_ok() {
                sites.put(site)?;
            }
        }
        Ok(sites)
    }
}

fn site_in(block: I64Vec3, seed: u64, spacing: i64) -> Site {
    let mut random = Random::new(hash(hash(seed, block.x, block.z), block.y, spacing));
    let radius = if random.chance(0.25) { UVec3::new(3, 2, 3) } else { UVec3::new(2, 1, 2) };
    let offset =
        radius.as_i64vec3().map(|it| it + random.below((spacing - 2 * it) as usize) as i64);
    let quality = QUALITIES[random.below(12)];
    let place = PLACES[random.below(12)];
    let label = format!("{quality} {place} {}", 1 + random.below(999));
    Site { radius, label, ..Site::new(random.bits() % InstanceId::LIMIT, block * spacing + offset) }
}
