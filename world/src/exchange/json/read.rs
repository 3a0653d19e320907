//! Reading the JSON form. An error names its line and its item.

use std::collections::{BTreeMap, BTreeSet};

use budwood_octree::{MaterialId, Snapshot, Store, Voxel};
use serde::Deserialize;
use serde_json::value::RawValue;

use super::form::{FORMAT, VERSION, invalid, lists};
use super::tree::{ChunkForm, CubeForm, MAX_PIECES, MAX_VOXELS, write_runs};
use crate::command::Command;
use crate::document::{Catalog, Content, Trees, upgrade_templates};
use crate::error::{Error, Result};
use crate::generate::Provenance;
use crate::id::LayerId;
use crate::item::Layer;
use crate::palette::Palette;
use crate::storage::trees::moved;
use crate::text::decode_text_lossy;
use crate::text::{Whole, whole};

const MAX_CHUNK_SIZE: i64 = 128;
const OTHER_KEYS: [&str; 8] =
    ["format", "version", "chunk_size", "generator", "units", "map", "metre", "layers"];

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct LayerForm<'a> {
    #[serde(deserialize_with = "whole")]
    id: u64,
    name: String,
    #[serde(default, deserialize_with = "whole")]
    order: i64,
    visible: Option<bool>,
    #[serde(default, deserialize_with = "whole")]
    offset: [i64; 3],
    #[serde(default)]
    properties: BTreeMap<String, String>,
    /// Material ids, and `null` for unset.
    #[serde(default, deserialize_with = "whole")]
    palette: Vec<Option<u16>>,
    #[serde(default, borrow)]
    cubes: Vec<&'a RawValue>,
    #[serde(default, borrow)]
    chunks: Vec<&'a RawValue>,
}

/// A value in the text, and the way to it.
struct Item<'a> {
    text: &'a str,
    json: &'a str,
    path: String,
}

/// All that a document holds, and its generator.
pub(crate) fn read(text: &str, store: &mut Store) -> Result<(Content, Option<Provenance>)> {
    let text = &*decode_text_lossy(text.as_bytes());
    let fields: BTreeMap<String, &RawValue> =
        serde_json::from_str(text).map_err(|error| invalid("the document", error))?;
    let field =
        |key: &str| fields.get(key).map(|it| Item { text, json: it.get(), path: key.into() });
    let required =
        |key| field(key).ok_or_else(|| invalid("the document", format!("it has no {key:?}")));
    required("format")?.parse_if(|it: &String| it == FORMAT, "it must be \"budwood\"")?;
    let is_version = |Whole(version): &Whole<u32>| (1..=VERSION).contains(version);
    let Whole(version) =
        required("version")?.parse_if(is_version, "this release reads versions 1 and 2")?;
    let is_known = |key: &str| OTHER_KEYS.contains(&key) || lists().any(|(it, _)| it == key);
    if let Some(stray) = fields.keys().find(|key| !is_known(key)).and_then(|key| field(key)) {
        return Err(stray.fault("a document has no such key"));
    }
    let is_size = |Whole(size): &Whole<i64>| (1..=MAX_CHUNK_SIZE).contains(size);
    let Whole(chunk_size) =
        required("chunk_size")?.parse_if(is_size, "it must be from 1 to 128")?;
    let generator: Option<Provenance> = field("generator").map_or(Ok(None), |it| it.parse())?;

    // A document that lists no materials has the predefined ones.
    let has_materials = field("materials").is_some();
    let mut catalog =
        Catalog::of(if has_materials { Palette::from_materials([]) } else { Palette::default() });
    catalog.units = field("units").map_or(Ok(None), |it| it.parse())?;
    catalog.map = field("map").map_or(Ok(None), |it| it.parse())?;
    if let Some(metre) = field("metre") {
        catalog.set_metre(metre.parse()?).map_err(|error| metre.fault(error))?;
    }
    for (key, op) in lists() {
        for item in field(key).map_or(Ok(Vec::new()), |list| list.items())? {
            let command = op.read_item(item.json).map_err(|error| item.fault(error))?;
            catalog.perform(&command).map_err(|error| item.fault(error))?;
        }
    }

    if version == 1 {
        upgrade_templates(&mut catalog)?;
    }

    let list = required("layers")?;
    let mut layers = Vec::new();
    let mut pieces = 0;
    let mut voxels = 0;
    for item in list.items()? {
        let form: LayerForm<'_> = item.parse()?;
        pieces += form.cubes.len() + form.chunks.len();
        voxels += form.chunks.len() as u128 * chunk_size.pow(3) as u128;
        if pieces > MAX_PIECES || voxels > MAX_VOXELS {
            return Err(item.fault(format!(
                "it makes {pieces} cubes and chunks, which would expand to {voxels} voxels: the limits \
                 are 2^18 and 2^33"
            )));
        }
        layers.push((item, form));
    }
    // The base comes first, since until then it has a name that another may want.
    layers.sort_by_key(|(_, form)| form.id);
    let mut trees = Trees::new();
    for (item, form) in &layers {
        let id = LayerId(form.id);
        let layer = form.layer();
        let is_generated = id == LayerId::BASE && generator.is_some();
        layer.require_in_place(is_generated).map_err(|error| item.fault(error))?;
        catalog.perform(&Command::Layer { id, layer }).map_err(|error| item.fault(error))?;
        let empty = store.empty(if is_generated { Voxel::UNSET } else { Voxel::AIR });
        let tree = form.tree(item, store, &empty, &catalog.palette, chunk_size)?;
        let tree = moved(store, &tree, form.offset.into()).map_err(|error| item.fault(error))?;
        if trees.insert(id, tree).is_some() {
            return Err(item.fault(format!("another layer has the id {id}")));
        }
    }
    if !trees.contains_key(&LayerId::BASE) {
        return Err(list.fault("none is the base, whose id is 0"));
    }
    Ok((Content { catalog, trees }, generator))
}

impl LayerForm<'_> {
    fn layer(&self) -> Layer {
        Layer {
            name: self.name.clone(),
            order: self.order,
            is_visible: self.visible.unwrap_or(true),
            offset: self.offset.into(),
            properties: self.properties.clone(),
        }
    }

    fn tree(
        &self,
        item: &Item<'_>,
        store: &mut Store,
        empty: &Snapshot,
        materials: &Palette,
        chunk_size: i64,
    ) -> Result<Snapshot> {
        let voxel = |&id: &Option<u16>| match id {
            Some(id) => MaterialId::new(id)
                .map_err(Error::from)
                .and_then(|id| materials.voxel(id))
                .map_err(|it| item.fault(it)),
            None if empty.background() == Voxel::UNSET => Ok(Voxel::UNSET),
            None => Err(item.fault("only the base of a generated world can have unset voxels")),
        };
        let palette = self.palette.iter().map(voxel).collect::<Result<Vec<_>>>()?;
        let mut chunks = Vec::new();
        let mut places = BTreeSet::new();
        for item in item.children(".chunks", &self.chunks) {
            let form: ChunkForm = item.parse()?;
            if !places.insert(form.at) {
                return Err(item.fault(format!("another chunk is at {:?}", form.at)));
            }
            chunks.push(form.check(chunk_size, &palette).map_err(|problem| item.fault(problem))?);
        }
        let mut edit = store.edit(empty)?;
        for item in item.children(".cubes", &self.cubes) {
            item.parse::<CubeForm>()?.fill(&mut edit, &palette).map_err(|it| item.fault(it))?;
        }
        write_runs(&mut edit, &chunks)?;
        Ok(edit.finish()?)
    }
}

impl<'a> Item<'a> {
    fn fault(&self, problem: impl ToString) -> Error {
        let before = &self.text[..self.json.as_ptr().addr() - self.text.as_ptr().addr()];
        let problem = problem.to_string();
        // A parser's own position counts from the item's start.
        let cut = [" at line ", " at column "].into_iter().filter_map(|it| problem.rfind(it)).max();
        let place = format!("line {}, {}", before.split('\n').count(), self.path);
        invalid(place, &problem[..cut.unwrap_or(problem.len())])
    }

    fn parse<T: Deserialize<'a>>(&self) -> Result<T> {
        serde_json::from_str(self.json).map_err(|error| self.fault(error))
    }

    fn parse_if<T: Deserialize<'a>>(&self, is_right: impl Fn(&T) -> bool, rule: &str) -> Result<T> {
        Some(self.parse()?).filter(is_right).ok_or_else(|| self.fault(rule))
    }

    fn items(&self) -> Result<Vec<Self>> {
        Ok(self.children("", &self.parse::<Vec<&RawValue>>()?).collect())
    }

    fn children<'b>(
        &'b self,
        key: &'b str,
        values: &'b [&'a RawValue],
    ) -> impl Iterator<Item = Self> + 'b {
        values.iter().enumerate().map(move |(place, value)| Self {
            text: self.text,
            json: value.get(),
            path: format!("{}{key}[{place}]", self.path),
        })
    }
}
