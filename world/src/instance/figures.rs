//! Instances as they are drawn at one moment.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};

use budwood_octree::MaterialId;
use imbl::OrdMap;

use super::bvh::Bvh;
use super::figure::Figure;
use crate::entity::Model;
use crate::error::Result;
use crate::id::InstanceId;
use crate::palette::run;
use crate::place::Transform;
use crate::storage::table::changed_key;

/// The figures of a scene, by id. It is cheap to clone.
#[derive(Clone, Debug, Default)]
#[doc(alias = "SceneInstances")]
pub struct Figures {
    by_id: OrdMap<InstanceId, Figure>,
    revision: u64,
    /// Built when a ray first needs it, once for all the clones of a revision.
    bvh: Arc<OnceLock<Bvh>>,
}

impl Figures {
    /// Adds or replaces a figure. Fails if the transform makes no sense, or the roles do not all have ids.
    pub fn insert(
        &mut self,
        id: InstanceId,
        model: Model,
        transform: Transform,
        base: MaterialId,
    ) -> Result<()> {
        transform.validate()?;
        run(base, model.roles().len()).map(drop)?;
        self.changed().insert(id, Figure { model, transform, base });
        Ok(())
    }

    /// Removes a figure, if it is there.
    pub fn remove(&mut self, id: InstanceId) {
        self.changed().remove(&id);
    }

    /// The figure with this id.
    pub fn get(&self, id: InstanceId) -> Option<&Figure> {
        self.by_id.get(&id)
    }

    /// All of them, in order of id.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (InstanceId, &Figure)> {
        self.by_id.iter().map(|(&id, figure)| (id, figure))
    }

    /// A number that changes whenever they do. Within one process, equal revisions have equal figures.
    pub fn revision(&self) -> u64 {
        self.revision
    }

    /// Those of transient instances, at no cost for the others.
    pub(crate) fn transients(&self) -> impl Iterator<Item = (InstanceId, &Figure)> {
        self.by_id.range(InstanceId::FIRST_TRANSIENT..).map(|(&id, figure)| (id, figure))
    }

    /// The BVH by which rays find them.
    pub(crate) fn bvh(&self) -> &Bvh {
        self.bvh.get_or_init(|| Bvh::new(&self.by_id))
    }

    /// The ids of the figures that are new, gone or different, at the cost of the change.
    pub(crate) fn changed_since<'a>(
        &'a self,
        earlier: &'a Self,
    ) -> impl Iterator<Item = InstanceId> {
        earlier.by_id.diff(&self.by_id).map(|item| *changed_key(item))
    }

    fn changed(&mut self) -> &mut OrdMap<InstanceId, Figure> {
        static REVISIONS: AtomicU64 = AtomicU64::new(1);
        self.revision = REVISIONS.fetch_add(1, Ordering::Relaxed);
        self.bvh = Arc::default();
        &mut self.by_id
    }
}
