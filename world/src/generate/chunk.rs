//! What a generator writes to.

/// One of a generator's own materials: its place, counted from 1, in
/// [`Generator::materials`](super::Generator::materials). The world decides which id it gets.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Role(pub u16);

impl Role {
    /// Empty space.
    pub const AIR: Self = Self(0);
}

/// A cube of 64 voxels a side, which starts as air, with the crossings of its smooth ground.
pub type Chunk = budwood_octree::Chunk<Role>;
