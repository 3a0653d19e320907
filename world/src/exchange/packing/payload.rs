//! What a pack holds.

use super::difference::Difference;
use crate::document::Content;
use crate::generate::Provenance;

/// A pack that has been read into a store.
pub(crate) struct Unpacked {
    pub(crate) generator: Option<Provenance>,
    pub(crate) payload: Payload,
}

/// A whole document, or the changes to one.
pub(crate) enum Payload {
    Content(Content),
    Difference(Difference),
}
