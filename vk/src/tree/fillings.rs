//! All that building a tree needs of a palette: which open voxels are blocks, and which of those opaque.

use budwood_octree::Voxel;
use budwood_render::backend::{Filling, PaletteExt};
use budwood_world::Palette;

#[derive(Clone, Default)]
pub(super) struct Fillings {
    /// For each id that some palette has had: how its blocks fill a cell, if it is made of any.
    by_id: Vec<Option<Option<Filling>>>,
    revision: Option<u64>,
    /// Whether any is [`Filling::Partial`].
    pub(super) has_partial: bool,
    /// Whether any block blends its tiles with those of its neighbours.
    pub(super) has_blends: bool,
}

impl Fillings {
    pub(super) fn of(palette: &Palette) -> Self {
        let mut fillings = Self::default();
        fillings.follow(palette);
        fillings
    }

    /// Takes in a palette, and tells whether what was built before is still right.
    pub(super) fn follow(&mut self, palette: &Palette) -> bool {
        if self.revision.replace(palette.revision()) == Some(palette.revision()) {
            return true;
        }
        let has_blends = palette.looks().any(|(_, look)| look.blend().is_some());
        let mut holds = self.has_blends || !has_blends;
        self.has_blends |= has_blends;
        for (id, _) in palette.iter() {
            let filling =
                palette.look(id).map(|look| look.filling).filter(|&it| it != Filling::Ground);
            let index = usize::from(id.get());
            self.by_id.resize(self.by_id.len().max(index + 1), None);
            holds &= self.by_id[index].replace(filling).is_none_or(|old| old == filling);
            self.has_partial |= filling == Some(Filling::Partial);
        }
        holds
    }

    /// `None` unless it is open, and made of blocks.
    #[inline]
    pub(super) fn get(&self, voxel: Voxel) -> Option<Filling> {
        (*self.by_id.get(usize::from(voxel.material()?.get()))?).flatten()
    }
}
