//! Which chunks are shown, and what each has around it.

use budwood_octree::Region;
use glam::IVec3;
use hashbrown::HashSet;

use super::chunk_id::ChunkId;

/// The cells along a side of an octant.
pub(super) const OCTANT_SIDE: i32 = 32;

/// A forest of chunks: each has its parent in it, up to the level of the roots.
#[derive(Clone, Debug, Default)]
pub(super) struct Layout {
    /// The level of detail of the roots.
    pub(super) top: u8,
    pub(super) chunks: HashSet<ChunkId>,
}

/// What is shown in a cube of 32 of a chunk's cells, beside the chunk's own level.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Detail {
    Finer,
    Same,
    /// Cells of this level of detail.
    Coarser(u8),
    /// The cube lies outside the view.
    Nothing,
}

/// The detail in a chunk's octants, and in the 56 cubes of their size around them.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Surroundings([Detail; 64]);

impl Layout {
    pub(super) fn has(&self, chunk: ChunkId) -> bool {
        self.chunks.contains(&chunk)
    }

    pub(super) fn roots(&self) -> Vec<ChunkId> {
        self.chunks.iter().copied().filter(|chunk| chunk.lod == self.top).collect()
    }

    /// The chunks that have any of the regions within `reach` of their own cells, each once.
    pub(super) fn near(&self, regions: &[Region], reach: i64) -> Vec<ChunkId> {
        let mut found = Vec::new();
        if !regions.is_empty() {
            self.roots().into_iter().for_each(|root| self.search(root, regions, reach, &mut found));
        }
        found
    }

    fn search(&self, chunk: ChunkId, regions: &[Region], reach: i64, found: &mut Vec<ChunkId>) {
        let padded = chunk.padded(reach);
        let touching = regions.iter().copied().filter(|it| it.intersection(padded).is_some());
        let touching: Vec<Region> = touching.collect();
        if !touching.is_empty() {
            found.push(chunk);
            for child in chunk.children().filter(|&child| self.has(child)) {
                self.search(child, &touching, reach, found);
            }
        }
    }

    pub(super) fn surroundings(&self, chunk: ChunkId) -> Surroundings {
        Surroundings(std::array::from_fn(|index| {
            let cells = Surroundings::octant(index) * OCTANT_SIDE;
            let corner = chunk.origin + (cells.as_i64vec3() << chunk.lod);
            let mut lods = chunk.lod.saturating_sub(1)..=self.top;
            match lods.find(|&lod| self.has(ChunkId::at(corner, lod))) {
                Some(lod) if lod < chunk.lod => Detail::Finer,
                Some(lod) if lod == chunk.lod => Detail::Same,
                Some(lod) => Detail::Coarser(lod),
                None => Detail::Nothing,
            }
        }))
    }

    /// The chunks of this layout that have no mesh under an `earlier` one, or another mesh.
    pub(super) fn changed_since(&self, earlier: &Self) -> Vec<ChunkId> {
        let changed = self.chunks.symmetric_difference(&earlier.chunks);
        let regions: Vec<Region> = changed.map(|chunk| chunk.region()).collect();
        let mut chunks = self.near(&regions, 1);
        chunks.retain(|&chunk| {
            !earlier.has(chunk) || earlier.surroundings(chunk) != self.surroundings(chunk)
        });
        chunks
    }

    /// Takes out the chunks that `stays` refuses, and all that lie in them.
    pub(super) fn prune(&mut self, mut stays: impl FnMut(ChunkId) -> bool) {
        let mut gone: Vec<ChunkId> = self.chunks.extract_if(|&chunk| !stays(chunk)).collect();
        while let Some(chunk) = gone.pop() {
            gone.extend(chunk.children().filter(|child| self.chunks.remove(child)));
        }
    }
}

impl Surroundings {
    /// Those of a chunk that has its own level all around.
    pub(super) const EVEN: Self = Self([Detail::Same; 64]);

    /// Each cube with its place, which counts octants from the chunk's corner: from -1 to 2.
    pub(super) fn iter(&self) -> impl Iterator<Item = (IVec3, Detail)> {
        self.0.iter().enumerate().map(|(index, &detail)| (Self::octant(index), detail))
    }

    #[inline]
    pub(super) fn get(&self, octant: IVec3) -> Detail {
        self.0[(octant + 1).dot(IVec3::new(1, 4, 16)) as usize]
    }

    /// Whether another level is shown in any cell within `reach` of a corner of the grid.
    #[inline]
    pub(super) fn is_on_seam(&self, corner: IVec3, reach: i32) -> bool {
        let [low, high] = [corner - reach, corner + reach - 1].map(|it| it >> OCTANT_SIDE.ilog2());
        (low.z..=high.z).any(|z| {
            (low.y..=high.y)
                .any(|y| (low.x..=high.x).any(|x| self.get(IVec3::new(x, y, z)) != Detail::Same))
        })
    }

    fn octant(index: usize) -> IVec3 {
        let index = index as i32;
        IVec3::new(index & 3, index >> 2 & 3, index >> 4) - 1
    }
}
