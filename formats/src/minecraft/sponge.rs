//! Sponge schematics, which WorldEdit saves as `.schem`.
//!
//! The versions are specified at <https://github.com/SpongePowered/Schematic-Specification>. In 1 and 2
//! the root is the schematic. Version 3 wraps that in a compound, and gathers the blocks in another.

use std::collections::BTreeMap;

use fastnbt::borrow::{ByteArray, IntArray};
use glam::{I64Vec3, USizeVec3};
use serde::Deserialize;
use serde::de::IgnoredAny;

use super::array::{BlockArray, not_in_palette};
use super::nbt::Nbt;
use super::state::BlockState;
use crate::error::{Problem, Result, check_limit};

/// The most blocks in a schematic's boxes, air included.
pub(super) const MAX_BLOCKS: u64 = 1 << 28;
/// Indices need not be dense: some programs use the game's own numbers, of which there are about 30,000.
const MAX_INDEX: u64 = 1 << 20;

/// What tells the kinds of schematic apart.
#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Kind {
    schematic: Option<IgnoredAny>,
    materials: Option<IgnoredAny>,
    version: Option<IgnoredAny>,
}

#[derive(Deserialize)]
struct Wrapper<'a> {
    #[serde(rename = "Schematic", borrow)]
    schematic: Schematic<'a>,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Schematic<'a> {
    version: i32,
    #[serde(default)]
    data_version: i32,
    width: i16,
    height: i16,
    length: i16,
    #[serde(borrow)]
    offset: Option<IntArray<'a>>,
    #[serde(borrow)]
    blocks: Option<Blocks<'a>>,
    #[serde(borrow)]
    palette: Option<BTreeMap<&'a str, u32>>,
    #[serde(borrow)]
    block_data: Option<ByteArray<'a>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Blocks<'a> {
    #[serde(borrow)]
    palette: BTreeMap<&'a str, u32>,
    #[serde(borrow)]
    data: ByteArray<'a>,
}

/// A box of blocks, in the schematic's own coordinates.
pub(super) struct Cuboid {
    pub(super) min: I64Vec3,
    pub(super) size: USizeVec3,
    pub(super) blocks: BlockArray,
}

/// A schematic of only biomes or entities has no box.
pub(super) fn read(nbt: Nbt) -> Result<Option<Cuboid>> {
    let kind: Kind = nbt.parse()?;
    let schematic = match kind {
        Kind { schematic: Some(_), .. } => nbt.parse::<Wrapper>()?.schematic,
        Kind { materials: Some(_), version: None, .. } => {
            let problem =
                "it is an MCEdit schematic, from before Minecraft 1.13, which is not supported";
            return Err(Problem::Unsupported(problem.into()));
        }
        _ => nbt.parse()?,
    };
    let Schematic { version, data_version, width, height, length, .. } = schematic;
    let old =
        schematic.palette.zip(schematic.block_data).map(|(palette, data)| Blocks { palette, data });
    let blocks = match (version, schematic.blocks.or(old)) {
        (1..=3, Some(blocks)) => blocks,
        (3, None) => return Ok(None),
        (1 | 2, None) => {
            return Err(Problem::Invalid("it lacks its Palette or its BlockData".into()));
        }
        _ => {
            return Err(Problem::Unsupported(format!(
                "version {version} is not supported, only 1 to 3"
            )));
        }
    };
    let offset =
        schematic.offset.map_or(vec![0; 3], |it| it.iter().take(4).map(i64::from).collect());
    let min = <[i64; 3]>::try_from(offset)
        .map_err(|_| Problem::Invalid("its Offset is not three numbers".into()))?;
    let size =
        USizeVec3::from([width, height, length].map(|side| usize::from(side.cast_unsigned())));
    Ok(Some(Cuboid { min: min.into(), size, blocks: blocks.decode(size, data_version)? }))
}

impl Blocks<'_> {
    fn decode(self, size: USizeVec3, data_version: i32) -> Result<BlockArray> {
        let count = size.element_product();
        let mismatch = |fault| {
            Problem::Invalid(format!(
                "it has {fault} than the {} x {} x {} blocks that it claims",
                size.x, size.y, size.z
            ))
        };
        check_limit("blocks", count as u128, MAX_BLOCKS)?;
        if self.data.iter().take(count).count() < count {
            return Err(mismatch("fewer"));
        }

        let end = self.palette.values().max().map_or(0, |&last| last as usize + 1);
        check_limit("indices in a palette", end as u128, MAX_INDEX)?;
        let mut places = vec![None; end];
        let mut palette = Vec::new();
        for (text, index) in self.palette {
            if places[index as usize].replace(palette.len()).is_some() {
                return Err(Problem::Invalid(format!("two block states have the index {index}")));
            }
            palette.push(BlockState::parse(text).map_err(Problem::Invalid)?);
        }

        let mut bytes = self.data.iter().map(i8::cast_unsigned);
        let blocks = BlockArray::read(palette, size, data_version, || {
            let index = varint(&mut bytes).ok_or_else(|| mismatch("fewer"))?;
            places.get(index).copied().flatten().ok_or_else(|| not_in_palette(index))
        })?;
        if bytes.next().is_some() { Err(mismatch("more")) } else { Ok(blocks) }
    }
}

/// Seven bits a byte, lowest first, in at most five bytes.
#[inline]
fn varint(bytes: &mut impl Iterator<Item = u8>) -> Option<usize> {
    let mut value = 0;
    for shift in (0..35).step_by(7) {
        let byte = bytes.next()?;
        value |= usize::from(byte & 0x7F) << shift;
        if byte < 0x80 {
            return Some(value);
        }
    }
    None
}
