//! Litematica's schematics: named boxes, each with a palette and tightly packed indices.

use std::collections::BTreeMap;

use fastnbt::borrow::LongArray;
use glam::{I64Vec3, IVec3};
use serde::Deserialize;

use super::array::{BlockArray, PackedIndices};
use super::nbt::Nbt;
use super::sponge::{Cuboid, MAX_BLOCKS};
use super::state::BlockState;
use crate::error::{Problem, Result, check_limit};
use crate::text::quote;

/// The first version with the names of Minecraft 1.13.
const FIRST_VERSION: i32 = 5;
const MIN_INDEX_BITS: usize = 2;
const MAX_REGIONS: u64 = 1 << 16;

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Litematic<'a> {
    version: i32,
    #[serde(default)]
    minecraft_data_version: i32,
    #[serde(borrow)]
    regions: BTreeMap<String, RegionNbt<'a>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct RegionNbt<'a> {
    /// The corner that was chosen first.
    position: Vector,
    /// It is negative along an axis on which the box runs down from there.
    size: Vector,
    block_state_palette: Vec<BlockState>,
    #[serde(borrow)]
    block_states: LongArray<'a>,
}

#[derive(Clone, Copy, Deserialize)]
struct Vector {
    x: i32,
    y: i32,
    z: i32,
}

impl From<Vector> for I64Vec3 {
    fn from(Vector { x, y, z }: Vector) -> Self {
        IVec3::new(x, y, z).into()
    }
}

/// The boxes, in order of name.
pub(super) fn read(nbt: Nbt) -> Result<Vec<Cuboid>> {
    let Litematic { version, minecraft_data_version, regions } = nbt.parse()?;
    if version < FIRST_VERSION {
        return Err(Problem::Unsupported(format!(
            "it has version {version}, from before Minecraft 1.13, which is not supported"
        )));
    }
    check_limit("regions", regions.len() as u128, MAX_REGIONS)?;
    let volume = |it: &RegionNbt| {
        I64Vec3::from(it.size)
            .to_array()
            .map(|side| u128::from(side.unsigned_abs()))
            .iter()
            .product::<u128>()
    };
    check_limit("blocks", regions.values().map(volume).sum(), MAX_BLOCKS)?;
    let decode = |(name, region): (String, RegionNbt)| {
        let within =
            |cause: Problem| cause.within(format_args!("region {}", quote(name.as_bytes())));
        region.decode(minecraft_data_version).map_err(within)
    };
    regions.into_iter().filter(|(_, region)| volume(region) > 0).map(decode).collect()
}

impl RegionNbt<'_> {
    fn decode(self, data_version: i32) -> Result<Cuboid> {
        let signed = I64Vec3::from(self.size);
        let min = I64Vec3::from(self.position) + (signed + 1).min(I64Vec3::ZERO);
        let size = signed.abs().as_usizevec3();
        let palette = self.block_state_palette;
        let mut indices = PackedIndices::new(
            self.block_states,
            size.element_product(),
            palette.len(),
            MIN_INDEX_BITS,
        )?;
        Ok(Cuboid {
            min,
            size,
            blocks: BlockArray::read(palette, size, data_version, || Ok(indices.next_index()))?,
        })
    }
}
