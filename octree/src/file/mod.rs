//! The world file. `docs/format.md` gives every byte.
//!
//! ```text
//! │ head slot │ head slot │ block │ block │ block │ ...
//! ```
//!
//! A commit appends blocks, syncs, overwrites the older slot, and syncs again. A block is never
//! rewritten, so whatever a crash interrupts, one slot still names a whole commit.

mod appender;
mod attributes;
mod check;
mod disk;
mod draft_file;
mod head;
mod lock;
mod record;
mod source;
mod temporary;
mod world_file;
mod writer;

#[cfg(feature = "conformance")]
pub(crate) use attributes::Loss;
pub use attributes::copy_attributes;
#[cfg(feature = "conformance")]
pub(crate) use disk::Disk;
pub(crate) use disk::{System, Volume};
pub use disk::{is_sync_refused, sync_folder};
pub(crate) use head::FORMAT_VERSION;
pub use record::{Contents, Record};
pub use temporary::{Temporary, remove_temporary_files, uninterrupted};
pub(crate) use world_file::{Access, Sections, WorldFile};
