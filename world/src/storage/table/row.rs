//! What a table holds.

use super::pages::Key;
use crate::error::Result;

/// A value that knows its own key, and its bytes in the world file.
pub(crate) trait Row: Clone + PartialEq + Send + Sync + 'static {
    fn key(&self) -> Key;

    fn encode(&self) -> Result<Vec<u8>>;

    /// Checks all that can be told from the row alone, since a file is not trusted.
    fn decode(bytes: &[u8]) -> Result<Self>;
}

/// Keys that are in the order of their numbers.
pub(crate) fn number_key(number: u64) -> Key {
    Key::from_slice(&number.to_be_bytes())
}

/// The key of a name within another. With an empty `inner` it is what all of those keys start with,
/// and no others: UTF-8 never has the byte that parts the two.
pub(crate) fn nested_key(outer: &str, inner: &str) -> Key {
    [outer.as_bytes(), &[0xFF], inner.as_bytes()].concat().into()
}
