//! The chunks that are wanted, and the steps in which they come and go.

use std::fmt;
use std::sync::Arc;
use std::time::{Duration, Instant};

use budwood_octree::backend::StoreExt;
use budwood_octree::{Level, Point, Region, Store, Voxel};
use hashbrown::{HashMap, HashSet};

use super::focus::{Ball, ChunkKey, FIRST_RADIUS, Ring};
use super::pool::{ChunkJob, FinishedJob, WorkerPool};
use super::ready::{Outcome, Ready, Watch};
use crate::error::{Error, Result};
use crate::world::World;

/// This many uniform or freed chunks are grafted at once, in about the time of one with detail.
const BATCH: usize = 32;

/// The queue is ranked anew once the point has moved by this many voxels.
const RANKING_SLACK: f64 = 16.0;

type Hook = Box<dyn FnMut(&mut World, Region, u8) + Send>;
type ErrorHandler = Box<dyn FnMut(&Error) + Send>;

/// How a [`Streamer`] works.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct StreamOptions {
    /// The threads that build chunks: by default one for each core. With none, [`Streamer::step`] does.
    pub threads: usize,
    /// The most chunks that are at work, or back and not applied: 256 by default.
    pub capacity: usize,
    /// How far coarse chunks reach, in voxels, if the generator makes them: 16,384 by default.
    pub horizon: f64,
}

impl Default for StreamOptions {
    fn default() -> Self {
        let threads = std::thread::available_parallelism().map_or(1, usize::from);
        Self { threads, capacity: 256, horizon: 16_384.0 }
    }
}

/// Generates a world around a moving point, and drops what is left behind.
///
/// Nothing that it does is an edit or is saved, and no chunk ever hides an edit. In a world with no
/// generator there is nothing to do, and everywhere is ready.
///
/// ```
/// use budwood_octree::Point;
/// use budwood_generators::Terrain;
/// use budwood_world::{StreamOptions, Streamer, World};
///
/// let mut world = World::generated(Terrain::new(7))?;
/// let mut streamer = Streamer::new(&world, StreamOptions::default())?;
/// let player = Point::from([0, 40, 0]);
/// while !streamer.ready_around(player, 64.0) {
///     // Once a frame:
///     streamer.focus(player, 512.0, None);
///     streamer.step(&mut world, Streamer::BUDGET)?;
/// }
/// assert!(world.snapshot().get([0, 40, 0])?.material().is_some());
/// # Ok::<(), budwood_world::Error>(())
/// ```
pub struct Streamer {
    world: u64,
    horizon: f64,
    pool: Option<WorkerPool>,
    /// The chunks of each level of detail.
    levels: Vec<Chunks>,
    tickets: u64,
    /// The latest focus.
    point: Option<Point>,
    /// The point that the queue was last ranked from.
    ranked_from: Point,
    /// What a graft takes for each byte of its chunk, and what taking a batch out takes.
    grafting: RecentCost,
    freeing: RecentCost,
    watches: Vec<Watch>,
    hook: Option<Hook>,
    error_handler: ErrorHandler,
}

/// The chunks of one level of detail, by their state.
struct Chunks {
    level: Level,
    ring: Option<Ring>,
    /// Queued, at work, or back and not applied; each with its ticket.
    pending: HashMap<ChunkKey, u64>,
    resident: HashSet<ChunkKey>,
    failed: HashMap<ChunkKey, Arc<Error>>,
    /// No longer resident, and still in the tree.
    freed: HashSet<ChunkKey>,
    /// Pending again because a site has changed, and still in the tree but for that site's cells.
    outdated: HashSet<ChunkKey>,
}

impl Streamer {
    /// The usual budget for a step: half a frame at 60 a second.
    pub const BUDGET: Duration = Duration::from_millis(8);

    /// A streamer for `world`. Fails if the world's generator is one that this program lacks.
    pub fn new(world: &World, options: StreamOptions) -> Result<Self> {
        let chunk_source = world.chunk_source()?;
        let is_needed =
            |&lod: &u8| lod == 0 || FIRST_RADIUS * f64::from(1 << (lod - 1)) < options.horizon;
        let lods = chunk_source
            .iter()
            .flat_map(|chunk_source| 0..=chunk_source.coarsest_lod())
            .take_while(is_needed);
        Ok(Self {
            world: world.serial(),
            horizon: options.horizon,
            levels: lods
                .map(|lod| Level::of_chunk(lod).map(Chunks::new))
                .collect::<Result<_, _>>()?,
            pool: chunk_source
                .map(|chunk_source| {
                    WorkerPool::new(chunk_source, options.threads, options.capacity)
                })
                .transpose()?,
            tickets: 0,
            point: None,
            ranked_from: Point::default(),
            grafting: RecentCost::default(),
            freeing: RecentCost::default(),
            watches: Vec::new(),
            hook: None,
            error_handler: Box::new(|error| log::error!("{error}")),
        })
    }

    /// Has [`Streamer::step`] call `hook` with the box and the level of detail of each chunk that is in.
    pub fn on_built(&mut self, hook: impl FnMut(&mut World, Region, u8) + Send + 'static) {
        self.hook = Some(Box::new(hook));
    }

    /// Has it call `handler`, and not the log, for each chunk that fails or panics. Such a chunk stays
    /// unbuilt, and is not tried again until it has been freed.
    pub fn on_error(&mut self, handler: impl FnMut(&Error) + Send + 'static) {
        self.error_handler = Box::new(handler);
    }

    /// Queues the chunks whose centres lie within `radius` of `point`, nearest first, and frees those
    /// beyond `keep`: by default 1.5 times the radius, and never less than it. Neither counts past 2,048.
    ///
    /// Coarser chunks are queued around them, each level twice as far. Call it every frame.
    pub fn focus(&mut self, point: impl Into<Point>, radius: f64, keep: Option<f64>) {
        let point = point.into();
        let radii = [radius, keep.unwrap_or(1.5 * radius)];
        let mut jobs = Vec::new();
        let mut has_dropped = false;
        self.point = Some(point);
        for chunks in &mut self.levels {
            let ring = Ring::new(point, chunks.level, radii, self.horizon);
            if chunks.ring.is_some_and(|old| old.is_like(ring)) {
                continue;
            }
            let pending = chunks.pending.len();
            chunks.ring = Some(ring);
            chunks.free_beyond(ring.kept);
            has_dropped |= chunks.pending.len() < pending;
            for key in ring.wanted.keys() {
                if !chunks.has(key) {
                    self.tickets += 1;
                    chunks.pending.insert(key, self.tickets);
                    jobs.push(ChunkJob { key, ticket: self.tickets, rank: key.distance(point) });
                }
            }
        }
        let Some(pool) = &self.pool else { return };
        if has_dropped {
            pool.retain(|job| self.is_wanted(job));
        }
        let has_moved = (point - self.ranked_from).length() > RANKING_SLACK;
        if has_moved || !jobs.is_empty() {
            pool.add(jobs, has_moved.then_some(point));
        }
        if has_moved {
            self.ranked_from = point;
        }
    }

    /// Applies the chunks that are back, nearest first, and takes those that were freed out of the
    /// world, until the budget is spent: at least one of each, if there is one. With no threads it builds
    /// them too. Gives how many are still to be built or taken out.
    ///
    /// It also queues the chunks of any site that has changed, and shows the anchors within the horizon.
    pub fn step(&mut self, world: &mut World, budget: Duration) -> Result<usize> {
        if world.serial() != self.world {
            return Err(Error::ForeignStreamer);
        }
        let start = Instant::now();
        self.follow_sites(world)?;
        if self.pool.is_some() && self.resident() == 0 {
            world.store().reserve();
        }
        let others = 1 + usize::from(world.store().is_collecting());
        self.pool.iter().for_each(|pool| pool.leave_cores(others));
        let result = self.spend(world, budget.saturating_sub(start.elapsed()));
        self.pool.iter().for_each(|pool| pool.leave_cores(0));
        result?;
        let mut watches = std::mem::take(&mut self.watches);
        watches.retain(|watch| watch.update(|ball| self.outcome(ball)));
        self.watches = watches;
        Ok(self.levels.iter().map(|chunks| chunks.pending.len() + chunks.freed.len()).sum())
    }

    /// Steps until all that the latest focus wants is in, or has failed: for a loading screen, or a picture.
    pub fn flush(&mut self, world: &mut World) -> Result<()> {
        const PATIENCE: Duration = Duration::from_millis(100);
        while self.step(world, PATIENCE)? > 0 {
            self.wait(PATIENCE);
        }
        Ok(())
    }

    /// Sleeps until a chunk is back, or for `timeout`: for a loop that has no frame to draw between steps.
    pub fn wait(&self, timeout: Duration) {
        self.pool.iter().for_each(|pool| pool.wait(timeout));
    }

    /// The chunks of all levels that are queued, at work, or back and not applied.
    pub fn pending(&self) -> usize {
        self.levels.iter().map(|chunks| chunks.pending.len()).sum()
    }

    /// The chunks of all levels that have been applied, and not freed.
    pub fn resident(&self) -> usize {
        self.levels.iter().map(|chunks| chunks.resident.len()).sum()
    }

    /// The chunks of full detail whose centres lie within `radius`, and that are not built, queued or not.
    pub fn pending_within(&self, point: impl Into<Point>, radius: f64) -> usize {
        self.unbuilt(Ball::new(point.into(), Level::CHUNK, radius)).count()
    }

    /// Whether there is no such chunk.
    pub fn ready_around(&self, point: impl Into<Point>, radius: f64) -> bool {
        self.unbuilt(Ball::new(point.into(), Level::CHUNK, radius)).next().is_none()
    }

    /// Whether all is in that a small radius, of 128, needs to reach the horizon. From then on a picture
    /// has no gap, and only grows sharper.
    pub fn has_horizon(&self) -> bool {
        self.levels.iter().all(|chunks| {
            let is_far = |ring: Ring| {
                chunks.pending.keys().all(|key| key.distance(ring.wanted.point) > FIRST_RADIUS)
            };
            chunks.ring.is_some_and(is_far)
        })
    }

    /// Ends with the step after which [`Streamer::ready_around`] holds, or with the error of a chunk there.
    /// Keep stepping, with a focus that covers them, or it never will.
    pub fn when_ready(&mut self, point: impl Into<Point>, radius: f64) -> Ready {
        let ready = Ready::default();
        let watch = ready.watch(Ball::new(point.into(), Level::CHUNK, radius));
        if watch.update(|ball| self.outcome(ball)) {
            self.watches.push(watch);
        }
        ready
    }

    fn follow_sites(&mut self, world: &mut World) -> Result<()> {
        let Some(point) = self.point else { return Ok(()) };
        world.show_anchors(point, self.horizon);
        let regions = world.take_outdated();
        let Some(pool) = self.pool.as_ref().filter(|_| !regions.is_empty()) else { return Ok(()) };
        world
            .chunk_source()?
            .into_iter()
            .for_each(|chunk_source| pool.set_chunk_source(chunk_source));
        let is_touched = |key: &ChunkKey| {
            regions.iter().any(|&region| key.region().intersection(region).is_some())
        };
        let mut jobs = Vec::new();
        for chunks in &mut self.levels {
            for key in chunks.withdraw(is_touched) {
                self.tickets += 1;
                chunks.pending.insert(key, self.tickets);
                jobs.push(ChunkJob { key, ticket: self.tickets, rank: key.distance(point) });
            }
        }
        pool.retain(|job| self.is_wanted(job));
        pool.add(jobs, None);
        Ok(())
    }

    fn spend(&mut self, world: &mut World, budget: Duration) -> Result<()> {
        let start = Instant::now();
        let mut is_first = true;
        let left = || budget.saturating_sub(start.elapsed()).as_secs_f64();
        while is_first || left() > 0.0 {
            let has_freed = (is_first || self.freeing.0 < left()) && self.take_out(world)?;
            let fits = |bytes| is_first || self.grafting.0 * weight(bytes) < left();
            let batch = self.pool.as_ref().map_or(Vec::new(), |pool| pool.take(BATCH, fits));
            if batch.is_empty() && !has_freed {
                break;
            }
            self.apply(world, batch)?;
            is_first = false;
        }
        Ok(())
    }

    fn unbuilt(&self, ball: Ball) -> impl Iterator<Item = ChunkKey> {
        let chunks = self.levels.first().into_iter();
        chunks.flat_map(move |chunks| ball.keys().filter(|key| !chunks.resident.contains(key)))
    }

    fn outcome(&self, ball: Ball) -> Option<Outcome> {
        let mut failed = self.levels.first().into_iter().flat_map(|chunks| &chunks.failed);
        match failed.find(|&(&key, _)| ball.holds(key)) {
            Some((key, error)) => Some(Outcome::Failed(key.region(), error.clone())),
            None => self.unbuilt(ball).next().is_none().then_some(Outcome::Built),
        }
    }

    fn is_wanted(&self, job: &ChunkJob) -> bool {
        self.levels[usize::from(job.key.lod())].pending.get(&job.key) == Some(&job.ticket)
    }

    /// Takes a batch of freed chunks out of the tree, finest first, and tells whether there was one.
    fn take_out(&mut self, world: &mut World) -> Result<bool> {
        let Some(chunks) = self.levels.iter_mut().find(|chunks| !chunks.freed.is_empty()) else {
            return Ok(false);
        };
        let keys: Vec<ChunkKey> = chunks.freed.extract_if(|_| true).take(BATCH).collect();
        let start = Instant::now();
        let unset = Store::new().empty(Voxel::UNSET);
        world
            .graft_generated(keys[0].lod(), keys.iter().map(|key| (key.region().min(), &unset)))?;
        self.freeing.add(start.elapsed().as_secs_f64());
        Ok(true)
    }

    /// The batch is of one level.
    fn apply(&mut self, world: &mut World, mut batch: Vec<FinishedJob>) -> Result<()> {
        batch.retain(|(job, _)| self.is_wanted(job));
        let Some(lod) = batch.first().map(|(job, _)| job.key.lod()) else { return Ok(()) };
        let chunks = &mut self.levels[usize::from(lod)];
        let mut built = Vec::new();
        for (ChunkJob { key, .. }, result) in batch {
            chunks.pending.remove(&key);
            match result {
                Ok(piece) => built.push((key, piece)),
                Err(error) => {
                    let cause = chunks.failed.entry(key).or_insert(error.into()).clone();
                    (self.error_handler)(&Error::Chunk { region: key.region(), cause });
                }
            }
        }
        let start = Instant::now();
        world.graft_generated(
            lod,
            built.iter().map(|(key, piece)| (key.region().min(), &piece.voxels)),
        )?;
        let bytes = built.iter().map(|(_, piece)| piece.bytes).sum();
        self.grafting.add(start.elapsed().as_secs_f64() / weight(bytes));
        for (key, _) in built {
            chunks.freed.remove(&key);
            chunks.outdated.remove(&key);
            chunks.resident.insert(key);
            self.hook.iter_mut().for_each(|hook| hook(world, key.region(), lod));
        }
        Ok(())
    }
}

/// The seconds that something has lately taken.
#[derive(Default)]
struct RecentCost(f64);

impl RecentCost {
    /// One slow turn must not stall those after it.
    fn add(&mut self, seconds: f64) {
        self.0 =
            if self.0 == 0.0 { seconds } else { 0.9 * self.0 + 0.1 * seconds.min(4.0 * self.0) };
    }
}

/// A small chunk's time is mostly overhead.
fn weight(bytes: usize) -> f64 {
    bytes.max(1 << 15) as f64
}

impl Chunks {
    fn new(level: Level) -> Self {
        let (pending, resident, failed, freed, outdated) = Default::default();
        Self { level, ring: None, pending, resident, failed, freed, outdated }
    }

    fn has(&self, key: ChunkKey) -> bool {
        self.resident.contains(&key)
            || self.pending.contains_key(&key)
            || self.failed.contains_key(&key)
    }

    fn free_beyond(&mut self, kept: Ball) {
        self.pending.retain(|&key, _| kept.holds(key));
        self.failed.retain(|&key, _| kept.holds(key));
        self.freed.extend(self.resident.extract_if(|&key| !kept.holds(key)));
        self.freed.extend(self.outdated.extract_if(|&key| !kept.holds(key)));
    }

    /// Forgets some chunks, however far they have come, and gives them to be queued again.
    fn withdraw(&mut self, is_touched: impl Fn(&ChunkKey) -> bool) -> Vec<ChunkKey> {
        let mut keys: Vec<ChunkKey> = self.resident.extract_if(&is_touched).collect();
        self.outdated.extend(&keys);
        keys.extend(self.pending.extract_if(|key, _| is_touched(key)).map(|(key, _)| key));
        keys.extend(self.failed.extract_if(|key, _| is_touched(key)).map(|(key, _)| key));
        keys
    }
}

impl fmt::Debug for Streamer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut streamer = f.debug_struct("Streamer");
        streamer
            .field("pending", &self.pending())
            .field("resident", &self.resident())
            .finish_non_exhaustive()
    }
}
