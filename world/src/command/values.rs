//! Positions and ids as JSON.
//!
//! Positions are read from their text and never pass through a float, so they are exact at any size.

use budwood_octree::{MaterialId, Point};
use glam::{DVec3, I64Vec3};
use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::value::RawValue;

use crate::error::{Error, Result};

#[derive(Clone, Copy, Default)]
pub(super) struct Position(pub(super) Point);

impl Position {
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

pub(super) struct Id(pub(super) MaterialId);

impl<'de> Deserialize<'de> for Id {
    /// Takes `4.0` too, which is how programs that have only floats write 4.
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let number = f64::deserialize(deserializer)?;
        let id = MaterialId::new(number as u16).ok().filter(|id| f64::from(id.get()) == number);
        id.map(Self).ok_or_else(|| {
            D::Error::custom(format!("material {number} is not a whole number from 0 to 32766"))
        })
    }
}

impl Serialize for Id {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_u16(self.0.get())
    }
}
