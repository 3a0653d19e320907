//! The features that kernels are specialised for.

/// A boolean specialisation constant, off by default. Its discriminant is its id.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Switch {
    /// Add each traversal's steps and loads to the [counters](crate::layout::Counters).
    Count,
    /// Have [`Trace`](crate::Kernel::Trace) write distances only, and no surfaces.
    DepthOnly,
    /// There is just one window, as in most scenes, so every invocation reads the same.
    OneWindow,
    /// The tree has smooth ground. Without this, kernels know only blocks.
    Smooth,
    /// The scene has figures.
    Figures,
    /// Some material has a hint. Without this all are matt, and only their colours are read.
    Hints,
    /// [`Shade`](crate::Kernel::Shade) takes pixels that have surfaces, and not those of sky.
    Surfaces,
    /// With [`Switch::Surfaces`], `Shade` takes the pixels that have water, glass or metal.
    /// [`Extend`](crate::Kernel::Extend) takes their rays.
    Layers,
    /// The quality is low: sixteen pixels share a probe, and reflections have no shadows.
    LowQuality,
    /// The quality is high: rough metal blurs.
    HighQuality,
    /// Some material is made of blocks. It needs [`Switch::Hints`].
    Blocks,
    /// Traversal has no `precise` arithmetic, which SPIRV-Cross turns into unoptimised calls in Metal.
    Imprecise,
    /// [`Scale`](crate::Kernel::Scale) keeps a share of what the frame has shown.
    Fades,
    /// Have [`Trace`](crate::Kernel::Trace) write the steps of each ray in place of its distance.
    Steps,
    /// There are lamps or lights to aim rays at.
    Lamps,
}

impl Switch {
    /// Every switch, in order.
    pub const ALL: [Self; 15] = [
        Self::Count,
        Self::DepthOnly,
        Self::OneWindow,
        Self::Smooth,
        Self::Figures,
        Self::Hints,
        Self::Surfaces,
        Self::Layers,
        Self::LowQuality,
        Self::HighQuality,
        Self::Blocks,
        Self::Imprecise,
        Self::Fades,
        Self::Steps,
        Self::Lamps,
    ];
}
