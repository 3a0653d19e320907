//! The `budwood` command, end to end, as a user runs it.

#![cfg(test)]

mod bench;
mod blocks;
mod damage;
#[cfg(target_os = "linux")]
mod desktop;
mod durability;
mod editing;
#[cfg(target_os = "linux")]
mod exploring;
mod files;
mod flights;
mod folder;
mod history;
mod manners;
#[cfg(target_os = "linux")]
mod manual;
mod merging;
mod meshes;
mod names;
mod notes;
#[cfg(target_os = "linux")]
mod outputs;
#[path = "../../mesh/tests/mesh/overlaps.rs"]
mod overlaps;
mod placing;
mod rendering;
mod samples;
mod sites;
mod smooth;
mod staging;
mod terrain;
mod volumes;
