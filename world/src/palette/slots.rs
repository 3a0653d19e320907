//! The table of materials.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use budwood_octree::{MaterialId, Voxel};
use hashbrown::HashMap;

use super::color::Color;
use super::linked::Linked;
use super::look::Look;
use super::material::{Hint, Material};
use super::range::Range;
use crate::error::{Error, Result};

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
/// No slot is ever freed, or changes between ground and open, not even by undo. So an
/// id means the same in every state of the history.
#[derive(Clone, Debug)]
pub struct Palette {
    slots: Arc<Vec<Option<Material>>>,
    pub(super) ranges: Arc<BTreeMap<String, Range>>,
    pub(crate) linked: Arc<Linked>,
    /// By id, up to the last material that is made of blocks.
    pub(super) looks: Arc<Vec<Option<Arc<Look>>>>,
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
        let mut palette = Self {
            slots: Arc::default(),
            ranges: Arc::default(),
            linked: Arc::default(),
            looks: Arc::default(),
            revision: 0,
        };
        materials.into_iter().for_each(|(id, material)| palette.put(id, material));
        palette
    }

    /// The material with this id. Air has none.
    #[inline]
    pub fn get(&self, id: MaterialId) -> Option<&Material> {
        self.slots.get(usize::from(id.get()))?.as_ref()
    }

    /// Every material, in order of id.
    pub fn iter(&self) -> impl Iterator<Item = (MaterialId, &Material)> {
        ids().zip(self.slots.iter().skip(1)).filter_map(|(id, slot)| Some((id, slot.as_ref()?)))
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
        self.iter().count()
    }

    /// How many have none.
    pub fn free(&self) -> usize {
        usize::from(MaterialId::MAX.get()) - self.used()
    }

    /// The colour of each id up to the highest in use, from 0. Air and free slots are black.
    pub fn colors(&self) -> Vec<Color> {
        let color =
            |slot: &Option<Material>| slot.map_or(Color::from_srgb([0; 3]), |it| it.color());
        self.slots.iter().map(color).collect()
    }

    /// The hint of each of those ids, or `None` if no material has one.
    pub fn hints(&self) -> Option<Vec<Option<Hint>>> {
        let hints: Vec<_> = self.slots.iter().map(|slot| slot.and_then(|it| it.hint())).collect();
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
        self.put(id, material);
        Ok(())
    }

    pub(crate) fn ranges(&self) -> &BTreeMap<String, Range> {
        &self.ranges
    }

    pub(super) fn name_range(&mut self, key: &str, range: Range) {
        Arc::make_mut(&mut self.ranges).insert(key.into(), range);
        self.revise();
    }

    /// The id of an equal material, or else the first free slot, now holding this one.
    pub(crate) fn add(&mut self, material: Material) -> Result<MaterialId> {
        self.find(material).map_or_else(|| self.put_in_free_slot(material), Ok)
    }

    fn put_in_free_slot(&mut self, material: Material) -> Result<MaterialId> {
        let id = ids().find(|&id| self.get(id).is_none()).ok_or(Error::PaletteFull)?;
        self.put(id, material);
        Ok(id)
    }

    /// Defines a slot that is free, or that holds the same material already.
    pub(crate) fn define(&mut self, id: MaterialId, material: Material) -> Result<()> {
        match self.get(id) {
            None if id != MaterialId::AIR => self.put(id, material),
            Some(other) if *other == material => {}
            _ => return Err(Error::MaterialTaken(id)),
        }
        Ok(())
    }

    /// Gives a free slot a colour of its own, for data that has ids and nothing else.
    pub(crate) fn ensure(&mut self, id: MaterialId) {
        if id != MaterialId::AIR && self.get(id).is_none() {
            // Steps of unrelated sizes keep neighbouring ids far apart in colour.
            let channel = |step: u32| (60 + u32::from(id.get()) * step % 173) as u8;
            self.put(id, Material::new(Color::from_srgb([107, 67, 41].map(channel))));
        }
    }

    /// Takes in another world's materials. Each keeps its id where it can, so that voxels need no
    /// rewriting; otherwise it goes to an equal material, or to a free slot. With `reuses`, an equal
    /// material comes before a free slot of its own id.
    pub(crate) fn take_in(
        &mut self,
        materials: &[(MaterialId, Material)],
        reuses: bool,
    ) -> Result<Remapping> {
        let mut displaced = Vec::new();
        for &(id, material) in materials {
            let is_elsewhere = reuses && self.get(id).is_none() && self.find(material).is_some();
            if is_elsewhere || self.define(id, material).is_err() {
                displaced.push((id, material));
            }
        }
        let moved = displaced.into_iter().map(|(id, material)| Ok((id, self.add(material)?)));
        Ok(Remapping { moved: moved.collect::<Result<_>>()?, palette: self.clone() })
    }

    fn find(&self, material: Material) -> Option<MaterialId> {
        self.iter().find(|(_, other)| **other == material).map(|(id, _)| id)
    }

    /// Has every material of blocks follow the blocksets as they are now.
    pub(super) fn redraw_blocks(&mut self) {
        let slots = self.slots.clone();
        for (id, slot) in ids().zip(slots.iter().skip(1)) {
            slot.filter(|it| it.blocks.is_some()).into_iter().for_each(|it| self.put(id, it));
        }
        self.revise();
    }

    fn put(&mut self, id: MaterialId, mut material: Material) {
        let (slots, index) = (Arc::make_mut(&mut self.slots), usize::from(id.get()));
        if let Some(contents) = material.blocks {
            let (looks, look) = (Arc::make_mut(&mut self.looks), self.linked.look_of(contents));
            material = look.material(contents).unwrap_or(material);
            looks.resize(looks.len().max(index + 1), None);
            looks[index] = Some(look.into());
        }
        slots.resize(slots.len().max(index + 1), None);
        slots[index] = Some(material);
        self.revise();
    }

    fn revise(&mut self) {
        static REVISIONS: AtomicU64 = AtomicU64::new(1);
        self.revision = REVISIONS.fetch_add(1, Ordering::Relaxed);
    }
}

/// Every id but air's.
fn ids() -> impl Iterator<Item = MaterialId> {
    (1..).map_while(|number| MaterialId::new(number).ok())
}

/// From another world's voxels to this one's.
pub(crate) struct Remapping {
    moved: HashMap<MaterialId, MaterialId>,
    palette: Palette,
}

impl Remapping {
    pub(crate) fn is_identity(&self) -> bool {
        self.moved.is_empty()
    }

    pub(crate) fn voxel(&self, voxel: Voxel) -> Voxel {
        let id = voxel.material().map(|id| self.moved.get(&id).copied().unwrap_or(id));
        id.and_then(|id| self.palette.voxel(id).ok()).unwrap_or(voxel)
    }
}
