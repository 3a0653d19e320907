//! The device's copy of the part of a scene that rays need, at the detail that they need: a sparse
//! voxel DAG with 64 children a node, under a copying garbage collector.
//!
//! The copy only grows, so that what an edit leaves alone stays where it is and only the path to
//! the edit is uploaded. When most of it is no longer wanted, or it meets its budget, it starts
//! again: between frames by building a successor a little at a time, and otherwise at once. The
//! format is in [`budwood_shaders::layout`].

mod bounds;
mod brick;
mod builder;
mod built;
mod cache;
mod entries;
mod fillings;
mod filter;
mod fitted;
mod grid;
mod instances;
mod interner;
mod lod;
mod model;
mod tree_copy;
mod window;

use std::{mem, sync::Arc};

use budwood_shaders::layout::Entry;
use budwood_world::Scene;

pub(crate) use brick::{pack_voxel, unpack_voxel};
pub(crate) use lod::{PixelFootprint, RayBundle};
pub(crate) use window::{WindowPlan, base_level_for};

use self::{
    fillings::Fillings,
    tree_copy::{BuildRequest, TreeCopy},
};
use crate::{
    device::{Buffer, Device},
    error::{Error, Result},
};

/// Garbage is not worth a fresh start until there are this many entries of it: 16 MiB.
const MIN_GARBAGE_ENTRIES: f32 = (1 << 20) as f32;
/// Detail is halved at most this many times to meet a budget.
const MAX_HALVINGS: u8 = 12;
/// The nodes by which a successor gains on the copy in a frame: a few milliseconds' work.
const SUCCESSOR_NODES: u64 = 192;
/// The nodes that a frame builds towards finer detail than the last had.
const REFINED_NODES: u64 = 2048;

/// How work that could wait is spread.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Pacing {
    /// All of it is done in this call.
    Immediate,
    /// More frames will follow, and none should take much longer than the others.
    Amortized,
}

impl Pacing {
    /// The factor by which the peak demand for entries decays at each update. So a small request
    /// between large ones does not throw away what those need.
    fn demand_decay(self) -> f32 {
        match self {
            Self::Immediate => 0.9,
            Self::Amortized => 0.998,
        }
    }
}

pub(crate) struct GpuTree {
    device: Arc<Device>,
    current: TreeCopy,
    /// A copy without garbage that is yet to catch up. The two share the budget.
    successor: Option<TreeCopy>,
    /// Copies that a frame on the device may still be reading.
    retired: Vec<TreeCopy>,
    /// A counter that changes whenever an entry's index may come to mean something else.
    generation: u64,
    /// The most bytes that the copy and its successor may take.
    budget: u64,
    fillings: Arc<Fillings>,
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

impl GpuTree {
    pub(crate) fn new(device: &Arc<Device>, budget: u64) -> Result<Self> {
        let budget = budget.min(device.max_tree_bytes());
        Ok(Self {
            device: Arc::clone(device),
            current: TreeCopy::new(device, budget)?,
            successor: None,
            retired: Vec::new(),
            generation: 0,
            budget,
            fillings: Arc::default(),
            wanted: 0.0,
            budget_lod: BudgetLod::default(),
            settled: None,
        })
    }

    pub(crate) fn buffer(&self) -> &Buffer {
        self.current.entries.buffer()
    }

    /// The size of the copy, with its garbage and its successor.
    pub(crate) fn bytes(&self) -> u64 {
        self.current.entries.bytes() + self.successor.as_ref().map_or(0, |it| it.entries.bytes())
    }

    /// Builds what `viewpoint` needs of `scene` and is not built yet.
    pub(crate) fn plan(
        &mut self,
        scene: &Scene,
        viewpoint: &RayBundle,
        pace: Pacing,
    ) -> Result<WindowPlan> {
        if !Arc::make_mut(&mut self.fillings).follow(&scene.palette) {
            self.clear();
        }
        let reader = &scene.voxels.reader();
        let fillings = &Arc::clone(&self.fillings);
        let request = BuildRequest { scene, reader, fillings, viewpoint };
        let mut plan = match pace {
            Pacing::Immediate => self.fit(request)?,
            Pacing::Amortized => self.refine(request)?,
        };
        let remembered = self.wanted * pace.demand_decay();
        self.wanted = plan.weight.max(remembered).min(self.budget as f32);
        let has_room_for_more = plan.halvings > 0 && plan.weight < self.budget_lod.weight / 2.0;
        if has_room_for_more {
            self.budget_lod = BudgetLod::default();
        }
        if has_room_for_more || pace == Pacing::Immediate && self.is_mostly_garbage() {
            self.clear();
            plan = self.fit(request)?;
        } else if pace == Pacing::Amortized && plan.is_settled {
            plan = self.renew(request, plan)?;
        }
        Ok(WindowPlan { generation: self.generation, ..plan })
    }

    /// Sends the device the last of what was built, and returns all the bytes sent since last time.
    /// No frame may be running.
    pub(crate) fn finish_upload(&mut self) -> Result<u64> {
        self.retired.clear();
        let send = |replica: &mut TreeCopy| {
            replica.entries.flush().map(|()| replica.entries.take_uploaded_bytes())
        };
        [&mut self.current].into_iter().chain(&mut self.successor).map(send).sum()
    }

    fn is_mostly_garbage(&self) -> bool {
        self.current.entries.len() as f32 > 2.0 * self.wanted + MIN_GARBAGE_ENTRIES
    }

    /// Builds for a frame. If that wants finer detail than the last, it gets the last one's until
    /// the rest has been built.
    fn refine(&mut self, request: BuildRequest<'_>) -> Result<WindowPlan> {
        let Some(coarser) = self.settled.and_then(|last| request.viewpoint.as_coarse_as(&last))
        else {
            self.settled = Some(*request.viewpoint);
            return self.fit(request);
        };
        let halvings = self.budget_lod.halvings;
        let room = self.room();
        let plan = match self.current.build(request, halvings, room, Some(REFINED_NODES)) {
            Ok(Some(plan)) => plan,
            Ok(None) => {
                let plan = self.fit(BuildRequest { viewpoint: &coarser, ..request })?;
                // What has been built so far is no garbage.
                self.wanted = self.wanted.max(self.current.entries.len() as f32 / 2.0);
                return Ok(WindowPlan { is_settled: false, ..plan });
            }
            Err(Error::OverBudget { .. }) => self.fit(request)?,
            Err(error) => return Err(error),
        };
        self.settled = Some(*request.viewpoint);
        Ok(plan)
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
                TreeCopy::new(&self.device, self.budget)?
            }
            None => return Ok(plan),
        };
        let allowance = self.current.cache.nodes_built() + SUCCESSOR_NODES;
        match successor.build(request, plan.halvings, room, Some(allowance)) {
            Ok(Some(renewed)) => {
                self.retired.push(mem::replace(&mut self.current, successor));
                self.generation += 1;
                // Of the finer detail that earlier frames had, the successor has none.
                self.wanted = renewed.weight;
                return Ok(renewed);
            }
            Ok(None) => self.successor = Some(successor),
            Err(Error::OverBudget { .. }) => {}
            Err(error) => return Err(error),
        }
        Ok(plan)
    }

    /// Builds within the budget: by dropping garbage, and if that is not enough, detail.
    fn fit(&mut self, request: BuildRequest<'_>) -> Result<WindowPlan> {
        let may_coarsen = request.viewpoint.footprint.is_some();
        let mut halvings = if may_coarsen { self.budget_lod.halvings } else { 0 };
        loop {
            let is_fresh = self.current.entries.len() == 0;
            // Without room to spare, every step of the camera would mean a fresh start.
            let spare = if is_fresh && may_coarsen { self.budget / 4 } else { 0 };
            match self.current.build(request, halvings, self.room().saturating_sub(spare), None) {
                Err(Error::OverBudget { .. }) => self.clear(),
                result => {
                    let plan = result?.expect("only an allowance pauses a build");
                    if is_fresh && may_coarsen {
                        self.budget_lod = BudgetLod { halvings, weight: plan.weight };
                    }
                    return Ok(plan);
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

    fn clear(&mut self) {
        self.current.clear();
        self.successor = None;
        self.generation += 1;
    }
}
