//! The parts that the bodies of packs of every version are made of.

use std::io::{BufRead, Read, Write};
use std::num::NonZero;

use budwood_octree::backend::{decode_tree, encode_tree};
use budwood_octree::{MaterialId, Snapshot, Store, Voxel};
use serde::{Deserialize, Serialize};

use super::difference::Delta;
use crate::command::{Command, commands};
use crate::error::{Error, Result};
use crate::generate::Provenance;
use crate::pack::invalid;
use crate::palette::{MATERIAL_BYTES, Palette, decode_materials, encode_materials};
use crate::storage::trees::unsaved;

/// Neither the header nor the materials can be longer than a full palette.
const MAX_PART_BYTES: usize = (MaterialId::MAX.get() as usize + 1) * MATERIAL_BYTES;

/// What a pack holds, as JSON.
#[derive(Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct PackHeader {
    pub(super) generator: Option<Provenance>,
    /// Whether it holds changes, air included, rather than content.
    pub(super) is_difference: bool,
    /// The digest of the one world that the difference may be applied to.
    pub(super) base: Option<[u8; 32]>,
    /// The digest that the difference leads to.
    #[serde(default)]
    pub(super) result: Option<[u8; 32]>,
    /// The layer of each tree, or in a difference of each pair of trees.
    #[serde(default)]
    pub(super) layers: Vec<u64>,
    /// How many pairs of lines at the end are swaps.
    #[serde(default)]
    pub(super) swaps: usize,
    /// How many tickets follow the trees.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) tickets: Option<NonZero<usize>>,
}

impl PackHeader {
    pub(super) fn read(input: &mut impl Read) -> Result<Self> {
        serde_json::from_slice(&read_part(input)?).map_err(invalid)
    }

    /// Writes it, and the materials that follow it.
    pub(super) fn write(&self, palette: &Palette, out: &mut dyn Write) -> Result<()> {
        let header = serde_json::to_vec(self).map_err(invalid)?;
        if header.len() > MAX_PART_BYTES {
            return Err(invalid(format!(
                "the generator's settings are longer than {MAX_PART_BYTES} bytes"
            )));
        }
        for part in [header, encode_materials(palette.materials())] {
            out.write_all(&(part.len() as u32).to_le_bytes())?;
            out.write_all(&part)?;
        }
        Ok(())
    }

    /// What the base layer has where nothing was written.
    pub(super) fn background(&self) -> Voxel {
        if self.generator.is_some() { Voxel::UNSET } else { Voxel::AIR }
    }
}

pub(super) fn read_palette(input: &mut impl Read) -> Result<Palette> {
    decode_materials(&read_part(input)?).map(Palette::from_materials).map_err(invalid)
}

/// A tree all of whose voxels fit the palette.
pub(super) fn read_tree(
    store: &mut Store,
    input: &mut impl Read,
    palette: &Palette,
    background: Voxel,
) -> Result<Snapshot> {
    let tree = decode_tree(store, input)?;
    if tree.background() != background {
        return Err(invalid("a tree has the wrong background"));
    }
    // The palette decides what is ground, not the bits in the stream.
    let fitting = |voxel: Voxel| voxel.material().map_or(Ok(background), |id| palette.voxel(id));
    let mut fits = true;
    for voxel in tree.distinct_voxels()? {
        fits &= fitting(voxel)? == voxel;
    }
    if fits {
        Ok(tree)
    } else {
        unsaved(store, &tree, |edit| edit.remap(|it| fitting(it).unwrap_or(background)))
    }
}

impl Delta {
    pub(super) fn read(
        store: &mut Store,
        input: &mut impl Read,
        palette: &Palette,
    ) -> Result<Self> {
        let written = read_tree(store, input, palette, Voxel::UNSET)?;
        let erased = read_tree(store, input, &Palette::from_materials([]), Voxel::UNSET)?;
        Ok(Self { written, erased })
    }

    pub(super) fn write(&self, out: &mut dyn Write) -> Result<()> {
        encode_tree::<Error>(&self.written, &mut *out)?;
        encode_tree::<Error>(&self.erased, out)
    }
}

/// The lines with which a body ends.
pub(super) fn read_commands(input: impl BufRead) -> Result<Vec<Command>> {
    commands(input).map(|line| line.map(|(_, command)| command).map_err(invalid)).collect()
}

fn read_part(input: &mut impl Read) -> Result<Vec<u8>> {
    let mut length = [0; 4];
    input.read_exact(&mut length).map_err(invalid)?;
    let length = u32::from_le_bytes(length) as usize;
    if length > MAX_PART_BYTES {
        return Err(invalid(format!(
            "a part claims {length} bytes, over the limit of {MAX_PART_BYTES}"
        )));
    }
    let mut part = vec![0; length];
    input.read_exact(&mut part).map_err(invalid)?;
    Ok(part)
}
