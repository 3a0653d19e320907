//! The lines of the commands for layers, objects and templates.

use std::collections::BTreeMap;

use budwood_octree::Region;
use glam::{DQuat, DVec3};
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use super::kinds::Command;
use super::op::Op;
use super::values::Position;
use crate::error::{Error, Result};
use crate::id::LayerId;
use crate::layer::Layer;
use crate::object::{Object, ObjectLayer};
use crate::place::Orientation;
use crate::whole::whole;

type Properties = BTreeMap<String, String>;

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct LayerLine {
    op: Op,
    #[serde(deserialize_with = "whole")]
    id: u64,
    name: String,
    #[serde(default, deserialize_with = "whole")]
    order: i64,
    visible: Option<bool>,
    #[serde(default)]
    offset: Position,
    #[serde(default)]
    properties: Properties,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct OnLayerLine {
    op: Op,
    #[serde(deserialize_with = "whole")]
    layer: u64,
    command: Box<RawValue>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct CloneLayerLine {
    pub(super) op: Op,
    #[serde(deserialize_with = "whole")]
    pub(super) from: u64,
    pub(super) name: String,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct MergeLayerLine {
    pub(super) op: Op,
    #[serde(deserialize_with = "whole")]
    pub(super) from: u64,
    #[serde(deserialize_with = "whole")]
    pub(super) into: u64,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct ObjectLayerLine {
    op: Op,
    name: String,
    visible: Option<bool>,
    #[serde(default)]
    properties: Properties,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct ObjectLine {
    op: Op,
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
    properties: Properties,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct RemoveObjectLine {
    pub(super) op: Op,
    pub(super) layer: String,
    pub(super) name: String,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct NameLine {
    pub(super) op: Op,
    pub(super) name: String,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct SaveTemplateLine {
    op: Op,
    name: String,
    min: Position,
    max: Position,
    #[serde(skip_serializing_if = "Option::is_none")]
    pivot: Option<Position>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct PlaceTemplateLine {
    pub(super) op: Op,
    pub(super) name: String,
    #[serde(default)]
    pub(super) at: Position,
    #[serde(default, deserialize_with = "whole")]
    pub(super) turn: u8,
}

impl LayerLine {
    pub(super) fn new(id: LayerId, layer: &Layer) -> Self {
        let Layer { name, order, is_visible, offset, properties } = layer.clone();
        Self {
            op: Op::Layer,
            id: id.0,
            name,
            order,
            visible: Some(is_visible),
            offset: Position(offset.into()),
            properties,
        }
    }

    pub(super) fn command(self) -> Result<Command> {
        let Self { id, name, order, visible, offset, properties, .. } = self;
        let layer = Layer {
            name,
            order,
            is_visible: visible.unwrap_or(true),
            offset: offset.whole("offset")?,
            properties,
        };
        Ok(Command::Layer { id: LayerId(id), layer })
    }
}

impl OnLayerLine {
    pub(super) fn new(layer: LayerId, command: &Command) -> serde_json::Result<Self> {
        Ok(Self {
            op: Op::OnLayer,
            layer: layer.0,
            command: RawValue::from_string(command.to_string())?,
        })
    }

    pub(super) fn command(self) -> Result<Command> {
        if Op::of(self.command.get())? == Op::OnLayer {
            return Err(Error::InvalidCommand("one \"on_layer\" cannot hold another".into()));
        }
        Ok(Command::OnLayer {
            layer: LayerId(self.layer),
            command: Box::new(self.command.get().parse()?),
        })
    }
}

impl ObjectLayerLine {
    pub(super) fn new(name: &str, layer: &ObjectLayer) -> Self {
        Self {
            op: Op::ObjectLayer,
            name: name.into(),
            visible: Some(layer.is_visible),
            properties: layer.properties.clone(),
        }
    }

    pub(super) fn command(self) -> Command {
        let layer =
            ObjectLayer { is_visible: self.visible.unwrap_or(true), properties: self.properties };
        Command::ObjectLayer { name: self.name, layer }
    }
}

impl ObjectLine {
    pub(super) fn new(layer: &str, name: &str, object: &Object) -> Self {
        let Object { kind, position, size, rotation, properties } = object.clone();
        let (at, size, rotation) = (Position(position), size.into(), Some(rotation.into()));
        Self {
            op: Op::Object,
            layer: layer.into(),
            name: name.into(),
            kind,
            at,
            size,
            rotation,
            properties,
        }
    }

    pub(super) fn command(self) -> Command {
        let Self { layer, name, kind, at, size, rotation, properties, .. } = self;
        let rotation = rotation.map_or(DQuat::IDENTITY, DQuat::from_array);
        Command::Object {
            layer,
            name,
            object: Object { kind, position: at.0, size: DVec3::from(size), rotation, properties },
        }
    }
}

impl SaveTemplateLine {
    pub(super) fn new(name: &str, region: Region, pivot: Option<glam::I64Vec3>) -> Self {
        let [min, max] = [region.min(), region.max()].map(|corner| Position(corner.into()));
        Self {
            op: Op::SaveTemplate,
            name: name.into(),
            min,
            max,
            pivot: pivot.map(|at| Position(at.into())),
        }
    }

    pub(super) fn command(self) -> Result<Command> {
        let region = Region::new(self.min.whole("min")?, self.max.whole("max")?)?;
        let pivot = self.pivot.map(|pivot| pivot.whole("pivot")).transpose()?;
        Ok(Command::SaveTemplate { name: self.name, region, pivot })
    }
}

impl PlaceTemplateLine {
    pub(super) fn command(self) -> Result<Command> {
        Ok(Command::PlaceTemplate {
            name: self.name,
            at: self.at.whole("at")?,
            turn: Orientation::new(self.turn)?,
        })
    }
}
