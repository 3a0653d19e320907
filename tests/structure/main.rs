//! The shape of the project itself: its crates, its modules, its source and its manual.

#![cfg(test)]

mod bindings;
mod layering;
mod manual;
mod modules;
