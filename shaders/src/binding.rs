//! The buffers that kernels are given.

/// Declares the bindings, each with the way in which kernels see it.
macro_rules! bindings {
    ($($(#[$doc:meta])* $name:ident: $descriptor:ident,)*) => {
        /// A buffer that kernels read or write. Its discriminant is its binding number in all of them.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Binding {
            $($(#[$doc])* $name,)*
        }

        impl Binding {
            /// Every binding, in order.
            pub const ALL: &[Self] = &[$(Self::$name),*];

            /// How kernels see the buffer.
            pub fn descriptor(self) -> Descriptor {
                match self {
                    $(Self::$name => Descriptor::$descriptor,)*
                }
            }
        }
    };
}

bindings! {
    /// The [entries](crate::layout::Entry) of the tree.
    Tree: Array,
    /// The boxes and figures of all the windows, as [`layout`](crate::layout) draws them.
    Figures: Array,
    /// With [`Switch::Blocks`](crate::Switch::Blocks): the table of shapes and tiles, as
    /// [`layout`](crate::layout) draws it.
    Blocks: Array,
    /// The pixels of the blocks' tiles.
    Atlas: Array,
    /// The light that blocks give off.
    Glow: Array,
    /// The lamps and lights, as [`layout`](crate::layout) lists them.
    Lamps: Array,

    /// [`MAX_WINDOWS`](crate::layout::MAX_WINDOWS) [windows](crate::layout::Window), nearest first.
    Windows: Uniform,
    /// One [`View`](crate::layout::View).
    View: Uniform,
    /// One [`Lighting`](crate::layout::Lighting).
    Lighting: Uniform,
    /// One [`Inspection`](crate::layout::Inspection).
    Inspection: Uniform,
    /// One [`Frame`](crate::layout::Frame).
    Frame: Uniform,
    /// One [`Past`](crate::layout::Past).
    Past: Uniform,

    /// A [`Material`](crate::layout::Material) for each id, then one for unknown ids. Without
    /// [`Switch::Hints`](crate::Switch::Hints) each is only a colour, in four `f32`.
    Materials: Array,
    /// A [`Query`](crate::layout::Query) for each ray.
    Queries: Storage,
    /// Four `f32` for each cube of the root: its low corner from the anchor, and its side.
    Cubes: Storage,
    /// The [`Change`](crate::layout::Change)s since the last frame.
    Changes: Storage,
    /// The [`Mover`](crate::layout::Mover)s since the last frame.
    Movers: Storage,

    /// The [`Counters`](crate::layout::Counters), the [`Request`](crate::layout::Request)s, a `u32`
    /// for each of the [claims](crate::layout::REQUEST_CLAIMS), and two [bitmaps](crate::layout::RETRY_WORDS).
    Feedback: Storage,
    /// Four `f32` for each tile: how far each corner of its beam got.
    Beams: Storage,
    /// With [`Switch::DepthOnly`](crate::Switch::DepthOnly), an `f32` for each pixel: its distance. With
    /// [`Switch::Steps`](crate::Switch::Steps), its steps. Under water, its distance to the ground.
    Distances: Storage,
    /// A [`Surface`](crate::layout::Surface) for each pixel or query.
    Surfaces: Storage,
    /// The head of each [`Queue`](crate::layout::Queue), and then a `u32` for each job.
    Queues: Storage,
    /// For each slot, a [`SecondaryRay`](crate::layout::SecondaryRay) for each pixel.
    Rays: Storage,
    /// For each slot that has hits, the bytes of a [`Surface`](crate::layout::Surface) for each pixel.
    Hits: Storage,
    /// For each of those slots, a [`Passage`](crate::layout::Passage) for each pixel.
    Passages: Storage,
    /// A [`Radiance`](crate::layout::Radiance) for each pixel.
    Radiances: Storage,
    /// A [`Probe`](crate::layout::Probe) for each pixel.
    Probes: Storage,
    /// The same for each square of pixels that shares a probe, with the mean of those around it.
    Pools: Storage,

    /// A [`Motion`](crate::layout::Motion) for each pixel.
    Motions: Storage,
    /// A [`LightHistory`](crate::layout::LightHistory) for each pixel of the last frame.
    PastLights: Storage,
    /// The same for this frame.
    NextLights: Storage,
    /// A [`ColorHistory`](crate::layout::ColorHistory) for each of the last frame's colours.
    PastColors: Storage,
    /// The same for this frame.
    NextColors: Storage,

    /// Four `f32` for each pixel of the film: the mean of its samples, multiplied by their alpha.
    Film: Storage,
    /// An `f32` for each pixel of the film: the distance of its first sample.
    Depths: Storage,
    /// Four bytes of sRGB and alpha for each pixel of the film, or of the history.
    Colors: Storage,
    /// For each square of pixels, its light that is bright enough to bloom: twice, in four half floats each.
    Glares: Storage,
    /// The same, blurred along the rows.
    Streaks: Storage,
    /// Four bytes of sRGB and alpha for each pixel of the frame.
    FrameColors: Storage,
    /// An `f32` for each pixel of the frame: its depth, from 0 to 1.
    FrameDepths: Storage,
}

/// A way of binding a buffer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Descriptor {
    /// A uniform buffer.
    Uniform,
    /// A storage buffer.
    Storage,
    /// Texels of four `u32`: a uniform texel buffer, or for
    /// [`Module::StorageArrays`](crate::Module::StorageArrays) a storage buffer.
    Array,
}
