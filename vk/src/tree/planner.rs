//! Builds what each job needs, under a copying garbage collector.
//!
//! The copy only grows, so that what an edit leaves alone stays where it is and only the path to
//! the edit is uploaded. When most of it is no longer wanted, or it meets its budget, it starts
//! again: between frames by building a successor a little at a time, and otherwise at once.
//!
//! A build that gives `None` has been cut short. What it has built is kept, so the next gets further.

use std::{
    panic,
    sync::{Arc, atomic::AtomicBool},
    thread,
};

use budwood_octree::{Reader, Region, Snapshot};
use budwood_render::backend::{LampFinder, are_clones, edited_voxels, openness};
use budwood_shaders::layout::Entry;

use super::{
    block_light::GlowBuilder,
    deferral::{Requests, nodes_beside},
    entries::Outbox,
    fillings::Fillings,
    lod::RayBundle,
    message::{Job, Pacing, Plan},
    tree_copy::{BuildRequest, TreeCopy},
    window::WindowPlan,
};
use crate::error::{Error, Result};

/// Garbage is not worth a fresh start until there are this many entries of it: 16 MiB.
const MIN_GARBAGE_ENTRIES: f32 = (1 << 20) as f32;
/// Detail is halved at most this many times to meet a budget.
const MAX_HALVINGS: u8 = 12;
/// The nodes by which a successor gains on the copy in a frame: a few milliseconds' work.
const SUCCESSOR_NODES: u64 = 192;
/// The nodes that a frame builds towards finer detail than the last had.
const REFINED_NODES: u64 = 2048;

pub(super) struct Planner {
    copies: Copies,
    fillings: Fillings,
    requests: Requests,
    glow: GlowBuilder,
    lamps: LampFinder,
    /// The edited voxels and the viewpoint of the last job.
    last: Option<(Snapshot, RayBundle)>,
    /// Whether any job has been for a frame.
    has_frames: bool,
}

struct Copies {
    outbox: Outbox,
    current: TreeCopy,
    /// A copy without garbage that is yet to catch up. The two share the budget.
    successor: Option<TreeCopy>,
    /// The most bytes that the copy and its successor may take.
    budget: u64,
    /// An upper bound on the entries that recent updates used.
    wanted: f32,
    budget_lod: BudgetLod,
    /// The viewpoint of the last frame that had all the detail that it asked for.
    settled: Option<RayBundle>,
}

/// How far detail was last lowered to meet the budget, and the weight of what then fitted.
#[derive(Clone, Copy, Default)]
struct BudgetLod {
    halvings: u8,
    weight: f32,
}

impl Planner {
    pub(super) fn new(outbox: &Outbox, budget: u64) -> Self {
        let copies = Copies {
            outbox: outbox.clone(),
            current: TreeCopy::new(outbox),
            successor: None,
            budget,
            wanted: 0.0,
            budget_lod: BudgetLod::default(),
            settled: None,
        };
        Self {
            copies,
            fillings: Fillings::default(),
            requests: Requests::default(),
            glow: GlowBuilder::default(),
            lamps: LampFinder::default(),
            last: None,
            has_frames: false,
        }
    }

    /// Builds what a job needs and is not built yet, and sends that.
    pub(super) fn plan(
        &mut self,
        job: Job,
        interrupt: Option<&Arc<AtomicBool>>,
    ) -> Result<Option<Box<Plan>>> {
        if !self.fillings.follow(&job.scene.palette) {
            self.copies.clear()?;
        }
        let reader = &job.scene.voxels.reader();
        self.take_requests(&job, reader)?;
        let Job { scene, viewpoint, pacing, .. } = job;
        let request = BuildRequest {
            scene: &scene,
            reader,
            fillings: &self.fillings,
            viewpoint: &viewpoint,
            requests: &self.requests,
            interrupt,
        };
        let eye = viewpoint.eye;
        let Self { copies, lamps, .. } = self;
        let mut find_lamps = || viewpoint.needs_light.then(|| lamps.update(&scene, eye.voxel()));
        // A still has no frames to leave the cores to, and its lamps may take as long as its nodes.
        let (built, lamps) = match pacing {
            Pacing::Immediate => beside(|| copies.update(request, pacing), &mut find_lamps),
            _ => (copies.update(request, pacing), None),
        };
        let Some((windows, is_settled)) = built? else { return Ok(None) };
        let lamps = lamps.unwrap_or_else(find_lamps).transpose()?;
        let (glow, openness) = match viewpoint.needs_light {
            true => (self.glow.update(&scene, eye.voxel())?, openness(reader, eye)?),
            false => (None, 1.0),
        };
        self.copies.all().try_for_each(|copy| copy.entries.flush())?;
        let array = self.copies.current.entries.id();
        let successor = self.copies.successor.as_ref().map(|it| it.entries.id());
        Ok(Some(Box::new(Plan {
            scene,
            viewpoint,
            windows,
            glow,
            lamps,
            openness,
            is_settled,
            array,
            successor,
        })))
    }

    /// Has the next build give what rays have asked for, and look again at what an edit may have laid bare.
    fn take_requests(&mut self, job: &Job, reader: &Reader) -> Result<()> {
        let edited = edited_voxels(&job.scene);
        let last = self.last.replace((edited.clone(), job.viewpoint));
        // What one still has asked for is no use to the next, but frames may go on between them.
        self.has_frames |= job.pacing != Pacing::Immediate;
        if !self.has_frames && last.iter().any(|(_, it)| *it != job.viewpoint) {
            self.requests = Requests::default();
        }
        let stale = self.requests.add(reader, &job.requests)?;
        self.copies.all().for_each(|copy| copy.forget_deferred(reader, &stale));

        // A still finds such places by its rays. A frame would show them late.
        let before = last.map(|(it, _)| it).filter(|it| {
            job.pacing != Pacing::Immediate
                && !are_clones(it, edited)
                && it.reader().same_keys(reader)
        });
        let changes = before.map(|it| it.diff(edited, Region::ALL).totals()).transpose()?;
        if let Some(bounds) = changes.and_then(|it| it.bounds) {
            let stale = nodes_beside(reader, bounds)?;
            self.copies.all().for_each(|copy| copy.forget_deferred(reader, &stale));
        }
        Ok(())
    }
}

/// Does `own` on this thread, and meanwhile `other` on a new one, if one can be started.
fn beside<A, B: Send>(own: impl FnOnce() -> A, other: impl FnOnce() -> B + Send) -> (A, Option<B>) {
    thread::scope(|scope| {
        let helper = thread::Builder::new().spawn_scoped(scope, other);
        let result = own();
        (result, helper.ok().map(|it| it.join().unwrap_or_else(|it| panic::resume_unwind(it))))
    })
}

impl Copies {
    fn all(&mut self) -> impl Iterator<Item = &mut TreeCopy> {
        [&mut self.current].into_iter().chain(&mut self.successor)
    }

    /// Gives a plan, and whether that has all the detail that was asked for.
    fn update(
        &mut self,
        request: BuildRequest<'_>,
        pacing: Pacing,
    ) -> Result<Option<(WindowPlan, bool)>> {
        let is_frame = pacing != Pacing::Immediate;
        let built =
            if is_frame { self.refine(request)? } else { self.fit(request)?.zip(Some(true)) };
        let Some((plan, is_settled)) = built else { return Ok(None) };
        // The peak demand decays, so a small request between large ones does not throw away what those need.
        let remembered = self.wanted * if is_frame { 0.998 } else { 0.9 };
        self.wanted = plan.weight.max(remembered).min(self.budget as f32);
        let has_room_for_more = plan.halvings > 0 && plan.weight < self.budget_lod.weight / 2.0;
        if has_room_for_more {
            self.budget_lod = BudgetLod::default();
        }
        if has_room_for_more || !is_frame && self.is_mostly_garbage() {
            self.clear()?;
            return Ok(self.fit(request)?.zip(Some(true)));
        }
        let plan = if is_frame && is_settled { self.renew(request, plan)? } else { plan };
        Ok(Some((plan, is_settled)))
    }

    fn is_mostly_garbage(&self) -> bool {
        self.current.entries.len() as f32 > 2.0 * self.wanted + MIN_GARBAGE_ENTRIES
    }

    /// Builds for a frame. If that wants finer detail than the last, it gets the last one's until
    /// the rest has been built.
    fn refine(&mut self, request: BuildRequest<'_>) -> Result<Option<(WindowPlan, bool)>> {
        let Some(coarser) = self.settled.and_then(|last| request.viewpoint.as_coarse_as(&last))
        else {
            self.settled = Some(*request.viewpoint);
            return Ok(self.fit(request)?.zip(Some(true)));
        };
        let halvings = self.budget_lod.halvings;
        let room = self.room();
        let plan = match self.current.build(request, halvings, room, Some(REFINED_NODES)) {
            Ok(Some(plan)) => Some(plan),
            Ok(None) => {
                let plan = self.fit(BuildRequest { viewpoint: &coarser, ..request })?;
                // What has been built so far is no garbage.
                self.wanted = self.wanted.max(self.current.entries.len() as f32 / 2.0);
                return Ok(plan.zip(Some(false)));
            }
            Err(Error::OverBudget { .. }) => self.fit(request)?,
            Err(error) => return Err(error),
        };
        self.settled = Some(*request.viewpoint);
        Ok(plan.zip(Some(true)))
    }

    /// Starts a successor if it is time, builds some of it, and changes over if that completes it.
    fn renew(&mut self, request: BuildRequest<'_>, plan: WindowPlan) -> Result<WindowPlan> {
        let bytes = self.current.entries.bytes();
        let live = plan.weight * size_of::<Entry>() as f32;
        let room = self.budget.saturating_sub(bytes);
        // Any later, and there would be no room for it.
        let is_last_chance =
            bytes as f32 > 1.5 * live && (live..2.0 * live).contains(&(room as f32));
        let mut successor = match self.successor.take() {
            Some(successor) => successor,
            None if is_last_chance || self.is_mostly_garbage() && room as f32 >= live => {
                TreeCopy::new(&self.outbox)
            }
            None => return Ok(plan),
        };
        let allowance = self.current.cache.nodes_built() + SUCCESSOR_NODES;
        match successor.build(request, plan.halvings, room, Some(allowance)) {
            Ok(Some(renewed)) => {
                // The device lets go of the old copy once it has the new plan.
                self.current = successor;
                // Of the finer detail that earlier frames had, the successor has none.
                self.wanted = renewed.weight;
                return Ok(renewed);
            }
            Ok(None) => self.successor = Some(successor),
            Err(error) => {
                successor.clear()?;
                if !matches!(error, Error::OverBudget { .. }) {
                    return Err(error);
                }
            }
        }
        Ok(plan)
    }

    /// Builds within the budget: by dropping garbage, and if that is not enough, detail.
    fn fit(&mut self, request: BuildRequest<'_>) -> Result<Option<WindowPlan>> {
        let may_coarsen = request.viewpoint.footprint.is_some();
        let mut halvings = if may_coarsen { self.budget_lod.halvings } else { 0 };
        loop {
            let is_fresh = self.current.entries.len() == 0;
            // Without room to spare, every step of the camera would mean a fresh start.
            let spare = if is_fresh && may_coarsen { self.budget / 4 } else { 0 };
            // Frames have nothing to go on with, and the detail that fits is found only by finishing.
            let request =
                BuildRequest { interrupt: request.interrupt.filter(|_| !is_fresh), ..request };
            match self.current.build(request, halvings, self.room().saturating_sub(spare), None) {
                Err(Error::OverBudget { .. }) => self.clear()?,
                result => {
                    let Some(plan) = result? else { return Ok(None) };
                    if is_fresh && may_coarsen {
                        self.budget_lod = BudgetLod { halvings, weight: plan.weight };
                    }
                    return Ok(Some(plan));
                }
            }
            if is_fresh && !(may_coarsen && halvings < MAX_HALVINGS) {
                return Err(Error::OverBudget { budget: self.budget });
            }
            halvings += u8::from(is_fresh);
        }
    }

    /// The bytes that the current copy may take.
    fn room(&self) -> u64 {
        self.budget - self.successor.as_ref().map_or(0, |it| it.entries.bytes())
    }

    fn clear(&mut self) -> Result<()> {
        self.all().try_for_each(TreeCopy::clear)?;
        self.successor = None;
        Ok(())
    }
}
