//! The keys of `instance`, `site`, `save_template` and `place_template`.

use budwood_octree::Region;
use glam::{DQuat, I64Vec3};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::command::keys::{MaterialNumber, Position};
use crate::error::Result;
use crate::id::InstanceId;
use crate::instance::Instance;
use crate::place::{Orientation, Transform};
use crate::site::{Site, SiteJson};
use crate::text::whole;

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(in crate::command) struct InstanceForm {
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
    base: MaterialNumber,
}

impl InstanceForm {
    pub(in crate::command) fn of(id: &InstanceId, instance: &Instance) -> Self {
        let Instance { entity, transform, base } = instance;
        Self {
            id: id.0,
            entity: entity.clone(),
            at: Position(transform.position),
            rotation: (transform.rotation != DQuat::IDENTITY).then_some(transform.rotation.into()),
            mirror: transform.is_mirrored.then_some(true),
            scale: (transform.scale != 1.0).then_some(transform.scale),
            base: MaterialNumber(*base),
        }
    }

    pub(in crate::command) fn fields(self) -> Result<(InstanceId, Instance)> {
        let transform = Transform {
            position: self.at.0,
            rotation: self.rotation.map_or(DQuat::IDENTITY, DQuat::from_array),
            is_mirrored: self.mirror.unwrap_or(false),
            scale: self.scale.unwrap_or(1.0),
        };
        Ok((InstanceId(self.id), Instance::new(self.entity, transform, self.base.0)))
    }
}

/// A site has the keys of a file of sites, with all their spellings.
#[derive(Deserialize)]
#[serde(transparent)]
pub(in crate::command) struct SiteForm(Map<String, Value>);

impl SiteForm {
    pub(in crate::command) fn of(site: &Site) -> SiteJson<'_> {
        site.into()
    }

    pub(in crate::command) fn fields(self) -> Result<(Site,)> {
        Ok((Site::from_object(self.0, "the site")?,))
    }
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(in crate::command) struct SaveTemplateForm {
    name: String,
    min: Position,
    max: Position,
    #[serde(skip_serializing_if = "Option::is_none")]
    pivot: Option<Position>,
}

impl SaveTemplateForm {
    pub(in crate::command) fn of(name: &str, region: &Region, pivot: &Option<I64Vec3>) -> Self {
        Self {
            name: name.into(),
            min: Position::of(region.min()),
            max: Position::of(region.max()),
            pivot: pivot.map(Position::of),
        }
    }

    pub(in crate::command) fn fields(self) -> Result<(String, Region, Option<I64Vec3>)> {
        let region = Region::new(self.min.whole("min")?, self.max.whole("max")?)?;
        let pivot = self.pivot.map(|pivot| pivot.whole("pivot")).transpose()?;
        Ok((self.name, region, pivot))
    }
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(in crate::command) struct PlaceTemplateForm {
    name: String,
    #[serde(default)]
    at: Position,
    #[serde(default, deserialize_with = "whole")]
    turn: u8,
}

impl PlaceTemplateForm {
    pub(in crate::command) fn of(name: &str, &at: &I64Vec3, turn: &Orientation) -> Self {
        Self { name: name.into(), at: Position::of(at), turn: turn.get() }
    }

    pub(in crate::command) fn fields(self) -> Result<(String, I64Vec3, Orientation)> {
        Ok((self.name, self.at.whole("at")?, Orientation::new(self.turn)?))
    }
}
