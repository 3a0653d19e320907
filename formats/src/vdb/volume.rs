//! What a grid's values become: the material id of each tile, and the content of each chunk.

use std::collections::BTreeSet;

use budwood_octree::{Chunk, MaterialId};
use budwood_world::Palette;
use glam::I64Vec3;

use super::level_set::{Window, not_a_number};
use super::topology::{LEAF_SIDE, LEAF_VOXELS, Slot};
use super::tree::{LeafBuffers, Tree};
use crate::chunks::DEFAULT_MATERIAL;
use crate::error::{Problem, Result};
use crate::pages::{Page, Pages, bits_where};

type LeafPage = Page<Vec<u16>>;

/// Either one grid, or a level set with the grid of its materials.
pub(super) struct Volume<'a> {
    /// Distances, which alone say where the ground is.
    pub(super) level_set: Option<Tree<'a>>,
    pub(super) values: Option<Values<'a>>,
    pub(super) is_smooth: bool,
    /// The voxel at which the grid's origin goes.
    pub(super) at: I64Vec3,
}

/// A grid whose active voxels count if they are above a threshold.
pub(super) struct Values<'a> {
    pub(super) tree: Tree<'a>,
    pub(super) threshold: f32,
    pub(super) are_ids: bool,
}

/// A cube's slot in the level set's tree, and in the other.
pub(super) type Slots = [Slot; 2];

/// What the world's palette says of each id.
pub(super) struct Kinds {
    is_defined: Vec<bool>,
    /// An id that is not yet defined will be ground.
    is_ground: Vec<bool>,
}

impl Kinds {
    pub(super) fn of(palette: &Palette) -> Self {
        let ids = usize::from(u16::MAX) + 1;
        let mut kinds = Self { is_defined: vec![false; ids], is_ground: vec![true; ids] };
        kinds.is_defined[0] = true;
        kinds.is_ground[0] = false;
        for (id, material) in palette.iter() {
            kinds.is_defined[usize::from(id.get())] = true;
            kinds.is_ground[usize::from(id.get())] = material.is_ground();
        }
        kinds
    }

    /// The id of a voxel beside a level set. One of the wrong kind for its side is not heeded.
    #[inline]
    fn beside(&self, is_inside: bool, id: u16) -> u16 {
        match self.is_ground[usize::from(id)] == is_inside {
            true => id,
            false => u16::from(is_inside) * DEFAULT_MATERIAL.get(),
        }
    }
}

impl<'a> Volume<'a> {
    pub(super) fn trees(&self) -> [Option<&Tree<'a>>; 2] {
        [self.level_set.as_ref(), self.values.as_ref().map(|values| &values.tree)]
    }

    pub(super) fn root_slots(&self, corner: I64Vec3) -> Slots {
        self.trees()
            .map(|tree| tree.map_or(Slot::Tile(0.0), |tree| tree.topology.root_slot(corner)))
    }

    #[inline]
    pub(super) fn within(&self, [distances, values]: Slots, index: usize) -> Slots {
        let [first, second] = self.trees();
        [
            first.map_or(distances, |tree| tree.topology.within(distances, index)),
            second.map_or(values, |tree| tree.topology.within(values, index)),
        ]
    }

    /// The id that fills the cube from `corner`, if that is a tile in both trees.
    #[inline]
    pub(super) fn tile(&self, slots: Slots, corner: I64Vec3, kinds: &Kinds) -> Result<Option<u16>> {
        let [Slot::Tile(distance), Slot::Tile(value)] = slots else { return Ok(None) };
        let id = self.values.as_ref().map_or(Ok(0), |values| values.id(value))?;
        match self.level_set {
            Some(_) if distance.is_nan() => Err(not_a_number(corner)),
            Some(_) => Ok(Some(kinds.beside(distance < 0.0, id))),
            None => Ok(Some(id)),
        }
    }

    /// Fills a chunk, unless it needs materials that the world lacks. Gives the ids of those.
    pub(super) fn fill(
        &self,
        chunk: &mut Chunk<MaterialId>,
        kinds: &Kinds,
    ) -> Result<BTreeSet<u16>> {
        let corner = chunk.region().min() - self.at;
        let mut window = self.level_set.as_ref().map(|tree| Window::new(tree, corner));
        let mut buffers = LeafBuffers::default();
        let mut missing = BTreeSet::new();
        let pages = Pages::<_, { LEAF_SIDE as u32 }>::gather(corner, |corner| {
            let signs = window.as_mut().map(|window| window.signs_at(corner)).transpose()?;
            // A resampled voxel at the surface may be nearest to a material from the other side.
            let suits = |index: usize, id: u16| {
                signs.is_none_or(|signs| {
                    kinds.is_ground[usize::from(id)] == is_inside(&signs, index)
                })
            };
            let values =
                self.values.as_ref().map(|values| values.page(corner, &mut buffers, suits));
            let mut page = values.unwrap_or(Ok(Page::Uniform(0)))?;
            if let Some(signs) = signs {
                page = beside(signs, page, kinds);
            }
            let ids = match &page {
                Page::Uniform(id) => std::slice::from_ref(id),
                Page::Ids(ids) => ids,
                Page::Mask(_) => &[],
            };
            missing.extend(ids.iter().filter(|&&id| !kinds.is_defined[usize::from(id)]));
            Ok(page)
        })?;
        if missing.is_empty() {
            pages.fill(chunk);
            if let Some(window) = window.as_mut().filter(|_| self.is_smooth) {
                window.add_crossings(self.at, chunk)?;
            }
        }
        Ok(missing)
    }
}

impl Values<'_> {
    /// Inactive values are NaN, which is above no threshold.
    #[inline]
    fn id(&self, value: f32) -> Result<u16> {
        match value > self.threshold {
            false => Ok(0),
            true if !self.are_ids => Ok(DEFAULT_MATERIAL.get()),
            true if is_id(value) => Ok(value as u16),
            true => Err(Problem::Invalid(format!(
                "it has the value {value}, and material ids run from 0 to {}",
                MaterialId::MAX.get()
            ))),
        }
    }

    fn page(
        &self,
        corner: I64Vec3,
        buffers: &mut LeafBuffers,
        suits: impl Fn(usize, u16) -> bool,
    ) -> Result<LeafPage> {
        let leaf = match self.tree.topology.leaf_slot(corner) {
            Slot::Tile(value) => return self.id(value).map(Page::Uniform),
            Slot::Child(leaf) => leaf,
        };
        let mut values = [0.0; LEAF_VOXELS];
        let suits = |index, value| self.id(value).ok().is_none_or(|id| suits(index, id));
        self.tree.leaf(leaf, corner, &mut values, buffers, suits)?;
        if !self.are_ids {
            let slabs = values.as_chunks().0;
            return Ok(page_of(std::array::from_fn(|x| {
                bits_where(&slabs[x], |it| it > self.threshold)
            })));
        }
        // These three passes have no branches, and so take less time than one that stops at an error.
        values
            .iter_mut()
            .for_each(|value| *value = if *value > self.threshold { *value } else { 0.0 });
        if !values.iter().fold(true, |all, &value| all & is_id(value)) {
            values.iter().try_for_each(|&value| self.id(value).map(drop))?;
        }
        Ok(Page::Ids(values.iter().map(|&value| whole_number(value)).collect()))
    }
}

#[inline]
fn is_id(value: f32) -> bool {
    (value >= 0.0) & (value <= f32::from(MaterialId::MAX.get()))
}

/// Adding 2^23 leaves a small whole number in the low bits. Unlike a cast, which saturates, it vectorises.
#[inline]
fn whole_number(value: f32) -> u16 {
    (value + 8_388_608.0).to_bits() as u16
}

fn page_of(mask: [u64; 8]) -> LeafPage {
    match mask {
        _ if mask == [0; 8] => Page::Uniform(0),
        _ if mask == [u64::MAX; 8] => Page::Uniform(DEFAULT_MATERIAL.get()),
        _ => Page::Mask(mask),
    }
}

/// The page of a level set's signs, with the materials that lie there.
fn beside(signs: [u64; 8], materials: LeafPage, kinds: &Kinds) -> LeafPage {
    let mut ids = match (page_of(signs), materials) {
        (page, Page::Uniform(0) | Page::Mask(_)) => return page,
        (Page::Uniform(own), Page::Uniform(id)) => {
            return Page::Uniform(kinds.beside(own != 0, id));
        }
        (_, Page::Uniform(id)) => vec![id; LEAF_VOXELS],
        (_, Page::Ids(ids)) => ids,
    };
    for (index, id) in ids.iter_mut().enumerate() {
        *id = kinds.beside(is_inside(&signs, index), *id);
    }
    Page::Ids(ids)
}

#[inline]
fn is_inside(signs: &[u64; 8], index: usize) -> bool {
    signs[index / 64] >> (index % 64) & 1 == 1
}
