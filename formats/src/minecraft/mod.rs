//! Minecraft: Java Edition's worlds and schematics, from 1.13 on.
//!
//! Every format here is NBT, a tree of named values, and stores a box of blocks as a palette of
//! *block states* with an index for each block. Minecraft's axes are Budwood's: Y is up, and north is -Z.
//!
//! | Step | Modules |
//! |---|---|
//! | Bytes to values | `folder`, `region`, `nbt` |
//! | Values to boxes of states | `column`, `sponge`, `litematic`, into an `array` |
//! | A state to a block of Budwood's | `forms` for its shape, `families` and `textures` or a `resource_pack` for its look |
//! | Blocks into a world | `library`, `anvil`, `schematics` |
//! | A world to a schematic | `export`, `substitutes` |

mod anvil;
mod array;
mod column;
mod export;
mod families;
mod folder;
mod forms;
mod library;
mod litematic;
mod nbt;
mod region;
mod resource_pack;
mod schematics;
mod sponge;
mod state;
mod substitutes;
mod textures;

pub(crate) use self::anvil::import as import_regions;
pub(crate) use self::export::export;
pub(crate) use self::schematics::import as import_schematic;
