//! What has become of a palette's blocksets, as commands.

use std::collections::BTreeSet;
use std::sync::Arc;

use crate::command::Command;
use crate::command::Swap;
use crate::palette::{Blockset, Palette};

/// A set that has kept its atlas and groups goes block by block, so that no step holds those twice.
pub(super) fn swaps_between(palettes: [&Palette; 2]) -> Vec<Swap> {
    let [before, after] = palettes.map(|palette| &palette.linked);
    if Arc::ptr_eq(before, after) {
        return Vec::new();
    }
    // Those that go come first, and make room.
    let added = after.sets.keys().filter(|name| !before.sets.contains_key(*name));
    let mut swaps = Vec::new();
    for name in before.sets.keys().chain(added) {
        match [before, after].map(|linked| linked.sets.get(name)) {
            [Some(old), Some(new)] if old.differs_in_blocks_alone(new) => {
                swaps.extend(block_swaps([old, new]))
            }
            sets => swaps.push(sets.map(|set| {
                let unlink = || Command::RemoveBlockset { name: name.clone() };
                set.cloned().map_or_else(unlink, Command::Blockset)
            })),
        }
    }
    swaps
}

fn block_swaps(sets: [&Blockset; 2]) -> impl Iterator<Item = Swap> {
    let ids: BTreeSet<_> = sets.iter().flat_map(|set| set.blocks().map(|(id, _)| id)).collect();
    let state = |set: &Blockset, id: &str| {
        let (blockset, block, id) = (set.name().into(), set.block(id).cloned(), id.into());
        match block {
            Some(block) => Command::Block { blockset, id, block },
            None => Command::RemoveBlock { blockset, id },
        }
    };
    let changed = ids.into_iter().filter(move |id| sets[0].block(id) != sets[1].block(id));
    changed.map(move |id| sets.map(|set| state(set, id)))
}
