//! Other people's files, read into and written from Budwood worlds.
//!
//! [`Import`] adds a file's voxels to a world, and [`Export`] writes a world out. Both choose the
//! format by the file's extension, in any letter case.
//!
//! | Extension | Holds |
//! |---|---|
//! | `.vox` | A MagicaVoxel scene: colours, metal, glass and emission |
//! | `.npy` | A 3-D NumPy array of material ids, `[x][y][z]` |
//! | `.budpack` | A compressed world, region or difference |
//!
//! ```
//! use budwood_formats::{Export, Import};
//! use budwood_octree::MaterialId;
//! use budwood_world::World;
//!
//! # let folder = tempfile::tempdir()?;
//! # let path = folder.path().join("pebble.vox");
//! let mut world = World::new();
//! let mut edit = world.edit()?;
//! edit.set([1, 2, 3], MaterialId::new(4)?)?;
//! edit.finish()?;
//!
//! Export::new(&path).write(&mut world)?;
//! Import::new(&path).at([100, 0, 0]).add_to(&mut world)?;
//! assert_eq!(world.get([101, 2, 3])?.get(), 4);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! A failure changes nothing: an import is one edit, and an output takes its name only once it is
//! whole.

mod error;
mod export;
mod format;
mod import;
mod npy;
mod output;
mod pack;
mod picture;
mod progress;
mod vox;

pub use error::{Cause, Error};
pub use export::Export;
pub use format::Format;
pub use import::Import;
pub use pack::read_pack;
pub use picture::{save_picture, save_picture_and_depth};
