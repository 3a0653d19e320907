//! A command's keys as a JSON object, with its `op` beside them or without.
//!
//! Serde's own tagged enums first copy the object into a tree of values, in which a position at 2^59
//! would be rounded to a float. So the `op` is found by a pass of its own, and skipped by the second.

use std::borrow::Cow;
use std::fmt;
use std::marker::PhantomData;

use serde::de::value::{CowStrDeserializer, MapAccessDeserializer};
use serde::de::{DeserializeSeed, IgnoredAny, MapAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize};

use crate::error::{Error, Result};

const OP_KEY: &str = "op";

/// Whether an object names its own op.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Framing {
    /// A line of commands, which has an `op`.
    Line,
    /// An item of a document, whose list gives its op.
    Item,
}

impl Framing {
    pub(super) fn encode<T: Serialize>(self, op: &str, keys: &T) -> Result<String> {
        #[derive(Serialize)]
        struct Object<'a, T> {
            #[serde(skip_serializing_if = "Option::is_none")]
            op: Option<&'a str>,
            #[serde(flatten)]
            keys: &'a T,
        }
        let op = (self == Self::Line).then_some(op);
        serde_json::to_string(&Object { op, keys }).map_err(invalid)
    }
}

/// The text of one object.
#[derive(Clone, Copy)]
pub(super) struct ObjectText<'a> {
    pub(super) text: &'a str,
    pub(super) framing: Framing,
}

impl<'a> ObjectText<'a> {
    /// Reads every key but the `op` of a line.
    pub(super) fn decode<T: Deserialize<'a>>(self) -> Result<T> {
        let mut input = serde_json::Deserializer::from_str(self.text.trim_end());
        let visitor = KeysVisitor { framing: self.framing, keys: PhantomData };
        let keys = input.deserialize_map(visitor).map_err(invalid)?;
        input.end().map(|()| keys).map_err(invalid)
    }
}

/// The `op` of a line.
pub(super) fn op_of(line: &str) -> Result<Cow<'_, str>> {
    #[derive(Deserialize)]
    struct Tagged<'a> {
        #[serde(borrow)]
        op: Cow<'a, str>,
    }
    if !line.trim_start().starts_with('{') {
        let problem = r#"each line must be one whole JSON object, such as {"op": "set", ...}"#;
        return Err(Error::InvalidCommand(problem.into()));
    }
    serde_json::from_str(line.trim_end()).map(|Tagged { op }| op).map_err(invalid)
}

fn invalid(error: serde_json::Error) -> Error {
    // The text is one line, whose number only the caller knows.
    Error::InvalidCommand(error.to_string().replace(" at line 1 column ", " at column "))
}

struct KeysVisitor<T> {
    framing: Framing,
    keys: PhantomData<T>,
}

impl<'de, T: Deserialize<'de>> Visitor<'de> for KeysVisitor<T> {
    type Value = T;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object with keys")
    }

    fn visit_map<A: MapAccess<'de>>(self, entries: A) -> Result<T, A::Error> {
        T::deserialize(MapAccessDeserializer::new(WithoutOp { entries, framing: self.framing }))
    }
}

/// The entries of an object, less the `op` of a line.
struct WithoutOp<A> {
    entries: A,
    framing: Framing,
}

impl<'de, A: MapAccess<'de>> MapAccess<'de> for WithoutOp<A> {
    type Error = A::Error;

    fn next_key_seed<K: DeserializeSeed<'de>>(
        &mut self,
        seed: K,
    ) -> Result<Option<K::Value>, A::Error> {
        // A bare `Cow` would always be copied.
        #[derive(Deserialize)]
        struct Name<'a>(#[serde(borrow)] Cow<'a, str>);

        while let Some(Name(name)) = self.entries.next_key()? {
            if self.framing == Framing::Item || name != OP_KEY {
                return seed.deserialize(CowStrDeserializer::new(name)).map(Some);
            }
            self.entries.next_value::<IgnoredAny>()?;
        }
        Ok(None)
    }

    fn next_value_seed<V: DeserializeSeed<'de>>(&mut self, seed: V) -> Result<V::Value, A::Error> {
        self.entries.next_value_seed(seed)
    }
}
