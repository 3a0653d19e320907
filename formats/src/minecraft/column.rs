//! One of Minecraft's chunks: a column of *sections*, each 16 blocks a side. It is called a column
//! here, since a chunk is something else in Budwood.

use fastnbt::borrow::LongArray;
use glam::{I64Vec2, USizeVec3};
use serde::Deserialize;
use serde::de::IgnoredAny;

use super::array::{BlockArray, PackedIndices};
use super::nbt::{Limits, Nbt};
use super::state::BlockState;
use crate::error::{Problem, Result, check_limit};

pub(super) const SECTION_SIDE: i64 = 16;
const SECTION_BLOCKS: usize = 4096;
pub(super) const LIMITS: Limits = Limits { bytes: 32 << 20, values: 1 << 20 };
/// A section's height is a byte.
const MAX_SECTIONS: u64 = 256;
/// The most bytes that a column's palettes keep, which is several hundred times the usual.
const MAX_PALETTE_BYTES: u64 = 2 << 20;
/// The first snapshot of 1.13 in which blocks have names, and not numbers.
const FIRST_DATA_VERSION: i32 = 1451;
const MIN_INDEX_BITS: usize = 4;

pub(super) struct Column {
    /// Its x and z, in sections, if it gives them.
    pub(super) position: Option<I64Vec2>,
    /// The sections that are not all air, by their heights in sections.
    pub(super) sections: Vec<(i8, BlockArray)>,
}

/// Until 1.18, all but the version lies in a compound `Level`, and more keys have capitals.
#[derive(Deserialize)]
struct ColumnNbt<'a, Inner> {
    #[serde(rename = "DataVersion")]
    data_version: Option<i32>,
    #[serde(rename = "Level")]
    level: Option<Inner>,
    #[serde(rename = "xPos")]
    x: Option<i32>,
    #[serde(rename = "zPos")]
    z: Option<i32>,
    #[serde(alias = "Status")]
    status: Option<&'a str>,
    #[serde(borrow)]
    below_zero_retrogen: Option<Retrogen<'a>>,
    #[serde(alias = "Sections", borrow)]
    sections: Option<Vec<SectionNbt<'a>>>,
}

/// The mark of a column from before 1.18 that is still to be deepened. Its status is then `empty`.
#[derive(Deserialize)]
struct Retrogen<'a> {
    target_status: &'a str,
}

#[derive(Deserialize)]
struct SectionNbt<'a> {
    #[serde(rename = "Y")]
    y: i8,
    #[serde(borrow)]
    block_states: Option<StatesNbt<'a>>,
    #[serde(rename = "Palette")]
    old_palette: Option<Vec<BlockState>>,
    #[serde(rename = "BlockStates", borrow)]
    old_data: Option<LongArray<'a>>,
}

#[derive(Deserialize)]
struct StatesNbt<'a> {
    palette: Vec<BlockState>,
    #[serde(borrow)]
    data: Option<LongArray<'a>>,
}

/// Reads a column's NBT. It is `None` if the game has not finished generating it.
pub(super) fn read(bytes: &[u8]) -> Result<Option<Column>> {
    let mut root: ColumnNbt<ColumnNbt<IgnoredAny>> = Nbt::check(bytes, LIMITS)?.parse()?;
    let data_version = root.data_version.unwrap_or(0);
    match root.level.take() {
        Some(_) if data_version < FIRST_DATA_VERSION => Err(Problem::Unsupported(
            "it is from before Minecraft 1.13, which is not supported: use Optimize World in a later release".into(),
        )),
        Some(level) => level.into_column(data_version),
        None => root.into_column(data_version),
    }
}

impl<Inner> ColumnNbt<'_, Inner> {
    fn into_column(self, data_version: i32) -> Result<Option<Column>> {
        if self.status.is_none() && self.sections.is_none() {
            return Err(Problem::Unsupported(
                "it has no blocks: the files with blocks are in the folder `region`, not `entities` or `poi`".into(),
            ));
        } else if !self.is_finished() {
            return Ok(None);
        }
        let stored = self.sections.unwrap_or_default();
        check_limit("sections", stored.len() as u128, MAX_SECTIONS)?;
        let mut sections = Vec::new();
        let mut palette_bytes = 0;
        for section in stored {
            let y = section.y;
            let blocks = section
                .into_blocks(data_version)
                .map_err(|it| it.within(format_args!("section {y}")))?;
            if let Some(blocks) = blocks.filter(|it| it.used().any(|(state, _)| !state.is_air())) {
                let sizes = blocks.palette.iter().map(|it| size_of_val(it) + it.as_str().len());
                palette_bytes += sizes.sum::<usize>() as u128;
                check_limit("bytes of block states", palette_bytes, MAX_PALETTE_BYTES)?;
                sections.push((y, blocks));
            }
        }
        let position = self.x.zip(self.z).map(|(x, z)| I64Vec2::new(x.into(), z.into()));
        Ok(Some(Column { position, sections }))
    }

    /// Some converters write no status, and what they write is finished.
    fn is_finished(&self) -> bool {
        let is_one_of =
            |status: &str, names: &[&str]| names.contains(&status.trim_start_matches("minecraft:"));
        let retrogen = self.below_zero_retrogen.as_ref();
        self.status.is_none_or(|it| is_one_of(it, &["full", "fullchunk", "postprocessed"]))
            || retrogen
                .is_some_and(|it| is_one_of(it.target_status, &["heightmaps", "spawn", "full"]))
    }
}

impl SectionNbt<'_> {
    /// A section that holds only light has no palette, or an empty one.
    fn into_blocks(self, data_version: i32) -> Result<Option<BlockArray>> {
        let old = self.old_palette.map(|palette| StatesNbt { palette, data: self.old_data });
        let states = self.block_states.or(old).filter(|it| !it.palette.is_empty());
        let Some(StatesNbt { palette, data }) = states else { return Ok(None) };
        if palette.len() == 1 {
            let counts = vec![SECTION_BLOCKS as u32];
            return Ok(Some(BlockArray { palette, counts, indices: Vec::new(), data_version }));
        }
        let data = data.ok_or_else(|| Problem::Invalid("it has a palette and no blocks".into()))?;
        let mut indices = PackedIndices::new(data, SECTION_BLOCKS, palette.len(), MIN_INDEX_BITS)?;
        let size = USizeVec3::splat(SECTION_SIDE as usize);
        BlockArray::read(palette, size, data_version, || Ok(indices.next_index())).map(Some)
    }
}
