//! What has become of a palette's blocksets, as commands.

use crate::command::{Command, Swap, swap_of};
use crate::error::Result;
use crate::palette::{Blockset, Palette};
use crate::storage::table::changed_key;

/// A set that has kept its atlas goes by groups and blocks, so that no step holds the atlas twice.
pub(super) fn swaps_between([earlier, later]: [&Palette; 2]) -> Result<Vec<Swap>> {
    if later.shares_sets_with(earlier) {
        return Ok(Vec::new());
    }
    let before = earlier.sets()?;
    let after = later.sets()?;
    let mut names: Vec<_> = before.diff(after).map(changed_key).collect();
    // Those that go come first, and make room.
    names.sort_by_key(|name| after.contains_key(*name));
    let mut swaps = Vec::new();
    for name in names {
        match [before.get(name), after.get(name)] {
            [Some(old), Some(new)] if old.atlas() == new.atlas() => {
                swaps.extend(part_swaps([old, new]))
            }
            sets => swaps.extend(swap_of(sets.map(|set| set.cloned().map(Command::Blockset)))),
        }
    }
    Ok(swaps)
}

/// The swaps of the groups and blocks of two sets of one name. Every block has its group after each, in
/// either direction.
pub(super) fn part_swaps(sets @ [old, new]: [&Blockset; 2]) -> impl Iterator<Item = Swap> {
    let group = |set: &Blockset, name: &String| {
        let group = set.group(name)?;
        Some(Command::Group { blockset: set.name().into(), name: name.clone(), group })
    };
    let block = |set: &Blockset, id: &String| {
        let block = set.block(id)?.clone();
        Some(Command::Block { blockset: set.name().into(), id: id.clone(), block })
    };
    let groups =
        new.changed_groups(old).filter_map(|name| swap_of(sets.map(|set| group(set, name))));
    let (gone, kept): (Vec<_>, Vec<_>) = groups.partition(|[_, after]| after.is_removal());
    let blocks =
        new.changed_blocks(old).filter_map(move |id| swap_of(sets.map(|set| block(set, id))));
    kept.into_iter().chain(blocks).chain(gone)
}
