//! Block states: a block's name with its properties, such as `minecraft:oak_log[axis=x]`.

use std::collections::BTreeMap;
use std::fmt;

use serde::de::value::MapAccessDeserializer;
use serde::de::{self, Deserialize, Deserializer, MapAccess, Visitor};

use crate::text::quote;

const GAME: &str = "minecraft";
const MAX_BYTES: usize = 1024;

/// The text of a state, with its namespace, and with its properties in order. So equal states have equal text.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct BlockState(String);

impl BlockState {
    /// Reads `name[key=value,...]`, in which the namespace and the brackets are optional.
    pub(super) fn parse(text: &str) -> Result<Self, String> {
        let malformed = || format!("{} is no block state", quote(text.as_bytes()));
        let (name, rest) = text.split_once('[').unwrap_or((text, "]"));
        let pairs =
            rest.strip_suffix(']').filter(|_| text.len() <= MAX_BYTES).ok_or_else(malformed)?;
        let pairs =
            pairs.split(',').filter(|pair| !pair.is_empty()).map(|pair| pair.split_once('='));
        let properties: BTreeMap<_, _> = pairs.collect::<Option<_>>().ok_or_else(malformed)?;
        Self::new(name, properties)
    }

    /// The properties must be in order.
    fn new<'a>(
        name: &str,
        properties: impl IntoIterator<Item = (&'a str, &'a str)>,
    ) -> Result<Self, String> {
        let is_word =
            |word: &str| word.bytes().all(|it| it.is_ascii_graphic() && !b"[]=,".contains(&it));
        let mut is_valid = !name.is_empty() && is_word(name);
        let mut text = if name.contains(':') { name.to_owned() } else { format!("{GAME}:{name}") };
        let mut separator = "[";
        for (key, value) in properties {
            is_valid &= is_word(key) && is_word(value);
            text.extend([separator, key, "=", value]);
            separator = ",";
        }
        text.extend((separator == ",").then_some(']'));
        match is_valid && text.len() <= MAX_BYTES {
            true => Ok(Self(text)),
            false => Err(format!("{} is no block state", quote(text.as_bytes()))),
        }
    }

    /// One of the game's own blocks, in its default state.
    pub(super) fn of_game(name: &str) -> Self {
        Self(format!("{GAME}:{name}"))
    }

    pub(super) fn as_str(&self) -> &str {
        &self.0
    }

    /// Its name with its namespace, such as `minecraft:oak_log`.
    pub(super) fn name(&self) -> &str {
        self.0.split_once('[').map_or(&self.0, |(name, _)| name)
    }

    pub(super) fn namespace(&self) -> &str {
        self.name().split_once(':').map_or(GAME, |(namespace, _)| namespace)
    }

    /// Its name within its namespace, such as `oak_log`.
    pub(super) fn path(&self) -> &str {
        self.name().split_once(':').map_or(self.name(), |(_, path)| path)
    }

    pub(super) fn is_modded(&self) -> bool {
        self.namespace() != GAME
    }

    pub(super) fn is_air(&self) -> bool {
        !self.is_modded() && matches!(self.path(), "air" | "cave_air" | "void_air")
    }

    pub(super) fn properties(&self) -> impl Iterator<Item = (&str, &str)> {
        let pairs = self.0[self.name().len()..].trim_matches(['[', ']']);
        pairs.split(',').filter_map(|pair| pair.split_once('='))
    }

    /// A property's value. One that a file leaves out has the block's default.
    pub(super) fn get(&self, key: &str) -> Option<&str> {
        self.properties().find(|&(it, _)| it == key).map(|(_, value)| value)
    }

    /// The same block with other properties, unless those are not well formed.
    pub(super) fn with(&self, properties: BTreeMap<&str, &str>) -> Self {
        Self::new(self.name(), properties).unwrap_or_else(|_| self.clone())
    }

    /// Whether its name has one of these phrases as whole words. Spaces part the phrases.
    pub(super) fn has_any(&self, phrases: &str) -> bool {
        let words = format!("_{}_", self.path());
        phrases.split(' ').any(|phrase| words.contains(&format!("_{phrase}_")))
    }

    /// Whether its name ends in one of these phrases.
    pub(super) fn ends_in(&self, phrases: &str) -> bool {
        let is_word_start = |before: &str| before.is_empty() || before.ends_with('_');
        phrases.split(' ').any(|phrase| self.path().strip_suffix(phrase).is_some_and(is_word_start))
    }
}

/// An entry of a palette as a compound. From Minecraft 26.3 on the keys are in lower case, and a default
/// state is a bare string, which a list of compounds holds under an empty key.
#[derive(serde::Deserialize)]
struct Entry<'a> {
    #[serde(rename = "Name", alias = "id", alias = "")]
    name: &'a str,
    #[serde(rename = "Properties", alias = "properties", default, borrow)]
    properties: BTreeMap<&'a str, &'a str>,
}

impl<'de> Deserialize<'de> for BlockState {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(StateVisitor)
    }
}

struct StateVisitor;

impl<'de> Visitor<'de> for StateVisitor {
    type Value = BlockState;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a block state")
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<BlockState, E> {
        BlockState::parse(text).map_err(E::custom)
    }

    fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<BlockState, A::Error> {
        let Entry { name, properties } = Entry::deserialize(MapAccessDeserializer::new(map))?;
        BlockState::new(name, properties).map_err(de::Error::custom)
    }
}
