//! Other people's files, read into and written from Budwood worlds.
//!
//! [`Import`] adds a file's voxels to a world, and [`Export`] writes a world out. Both choose the
//! format by the file's extension, in any letter case.
//!
//! | Extension | Holds |
//! |---|---|
//! | `.vox` | A MagicaVoxel scene: colours, metal, glass and emission |
//! | `.vdb` | OpenVDB's level sets and other grids; with the feature `openvdb` |
//! | `.schem` | A Sponge schematic of Minecraft's blocks; with the feature `minecraft` |
//! | `.litematic` `.mca`, a world's folder | Minecraft's blocks; in only, with the same feature |
//! | `.npy` | A 3-D NumPy array of material ids, `[x][y][z]` |
//! | `.npz` | Hermite data: material ids with their crossings. Or else signed distances. |
//! | `.glb` `.gltf` `.obj` `.stl` `.ply` | A mesh, with its colours |
//! | `.tif` | A heightmap, with its place on a map |
//! | `.png` `.asc` `.hgt` `.r16` `.raw`, 2-D `.npy` | A heightmap; in only |
//! | `.las` `.laz`, `.ply` with no faces | A cloud of points; in only |
//! | `.svg` `.geojson` | A cross-section; out only |
//! | `.binvox` | A grid of solid voxels; in only |
//! | `.json` | A whole document, as text that people can read and compare |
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

mod binvox;
mod blockset;
mod chunks;
mod combine;
mod data;
mod definitions;
mod destination;
mod error;
mod export;
mod folder;
mod format;
mod heights;
mod image;
mod import;
mod input;
mod instances;
mod json;
mod median_cut;
mod mesh;
#[cfg(feature = "minecraft")]
mod minecraft;
mod npy;
mod npz;
mod omissions;
mod output;
mod pack;
#[cfg(any(feature = "minecraft", feature = "openvdb"))]
mod pages;
mod picture;
mod probe;
mod progress;
mod references;
mod scalar;
mod section;
mod settings;
mod sites;
mod sources;
mod text;
mod up;
#[cfg(feature = "openvdb")]
mod vdb;
mod vox;
mod voxelize;

pub use blockset::read_blockset;
pub use data::Data;
pub use destination::drape;
pub use error::{Error, Problem};
pub use export::{Export, Exported};
pub use format::Format;
pub use heights::top_heights;
pub use import::Import;
pub use mesh::{MeshReport, Offset, Units, read_mesh};
pub use pack::read_pack;
pub use picture::{encode_png, save_picture, save_picture_and_depth};
pub use settings::{Encoding, Fill, Mode, Points};
pub use sites::{add_sites, read_sites};
pub use sources::Sources;
pub use up::Up;
#[cfg(feature = "openvdb")]
pub use vdb::{Grid, read_grids};

/// The result of anything here that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;
