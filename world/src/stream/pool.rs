//! The queue of chunks, and the threads that build them.
//!
//! A worker takes the nearest chunk itself, so it never waits for the caller and a new ranking counts
//! at once. It builds the chunk in a store of its own, which leaves the caller only the graft.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::thread::JoinHandle;
use std::time::Duration;

use budwood_octree::{Point, Snapshot, Store, Voxel};
use parking_lot::{Condvar, Mutex};

use super::focus::ChunkKey;
use crate::error::{Error, Result};
use crate::generate::ChunkSource;

/// How often a worker that has left its core to the caller looks whether the step is over.
const NAP: Duration = Duration::from_millis(1);

/// One request for a chunk. A chunk that is freed and wanted again gets another ticket.
#[derive(Clone, Copy)]
pub(super) struct ChunkJob {
    pub(super) key: ChunkKey,
    pub(super) ticket: u64,
    /// Its priority: the lowest comes first.
    pub(super) rank: f64,
}

/// A chunk that a worker has generated.
pub(super) struct BuiltChunk {
    /// A tree that holds the chunk in its place.
    pub(super) voxels: Snapshot,
    /// The memory that its nodes take, which is zero if it is uniform.
    pub(super) bytes: usize,
}

pub(super) type FinishedJob = (ChunkJob, Result<BuiltChunk>);

/// The worker threads. Dropping it joins them.
pub(super) struct WorkerPool {
    shared: Arc<PoolState>,
    workers: Vec<JoinHandle<()>>,
}

/// What the workers share with the streamer.
struct PoolState {
    chunk_source: Mutex<ChunkSource>,
    capacity: usize,
    cores: usize,
    queue: Mutex<JobQueue>,
    has_work: Condvar,
    has_result: Condvar,
}

/// The jobs, from waiting to finished.
#[derive(Default)]
struct JobQueue {
    /// The jobs that no worker has taken, with the nearest last.
    waiting: Vec<ChunkJob>,
    at_work: usize,
    done: Vec<FinishedJob>,
    /// While the caller steps: how many threads are at work for it, its own included.
    others: usize,
    is_closed: bool,
}

impl WorkerPool {
    pub(super) fn new(chunk_source: ChunkSource, threads: usize, capacity: usize) -> Result<Self> {
        let cores = std::thread::available_parallelism().map_or(2, |cores| cores.get().max(2));
        let (queue, has_work, has_result) = Default::default();
        let shared = Arc::new(PoolState {
            chunk_source: Mutex::new(chunk_source),
            capacity: capacity.max(1),
            cores,
            queue,
            has_work,
            has_result,
        });
        let mut pool = Self { shared, workers: Vec::new() };
        for number in 0..threads {
            let shared = pool.shared.clone();
            let name = format!("budwood-stream-{number}");
            pool.workers.push(std::thread::Builder::new().name(name).spawn(move || shared.work())?);
        }
        Ok(pool)
    }

    /// Has the jobs that start from now on use another generator, or other sites.
    pub(super) fn set_chunk_source(&self, chunk_source: ChunkSource) {
        *self.shared.chunk_source.lock() = chunk_source;
    }

    /// Drops the jobs and results that are not wanted any more.
    pub(super) fn retain(&self, is_wanted: impl Fn(&ChunkJob) -> bool) {
        let mut queue = self.shared.queue.lock();
        queue.waiting.retain(&is_wanted);
        queue.done.retain(|(job, _)| is_wanted(job));
        self.shared.has_work.notify_all();
    }

    /// Adds jobs, and with points ranks all from the nearest.
    pub(super) fn add(&self, new: Vec<ChunkJob>, points: Option<&[Point]>) {
        let mut queue = self.shared.queue.lock();
        let JobQueue { waiting, done, .. } = &mut *queue;
        waiting.extend(new);
        if let Some(points) = points {
            for job in waiting.iter_mut().chain(done.iter_mut().map(|(job, _)| job)) {
                job.rank = job.key.rank(points);
            }
        }
        // Most were in order already, which the stable sort makes use of.
        waiting.sort_by(|a, b| b.rank.total_cmp(&a.rank));
        self.shared.has_work.notify_all();
    }

    /// Has the workers leave this many cores to others, so that the caller is not put aside just as its
    /// budget runs out. This wakes nobody, since a thread that is woken often takes its waker's core.
    pub(super) fn leave_cores(&self, others: usize) {
        self.shared.queue.lock().others = others;
    }

    /// Takes the nearest result if `fits` accepts it, with others of its level if they all are uniform.
    /// With no workers, it builds one first if none is there.
    pub(super) fn take(&self, most: usize, fits: impl FnOnce(usize) -> bool) -> Vec<FinishedJob> {
        let mut queue = self.shared.queue.lock();
        if self.workers.is_empty() && queue.done.is_empty() {
            let done = queue.waiting.pop().map(|job| (job, self.shared.build(job.key)));
            queue.done.extend(done);
        }
        let bytes = |(_, result): &FinishedJob| result.as_ref().map_or(0, |piece| piece.bytes);
        let nearest =
            queue.done.iter().enumerate().min_by(|a, b| a.1.0.rank.total_cmp(&b.1.0.rank));
        let Some((place, _)) = nearest.filter(|(_, done)| fits(bytes(done))) else {
            return Vec::new();
        };
        let mut batch = vec![queue.done.swap_remove(place)];
        let level = batch[0].0.key.level;
        batch.extend(
            queue
                .done
                .extract_if(.., |done| done.0.key.level == level && bytes(done) == 0)
                .take(most - 1),
        );
        self.shared.has_work.notify_all();
        batch
    }

    /// Sleeps until a result is back, unless there is no work for any worker.
    pub(super) fn wait(&self, timeout: Duration) {
        let mut queue = self.shared.queue.lock();
        let is_busy = queue.at_work > 0 || !(queue.waiting.is_empty() || self.workers.is_empty());
        if queue.done.is_empty() && is_busy {
            self.shared.has_work.notify_all();
            self.shared.has_result.wait_for(&mut queue, timeout);
        }
    }
}

impl PoolState {
    fn work(&self) {
        let mut queue = self.queue.lock();
        while !queue.is_closed {
            if queue.others > 0 && queue.at_work + queue.others >= self.cores {
                self.has_work.wait_for(&mut queue, NAP);
                continue;
            }
            let has_room = queue.at_work + queue.done.len() < self.capacity;
            let Some(job) = queue.waiting.pop_if(|_| has_room) else {
                self.has_work.wait(&mut queue);
                continue;
            };
            queue.at_work += 1;
            let result = parking_lot::MutexGuard::unlocked(&mut queue, || self.build(job.key));
            queue.at_work -= 1;
            queue.done.push((job, result));
            self.has_result.notify_all();
        }
    }

    fn build(&self, key: ChunkKey) -> Result<BuiltChunk> {
        let build = || {
            let mut store = Store::new();
            let inside = key.region().min();
            let unset = store.empty(Voxel::UNSET);
            let mut edit = store.edit(&unset)?;
            let chunk_source = self.chunk_source.lock().clone();
            chunk_source.write(&mut edit, key.lod(), &[inside])?;
            let voxels = edit.finish()?;
            let uniform = voxels.reader().node_at(inside, key.level)?.bud();
            Ok(match uniform {
                Some(voxel) => BuiltChunk { voxels: Store::new().empty(voxel), bytes: 0 },
                None => BuiltChunk { voxels, bytes: store.memory_bytes() },
            })
        };
        catch_unwind(AssertUnwindSafe(build)).unwrap_or_else(|panic| {
            let text = panic
                .downcast_ref::<String>()
                .map(String::as_str)
                .or(panic.downcast_ref().copied());
            Err(Error::Generator(
                format!("it panicked: {}", text.unwrap_or("with no message")).into(),
            ))
        })
    }
}

impl Drop for WorkerPool {
    /// Waits for the chunks that are being built, and for no others.
    fn drop(&mut self) {
        self.shared.queue.lock().is_closed = true;
        self.shared.has_work.notify_all();
        self.workers.drain(..).for_each(|worker| drop(worker.join()));
    }
}
