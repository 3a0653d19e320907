//! Where the materials that peers have claimed were put.
//!
//! This is part of the state that peers agree on: one who joins late must read the commands that are still on
//! their way as the others do. So files and packs of content keep it, but no command or step changes it alone.

use budwood_octree::MaterialId;

use crate::error::{Error, Result};
use crate::storage::table::{Key, Row, number_key};

/// The slot that the claims with one ticket stand for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Ticket {
    pub(crate) number: u64,
    pub(crate) slot: MaterialId,
}

impl Ticket {
    /// The length of its row.
    pub(crate) const BYTES: usize = 10;
}

impl Row for Ticket {
    fn key(&self) -> Key {
        number_key(self.number)
    }

    fn encode(&self) -> Result<Vec<u8>> {
        Ok([&self.number.to_le_bytes()[..], &self.slot.get().to_le_bytes()].concat())
    }

    fn decode(bytes: &[u8]) -> Result<Self> {
        let Some((&number, &[low, high])) = bytes.split_first_chunk() else {
            return Err(Error::InvalidCommand("a ticket has the wrong length".into()));
        };
        let slot = MaterialId::new(u16::from_le_bytes([low, high]))?;
        Ok(Self { number: u64::from_le_bytes(number), slot })
    }
}
