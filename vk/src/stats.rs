//! What a call cost.

/// The statistics of a [`Renderer`](crate::Renderer)'s last call.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Stats {
    /// The device's time for tracing, shading and scaling, in milliseconds, from its own timestamps.
    /// Building, uploading and reading back are not in it.
    pub frame_ms: f64,
    /// The size of the device's copy of the tree: what the memory budget limits.
    pub gpu_bytes: u64,
    /// The size of all the renderer's buffers: the tree with its room to grow, and those of a batch.
    pub allocated_bytes: u64,
    /// The bytes of tree, models and palette that were sent to the device.
    pub uploaded_bytes: u64,
    /// The bytes that place the figures, if they had to be written: 112 a figure.
    pub figure_bytes: u64,
    /// How many times detail was halved to meet the budget: cells are up to `2^n` pixels wide.
    pub detail_halvings: u8,
    /// The samples that each pixel of the picture or frame has. It is 0 while a frame's detail or
    /// kernels are still to come.
    pub samples: u32,
    /// The pixels or rays that were traced.
    pub rays: u64,
    /// The rays that left their surfaces: for shadows, mirrors, water and glass, and ambient light.
    pub secondary_rays: u64,
    /// The empty cells that they crossed and the boxes that they tested, with their beams, shadow rays and probes.
    /// It is 0 unless [counted](crate::RendererOptions::with_count_work).
    pub steps: u64,
    /// The 16-byte entries of the tree that those read, if counted.
    pub loads: u64,
    /// The typical luminance of the pixels that were traced, before exposure: about 0.2 on a clear day. An
    /// eye that adapts to the dark sets the next frame's exposure by it.
    pub brightness: Option<f32>,
}

/// The device's time for all the runs of one kernel, from [`Renderer::pass_times`](crate::Renderer::pass_times).
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct PassTime {
    /// The kernel's name. Any release may change these.
    pub name: &'static str,
    /// Its time, in milliseconds.
    pub ms: f64,
}
