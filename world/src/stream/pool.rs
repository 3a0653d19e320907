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

use super::focus::Key;
use crate::error::{Error, Result};
use crate::generate::Maker;

/// How often a worker that has left its core to the caller looks whether the step is over.
const NAP: Duration = Duration::from_millis(1);

/// One request for a chunk. A chunk that is freed and wanted again gets another ticket.
#[derive(Clone, Copy)]
pub(super) struct Job {
    pub(super) key: Key,
    pub(super) ticket: u64,
    /// The lowest comes first.
    pub(super) rank: f64,
}

pub(super) struct Piece {
    /// It holds the chunk in its place.
    pub(super) voxels: Snapshot,
    /// The memory that its nodes take, which is zero if it is uniform.
    pub(super) bytes: usize,
}

pub(super) type Done = (Job, Result<Piece>);

pub(super) struct Pool {
    shared: Arc<Shared>,
    workers: Vec<JoinHandle<()>>,
}

struct Shared {
    maker: Mutex<Maker>,
    capacity: usize,
    cores: usize,
    queue: Mutex<Queue>,
    has_work: Condvar,
    has_result: Condvar,
}

#[derive(Default)]
struct Queue {
    /// The nearest is last.
    waiting: Vec<Job>,
    at_work: usize,
    done: Vec<Done>,
    /// While the caller steps: how many threads are at work for it, its own included.
    others: usize,
    is_closed: bool,
}

impl Pool {
    pub(super) fn new(maker: Maker, threads: usize, capacity: usize) -> Result<Self> {
        let cores = std::thread::available_parallelism().map_or(2, |cores| cores.get().max(2));
        let (queue, has_work, has_result) = Default::default();
        let shared = Arc::new(Shared {
            maker: Mutex::new(maker),
            capacity: capacity.max(1),
            cores,
            queue,
            has_work,
            has_result,
        });
        let mut pool = Self { shared, workers: Vec::new() };
        for number in 0..threads {
            let (shared, name) = (pool.shared.clone(), format!("budwood-stream-{number}"));
            pool.workers.push(std::thread::Builder::new().name(name).spawn(move || shared.work())?);
        }
        Ok(pool)
    }

    /// Has the jobs that start from now on use another maker.
    pub(super) fn set_maker(&self, maker: Maker) {
        *self.shared.maker.lock() = maker;
    }

    /// Drops the jobs and results that are not wanted any more.
    pub(super) fn retain(&self, is_wanted: impl Fn(&Job) -> bool) {
        let mut queue = self.shared.queue.lock();
        queue.waiting.retain(&is_wanted);
        queue.done.retain(|(job, _)| is_wanted(job));
        self.shared.has_work.notify_all();
    }

    /// Adds jobs, and with a point ranks all from there.
    pub(super) fn add(&self, new: Vec<Job>, point: Option<Point>) {
        let mut queue = self.shared.queue.lock();
        let Queue { waiting, done, .. } = &mut *queue;
        waiting.extend(new);
        if let Some(point) = point {
            for job in waiting.iter_mut().chain(done.iter_mut().map(|(job, _)| job)) {
                job.rank = job.key.distance(point);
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
    pub(super) fn take(&self, most: usize, fits: impl FnOnce(usize) -> bool) -> Vec<Done> {
        let mut queue = self.shared.queue.lock();
        if self.workers.is_empty() && queue.done.is_empty() {
            let done = queue.waiting.pop().map(|job| (job, self.shared.build(job.key)));
            queue.done.extend(done);
        }
        let bytes = |(_, result): &Done| result.as_ref().map_or(0, |piece| piece.bytes);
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

impl Shared {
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

    fn build(&self, key: Key) -> Result<Piece> {
        let build = || {
            let (mut store, inside) = (Store::new(), key.region().min());
            let unset = store.empty(Voxel::UNSET);
            let mut edit = store.edit(&unset)?;
            let maker = self.maker.lock().clone();
            maker.write(&mut edit, key.lod(), [inside])?;
            let voxels = edit.finish()?;
            let uniform = voxels.reader().node_at(inside, key.level)?.bud();
            Ok(match uniform {
                Some(voxel) => Piece { voxels: Store::new().empty(voxel), bytes: 0 },
                None => Piece { voxels, bytes: store.memory_bytes() },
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

impl Drop for Pool {
    /// Waits for the chunks that are being built, and for no others.
    fn drop(&mut self) {
        self.shared.queue.lock().is_closed = true;
        self.shared.has_work.notify_all();
        self.workers.drain(..).for_each(|worker| drop(worker.join()));
    }
}
