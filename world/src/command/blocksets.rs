//! The lines of the commands for blocksets, blocks and material groups.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::kinds::Command;
use super::op::Op;
use crate::error::Result;
use crate::palette::{AtlasForm, BlockForm, Blockset, BlocksetForm, GroupForm};

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct BlocksetLine<B = Value> {
    op: Op,
    name: String,
    #[serde(default)]
    groups: BTreeMap<String, GroupForm>,
    blocks: Vec<B>,
    atlas: AtlasForm,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct BlockLine {
    pub(super) op: Op,
    pub(super) blockset: String,
    pub(super) block: BlockForm,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct RemoveBlockLine {
    pub(super) op: Op,
    pub(super) blockset: String,
    pub(super) id: String,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct GroupLine {
    pub(super) op: Op,
    pub(super) blockset: String,
    pub(super) name: String,
    pub(super) group: GroupForm,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct RemoveGroupLine {
    pub(super) op: Op,
    pub(super) blockset: String,
    pub(super) name: String,
}

impl BlocksetLine<BlockForm> {
    pub(super) fn new(set: &Blockset) -> Self {
        let BlocksetForm { name, groups, blocks } = BlocksetForm::new(set);
        Self { op: Op::Blockset, name, groups, blocks, atlas: AtlasForm::new(set.atlas()) }
    }
}

impl BlocksetLine {
    pub(super) fn command(self) -> Result<Command> {
        let Self { name, groups, blocks, atlas, .. } = self;
        Ok(Command::Blockset(
            BlocksetForm { name, groups, blocks }.blockset(atlas.atlas()?)?.into(),
        ))
    }
}

impl BlockLine {
    pub(super) fn command(self) -> Result<Command> {
        let (id, block) = self.block.block()?;
        Ok(Command::Block { blockset: self.blockset, id, block })
    }
}
