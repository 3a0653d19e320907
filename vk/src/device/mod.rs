//! Raw Vulkan, behind objects that own their handles. Nothing here knows about voxels.

#![expect(unsafe_code, reason = "every call to Vulkan is unsafe")]

mod adapter;
mod buffer;
mod host;
mod instance;
mod loader;
mod logical;
mod owned;
mod pipeline;
mod queue;
mod recorder;
mod statistics;
mod transfers;
mod validation;
#[cfg(feature = "window")]
pub(crate) mod window;

pub(crate) use buffer::{Buffer, BufferUsage};
pub use host::HostDevice;
pub(crate) use logical::Device;
pub(crate) use pipeline::{Pipeline, PipelineSource};
pub(crate) use queue::{Queue, Report};
pub(crate) use recorder::{Recorder, Workgroups};
pub(crate) use statistics::Compiler;
pub(crate) use transfers::Transfers;
pub use validation::ValidationLog;
