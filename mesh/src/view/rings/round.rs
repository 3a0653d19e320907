//! A round: the meshes that take a view from one closed surface to the next.

use std::hash::BuildHasher;
use std::sync::Arc;

use hashbrown::{DefaultHashBuilder, HashMap, HashSet};

use super::chunk_id::ChunkId;
use super::layout::Layout;
use super::mesher::ChunkJob;
use super::sources::Sources;
use super::vertex::RingMesh;
use super::workers::{Batch, Priority, Workers};
use crate::error::Result;

/// A world and the chunks of it that are shown, which together decide every mesh.
#[derive(Clone)]
pub(super) struct ViewState {
    pub(super) sources: Arc<Sources>,
    pub(super) layout: Arc<Layout>,
}

/// A chunk's mesh, after a hash by which to tell that it is the one that is shown already.
pub(super) type Meshed = Result<(u64, RingMesh)>;

/// Chunks that are being meshed for one state. That never changes, so a round always ends.
pub(super) struct Round {
    state: ViewState,
    pub(super) chunks: HashSet<ChunkId>,
    /// The meshes that were taken over from another round.
    inherited: HashMap<ChunkId, Meshed>,
    pub(super) batch: Batch<(ChunkId, Meshed)>,
}

impl Round {
    pub(super) fn start(
        state: ViewState,
        chunks: HashSet<ChunkId>,
        workers: &Workers,
        hasher: &DefaultHashBuilder,
        priority: Priority,
    ) -> Self {
        let jobs = chunks.iter().map(|&chunk| {
            let ViewState { sources, layout } = state.clone();
            let hasher = hasher.clone();
            move || {
                let surroundings = layout.surroundings(chunk);
                let mesh = ChunkJob { sources: &sources, chunk, surroundings, is_lit: true }.mesh();
                (chunk, mesh.map(|mesh| (hasher.hash_one(&mesh), mesh)))
            }
        });
        let batch = workers.start(jobs, priority);
        Self { state, chunks, inherited: HashMap::new(), batch }
    }

    /// Adds meshes that are still right for this round's state. Its own take their place.
    pub(super) fn inheriting(self, inherited: HashMap<ChunkId, Meshed>) -> Self {
        Self { inherited, ..self }
    }

    /// Its state and all its meshes, once it is done.
    pub(super) fn into_parts(self) -> (ViewState, HashMap<ChunkId, Meshed>) {
        let mut meshes = self.inherited;
        meshes.extend(self.batch.into_results());
        (self.state, meshes)
    }
}
