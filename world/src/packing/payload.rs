//! What a pack holds.

use super::difference::Difference;
use crate::document::Content;
use crate::generate::Provenance;

pub(crate) struct Unpacked {
    pub(crate) generator: Option<Provenance>,
    pub(crate) payload: Payload,
}

pub(crate) enum Payload {
    Content(Content),
    Difference(Difference),
}
