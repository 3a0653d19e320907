//! The compute kernels, and what each must be given.

/// A compute shader. A picture runs `Beam`, `Trace`, `Sort`, `Light` and `Resolve`, in that order,
/// once for each sample.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kernel {
    /// Finds how far the rays of each tile of pixels can go before they could hit anything: the
    /// beam optimisation of Laine and Karras, "Efficient Sparse Voxel Octrees", 2010.
    Beam,
    /// Finds the first surface of each pixel.
    Trace,
    /// Lists the tiles of pixels by their kind, for each of which `Light` has a variant.
    Sort,
    /// Shades each pixel's surface, and samples the light that surrounds it.
    Light,
    /// Pools the samples of neighbouring pixels, adds the result to the film, and maps that to sRGB.
    Resolve,
    /// Stands for `Trace`, `Sort` and `Light` in a debug view.
    Inspect,
    /// Scales a picture's colours to a frame.
    Scale,
    /// Scales its distances to a frame, as the depths of a projection.
    Project,
    /// Finds the first surface of each ray in a list.
    Cast,
}

impl Kernel {
    /// Every kernel.
    pub const ALL: [Self; 9] = [
        Self::Beam,
        Self::Trace,
        Self::Sort,
        Self::Light,
        Self::Resolve,
        Self::Inspect,
        Self::Scale,
        Self::Project,
        Self::Cast,
    ];

    /// The stem of its files: `glsl/NAME.comp` and `spirv/NAME.spv`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Beam => "beam",
            Self::Trace => "trace",
            Self::Sort => "sort",
            Self::Light => "light",
            Self::Resolve => "resolve",
            Self::Inspect => "inspect",
            Self::Scale => "scale",
            Self::Project => "project",
            Self::Cast => "cast",
        }
    }

    /// Each kernel without figures, and then with them if it can see any.
    ///
    /// Figures double the code that traces rays, and drivers work through code that a [`Switch`]
    /// turns off: lavapipe takes three times as long over it. So they have modules of their own.
    pub fn modules() -> impl Iterator<Item = (Self, bool)> {
        let seeing = Self::ALL.into_iter().filter(|it| it.bindings().contains(&Binding::Figures));
        Self::ALL.into_iter().map(|it| (it, false)).chain(seeing.map(|it| (it, true)))
    }

    /// The committed SPIR-V, for Vulkan 1.1. Only that for figures heeds [`Switch::Figures`].
    pub fn spirv(self, has_figures: bool) -> Vec<u32> {
        let bytes: &[u8] = match self {
            Self::Beam => include_bytes!("../spirv/beam.spv"),
            Self::Trace if has_figures => include_bytes!("../spirv/trace-figures.spv"),
            Self::Trace => include_bytes!("../spirv/trace.spv"),
            Self::Sort => include_bytes!("../spirv/sort.spv"),
            Self::Light if has_figures => include_bytes!("../spirv/light-figures.spv"),
            Self::Light => include_bytes!("../spirv/light.spv"),
            Self::Resolve => include_bytes!("../spirv/resolve.spv"),
            Self::Inspect if has_figures => include_bytes!("../spirv/inspect-figures.spv"),
            Self::Inspect => include_bytes!("../spirv/inspect.spv"),
            Self::Scale => include_bytes!("../spirv/scale.spv"),
            Self::Project => include_bytes!("../spirv/project.spv"),
            Self::Cast if has_figures => include_bytes!("../spirv/cast-figures.spv"),
            Self::Cast => include_bytes!("../spirv/cast.spv"),
        };
        bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect()
    }

    /// The buffers of its one descriptor set.
    pub fn bindings(self) -> &'static [Binding] {
        use Binding::*;
        match self {
            Self::Beam => &[Tree, Windows, Counters, View, Beams],
            Self::Trace => {
                &[Tree, Figures, Blocks, Windows, Counters, View, Beams, Distances, Surfaces, Tiles]
            }
            Self::Sort => &[View, Lighting, Albedos, Materials, Surfaces, Tiles],
            Self::Light => &[
                Tree, Figures, Blocks, Windows, Counters, View, Lighting, Albedos, Materials,
                Distances, Surfaces, Tiles, Radiances, Probes, Atlas, Glow,
            ],
            Self::Resolve => &[View, Lighting, Distances, Radiances, Probes, Film, Depths, Colors],
            Self::Inspect => &[
                Tree, Figures, Blocks, Windows, Counters, View, Inspection, Cubes, Beams,
                Distances, Radiances, Probes,
            ],
            Self::Scale => &[View, Frame, Colors, FrameColors],
            Self::Project => &[View, Frame, Depths, FrameDepths],
            Self::Cast => &[Tree, Figures, Blocks, Windows, Counters, Queries, Distances, Surfaces],
        }
    }
}

/// A buffer that kernels read or write. Its discriminant is its binding number in all of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Binding {
    /// The [entries](crate::layout::Entry) of the tree.
    Tree,
    /// The boxes and figures of all the windows, as [`layout`](crate::layout) draws them.
    Figures,
    /// [`MAX_WINDOWS`](crate::layout::MAX_WINDOWS) [windows](crate::layout::Window), nearest first.
    Windows,
    /// One [`Counters`](crate::layout::Counters).
    Counters,
    /// One [`View`](crate::layout::View).
    View,
    /// One [`Lighting`](crate::layout::Lighting).
    Lighting,
    /// Without [`Switch::Hints`]: a colour in four `f32` for each id, then one for unknown ids.
    Albedos,
    /// With [`Switch::Hints`]: a [`Material`](crate::layout::Material) for each id, then one for
    /// unknown ids.
    Materials,
    /// A [`Query`](crate::layout::Query) for each ray.
    Queries,
    /// Four `f32` for each tile: how far each corner of its beam got.
    Beams,
    /// An `f32` for each ray: the distance to its surface.
    Distances,
    /// A [`Surface`](crate::layout::Surface) for each ray.
    Surfaces,
    /// For each kind of tile, four `u32` that start with its count. Then a `u32` of each kind for
    /// each tile.
    Tiles,
    /// A [`Radiance`](crate::layout::Radiance) for each pixel.
    Radiances,
    /// A [`Probe`](crate::layout::Probe) for each pixel.
    Probes,
    /// Four `f32` for each pixel of the film: the mean of its samples, multiplied by their alpha.
    Film,
    /// An `f32` for each pixel of the film: the distance of its first sample.
    Depths,
    /// Four bytes of sRGB and alpha for each pixel of the film.
    Colors,
    /// One [`Inspection`](crate::layout::Inspection).
    Inspection,
    /// Four `f32` for each cube of the root: its low corner from the anchor, and its side.
    Cubes,
    /// One [`Frame`](crate::layout::Frame).
    Frame,
    /// Four bytes of sRGB and alpha for each pixel of the frame.
    FrameColors,
    /// An `f32` for each pixel of the frame: its depth, from 0 to 1.
    FrameDepths,
    /// With [`Switch::Blocks`]: the table of shapes and tiles, as [`layout`](crate::layout) draws it.
    Blocks,
    /// The pixels of the blocks' tiles.
    Atlas,
    /// The light that blocks give off.
    Glow,
}

impl Binding {
    /// Every binding, in order.
    pub const ALL: [Self; 26] = [
        Self::Tree,
        Self::Figures,
        Self::Windows,
        Self::Counters,
        Self::View,
        Self::Lighting,
        Self::Albedos,
        Self::Materials,
        Self::Queries,
        Self::Beams,
        Self::Distances,
        Self::Surfaces,
        Self::Tiles,
        Self::Radiances,
        Self::Probes,
        Self::Film,
        Self::Depths,
        Self::Colors,
        Self::Inspection,
        Self::Cubes,
        Self::Frame,
        Self::FrameColors,
        Self::FrameDepths,
        Self::Blocks,
        Self::Atlas,
        Self::Glow,
    ];

    /// How kernels see the buffer.
    pub fn descriptor(self) -> Descriptor {
        match self {
            Self::Tree | Self::Figures | Self::Blocks | Self::Atlas | Self::Glow => {
                Descriptor::Texels
            }
            Self::Windows | Self::View | Self::Lighting | Self::Inspection | Self::Frame => {
                Descriptor::Uniform
            }
            _ => Descriptor::Storage,
        }
    }
}

/// A way of binding a buffer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Descriptor {
    /// A uniform buffer.
    Uniform,
    /// A storage buffer.
    Storage,
    /// A uniform texel buffer of four `u32` a texel.
    Texels,
}

/// A boolean specialisation constant, off by default. Its discriminant is its id.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Switch {
    /// Add each traversal's steps and loads to the [counters](Binding::Counters).
    Count,
    /// Have [`Kernel::Trace`] write distances only, and no surfaces.
    DepthOnly,
    /// There is just one window, as in most scenes, so every invocation reads the same.
    OneWindow,
    /// The tree has smooth ground. Without this, kernels know only blocks.
    Smooth,
    /// The scene has figures.
    Figures,
    /// Some material has a hint. Without this all are matt, and only their colours are read.
    Hints,
    /// [`Kernel::Light`] takes tiles that have surfaces, and not those of sky.
    Surfaces,
    /// With [`Switch::Surfaces`], `Light` takes the tiles that have water, glass or metal.
    Layers,
    /// The quality is low: no rays for ambient light, and no shadows in reflections.
    LowQuality,
    /// The quality is high: light makes true bounces.
    Bounces,
    /// Some material is made of blocks. It needs [`Switch::Hints`].
    Blocks,
}

impl Switch {
    /// Every switch, in order.
    pub const ALL: [Self; 11] = [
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
    ];
}
