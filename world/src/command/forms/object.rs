//! The keys of `object_layer` and `object`.

use std::collections::BTreeMap;

use glam::DQuat;
use serde::{Deserialize, Serialize};

use crate::command::keys::Position;
use crate::error::Result;
use crate::item::{Object, ObjectLayer};

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(in crate::command) struct ObjectLayerForm {
    name: String,
    visible: Option<bool>,
    #[serde(default)]
    properties: BTreeMap<String, String>,
}

impl ObjectLayerForm {
    pub(in crate::command) fn of(name: &str, layer: &ObjectLayer) -> Self {
        let ObjectLayer { is_visible, properties } = layer.clone();
        Self { name: name.into(), visible: Some(is_visible), properties }
    }

    pub(in crate::command) fn fields(self) -> Result<(String, ObjectLayer)> {
        let Self { name, visible, properties } = self;
        Ok((name, ObjectLayer { is_visible: visible.unwrap_or(true), properties }))
    }
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(in crate::command) struct ObjectForm {
    layer: String,
    name: String,
    #[serde(default)]
    kind: String,
    #[serde(default)]
    at: Position,
    #[serde(default)]
    size: [f64; 3],
    rotation: Option<[f64; 4]>,
    #[serde(default)]
    properties: BTreeMap<String, String>,
}

impl ObjectForm {
    pub(in crate::command) fn of(layer: &str, name: &str, object: &Object) -> Self {
        let Object { kind, position, size, rotation, properties } = object.clone();
        Self {
            layer: layer.into(),
            name: name.into(),
            kind,
            at: Position(position),
            size: size.into(),
            rotation: Some(rotation.into()),
            properties,
        }
    }

    pub(in crate::command) fn fields(self) -> Result<(String, String, Object)> {
        let Self { layer, name, kind, at, size, rotation, properties } = self;
        let rotation = rotation.map_or(DQuat::IDENTITY, DQuat::from_array);
        Ok((layer, name, Object { kind, position: at.0, size: size.into(), rotation, properties }))
    }
}
