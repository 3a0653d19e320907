//! Fast reads of one snapshot, through a hash from a chunk's address to its node.

use std::fmt;

use bytemuck::Zeroable;
use glam::I64Vec3;

use crate::crossing::Crossing;
use crate::error::Result;
use crate::node::Id;
use crate::query::{BrickVisitor, for_each_crossing, read_region, stored_crossing, visit_bricks};
use crate::ray::casting::Passage;
use crate::ray::{Atlas, Hit, Ray, cast, cast_all};
use crate::space::{Address, CHUNK_SIDE, Cube, Direction, Edge, Level, Region};
use crate::tree::Tree;
use crate::voxel::Voxel;
use crate::walk::{Node, NodeKey};

/// The hash starts with 2^2 chunks a side, and grows to 2^5: 1 MiB.
const AXIS_BITS: std::ops::RangeInclusive<u32> = 2..=5;

/// Verifying a whole chunk costs about as much as this many reads that each check their own way.
/// So a chunk is verified once it has had that many, and reads from then on check nothing.
const CHECKED_READS: u32 = 64;

/// This many reads go down the tree together.
const GROUP: usize = 64;

#[derive(Clone, Copy, Zeroable)]
struct Entry {
    /// The address of the chunk's last voxel, which is never zero.
    key: [u64; 3],
    chunk: Id,
    /// Checked reads still to come before the chunk is verified.
    probation: u32,
}

/// Reads one snapshot, on one thread. Clone it, or ask the snapshot again, for another.
///
/// It remembers where the chunks that it has met are, so a world that spans 2^60 reads as fast as
/// a small one. It takes no lock, and keeps its nodes readable for as long as it lives.
#[derive(Clone)]
pub struct Reader {
    tree: Tree,
    /// Indexed by the low bits of a chunk's address, so that chunks near each other never collide.
    entries: Vec<Entry>,
    axis_bits: u32,
    evictions: usize,
    atlas: Atlas,
}

impl Reader {
    pub(crate) fn new(tree: Tree) -> Self {
        Self { tree, entries: Vec::new(), axis_bits: 0, evictions: 0, atlas: Atlas::default() }
    }

    #[inline]
    pub(crate) fn tree(&self) -> &Tree {
        &self.tree
    }

    pub(crate) fn atlas(&self) -> &Atlas {
        &self.atlas
    }

    /// The voxel at `position`.
    #[inline]
    pub fn get(&mut self, position: impl Into<I64Vec3>) -> Result<Voxel> {
        let position = position.into();
        let address = Address::of(position);
        match self.trusted_chunk(address) {
            Some(chunk) => Ok(self.tree.nodes().trusted_voxel(chunk, address)),
            None => self.get_checked(position),
        }
    }

    /// The voxels at many positions. Their waits for memory overlap, so scattered ones take half
    /// as long as one by one, or less.
    pub fn get_all(&mut self, positions: &[I64Vec3]) -> Result<Vec<Voxel>> {
        let mut voxels = Vec::with_capacity(positions.len());
        for group in positions.chunks(GROUP) {
            let mut chunks = [Id::ABOVE_ROOT; GROUP];
            for (chunk, &position) in chunks.iter_mut().zip(group) {
                *chunk = match self.trusted_chunk(Address::of(position)) {
                    Some(chunk) => chunk,
                    None => Id::bud(self.get_checked(position)?),
                };
            }
            self.tree.nodes().trusted_voxels(&mut chunks[..group.len()], group, &mut voxels);
        }
        Ok(voxels)
    }

    /// Reads a box into a dense array, in `[x][y][z]` order.
    pub fn read(&self, region: Region, voxels: &mut [Voxel]) -> Result<()> {
        self.read_with(region, voxels, |voxel| voxel)
    }

    /// Reads a box into a dense array of any type, in `[x][y][z]` order.
    ///
    /// `convert` is called for groups of equal voxels, not for each one, and may be called for
    /// voxels just outside the box.
    pub fn read_with<T: Copy>(
        &self,
        region: Region,
        values: &mut [T],
        convert: impl FnMut(Voxel) -> T,
    ) -> Result<()> {
        read_region(&self.tree, region, values, convert)
    }

    /// Tells `visitor` about the chunk at `corner`. It is not part of the stable interface.
    #[doc(hidden)]
    pub fn visit_bricks(&self, corner: I64Vec3, visitor: &mut impl BrickVisitor) -> Result<()> {
        visit_bricks(&self.tree, corner, visitor)
    }

    /// Where the surface cuts `edge`, or `None` unless exactly one of its ends is ground.
    ///
    /// The face of a block is a crossing at the midpoint, whose normal lies along the edge.
    pub fn crossing(&self, edge: Edge) -> Result<Option<Crossing>> {
        Address::checked(edge.voxel.max(Region::ALL.min()))?;
        Address::checked(edge.ends()[1].min(Region::ALL.max() - 1))?;
        let [lower, upper] = edge.ends().map(|end| self.tree.voxel(Address::of(end)));
        let is_forward = lower?.is_ground();
        if is_forward == upper?.is_ground() {
            return Ok(None);
        }
        let block = Crossing::of_block(Direction::new(edge.axis, is_forward));
        Ok(Some(stored_crossing(&self.tree, edge)?.unwrap_or(block)))
    }

    /// Calls `visit` with each stored crossing whose ground end is in `region`. The faces of blocks
    /// are not stored.
    pub fn crossings(&self, region: Region, visit: impl FnMut(Edge, Crossing)) -> Result<()> {
        for_each_crossing(&self.tree, region, visit)
    }

    /// The first visible surface along `ray`.
    ///
    /// Smooth ground is hit on the triangles of [`Patch`](crate::Patch). Those are fitted where rays
    /// first need them, and up to 128 MiB are kept for this reader and its clones: so cast many rays
    /// with one reader.
    #[inline]
    pub fn cast(&self, ray: &Ray) -> Result<Option<Hit>> {
        self.cast_with(ray, |_| true)
    }

    /// What [`Reader::cast`] gives for each ray, bit for bit.
    ///
    /// Among blocks, up to 64 rays in a row that have one origin share a walk. So pass a camera's
    /// rays in tiles of 8 x 8 pixels, which is several times as fast as one by one.
    pub fn cast_all(&self, rays: &[Ray]) -> Result<Vec<Option<Hit>>> {
        cast_all(self, rays)
    }

    /// The first voxel along `ray` that is ground, or is open and makes `stops` return true.
    ///
    /// `stops` is called, in order, each time that the ray enters a cube of one visible open
    /// material.
    #[inline]
    pub fn cast_with(&self, ray: &Ray, mut stops: impl FnMut(&Hit) -> bool) -> Result<Option<Hit>> {
        cast(self, ray, |hit| if stops(hit) { Passage::Stop(*hit) } else { Passage::Cube })
    }

    /// The smallest root, from level 6, that holds all but the background.
    pub fn root(&self) -> Node<'_> {
        Node::root(&self.tree)
    }

    /// The node of `level` that holds `position`, be it inside, above or beside the root.
    ///
    /// The position may lie beyond the range of coordinates, where there is only background.
    pub fn node_at(&self, position: impl Into<I64Vec3>, level: Level) -> Result<Node<'_>> {
        Node::at(&self.tree, Cube::around(Address::of(position.into()), level))
    }

    /// Whether a [`NodeKey`] means the same to both readers.
    ///
    /// It does for snapshots of one store until the store collects its garbage; then
    /// [`Reader::follow`] carries a cache over.
    pub fn same_keys(&self, other: &Self) -> bool {
        self.tree.pool.is_same_epoch(&other.tree.pool)
    }

    /// The key that one of this reader's nodes has for a `newer` reader.
    ///
    /// Gives `None` if the node was collected, or more than one collection lies between the two.
    pub fn follow(&self, key: NodeKey, newer: &Self) -> Option<NodeKey> {
        self.tree.pool.follow(key.id, key.level, &newer.tree.pool).map(|id| NodeKey { id, ..key })
    }

    /// Only chunks in range are entered, so one that is found needs no check of the coordinate.
    #[inline]
    fn trusted_chunk(&self, address: Address) -> Option<Id> {
        let entry = self.entries.get(self.slot(address))?;
        entry.is_trusted_for(address).then_some(entry.chunk)
    }

    #[inline]
    fn slot(&self, address: Address) -> usize {
        let low = (address.bits() >> Level::CHUNK.get()) & ((1 << self.axis_bits) - 1);
        (((low.y << self.axis_bits | low.z) << self.axis_bits) | low.x) as usize
    }

    #[inline(never)]
    fn get_checked(&mut self, position: I64Vec3) -> Result<Voxel> {
        let address = Address::checked(position)?;
        if self.evictions >= self.entries.len() && self.axis_bits < *AXIS_BITS.end() {
            self.axis_bits = (self.axis_bits + 1).max(*AXIS_BITS.start());
            self.entries = bytemuck::zeroed_vec(1 << (3 * self.axis_bits));
            self.evictions = 0;
        }
        let slot = self.slot(address);
        let (entry, nodes) = (&mut self.entries[slot], self.tree.nodes());
        if entry.key != key(address) {
            let chunk = self.tree.id_of(Cube::around(address, Level::CHUNK))?;
            self.evictions += usize::from(entry.key != [0; 3]);
            let needs_no_check = chunk.is_bud() || nodes.file.count() == 0;
            *entry = Entry {
                key: key(address),
                chunk,
                probation: if needs_no_check { 0 } else { CHECKED_READS },
            };
        } else {
            entry.probation -= 1;
            // Damage elsewhere in the chunk must not fail a read that does not touch it.
            if entry.probation == 0 && nodes.verify(entry.chunk, Level::CHUNK).is_err() {
                entry.probation = u32::MAX;
            }
        }
        nodes.voxel(entry.chunk, Level::CHUNK, address)
    }
}

impl Entry {
    #[inline]
    fn is_trusted_for(&self, address: Address) -> bool {
        let [x, y, z] = key(address);
        (self.key[0] ^ x) | (self.key[1] ^ y) | (self.key[2] ^ z) | u64::from(self.probation) == 0
    }
}

#[inline]
fn key(address: Address) -> [u64; 3] {
    (address.bits() | (CHUNK_SIDE as u64 - 1)).to_array()
}

impl fmt::Debug for Reader {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Reader").field("root", &self.root()).finish_non_exhaustive()
    }
}
