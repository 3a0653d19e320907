//! The chunks that are wanted, and the steps in which they come and go.

use std::fmt;
use std::iter::zip;
use std::time::{Duration, Instant};

use budwood_octree::backend::StoreExt;
use budwood_octree::{Level, Point, Region, Store, Voxel};
use parking_lot::Mutex;

use super::chunks::Chunks;
use super::focus::{Ball, ChunkKey, FIRST_RADIUS, Focus, Ring};
use super::loose::LooseChunks;
use super::pool::{ChunkJob, FinishedJob, WorkerPool};
use super::ready::{Outcome, Ready, Watch};
use crate::error::{Error, Result};
use crate::generate::ChunkSource;
use crate::world::World;

/// This many uniform or freed chunks are grafted at once, in about the time of one with detail.
const BATCH: usize = 32;

/// The queue is ranked anew once a focus has moved by this many voxels.
const RANKING_SLACK: f64 = 16.0;

// The locks are never taken. They make a streamer `Sync` though its callbacks need not be.
type Hook = Mutex<Box<dyn FnMut(&mut World, Region, u8) + Send>>;
type ErrorHandler = Mutex<Box<dyn FnMut(&Error) + Send>>;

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

/// Generates a world around any number of moving points, and drops what is left behind.
///
/// It also drops the chunks that [`World::get`], [`World::generate`] or an edit made, once they have been
/// out of every focus for about 300 steps.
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
    /// The points of the latest foci.
    points: Vec<Point>,
    /// The points that the queue was last ranked from.
    ranked_from: Vec<Point>,
    loose: LooseChunks,
    /// What a graft takes for each byte of its chunk, and what taking a batch out takes.
    grafting: RecentCost,
    freeing: RecentCost,
    watches: Vec<Watch>,
    hook: Option<Hook>,
    error_handler: ErrorHandler,
}

impl Streamer {
    /// The usual budget for a step: half a frame at 60 a second.
    pub const BUDGET: Duration = Duration::from_millis(8);

    /// A streamer for `world`. Fails if the world's generator is one that this program lacks.
    pub fn new(world: &World, options: StreamOptions) -> Result<Self> {
        let chunk_source = world.chunk_source()?;
        let levels = levels_for(chunk_source.as_ref(), options.horizon)?;
        Ok(Self {
            world: world.serial(),
            horizon: options.horizon,
            levels,
            pool: chunk_source
                .map(|chunk_source| {
                    WorkerPool::new(chunk_source, options.threads, options.capacity)
                })
                .transpose()?,
            tickets: 0,
            points: Vec::new(),
            ranked_from: Vec::new(),
            loose: LooseChunks::default(),
            grafting: RecentCost::default(),
            freeing: RecentCost::default(),
            watches: Vec::new(),
            hook: None,
            error_handler: Mutex::new(Box::new(|error| log::error!("{error}"))),
        })
    }

    /// Has [`Streamer::step`] call `hook` with the box and the level of detail of each chunk that is in.
    pub fn on_built(&mut self, hook: impl FnMut(&mut World, Region, u8) + Send + 'static) {
        self.hook = Some(Mutex::new(Box::new(hook)));
    }

    /// Has it call `handler`, and not the log, for each chunk that fails or panics. Such a chunk stays
    /// unbuilt, and is not tried again until it has been freed.
    pub fn on_error(&mut self, handler: impl FnMut(&Error) + Send + 'static) {
        self.error_handler = Mutex::new(Box::new(handler));
    }

    /// Queues the chunks whose centres lie within `radius` of `point`, nearest first, and frees those
    /// beyond `keep`: by default 1.5 times the radius, and never less than it. Neither counts past 2,048.
    ///
    /// Coarser chunks are queued around them, each level twice as far. Call it every frame.
    pub fn focus(&mut self, point: impl Into<Point>, radius: f64, keep: Option<f64>) {
        self.focus_all([Focus { point: point.into(), radius, keep }]);
    }

    /// Does the same for any number of foci, in place of those before. A chunk is queued if any of them
    /// wants it, by its distance from the nearest, and is freed once none keeps it.
    ///
    /// Give them in the same order each time, so that those that have not moved cost nothing. The anchors
    /// of sites are shown around the first.
    ///
    /// ```
    /// use budwood_generators::Terrain;
    /// use budwood_world::{Focus, StreamOptions, Streamer, World};
    ///
    /// let mut world = World::generated(Terrain::new(7))?;
    /// let mut options = StreamOptions::default();
    /// options.horizon = 0.0; // A server draws nothing, and needs no coarse chunks.
    /// let mut streamer = Streamer::new(&world, options)?;
    /// let players = [[0, 40, 0], [1 << 40, 40, 0]];
    /// streamer.focus_all(players.map(|player| Focus::new(player, 64.0)));
    /// streamer.flush(&mut world)?;
    /// assert!(players.iter().all(|&player| streamer.ready_around(player, 64.0)));
    /// # Ok::<(), budwood_world::Error>(())
    /// ```
    pub fn focus_all(&mut self, foci: impl IntoIterator<Item = Focus>) {
        let foci: Vec<Focus> = foci.into_iter().collect();
        let mut jobs = Vec::new();
        let mut has_dropped = false;
        self.points = foci.iter().map(|focus| focus.point).collect();
        for chunks in &mut self.levels {
            let pending = chunks.pending.len();
            let moved = chunks.follow(&foci, self.horizon);
            has_dropped |= chunks.pending.len() < pending;
            for key in moved.into_iter().flat_map(Ball::keys) {
                if !chunks.has(key) {
                    self.tickets += 1;
                    chunks.pending.insert(key, self.tickets);
                    jobs.push(ChunkJob { key, ticket: self.tickets, rank: key.rank(&self.points) });
                }
            }
        }
        let Some(pool) = &self.pool else { return };
        if has_dropped {
            pool.retain(|job| self.is_wanted(job));
        }
        let has_moved = self.points.len() != self.ranked_from.len()
            || zip(&self.points, &self.ranked_from)
                .any(|(&now, &then)| (now - then).length() > RANKING_SLACK);
        if has_moved || !jobs.is_empty() {
            pool.add(jobs, has_moved.then_some(&self.points));
        }
        if has_moved {
            self.ranked_from.clone_from(&self.points);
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
        if let Some(finest) = self.levels.first() {
            self.loose.step(world.take_loose_chunks(), &finest.kept);
        }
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
        let freed: usize = self.levels.iter().map(|chunks| chunks.freed.len()).sum();
        Ok(self.pending() + freed + self.loose.expired())
    }

    /// Steps until all that the latest foci want is in, or has failed: for a loading screen, or a picture.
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
            let is_far = |ring: &Ring| {
                chunks.pending.keys().all(|key| key.distance(ring.wanted.point) > FIRST_RADIUS)
            };
            !chunks.rings.is_empty() && chunks.rings.iter().all(is_far)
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
        let Some(&point) = self.points.first() else { return Ok(()) };
        world.show_anchors(point, self.horizon);
        let regions = world.take_outdated();
        let Some(pool) = self.pool.as_ref().filter(|_| !regions.is_empty()) else { return Ok(()) };
        let chunk_source = world.chunk_source()?;
        // Another version of the generator may have more levels, or fewer.
        let mut levels = levels_for(chunk_source.as_ref(), self.horizon)?;
        zip(&mut levels, self.levels.drain(..)).for_each(|(level, old)| *level = old);
        self.levels = levels;
        chunk_source.into_iter().for_each(|chunk_source| pool.set_chunk_source(chunk_source));
        let is_touched = |key: &ChunkKey| {
            regions.iter().any(|&region| key.region().intersection(region).is_some())
        };
        let mut jobs = Vec::new();
        for chunks in &mut self.levels {
            for key in chunks.withdraw(is_touched) {
                self.tickets += 1;
                chunks.pending.insert(key, self.tickets);
                jobs.push(ChunkJob { key, ticket: self.tickets, rank: key.rank(&self.points) });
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
        let chunks = self.levels.get(usize::from(job.key.lod()));
        chunks.is_some_and(|it| it.pending.get(&job.key) == Some(&job.ticket))
    }

    /// Takes a batch of freed chunks out of the tree, finest first, and tells whether there was one.
    fn take_out(&mut self, world: &mut World) -> Result<bool> {
        let Some(chunks) = self.levels.iter_mut().find(|chunks| !chunks.freed.is_empty()) else {
            return self.drop_loose(world);
        };
        let keys: Vec<ChunkKey> = chunks.freed.extract_if(|_| true).take(BATCH).collect();
        let start = Instant::now();
        let unset = Store::new().empty(Voxel::UNSET);
        world
            .graft_generated(keys[0].lod(), keys.iter().map(|key| (key.region().min(), &unset)))?;
        self.freeing.add(start.elapsed().as_secs_f64());
        Ok(true)
    }

    /// Does the same for the chunks that others made and that have expired.
    fn drop_loose(&mut self, world: &mut World) -> Result<bool> {
        let Some(finest) = self.levels.first().filter(|_| self.loose.expired() > 0) else {
            return Ok(false);
        };
        let start = Instant::now();
        world.drop_chunks(&self.loose.take_expired(BATCH, &finest.kept))?;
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
                    self.error_handler.get_mut()(&Error::Chunk { region: key.region(), cause });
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
            self.hook.iter_mut().for_each(|hook| hook.get_mut()(world, key.region(), lod));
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

/// An empty set of chunks for each level of detail that the generator has and the horizon needs.
fn levels_for(chunk_source: Option<&ChunkSource>, horizon: f64) -> Result<Vec<Chunks>> {
    let is_needed = |&lod: &u8| lod == 0 || FIRST_RADIUS * f64::from(1 << (lod - 1)) < horizon;
    let lods = chunk_source.into_iter().flat_map(|it| 0..=it.coarsest_lod());
    lods.take_while(is_needed).map(|lod| Ok(Chunks::new(Level::of_chunk(lod)?))).collect()
}

/// A small chunk's time is mostly overhead.
fn weight(bytes: usize) -> f64 {
    bytes.max(1 << 15) as f64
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
