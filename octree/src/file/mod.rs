//! The world file: append-only, with commits made atomic by shadow paging (Lorie, "Physical
//! Integrity in a Large Segmented Database", 1977). `docs/format.md` gives every byte.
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
mod head;
mod lock;
mod mapped_file;
mod record;
mod staged_file;
mod temporary;
mod world_file;
mod writer;

#[cfg(feature = "conformance")]
pub(crate) use attributes::LostAttribute;
pub use attributes::copy_attributes;
#[cfg(feature = "conformance")]
pub(crate) use disk::BackingFile;
pub(crate) use disk::{FileSystem, OsFileSystem};
pub use disk::{is_sync_refused, sync_folder};
pub(crate) use head::FORMAT_VERSION;
pub use record::{Contents, Record};
pub use temporary::{Temporary, remove_temporary_files, uninterrupted};
pub(crate) use world_file::{Access, Sections, WorldFile};
