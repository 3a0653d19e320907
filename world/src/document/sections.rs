//! The document, and its sections in the world file.

use budwood_octree::{Contents, Record, Snapshot, Store, Voxel};

use super::catalog::Catalog;
use super::content::{Content, Trees};
use super::history::History;
use super::stack::LayerStack;
use super::version1;
use crate::error::{Error, Result};
use crate::generate::Provenance;

const VOXELS_SECTION: u32 = 1;
const GENERATOR_SECTION: u32 = 3;
pub(crate) const HISTORY_SECTION: u32 = 4;
const CATALOG_SECTION: u32 = 8;
const LAYERS_SECTION: u32 = 9;

/// One state of all that commands change, with its layers laid on each other.
#[derive(Clone, Debug)]
pub(crate) struct Document {
    pub(crate) content: Content,
    pub(crate) stack: LayerStack,
}

/// What a file holds.
pub(crate) struct Opened {
    pub(crate) document: Document,
    pub(crate) generator: Option<Provenance>,
    /// `None` while it is just as the file has it, and has not been read.
    pub(crate) history: Option<History>,
}

impl Document {
    /// Lays the layers on each other, starting from an `earlier` stack.
    pub(crate) fn new(store: &mut Store, content: Content, earlier: &LayerStack) -> Result<Self> {
        Ok(Self { stack: earlier.updated(store, &content)?, content })
    }

    /// A document with the base layer alone.
    pub(crate) fn plain(catalog: Catalog, voxels: Snapshot) -> Self {
        let content = Content::new(catalog, voxels.clone());
        Self { stack: LayerStack::restored(&content, vec![voxels]), content }
    }

    /// The overlay of the visible layers. In a generated world, unset wherever nothing was written.
    pub(crate) fn voxels(&self) -> &Snapshot {
        self.stack.overlay()
    }

    /// Reads a file that has just been opened.
    pub(crate) fn open(store: &mut Store) -> Result<Opened> {
        let generator = read(store, GENERATOR_SECTION)?.map(|it| serde_json::from_slice(&it.bytes));
        let generator =
            generator.transpose().map_err(|error| Error::malformed("generator", error))?;
        let background = if generator.is_some() { Voxel::UNSET } else { Voxel::AIR };
        let voxels = read(store, VOXELS_SECTION)?.and_then(|mut contents| contents.trees.pop());
        let voxels = voxels.filter(|voxels| voxels.background() == background);
        let voxels = voxels.ok_or_else(|| {
            Error::malformed("voxels", "it is missing, or has the wrong background")
        })?;

        // The sections tell the version, since a commit that only an octree made raises the head's.
        let Some(catalog) = Self::saved_catalog(store)? else {
            let history = store.section(HISTORY_SECTION).cloned();
            let (content, history) = version1::open(store, voxels, history)?;
            let document = Self::new(store, content, &LayerStack::default())?;
            return Ok(Opened { document, generator, history });
        };
        if catalog.layers.is_plain() {
            return Ok(Opened { document: Self::plain(catalog, voxels), generator, history: None });
        }
        let mut trees = read(store, LAYERS_SECTION)?.unwrap_or_default().trees;
        let overlays = trees.split_off(trees.len() / 2);
        if overlays.len() != trees.len() || overlays.iter().any(|it| it.background() != background)
        {
            return Err(Error::malformed("layers", "its overlays do not fit its trees"));
        }
        let content = Content { trees: catalog.layers.with_trees(trees, background)?, catalog };
        let document = Self { stack: LayerStack::restored(&content, overlays), content };
        Ok(Opened { document, generator, history: None })
    }

    /// The catalog that the store was last handed, with its tables unread. `None` if there is none of
    /// this version.
    pub(crate) fn saved_catalog(store: &Store) -> Result<Option<Catalog>> {
        let file_bytes = store.file_bytes()?.unwrap_or(u64::MAX);
        store.section(CATALOG_SECTION).map(|record| Catalog::open(record, file_bytes)).transpose()
    }

    /// Whether the store has been handed a document of this version.
    pub(crate) fn is_staged(store: &Store) -> bool {
        store.section(CATALOG_SECTION).is_some()
    }

    /// Hands the store what differs from the catalog that it was last handed, for its next commit.
    pub(crate) fn stage(&self, store: &mut Store, staged: &Catalog) -> Result<()> {
        let Content { catalog, trees } = &self.content;
        let directory = catalog.to_record(store.section(CATALOG_SECTION).map(|it| (staged, it)))?;
        store.set_section(CATALOG_SECTION, Some(directory));
        let layers = (!catalog.layers.is_plain()).then(|| self.layer_trees(trees));
        store.set_section(LAYERS_SECTION, layers);
        store.set_section(VOXELS_SECTION, Some(record_of([self.voxels()].into_iter())));
        version1::SECTIONS.into_iter().for_each(|kind| store.set_section(kind, None));
        Ok(())
    }

    /// Hands the store the world's generator.
    pub(crate) fn stage_generator(store: &mut Store, generator: &Provenance) -> Result<()> {
        let bytes =
            serde_json::to_vec(generator).map_err(|error| Error::malformed("generator", error))?;
        store.set_section(
            GENERATOR_SECTION,
            Some(Record::new(Contents { bytes, ..Contents::default() })),
        );
        Ok(())
    }

    fn layer_trees(&self, trees: &Trees) -> Record {
        record_of(trees.values().chain(self.stack.overlays()))
    }
}

fn record_of<'a>(trees: impl Iterator<Item = &'a Snapshot>) -> Record {
    Record::new(Contents { trees: trees.cloned().collect(), ..Contents::default() })
}

fn read(store: &mut Store, kind: u32) -> Result<Option<Contents>> {
    Ok(store.section(kind).cloned().map(|record| store.read(&record)).transpose()?)
}
