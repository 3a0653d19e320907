//! The `op` that tells one line from another.

use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};

#[derive(Deserialize)]
#[serde(expecting = "a JSON object with an \"op\"")]
struct Tagged {
    op: Op,
}

#[derive(PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Op {
    Set,
    Fill,
    Paint,
    Blockset,
    RemoveBlockset,
    Block,
    RemoveBlock,
    Group,
    RemoveGroup,
    Material,
    Restyle,
    Replace,
    Allocate,
    Entity,
    Instance,
    RemoveInstance,
    Site,
    RemoveSite,
    Layer,
    RemoveLayer,
    CloneLayer,
    MergeLayer,
    OnLayer,
    ObjectLayer,
    RemoveObjectLayer,
    Object,
    RemoveObject,
    Template,
    SaveTemplate,
    PlaceTemplate,
    RemoveTemplate,
    Units,
    Patch,
    Loaded,
}

impl Op {
    /// That of a line.
    pub(super) fn of(text: &str) -> Result<Self> {
        if !text.trim_start().starts_with('{') {
            let problem = r#"each line must be one whole JSON object, such as {"op": "set", ...}"#;
            return Err(Error::InvalidCommand(problem.into()));
        }
        parse(text).map(|Tagged { op }| op)
    }
}

pub(super) fn parse<'a, T: Deserialize<'a>>(text: &'a str) -> Result<T> {
    // The text is one line, whose number only the caller knows.
    let invalid = |error: serde_json::Error| {
        Error::InvalidCommand(error.to_string().replace(" at line 1 column ", " at column "))
    };
    serde_json::from_str(text.trim_end()).map_err(invalid)
}
