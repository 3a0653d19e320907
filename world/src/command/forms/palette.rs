//! The keys of `material`, `restyle`, `blockset` and `block`.

use std::collections::BTreeMap;
use std::sync::Arc;

use budwood_octree::MaterialId;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::command::json::Framing;
use crate::command::keys::MaterialNumber;
use crate::error::Result;
use crate::palette::{
    AtlasForm, Block, BlockForm, BlocksForm, Blockset, BlocksetForm, ColorForm, Detail, GroupForm,
    HintJson, Material, Palette,
};

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(in crate::command) struct MaterialForm {
    id: MaterialNumber,
    color: ColorForm,
    #[serde(skip_serializing_if = "Option::is_none")]
    hint: Option<HintJson>,
    #[serde(skip_serializing_if = "Option::is_none")]
    detail: Option<Detail>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    passable: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    blocks: Option<BlocksForm>,
}

impl MaterialForm {
    pub(in crate::command) fn of(&id: &MaterialId, &material: &Material) -> Self {
        let (color, hint, passable) = material.to_forms();
        Self {
            id: MaterialNumber(id),
            color,
            hint,
            detail: material.detail(),
            passable,
            blocks: BlocksForm::new(material, None),
        }
    }

    pub(in crate::command) fn fields(self) -> Result<(MaterialId, Material)> {
        let Self { id: MaterialNumber(id), color, hint, detail, passable, blocks } = self;
        Ok((id, Material::from_forms(color, hint, detail, passable, blocks)?))
    }
}

/// A material as an item of a document. A material holds only the hashes of its blocks' names, so
/// `palette` is asked for the names, which people can read.
pub(crate) fn material_item(
    id: MaterialId,
    material: Material,
    palette: &Palette,
) -> Result<String> {
    let blocks = BlocksForm::new(material, Some(palette));
    Framing::Item.encode("material", &MaterialForm { blocks, ..MaterialForm::of(&id, &material) })
}

/// A blockset with its atlas. Its blocks are read one by one, so that an error can name its own.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(in crate::command) struct LinkedSetForm<B = Value> {
    name: String,
    #[serde(default)]
    groups: BTreeMap<String, GroupForm>,
    blocks: Vec<B>,
    atlas: AtlasForm,
}

impl LinkedSetForm {
    pub(in crate::command) fn of(set: &Blockset) -> LinkedSetForm<BlockForm> {
        let BlocksetForm { name, groups, blocks } = BlocksetForm::new(set);
        LinkedSetForm { name, groups, blocks, atlas: AtlasForm::new(set.atlas()) }
    }

    pub(in crate::command) fn fields(self) -> Result<(Arc<Blockset>,)> {
        let Self { name, groups, blocks, atlas } = self;
        Ok((BlocksetForm { name, groups, blocks }.blockset(atlas.atlas()?)?.into(),))
    }
}

/// A block with the name of its set.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(in crate::command) struct LinkedBlockForm {
    blockset: String,
    block: BlockForm,
}

impl LinkedBlockForm {
    pub(in crate::command) fn of(blockset: &str, id: &str, block: &Block) -> Self {
        Self { blockset: blockset.into(), block: BlockForm::new(id, block) }
    }

    pub(in crate::command) fn fields(self) -> Result<(String, String, Block)> {
        let (id, block) = self.block.block()?;
        Ok((self.blockset, id, block))
    }
}
