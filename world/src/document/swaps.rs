//! The difference of two catalogs, as commands. The history, observers, packs, the JSON form and
//! merging all rest on it, so whatever it covers travels by every route.

use std::sync::Arc;

use super::asset::Asset;
use super::blocksets::swaps_between;
use super::catalog::Catalog;
use super::rows::CommandRow;
use crate::command::{Command, Swap, swap_of};
use crate::entity::Entity;
use crate::error::Result;
use crate::storage::table::{RowChange, Table};

impl Catalog {
    /// The assets that an `earlier` catalog lacks, each with the command that adds it.
    pub(crate) fn additions_since(&self, earlier: &Self) -> Result<Vec<(Asset, Command)>> {
        let mut added = Vec::new();
        for id in self.palette.changed_slots(&earlier.palette) {
            if let (None, Some(&material)) = (earlier.palette.get(id), self.palette.get(id)) {
                added.push((id.into(), Command::Material { id, material }));
            }
        }
        let ranges = self.palette.ranges().changes_since(earlier.palette.ranges())?;
        added.extend(
            new_rows(ranges).map(|range| (Asset::Range(range.key.clone()), range.command())),
        );
        let entities = new_rows(self.entities.changes_since(&earlier.entities)?);
        added
            .extend(entities.map(|it| (Asset::Entity(it.id.clone()), Command::Entity(it.clone()))));
        Ok(added)
    }

    /// What undo can take back: all but the adding of assets. The swaps can be made in order, and
    /// unmade in reverse order.
    pub(crate) fn swaps_since(&self, earlier: &Self) -> Result<Vec<Swap>> {
        let Self {
            palette,
            instances,
            sites,
            layers,
            object_layers,
            objects,
            templates,
            units,
            map,
            metre,
            entities: _,
            reclaimable: _,
            retained: _,
        } = self;
        let mut swaps = swaps_between([&earlier.palette, palette])?;
        for id in palette.changed_slots(&earlier.palette) {
            if let (Some(&then), Some(&now)) = (earlier.palette.get(id), palette.get(id))
                && then != now
            {
                swaps.push([then, now].map(|material| Command::Restyle { id, material }));
            }
        }
        swaps.extend(line_swaps([&earlier.instances, instances])?);
        let site_swap =
            |id| swap_of([&earlier.sites, sites].map(|it| it.get(id).cloned().map(Command::Site)));
        swaps.extend(sites.changed_since(&earlier.sites).filter_map(site_swap));
        swaps.extend(layers.swaps_since(&earlier.layers));

        // Every object has its layer after each swap, in either direction.
        let (gone, kept): (Vec<_>, Vec<_>) = line_swaps([&earlier.object_layers, object_layers])?
            .partition(|[_, after]| after.is_removal());
        swaps.extend(kept.into_iter().chain(line_swaps([&earlier.objects, objects])?).chain(gone));

        let template_swap = |rows: RowChange<'_, Arc<Entity>>| {
            swap_of(rows.map(|it| it.cloned().map(Command::Template)))
        };
        swaps.extend(
            templates.changes_since(&earlier.templates)?.into_iter().filter_map(template_swap),
        );
        swaps
            .extend((*units != earlier.units).then(|| [earlier.units, *units].map(Command::Units)));
        swaps.extend(
            (*map != earlier.map).then(|| [&earlier.map, map].map(|it| Command::Map(it.clone()))),
        );
        swaps
            .extend((*metre != earlier.metre).then(|| [earlier.metre, *metre].map(Command::Metre)));
        Ok(swaps)
    }

    /// The commands that make an `earlier` catalog into this one, but for the assets that it has more.
    pub(crate) fn commands_since(&self, earlier: &Self) -> Result<Vec<Command>> {
        let added = self.additions_since(earlier)?.into_iter().map(|(_, command)| command);
        Ok(added.chain(self.swaps_since(earlier)?.into_iter().map(|[_, after]| after)).collect())
    }
}

fn new_rows<R>(changes: Vec<RowChange<'_, R>>) -> impl Iterator<Item = &R> {
    changes.into_iter().filter_map(|[old, new]| new.filter(|_| old.is_none()))
}

fn line_swaps<L: CommandRow>(
    [earlier, later]: [&Table<L>; 2],
) -> Result<impl Iterator<Item = Swap>> {
    let changes = later.changes_since(earlier)?.into_iter();
    Ok(changes.filter_map(|rows| swap_of(rows.map(|row| row.map(L::command)))))
}
