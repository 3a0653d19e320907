//! The callbacks that hear of each change to a world.

use std::collections::BTreeMap;

use budwood_octree::MaterialId;

use crate::command::{Command, Origin};
use crate::document::Catalog;
use crate::palette::{Material, run};
use crate::storage::lazy::or_log;

type Callback = Box<dyn FnMut(&Command, Origin) + Send + Sync>;

/// Names an observer, so that it can be dropped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ObserverId(u64);

/// A world's observers, and whether it takes part in an exchange of commands.
#[derive(Default)]
pub(in crate::world) struct Observers {
    /// In the order in which they were added, which is that in which they are called.
    callbacks: Vec<(ObserverId, Callback)>,
    /// How many have ever been added, so that no id is used twice.
    added: u64,
    /// Whether an edit has come from a peer.
    has_heard_peer: bool,
    /// The materials that this world has announced, and that have not come back from a peer.
    unconfirmed: BTreeMap<MaterialId, Material>,
}

impl Observers {
    pub(in crate::world) fn add(&mut self, callback: Callback) -> ObserverId {
        self.added += 1;
        let id = ObserverId(self.added);
        self.callbacks.push((id, callback));
        id
    }

    pub(in crate::world) fn remove(&mut self, id: ObserverId) {
        self.callbacks.retain(|(other, _)| *other != id);
    }

    /// Whether other worlds may be following this one, or it them.
    pub(in crate::world) fn has_peers(&self) -> bool {
        !self.is_empty() || self.has_heard_peer
    }

    #[inline]
    pub(super) fn is_empty(&self) -> bool {
        self.callbacks.is_empty()
    }

    /// Tells of the commands that have led to a state with this `catalog`.
    pub(super) fn notify(&mut self, commands: Vec<Command>, origin: Origin, catalog: &Catalog) {
        self.has_heard_peer |= origin == Origin::Remote;
        for command in commands {
            let command = self.with_meanings(command, origin, catalog);
            self.callbacks.iter_mut().for_each(|(_, callback)| callback(&command, origin));
        }
        if origin == Origin::Replay {
            // A rollback may have withdrawn some.
            self.unconfirmed.retain(|&id, material| catalog.palette.get(id) == Some(material));
        }
    }

    /// The command with what its unconfirmed materials stand for, since peers may have them elsewhere.
    fn with_meanings(
        &mut self,
        mut command: Command,
        origin: Origin,
        catalog: &Catalog,
    ) -> Command {
        let mut materials = Vec::new();
        let meaning = |id| self.unconfirmed.get(&id).map(|&material| (id, material));
        command.visit_materials(&mut |id| materials.extend(meaning(*id)));
        let slots =
            or_log(catalog.run_of(&command)).and_then(|(base, count)| run(base, count).ok());
        materials.extend(slots.into_iter().flatten().filter_map(meaning));
        match command {
            Command::Material { id, .. } if origin == Origin::Remote => {
                self.unconfirmed.remove(&id);
            }
            Command::Material { id, material } => _ = self.unconfirmed.insert(id, material),
            Command::Restyle { id, material } => {
                self.unconfirmed.entry(id).and_modify(|known| *known = material);
            }
            Command::Loaded(_) => self.unconfirmed.clear(),
            _ => {}
        }
        if materials.is_empty() {
            return command;
        }
        Command::WithMaterials { materials: materials.into(), command: command.into() }
    }
}
