//! [`MeshView`]: the state that it last saw, its dirty chunks, and the workers that mesh them.

use std::cmp::Reverse;
use std::fmt;
use std::panic::{self, AssertUnwindSafe};
use std::sync::{Arc, Mutex, PoisonError, mpsc};
use std::time::{Duration, Instant};

use budwood_octree::{CHUNK_SIDE, Reader, Region, Snapshot};
use budwood_world::backend::{PaletteExt, incarnation};
use budwood_world::{Palette, Redefinition, World};
use glam::I64Vec3;
use hashbrown::{HashMap, HashSet};
use rayon::{ThreadPool, ThreadPoolBuilder};

use super::arrays::ChunkMesh;
use super::chunk::{ChunkMaterials, MeshedChunk, mesh_chunk};
use super::dirty::{changed_chunks, filled_chunks};
use super::styles::{Purpose, StyleTable};
use crate::error::{Error, Result};

/// Enough to keep a worker busy from one frame to the next.
const JOBS_PER_WORKER: usize = 16;

/// How a [`MeshView`] works.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct ViewOptions {
    /// Chunks are meshed this many voxels each way from the focus's, up to 2,048.
    pub range: u32,
    /// The threads that mesh. With none, [`MeshView::tick`] does, within its budget.
    pub workers: usize,
    /// What the meshes are for.
    pub purpose: Purpose,
}

/// What an engine must do to stay in step.
#[derive(Clone, Debug, PartialEq)]
pub enum ChunkChange {
    /// Show this, in place of any mesh with its origin.
    Meshed(Box<ChunkMesh>),
    /// Drop the mesh with this origin.
    Removed(I64Vec3),
}

/// Follows a world, and reports a mesh for each of its chunks whenever that changes.
///
/// Hidden faces are left out, and equal faces of cubes are merged. A chunk is meshed only once it and
/// all 26 around it are generated. All have full detail, and instances are not in it: to draw a
/// large world, use a [`RingView`](crate::RingView).
///
/// ```
/// use budwood_mesh::{ChunkChange, MeshView, ViewOptions};
/// use budwood_world::{Stance, Stroke, World};
///
/// let mut world = World::new();
/// let mut edit = world.edit()?;
/// edit.build("basic:brick_ramp", Stance::UPRIGHT, Stroke::Set([70, 1, 2].into()))?;
/// edit.finish()?;
///
/// let mut view = MeshView::new(ViewOptions::default())?;
/// let [ChunkChange::Meshed(mesh)] = &view.flush(&world, [0, 0, 0])?[..] else { panic!() };
/// assert_eq!((mesh.origin.x, mesh.opaque.triangles().len()), (64, 8));
/// world.undo()?;
/// assert_eq!(view.flush(&world, [0, 0, 0])?, [ChunkChange::Removed(mesh.origin)]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct MeshView {
    options: ViewOptions,
    pool: Option<ThreadPool>,
    seen: Option<WorldState>,
    /// Each chunk that is meshed, by its origin.
    chunks: HashMap<I64Vec3, ChunkState>,
    dirty: HashSet<I64Vec3>,
    /// The one job whose result is still wanted, for each chunk that has any.
    awaited: HashMap<I64Vec3, u64>,
    /// The number of jobs whose results have not been taken.
    running: usize,
    /// The id of the latest job.
    jobs: u64,
    meshed: u64,
    sender: mpsc::Sender<JobResult>,
    /// The lock is never taken. It makes the view `Sync`, which a receiver is not.
    receiver: Mutex<mpsc::Receiver<JobResult>>,
    /// The changes that are yet to be reported. They outlast a call that fails.
    changes: Vec<ChunkChange>,
}

struct ChunkState {
    materials: ChunkMaterials,
    /// Whether its mesh has any triangle.
    is_shown: bool,
}

/// The world as the last call saw it.
struct WorldState {
    incarnation: [u64; 2],
    voxels: Snapshot,
    styles: Arc<StyleTable>,
    range: Region,
}

struct JobResult {
    origin: I64Vec3,
    job: u64,
    result: std::thread::Result<Result<Option<MeshedChunk>>>,
}

/// Meshes single chunks as a [`MeshView`] does, for a program that keeps track of them itself.
pub struct ChunkMesher(StyleTable);

impl ChunkMesher {
    /// A mesher for voxels that have this palette's materials.
    pub fn new(palette: &Palette, purpose: Purpose) -> Self {
        Self(StyleTable::new(palette, purpose))
    }

    /// The mesh of the chunk that holds `position`, unless it or one around it is not generated.
    pub fn mesh(&self, voxels: &Reader, position: impl Into<I64Vec3>) -> Result<Option<ChunkMesh>> {
        mesh_chunk(voxels, &self.0, Region::voxel(position)?.min() & -CHUNK_SIDE)
    }
}

impl Default for ViewOptions {
    fn default() -> Self {
        Self { range: 256, workers: 1, purpose: Purpose::Drawing }
    }
}

impl MeshView {
    /// A view that has seen nothing.
    pub fn new(options: ViewOptions) -> Result<Self> {
        if options.range > 2048 {
            return Err(Error::InvalidRange(options.range));
        }
        let builder = ThreadPoolBuilder::new().num_threads(options.workers);
        let pool = (options.workers > 0).then(|| builder.build()).transpose();
        let (sender, receiver) = mpsc::channel();
        Ok(Self {
            options,
            pool: pool.map_err(|error| Error::NoWorkers(error.to_string()))?,
            seen: None,
            chunks: HashMap::new(),
            dirty: HashSet::new(),
            awaited: HashMap::new(),
            running: 0,
            jobs: 0,
            meshed: 0,
            sender,
            receiver: receiver.into(),
            changes: Vec::new(),
        })
    }

    /// Takes note of what has changed, starts on the dirty chunks nearest to `focus`, and reports those
    /// that are done. It starts no more once `budget` is spent, and never waits for a worker.
    pub fn tick(
        &mut self,
        world: &World,
        focus: impl Into<I64Vec3>,
        budget: Duration,
    ) -> Result<Vec<ChunkChange>> {
        let start = Instant::now();
        let focus = focus.into();
        self.follow(world, focus)?;
        while let Ok(done) = self.results().try_recv() {
            self.take(done)?;
        }
        let mut queue = self.queue(focus);
        while self.start_next(&mut queue)? && start.elapsed() < budget {}
        Ok(std::mem::take(&mut self.changes))
    }

    /// Like [`tick`](Self::tick), but returns only once every mesh is current.
    pub fn flush(&mut self, world: &World, focus: impl Into<I64Vec3>) -> Result<Vec<ChunkChange>> {
        let focus = focus.into();
        self.follow(world, focus)?;
        let mut queue = self.queue(focus);
        while self.pending() > 0 {
            if !self.start_next(&mut queue)? {
                let done = self.results().recv().expect("the view has a sender");
                self.take(done)?;
            }
        }
        Ok(std::mem::take(&mut self.changes))
    }

    /// The chunks that were dirty or with a worker after the last call.
    pub fn pending(&self) -> usize {
        self.dirty.len() + self.awaited.len()
    }

    /// How many chunks it has meshed in all. Stale results do not count.
    pub fn chunks_meshed(&self) -> u64 {
        self.meshed
    }

    fn results(&mut self) -> &mpsc::Receiver<JobResult> {
        self.receiver.get_mut().unwrap_or_else(PoisonError::into_inner)
    }

    fn follow(&mut self, world: &World, focus: I64Vec3) -> Result<()> {
        let middle = Region::voxel(focus)?.min() & -CHUNK_SIDE;
        let reach = i64::from(self.options.range);
        let range =
            Region::clamped(middle - reach, middle + CHUNK_SIDE + reach).rounded_to_chunks();
        let voxels = world.snapshot();
        let palette = world.palette();
        let incarnation = incarnation(world);
        let styles = match &self.seen {
            Some(seen) if seen.styles.palette.revision() == palette.revision() => {
                seen.styles.clone()
            }
            _ => Arc::new(StyleTable::new(palette, self.options.purpose)),
        };
        let is_valid = |seen: &&WorldState| {
            let is_same = Arc::ptr_eq(&seen.styles, &styles);
            seen.incarnation == incarnation
                && (is_same || seen.styles.palette.has_same_atlases(palette))
        };
        let seen = self.seen.as_ref().filter(is_valid);
        let mut dirty = filled_chunks(&voxels.reader(), range, seen.map(|it| it.range))?;
        match seen {
            Some(seen) => {
                dirty.extend(changed_chunks([&seen.voxels, &voxels], range, styles.blends())?);
                if !Arc::ptr_eq(&seen.styles, &styles) {
                    dirty.extend(self.restyled_chunks(&seen.styles, &styles));
                }
            }
            None => dirty.extend(self.chunks.keys().chain(self.awaited.keys())),
        }
        for origin in dirty {
            self.awaited.remove(&origin);
            self.dirty.insert(origin);
        }
        if self.seen.as_ref().is_none_or(|seen| seen.range != range) {
            self.dirty.retain(|&origin| range.contains(origin));
            self.awaited.retain(|&origin, _| range.contains(origin));
            let gone = self.chunks.extract_if(|&origin, _| !range.contains(origin));
            let shown = gone.filter(|(_, chunk)| chunk.is_shown);
            self.changes.extend(shown.map(|(origin, _)| ChunkChange::Removed(origin)));
        }
        self.seen = Some(WorldState { incarnation, voxels, styles, range });
        Ok(())
    }

    /// The chunks that a change of styles touches. What those with a worker hold is not known yet.
    fn restyled_chunks(&self, before: &StyleTable, after: &StyleTable) -> Vec<I64Vec3> {
        let changes: HashMap<_, _> = after.changes_since(before).into_iter().collect();
        let is_touched = |ChunkMaterials { own, near }: &ChunkMaterials| {
            own.iter().any(|id| changes.contains_key(id))
                || near.iter().any(|id| changes.get(id) == Some(&Redefinition::Occlusion))
        };
        let chunks = self
            .chunks
            .iter()
            .filter(|(_, chunk)| is_touched(&chunk.materials))
            .map(|(origin, _)| origin);
        if changes.is_empty() {
            Vec::new()
        } else {
            chunks.chain(self.awaited.keys()).copied().collect()
        }
    }

    /// The dirty chunks, with the nearest last.
    fn queue(&self, focus: I64Vec3) -> Vec<I64Vec3> {
        let mut queue: Vec<_> = self.dirty.iter().copied().collect();
        queue.sort_unstable_by_key(|&it| {
            Reverse(((it + CHUNK_SIDE / 2 - focus).length_squared(), it.to_array()))
        });
        queue
    }

    /// Meshes a chunk or hands it to a worker, unless there is none or all are busy.
    fn start_next(&mut self, queue: &mut Vec<I64Vec3>) -> Result<bool> {
        let has_room = self.running < JOBS_PER_WORKER * self.options.workers.max(1);
        let (Some(seen), Some(origin)) = (&self.seen, queue.pop_if(|_| has_room)) else {
            return Ok(false);
        };
        self.jobs += 1;
        self.running += 1;
        self.dirty.remove(&origin);
        self.awaited.insert(origin, self.jobs);
        let job = self.jobs;
        let voxels = seen.voxels.clone();
        let styles = seen.styles.clone();
        let work = move || {
            let mesh = AssertUnwindSafe(|| MeshedChunk::new(&voxels.reader(), &styles, origin));
            JobResult { origin, job, result: panic::catch_unwind(mesh) }
        };
        let sender = self.sender.clone();
        match &self.pool {
            // Sending fails only once the view is gone.
            Some(pool) => pool.spawn_fifo(move || _ = sender.send(work())),
            None => self.take(work())?,
        }
        Ok(true)
    }

    fn take(&mut self, JobResult { origin, job, result }: JobResult) -> Result<()> {
        self.running -= 1;
        if self.awaited.get(&origin) != Some(&job) {
            return Ok(());
        }
        self.awaited.remove(&origin);
        let meshed = result.unwrap_or_else(|payload| panic::resume_unwind(payload))?;
        let was_shown = self.chunks.remove(&origin).is_some_and(|chunk| chunk.is_shown);
        if let Some(MeshedChunk { mesh, materials }) = meshed {
            self.meshed += 1;
            self.chunks.insert(origin, ChunkState { materials, is_shown: !mesh.is_empty() });
            if !mesh.is_empty() {
                self.changes.push(ChunkChange::Meshed(mesh.into()));
                return Ok(());
            }
        }
        self.changes.extend(was_shown.then_some(ChunkChange::Removed(origin)));
        Ok(())
    }
}

impl fmt::Debug for MeshView {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut view = f.debug_struct("MeshView");
        view.field("options", &self.options)
            .field("pending", &self.pending())
            .finish_non_exhaustive()
    }
}

impl fmt::Debug for ChunkMesher {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ChunkMesher").finish_non_exhaustive()
    }
}

// Engines keep a view among resources that their threads share.
const _: () = {
    const fn is_shared<T: Send + Sync>() {}
    is_shared::<MeshView>();
};
