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
        let Some(interim) = earlier.without_entities_replaced_in(self)? else {
            return self.direct_swaps_since(earlier);
        };
        Ok([interim.direct_swaps_since(earlier)?, self.direct_swaps_since(&interim)?].concat())
    }

    /// The state in between, if a `later` catalog has other entities under some of the same ids. An
    /// entity cannot change, and can go only after all that shows it.
    fn without_entities_replaced_in(&self, later: &Self) -> Result<Option<Self>> {
        let changes = later.entities.changes_since(&self.entities)?.into_iter();
        let ids = Vec::from_iter(changes.filter_map(|[old, new]| new.and(old).map(|it| &it.id)));
        if ids.is_empty() {
            return Ok(None);
        }
        let mut interim = self.clone();
        for row in self.instances.iter() {
            let (id, instance) = row?;
            if ids.contains(&&instance.entity) {
                interim.perform(&Command::RemoveInstance { id: *id })?;
            }
        }
        for site in self.sites.iter() {
            if site.model.as_ref().is_some_and(|id| ids.contains(&id)) {
                interim.sites.remove(site.id);
            }
        }
        ids.into_iter().try_for_each(|id| interim.bury_entity(id.clone()))?;
        Ok(Some(interim))
    }

    fn direct_swaps_since(&self, earlier: &Self) -> Result<Vec<Swap>> {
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
            entities,
            data,
            reclaimable: _,
            retained: _,
            tickets: _,
        } = self;
        let mut swaps = swaps_between([&earlier.palette, palette])?;
        for id in palette.changed_slots(&earlier.palette) {
            if let (Some(&then), Some(&now)) = (earlier.palette.get(id), palette.get(id))
                && then != now
            {
                swaps.push([then, now].map(|material| Command::Restyle { id, material }));
            }
        }
        // An entity is there before its instances and sites come, and until they have gone.
        let mut removals = Vec::new();
        for rows in entities.changes_since(&earlier.entities)? {
            let swap = swap_of(rows.map(|it| it.cloned().map(Command::Entity)));
            match rows {
                [None, Some(new)] if earlier.has_tombstone(&new.id)? => swaps.extend(swap),
                [Some(old), None] if self.has_tombstone(&old.id)? => removals.extend(swap),
                _ => {}
            }
        }
        swaps.extend(line_swaps([&earlier.instances, instances])?);
        let site_swap =
            |id| swap_of([&earlier.sites, sites].map(|it| it.get(id).cloned().map(Command::Site)));
        swaps.extend(sites.changed_since(&earlier.sites).filter_map(site_swap));
        swaps.extend(removals);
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
        swaps.extend(line_swaps([&earlier.data, data])?);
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
