//! What a streamer knows of the chunks of one level of detail.

use std::sync::Arc;

use budwood_octree::Level;
use hashbrown::{HashMap, HashSet};

use super::focus::{Ball, Balls, ChunkKey, Focus, Ring};
use crate::error::Error;

/// The chunks of one level of detail, by their state.
pub(super) struct Chunks {
    level: Level,
    /// One for each focus.
    pub(super) rings: Vec<Ring>,
    /// What the rings keep.
    pub(super) kept: Balls,
    /// Queued, at work, or back and not applied; each with its ticket.
    pub(super) pending: HashMap<ChunkKey, u64>,
    pub(super) resident: HashSet<ChunkKey>,
    pub(super) failed: HashMap<ChunkKey, Arc<Error>>,
    /// No longer resident, and still in the tree.
    pub(super) freed: HashSet<ChunkKey>,
    /// Pending again because a site has changed, and still in the tree but for that site's cells.
    pub(super) outdated: HashSet<ChunkKey>,
}

impl Chunks {
    pub(super) fn new(level: Level) -> Self {
        let (rings, kept, pending, resident, failed, freed, outdated) = Default::default();
        Self { level, rings, kept, pending, resident, failed, freed, outdated }
    }

    pub(super) fn has(&self, key: ChunkKey) -> bool {
        self.resident.contains(&key)
            || self.pending.contains_key(&key)
            || self.failed.contains_key(&key)
    }

    /// Moves the rings to the foci, and frees what none keeps. Gives what those that moved want.
    pub(super) fn follow(&mut self, foci: &[Focus], horizon: f64) -> Vec<Ball> {
        let has_lost_some = self.rings.len() > foci.len();
        self.rings.truncate(foci.len());
        let mut moved = Vec::new();
        for (index, &focus) in foci.iter().enumerate() {
            let ring = Ring::new(focus, self.level, horizon);
            match self.rings.get_mut(index) {
                Some(old) if old.is_like(ring) => continue,
                Some(old) => *old = ring,
                None => self.rings.push(ring),
            }
            moved.push(ring.wanted);
        }
        if has_lost_some || !moved.is_empty() {
            self.kept = Balls::new(self.rings.iter().map(|ring| ring.kept));
            self.free_unkept();
        }
        moved
    }

    fn free_unkept(&mut self) {
        let kept = &self.kept;
        self.pending.retain(|&key, _| kept.holds(key));
        self.failed.retain(|&key, _| kept.holds(key));
        self.freed.extend(self.resident.extract_if(|&key| !kept.holds(key)));
        self.freed.extend(self.outdated.extract_if(|&key| !kept.holds(key)));
    }

    /// Forgets some chunks, however far they have come, and gives them to be queued again.
    pub(super) fn withdraw(&mut self, is_touched: impl Fn(&ChunkKey) -> bool) -> Vec<ChunkKey> {
        let mut keys: Vec<ChunkKey> = self.resident.extract_if(&is_touched).collect();
        self.outdated.extend(&keys);
        keys.extend(self.pending.extract_if(|key, _| is_touched(key)).map(|(key, _)| key));
        keys.extend(self.failed.extract_if(|key, _| is_touched(key)).map(|(key, _)| key));
        keys
    }
}
