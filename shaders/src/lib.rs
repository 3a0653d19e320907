//! Budwood's GLSL, its SPIR-V, and the layouts that it shares with the host.
//!
//! This crate serves `budwood-vk`, and changes whenever that does: nothing here is a stable
//! interface. The SPIR-V is committed, so that building Budwood needs no shader compiler. After
//! changing anything in `glsl/` or [`layout`], run
//!
//! ```text
//! cargo run -p budwood-shaders --features shaderc --example compile
//! ```

mod binding;
mod constants;
mod kernel;
pub mod layout;
pub mod mirror;
pub mod source;
mod structures;
mod switch;

pub use binding::{Binding, Descriptor};
pub use kernel::{Kernel, Module};
pub use switch::Switch;
