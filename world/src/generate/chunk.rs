//! What a generator writes to.

use budwood_octree::{CHUNK_SIDE, Region};
use glam::{I64Vec3, IVec3};

const SIDE: usize = CHUNK_SIDE as usize;

/// One of a generator's own materials: its place, counted from 1, in
/// [`Generator::materials`](super::Generator::materials). The world decides which id it gets.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Role(pub u16);

impl Role {
    /// Empty space.
    pub const AIR: Self = Self(0);
}

/// A cube of 64 voxels a side, which starts as air. Whatever is written outside it is dropped.
#[derive(Debug)]
pub struct Chunk {
    region: Region,
    /// In `[x][y][z]` order, or a single role for as long as the chunk is uniform.
    roles: Vec<Role>,
}

impl Chunk {
    pub(super) fn new(region: Region) -> Self {
        Self { region, roles: vec![Role::AIR] }
    }

    pub(super) fn into_roles(self) -> Vec<Role> {
        self.roles
    }

    /// The chunk's place in the world.
    pub fn region(&self) -> Region {
        self.region
    }

    /// Sets a box, given in world coordinates. Filling the whole chunk costs nothing.
    pub fn fill(&mut self, region: Region, role: Role) {
        match region.intersection(self.region) {
            Some(part) if part == self.region => self.roles = vec![role],
            Some(part) => {
                let (min, max) = (part.min(), part.max());
                for (x, y) in (min.x..max.x).flat_map(|x| (min.y..max.y).map(move |y| (x, y))) {
                    let start = self.index(I64Vec3::new(x, y, min.z));
                    self.dense()[start..][..part.size().z as usize].fill(role);
                }
            }
            None => {}
        }
    }

    /// Sets every voxel from its offset in the chunk, which runs from 0 to 63 on each axis.
    #[inline]
    pub fn fill_with(&mut self, mut role: impl FnMut(IVec3) -> Role) {
        for (number, row) in (0..).zip(self.dense().chunks_exact_mut(SIDE)) {
            for (z, voxel) in (0..).zip(row) {
                *voxel = role(IVec3::new(number / SIDE as i32, number % SIDE as i32, z));
            }
        }
    }

    /// Sets one voxel, given in world coordinates.
    #[inline]
    pub fn set(&mut self, position: impl Into<I64Vec3>, role: Role) {
        let position = position.into();
        if self.region.contains(position) {
            let index = self.index(position);
            self.dense()[index] = role;
        }
    }

    /// The role at a position in world coordinates, or `None` outside the chunk.
    #[inline]
    pub fn get(&self, position: impl Into<I64Vec3>) -> Option<Role> {
        let position = position.into();
        self.region
            .contains(position)
            .then(|| *self.roles.get(self.index(position)).unwrap_or(&self.roles[0]))
    }

    #[inline]
    fn index(&self, position: I64Vec3) -> usize {
        let offset = (position - self.region.min()).as_usizevec3();
        (offset.x * SIDE + offset.y) * SIDE + offset.z
    }

    #[inline]
    fn dense(&mut self) -> &mut [Role] {
        if let [role] = self.roles[..] {
            self.roles = vec![role; SIDE.pow(3)];
        }
        &mut self.roles
    }
}
