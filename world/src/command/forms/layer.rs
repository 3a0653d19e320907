//! The keys of `layer`.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::command::keys::Position;
use crate::error::Result;
use crate::id::LayerId;
use crate::item::Layer;
use crate::text::whole;

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(in crate::command) struct LayerForm {
    #[serde(deserialize_with = "whole")]
    id: u64,
    name: String,
    #[serde(default, deserialize_with = "whole")]
    order: i64,
    visible: Option<bool>,
    #[serde(default)]
    offset: Position,
    #[serde(default)]
    properties: BTreeMap<String, String>,
}

impl LayerForm {
    pub(in crate::command) fn of(id: &LayerId, layer: &Layer) -> Self {
        let Layer { name, order, is_visible, offset, properties } = layer.clone();
        let offset = Position::of(offset);
        Self { id: id.0, name, order, visible: Some(is_visible), offset, properties }
    }

    pub(in crate::command) fn fields(self) -> Result<(LayerId, Layer)> {
        let Self { id, name, order, visible, offset, properties } = self;
        let is_visible = visible.unwrap_or(true);
        let offset = offset.whole("offset")?;
        Ok((LayerId(id), Layer { name, order, is_visible, offset, properties }))
    }
}
