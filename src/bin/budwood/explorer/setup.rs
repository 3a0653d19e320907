//! How the window is set up.

use std::time::Duration;

use budwood::glam::UVec2;

use crate::backend::Backend;

#[derive(Clone, Copy)]
pub(crate) struct Setup {
    pub(crate) size: UVec2,
    pub(crate) backend: Backend,
    /// Fly by itself for this long, print the figures, and quit.
    pub(crate) benchmark: Option<Duration>,
}
