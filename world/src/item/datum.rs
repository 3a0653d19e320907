//! Values that a game keeps on voxels.

use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

use glam::I64Vec3;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use crate::error::{Error, Result};

/// One value on one voxel.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Datum {
    /// The voxel.
    pub at: I64Vec3,
    /// The value's name among those of its voxel.
    pub key: String,
    /// The value.
    pub value: Json,
}

/// Any JSON value, as text without spacing. Numbers keep every digit, and keys their order.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Json(Arc<str>);

impl Json {
    /// The longest text that a value may have.
    pub const MAX_BYTES: usize = 1 << 16;

    /// The JSON of anything that Serde can write.
    pub fn of(value: &(impl Serialize + ?Sized)) -> Result<Self> {
        Self::compact(&serde_json::to_string(value).map_err(invalid)?)
    }

    /// Reads it as a type of the program's.
    pub fn to<'a, T: Deserialize<'a>>(&'a self) -> Result<T> {
        serde_json::from_str(&self.0).map_err(invalid)
    }

    /// The text.
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// Takes valid JSON. A detour by way of `serde_json::Value` would round its long numbers.
    pub(crate) fn compact(text: &str) -> Result<Self> {
        let mut is_quoted = false;
        let mut is_escaped = false;
        let mut text = text.to_owned();
        text.retain(|character| {
            is_quoted ^= character == '"' && !is_escaped;
            is_escaped = character == '\\' && !is_escaped;
            is_quoted || !character.is_ascii_whitespace()
        });
        match text.len() {
            ..=Self::MAX_BYTES => Ok(Self(text.into())),
            bytes => Err(Error::DataTooLarge { bytes }),
        }
    }
}

impl FromStr for Json {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        Self::compact(serde_json::from_str::<&RawValue>(text).map_err(invalid)?.get())
    }
}

impl fmt::Display for Json {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

fn invalid(error: serde_json::Error) -> Error {
    Error::InvalidData(error.to_string())
}
