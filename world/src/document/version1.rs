//! Reading a world file of format version 1. All of it is upgraded in memory, so the file stays as it
//! is until a save writes version 2 in one ordinary commit.

use budwood_octree::{Contents, Record, Snapshot, Store};
use serde::Deserialize;

use super::catalog::Catalog;
use super::content::Content;
use super::history::History;
use super::journal::Journal;
use crate::command::{Command, from_lines};
use crate::error::{Error, Result};
use crate::item::SourceUnits;
use crate::palette::{Palette, RoleDef, decode_materials};
use crate::storage::trees::unsaved;

const PALETTE_SECTION: u32 = 2;
const UNITS_SECTION: u32 = 5;
const CATALOG_SECTION: u32 = 6;
const LAYERS_SECTION: u32 = 7;

/// The kinds that only version 1 has.
pub(super) const SECTIONS: [u32; 4] =
    [PALETTE_SECTION, UNITS_SECTION, CATALOG_SECTION, LAYERS_SECTION];

/// The units of one import, which hold from its revision on.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct UnitsEntry {
    revision: u64,
    at: [i64; 3],
    origin: [f64; 3],
    voxel_size: [f64; 3],
}

/// The content, given the overlay of its layers; and the history, if that had to be upgraded.
pub(super) fn open(
    store: &mut Store,
    voxels: Snapshot,
    history: Option<Record>,
) -> Result<(Content, Option<History>)> {
    let [palette, units, lines, layers] = SECTIONS.map(|kind| store.section(kind).cloned());
    let mut read =
        |record: Option<Record>| record.map_or(Ok(Contents::default()), |it| store.read(&it));
    let palette = read(Some(palette.ok_or_else(|| Error::malformed("palette", "it is missing"))?))?;
    let materials =
        decode_materials(&palette.bytes).map_err(|rule| Error::malformed("palette", rule))?;
    let mut catalog = Catalog::of(Palette::from_materials(materials));
    from_lines(&read(lines)?.bytes)
        .and_then(|commands| commands.iter().try_for_each(|command| catalog.perform(command)))
        .map_err(|error| Error::malformed("catalog", error))?;
    upgrade_templates(&mut catalog)?;

    let unmoved = if layers.is_some() { read(layers)?.trees } else { vec![voxels.clone()] };
    let mut trees = catalog.layers.with_trees(unmoved, voxels.background())?;
    for (&id, tree) in &mut trees {
        // Nothing may be spilled to a file that is only being read.
        let offset = catalog.layers.require(id)?.offset;
        *tree = unsaved(store, tree, |edit| edit.translate(offset))?;
    }

    let Some(units) = units else { return Ok((Content { catalog, trees }, None)) };
    let entries = read_units(&units)?;
    let history = history.map_or(Ok(History::default()), |record| History::load(store, &record));
    let history = match history.and_then(|history| upgrade_units(store, history, &entries)) {
        Ok((history, units)) => {
            catalog.units = units;
            Some(history)
        }
        // The world opens without its history, which reports its own damage when it is needed.
        Err(error) => {
            log::warn!(
                "the latest import's units are taken, since the history cannot be read: {error}"
            );
            catalog.units = entries.last().map(|&(_, units)| units);
            None
        }
    };
    Ok((Content { catalog, trees }, history))
}

/// Version 1 placed a template by the looks of its roles, and merged one without renumbering them. So
/// a role whose slot has another look must not come to stand for that slot.
pub(crate) fn upgrade_templates(catalog: &mut Catalog) -> Result<()> {
    let palette = catalog.palette.clone();
    let is_in_place =
        |role: &RoleDef| role.slot().and_then(|id| palette.get(id)) == Some(&role.material);
    let upgraded =
        |role: &RoleDef| if is_in_place(role) { role.clone() } else { role.without_slot() };
    for template in catalog.templates.clone().iter() {
        catalog.templates.insert(template?.with_roles(upgraded).into())?;
    }
    Ok(())
}

fn read_units(record: &Record) -> Result<Vec<(u64, SourceUnits)>> {
    let entries: Vec<UnitsEntry> = serde_json::from_slice(&record.load()?.bytes)
        .map_err(|error| Error::malformed("units", error))?;
    let units =
        |it: UnitsEntry| Ok((it.revision, SourceUnits::new(it.at, it.origin, it.voxel_size)?));
    entries.into_iter().map(units).collect()
}

/// Has each step that imported a file swap the units, and gives those of the present state.
fn upgrade_units(
    store: &mut Store,
    mut history: History,
    entries: &[(u64, SourceUnits)],
) -> Result<(History, Option<SourceUnits>)> {
    let steps = history.steps(store)?;
    // An entry whose step is missing from amid the history was undone, and then replaced.
    let stands = |revision: &u64| {
        matches!(steps.binary_search_by_key(revision, |it| it.revision), Ok(_) | Err(0))
    };
    let units_at = |now| {
        entries.iter().rfind(|(since, _)| *since <= now && stands(since)).map(|&(_, units)| units)
    };
    for (index, step) in steps.iter().enumerate() {
        let swap = [step.revision.saturating_sub(1), step.revision].map(units_at);
        if swap[0] != swap[1] {
            let journal = Journal { swaps: vec![swap.map(Command::Units)], ..Journal::default() };
            history.extend_step(store, index, &journal)?;
        }
    }
    let units = units_at(history.revision());
    Ok((history, units))
}
