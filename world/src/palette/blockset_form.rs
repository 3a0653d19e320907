//! Blocks, groups and blocksets as JSON.

use std::collections::BTreeMap;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::atlas::Atlas;
use super::blockset::{Block, Blockset, MaterialGroup};
use super::forms::HintJson;
use crate::block::BlockShape;
use crate::error::{Error, Result};
use crate::text::decode_text_lossy;
use crate::text::whole;

/// The keys that can give each side its tile, the first that is there winning.
const TILE_KEYS: [[&str; 3]; 6] = [
    ["left", "sides", "all"],
    ["right", "sides", "all"],
    ["bottom", "all", "all"],
    ["top", "all", "all"],
    ["back", "sides", "all"],
    ["front", "sides", "all"],
];

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct BlockForm {
    id: String,
    #[serde(default)]
    shape: BlockShape,
    #[serde(deserialize_with = "whole")]
    tiles: TilesForm,
    #[serde(skip_serializing_if = "Option::is_none")]
    group: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none", default, deserialize_with = "whole")]
    light: Option<[u8; 3]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    blend: Option<String>,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    label: String,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    properties: BTreeMap<String, String>,
}

#[derive(Serialize, Deserialize)]
#[serde(untagged, expecting = "\"tiles\" is a tile's number, or an object with one for each side")]
enum TilesForm {
    All(u32),
    Each(BTreeMap<String, u32>),
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct GroupForm {
    #[serde(skip_serializing_if = "Option::is_none")]
    hint: Option<HintJson>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    passable: bool,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct AtlasForm {
    #[serde(deserialize_with = "whole")]
    tile_size: u32,
    #[serde(deserialize_with = "whole")]
    size: [u32; 2],
    /// One LZ4 block, in Base64.
    rgba: String,
}

/// All of a blockset but its atlas. Blocks are read one by one, so that an error can name its own.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct BlocksetForm<B = Value> {
    pub(crate) name: String,
    #[serde(default)]
    pub(crate) groups: BTreeMap<String, GroupForm>,
    pub(crate) blocks: Vec<B>,
}

impl Blockset {
    /// Reads a set's `name`, `groups` and `blocks`, whose tiles are numbers in `atlas`.
    ///
    /// ```
    /// use budwood_world::{Atlas, BlockShape, Blockset};
    ///
    /// let atlas = Atlas::paint(16, 2, |tile, _| [200 * tile as u8, 90, 40, 255])?;
    /// let text = r#"{"name": "hut", "blocks": [{"id": "step", "shape": "slab", "tiles": {"all": 0, "top": 1}}]}"#;
    /// let step = Blockset::from_json(text, atlas)?.block("step").cloned().unwrap();
    /// assert_eq!((step.shape, step.tiles), (BlockShape::Slab, [0, 0, 0, 1, 0, 0]));
    /// # Ok::<(), budwood_world::Error>(())
    /// ```
    pub fn from_json(text: &str, atlas: Atlas) -> Result<Self> {
        let form = serde_json::from_str::<BlocksetForm>(&decode_text_lossy(text.as_bytes()));
        form.map_err(|error| Error::InvalidBlockset(error.to_string()))?.blockset(atlas)
    }
}

impl BlocksetForm<BlockForm> {
    pub(crate) fn new(set: &Blockset) -> Self {
        Self {
            name: set.name().into(),
            groups: set.groups().map(|(name, group)| (name.into(), group.into())).collect(),
            blocks: set.blocks().map(|(id, block)| BlockForm::new(id, block)).collect(),
        }
    }
}

impl BlocksetForm {
    pub(crate) fn blockset(self, atlas: Atlas) -> Result<Blockset> {
        let mut set = Blockset::new(self.name, atlas)?;
        self.groups.into_iter().try_for_each(|(name, form)| set.set_group(&name, form.into()))?;
        for (place, value) in self.blocks.into_iter().enumerate() {
            let name = value.get("id").map_or(format!("at place {place}"), Value::to_string);
            let invalid = |problem| Error::InvalidBlockset(format!("the block {name}: {problem}"));
            let form = BlockForm::deserialize(value).map_err(|error| invalid(error.to_string()))?;
            let (id, block) = form.block()?;
            if set.block(&id).is_some() {
                return Err(invalid("another has the same id".into()));
            }
            set.set_block(&id, block)?;
        }
        Ok(set)
    }
}

impl BlockForm {
    pub(crate) fn new(id: &str, block: &Block) -> Self {
        let Block { shape, tiles, group, light, blend, label, properties } = block.clone();
        let tiles = match tiles == [tiles[0]; 6] {
            true => TilesForm::All(tiles[0]),
            false => {
                TilesForm::Each(TILE_KEYS.iter().map(|keys| keys[0].into()).zip(tiles).collect())
            }
        };
        let light = Some(light).filter(|&light| light != [0; 3]);
        Self { id: id.into(), shape, tiles, group, light, blend, label, properties }
    }

    pub(crate) fn block(self) -> Result<(String, Block)> {
        let Self { id, shape, tiles, group, light, blend, label, properties } = self;
        let tiles = tiles.resolve();
        let tiles = tiles.map_err(|it| Error::InvalidBlockset(format!("the block {id:?} {it}")))?;
        let light = light.unwrap_or_default();
        Ok((id, Block { shape, tiles, group, light, blend, label, properties }))
    }
}

impl TilesForm {
    fn resolve(self) -> Result<[u32; 6], String> {
        let each = match self {
            Self::All(tile) => return Ok([tile; 6]),
            Self::Each(each) => each,
        };
        if let Some(key) = each.keys().find(|key| !TILE_KEYS.as_flattened().contains(&key.as_str()))
        {
            let known = "all, sides, top, bottom, left, right, back and front";
            return Err(format!("has a tile for {key:?}, but the sides are {known}"));
        }
        let mut tiles = [0; 6];
        for (tile, keys) in tiles.iter_mut().zip(TILE_KEYS) {
            let found = keys.iter().find_map(|&key| each.get(key));
            *tile = *found.ok_or_else(|| format!("has no tile for its {}", keys[0]))?;
        }
        Ok(tiles)
    }
}

impl From<MaterialGroup> for GroupForm {
    fn from(group: MaterialGroup) -> Self {
        Self { hint: group.hint.map(HintJson), passable: group.is_passable }
    }
}

impl From<GroupForm> for MaterialGroup {
    fn from(form: GroupForm) -> Self {
        Self { hint: form.hint.map(|line| line.0), is_passable: form.passable }
    }
}

impl AtlasForm {
    pub(crate) fn new(atlas: &Atlas) -> Self {
        let rgba = BASE64_STANDARD.encode(lz4_flex::compress(atlas.rgba().as_flattened()));
        Self { tile_size: atlas.tile_size(), size: atlas.size().into(), rgba }
    }

    pub(crate) fn atlas(self) -> Result<Atlas> {
        let invalid = |problem| Error::InvalidBlockset(format!("the atlas's \"rgba\": {problem}"));
        let mut rgba = vec![[0; 4]; Atlas::check_size(self.tile_size, self.size.into())?];
        let packed = BASE64_STANDARD.decode(self.rgba).map_err(|it| invalid(it.to_string()))?;
        let bytes = lz4_flex::decompress_into(&packed, rgba.as_flattened_mut());
        rgba.truncate(bytes.map_err(|it| invalid(it.to_string()))? / 4);
        Atlas::new(self.tile_size, self.size, rgba)
    }
}
