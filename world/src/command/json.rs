//! A command as one line of JSON.

use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};
use budwood_octree::MaterialId;
use glam::DQuat;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, to_string};

use super::blocksets::{BlockLine, BlocksetLine, GroupLine, RemoveBlockLine, RemoveGroupLine};
use super::kinds::{Command, Stroke};
use super::op::{Op, parse};
use super::parts::{
    CloneLayerLine, LayerLine, MergeLayerLine, NameLine, ObjectLayerLine, ObjectLine, OnLayerLine,
    PlaceTemplateLine, RemoveObjectLine, SaveTemplateLine,
};
use super::strokes::StrokeLine;
use super::values::{Id, Position};
use crate::entity::Entity;
use crate::error::{Error, Result};
use crate::id::{InstanceId, LayerId};
use crate::instance::Instance;
use crate::pack::Pack;
use crate::palette::{BlockForm, BlocksForm, ColorForm, HintLine, Material, Palette, RoleForm};
use crate::place::Transform;
use crate::site::{Site, SiteLine};
use crate::units::SourceUnits;
use crate::whole::whole;

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct MaterialLine {
    op: Op,
    id: Id,
    color: ColorForm,
    #[serde(skip_serializing_if = "Option::is_none")]
    hint: Option<HintLine>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    passable: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    blocks: Option<BlocksForm>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct LoadedLine {
    op: Op,
    document: String,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct PatchLine {
    op: Op,
    pack: String,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct ReplaceLine {
    op: Op,
    from: Id,
    to: Id,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct AllocateLine {
    op: Op,
    key: String,
    base: Id,
    roles: Vec<RoleForm>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct EntityLine {
    op: Op,
    data: String,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct InstanceLine {
    op: Op,
    #[serde(deserialize_with = "whole")]
    id: u64,
    entity: String,
    #[serde(default)]
    at: Position,
    #[serde(skip_serializing_if = "Option::is_none")]
    rotation: Option<[f64; 4]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    mirror: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    scale: Option<f64>,
    base: Id,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct RemoveLine {
    op: Op,
    #[serde(deserialize_with = "whole")]
    id: u64,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct UnitsLine {
    op: Op,
    // With a function of its own, the key is required even though it may be `null`.
    #[serde(deserialize_with = "Option::deserialize")]
    units: Option<SourceUnits>,
}

#[derive(Serialize)]
struct TaggedSite<'a> {
    op: Op,
    #[serde(flatten)]
    site: SiteLine<'a>,
}

impl FromStr for Command {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        match Op::of(text)? {
            Op::Set | Op::Fill | Op::Paint => parse::<StrokeLine>(text)?.command(),
            Op::Blockset => parse::<BlocksetLine>(text)?.command(),
            Op::RemoveBlockset => {
                parse(text).map(|NameLine { name, .. }| Self::RemoveBlockset { name })
            }
            Op::Block => parse::<BlockLine>(text)?.command(),
            Op::RemoveBlock => parse(text)
                .map(|RemoveBlockLine { blockset, id, .. }| Self::RemoveBlock { blockset, id }),
            Op::Group => parse(text).map(|GroupLine { blockset, name, group, .. }| Self::Group {
                blockset,
                name,
                group: group.into(),
            }),
            Op::RemoveGroup => parse(text)
                .map(|RemoveGroupLine { blockset, name, .. }| Self::RemoveGroup { blockset, name }),
            Op::Units => parse(text).map(|UnitsLine { units, .. }| Self::Units(units)),
            Op::Loaded => {
                parse(text).map(|LoadedLine { document, .. }| Self::Loaded(document.into()))
            }
            Op::Material | Op::Restyle => parse::<MaterialLine>(text)?.command(),
            Op::Replace => parse(text)
                .map(|ReplaceLine { from, to, .. }| Self::Replace { from: from.0, to: to.0 }),
            Op::Allocate => {
                let AllocateLine { key, base, roles, .. } = parse(text)?;
                let roles = roles.into_iter().map(RoleForm::role).collect::<Result<_>>()?;
                Ok(Self::Allocate { key, base: base.0, roles })
            }
            Op::Entity => parse::<EntityLine>(text)?.entity().map(Self::Entity),
            Op::Instance => parse(text).map(InstanceLine::command),
            Op::RemoveInstance => {
                parse(text).map(|RemoveLine { id, .. }| Self::RemoveInstance { id: InstanceId(id) })
            }
            Op::Site => {
                let mut object: Map<String, Value> = parse(text)?;
                object.remove("op");
                Site::from_object(object, "the site").map(Self::Site)
            }
            Op::RemoveSite => parse(text).map(|RemoveLine { id, .. }| Self::RemoveSite { id }),
            Op::Layer => parse::<LayerLine>(text)?.command(),
            Op::RemoveLayer => {
                parse(text).map(|RemoveLine { id, .. }| Self::RemoveLayer { id: LayerId(id) })
            }
            Op::CloneLayer => parse(text).map(|CloneLayerLine { from, name, .. }| {
                Self::CloneLayer { from: LayerId(from), name }
            }),
            Op::MergeLayer => parse(text).map(|MergeLayerLine { from, into, .. }| {
                Self::MergeLayer { from: LayerId(from), into: LayerId(into) }
            }),
            Op::OnLayer => parse::<OnLayerLine>(text)?.command(),
            Op::ObjectLayer => parse(text).map(ObjectLayerLine::command),
            Op::RemoveObjectLayer => {
                parse(text).map(|NameLine { name, .. }| Self::RemoveObjectLayer { name })
            }
            Op::Object => parse(text).map(ObjectLine::command),
            Op::RemoveObject => parse(text)
                .map(|RemoveObjectLine { layer, name, .. }| Self::RemoveObject { layer, name }),
            Op::Template => parse::<EntityLine>(text)?.entity().map(Self::Template),
            Op::SaveTemplate => parse::<SaveTemplateLine>(text)?.command(),
            Op::PlaceTemplate => parse::<PlaceTemplateLine>(text)?.command(),
            Op::RemoveTemplate => {
                parse(text).map(|NameLine { name, .. }| Self::RemoveTemplate { name })
            }
            Op::Patch => {
                Pack::from_bytes(decode("pack", &parse::<PatchLine>(text)?.pack)?).map(Self::Patch)
            }
        }
    }
}

impl fmt::Display for Command {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let text = match *self {
            Self::Set { at, material } => {
                to_string(&StrokeLine::of_material(&Stroke::Set(at), material)?)
            }
            Self::Fill { shape, material } => {
                to_string(&StrokeLine::of_material(&Stroke::Fill(shape), material)?)
            }
            Self::FillSmooth { shape, material } => {
                to_string(&StrokeLine::of_material(&Stroke::FillSmooth(shape), material)?)
            }
            Self::Paint { shape, material } => {
                to_string(&StrokeLine::of_material(&Stroke::Paint(shape), material)?)
            }
            Self::Build { ref block, stance, ref stroke } => {
                to_string(&StrokeLine::of_block(stroke, block, stance)?)
            }
            Self::Blockset(ref set) => to_string(&BlocksetLine::new(set)),
            Self::RemoveBlockset { ref name } => {
                to_string(&NameLine { op: Op::RemoveBlockset, name: name.clone() })
            }
            Self::Block { ref blockset, ref id, ref block } => to_string(&BlockLine {
                op: Op::Block,
                blockset: blockset.clone(),
                block: BlockForm::new(id, block),
            }),
            Self::RemoveBlock { ref blockset, ref id } => to_string(&RemoveBlockLine {
                op: Op::RemoveBlock,
                blockset: blockset.clone(),
                id: id.clone(),
            }),
            Self::Group { ref blockset, ref name, group } => to_string(&GroupLine {
                op: Op::Group,
                blockset: blockset.clone(),
                name: name.clone(),
                group: group.into(),
            }),
            Self::RemoveGroup { ref blockset, ref name } => to_string(&RemoveGroupLine {
                op: Op::RemoveGroup,
                blockset: blockset.clone(),
                name: name.clone(),
            }),
            Self::Units(units) => to_string(&UnitsLine { op: Op::Units, units }),
            Self::Loaded(ref text) => {
                to_string(&LoadedLine { op: Op::Loaded, document: text.to_string() })
            }
            Self::Material { id, material } => {
                to_string(&MaterialLine::new(Op::Material, id, material))
            }
            Self::Restyle { id, material } => {
                to_string(&MaterialLine::new(Op::Restyle, id, material))
            }
            Self::Replace { from, to } => {
                to_string(&ReplaceLine { op: Op::Replace, from: Id(from), to: Id(to) })
            }
            Self::Allocate { ref key, base, ref roles } => to_string(&AllocateLine {
                op: Op::Allocate,
                key: key.clone(),
                base: Id(base),
                roles: roles.iter().map(RoleForm::new).collect(),
            }),
            Self::Entity(ref entity) => to_string(&EntityLine::new(Op::Entity, entity)?),
            Self::Instance { id, ref instance } => to_string(&InstanceLine::new(id, instance)),
            Self::RemoveInstance { id } => {
                to_string(&RemoveLine { op: Op::RemoveInstance, id: id.0 })
            }
            Self::Site(ref site) => to_string(&TaggedSite { op: Op::Site, site: site.into() }),
            Self::RemoveSite { id } => to_string(&RemoveLine { op: Op::RemoveSite, id }),
            Self::Layer { id, ref layer } => to_string(&LayerLine::new(id, layer)),
            Self::RemoveLayer { id } => to_string(&RemoveLine { op: Op::RemoveLayer, id: id.0 }),
            Self::CloneLayer { from, ref name } => {
                to_string(&CloneLayerLine { op: Op::CloneLayer, from: from.0, name: name.clone() })
            }
            Self::MergeLayer { from, into } => {
                to_string(&MergeLayerLine { op: Op::MergeLayer, from: from.0, into: into.0 })
            }
            Self::OnLayer { layer, ref command } => {
                OnLayerLine::new(layer, command).and_then(|line| to_string(&line))
            }
            Self::ObjectLayer { ref name, ref layer } => {
                to_string(&ObjectLayerLine::new(name, layer))
            }
            Self::RemoveObjectLayer { ref name } => {
                to_string(&NameLine { op: Op::RemoveObjectLayer, name: name.clone() })
            }
            Self::Object { ref layer, ref name, ref object } => {
                to_string(&ObjectLine::new(layer, name, object))
            }
            Self::RemoveObject { ref layer, ref name } => to_string(&RemoveObjectLine {
                op: Op::RemoveObject,
                layer: layer.clone(),
                name: name.clone(),
            }),
            Self::Template(ref entity) => to_string(&EntityLine::new(Op::Template, entity)?),
            Self::SaveTemplate { ref name, region, pivot } => {
                to_string(&SaveTemplateLine::new(name, region, pivot))
            }
            Self::PlaceTemplate { ref name, at, turn } => to_string(&PlaceTemplateLine {
                op: Op::PlaceTemplate,
                name: name.clone(),
                at: Position(at.into()),
                turn: turn.get(),
            }),
            Self::RemoveTemplate { ref name } => {
                to_string(&NameLine { op: Op::RemoveTemplate, name: name.clone() })
            }
            Self::Patch(ref pack) => to_string(&PatchLine {
                op: Op::Patch,
                pack: BASE64_STANDARD.encode(pack.as_bytes()),
            }),
        };
        f.write_str(&text.map_err(|_| fmt::Error)?)
    }
}

/// The line of [`Command::Material`], but with the names of the blocks that `palette` knows.
pub(crate) fn material_line(id: MaterialId, material: Material, palette: &Palette) -> String {
    let blocks = BlocksForm::new(material, Some(palette));
    to_string(&MaterialLine { blocks, ..MaterialLine::new(Op::Material, id, material) })
        .unwrap_or_default()
}

fn decode(key: &str, text: &str) -> Result<Vec<u8>> {
    let invalid = |error| Error::InvalidCommand(format!("{key:?} is not Base64: {error}"));
    BASE64_STANDARD.decode(text).map_err(invalid)
}

impl EntityLine {
    fn new(op: Op, entity: &Entity) -> Result<Self, fmt::Error> {
        Ok(Self { op, data: BASE64_STANDARD.encode(entity.to_bytes().map_err(|_| fmt::Error)?) })
    }

    fn entity(self) -> Result<Arc<Entity>> {
        Entity::from_bytes(&decode("data", &self.data)?).map(Arc::new)
    }
}

impl MaterialLine {
    fn new(op: Op, id: MaterialId, material: Material) -> Self {
        let (color, hint, passable) = material.to_forms();
        Self { op, id: Id(id), color, hint, passable, blocks: BlocksForm::new(material, None) }
    }

    fn command(self) -> Result<Command> {
        let (id, material) =
            (self.id.0, Material::from_forms(self.color, self.hint, self.passable, self.blocks)?);
        Ok(match self.op {
            Op::Restyle => Command::Restyle { id, material },
            _ => Command::Material { id, material },
        })
    }
}

impl InstanceLine {
    fn new(id: InstanceId, Instance { entity, transform, base }: &Instance) -> Self {
        Self {
            op: Op::Instance,
            id: id.0,
            entity: entity.clone(),
            at: Position(transform.position),
            rotation: (transform.rotation != DQuat::IDENTITY).then_some(transform.rotation.into()),
            mirror: transform.is_mirrored.then_some(true),
            scale: (transform.scale != 1.0).then_some(transform.scale),
            base: Id(*base),
        }
    }

    fn command(self) -> Command {
        let transform = Transform {
            position: self.at.0,
            rotation: self.rotation.map_or(DQuat::IDENTITY, DQuat::from_array),
            is_mirrored: self.mirror.unwrap_or(false),
            scale: self.scale.unwrap_or(1.0),
        };
        let instance = Instance::new(self.entity, transform, self.base.0);
        Command::Instance { id: InstanceId(self.id), instance }
    }
}
