//! How wide the cells of sites are, and how far apart.

use std::sync::LazyLock;

/// The measures of the lattice of [`Cell`](super::Cell)s.
///
/// The content that stands on the lattice chooses them: `budwood-generators` [registers](crate::register)
/// those of its megastructure. A program may have only one lattice, because a world's file stores a site by
/// its cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Lattice {
    side: i64,
    gap: i64,
}

inventory::collect!(Lattice);

static REGISTERED: LazyLock<Option<Lattice>> = LazyLock::new(|| {
    let mut all = inventory::iter::<Lattice>();
    let first = all.next()?;
    assert!(all.all(|other| other == first), "this program registers two lattices for sites");
    Some(*first)
});

impl Lattice {
    /// The largest stride, in voxels. It keeps a blueprint's coordinates within 32 bits.
    const MAX_STRIDE: i64 = 1 << 20;
    /// What a program has that registers no lattice: the voxels themselves, in pairs.
    const FINEST: Self = Self::new(2, 0);

    /// Cells that are `side` voxels wide, with `gap` voxels between them.
    ///
    /// # Panics
    ///
    /// Unless both are even, so that a cell and a gap each have a middle, and their sum is from 2 to 2^20.
    pub const fn new(side: i64, gap: i64) -> Self {
        assert!(side > 0 && gap >= 0 && side % 2 == 0 && gap % 2 == 0);
        assert!(side + gap <= Self::MAX_STRIDE);
        Self { side, gap }
    }

    /// This program's lattice. If it registers none, cells are two voxels wide and touch.
    #[inline]
    pub fn current() -> Self {
        REGISTERED.unwrap_or(Self::FINEST)
    }

    pub(crate) fn is_registered() -> bool {
        REGISTERED.is_some()
    }

    /// A cell's width, in voxels.
    pub const fn side(self) -> i64 {
        self.side
    }

    /// The voxels between two cells.
    pub const fn gap(self) -> i64 {
        self.gap
    }

    /// The voxels from one cell's middle to the next one's.
    pub const fn stride(self) -> i64 {
        self.side + self.gap
    }

    /// The largest coordinate, either way, of a cell that lies wholly in the world.
    pub const fn limit(self) -> i64 {
        (1 << 60) / self.stride() - 1
    }
}

#[cfg(test)]
mod tests {
    use crate::site::Site;
    use crate::world::World;

    /// Nothing registers a lattice with the crate's own tests.
    #[test]
    fn without_a_lattice_sites_travel_but_are_not_moved() {
        let mut other = World::new();
        let mut edit = other.edit().unwrap();
        edit.add_site(Site::new(7, [4, 0, -4])).unwrap();
        edit.finish().unwrap();

        let mut world = World::new();
        let mut edit = world.edit().unwrap();
        let error = edit.paste(&other, [608, 0, 0]).unwrap_err();
        assert!(error.to_string().contains("registers no lattice"), "{error}");
        drop(edit);
        let mut edit = world.edit().unwrap();
        edit.merge(&other).unwrap();
        edit.finish().unwrap();
        assert_eq!(world.sites(), other.sites());
    }
}
