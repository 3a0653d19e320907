//! The world file. `docs/format.md` gives every byte.
//!
//! ```text
//! │ head slot │ head slot │ block │ block │ block │ ...
//! ```
//!
//! A commit appends blocks, syncs, overwrites the older slot, and syncs again. A block is never
//! rewritten, so whatever a crash interrupts, one slot still names a whole commit.

mod appender;
mod check;
mod disk;
mod head;
mod lock;
mod record;
mod source;
mod world_file;
mod writer;

#[cfg(test)]
pub(crate) use disk::Disk;
pub use disk::sync_folder;
pub(crate) use disk::{System, Volume};
pub(crate) use head::FORMAT_VERSION;
pub use record::{Contents, Record};
pub(crate) use world_file::{Access, Sections, WorldFile};
