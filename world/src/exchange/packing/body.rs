//! What is inside a pack.
//!
//! ```text
//! │ length │ header, as JSON │ length │ materials │ trees, by layer │ tickets │ the catalog's lines │ swaps │
//! ```

use std::collections::BTreeMap;
use std::io::{Read, Write};
use std::num::NonZero;

use budwood_octree::backend::encode_tree;
use budwood_octree::{Digest, MaterialId, Store, Voxel};

use super::difference::{Delta, Difference};
use super::parts::{PackHeader, read_commands, read_palette, read_tree};
use super::payload::{Payload, Unpacked};
use super::version1;
use crate::command::Command;
use crate::document::{Catalog, Content, Ticket};
use crate::error::{Error, Result};
use crate::generate::Provenance;
use crate::id::LayerId;
use crate::pack::{Pack, invalid};
use crate::storage::table::Row;

impl Pack {
    /// Whether it holds changes, air included, rather than content.
    pub fn is_difference(&self) -> Result<bool> {
        PackHeader::read(&mut self.body()).map(|header| header.is_difference)
    }

    /// The ids of the materials that it holds. No tree is read.
    pub(crate) fn material_ids(&self) -> Result<Vec<MaterialId>> {
        let mut body = self.body();
        PackHeader::read(&mut body)?;
        Ok(read_palette(&mut body)?.iter().map(|(id, _)| id).collect())
    }

    pub(crate) fn of_content(content: &Content, generator: Option<&Provenance>) -> Result<Self> {
        let layers = content.trees.keys().map(|id| id.0).collect();
        let tickets = &content.catalog.tickets;
        let header = PackHeader {
            generator: generator.cloned(),
            layers,
            tickets: NonZero::new(tickets.len()),
            ..PackHeader::default()
        };
        Self::seal(|out| {
            header.write(&content.catalog.palette, out)?;
            content.trees.values().try_for_each(|tree| encode_tree::<Error>(tree, &mut *out))?;
            for ticket in tickets.iter() {
                out.write_all(&ticket?.encode()?)?;
            }
            write_catalog(&content.catalog, out)
        })
    }

    pub(crate) fn of_difference(
        difference: &Difference,
        generator: Option<&Provenance>,
    ) -> Result<Self> {
        let Difference { base, result, needs, swaps, deltas } = difference;
        let header = PackHeader {
            generator: generator.cloned(),
            is_difference: true,
            base: base.map(Digest::to_bytes),
            result: result.map(Digest::to_bytes),
            layers: deltas.keys().map(|id| id.0).collect(),
            swaps: swaps.len(),
            tickets: None,
        };
        Self::seal(|out| {
            header.write(&needs.palette, out)?;
            deltas.values().try_for_each(|delta| delta.write(out))?;
            write_catalog(needs, out)?;
            write_commands(swaps.as_flattened(), out)
        })
    }

    pub(crate) fn unpack(&self, store: &mut Store) -> Result<Unpacked> {
        if self.version() == 1 {
            return version1::unpack(self, store);
        }
        let mut body = self.body();
        let header = PackHeader::read(&mut body)?;
        let mut catalog = Catalog::of(read_palette(&mut body)?);
        if !header.layers.is_sorted_by(|a, b| a < b) {
            return Err(invalid("its layers are out of order"));
        }
        let mut trees = Vec::new();
        let mut deltas = BTreeMap::new();
        for id in header.layers.iter().copied().map(LayerId) {
            if header.is_difference {
                deltas.insert(id, Delta::read(store, &mut body, &catalog.palette)?);
            } else {
                let background = if id == LayerId::BASE { header.background() } else { Voxel::AIR };
                trees.push(read_tree(store, &mut body, &catalog.palette, background)?);
            }
        }
        for _ in 0..header.tickets.map_or(0, NonZero::get) {
            let mut row = [0; Ticket::BYTES];
            body.read_exact(&mut row).map_err(invalid)?;
            catalog.tickets.insert(Ticket::decode(&row).map_err(invalid)?)?;
        }
        let commands = read_commands(body)?;
        let own = commands.len().checked_sub(header.swaps.saturating_mul(2));
        let (own, swaps) =
            commands.split_at(own.ok_or_else(|| invalid("it lacks some of its swaps"))?);
        own.iter().try_for_each(|command| catalog.perform(command)).map_err(invalid)?;

        let payload = if header.is_difference {
            Payload::Difference(Difference {
                base: header.base.map(Digest::from_bytes),
                result: header.result.map(Digest::from_bytes),
                needs: catalog,
                swaps: swaps.as_chunks().0.to_vec(),
                deltas,
            })
        } else {
            let trees = catalog.layers.with_trees(trees, header.background()).map_err(invalid)?;
            Payload::Content(Content { catalog, trees })
        };
        Ok(Unpacked { generator: header.generator, payload })
    }
}

/// All but the materials, which have a shorter form of their own.
fn write_catalog(catalog: &Catalog, out: &mut dyn Write) -> Result<()> {
    let mut commands = catalog.commands_since(&Catalog::empty())?;
    commands.retain(|command| !matches!(command, Command::Material { .. }));
    write_commands(&commands, out)
}

fn write_commands(commands: &[Command], out: &mut dyn Write) -> Result<()> {
    commands.iter().try_for_each(|command| Ok(out.write_all(format!("{command}\n").as_bytes())?))
}
