//! The catalog in the world file: a directory of [tables](crate::storage::table).
//!
//! Opening reads the materials, the layers and the sites, without which no voxel can be read or
//! generated. The other tables are read when they are needed.

use std::collections::BTreeMap;
use std::sync::Arc;

use budwood_octree::{Contents, Record};
use imbl::OrdMap;
use serde::{Deserialize, Serialize};

use super::blocksets::{part_swaps, swaps_between};
use super::catalog::Catalog;
use crate::command::{Command, Swap, from_line};
use crate::error::{Error, Result};
use crate::item::{MapFrame, SourceUnits};
use crate::palette::{Blockset, Palette, decode_materials, encode_materials};
use crate::storage::table::{Key, Row, Table, Update, nested_key, number_key, pages};

/// The tables of the catalog.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum TableName {
    Materials,
    Ranges,
    Blocksets,
    Groups,
    Blocks,
    Entities,
    Instances,
    Sites,
    Layers,
    ObjectLayers,
    Objects,
    Templates,
    Reclaimable,
    Data,
    Tickets,
}

/// The directory's own bytes, as JSON.
#[derive(Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct DirectoryHeader {
    /// The table of each link.
    tables: Vec<TableName>,
    /// The number of rows, for the tables that are not read whole.
    rows: BTreeMap<TableName, usize>,
    units: Option<SourceUnits>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    map: Option<MapFrame>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    metre: Option<f64>,
    retained: usize,
}

/// The root page of each table in the file.
#[derive(Default)]
struct Directory {
    head: DirectoryHeader,
    roots: BTreeMap<TableName, Record>,
}

impl Catalog {
    /// The catalog whose directory is `record`, in a file of `file_bytes`.
    pub(super) fn open(record: &Record, file_bytes: u64) -> Result<Self> {
        let directory = Directory::read(record)?;
        // Callers make room for as many rows as a table claims.
        if directory.head.rows.values().any(|&rows| rows as u64 > file_bytes / 8) {
            return Err(malformed("a table claims more rows than the file has room for"));
        }
        let mut materials = Vec::new();
        directory.scan(TableName::Materials, &mut |bytes| {
            materials.extend(decode_materials(bytes).map_err(malformed)?);
            Ok(())
        })?;
        let directory = Arc::new(directory);
        let for_blocksets = directory.clone();
        let palette = Palette::open(materials, directory.table(TableName::Ranges), move || {
            for_blocksets.blocksets()
        });
        let mut catalog = Self {
            entities: directory.table(TableName::Entities),
            instances: directory.table(TableName::Instances),
            object_layers: directory.table(TableName::ObjectLayers),
            objects: directory.table(TableName::Objects),
            templates: directory.table(TableName::Templates),
            data: directory.table(TableName::Data),
            reclaimable: directory.table(TableName::Reclaimable),
            tickets: directory.table(TableName::Tickets),
            units: directory.head.units,
            map: directory.head.map.clone(),
            retained: directory.head.retained,
            ..Self::of(palette)
        };
        catalog
            .set_metre(directory.head.metre)
            .map_err(|_| malformed("its metre is out of range"))?;
        directory.commands(&[TableName::Layers, TableName::Sites], |command| match command {
            Command::Layer { id, layer } => catalog.layers.put(id, &layer),
            Command::Site(site) => catalog.sites.put(site),
            _ => Err(misplaced()),
        })?;
        Ok(catalog)
    }

    /// The directory of this catalog, given an earlier one with its own. It shares all the pages that
    /// have not changed.
    pub(super) fn to_record(&self, saved: Option<(&Self, &Record)>) -> Result<Record> {
        let empty = Self::empty();
        let earlier = saved.map_or(&empty, |(catalog, _)| catalog);
        let mut directory =
            saved.map_or(Ok(Directory::default()), |(_, it)| Directory::read(it))?;
        let Self {
            palette,
            entities,
            instances,
            sites,
            layers,
            object_layers,
            objects,
            templates,
            data,
            units,
            map,
            metre,
            reclaimable,
            retained,
            tickets,
        } = self;
        let mut is_changed = (*units, map, *metre, *retained)
            != (earlier.units, &earlier.map, earlier.metre, earlier.retained);
        directory.head.map.clone_from(map);
        directory.head.metre = *metre;
        directory.head.units = *units;
        directory.head.retained = *retained;

        let material = |id| palette.get(id).map(|&it| encode_materials([(id, it)].into_iter()));
        let slots = palette.changed_slots(&earlier.palette);
        let slots = slots.map(|id| (Key::from_slice(&id.get().to_be_bytes()), material(id)));
        let site = |id| line(sites.get(id).cloned().map(Command::Site));
        let sites = sites.changed_since(&earlier.sites).map(|id| (number_key(id), site(id)));
        let layer = |id| line(layers.get(id).cloned().map(|layer| Command::Layer { id, layer }));
        let layers = layers.changed_since(&earlier.layers).map(|id| (number_key(id.0), layer(id)));
        let mut updates = blockset_updates(&swaps_between([&earlier.palette, palette])?)?;
        updates.extend([
            (TableName::Materials, slots.collect()),
            (TableName::Sites, sites.collect()),
            (TableName::Layers, layers.collect()),
            directory.count(TableName::Ranges, [earlier.palette.ranges(), palette.ranges()])?,
            directory.count(TableName::Entities, [&earlier.entities, entities])?,
            directory.count(TableName::Instances, [&earlier.instances, instances])?,
            directory.count(TableName::ObjectLayers, [&earlier.object_layers, object_layers])?,
            directory.count(TableName::Objects, [&earlier.objects, objects])?,
            directory.count(TableName::Templates, [&earlier.templates, templates])?,
            directory.count(TableName::Data, [&earlier.data, data])?,
            directory.count(TableName::Reclaimable, [&earlier.reclaimable, reclaimable])?,
            directory.count(TableName::Tickets, [&earlier.tickets, tickets])?,
        ]);
        for (name, updates) in updates {
            is_changed |= !updates.is_empty();
            let root = pages::update(directory.roots.remove(&name), updates)?;
            directory.roots.extend(root.map(|root| (name, root)));
        }
        match saved {
            Some((_, record)) if !is_changed => Ok(record.clone()),
            _ => directory.into_record(),
        }
    }
}

impl Directory {
    fn read(record: &Record) -> Result<Self> {
        let Contents { bytes, links, .. } = record.load()?;
        let head: DirectoryHeader = serde_json::from_slice(&bytes).map_err(malformed)?;
        if head.tables.len() != links.len() {
            return Err(malformed("its tables do not fit its links"));
        }
        Ok(Self { roots: head.tables.iter().copied().zip(links).collect(), head })
    }

    fn into_record(mut self) -> Result<Record> {
        self.head.tables = self.roots.keys().copied().collect();
        self.head.rows.retain(|_, rows| *rows > 0);
        let bytes = serde_json::to_vec(&self.head).map_err(malformed)?;
        Ok(Record::new(Contents {
            bytes,
            links: self.roots.into_values().collect(),
            trees: Vec::new(),
        }))
    }

    fn table<R: Row>(&self, name: TableName) -> Table<R> {
        let rows = self.head.rows.get(&name).copied().unwrap_or(0);
        self.roots.get(&name).map(|root| Table::open(root.clone(), rows)).unwrap_or_default()
    }

    /// Notes how many rows a table has now, and gives its updates.
    fn count<R: Row>(
        &mut self,
        name: TableName,
        [earlier, table]: [&Table<R>; 2],
    ) -> Result<(TableName, Vec<Update>)> {
        self.head.rows.insert(name, table.len());
        Ok((name, table.updates_since(earlier)?))
    }

    fn scan(&self, name: TableName, visit: &mut dyn FnMut(&[u8]) -> Result<()>) -> Result<()> {
        self.roots.get(&name).map_or(Ok(()), |root| pages::scan(root, visit))
    }

    /// Hands `perform` each row of some tables.
    fn commands(
        &self,
        names: &[TableName],
        mut perform: impl FnMut(Command) -> Result<()>,
    ) -> Result<()> {
        let mut visit = |bytes: &[u8]| from_line(bytes).and_then(&mut perform).map_err(malformed);
        names.iter().try_for_each(|&name| self.scan(name, &mut visit))
    }

    fn blocksets(&self) -> Result<OrdMap<String, Arc<Blockset>>> {
        let mut sets = OrdMap::new();
        self.commands(&[TableName::Blocksets, TableName::Groups, TableName::Blocks], |command| {
            match command {
                Command::Blockset(set) => {
                    sets.insert(set.name().to_owned(), set);
                    Ok(())
                }
                Command::Group { blockset, name, group } => {
                    Arc::make_mut(sets.get_mut(&blockset).ok_or_else(misplaced)?)
                        .set_group(&name, group)
                }
                Command::Block { blockset, id, block } => {
                    Arc::make_mut(sets.get_mut(&blockset).ok_or_else(misplaced)?)
                        .set_block(&id, block)
                        .map(drop)
                }
                _ => Err(misplaced()),
            }
        })?;
        Ok(sets)
    }
}

/// A set is saved as its atlas, with a row apart for each of its groups and blocks.
fn blockset_updates(swaps: &[Swap]) -> Result<Vec<(TableName, Vec<Update>)>> {
    let mut commands = Vec::new();
    for [before, after] in swaps {
        let bare = |set: &Blockset| Blockset::new(set.name(), set.atlas().clone());
        if let Command::Blockset(set) = before {
            commands.extend(part_swaps([set, &bare(set)?]).map(|[_, removal]| removal));
        }
        if let Command::Blockset(set) = after {
            commands.extend(part_swaps([&bare(set)?, set]).map(|[_, part]| part));
            commands.push(Command::Blockset(bare(set)?.into()));
        } else {
            commands.push(after.clone());
        }
    }
    // Of two commands for one key, the later holds.
    let mut tables = BTreeMap::<_, BTreeMap<_, _>>::new();
    for command in commands {
        let (name, key) = match command.removal() {
            Some(Command::RemoveBlockset { name }) => {
                (TableName::Blocksets, name.as_bytes().into())
            }
            Some(Command::RemoveGroup { blockset, name }) => {
                (TableName::Groups, nested_key(&blockset, &name))
            }
            Some(Command::RemoveBlock { blockset, id }) => {
                (TableName::Blocks, nested_key(&blockset, &id))
            }
            _ => unreachable!("these are the commands that change blocksets"),
        };
        tables
            .entry(name)
            .or_default()
            .insert(key, line(Some(command).filter(|it| !it.is_removal())));
    }
    Ok(tables.into_iter().map(|(name, rows)| (name, rows.into_iter().collect())).collect())
}

fn line(command: Option<Command>) -> Option<Vec<u8>> {
    command.map(|command| command.to_string().into())
}

fn misplaced() -> Error {
    Error::InvalidCommand("a row is in the wrong table".into())
}

fn malformed(reason: impl ToString) -> Error {
    Error::malformed("catalog", reason)
}
