//! Getting images from a window, and handing them back.

mod canvas;
mod chain;
mod surface;
mod swapchain;

pub use canvas::Canvas;
pub(crate) use chain::Chain;
