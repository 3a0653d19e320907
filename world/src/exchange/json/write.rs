//! Writing the JSON form: one item a line, in an order that depends on the content alone.

use budwood_octree::Store;
use serde::Serialize;

use super::form::{FORMAT, VERSION, invalid, lists};
use super::tree::{CHUNK_SIZE, MAX_PIECES, Pieces};
use crate::command::{Command, material_item};
use crate::document::{Catalog, Content};
use crate::error::Result;
use crate::generate::Provenance;
use crate::storage::trees::unsaved;

pub(crate) fn write(
    store: &mut Store,
    Content { catalog, trees }: &Content,
    generator: Option<&Provenance>,
) -> Result<String> {
    let mut fields = vec![
        field("format", &FORMAT)?,
        field("version", &VERSION)?,
        field("chunk_size", &CHUNK_SIZE)?,
        field("generator", &generator)?,
        field("units", &catalog.units)?,
    ];
    fields.extend(catalog.map.as_ref().map(|frame| field("map", frame)).transpose()?);
    fields.extend(catalog.metre.map(|voxels| field("metre", &voxels)).transpose()?);
    let item = |command: &Command| match *command {
        Command::Material { id, material } => material_item(id, material, &catalog.palette),
        _ => command.to_item(),
    };
    let commands = catalog.commands_since(&Catalog::empty())?;
    for (key, _) in lists().filter(|&(key, _)| key != "data" || catalog.data.len() > 0) {
        let listed = commands.iter().filter(|command| command.list() == Some(key));
        fields.push(list(key, 1, listed.map(item).collect::<Result<_>>()?));
    }

    let mut layers = Vec::new();
    let mut room = MAX_PIECES;
    for (id, layer) in catalog.layers.bottom_up() {
        // Voxels are written as they were before any move, so that a move changes one line.
        let unmoved = unsaved(store, &trees[&id], |edit| edit.translate(-layer.offset))?;
        let Some(Pieces { palette, cubes, chunks }) = Pieces::of(&unmoved, room)? else {
            let problem =
                "the JSON form has room for 2^18 cubes and chunks: write a box, or a pack";
            return Err(invalid(format!("layer {id}"), problem));
        };
        room -= cubes.len() + chunks.len();
        let ids: Vec<_> = palette.iter().map(|it| it.material().map(|id| id.get())).collect();
        let own = vec![
            field("id", &id.0)?,
            field("name", &layer.name)?,
            field("order", &layer.order)?,
            field("visible", &layer.is_visible)?,
            field("offset", &layer.offset.to_array())?,
            field("properties", &layer.properties)?,
            field("palette", &ids)?,
            list("cubes", 3, cubes.iter().map(text).collect::<Result<_>>()?),
            list("chunks", 3, chunks.iter().map(text).collect::<Result<_>>()?),
        ];
        layers.push(bracketed(["{", "}"], 2, own));
    }
    fields.push(list("layers", 1, layers));
    Ok(bracketed(["{", "}"], 0, fields) + "\n")
}

fn text(value: &impl Serialize) -> Result<String> {
    serde_json::to_string(value).map_err(|error| invalid("the document", error))
}

fn field(key: &str, value: &impl Serialize) -> Result<String> {
    Ok(format!("\"{key}\": {}", text(value)?))
}

fn list(key: &str, depth: usize, items: Vec<String>) -> String {
    format!("\"{key}\": {}", bracketed(["[", "]"], depth, items))
}

fn bracketed([open, close]: [&str; 2], depth: usize, items: Vec<String>) -> String {
    if items.is_empty() {
        return format!("{open}{close}");
    }
    let indent = "  ".repeat(depth);
    format!("{open}\n{indent}  {}\n{indent}{close}", items.join(&format!(",\n{indent}  ")))
}
