//! How a renderer is set up.

use std::env;

/// The most rays in a batch. It keeps every buffer and dispatch within what all devices allow.
const MAX_BATCH_RAYS: u32 = 1 << 20;

/// The settings of a [`Renderer`](crate::Renderer).
///
/// ```
/// use budwood_vk::{Renderer, RendererOptions};
///
/// let renderer = Renderer::with_options(RendererOptions::default().with_memory_budget(64 << 20))?;
/// # Ok::<(), budwood_vk::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct RendererOptions {
    pub(crate) validation: bool,
    pub(crate) memory_budget: u64,
    pub(crate) batch_rays: u32,
    pub(crate) beams: bool,
    pub(crate) count_work: bool,
    pub(crate) background_compiles: bool,
    pub(crate) history: bool,
    #[cfg(feature = "window")]
    pub(crate) vsync: bool,
}

impl Default for RendererOptions {
    fn default() -> Self {
        Self {
            validation: env::var_os("BUDWOOD_VALIDATE").is_some_and(|value| value == "1"),
            memory_budget: 1 << 30,
            batch_rays: MAX_BATCH_RAYS,
            beams: true,
            count_work: false,
            background_compiles: false,
            history: true,
            #[cfg(feature = "window")]
            vsync: true,
        }
    }
}

impl RendererOptions {
    /// Turns on Vulkan's validation layer, with its checks of synchronization. What it finds goes
    /// to the [`ValidationLog`](crate::ValidationLog). By default it is on if the environment has
    /// `BUDWOOD_VALIDATE=1`.
    pub fn with_validation(self, on: bool) -> Self {
        Self { validation: on, ..self }
    }

    /// The most bytes that the device's copy of the tree may take: by default 1 GiB, and never more
    /// than the device allows. Level of detail is lowered to keep within it.
    pub fn with_memory_budget(self, bytes: u64) -> Self {
        Self { memory_budget: bytes, ..self }
    }

    /// About how many pixels or rays go into one submission: 2^20, which is also the most. Lower
    /// it if a slow device's watchdog objects. It changes no result.
    pub fn with_batch_rays(self, rays: u32) -> Self {
        Self { batch_rays: rays.clamp(1, MAX_BATCH_RAYS), ..self }
    }

    /// Whether camera rays skip the empty space that a coarse first pass finds, as they do by
    /// default. It changes no result.
    pub fn with_beams(self, on: bool) -> Self {
        Self { beams: on, ..self }
    }

    /// Whether [frames](crate::Renderer::record) go on while another thread compiles the kernels
    /// that they need, as for a new quality or a scene's first smooth ground or figure. They are then
    /// drawn as the last ones were, or are plain sky if there were none, and have no
    /// [samples](crate::Stats::samples). By default they wait, which on lavapipe takes seconds.
    pub fn with_background_compiles(self, on: bool) -> Self {
        Self { background_compiles: on, ..self }
    }

    /// Whether a [frame](crate::Renderer::record) in motion draws on those before it, as it does by
    /// default at every quality but the lowest. Without that it is a picture of one sample.
    pub fn with_history(self, on: bool) -> Self {
        Self { history: on, ..self }
    }

    /// Whether a [`Presenter`](crate::Presenter) waits for the display, as it does by default.
    /// Otherwise it shows each frame as soon as it can, where the window allows that.
    #[cfg(feature = "window")]
    pub fn with_vsync(self, on: bool) -> Self {
        Self { vsync: on, ..self }
    }

    /// Whether to count [steps](crate::Stats::steps) and [loads](crate::Stats::loads), which costs
    /// some time.
    pub fn with_count_work(self, on: bool) -> Self {
        Self { count_work: on, ..self }
    }
}
