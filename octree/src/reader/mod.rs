//! Fast reads of one snapshot.

mod brick_cache;
mod chunk_cache;

use std::fmt;

use glam::I64Vec3;

use self::brick_cache::BrickCache;
use self::chunk_cache::ChunkCache;
use crate::crossing::Crossing;
use crate::cursor::{Node, NodeKey};
use crate::error::Result;
use crate::node::Id;
use crate::query::{for_each_crossing, read_region, stored_crossing};
use crate::ray::{AnyHit, Hit, PixelHit, Ray, RayGrid, TileCache, cast, cast_all, cast_grid};
use crate::space::{Address, Cube, Direction, Edge, Level, Region};
use crate::tree::Tree;
use crate::voxel::Voxel;

/// How many reads descend the tree together.
const BATCH_READS: usize = 64;

/// Reads one snapshot, on one thread. Clone it, or ask the snapshot again, for another.
///
/// It remembers where the chunks that it has met are, so a world that spans 2^60 reads as fast as
/// a small one. It also keeps the last few bricks, so reads near each other are the fastest. It takes no lock, and keeps its nodes readable for as long as it lives.
#[derive(Clone)]
pub struct Reader {
    tree: Tree,
    bricks: BrickCache,
    chunks: ChunkCache,
    tile_cache: TileCache,
}

impl Reader {
    pub(crate) fn new(tree: Tree) -> Self {
        Self {
            tree,
            bricks: BrickCache::default(),
            chunks: ChunkCache::default(),
            tile_cache: TileCache::default(),
        }
    }

    #[inline]
    pub(crate) fn tree(&self) -> &Tree {
        &self.tree
    }

    #[inline]
    pub(crate) fn tile_cache(&self) -> &TileCache {
        &self.tile_cache
    }

    /// The voxel at `position`.
    #[inline(always)]
    pub fn get(&mut self, position: impl Into<I64Vec3>) -> Result<Voxel> {
        let position = position.into();
        let address = Address::of(position);
        let place = address.place_in_chunk();
        let is_near = self.bricks.is_near(position);
        if is_near && let Some(brick) = self.bricks.get(position, place) {
            return Ok(brick.get(place % 64));
        }
        let Some(chunk) = self.chunks.trusted(address) else { return self.get_checked(position) };
        let brick = self.tree.nodes().trusted_brick(chunk, place);
        if is_near && let Some(small) = brick.small() {
            self.bricks.insert(position, place, small);
            return Ok(small.get(place % 64));
        }
        Ok(brick.get(place % 64))
    }

    /// The voxels at many positions. Their waits for memory overlap, so scattered ones take half
    /// as long as one by one, or less.
    pub fn get_all(&mut self, positions: &[I64Vec3]) -> Result<Vec<Voxel>> {
        let mut voxels = Vec::with_capacity(positions.len());
        for group in positions.chunks(BATCH_READS) {
            let mut chunks = [Id::ABOVE_ROOT; BATCH_READS];
            for (chunk, &position) in chunks.iter_mut().zip(group) {
                *chunk = match self.chunks.trusted(Address::of(position)) {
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
    /// Smooth ground is hit on the very triangles that are exported. Those are fitted where rays
    /// first need them, and up to 512 MiB are kept for this reader and its clones: so cast many rays
    /// with one reader.
    #[inline]
    pub fn cast(&self, ray: &Ray) -> Result<Option<Hit>> {
        self.cast_with(ray, |_| true)
    }

    /// What [`Reader::cast`] gives for each ray, bit for bit.
    ///
    /// Among blocks, up to 64 rays in a row that have one origin share a walk, so pass them in tiles of
    /// 8 x 8 pixels. For a camera's rays, [`Reader::cast_grid`] is faster still.
    pub fn cast_all(&self, rays: &[Ray]) -> Result<Vec<Option<Hit>>> {
        cast_all(&self.tree, &self.tile_cache, rays)
    }

    /// The first visible surface along each of a grid's rays, row by row, on `rayon`'s current pool.
    ///
    /// Among blocks this is the fastest way to cast a camera's rays. It works in `f32`, so a ray that passes
    /// within a millionth of its length of an edge may end on the other side of that than [`Reader::cast`]'s.
    /// Fails unless `hits` has one element for each ray.
    #[doc(alias("G-buffer", "packet", "depth"))]
    pub fn cast_grid(&self, grid: &RayGrid, hits: &mut [PixelHit]) -> Result<()> {
        cast_grid(&self.tree, &self.tile_cache, grid, hits)
    }

    /// The first voxel along `ray` that is ground, or is open and makes `stops` return true.
    ///
    /// `stops` is called, in order, each time that the ray enters a cube of one visible open
    /// material.
    #[inline]
    pub fn cast_with(&self, ray: &Ray, mut stops: impl FnMut(&Hit) -> bool) -> Result<Option<Hit>> {
        cast(&self.tree, &self.tile_cache, ray, |hit| {
            if stops(hit) { AnyHit::Accept(*hit) } else { AnyHit::SkipBud }
        })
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

    #[inline(never)]
    fn get_checked(&mut self, position: I64Vec3) -> Result<Voxel> {
        let address = Address::checked(position)?;
        let chunk = self.chunks.enter(&self.tree, address)?;
        self.tree.nodes().voxel(chunk, Level::CHUNK, address)
    }
}

impl fmt::Debug for Reader {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Reader").field("root", &self.root()).finish_non_exhaustive()
    }
}
