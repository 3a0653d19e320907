//! The slots that this world has filled, while the host's order may yet put their materials elsewhere.
//!
//! Commands that use them go out with [claims](Claim), which [`peers`](crate::world::peers) reads.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::{BuildHasher, RandomState};
use std::ops::Range;

use budwood_octree::MaterialId;
use hashbrown::HashMap;

use crate::command::{Claim, Command, Origin};
use crate::document::Catalog;
use crate::error::Result;
use crate::palette::{Material, Palette, run};
use crate::storage::lazy::or_log;

/// The claims that have been sent, and have not come back from a peer.
pub(in crate::world) struct Unconfirmed {
    claims: BTreeMap<MaterialId, Claim>,
    /// The tickets that this world has drawn. They start at random, since nothing else tells peers apart.
    drawn: Range<u64>,
}

/// What is known of one edit while its commands are given their claims.
struct Batch<'a> {
    catalog: &'a Catalog,
    /// The ticket with which the edit's own commands have claimed a slot.
    redeemed: HashMap<MaterialId, u64>,
    /// The slots that the commands still to come fill.
    unfilled: BTreeSet<MaterialId>,
    /// Whether `catalog` may have lost a look that a slot had during the edit.
    has_restyle: bool,
}

impl Default for Unconfirmed {
    fn default() -> Self {
        let first = RandomState::new().hash_one(()) % (Claim::TICKET_LIMIT / 2);
        Self { claims: BTreeMap::new(), drawn: first..first }
    }
}

impl Unconfirmed {
    pub(in crate::world) fn claim(&self, id: MaterialId) -> Option<Claim> {
        self.claims.get(&id).copied()
    }

    /// Whether it was this world that first made a claim.
    pub(in crate::world) fn has_drawn(&self, claim: &Claim) -> bool {
        claim.ticket.is_some_and(|ticket| self.drawn.contains(&ticket))
    }

    /// Forgets the slots that a rollback to `palette` empties.
    pub(super) fn roll_back(&mut self, palette: &Palette) {
        self.claims.retain(|&id, _| palette.get(id).is_some());
    }

    /// The commands that have led from one catalog to the next, each with the claims of the slots that it uses.
    pub(super) fn with_claims(
        &mut self,
        commands: Vec<Command>,
        origin: Origin,
        catalogs @ [_, catalog]: [&Catalog; 2],
    ) -> Vec<Command> {
        let mut batch = Batch::new(&commands, catalogs);
        let mut told = Vec::with_capacity(commands.len());
        // The slots that have just been filled, each with the place of its command in `told`.
        let mut fresh = HashMap::new();
        for mut command in commands {
            let mut claims = Vec::new();
            if let Command::Material { id, material } = command {
                if origin != Origin::Remote {
                    let claim = self.stake(id, material, &mut batch);
                    fresh.insert(id, (told.len(), claim));
                    claims.extend(claim.ticket.is_some().then_some(claim));
                }
            } else if let Some((base, count)) = or_log(catalog.run_of(&command)) {
                for id in run(base, count).into_iter().flatten() {
                    let Some((place, mut claim)) = fresh.remove(&id) else {
                        claims.extend(self.claim(id));
                        continue;
                    };
                    // One by one, a peer might put them anywhere. They come with their run, which moves whole.
                    told[place] = None;
                    claim.is_distinct |= matches!(command, Command::Allocate { .. });
                    claims.push(claim);
                }
            } else if !matches!(command, Command::Entity(_)) {
                fresh.clear();
                claims = self.used_by(&mut command);
                self.follow(&command);
            }
            told.push(Some(command.with_claims(claims)));
        }
        told.into_iter().flatten().collect()
    }

    /// Notes a new slot, and gives the claim with which it is announced.
    fn stake(&mut self, id: MaterialId, material: Material, batch: &mut Batch<'_>) -> Claim {
        let mut claim = Claim::new(id, material);
        // A block is built by its name, so equal materials of blocks must stand for each other.
        let is_plain = material.blocks().is_none();
        if is_plain {
            claim.ticket = Some(batch.redeemed.get(&id).copied().unwrap_or_else(|| self.draw()));
        }
        self.claims.insert(id, claim);
        claim.is_distinct = is_plain && batch.may_have_had(material);
        batch.unfilled.remove(&id);
        claim
    }

    fn draw(&mut self) -> u64 {
        self.drawn.end += 1;
        self.drawn.end - 1
    }

    fn used_by(&self, command: &mut Command) -> Vec<Claim> {
        if self.claims.is_empty() {
            return Vec::new();
        }
        let patched = or_log(patched_materials(command)).unwrap_or_default();
        let mut claims = Vec::from_iter(patched.into_iter().filter_map(|id| self.claim(id)));
        command.visit_materials(&mut |id| claims.extend(self.claim(*id)));
        claims
    }

    fn follow(&mut self, command: &Command) {
        match *command {
            Command::Restyle { id, material } => {
                self.claims.entry(id).and_modify(|claim| claim.material = material);
            }
            Command::Loaded(_) => self.claims.clear(),
            _ => {}
        }
    }
}

impl<'a> Batch<'a> {
    fn new(commands: &[Command], [earlier, catalog]: [&'a Catalog; 2]) -> Self {
        let tickets = or_log(catalog.tickets.changes_since(&earlier.tickets).map(Some));
        let tickets = tickets.into_iter().flatten().filter_map(|[_, new]| new);
        let filled = |command: &Command| match *command {
            Command::Material { id, .. } => Some(id),
            _ => None,
        };
        Self {
            catalog,
            redeemed: tickets.map(|ticket| (ticket.slot, ticket.number)).collect(),
            unfilled: commands.iter().filter_map(filled).collect(),
            has_restyle: commands.iter().any(|it| matches!(it, Command::Restyle { .. })),
        }
    }

    /// Whether another slot may have held this material already when the current command filled one with it.
    fn may_have_had(&self, material: Material) -> bool {
        self.has_restyle
            || self.catalog.palette.equals(material).any(|id| !self.unfilled.contains(&id))
    }
}

/// The materials that come with a patch.
fn patched_materials(command: &Command) -> Result<Option<Vec<MaterialId>>> {
    match command {
        Command::Patch(pack) => pack.material_ids().map(Some),
        Command::OnLayer { command, .. } => patched_materials(command),
        _ => Ok(None),
    }
}
