//! What is inside a pack.
//!
//! ```text
//! │ length │ header, as JSON │ length │ materials │ tree │ tree of what is erased │ catalog │
//! ```

use std::collections::BTreeSet;
use std::io::{BufRead, Read};

use budwood_octree::{Conflict, Digest, MaterialId, Snapshot, Store, Voxel};
use serde::{Deserialize, Serialize};

use crate::command::{Command, commands, to_lines};
use crate::document::Catalog;
use crate::error::{Error, Result};
use crate::generate::Provenance;
use crate::pack::{Pack, invalid};
use crate::palette::{MATERIAL_BYTES, Material, Palette, decode_materials, encode_materials};

/// Neither the header nor the materials can be longer than a full palette.
const LONGEST_PART: usize = (MaterialId::MAX.get() as usize + 1) * MATERIAL_BYTES;

type Materials = Vec<(MaterialId, Material)>;

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Header {
    pub(crate) generator: Option<Provenance>,
    /// Whether it holds changes, air included, rather than content.
    pub(crate) is_difference: bool,
    /// The digest of the one world that the difference may be applied to.
    pub(crate) base: Option<[u8; 32]>,
}

/// What a pack holds.
pub(crate) struct Unpacked {
    pub(crate) header: Header,
    pub(crate) materials: Materials,
    /// Of a difference: unset where nothing is written.
    pub(crate) voxels: Snapshot,
    /// Of a difference: air where voxels become unset again, and unset elsewhere.
    pub(crate) erased: Snapshot,
    /// Its palette has only the pack's materials.
    pub(crate) catalog: Catalog,
    /// Of a difference: the looks that materials which both worlds have are to take on.
    pub(crate) restyles: Vec<Command>,
    /// Of a world with layers: the commands that make them, for a new world to take in place of
    /// the voxels.
    pub(crate) layers: Vec<Command>,
}

impl Pack {
    /// Whether it holds changes, air included, rather than content.
    pub fn is_difference(&self) -> Result<bool> {
        self.open().map(|(header, ..)| header.is_difference)
    }

    /// Packs content, which a merge lays over a world.
    pub(crate) fn of_content(
        store: &mut Store,
        generator: Option<Provenance>,
        catalog: (&Catalog, &[Command]),
        voxels: &Snapshot,
    ) -> Result<Self> {
        let header = Header { generator, is_difference: false, base: None };
        Self::new(&header, catalog, voxels, &store.empty(Voxel::UNSET))
    }

    /// Packs the change from `before` to `after`.
    pub(crate) fn of_difference(
        store: &mut Store,
        generator: Option<Provenance>,
        base: Option<Digest>,
        catalog: (&Catalog, &[Command]),
        [before, after]: [&Snapshot; 2],
    ) -> Result<Self> {
        let (unset, air) = (store.empty(Voxel::UNSET), store.empty(Voxel::AIR));
        let mut edit = store.edit(&unset)?;
        edit.keep_in_memory();
        edit.replay(before, after, Conflict::Overwrite)?;
        let voxels = edit.snapshot()?;
        // On air, only what the change erases comes out unset.
        edit.reset(&air)?;
        edit.replay(before, after, Conflict::Overwrite)?;
        edit.remap(|voxel| if voxel == Voxel::UNSET { Voxel::AIR } else { Voxel::UNSET })?;
        let erased = edit.finish()?;
        Self::new(
            &Header { generator, is_difference: true, base: base.map(Digest::to_bytes) },
            catalog,
            &voxels,
            &erased,
        )
    }

    fn new(
        header: &Header,
        (catalog, commands): (&Catalog, &[Command]),
        voxels: &Snapshot,
        erased: &Snapshot,
    ) -> Result<Self> {
        let mut needed = Vec::new();
        for command in commands {
            if let &Command::Restyle { id, .. } = command {
                needed.push(id);
            } else if let Command::OnLayer { command, .. } = command
                && let Command::Patch(pack) = &**command
            {
                needed.extend(pack.describe()?.1.into_iter().map(|(id, _)| id));
            }
        }
        let others = header.generator.iter().flat_map(Provenance::materials).chain(needed);
        let materials = materials_of(voxels, &catalog.palette, others.chain(catalog.materials()))?;
        let parts =
            [serde_json::to_vec(header).map_err(invalid)?, encode_materials(materials.into_iter())];
        Self::seal(|frame| {
            for part in parts {
                if part.len() > LONGEST_PART {
                    return Err(invalid(format!(
                        "the generator's settings are longer than {LONGEST_PART} bytes"
                    )));
                }
                frame.write_all(&(part.len() as u32).to_le_bytes())?;
                frame.write_all(&part)?;
            }
            voxels.encode::<Error>(&mut *frame)?;
            erased.encode::<Error>(&mut *frame)?;
            frame.write_all(&catalog.to_lines())?;
            Ok(frame.write_all(&to_lines(commands))?)
        })
    }

    /// The generator and the materials, without the voxels.
    pub(crate) fn describe(&self) -> Result<(Option<Provenance>, Materials)> {
        self.open().map(|(header, materials, _)| (header.generator, materials))
    }

    fn open(&self) -> Result<(Header, Materials, impl BufRead)> {
        let mut frame = self.content();
        let header = serde_json::from_slice(&read_part(&mut frame)?).map_err(invalid)?;
        Ok((header, decode_materials(&read_part(&mut frame)?).map_err(invalid)?, frame))
    }

    pub(crate) fn unpack(&self, store: &mut Store) -> Result<Unpacked> {
        let (header, materials, mut frame) = self.open()?;
        let (voxels, erased) = (store.decode(&mut frame)?, store.decode(&mut frame)?);

        let palette = Palette::from_materials(materials.iter().copied());
        materials_of(&voxels, &palette, header.generator.iter().flat_map(Provenance::materials))?;
        let (mut catalog, mut restyles, mut layers) =
            (Catalog::of(palette.clone()), Vec::new(), Vec::new());
        for line in commands(frame) {
            match line.map_err(invalid)?.1 {
                restyle @ Command::Restyle { .. } => restyles.push(restyle),
                layer @ (Command::Layer { .. } | Command::OnLayer { .. }) => layers.push(layer),
                other => catalog.perform(&other).map_err(invalid)?,
            }
        }
        let background = if header.is_difference || header.generator.is_some() {
            Voxel::UNSET
        } else {
            Voxel::AIR
        };
        if (voxels.background(), erased.background()) != (background, Voxel::UNSET) {
            return Err(invalid("a tree has the wrong background"));
        }
        // The palette decides what is ground, not the bits in the stream.
        let mut edit = store.edit(&voxels)?;
        edit.keep_in_memory();
        edit.remap(|voxel| {
            voxel.material().and_then(|id| palette.voxel(id).ok()).unwrap_or(background)
        })?;
        Ok(Unpacked {
            header,
            materials,
            voxels: edit.finish()?,
            erased,
            catalog,
            restyles,
            layers,
        })
    }
}

/// The materials that a tree uses, and some others, in order of id.
pub(crate) fn materials_of(
    voxels: &Snapshot,
    palette: &Palette,
    others: impl IntoIterator<Item = MaterialId>,
) -> Result<Materials> {
    let used = voxels
        .distinct_voxels()?
        .into_iter()
        .filter(|voxel| voxel.is_visible())
        .filter_map(Voxel::material);
    let ids: BTreeSet<_> = used.chain(others).collect();
    ids.into_iter()
        .map(|id| Ok((id, *palette.get(id).ok_or(Error::UnknownMaterial(id))?)))
        .collect()
}

fn read_part(frame: &mut impl Read) -> Result<Vec<u8>> {
    let mut length = [0; 4];
    frame.read_exact(&mut length).map_err(invalid)?;
    let length = u32::from_le_bytes(length) as usize;
    if length > LONGEST_PART {
        return Err(invalid(format!(
            "a part claims {length} bytes, over the limit of {LONGEST_PART}"
        )));
    }
    let mut part = vec![0; length];
    frame.read_exact(&mut part).map_err(invalid)?;
    Ok(part)
}
