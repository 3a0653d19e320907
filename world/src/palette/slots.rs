//! The table of materials.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};

use budwood_octree::{MaterialId, Voxel};
use imbl::{OrdMap, OrdSet};
use xxhash_rust::xxh3::xxh3_64;

use super::blockset::Blockset;
use super::color::Color;
use super::linked::Linked;
use super::material::{Hint, Material};
use super::paged::Paged;
use super::range::Range;
use super::stored::encode_materials;
use crate::block::CellBlocks;
use crate::error::{Error, Result};
use crate::storage::lazy::Lazy;
use crate::storage::table::Table;

/// Materials 1 to 15 of every world. Their definitions are saved with it, like any other's.
const PREDEFINED: [([u8; 3], Option<Hint>); 15] = [
    ([0x7f, 0x7f, 0x7f], None), // stone
    ([0x7a, 0x55, 0x38], None), // soil
    ([0x5f, 0x96, 0x3c], None), // grass
    ([0xd9, 0xc5, 0x8c], None), // sand
    ([0xf0, 0xf3, 0xf7], None), // snow
    ([0x9c, 0x6f, 0x3e], None), // wood
    ([0x37, 0x6b, 0x2f], None), // leaves
    ([0xa5, 0x4a, 0x38], None), // brick
    ([0x2b, 0x6f, 0x9e], Some(Hint::Water { alpha: 0.25, attenuation: 0.08 })),
    ([0xcf, 0xe6, 0xee], Some(Hint::Glass { alpha: 0.2, ior: 1.5, attenuation: 0.02 })),
    ([0xb9, 0xbe, 0xc4], Some(Hint::Metal { metalness: 1.0, roughness: 0.35 })), // steel
    ([0xf2, 0xc2, 0x4e], Some(Hint::Metal { metalness: 1.0, roughness: 0.2 })),  // gold
    ([0xff, 0xd9, 0x9a], Some(Hint::Emissive { strength: 4.0 })),                // lamp
    ([0xe6, 0xe0, 0xd3], None),                                                  // plaster
    ([0x26, 0x27, 0x2b], None),                                                  // coal
];

/// The materials of a world, by id, and the blocksets that some of them come from. It is cheap to clone.
///
/// Restyling never changes a slot between ground and open, and a slot is freed only once no state of the
/// history uses it. Only a difference pack can claim one for another material, in a step that undo reverts.
#[derive(Clone, Debug)]
pub struct Palette {
    pub(super) slots: Paged<Material>,
    /// Each slot under the hash of its material. It is built when an equal one is first looked for.
    index: OnceLock<OrdSet<(u64, MaterialId)>>,
    pub(super) ranges: Table<Range>,
    pub(super) linked: Arc<Lazy<Linked>>,
    revision: u64,
}

impl Default for Palette {
    /// The 15 predefined materials.
    fn default() -> Self {
        let material = |(color, hint): ([u8; 3], Option<Hint>)| {
            hint.into_iter().fold(Material::new(Color::from_srgb(color)), Material::with_hint)
        };
        Self::from_materials((1..).map(MaterialId::from_u8).zip(PREDEFINED.map(material)))
    }
}

impl Palette {
    pub(crate) fn from_materials(
        materials: impl IntoIterator<Item = (MaterialId, Material)>,
    ) -> Self {
        Self::open(materials, Table::default(), || Ok(OrdMap::new()))
    }

    /// A saved palette, whose blocksets are read when a block is first needed.
    pub(crate) fn open(
        materials: impl IntoIterator<Item = (MaterialId, Material)>,
        ranges: Table<Range>,
        read_sets: impl Fn() -> Result<OrdMap<String, Arc<Blockset>>> + Send + Sync + 'static,
    ) -> Self {
        let mut slots = Paged::default();
        materials.into_iter().for_each(|(id, material)| slots.set(id, Some(material)));
        let opened = slots.clone();
        let linked = Lazy::new(move || Ok(Linked::new(read_sets()?, block_slots(&opened)))).into();
        Self { slots, index: OnceLock::new(), ranges, linked, revision: next_revision() }
    }

    /// The material with this id. Air has none.
    #[inline]
    pub fn get(&self, id: MaterialId) -> Option<&Material> {
        self.slots.get(id)
    }

    /// Every material, in order of id.
    pub fn iter(&self) -> impl Iterator<Item = (MaterialId, &Material)> {
        self.slots.iter()
    }

    /// The voxel that holds this material, or an error if it is neither defined nor air.
    #[inline]
    pub fn voxel(&self, id: MaterialId) -> Result<Voxel> {
        match self.get(id) {
            Some(material) if material.is_ground() => Ok(Voxel::ground(id)),
            None if id != MaterialId::AIR => Err(Error::UnknownMaterial(id)),
            _ => Ok(Voxel::open(id)),
        }
    }

    /// A number that changes whenever the palette does. Within one process, palettes with equal
    /// revisions are equal.
    pub fn revision(&self) -> u64 {
        self.revision
    }

    /// How many slots have a material.
    pub fn used(&self) -> usize {
        self.slots.len()
    }

    /// The number of slots that have no material.
    pub fn free(&self) -> usize {
        usize::from(MaterialId::MAX.get()) - self.used()
    }

    /// The colour of each id up to the highest in use, from 0. Air and free slots are black.
    pub fn colors(&self) -> Vec<Color> {
        self.dense().map(|slot| slot.map_or(Color::from_srgb([0; 3]), Material::color)).collect()
    }

    /// The hint of each of those ids, or `None` if no material has one.
    pub fn hints(&self) -> Option<Vec<Option<Hint>>> {
        let hints: Vec<_> = self.dense().map(|slot| slot.and_then(Material::hint)).collect();
        hints.iter().any(Option::is_some).then_some(hints)
    }

    /// Gives a material another look. Fails if that would turn ground into water or glass, or back.
    pub fn restyle(&mut self, id: MaterialId, material: Material) -> Result<()> {
        let old = self.get(id).ok_or(Error::UnknownMaterial(id))?;
        if old.blocks != material.blocks {
            return Err(Error::RestyledBlock(id));
        } else if old.is_ground() != material.is_ground() {
            return Err(Error::OtherKind(id));
        }
        self.put(id, Some(material))
    }

    pub(crate) fn materials(&self) -> impl Iterator<Item = (MaterialId, Material)> {
        self.iter().map(|(id, &material)| (id, material))
    }

    /// A palette of its materials alone, with the predefined ones in the slots that it leaves free.
    pub(crate) fn over_predefined(&self) -> Self {
        Self::from_materials(Self::default().materials().chain(self.materials()))
    }

    pub(crate) fn ranges(&self) -> &Table<Range> {
        &self.ranges
    }

    /// The id of an equal material, or else the first free slot, now holding this one.
    pub(crate) fn add(&mut self, material: Material) -> Result<MaterialId> {
        if let Some(id) = self.equals(material).next() {
            return Ok(id);
        }
        let id = self.slots.vacant(MaterialId::AIR).next().ok_or(Error::PaletteFull)?;
        self.put(id, Some(material)).map(|()| id)
    }

    /// Defines a slot that is free, or that holds the same material already.
    pub(crate) fn define(&mut self, id: MaterialId, material: Material) -> Result<()> {
        match self.get(id) {
            None if id != MaterialId::AIR => self.put(id, Some(material)),
            Some(other) if *other == material => Ok(()),
            _ => Err(Error::MaterialTaken(id)),
        }
    }

    /// Gives a free slot a colour of its own, for data that has ids and nothing else.
    pub(crate) fn ensure(&mut self, id: MaterialId) {
        if id != MaterialId::AIR && self.get(id).is_none() {
            // Steps of unrelated sizes keep neighbouring ids far apart in colour.
            let channel = |step: u32| (60 + u32::from(id.get()) * step % 173) as u8;
            self.write_slot(id, Some(Material::new(Color::from_srgb([107, 67, 41].map(channel)))));
        }
    }

    /// Gives a slot a material of any kind. The caller must see to all that uses it.
    pub(crate) fn reassign(&mut self, id: MaterialId, material: Material) -> Result<()> {
        self.put(id, Some(material))
    }

    /// Whether any slot holds another kind of material than in an `earlier` palette.
    pub(crate) fn is_reassigned_since(&self, earlier: &Self) -> bool {
        let is_reassigned =
            |id| earlier.get(id).zip(self.get(id)).is_some_and(|(old, &new)| !old.can_become(new));
        self.changed_slots(earlier).any(is_reassigned)
    }

    /// Frees a slot, which nothing may use.
    pub(crate) fn release(&mut self, id: MaterialId) -> Result<()> {
        self.put(id, None)
    }

    /// The slots that hold this material, in order of id.
    pub(crate) fn equals(&self, material: Material) -> impl Iterator<Item = MaterialId> {
        let index =
            self.index.get_or_init(|| self.iter().map(|(id, &it)| (hash(it), id)).collect());
        let hash = hash(material);
        let alike = index.range((hash, MaterialId::AIR)..=(hash, MaterialId::MAX));
        alike.map(|&(_, id)| id).filter(move |&id| self.get(id) == Some(&material))
    }

    /// The slots that differ from an `earlier` palette's in any way, be it only the colour that blocks
    /// give them.
    pub(crate) fn changed_slots<'a>(
        &'a self,
        earlier: &'a Self,
    ) -> impl Iterator<Item = MaterialId> {
        let whole = |palette: &Self, id| {
            palette.get(id).map(|it| (it.color(), it.hint(), it.detail, it.is_passable, it.blocks))
        };
        self.slots
            .touched_since(&earlier.slots)
            .filter(move |&id| whole(self, id) != whole(earlier, id))
    }

    /// Fills or frees a slot. A material of blocks takes its colour and hint from them.
    pub(super) fn put(&mut self, id: MaterialId, mut material: Option<Material>) -> Result<()> {
        let old = self.get(id).and_then(Material::blocks);
        let new = material.as_ref().and_then(Material::blocks);
        if old.is_some() || new.is_some() {
            let mut linked = self.linked.get()?.clone();
            linked.set_slot(id, old, new);
            let drawn = linked.looks.get(id).zip(new).and_then(|(look, new)| look.material(new));
            material = drawn.or(material);
            self.set_linked(linked);
        }
        self.write_slot(id, material);
        Ok(())
    }

    pub(super) fn set_linked(&mut self, linked: Linked) {
        self.linked = Lazy::ready(linked).into();
        self.revise();
    }

    pub(super) fn revise(&mut self) {
        self.revision = next_revision();
    }

    fn write_slot(&mut self, id: MaterialId, material: Option<Material>) {
        if let Some(index) = self.index.get_mut() {
            if let Some(&old) = self.slots.get(id) {
                index.remove(&(hash(old), id));
            }
            index.extend(material.map(|new| (hash(new), id)));
        }
        self.slots.set(id, material);
        self.revise();
    }

    /// Every slot from air's to the highest in use.
    fn dense(&self) -> impl Iterator<Item = Option<&Material>> {
        let end = self.iter().last().map_or(0, |(id, _)| id.get() + 1);
        (0..end).map(|number| self.get(MaterialId::new(number).ok()?))
    }
}

/// The slots whose materials are made of blocks.
pub(super) fn block_slots(
    slots: &Paged<Material>,
) -> impl Iterator<Item = (MaterialId, CellBlocks)> {
    slots.iter().filter_map(|(id, material)| Some((id, material.blocks?)))
}

/// The same for equal materials.
fn hash(material: Material) -> u64 {
    match material.blocks {
        Some(blocks) => blocks.states().fold(0, |hash: u64, state| {
            hash.rotate_left(29) ^ state.key.get() << 8 ^ u64::from(state.stance.number())
        }),
        None => xxh3_64(&encode_materials([(MaterialId::AIR, material)].into_iter())),
    }
}

fn next_revision() -> u64 {
    static REVISIONS: AtomicU64 = AtomicU64::new(1);
    REVISIONS.fetch_add(1, Ordering::Relaxed)
}
