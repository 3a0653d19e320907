//! The instances near the foci, and the meshes of their models.

use std::sync::Arc;

use budwood_octree::{MaterialId, Store, Voxel};
use budwood_world::backend::changed_figures;
use budwood_world::{Figure, Figures, Focus, InstanceId};
use glam::I64Vec3;
use hashbrown::hash_map::Entry;
use hashbrown::{HashMap, HashSet};

use super::chunk_id::ChunkId;
use super::layout::Surroundings;
use super::mesher::ChunkJob;
use super::plan::Demand;
use super::report::{ModelId, Placement, ViewChange};
use super::sources::{Sources, Styles};
use super::vertex::RingMesh;
use super::workers::{Batch, Priority, Workers};
use crate::error::Result;

/// An instance is shown out to this many times its size, where it is about two pixels wide.
const SIGHT: f64 = 512.0;
/// All instances are looked through once a focus has moved by this many voxels.
const RESCAN_DISTANCE: f64 = 64.0;
/// A model with more cells than this along a side is downsampled.
const MAX_MODEL_SIDE: i64 = 512;

/// What has been reported of a world's instances.
#[derive(Default)]
pub(super) struct Instances {
    seen: Figures,
    /// The foci when all were last looked through.
    seen_from: Vec<Focus>,
    shown: HashMap<InstanceId, ModelId>,
    /// How many instances show each model.
    users: HashMap<ModelId, usize>,
    /// The models whose meshes are of an earlier palette.
    outdated: HashSet<ModelId>,
    /// Instances whose models are yet to be started on. Each stays as it was until then.
    waiting: HashMap<InstanceId, Figure>,
    meshing: Option<Meshing>,
}

/// Models with the workers, and the instances to show once they are back.
struct Meshing {
    placements: HashMap<InstanceId, Placement>,
    models: Batch<(ModelId, Result<Vec<RingMesh>>)>,
}

impl Instances {
    pub(super) fn pending(&self) -> usize {
        self.waiting.len() + self.meshing.as_ref().map_or(0, |it| it.placements.len().max(1))
    }

    /// Has every model meshed again.
    pub(super) fn restyle(&mut self) {
        self.outdated = self.users.keys().copied().collect();
        self.waiting.clear();
        self.meshing = None;
        // All that there are count as new. Those that have gone are found by the scan.
        self.seen = Figures::default();
        self.seen_from.clear();
    }

    /// Reports the instances that have changed, or come into or out of sight, and whose models are meshed.
    pub(super) fn follow(
        &mut self,
        figures: &Figures,
        demand: &Demand<'_>,
        changes: &mut Vec<ViewChange>,
    ) {
        let mut ids = Vec::new();
        if figures.revision() != self.seen.revision() {
            ids = changed_figures(&self.seen, figures);
            self.seen = figures.clone();
        }
        let has_moved = |(now, then): (&Focus, &Focus)| {
            now.radius != then.radius || (now.point - then.point).length() > RESCAN_DISTANCE
        };
        if demand.foci.len() != self.seen_from.len()
            || demand.foci.iter().zip(&self.seen_from).any(has_moved)
        {
            self.seen_from = demand.foci.to_vec();
            let differs = |&(id, it): &(InstanceId, &Figure)| {
                self.is_in_sight(id, it, demand) != self.is_known(id)
            };
            ids.extend(figures.iter().filter(differs).map(|(id, _)| id));
            ids.extend(self.shown.keys().filter(|&&id| figures.get(id).is_none()));
            ids.sort_unstable();
            ids.dedup();
        }
        for id in ids {
            let figure = figures.get(id).filter(|figure| self.is_in_sight(id, figure, demand));
            self.waiting.remove(&id);
            match figure {
                Some(figure) if !self.is_meshed(Placement::of(figure).model) => {
                    self.waiting.insert(id, figure.clone());
                }
                _ => {
                    self.meshing.iter_mut().for_each(|it| _ = it.placements.remove(&id));
                    self.place(id, figure.map(Placement::of), changes);
                }
            }
        }
    }

    /// Reports the models that are back, and starts on the next. A pose that changes in every frame
    /// thus still shows, some frames late.
    pub(super) fn step(
        &mut self,
        styles: &Arc<Styles>,
        workers: &Workers,
        changes: &mut Vec<ViewChange>,
    ) -> Result<()> {
        let mut outcome = Ok(());
        if let Some(Meshing { placements, models }) = self.meshing.take_if(|it| it.models.is_done())
        {
            let used: HashSet<ModelId> = placements.values().map(|it| it.model).collect();
            for (model, meshes) in models.into_results().filter(|(model, _)| used.contains(model)) {
                let meshes = meshes.map_err(|error| outcome = Err(error)).unwrap_or_default();
                self.outdated.remove(&model);
                changes.push(ViewChange::ModelMeshed(model, meshes));
            }
            // Each model is held until all are placed, since one instance may leave it before another comes.
            used.iter().for_each(|&model| *self.users.entry(model).or_default() += 1);
            placements.into_iter().for_each(|(id, it)| self.place(id, Some(it), changes));
            used.into_iter().for_each(|model| self.release(model, changes));
        }
        if self.meshing.is_none() && !self.waiting.is_empty() {
            let mut placements = HashMap::new();
            let mut models = HashMap::new();
            for (id, figure) in std::mem::take(&mut self.waiting) {
                let placement = Placement::of(&figure);
                if self.is_meshed(placement.model) {
                    self.place(id, Some(placement), changes);
                } else {
                    placements.insert(id, placement);
                    models.insert(placement.model, figure);
                }
            }
            let jobs = models.into_iter().map(|(model, figure)| {
                let styles = styles.clone();
                move || (model, mesh_model(&figure, styles))
            });
            self.meshing =
                Some(Meshing { placements, models: workers.start(jobs, Priority::Urgent) });
        }
        outcome
    }

    /// Returns once the models that have been started on are back.
    pub(super) fn wait(&self, workers: &Workers) {
        self.meshing.iter().for_each(|meshing| workers.finish(&meshing.models));
    }

    fn is_meshed(&self, model: ModelId) -> bool {
        self.users.contains_key(&model) && !self.outdated.contains(&model)
    }

    fn is_known(&self, id: InstanceId) -> bool {
        self.shown.contains_key(&id)
            || self.waiting.contains_key(&id)
            || self.meshing.as_ref().is_some_and(|it| it.placements.contains_key(&id))
    }

    fn is_in_sight(&self, id: InstanceId, figure: &Figure, demand: &Demand<'_>) -> bool {
        let size = figure.model.size().max_element() as f64 * figure.transform.scale;
        // One that is shown stays a little longer, so that it does not flicker at the limit.
        let slack = size + RESCAN_DISTANCE * if self.shown.contains_key(&id) { 2.0 } else { 1.0 };
        demand.foci.iter().any(|focus| {
            let reach = (SIGHT * size).min(demand.horizon).max(focus.radius);
            (figure.transform.position - focus.point).length() <= reach + slack
        })
    }

    fn place(
        &mut self,
        id: InstanceId,
        placement: Option<Placement>,
        changes: &mut Vec<ViewChange>,
    ) {
        let left = match placement {
            Some(placement) => {
                *self.users.entry(placement.model).or_default() += 1;
                changes.push(ViewChange::Placed(id, placement));
                self.shown.insert(id, placement.model)
            }
            None => self.shown.remove(&id).inspect(|_| changes.push(ViewChange::Unplaced(id))),
        };
        left.into_iter().for_each(|model| self.release(model, changes));
    }

    fn release(&mut self, model: ModelId, changes: &mut Vec<ViewChange>) {
        let Entry::Occupied(mut users) = self.users.entry(model) else { return };
        *users.get_mut() -= 1;
        if *users.get() == 0 {
            users.remove();
            self.outdated.remove(&model);
            changes.push(ViewChange::ModelRemoved(model));
        }
    }
}

/// The meshes of a figure's model in the world's materials. They get no light, since an instance moves.
fn mesh_model(
    Figure { model, base, transform, .. }: &Figure,
    styles: Arc<Styles>,
) -> Result<Vec<RingMesh>> {
    let mut store = Store::new();
    let roles = store.adopt(model.snapshot())?;
    let mut edit = store.edit(&roles)?;
    edit.remap(|voxel| {
        let role = voxel.material().filter(|_| voxel.is_visible());
        let id = role.and_then(|role| MaterialId::new(base.get() + role.get() - 1).ok());
        id.map_or(voxel, if voxel.is_ground() { Voxel::ground } else { Voxel::open })
    })?;
    let sources = Sources::of_voxels(edit.finish()?, styles);

    let size = model.size();
    let lod = (0..).find(|lod| size.max_element() >> lod <= MAX_MODEL_SIDE).unwrap_or(0);
    let first = ChunkId::at(I64Vec3::ZERO, lod);
    let counts = (size - first.origin + first.side() - 1) / first.side();
    let mut meshes = Vec::new();
    for index in 0..counts.element_product() {
        let step = I64Vec3::new(index, index / counts.x, index / counts.x / counts.y) % counts;
        let chunk = ChunkId { origin: first.origin + step * first.side(), lod };
        let job =
            ChunkJob { sources: &sources, chunk, surroundings: Surroundings::EVEN, is_lit: false };
        meshes.extend(Some(job.mesh()?).filter(|mesh| mesh.triangle_count() > 0));
    }
    if transform.is_mirrored {
        meshes.iter_mut().for_each(RingMesh::mirror);
    }
    Ok(meshes)
}
