//! The rows of the catalog's tables. In the file most are the line of the command that makes them.

use std::sync::Arc;

use super::asset::Asset;
use crate::command::{Command, from_line};
use crate::entity::Entity;
use crate::error::{Error, Result};
use crate::id::InstanceId;
use crate::instance::Instance;
use crate::item::{Object, ObjectLayer};
use crate::palette::{Range, run};
use crate::storage::table::{Key, Row, nested_key, number_key};

/// An object, under the name of its layer and its own.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct ObjectRow {
    pub(crate) layer: String,
    pub(crate) name: String,
    pub(crate) object: Object,
}

/// A row that is saved as its command.
pub(super) trait CommandRow: Clone + PartialEq + Send + Sync + 'static {
    fn key(&self) -> Key;

    fn command(&self) -> Command;

    /// `None` if the command is of another kind, or makes no sense.
    fn of(command: Command) -> Option<Self>;
}

impl<L: CommandRow> Row for L {
    fn key(&self) -> Key {
        CommandRow::key(self)
    }

    fn encode(&self) -> Result<Vec<u8>> {
        Ok(self.command().to_string().into())
    }

    fn decode(bytes: &[u8]) -> Result<Self> {
        let invalid = || Error::InvalidCommand("a row is invalid, or in the wrong table".into());
        L::of(from_line(bytes)?).ok_or_else(invalid)
    }
}

impl CommandRow for (InstanceId, Instance) {
    fn key(&self) -> Key {
        number_key(self.0.0)
    }

    fn command(&self) -> Command {
        Command::Instance { id: self.0, instance: self.1.clone() }
    }

    fn of(command: Command) -> Option<Self> {
        let Command::Instance { id, instance } = command else { return None };
        (id.0 < InstanceId::LIMIT && instance.transform.validate().is_ok())
            .then_some((id, instance))
    }
}

impl CommandRow for (String, ObjectLayer) {
    fn key(&self) -> Key {
        self.0.as_bytes().into()
    }

    fn command(&self) -> Command {
        Command::ObjectLayer { name: self.0.clone(), layer: self.1.clone() }
    }

    fn of(command: Command) -> Option<Self> {
        let Command::ObjectLayer { name, layer } = command else { return None };
        Some((name, layer))
    }
}

impl CommandRow for ObjectRow {
    fn key(&self) -> Key {
        nested_key(&self.layer, &self.name)
    }

    fn command(&self) -> Command {
        let Self { layer, name, object } = self.clone();
        Command::Object { layer, name, object }
    }

    fn of(command: Command) -> Option<Self> {
        let Command::Object { layer, name, object } = command else { return None };
        object.validate().is_ok().then_some(Self { layer, name, object })
    }
}

impl CommandRow for Range {
    fn key(&self) -> Key {
        self.key.as_bytes().into()
    }

    fn command(&self) -> Command {
        let Self { key, base, roles } = self.clone();
        Command::Allocate { key, base, roles }
    }

    fn of(command: Command) -> Option<Self> {
        let Command::Allocate { key, base, roles } = command else { return None };
        run(base, roles.len()).is_ok().then_some(Self { key, base, roles })
    }
}

/// Entities and templates are large, so they are saved as their bytes and not in Base64.
impl Row for Arc<Entity> {
    fn key(&self) -> Key {
        self.id.as_bytes().into()
    }

    fn encode(&self) -> Result<Vec<u8>> {
        self.to_bytes()
    }

    fn decode(bytes: &[u8]) -> Result<Self> {
        Entity::from_bytes(bytes).map(Arc::new)
    }
}

impl Row for Asset {
    fn key(&self) -> Key {
        match self {
            Self::Material(id) => [b"m", &id.to_be_bytes()[..]].concat().into(),
            Self::Range(key) => [b"r", key.as_bytes()].concat().into(),
            Self::Entity(id) => [b"e", id.as_bytes()].concat().into(),
        }
    }

    fn encode(&self) -> Result<Vec<u8>> {
        serde_json::to_vec(self).map_err(|error| Error::malformed("catalog", error))
    }

    fn decode(bytes: &[u8]) -> Result<Self> {
        serde_json::from_slice(bytes).map_err(|error| Error::InvalidCommand(error.to_string()))
    }
}
