//! What one frame leaves for the next.

use glam::UVec2;

use super::{accumulator::Accumulator, features::Features, history::FrameView};
use crate::target::FrameFormat;

#[derive(Default)]
pub(super) struct FrameState {
    /// The features of the last frame whose kernels were ready.
    pub(super) last_ready: Option<Features>,
    /// Whether the scene has smooth ground, and the kernels in use do not know it yet.
    pub(super) awaits_smooth: bool,
    /// Whether the last frame's history has the frame's own size.
    pub(super) is_unscaled: bool,
    pub(super) held: Held,
}

/// What the buffers hold. Until a frame has been submitted, all of it counts as lost.
#[derive(Default)]
pub(super) struct Held {
    pub(super) accumulator: Option<Accumulator>,
    pub(super) history: Option<History>,
    /// The format of what the frame's buffers hold.
    pub(super) shown: Option<FrameFormat>,
    /// Whether that came from the history, and the film has yet to take its place.
    pub(super) shows_history: bool,
}

/// The last frame, and what the device has of it.
pub(super) struct History {
    pub(super) view: FrameView,
    /// The size of its history of colour. `None` if it was drawn from nothing, and has no histories.
    pub(super) colors_size: Option<UVec2>,
    /// The frames since it was begun.
    pub(super) frames: u32,
}

impl FrameState {
    /// A still is about to use the film's buffers.
    pub(super) fn lose_film(&mut self) {
        self.held = Held { shown: self.held.shown, ..Held::default() };
    }
}
