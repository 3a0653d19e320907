//! How the window is set up.

use std::time::Duration;

use budwood::glam::UVec2;

use crate::backend::Backend;

#[derive(Clone, Copy)]
pub(crate) struct WindowSetup {
    pub(crate) size: UVec2,
    pub(crate) backend: Backend,
    /// Whether frames wait for the display.
    pub(crate) has_vsync: bool,
    /// Fly by itself for this long, print the frame rate, and quit.
    pub(crate) benchmark: Option<Duration>,
}
