//! *Loose* chunks: those that a read or an edit generated, and not the streamer. They expire after
//! some steps out of every focus.

use budwood_octree::Region;
use hashbrown::HashMap;

use super::focus::Balls;

/// A loose chunk is dropped after this many steps out of every focus: five seconds at 60 a second.
const LIFETIME: u64 = 300;
/// All the boxes are looked through once in this many steps.
const SWEEP_PERIOD: u64 = 16;

/// Boxes of loose chunks. A box stays whole while a focus keeps any of it, so dropping one never takes
/// a chunk that the streamer counts on.
#[derive(Default)]
pub(super) struct LooseChunks {
    steps: u64,
    /// Each box, with the step at which it was made or last seen in a focus.
    living: HashMap<Region, u64>,
    /// The boxes that are yet to be taken out of the tree.
    expired: Vec<Region>,
}

impl LooseChunks {
    /// Counts one step, and takes in the boxes that were generated since the last.
    pub(super) fn step(&mut self, new: impl Iterator<Item = Region>, kept: &Balls) {
        self.steps += 1;
        self.living.extend(new.map(|region| (region, self.steps)));
        if self.steps.is_multiple_of(SWEEP_PERIOD) {
            let expired = self.living.extract_if(|&region, last| {
                if kept.may_hold_any(region) {
                    *last = self.steps;
                }
                self.steps - *last >= LIFETIME
            });
            self.expired.extend(expired.map(|(region, _)| region));
        }
    }

    pub(super) fn expired(&self) -> usize {
        self.expired.len()
    }

    /// Gives up to `most` boxes to drop.
    pub(super) fn take_expired(&mut self, most: usize, kept: &Balls) -> Vec<Region> {
        let mut batch = self.expired.split_off(self.expired.len().saturating_sub(most));
        // A focus may have come to a box while it waited.
        let revived = batch.extract_if(.., |region| kept.may_hold_any(*region));
        self.living.extend(revived.map(|region| (region, self.steps)));
        batch
    }
}
