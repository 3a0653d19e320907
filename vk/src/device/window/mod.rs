//! Getting images from a window, and handing them back.

mod canvas;
mod frame_loop;
mod surface;
mod swapchain;

pub use canvas::Canvas;
pub(crate) use frame_loop::FrameLoop;
