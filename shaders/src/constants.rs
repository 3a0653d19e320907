//! The numbers that the host and the kernels share: flags, limits and the indices of queues.

use crate::mirror::constants;

constants! {
    /// What is added to a binding's number where a kernel [reads](crate::Kernel::descriptors) its
    /// buffer as an array.
    pub const READ_BINDINGS: i32 = 48;
    /// Invocations along each side of a workgroup. [`Kernel::Cast`](crate::Kernel::Cast) has the
    /// same number in a row.
    pub const GROUP_SIDE: u32 = 8;
    /// Pixels along each side of the tile that one beam covers.
    pub const TILE_SIDE: u32 = 8;
    /// Pixels along each side of the pattern that the directions of probes repeat in.
    pub const PROBE_PERIOD: u32 = 4;
    /// The most rays in a probe's path.
    pub const MAX_BOUNCES: u32 = 8;
    /// The most rays that follow a layer's first, through glass and water.
    pub const MAX_REFRACTIONS: u32 = 3;
    /// The most lights among which a pixel looks for its strongest, whose shadow is sharp.
    pub const MAX_SHARP_LIGHTS: u32 = 8;
    /// The width of a cloud, in voxels.
    pub const CLOUD_VOXELS: f32 = 1024.0;
    /// The clouds after which their pattern repeats.
    pub const CLOUD_PERIOD: i32 = 64;
    /// Pixels along each side of the squares of which one has its brightness measured.
    pub const METER_SIDE: u32 = 8;
    /// The steps in which [`Counters::brightness`](crate::layout::Counters::brightness) counts 1.
    pub const METER_STEPS: f32 = 1024.0;
    /// The rows of a frame that one invocation of [`Kernel::Scale`](crate::Kernel::Scale) writes.
    pub const SCALED_ROWS: u32 = 64;
    /// The most windows that a ray passes through.
    pub const MAX_WINDOWS: u32 = 7;
    /// The largest [`Window::shift`](crate::layout::Window::shift). It keeps a window's coordinates exact in an `f32`.
    pub const MAX_SHIFT: u32 = 22;
    /// The steps after which a ray gives up on a window. It bounds a dispatch's time, and keeps
    /// under the 65,535 iterations after which Mesa 22 silently ends an invocation's loops.
    pub const MAX_STEPS: u32 = 8192;
    /// Stands for an infinite distance, since devices need not compute with infinities.
    pub const MAX_DISTANCE: f32 = 1e25;
    /// The bits of a voxel's coordinates that vary its colour.
    pub const GRAIN_MASK: i32 = 0xffff;

    /// The bits of a packed voxel, in an entry, a palette or a surface.
    pub const VOXEL_MASK: u32 = 0xffff;
    /// The bit of a packed voxel that is set for ground. The bits below are its material.
    pub const VOXEL_GROUND: u32 = 1 << 15;
    /// The flag of an entry that is a brick.
    pub const ENTRY_BRICK: u32 = 1 << 16;
    /// The flag of a brick that is sloped or cut, and of every node above one.
    pub const ENTRY_SMOOTH: u32 = 1 << 17;
    /// The flag of a brick that is cut.
    pub const ENTRY_CUT: u32 = 1 << 18;
    /// Where the three bits of a brick's number of bit planes start, in its entry's last word.
    pub const ENTRY_PLANES_SHIFT: u32 = 19;
    /// Where a cut brick's number of groups starts.
    pub const ENTRY_GROUPS_SHIFT: u32 = 22;
    /// The flag of a brick that is sided. A cut one never is, and uses this bit for its groups.
    pub const ENTRY_SIDED: u32 = 1 << ENTRY_GROUPS_SHIFT;
    /// The flag of a brick that is coarser than rays need. It is not cut.
    pub const ENTRY_COARSE: u32 = 1 << 30;
    /// The flag of a full brick that stands for solid ground of several materials.
    pub const ENTRY_UNPAINTED: u32 = 1 << 31;

    /// The most requests that one submission reports.
    pub const MAX_REQUESTS: u32 = 2048;
    /// The slots of the hash table by which rays avoid asking twice.
    pub const REQUEST_CLAIMS: u32 = 8192;
    /// The words in a bitmap of the squares of pixels whose rays have asked.
    pub const RETRY_WORDS: u32 = 8192;
    /// The logarithm of the side of the cubes that are asked for once each, in units.
    pub const REQUEST_SHIFT: i32 = 4;

    /// The voxels along each side of a tile of smooth ground.
    pub const FITTED_SIDE: u32 = 16;
    /// The entries of a group.
    pub const GROUP_ENTRIES: u32 = 7;
    /// The entries of a facet.
    pub const FACET_ENTRIES: u32 = 3;
    /// The steps to a voxel of the grid that vertices lie on.
    pub const SUBDIVISIONS: i32 = 4096;
    /// A cube's face keeps its own normal unless its cosine with the cube's slope is above this.
    pub const MIN_AGREEMENT: f32 = -0.5;

    /// A stand-in is lit by the slope of the ground this many pixels to each side.
    pub const STAND_IN_PIXELS: f32 = 10.0;
    /// The ground for a stand-in's slope is searched for this many times as far above and below as
    /// to each side.
    pub const STAND_IN_STEEPNESS: f32 = 3.0;

    /// The units of a window in one of a box. It brings a window's range within that of half floats.
    pub const BOX_UNIT: f32 = 128.0;
    /// The texels of a figure.
    pub const FIGURE_TEXELS: u32 = 5;
    /// Where a figure's tag starts in its last word. It takes the rest.
    pub const FIGURE_TAG_SHIFT: u32 = 21;

    /// The steps to a cell of the grid that the pieces of blocks lie on.
    pub const PIECE_STEPS: i32 = 8;
    /// The cells along each side of a tile of block light.
    pub const GLOW_TILE_SIDE: u32 = 16;
    /// The tiles along each side of the range of block light.
    pub const GLOW_TILES: u32 = 28;
    /// What the highest level of block light adds to the light on a surface.
    pub const GLOW_BRIGHTNESS: f32 = 1.5;

    /// The bits of each of the small fields of [`Surface::details`](crate::layout::Surface::details).
    pub const SURFACE_FIELD_MASK: u32 = 0x1f;
    /// Where the face starts: twice the axis, plus one if the normal is positive; or a `FACE_`.
    pub const SURFACE_FACE_SHIFT: u32 = 16;
    /// Where the index of the window starts.
    pub const SURFACE_WINDOW_SHIFT: u32 = 21;
    /// Where the logarithm of the side of the solid cell starts.
    pub const SURFACE_SIZE_SHIFT: u32 = 26;
    /// The bit that is set on the second block of a pair.
    pub const SURFACE_PART_SHIFT: u32 = 31;
    /// The face that looks up.
    pub const FACE_TOP: u32 = 3;
    /// The ray started inside what it hit.
    pub const FACE_INSIDE: u32 = 6;
    /// The ray hit nothing.
    pub const FACE_MISS: u32 = 7;
    /// The ray ran out of steps, and can go on from its distance.
    pub const FACE_UNFINISHED: u32 = 8;
    /// Stands for the face of smooth ground, or of a figure.
    pub const FACE_SMOOTH: u32 = 9;
    /// The flag of a [`Probe::facing`](crate::layout::Probe::facing) that is a normal.
    pub const PROBE_SMOOTH: u32 = 1 << 31;
    /// The flag of a [`Probe::facing`](crate::layout::Probe::facing) whose pixel has no sharp light, so that the probe carries that too.
    pub const PROBE_ALL_LIGHTS: u32 = 1 << 30;

    /// The [`Surface::form`](crate::layout::Surface::form) of a block.
    pub const FORM_BLOCK: u32 = 0;
    /// The [`Surface::form`](crate::layout::Surface::form) of a cube that stands for smooth ground.
    pub const FORM_SLOPED: u32 = 1;
    /// The [`Surface::form`](crate::layout::Surface::form) of a triangle.
    pub const FORM_FACET: u32 = 2;
    /// The [`Surface::form`](crate::layout::Surface::form) of a shaped block, where that is not on the wall of its cell.
    pub const FORM_SHAPED: u32 = 3;
    /// The bits of [`Surface::form`](crate::layout::Surface::form) that hold one of those.
    pub const FORM_MASK: u32 = 3;
    /// The flag of a cube in a brick whose cells come in whole blocks of 2 x 2 x 2.
    pub const FORM_DOUBLED: u32 = 4;
    /// Where the index of a figure's first texel starts in [`Surface::form`](crate::layout::Surface::form). It is 0 for none.
    pub const FORM_FIGURE_SHIFT: u32 = 3;

    /// A ray stops at any visible voxel.
    pub const STOP_AT_VISIBLE: u32 = 0;
    /// A ray goes through open voxels.
    pub const STOP_AT_GROUND: u32 = 1;
    /// A ray stops at any visible voxel, unless it starts in one, and then only at ground.
    pub const STOP_AS_SEEN: u32 = 2;

    /// The [`Material::kind`](crate::layout::Material::kind) of all that light does not enter.
    pub const KIND_OPAQUE: u32 = 0;
    /// The [`Material::kind`](crate::layout::Material::kind) that tints as a thin pane does.
    pub const KIND_GLASS: u32 = 1;
    /// The [`Material::kind`](crate::layout::Material::kind) that tints by depth, and ripples.
    pub const KIND_WATER: u32 = 2;

    /// The bits of [`Material::flags`](crate::layout::Material::flags) that are 0, or one of the `DETAIL_` constants.
    pub const DETAIL_MASK: u32 = 0xff;
    /// One even colour.
    pub const DETAIL_FLAT: u32 = 1;
    /// A fine speckle.
    pub const DETAIL_GRAIN: u32 = 2;
    /// Blotches, cracks and relief.
    pub const DETAIL_ROCK: u32 = 3;
    /// Rock in level beds.
    pub const DETAIL_STRATA: u32 = 4;
    /// Grass over soil.
    pub const DETAIL_TURF: u32 = 5;
    /// Upright streaks, as of bark or stalks.
    pub const DETAIL_FIBRES: u32 = 6;
    /// The flag of a material whose voxels are among the [`Lamp`](crate::layout::Lamp)s, within their range.
    pub const MATERIAL_AIMED: u32 = 1 << 8;

    /// The flag of a [`LightNode::link`](crate::layout::LightNode::link) that is the index of a [`Lamp`](crate::layout::Lamp).
    pub const LINK_LAMP: u32 = 1 << 30;
    /// The flag of one that is the index of a [`PointLight`](crate::layout::PointLight).
    pub const LINK_LIGHT: u32 = 1 << 31;

    /// The queue of the pixels that show sky.
    pub const QUEUE_SKY: u32 = 0;
    /// The queue of the pixels whose surfaces show no others.
    pub const QUEUE_MATT: u32 = 1;
    /// The queue of the pixels that show water, glass or metal.
    pub const QUEUE_LAYERED: u32 = 2;
    /// In motion, the queue of the shadow rays that wait for those of their neighbours.
    pub const QUEUE_FOLLOWERS: u32 = 3;
    /// The queue of the layers' rays that start in water or glass.
    pub const QUEUE_IMMERSED: u32 = 4;
    /// The first of three queues of the shadow rays that have met water or glass: one for each queue
    /// from [`QUEUE_SHADOWS`].
    pub const QUEUE_TINTED: u32 = 5;
    /// The queue of the rays that are mirrored by layered pixels, or go through. This and the rest
    /// hold new rays.
    pub const QUEUE_LAYERS: u32 = 8;
    /// The first of the [`MAX_REFRACTIONS`] queues of the rays that follow those.
    pub const QUEUE_REFRACTED: u32 = 9;
    /// The queue of the shadow rays of first surfaces and of layers.
    pub const QUEUE_SHADOWS: u32 = QUEUE_REFRACTED + MAX_REFRACTIONS;
    /// The queue of the followers whose neighbours do not agree.
    pub const QUEUE_PENUMBRAS: u32 = QUEUE_SHADOWS + 1;
    /// The queue of the shadow rays of probes.
    pub const QUEUE_PATH_SHADOWS: u32 = QUEUE_SHADOWS + 2;
    /// The first of the [`MAX_BOUNCES`] queues of the rays of probes.
    pub const QUEUE_PATHS: u32 = QUEUE_SHADOWS + 3;
    /// The number of queues.
    pub const QUEUES: u32 = QUEUE_PATHS + MAX_BOUNCES;
    /// The room that all the queues need, in jobs for each pixel. Later ones take that of earlier ones.
    pub const JOBS_A_PIXEL: u32 = 16;
    /// The most rows in a batch that is lit, since a job has 13 bits for its row.
    pub const MAX_BATCH_ROWS: u32 = 1 << 13;
    /// The secondary rays that a pixel has room for.
    pub const RAY_SLOTS: u32 = 4;
    /// How many of those have room for a hit.
    pub const HIT_SLOTS: u32 = 2;

    /// The [`Batch::source`](crate::layout::Batch::source) that is the film.
    pub const SOURCE_FILM: u32 = 0;
    /// The [`Batch::source`](crate::layout::Batch::source) that is the new history of colour.
    pub const SOURCE_HISTORY: u32 = 1;
    /// The [`Batch::source`](crate::layout::Batch::source) that is the finished colours.
    pub const SOURCE_COLORS: u32 = 2;

    /// The [`Inspection::subject`](crate::layout::Inspection::subject) that colours by the kind of node.
    pub const SHOW_KIND: u32 = 0;
    /// The [`Inspection::subject`](crate::layout::Inspection::subject) that colours by the node's level.
    pub const SHOW_LEVEL: u32 = 1;
    /// The [`Inspection::subject`](crate::layout::Inspection::subject) that colours by the steps of the ray.
    pub const SHOW_STEPS: u32 = 2;
    /// The [`Inspection::subject`](crate::layout::Inspection::subject) that draws the cubes of the root.
    pub const SHOW_ROOTS: u32 = 3;
}
