//! An unpacked brick, for editing: each distinct voxel, with a mask of where it lies.
//!
//! Painting a shape is then a few bitwise operations for each material, however many voxels it covers.

use smallvec::SmallVec;

use super::crossings::Crossings;
use crate::crossing::Crossing;
use crate::space::Direction;
use crate::voxel::Voxel;

#[derive(Clone, Debug)]
pub(crate) struct Brick {
    /// Each distinct voxel with its mask. The masks are never zero, never overlap, and together
    /// cover all 64 voxels.
    masks: SmallVec<[(Voxel, u64); 8]>,
    crossings: Option<Box<Crossings>>,
}

impl Brick {
    #[inline]
    pub(crate) fn uniform(voxel: Voxel) -> Self {
        let mut masks = SmallVec::new();
        masks.push((voxel, u64::MAX));
        Self { masks, crossings: None }
    }

    /// A brick of masks that do not overlap and cover everything. Voxels may repeat.
    #[inline]
    pub(crate) fn from_masks(masks: impl IntoIterator<Item = (Voxel, u64)>) -> Self {
        let mut brick = Self { masks: SmallVec::new(), crossings: None };
        for (voxel, mask) in masks {
            brick.add(voxel, mask);
        }
        brick
    }

    #[inline]
    pub(crate) fn masks(&self) -> &[(Voxel, u64)] {
        &self.masks
    }

    #[inline]
    pub(crate) fn into_masks(self) -> impl Iterator<Item = (Voxel, u64)> {
        self.masks.into_iter()
    }

    /// The voxel at bit `index`, with all the places where it lies.
    #[inline]
    pub(crate) fn mask_with(&self, index: u32) -> (Voxel, u64) {
        let found = self.masks.iter().find(|(_, mask)| mask >> index & 1 == 1);
        *found.expect("the masks cover every voxel")
    }

    /// Sets the voxels of `mask` to blocks, and tells whether anything changed.
    #[inline]
    pub(crate) fn paint(&mut self, voxel: Voxel, mask: u64) -> bool {
        let had_crossings = self.owners() & mask != 0;
        if had_crossings {
            Direction::ALL.into_iter().for_each(|direction| self.remove_crossings(direction, mask));
        }
        self.recolor(voxel, mask) || had_crossings
    }

    /// Sets the voxels of `mask` but leaves their crossings, and tells whether any changed.
    #[inline]
    pub(crate) fn recolor(&mut self, voxel: Voxel, mask: u64) -> bool {
        let mut changed = 0;
        let mut emptied = false;
        for (other, place) in self.masks.as_mut_slice() {
            let lost = if *other == voxel { 0 } else { *place & mask };
            *place ^= lost;
            changed |= lost;
            emptied |= *place == 0;
        }
        if emptied {
            self.masks.retain(|(_, place)| *place != 0);
        }
        self.add(voxel, changed);
        changed != 0
    }

    /// The voxels that are ground.
    #[inline]
    pub(crate) fn ground(&self) -> u64 {
        self.masks
            .iter()
            .filter(|(voxel, _)| voxel.is_ground())
            .fold(0, |all, (_, mask)| all | mask)
    }

    /// The voxels that have a stored crossing.
    #[inline]
    pub(crate) fn owners(&self) -> u64 {
        self.crossings.as_ref().map_or(0, |crossings| crossings.owners())
    }

    /// The crossing stored with the voxel at bit `index`.
    #[inline]
    pub(crate) fn crossing(&self, index: u32, direction: Direction) -> Option<Crossing> {
        self.crossings.as_ref()?.get(index, direction)
    }

    /// The crossings stored with the voxel at bit `index`, by direction.
    #[inline]
    pub(crate) fn crossings_of(&self, index: u32) -> [Option<Crossing>; 6] {
        Direction::ALL.map(|direction| self.crossing(index, direction))
    }

    #[inline]
    pub(crate) fn set_crossing(&mut self, index: u32, direction: Direction, crossing: Crossing) {
        if crossing == Crossing::of_block(direction) {
            self.remove_crossings(direction, 1 << index);
        } else {
            self.crossings.get_or_insert_with(Crossings::none).insert(index, direction, crossing);
        }
    }

    /// Gives the voxel at bit `index` the crossings of the voxel at bit `from` of `other`.
    pub(crate) fn copy_crossings(&mut self, index: u32, other: &Self, from: u32) {
        for direction in Direction::ALL {
            if let Some(crossing) = other.crossing(from, direction) {
                self.set_crossing(index, direction, crossing);
            }
        }
    }

    #[inline]
    pub(crate) fn remove_crossings(&mut self, direction: Direction, voxels: u64) {
        if let Some(crossings) = &mut self.crossings {
            crossings.remove(direction, voxels);
        }
    }

    /// Drops the crossings that do not lead out of ground, and gives those that are left.
    #[inline]
    pub(super) fn prune_crossings(&mut self) -> Option<&Crossings> {
        let mut crossings = self.crossings.take()?;
        crossings.prune(self.ground());
        (crossings.owners() != 0).then(|| &**self.crossings.insert(crossings))
    }

    /// Adds voxels that the brick does not cover yet.
    #[inline]
    pub(super) fn add(&mut self, voxel: Voxel, mask: u64) {
        if let Some((_, place)) = self.masks.iter_mut().find(|(other, _)| *other == voxel) {
            *place |= mask;
        } else if mask != 0 {
            self.masks.push((voxel, mask));
        }
    }

    /// Puts the highest voxel first, so that equal bricks pack to equal words.
    #[inline]
    pub(super) fn sort(&mut self) {
        self.masks.sort_unstable_by_key(|&(voxel, _)| std::cmp::Reverse(voxel));
    }
}
