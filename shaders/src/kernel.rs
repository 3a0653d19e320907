//! The compute kernels, and what each must be given.

use crate::{Binding, Descriptor, Switch, layout::READ_BINDINGS};

/// One of the ways in which a kernel's GLSL is compiled.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Module {
    /// As it is written.
    Usual,
    /// With [`Switch::Figures`] off for good.
    ///
    /// Figures double the code that traces rays, and drivers work through code that a switch turns
    /// off: lavapipe takes three times as long over it.
    WithoutFigures,
    /// With storage buffers for its [arrays](crate::Descriptor::Array), for a device whose texel
    /// buffers are small.
    StorageArrays,
}

/// What follows a kernel's name in the name of a module's file.
macro_rules! suffix {
    (Usual) => {
        ""
    };
    (WithoutFigures) => {
        "-plain"
    };
    (StorageArrays) => {
        "-storage"
    };
}

impl Module {
    /// What follows a kernel's name in the name of its file.
    pub fn suffix(self) -> &'static str {
        match self {
            Self::Usual => suffix!(Usual),
            Self::WithoutFigures => suffix!(WithoutFigures),
            Self::StorageArrays => suffix!(StorageArrays),
        }
    }
}

/// Declares the kernels.
macro_rules! kernels {
    ($($(#[$doc:meta])* $kernel:ident $name:literal {
        modules: $($module:ident)*;
        switches: $($switch:ident)*;
        bindings: $($binding:ident)*;
        reads: $($read:ident)*;
    })*) => {
        /// A compute shader. They are listed in the order in which a picture runs them.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub enum Kernel {
            $($(#[$doc])* $kernel,)*
        }

        impl Kernel {
            /// Every kernel.
            pub const ALL: &[Self] = &[$(Self::$kernel),*];

            /// The stem of its files: `glsl/NAME.comp`, and its modules in `spirv/`.
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$kernel => $name,)*
                }
            }

            /// The ways in which it is compiled.
            pub fn modules(self) -> &'static [Module] {
                match self {
                    $(Self::$kernel => &[$(Module::$module),*],)*
                }
            }

            /// The switches that make a difference to it.
            pub fn switches(self) -> &'static [Switch] {
                match self {
                    $(Self::$kernel => &[$(Switch::$switch),*],)*
                }
            }

            /// The storage buffers that it reads as arrays.
            fn reads(self) -> &'static [Binding] {
                match self {
                    $(Self::$kernel => &[$(Binding::$read),*],)*
                }
            }

            /// The buffers that it binds in their own ways.
            fn bindings(self) -> &'static [Binding] {
                match self {
                    $(Self::$kernel => &[$(Binding::$binding),*],)*
                }
            }

            fn bytes(self, module: Module) -> Option<&'static [u8]> {
                Some(match (self, module) {
                    $($((Self::$kernel, Module::$module) => {
                        include_bytes!(concat!("../spirv/", $name, suffix!($module), ".spv"))
                    })*)*
                    _ => return None,
                })
            }
        }
    };
}

impl Kernel {
    /// Its one descriptor set: each binding's number, its buffer, and how the kernel sees that.
    ///
    /// What an earlier kernel has written to a storage buffer, a later one reads as an array of texels.
    /// Mesa 22's lavapipe takes twenty times as long over a storage buffer, and GPUs read both alike.
    pub fn descriptors(self) -> impl Iterator<Item = (u32, Binding, Descriptor)> + Clone {
        let own = self.bindings().iter().map(|&it| (it as u32, it, it.descriptor()));
        let read = |&it: &Binding| (it as u32 + READ_BINDINGS as u32, it, Descriptor::Array);
        own.chain(self.reads().iter().map(read))
    }

    /// The committed SPIR-V of a module, for Vulkan 1.1; or the usual one, if it has no such module.
    pub fn spirv(self, module: Module) -> Vec<u32> {
        let bytes = self.bytes(module).or(self.bytes(Module::Usual)).unwrap_or_default();
        bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect()
    }
}

kernels! {
    /// Starts the history of colour from the film.
    Seed "seed" {
        modules: Usual StorageArrays;
        switches: ;
        bindings: View Past PastColors;
        reads: Film Depths;
    }
    /// Finds how far the rays of each tile of pixels can go before they could hit anything: the
    /// beam optimisation of Laine and Karras, "Efficient Sparse Voxel Octrees", 2010.
    Beam "beam" {
        modules: Usual StorageArrays;
        switches: Count OneWindow Imprecise;
        bindings: Tree Windows View Feedback Beams;
        reads: ;
    }
    /// Finds the first surface of each pixel.
    Trace "trace" {
        modules: Usual WithoutFigures StorageArrays;
        switches: Count Steps DepthOnly OneWindow Smooth Figures Blocks Imprecise;
        bindings: Tree Figures Blocks Windows View Feedback Distances Surfaces Queues;
        reads: Beams;
    }
    /// Gives the cubes that stand in for distant smooth ground the slope around them.
    Slope "slope" {
        modules: Usual StorageArrays;
        switches: Count OneWindow Smooth Blocks Imprecise;
        bindings: Tree Blocks Windows View Feedback Surfaces;
        reads: Surfaces;
    }
    /// For an eye in water or glass: puts the place where a ray leaves that in front of its ground.
    Emerge "emerge" {
        modules: Usual StorageArrays;
        switches: Count Smooth Figures Blocks;
        bindings: Tree Materials Windows View Lighting Feedback Distances Surfaces;
        reads: Surfaces;
    }
    /// Sends the shadow rays of those surfaces, and lists the pixels by their kind.
    Launch "launch" {
        modules: Usual StorageArrays;
        switches: Count OneWindow Smooth Figures Hints LowQuality Blocks;
        bindings: Figures Blocks Materials Windows View Lighting Feedback Queues Rays;
        reads: Surfaces Queues Rays;
    }
    /// Sends a shadow ray from each matt pixel to its strongest light.
    Aim "aim" {
        modules: Usual StorageArrays;
        switches: Count OneWindow Smooth Figures Blocks;
        bindings: Figures Lamps Windows View Lighting Feedback Queues Rays;
        reads: Surfaces Queues Rays;
    }
    /// Sends the rays that water, glass and metal mirror or let through.
    Split "split" {
        modules: Usual StorageArrays;
        switches: Count OneWindow Smooth Figures Blocks LowQuality HighQuality;
        bindings: Figures Blocks Materials Windows View Lighting Feedback Queues Rays;
        reads: Surfaces Queues Rays;
    }
    /// Takes the layers' rays into and out of water and glass.
    Refract "refract" {
        modules: Usual StorageArrays;
        switches: Count OneWindow Smooth Figures Blocks Imprecise;
        bindings: Tree Figures Materials Windows View Lighting Feedback Rays Passages;
        reads: Surfaces Queues Rays Hits Passages;
    }
    /// Finds the first surface along each ray in a queue.
    Extend "extend" {
        modules: Usual WithoutFigures StorageArrays;
        switches: Count OneWindow Smooth Figures Blocks Layers Imprecise;
        bindings: Tree Figures Blocks Windows View Feedback Queues Hits;
        reads: Queues Rays;
    }
    /// Shades what is seen in a mirror, or behind glass or water.
    Layer "layer" {
        modules: Usual StorageArrays;
        switches: Count OneWindow Smooth Figures Hints Blocks LowQuality;
        bindings: Tree Figures Blocks Atlas Glow Materials Windows View Lighting Feedback Queues Rays Hits;
        reads: Surfaces Queues Rays Hits Passages;
    }
    /// Finds whether anything lies along each ray in a queue.
    Occlude "occlude" {
        modules: Usual WithoutFigures StorageArrays;
        switches: Count OneWindow Smooth Figures Blocks Imprecise;
        bindings: Tree Figures Blocks Materials Windows View Lighting Feedback Queues Rays;
        reads: Queues Rays;
    }
    /// Filters the light of each shadow ray by the water and glass along it.
    Tint "tint" {
        modules: Usual StorageArrays;
        switches: Count OneWindow Smooth Imprecise;
        bindings: Tree Materials Windows View Lighting Feedback Rays;
        reads: Queues Rays;
    }
    /// In motion: gives a shadow ray the result of its neighbours' if those agree, and otherwise sends it.
    Follow "follow" {
        modules: Usual StorageArrays;
        switches: ;
        bindings: View Feedback Queues Rays;
        reads: Surfaces Queues Rays;
    }
    /// Shades each pixel of one kind, but for its ambient light.
    Shade "shade" {
        modules: Usual StorageArrays;
        switches: Count OneWindow Smooth Figures Hints Blocks Surfaces Layers LowQuality HighQuality;
        bindings: Tree Figures Blocks Atlas Glow Materials Windows View Lighting Feedback Radiances
            Probes;
        reads: Surfaces Queues Rays Hits;
    }
    /// Sends the first rays of the probes, which sample the ambient light.
    Scatter "scatter" {
        modules: Usual StorageArrays;
        switches: OneWindow Hints Lamps;
        bindings: Lamps Materials Windows View Lighting Feedback Queues Rays;
        reads: Surfaces Queues Rays Probes;
    }
    /// Takes each probe's path through one bounce.
    Bounce "bounce" {
        modules: Usual StorageArrays;
        switches: Count OneWindow Smooth Figures Hints Blocks Lamps;
        bindings: Figures Lamps Materials Windows View Lighting Feedback Queues Rays Probes;
        reads: Surfaces Queues Rays Hits Probes;
    }
    /// Adds up the light that each probe has found.
    Gather "gather" {
        modules: Usual StorageArrays;
        switches: LowQuality;
        bindings: View Lighting Feedback Probes;
        reads: Queues Rays Probes;
    }
    /// Stands for all from `Slope` to `Gather` in a debug view.
    Inspect "inspect" {
        modules: Usual StorageArrays;
        switches: OneWindow Smooth Figures Blocks;
        bindings: Tree Windows View Inspection Cubes Feedback Radiances Probes;
        reads: Distances Surfaces;
    }
    /// At rest: averages the probes of neighbouring pixels.
    Pool "pool" {
        modules: Usual StorageArrays;
        switches: Smooth Figures Blocks LowQuality;
        bindings: View Feedback Pools;
        reads: Surfaces Probes;
    }
    /// At rest: gives each pixel its ambient light, adds the result to the film, and maps that to sRGB.
    Resolve "resolve" {
        modules: Usual StorageArrays;
        switches: Smooth Figures Blocks LowQuality;
        bindings: View Lighting Feedback Film Depths Colors;
        reads: Distances Surfaces Radiances Pools Film;
    }
    /// In motion: finds where each pixel's surface was in the last frame.
    Reproject "reproject" {
        modules: Usual StorageArrays;
        switches: Smooth Figures Blocks;
        bindings: Figures View Lighting Past Changes Movers Feedback Motions Depths;
        reads: Distances Surfaces Radiances;
    }
    /// In motion: pools the probes of neighbouring pixels and of earlier frames.
    Denoise "denoise" {
        modules: Usual StorageArrays;
        switches: Smooth Figures Blocks;
        bindings: View Lighting Past Feedback Radiances NextLights;
        reads: Radiances Probes Motions Depths PastLights;
    }
    /// In motion: adds the samples to the history of colour, and maps that to sRGB.
    Antialias "antialias" {
        modules: Usual StorageArrays;
        switches: ;
        bindings: View Lighting Frame Past NextColors Colors;
        reads: Radiances Motions PastColors;
    }
    /// Gathers the light that is bright enough to bloom.
    Glare "glare" {
        modules: Usual StorageArrays;
        switches: ;
        bindings: Glares;
        reads: Film Depths NextColors;
    }
    /// Blurs that along one axis.
    Blur "blur" {
        modules: Usual StorageArrays;
        switches: ;
        bindings: Glares Streaks;
        reads: Glares Streaks;
    }
    /// Lays it over the colours.
    Bloom "bloom" {
        modules: Usual StorageArrays;
        switches: ;
        bindings: Lighting Colors;
        reads: Film Depths NextColors Colors Glares;
    }
    /// Scales a picture's colours to a frame.
    Scale "scale" {
        modules: Usual StorageArrays;
        switches: Fades;
        bindings: Frame FrameColors;
        reads: Colors;
    }
    /// Scales its distances to a frame, as the depths of a projection.
    Project "project" {
        modules: Usual StorageArrays;
        switches: ;
        bindings: View Frame FrameDepths;
        reads: Depths;
    }
    /// Finds the first surface of each ray in a list.
    Cast "cast" {
        modules: Usual WithoutFigures StorageArrays;
        switches: Count OneWindow Smooth Figures Blocks Imprecise;
        bindings: Tree Figures Blocks Windows Feedback Surfaces;
        reads: Queries;
    }
}
