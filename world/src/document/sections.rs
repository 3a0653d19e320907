//! The document, and its sections in the world file.

use std::collections::BTreeMap;

use budwood_octree::{Contents, Record, Snapshot, Store, Voxel};

use super::catalog::Catalog;
use crate::error::{Error, Result};
use crate::generate::Provenance;
use crate::id::LayerId;
use crate::palette::{Palette, decode_materials, encode_materials};

const VOXELS_SECTION: u32 = 1;
const PALETTE_SECTION: u32 = 2;
const GENERATOR_SECTION: u32 = 3;
pub(crate) const HISTORY_SECTION: u32 = 4;
pub(crate) const UNITS_SECTION: u32 = 5;
const CATALOG_SECTION: u32 = 6;
const LAYERS_SECTION: u32 = 7;

/// Each layer's own voxels, before its offset moves them.
pub(crate) type Trees = BTreeMap<LayerId, Snapshot>;

/// One state of all that commands change.
#[derive(Clone, Debug)]
pub(crate) struct Document {
    pub(crate) catalog: Catalog,
    pub(crate) trees: Trees,
    /// The overlay of the visible layers. In a generated world, unset wherever nothing was written.
    pub(crate) voxels: Snapshot,
}

impl Document {
    /// A document with the base layer alone.
    pub(crate) fn new(catalog: Catalog, voxels: Snapshot) -> Self {
        Self { catalog, trees: [(LayerId::BASE, voxels.clone())].into(), voxels }
    }

    /// Reads the document and its generator from a file that has just been opened.
    pub(crate) fn load(store: &mut Store) -> Result<(Self, Option<Provenance>)> {
        let mut read =
            |kind| store.section(kind).cloned().map(|record| store.read(&record)).transpose();
        let palette =
            read(PALETTE_SECTION)?.ok_or_else(|| Error::malformed("palette", "it is missing"))?;
        let palette = Palette::from_materials(
            decode_materials(&palette.bytes).map_err(|rule| Error::malformed("palette", rule))?,
        );
        let lines = read(CATALOG_SECTION)?.unwrap_or_default().bytes;
        let catalog = Catalog::from_lines(palette, &lines)
            .map_err(|error| Error::malformed("catalog", error))?;
        let generator = read(GENERATOR_SECTION)?
            .map(|contents| serde_json::from_slice(&contents.bytes))
            .transpose();
        let generator = generator.map_err(|error| Error::malformed("generator", error))?;
        let background = if generator.is_some() { Voxel::UNSET } else { Voxel::AIR };
        let voxels = read(VOXELS_SECTION)?.and_then(|mut contents| contents.trees.pop());
        let voxels = voxels.filter(|voxels| voxels.background() == background);
        let voxels = voxels.ok_or_else(|| {
            Error::malformed("voxels", "it is missing, or has the wrong background")
        })?;
        let mut document = Self::new(catalog, voxels);
        if !document.catalog.layers.is_plain() {
            let (trees, ids) =
                (read(LAYERS_SECTION)?.unwrap_or_default().trees, document.catalog.layers.ids());
            let backgrounds = [background].into_iter().chain(vec![Voxel::AIR; ids.len() - 1]);
            if !trees.iter().map(Snapshot::background).eq(backgrounds) {
                return Err(Error::malformed("layers", "its trees do not fit the catalog"));
            }
            document.trees = ids.zip(trees).collect();
        }
        Ok((document, generator))
    }

    /// Hands the store what differs from the state that it was last handed, for its next commit.
    pub(crate) fn stage(&self, store: &mut Store, staged: Option<&Self>) {
        let (catalog, staged) = (&self.catalog, staged.map(|staged| &staged.catalog));
        if staged.is_none_or(|staged| !catalog.has_same_lines(staged)) {
            let lines = Some(catalog.to_lines()).filter(|bytes| !bytes.is_empty());
            let record = |bytes| Record::new(Contents { bytes, ..Contents::default() });
            store.set_section(CATALOG_SECTION, lines.map(record));
        }
        if staged.is_none_or(|staged| staged.palette.revision() != catalog.palette.revision()) {
            let bytes =
                encode_materials(catalog.palette.iter().map(|(id, material)| (id, *material)));
            store.set_section(
                PALETTE_SECTION,
                Some(Record::new(Contents { bytes, ..Contents::default() })),
            );
        }
        let trees = self.trees.values().cloned().collect();
        let layers = (!catalog.layers.is_plain())
            .then(|| Record::new(Contents { trees, ..Contents::default() }));
        store.set_section(LAYERS_SECTION, layers);
        let trees = vec![self.voxels.clone()];
        store.set_section(
            VOXELS_SECTION,
            Some(Record::new(Contents { trees, ..Contents::default() })),
        );
    }

    /// Hands the store a new world's generator, which never changes.
    pub(crate) fn stage_generator(store: &mut Store, generator: &Provenance) -> Result<()> {
        let bytes =
            serde_json::to_vec(generator).map_err(|error| Error::malformed("generator", error))?;
        store.set_section(
            GENERATOR_SECTION,
            Some(Record::new(Contents { bytes, ..Contents::default() })),
        );
        Ok(())
    }
}
