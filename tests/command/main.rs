//! The `budwood` command, end to end, as a user runs it.

#![cfg(test)]

mod damage;
mod durability;
mod editing;
mod files;
mod folder;
mod history;
mod manners;
mod merging;
mod meshes;
mod placing;
mod rendering;
mod samples;
mod sites;
mod smooth;
