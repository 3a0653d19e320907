//! [`RingView`]: the state that it shows, and the two rounds that lead to the next.
//!
//! ```text
//! background   plan ──── mesh a new layout ────────┐ plan ──── …
//!                                                  ▼
//! foreground   ── edit ─► report   ── edit ─► report both
//! ```
//!
//! Edits are meshed in the foreground, for the layout that is shown, so they never wait for streaming.
//! A new layout is meshed in the background. When it is done it joins the next foreground round, which
//! meshes again what has been edited meanwhile.

use std::fmt;
use std::sync::Arc;
use std::time::{Duration, Instant};

use budwood_octree::Region;
use budwood_world::{Focus, World};
use hashbrown::{DefaultHashBuilder, HashMap, HashSet};

use super::changes::{shaded_by, touched};
use super::chunk_id::ChunkId;
use super::instances::Instances;
use super::layout::Layout;
use super::plan::Demand;
use super::report::ViewChange;
use super::round::{Round, ViewState};
use super::sources::Sources;
use super::workers::{Priority, Workers};
use crate::error::{Error, Result};
use crate::view::styles::Purpose;

/// An edit that touches no more chunks than a single voxel can is reported by the call that finds it.
const IMMEDIATE_CHUNKS: usize = 8;
/// While chunks are still being generated, new ones are gathered for this long. Each new layout meshes
/// the neighbours of its new chunks again, so many small ones would cost several times as much.
const GATHERING: Duration = Duration::from_millis(150);

/// How a [`RingView`] works.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct RingOptions {
    /// How far coarse chunks reach, in voxels: 4,096 by default. With 0, all chunks have full detail.
    pub horizon: f64,
    /// The threads that mesh: by default one for each core. With none, [`RingView::tick`] does.
    pub workers: usize,
    /// The most chunks with any detail that come in one report: 64 by default. The meshes around
    /// them come with them. Fewer make smoother frames, and more fill the view sooner.
    pub batch: usize,
    /// What the meshes are for. Those for collision have no light.
    pub purpose: Purpose,
}

/// Follows a world, and reports meshes for all of it out to the horizon: in full detail around each
/// focus, and in rings of cells twice as wide beyond that. It reports the instances too.
///
/// After each call the meshes form one closed surface, with no crack, hole or overlap. In a generated
/// world it shows what a [`Streamer`](budwood_world::Streamer) has made, so give both the same foci.
///
/// ```
/// use budwood_mesh::{RingOptions, RingView, ViewChange};
/// use budwood_octree::{MaterialId, Region, Shape};
/// use budwood_world::{Focus, World};
///
/// let mut world = World::new();
/// let mut edit = world.edit()?;
/// edit.fill(&Shape::cuboid(Region::new([0, 0, 0], [3000, 32, 32])?), MaterialId::new(1)?)?;
/// edit.finish()?;
///
/// let mut view = RingView::new(RingOptions::default())?;
/// let mut coarsest = 0;
/// for change in view.flush(&world, &[Focus::new([0, 0, 0], 128.0)])? {
///     let ViewChange::Meshed(mesh) = change else { panic!() };
///     coarsest = mesh.lod.max(coarsest);
/// }
/// assert_eq!(coarsest, 5);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[doc(alias("LOD", "clipmap"))]
pub struct RingView {
    options: RingOptions,
    workers: Workers,
    hasher: DefaultHashBuilder,
    /// The foci, each where it last counted as having moved.
    foci: Vec<Focus>,
    /// The world as the last call saw it.
    latest: Option<Arc<Sources>>,
    /// What is shown, or will be once the foreground round is done.
    state: Option<ViewState>,
    foreground: Option<Round>,
    background: Option<Round>,
    /// The hash of each mesh that is shown.
    shown: HashMap<ChunkId, u64>,
    /// Chunks whose faces are right, but whose light may not be.
    relit: HashSet<ChunkId>,
    /// Whether the layout may not be what the foci want.
    needs_plan: bool,
    planned_at: Option<Instant>,
    instances: Instances,
    meshed: u64,
    /// The changes that are yet to be reported. They outlast a call that fails.
    changes: Vec<ViewChange>,
}

impl Default for RingOptions {
    fn default() -> Self {
        let workers = std::thread::available_parallelism().map_or(1, usize::from);
        Self { horizon: 4096.0, workers, batch: 64, purpose: Purpose::Drawing }
    }
}

impl RingView {
    /// A radius for a focus at which the built-in landscapes stay under three million triangles.
    pub const RADIUS: f64 = 144.0;
    /// A focus counts as having moved once it is this many voxels from where it last did.
    pub const FOCUS_SLACK: f64 = 8.0;

    /// A view that has seen nothing.
    pub fn new(options: RingOptions) -> Result<Self> {
        if options.horizon.is_nan() || options.horizon < 0.0 {
            return Err(Error::InvalidHorizon(options.horizon));
        }
        Ok(Self {
            options,
            workers: Workers::new(options.workers)?,
            hasher: DefaultHashBuilder::default(),
            foci: Vec::new(),
            latest: None,
            state: None,
            foreground: None,
            background: None,
            shown: HashMap::new(),
            relit: HashSet::new(),
            needs_plan: true,
            planned_at: None,
            instances: Instances::default(),
            meshed: 0,
            changes: Vec::new(),
        })
    }

    /// Takes note of what has changed, and reports what is done. Call it once a frame.
    ///
    /// Chunks have full detail within the radius of a focus, and each ring reaches twice as far as
    /// the last. Give the foci in the same order each time.
    ///
    /// A small edit is meshed and reported at once, unless a large one is still being meshed. For anything
    /// else it does not wait: workers mesh it, or with none, this call does until `budget` is spent.
    pub fn tick(
        &mut self,
        world: &World,
        foci: &[Focus],
        budget: Duration,
    ) -> Result<Vec<ViewChange>> {
        let start = Instant::now();
        self.follow(world, foci)?;
        self.advance(Some(self.options.batch.max(1)))?;
        while !self.workers.has_threads() && self.workers.help() && start.elapsed() < budget {}
        Ok(std::mem::take(&mut self.changes))
    }

    /// Like [`tick`](Self::tick), but returns only once all that has been generated is shown.
    pub fn flush(&mut self, world: &World, foci: &[Focus]) -> Result<Vec<ViewChange>> {
        self.follow(world, foci)?;
        self.advance(None)?;
        while self.pending() > 0 {
            let rounds = self.foreground.iter().chain(&self.background);
            rounds.for_each(|round| self.workers.finish(&round.batch));
            self.instances.wait(&self.workers);
            self.advance(None)?;
        }
        Ok(std::mem::take(&mut self.changes))
    }

    /// About how many meshes were still to come after the last call. It is 0 just if none were.
    pub fn pending(&self) -> usize {
        let rounds = self.foreground.iter().chain(&self.background);
        let meshing: usize = rounds.map(|round| round.batch.left().max(1)).sum();
        meshing + self.relit.len() + usize::from(self.needs_plan) + self.instances.pending()
    }

    /// How many times it has meshed a chunk, whether or not that gave a new mesh.
    pub fn chunks_meshed(&self) -> u64 {
        self.meshed
    }

    fn follow(&mut self, world: &World, foci: &[Focus]) -> Result<()> {
        self.needs_plan |= self.foci.len() != foci.len();
        self.foci.truncate(foci.len());
        self.foci.extend_from_slice(&foci[self.foci.len()..]);
        for (held, focus) in self.foci.iter_mut().zip(foci) {
            let is_near = (held.point - focus.point).length() <= Self::FOCUS_SLACK;
            if !is_near || held.radius.to_bits() != focus.radius.to_bits() {
                *held = *focus;
                self.needs_plan = true;
            }
        }

        let scene = world.scene();
        let earlier = self.latest.as_deref();
        let sources = Sources::of(world, &scene, self.options.purpose, earlier)?;
        if earlier.is_none_or(|earlier| !sources.is_clone_of(earlier)) {
            if earlier.is_some_and(|earlier| sources.is_restyled_since(earlier)) {
                self.instances.restyle();
            }
            self.latest = Some(Arc::new(sources));
            self.needs_plan = true;
        }
        let demand = Demand { foci: &self.foci, horizon: self.options.horizon };
        self.instances.follow(&scene.figures, &demand, &mut self.changes);
        Ok(())
    }

    /// Reports the rounds that are done, and starts the next. With no `batch`, a plan takes all at once.
    fn advance(&mut self, batch: Option<usize>) -> Result<()> {
        let Some(latest) = self.latest.clone() else { return Ok(()) };
        self.report_foreground()?;
        if self.foreground.is_none() {
            self.start_foreground(&latest)?;
            self.report_foreground()?;
        }
        // A plan builds on the latest world, which the foreground has not reached while it is busy.
        if self.background.is_none()
            && self.state.as_ref().is_some_and(|it| Arc::ptr_eq(&it.sources, &latest))
        {
            self.start_background(batch)?;
        }
        self.instances.step(&latest.styles, &self.workers, &mut self.changes)
    }

    /// Starts on what has been edited, together with the background round if that is done.
    fn start_foreground(&mut self, latest: &Arc<Sources>) -> Result<()> {
        let empty = || ViewState { sources: latest.clone(), layout: Arc::default() };
        let shown = self.state.get_or_insert_with(empty).clone();
        let finished =
            self.background.take_if(|round| round.batch.is_done()).map(Round::into_parts);
        if finished.is_none() && Arc::ptr_eq(&shown.sources, latest) {
            return Ok(());
        }
        // If what follows fails, the finished round is lost and must be planned again.
        self.needs_plan |= finished.is_some();
        let (mut base, inherited) = finished.unwrap_or_else(|| (shown.clone(), HashMap::new()));
        let mut touched = touched(&base.layout, [&shown.sources, latest])?;
        // A small edit must not be late for sharing its round with earlier ones that are meshed again.
        let is_small_edit = (1..=IMMEDIATE_CHUNKS).contains(&touched.reshaped.len());
        if !Arc::ptr_eq(&base.sources, &shown.sources) {
            let since_plan = self::touched(&base.layout, [&base.sources, latest])?;
            touched
                .reshaped
                .extend(since_plan.reshaped.iter().filter(|it| inherited.contains_key(*it)));
            touched.relit.extend(since_plan.relit);
        }
        if let Some(layout) = without_lost(&base.layout, latest, &touched.reshaped)? {
            touched.reshaped.retain(|&chunk| layout.has(chunk));
            touched.reshaped.extend(layout.changed_since(&base.layout));
            base.layout = Arc::new(layout);
            // The background round was planned from a layout that is no more.
            touched.relit.extend(self.background.take().into_iter().flat_map(|round| round.chunks));
        }

        let has_mesh =
            |chunk: &ChunkId| self.shown.contains_key(chunk) || inherited.contains_key(chunk);
        self.relit.extend(touched.relit.into_iter().filter(has_mesh));
        self.relit.retain(|chunk| !touched.reshaped.contains(chunk));
        let is_small = is_small_edit || touched.reshaped.len() <= IMMEDIATE_CHUNKS;
        let state = ViewState { sources: latest.clone(), layout: base.layout };
        self.state = Some(state.clone());
        let round =
            Round::start(state, touched.reshaped, &self.workers, &self.hasher, Priority::Urgent);
        if is_small {
            self.workers.finish(&round.batch);
        }
        self.foreground = Some(round.inheriting(inherited));
        Ok(())
    }

    /// Starts on the next layout, and on the chunks whose light has changed.
    fn start_background(&mut self, batch: Option<usize>) -> Result<()> {
        let Some(ViewState { sources, layout: shown }) = self.state.clone() else { return Ok(()) };
        let mut layout = shown.clone();
        if self.needs_plan {
            let demand = Demand { foci: &self.foci, horizon: self.options.horizon };
            let plan = demand.plan(&shown, &sources, batch.unwrap_or(usize::MAX))?;
            let is_recent =
                batch.is_some() && self.planned_at.is_some_and(|it| it.elapsed() < GATHERING);
            if plan.layout.chunks == shown.chunks {
                self.needs_plan = false;
            } else if !(plan.is_waiting && !plan.is_full && is_recent) {
                self.needs_plan = plan.is_full;
                self.planned_at = Some(Instant::now());
                layout = Arc::new(plan.layout);
            }
        }
        let mut chunks: HashSet<ChunkId> = HashSet::new();
        if !Arc::ptr_eq(&layout, &shown) {
            chunks.extend(layout.changed_since(&shown));
            // Where the generator makes no coarse chunks, nothing has cast the shade of these until now.
            let new = layout.chunks.difference(&shown.chunks).filter(|_| layout.top == 0);
            let new: Vec<Region> = new.map(|chunk| chunk.region()).collect();
            self.relit.extend(shaded_by(&layout, &new).filter(|it| self.shown.contains_key(it)));
        } else if self.relit.is_empty() {
            return Ok(());
        }
        chunks.extend(self.relit.drain().filter(|&chunk| layout.has(chunk)));
        let state = ViewState { sources, layout };
        self.background =
            Some(Round::start(state, chunks, &self.workers, &self.hasher, Priority::Background));
        Ok(())
    }

    /// Reports the foreground round, if it is done. A chunk that has failed is left out.
    fn report_foreground(&mut self) -> Result<()> {
        let Some(round) = self.foreground.take_if(|it| it.batch.is_done()) else { return Ok(()) };
        let (ViewState { layout, .. }, meshes) = round.into_parts();
        let gone = self.shown.extract_if(|&chunk, _| !layout.has(chunk));
        self.changes.extend(gone.map(|(chunk, _)| ViewChange::Removed(chunk)));
        self.meshed += meshes.len() as u64;
        let mut outcome = Ok(());
        for (chunk, meshed) in meshes.into_iter().filter(|&(chunk, _)| layout.has(chunk)) {
            match meshed.map_err(|error| outcome = Err(error)) {
                Ok((hash, mesh)) if mesh.triangle_count() > 0 => {
                    if self.shown.insert(chunk, hash) != Some(hash) {
                        self.changes.push(ViewChange::Meshed(mesh.into()));
                    }
                }
                _ => self
                    .changes
                    .extend(self.shown.remove(&chunk).map(|_| ViewChange::Removed(chunk))),
            }
        }
        outcome
    }
}

/// The layout less all its freed chunks, if any of those is one that meshing `chunks` would read.
fn without_lost(
    layout: &Layout,
    sources: &Sources,
    chunks: &HashSet<ChunkId>,
) -> Result<Option<Layout>> {
    let stock = sources.stock();
    let regions: Vec<Region> = chunks.iter().map(|chunk| chunk.padded(1)).collect();
    for chunk in layout.near(&regions, 0) {
        if stock.is_lost(chunk)? {
            let mut rest = layout.clone();
            rest.prune(|chunk| !stock.is_lost(chunk).unwrap_or(false));
            return Ok(Some(rest));
        }
    }
    Ok(None)
}

impl fmt::Debug for RingView {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut view = f.debug_struct("RingView");
        view.field("options", &self.options)
            .field("pending", &self.pending())
            .finish_non_exhaustive()
    }
}

// Engines keep a view among resources that their threads share.
const _: () = {
    const fn is_shared<T: Send + Sync>() {}
    is_shared::<RingView>();
};
