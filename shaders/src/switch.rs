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
    Layers,
    /// The quality is low: no rays for ambient light, and no shadows in reflections.
    LowQuality,
    /// The quality is high: light makes true bounces.
    Bounces,
    /// Some material is made of blocks. It needs [`Switch::Hints`].
    Blocks,
    /// Traversal has no `precise` arithmetic, which SPIRV-Cross turns into unoptimised calls in Metal.
    Imprecise,
    /// [`Scale`](crate::Kernel::Scale) keeps a share of what the frame has shown.
    Fades,
    /// Have [`Trace`](crate::Kernel::Trace) write the steps of each ray in place of its distance.
    Steps,
}

impl Switch {
    /// Every switch, in order.
    pub const ALL: [Self; 14] = [
        Self::Count,
        Self::DepthOnly,
        Self::OneWindow,
        Self::Smooth,
        Self::Figures,
        Self::Hints,
        Self::Surfaces,
        Self::Layers,
        Self::LowQuality,
        Self::Bounces,
        Self::Blocks,
        Self::Imprecise,
        Self::Fades,
        Self::Steps,
    ];
}
