//! A write buffer for single voxels, which is applied a chunk at a time.
//!
//! Interning at each write would rebuild a path of nodes for every voxel. A chunk's writes wait in a log,
//! until it is also read: from then on the bricks that have writes are [open](super::write_index).

use std::borrow::Cow;

use hashbrown::HashTable;

use super::brush::{Brush, BrushEffect, repaint_mask, repaint_unpacked};
use super::queue::{EditQueue, VoxelEdit};
use super::write_index::{OpenBrick, WriteIndex};
use crate::error::Result;
use crate::node::{Brick, Draft, Id, Nodes, Part};
use crate::space::{Address, Cube, Level};
use crate::tree::Tree;
use crate::voxel::{MaterialId, Voxel};

type Write = VoxelEdit<Voxel>;

/// A read scans this many waiting writes of its chunk. If there are more, it has them indexed.
const MAX_SCANNED_WRITES: usize = 32;
/// A log of this many writes has several for most bricks, and is sooner replayed into an index than sorted.
const MIN_REPLAYED_WRITES: usize = 8192;

/// The writes still to be applied, by chunk.
#[derive(Default)]
pub(crate) struct WriteBuffer {
    chunks: HashTable<ChunkWrites>,
    /// The index of the chunk that was last read, which that chunk lends it. A walk seldom leaves a chunk.
    cursor: Option<(Cube, Box<WriteIndex>)>,
    count: usize,
    /// What has gone into indexes since the buffer was last empty.
    index_bytes: usize,
}

struct ChunkWrites {
    chunk: Cube,
    /// The writes to bricks that are not open. The oldest comes first.
    log: Vec<Write>,
    index: Option<Box<WriteIndex>>,
    /// How many writes the log has handed to the index.
    indexed: usize,
}

impl WriteBuffer {
    /// The voxel at `address`, if that is in an open brick of the chunk that was last read.
    #[inline(always)]
    pub(crate) fn get_open(&mut self, address: Address) -> Option<Voxel> {
        self.open_brick(address)?.get(address.place_in_chunk() % 64)
    }

    /// Sets such a voxel, which takes no room, and tells whether it has.
    #[inline(always)]
    pub(crate) fn set_open(&mut self, address: Address, voxel: Voxel) -> bool {
        let index = address.place_in_chunk() % 64;
        self.open_brick(address).map(|brick| brick.set(index, voxel)).is_some()
    }

    /// Adds a write that [`WriteBuffer::set_open`] has not taken.
    #[inline(always)]
    pub(crate) fn push(&mut self, address: Address, voxel: Voxel) {
        let chunk = Cube::around(address, Level::CHUNK);
        let found = self.chunks.find_mut(hash(chunk), |it| it.chunk.contains(address));
        let ChunkWrites { log, index, .. } = match found {
            Some(writes) => writes,
            None => self.insert(chunk),
        };
        let write = VoxelEdit::new(address, voxel);
        match index.as_mut().and_then(|index| index.brick_mut(write.brick())) {
            Some(brick) => brick.set(write.index() as usize, voxel),
            None => {
                log.push(write);
                self.count += 1;
            }
        }
    }

    #[inline]
    pub(crate) fn index_bytes(&self) -> usize {
        self.index_bytes
    }

    /// How many writes wait, not counting those that went straight to an open brick.
    #[inline]
    pub(crate) fn count(&self) -> usize {
        self.count
    }

    /// About how much memory the writes in `chunks` take.
    pub(crate) fn bytes_in(&self, chunks: &[Cube]) -> usize {
        let bytes = |&chunk| size_of::<ChunkWrites>() + self.of(chunk).count() * size_of::<Write>();
        chunks.iter().map(bytes).sum()
    }

    /// The voxel at `address`, unless that is known to be still as in the tree that the writes wait for.
    pub(crate) fn latest(&mut self, address: Address, tree: &Tree) -> Result<Option<Voxel>> {
        let chunk = Cube::around(address, Level::CHUNK);
        let is_walking = self.cursor.as_ref().is_some_and(|(last, _)| last.contains(address));
        if !is_walking {
            self.return_cursor();
        }
        let found = self.chunks.find_mut(hash(chunk), |it| it.chunk.contains(address));
        let Some(ChunkWrites { log, index, indexed, .. }) = found else { return Ok(None) };
        if !is_walking && index.is_none() && log.len() <= MAX_SCANNED_WRITES {
            return Ok(log.iter().rfind(|write| write.is_at(address)).map(|write| write.value));
        }
        let (_, index) = self.cursor.get_or_insert_with(|| {
            self.index_bytes += if index.is_none() { size_of::<WriteIndex>() } else { 0 };
            (chunk, index.take().unwrap_or_else(|| Box::new(WriteIndex::new())))
        });
        let before = index.brick_bytes();
        *indexed += log.len();
        log.drain(..).for_each(|write| index.apply(write));
        // A walk is about to write there, and to read it again. A scattered read would open it for nothing.
        let number = address.brick_in_chunk();
        if is_walking {
            index.open(number);
        }
        self.index_bytes += index.brick_bytes() - before;

        let Some(brick) = index.brick_mut(number) else { return Ok(None) };
        if brick.get(address.brick_index()).is_none() {
            brick.load(tree.nodes(), tree.id_of(Cube::around(address, Level::BRICK))?)?;
        }
        Ok(brick.get(address.brick_index()))
    }

    /// The chunks that have writes, in the order of a walk.
    pub(crate) fn chunks(&self) -> Vec<Cube> {
        let mut chunks = Vec::from_iter(self.chunks.iter().map(|it| it.chunk));
        chunks.sort_unstable_by(|a, b| a.corner.walk_order(b.corner));
        chunks
    }

    /// A sample of [`WriteBuffer::chunks`]. It is spread evenly over the writes, and not over the
    /// chunks, so that no crowded chunk is passed over.
    pub(crate) fn sample(&self) -> Vec<Cube> {
        let mut chunks = self.chunks();
        let mut passed = 0;
        let stride = self.count.div_ceil((chunks.len() / 64).max(16));
        chunks.retain(|&chunk| {
            let next = usize::next_multiple_of(passed, stride);
            passed += self.of(chunk).count();
            next < passed
        });
        chunks
    }

    /// The brush that applies the writes of one of those chunks. If it `only_buries`, it sets each voxel that
    /// has been ground to some ground, and no other.
    pub(crate) fn brush(&self, chunk: Cube, only_buries: bool) -> WriteBrush<'_> {
        let ChunkWrites { log, index, .. } = self.of(chunk);
        let lent = self.cursor.as_ref().filter(|(last, _)| *last == chunk).map(|(_, index)| index);
        let mut index = lent.or(index.as_ref()).map(|index| Cow::Borrowed(&**index));
        let mut log = &log[..];
        if log.len() >= MIN_REPLAYED_WRITES {
            let index = index.get_or_insert_with(|| Cow::Owned(WriteIndex::new())).to_mut();
            std::mem::take(&mut log).iter().for_each(|&write| index.apply(write));
        }
        WriteBrush { log: EditQueue::new(log.to_vec()), index, only_buries }
    }

    pub(crate) fn remove(&mut self, chunks: &[Cube]) {
        self.return_cursor();
        for &chunk in chunks {
            if let Ok(entry) = self.chunks.find_entry(hash(chunk), |it| it.chunk == chunk) {
                self.count -= entry.remove().0.count();
            }
        }
        if self.count == 0 {
            self.index_bytes = 0;
        }
    }

    fn of(&self, chunk: Cube) -> &ChunkWrites {
        self.chunks.find(hash(chunk), |it| it.chunk == chunk).expect("the chunk has writes")
    }

    #[cold]
    fn insert(&mut self, chunk: Cube) -> &mut ChunkWrites {
        let writes = ChunkWrites { chunk, log: Vec::new(), index: None, indexed: 0 };
        self.chunks.insert_unique(hash(chunk), writes, |it| hash(it.chunk)).into_mut()
    }

    fn return_cursor(&mut self) {
        if let Some((chunk, index)) = self.cursor.take() {
            let lender = self.chunks.find_mut(hash(chunk), |it| it.chunk == chunk);
            lender.expect("the chunk has writes").index = Some(index);
        }
    }

    #[inline(always)]
    fn open_brick(&mut self, address: Address) -> Option<&mut OpenBrick> {
        let (_, index) = self.cursor.as_mut().filter(|(chunk, _)| chunk.contains(address))?;
        index.brick_mut(address.place_in_chunk() / 64)
    }
}

impl ChunkWrites {
    fn count(&self) -> usize {
        self.log.len() + self.indexed
    }
}

/// A folded multiply. A general hasher would take a fifth of a write's time.
#[inline(always)]
fn hash(chunk: Cube) -> u64 {
    let [x, y, z] = (chunk.corner.bits() >> Level::CHUNK.get()).to_array();
    let product = u128::from(x ^ y.rotate_left(21) ^ z.rotate_left(42)) * 0x9E37_79B9_7F4A_7C15;
    product as u64 ^ (product >> 64) as u64
}

/// The brush that applies one chunk's writes.
pub(crate) struct WriteBrush<'a> {
    log: EditQueue<Voxel>,
    index: Option<Cow<'a, WriteIndex>>,
    only_buries: bool,
}

impl Brush for WriteBrush<'_> {
    #[inline]
    fn effect(&mut self, _: Id, cube: Cube) -> BrushEffect {
        let is_reached =
            self.log.reaches(cube) || self.index.as_ref().is_some_and(|it| it.reaches(cube));
        if is_reached { BrushEffect::Descend } else { BrushEffect::Keep }
    }

    #[inline]
    fn paint(&mut self, brick: &mut Brick, cube: Cube) -> Result<bool> {
        let mut logged = OpenBrick::UNWRITTEN;
        while let Some(write) = self.log.take(cube) {
            logged.set(write.index() as usize, write.value);
        }
        let open = self.index.as_ref().and_then(|it| it.brick(cube.corner.brick_in_chunk()));
        let open = open.unwrap_or(&logged);
        if self.only_buries {
            let any_ground = Voxel::ground(MaterialId::from_u8(1));
            return Ok(brick.paint(any_ground, open.buried() & !brick.ground()));
        }
        let mut changed = false;
        open.for_each_written(|voxel, mask| changed |= brick.paint(voxel, mask));
        Ok(changed)
    }

    #[inline]
    fn repaint_brick(
        &mut self,
        nodes: Nodes<'_>,
        draft: &mut Draft,
        old: Id,
        cube: Cube,
    ) -> Result<Part> {
        match self.log.take_if_alone(cube) {
            Some(write) if self.only_buries && !write.value.is_ground() => Ok(Part::Ready(old)),
            Some(write) => repaint_mask(nodes, draft, old, write.value, 1 << write.index()),
            None => repaint_unpacked(nodes, draft, old, cube, self),
        }
    }
}
