//! A write buffer for single voxels, which is applied a chunk at a time.
//!
//! Interning at each write would rebuild a path of nodes for every voxel.

use hashbrown::HashMap;

use super::brush::{Brush, BrushEffect};
use super::queue::{EditQueue, VoxelEdit};
use super::write_index::WriteIndex;
use crate::error::Result;
use crate::node::{Brick, Id};
use crate::space::{Address, Cube, Level};
use crate::voxel::Voxel;

type Write = VoxelEdit<Voxel>;

/// A read scans this many waiting writes of its chunk. If there are more, it has them indexed.
const MAX_SCANNED_WRITES: usize = 32;

/// The writes still to be applied, by chunk.
#[derive(Default)]
pub(crate) struct WriteBuffer {
    chunks: HashMap<Address, ChunkWrites>,
    count: usize,
    /// What has gone into indexes since the buffer was last empty.
    index_bytes: usize,
}

#[derive(Default)]
struct ChunkWrites {
    /// The oldest comes first.
    writes: Vec<Write>,
    index: Option<Box<WriteIndex>>,
}

impl WriteBuffer {
    #[inline]
    pub(crate) fn push(&mut self, address: Address, voxel: Voxel) {
        let chunk = self.chunks.entry(Cube::around(address, Level::CHUNK).corner).or_default();
        chunk.writes.push(VoxelEdit::new(address, voxel));
        self.count += 1;
    }

    #[inline]
    pub(crate) fn index_bytes(&self) -> usize {
        self.index_bytes
    }

    #[inline]
    pub(crate) fn count(&self) -> usize {
        self.count
    }

    /// About how much memory the writes in `chunks` take.
    pub(crate) fn bytes_in(&self, chunks: &[Cube]) -> usize {
        let bytes =
            |&chunk| size_of::<(Address, ChunkWrites)>() + size_of_val(self.in_chunk(chunk));
        chunks.iter().map(bytes).sum()
    }

    pub(crate) fn in_chunk(&self, chunk: Cube) -> &[Write] {
        self.chunks.get(&chunk.corner).map_or(&[], |chunk| &chunk.writes)
    }

    /// The last voxel written at `address`.
    #[inline]
    pub(crate) fn latest(&mut self, address: Address) -> Option<Voxel> {
        let chunk = Cube::around(address, Level::CHUNK);
        let ChunkWrites { writes, index } = self.chunks.get_mut(&chunk.corner)?;
        if writes.len() <= MAX_SCANNED_WRITES {
            return writes.iter().rfind(|write| write.is_at(address)).map(|write| write.value);
        }
        let index = index.get_or_insert_with(|| {
            self.index_bytes += size_of::<WriteIndex>();
            WriteIndex::new()
        });
        self.index_bytes += index.catch_up(writes);
        index.get(address)
    }

    /// The chunks that have writes, in the order of a walk.
    pub(crate) fn chunks(&self) -> Vec<Cube> {
        let mut chunks: Vec<_> =
            self.chunks.keys().map(|&corner| Cube { corner, level: Level::CHUNK }).collect();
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
            passed += self.in_chunk(chunk).len();
            next < passed
        });
        chunks
    }

    pub(crate) fn remove(&mut self, chunks: &[Cube]) {
        for chunk in chunks {
            self.count -= self.chunks.remove(&chunk.corner).map_or(0, |it| it.writes.len());
        }
        if self.count == 0 {
            self.index_bytes = 0;
        }
    }
}

/// The brush that applies one chunk's writes.
pub(crate) struct WriteBrush(EditQueue<Voxel>);

impl WriteBrush {
    pub(crate) fn new(writes: &[Write], is_ground_only: bool) -> Self {
        let mut writes = writes.to_vec();
        if is_ground_only {
            writes.retain(|write| write.value.is_ground());
        }
        Self(EditQueue::new(writes))
    }
}

impl Brush for WriteBrush {
    #[inline]
    fn effect(&mut self, _: Id, cube: Cube) -> BrushEffect {
        if self.0.reaches(cube) { BrushEffect::Descend } else { BrushEffect::Keep }
    }

    #[inline]
    fn paint(&mut self, brick: &mut Brick, cube: Cube) -> Result<bool> {
        let mut changed = false;
        while let Some(write) = self.0.take(cube) {
            changed |= brick.paint(write.value, 1 << write.index());
        }
        Ok(changed)
    }
}
