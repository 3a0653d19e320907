//! How each type of a command's fields is written as JSON.
//!
//! Positions are read from their text and never pass through a float, so they are exact at any size.

use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};
use budwood_octree::{MaterialId, Point};
use glam::{DVec3, I64Vec3};
use serde::de::{DeserializeOwned, Error as _};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::value::RawValue;

use crate::entity::Entity;
use crate::error::{Error, Result};
use crate::id::{InstanceId, LayerId};
use crate::item::{Json, MapFrame, SourceUnits};
use crate::pack::Pack;
use crate::palette::{GroupForm, MaterialGroup, RoleDef, RoleForm};
use crate::text::Whole;

/// A type whose value is written under one key.
pub(super) trait JsonValue: Sized {
    /// What Serde reads and writes in its place.
    type Json: Serialize + DeserializeOwned;

    fn to_json(&self) -> Result<Self::Json>;

    /// `key` is for the error.
    fn from_json(json: Self::Json, key: &str) -> Result<Self>;
}

/// Implements [`JsonValue`] where neither direction can fail.
macro_rules! plain_keys {
    ($($Type:ty: $Json:ty, $to_json:expr, $from_json:expr;)*) => {$(
        impl JsonValue for $Type {
            type Json = $Json;

            fn to_json(&self) -> Result<$Json> {
                let to_json: fn(&Self) -> $Json = $to_json;
                Ok(to_json(self))
            }

            fn from_json(json: $Json, _: &str) -> Result<Self> {
                let from_json: fn($Json) -> Self = $from_json;
                Ok(from_json(json))
            }
        }
    )*};
}

plain_keys! {
    String: String, String::clone, |text| text;
    Arc<str>: String, |text| text.to_string(), Arc::from;
    u64: Whole<u64>, |&number| Whole(number), |Whole(number)| number;
    InstanceId: Whole<u64>, |id| Whole(id.0), |Whole(number)| InstanceId(number);
    LayerId: Whole<u64>, |id| Whole(id.0), |Whole(number)| LayerId(number);
    MaterialId: MaterialNumber, |&id| MaterialNumber(id), |MaterialNumber(id)| id;
    MaterialGroup: GroupForm, |&group| group.into(), MaterialGroup::from;
    Option<SourceUnits>: Nullable<SourceUnits>, |&units| Nullable(units), |Nullable(units)| units;
    Option<MapFrame>: Nullable<MapFrame>, |frame| Nullable(frame.clone()), |Nullable(frame)| frame;
    Option<f64>: Nullable<f64>, |&number| Nullable(number), |Nullable(number)| number;
}

impl JsonValue for I64Vec3 {
    type Json = Position;

    fn to_json(&self) -> Result<Position> {
        Ok(Position::of(*self))
    }

    fn from_json(position: Position, key: &str) -> Result<Self> {
        position.whole(key)
    }
}

impl JsonValue for Json {
    type Json = Box<RawValue>;

    fn to_json(&self) -> Result<Box<RawValue>> {
        self.to()
    }

    fn from_json(value: Box<RawValue>, _: &str) -> Result<Self> {
        Self::compact(value.get())
    }
}

impl JsonValue for Arc<[RoleDef]> {
    type Json = Vec<RoleForm>;

    fn to_json(&self) -> Result<Self::Json> {
        Ok(self.iter().map(RoleForm::new).collect())
    }

    fn from_json(roles: Self::Json, _: &str) -> Result<Self> {
        roles.into_iter().map(RoleForm::role).collect()
    }
}

impl JsonValue for Arc<Entity> {
    type Json = String;

    fn to_json(&self) -> Result<String> {
        Ok(BASE64_STANDARD.encode(self.to_bytes()?))
    }

    fn from_json(text: String, key: &str) -> Result<Self> {
        Entity::from_bytes(&from_base64(&text, key)?).map(Arc::new)
    }
}

impl JsonValue for Pack {
    type Json = String;

    fn to_json(&self) -> Result<String> {
        Ok(BASE64_STANDARD.encode(self.as_bytes()))
    }

    fn from_json(text: String, key: &str) -> Result<Self> {
        Self::from_bytes(from_base64(&text, key)?)
    }
}

fn from_base64(text: &str, key: &str) -> Result<Vec<u8>> {
    let invalid = |error| Error::InvalidCommand(format!("{key:?} is not Base64: {error}"));
    BASE64_STANDARD.decode(text).map_err(invalid)
}

/// A value that may be `null`, but whose key must be there. Serde lets a bare `Option` be left out.
#[derive(Serialize, Deserialize)]
pub(super) struct Nullable<T>(Option<T>);

/// A point, as an array of three decimal numbers.
#[derive(Clone, Copy, Default)]
pub(super) struct Position(pub(super) Point);

impl Position {
    pub(super) fn of(voxel: I64Vec3) -> Self {
        Self(voxel.into())
    }

    /// The voxel, unless there is a fraction. `key` is for the error.
    pub(super) fn whole(self, key: &str) -> Result<I64Vec3> {
        if self.0.fraction() == DVec3::ZERO {
            Ok(self.0.voxel())
        } else {
            Err(Error::InvalidCommand(format!(
                "{key:?} is [{}], but must be whole numbers",
                self.0
            )))
        }
    }
}

impl<'de> Deserialize<'de> for Position {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let text = <&RawValue>::deserialize(deserializer)?.get();
        let numbers = text.strip_prefix('[').and_then(|rest| rest.strip_suffix(']'));
        let numbers =
            numbers.ok_or_else(|| D::Error::custom("a position is an array of three numbers"))?;
        numbers.parse().map(Self).map_err(D::Error::custom)
    }
}

impl Serialize for Position {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        RawValue::from_string(format!("[{}]", self.0))
            .map_err(serde::ser::Error::custom)?
            .serialize(serializer)
    }
}

/// A material's id, as a number.
pub(super) struct MaterialNumber(pub(super) MaterialId);

impl<'de> Deserialize<'de> for MaterialNumber {
    /// Takes `4.0` too, which is how programs that have only floats write 4.
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let number = f64::deserialize(deserializer)?;
        let id = MaterialId::new(number as u16).ok().filter(|id| f64::from(id.get()) == number);
        id.map(Self).ok_or_else(|| {
            D::Error::custom(format!("material {number} is not a whole number from 0 to 32766"))
        })
    }
}

impl Serialize for MaterialNumber {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_u16(self.0.get())
    }
}
