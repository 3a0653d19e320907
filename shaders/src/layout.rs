//! The bytes that the host and the kernels share. The GLSL declarations are generated from these.
//!
//! The tree is a sparse voxel DAG with 64 children a node, in one flat array of 16-byte [`Entry`]s.
//! An entry describes a node of 4 x 4 x 4
//! cells, and points to its occupied cells, which lie side by side in the order of the mask's
//! bits. So going down two octree levels is one load:
//!
//! ```text
//! entry    | mask 0..32 | mask 32..64 | pointer | voxel, flags |
//!                                          |
//! children                                 +-> | entry | entry | entry | ...
//! or, for a brick                          +-> | bit plane | bit plane | ... | voxel, voxel, ...
//! ```
//!
//! Cell `(x, y, z)` is bit `x | y << 2 | z << 4`. The occupied cells of a *brick* are solid, and
//! have no entries: bit `i` of a cell's index into the brick's palette of 16-bit voxels is the
//! cell's bit in plane `i`. A brick of one voxel has no planes and no palette. Bricks occur at any
//! level: a bud is a full one, and level of detail ends in them.
//!
//! A brick of coarse cells is *sided* if any shows another voxel to a side than from above. It has
//! planes for each of the six faces, each set in whole entries, before its one palette.
//!
//! Smooth ground puts more in front of a brick's planes. From afar a brick is *sloped*, and has a
//! normal for each of its eight halves. From nearby it is *cut*: some of its occupied cells are not
//! solid, but are searched for *facets*, which are pairs of triangles. The bricks of an aligned cube
//! of [`FITTED_SIDE`] voxels, a *tile*, share one run of those:
//!
//! ```text
//! sloped   | normals 0..4 | normals 4..8 |                           planes and palette
//! cut      | cut cells 0..32, cut cells 32..64, groups, facets |     planes and palette
//!
//! group    | x layers | y layers | z layers | 32 indices of facets, of 16 bits, in four entries |
//! facet    | 4 x, 4 y | 4 z, ground voxel's offset and face, voxel | 4 normals |
//! ```
//!
//! A group has a bit for each of its facets in each layer of cells that the facet touches. Corners
//! are signed halves that count [`SUBDIVISIONS`] from the ground voxel, whose offset in the tile is
//! three signed bytes.
//!
//! What no ray is likely to need is *deferred*: it has a flagged brick in its place, and a ray that
//! hits that makes a [`Request`]. Solid ground is one *unpainted* brick, which has the right shape and
//! lacks only its materials. Anything else is built of *coarse* bricks, which hold it.
//!
//! Figures have an array of 16-byte texels of their own, which is written for each frame. It holds a
//! stackless BVH of *boxes* for each window, in the order of a walk that takes the half nearer the eye first.
//! A ray that meets a box goes on to what follows it: two more boxes, or one figure. A ray that
//! misses goes to its `skip`. So it needs no stack.
//!
//! ```text
//! box      | low and high x | low and high y | low and high z | skip |
//! figure   | corner's cell, root | x axis, x fraction | y ... | z ... | model's box, base - 1, shift, tag |
//! ```
//!
//! A box's sides are half floats that count [`BOX_UNIT`]s from the anchor's cell, so they are out by
//! about a pixel. A figure's model is in the tree, with the root of its ground after its `root`.
//!
//! Blocks have a third array of texels. It starts with the number of ids and a *row* for each, which
//! points to the convex *pieces* of its cell and to six *tiles* for each of its one or two blocks.
//!
//! ```text
//! row      | first piece | pieces | first tile, or 0 | blend group, or 0 |
//! piece    | low x, y, z, block | high x, y, z, top | slope's x, y, z, offset | a second slope |
//! tile     | first pixel | log2 of its side | the faces that its columns and rows count to | material |
//! ```
//!
//! A piece is made of signed bytes that count [`PIECE_STEPS`]. In the atlas each tile is followed by its
//! mipmaps. Block light is a word for each of [`GLOW_TILES`] cubed, which is 0 or the texel at which
//! its cells start, 16 bits each.
//!
//! Lamps and lights have a fourth array. It starts with the roots of their two light trees, and then
//! has the [`Lamp`]s, their [`LightNode`]s, the [`PointLight`]s, and theirs.
//!
//! Rays are given in *base units*, relative to an *anchor* near their origins. A base unit is a
//! voxel, unless the origins of an orthographic camera are spread too widely for that.

use crate::mirror::{constants, structures};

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
    /// The steps in which [`Counters::brightness`] counts 1.
    pub const METER_STEPS: f32 = 1024.0;
    /// The rows of a frame that one invocation of [`Kernel::Scale`](crate::Kernel::Scale) writes.
    pub const SCALED_ROWS: u32 = 64;
    /// The most windows that a ray passes through.
    pub const MAX_WINDOWS: u32 = 7;
    /// The largest [`Window::shift`]. It keeps a window's coordinates exact in an `f32`.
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

    /// The bits of each of the small fields of [`Surface::details`].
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
    /// The flag of a [`Probe::facing`] that is a normal.
    pub const PROBE_SMOOTH: u32 = 1 << 31;
    /// The flag of a [`Probe::facing`] whose pixel has no sharp light, so that the probe carries that too.
    pub const PROBE_ALL_LIGHTS: u32 = 1 << 30;

    /// The [`Surface::form`] of a block.
    pub const FORM_BLOCK: u32 = 0;
    /// The [`Surface::form`] of a cube that stands for smooth ground.
    pub const FORM_SLOPED: u32 = 1;
    /// The [`Surface::form`] of a triangle.
    pub const FORM_FACET: u32 = 2;
    /// The [`Surface::form`] of a shaped block, where that is not on the wall of its cell.
    pub const FORM_SHAPED: u32 = 3;
    /// The bits of [`Surface::form`] that hold one of those.
    pub const FORM_MASK: u32 = 3;
    /// The flag of a cube in a brick whose cells come in whole blocks of 2 x 2 x 2.
    pub const FORM_DOUBLED: u32 = 4;
    /// Where the index of a figure's first texel starts in [`Surface::form`]. It is 0 for none.
    pub const FORM_FIGURE_SHIFT: u32 = 3;

    /// A ray stops at any visible voxel.
    pub const STOP_AT_VISIBLE: u32 = 0;
    /// A ray goes through open voxels.
    pub const STOP_AT_GROUND: u32 = 1;
    /// A ray stops at any visible voxel, unless it starts in one, and then only at ground.
    pub const STOP_AS_SEEN: u32 = 2;

    /// The [`Material::kind`] of all that light does not enter.
    pub const KIND_OPAQUE: u32 = 0;
    /// The [`Material::kind`] that tints as a thin pane does.
    pub const KIND_GLASS: u32 = 1;
    /// The [`Material::kind`] that tints by depth, and ripples.
    pub const KIND_WATER: u32 = 2;

    /// The bits of [`Material::flags`] that are 0, or one of the `DETAIL_` constants.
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
    /// The flag of a material whose voxels are among the [`Lamp`]s, within their range.
    pub const MATERIAL_AIMED: u32 = 1 << 8;

    /// The flag of a [`LightNode::link`] that is the index of a [`Lamp`].
    pub const LINK_LAMP: u32 = 1 << 30;
    /// The flag of one that is the index of a [`PointLight`].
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

    /// The [`Batch::source`] that is the film.
    pub const SOURCE_FILM: u32 = 0;
    /// The [`Batch::source`] that is the new history of colour.
    pub const SOURCE_HISTORY: u32 = 1;
    /// The [`Batch::source`] that is the finished colours.
    pub const SOURCE_COLORS: u32 = 2;

    /// The [`Inspection::subject`] that colours by the kind of node.
    pub const SHOW_KIND: u32 = 0;
    /// The [`Inspection::subject`] that colours by the node's level.
    pub const SHOW_LEVEL: u32 = 1;
    /// The [`Inspection::subject`] that colours by the steps of the ray.
    pub const SHOW_STEPS: u32 = 2;
    /// The [`Inspection::subject`] that draws the cubes of the root.
    pub const SHOW_ROOTS: u32 = 3;
}

/// One texel of the tree: a node, or 16 bytes of a brick's planes and palette.
pub type Entry = [u32; 4];

structures! {
    /// The rows of a picture, or the rays of a list, that one dispatch covers. The push constants.
    pub struct Batch {
        /// The first row, a multiple of [`TILE_SIDE`]. Buffers of pixels start at this row.
        pub first: u32,
        /// The number of rows or rays.
        pub count: u32,
        /// The rows that go to the film, from and up to, counted from `first`. The others are drawn
        /// only as their neighbours. For the kernels that scale, the rows of the frame to write.
        pub kept: [u32; 2],
        /// Where rays pass, from the centres of their pixels.
        pub jitter: [f32; 2],
        /// The row of the film that the first of the kept rows goes to.
        pub film_row: u32,
        /// How many samples the film has already, or in motion a number that counts the frames.
        pub sample_index: u32,
        /// The row of the radiances and the probes that the first row goes to.
        pub output_row: u32,
        /// The side of the square of pixels that share a probe: 4 at low quality, 2 in motion, and otherwise 1.
        pub probe_stride: u32,
        /// The queue whose jobs the dispatch takes.
        pub queue: u32,
        /// What the width of those rays gains over a unit of distance.
        pub cone_angle: f32,
        /// 1 if a sample does not count once a ray has made a request.
        pub is_exact: u32,
        /// 1 if no ray follows those of the queue. For a blur, 1 if it goes down.
        pub is_last: u32,
        /// For bloom: the picture's width and height.
        pub extent: [u32; 2],
        /// Where on the lens the rays start, from the eye.
        pub eye_shift: [f32; 3],
        /// For bloom: the side of the square of pixels that has one glare.
        pub glare_side: u32,
        /// For bloom: one of the `SOURCE_` constants.
        pub source: u32,
        /// For bloom: 1 if blue is the first byte of a colour.
        pub is_bgra: u32,
        /// Pads the structure to its alignment in GLSL.
        pub padding: [u32; 2],
    }

    /// A root of 4 x 4 x 4 nodes with coordinates of its own, for one range of distances.
    pub struct Window {
        /// The unit cell that holds the anchor.
        pub anchor: [i32; 3],
        /// The logarithm of the side of each of the root's cells, in units. It is even.
        pub shift: i32,
        /// Where the anchor is in that cell.
        pub anchor_fraction: [f32; 3],
        /// This window's units in a base unit: 1, or a smaller power of two.
        pub scale: f32,
        /// The low corner of a box that holds all that is visible.
        pub low: [i32; 3],
        /// The entry of the root of all visible voxels.
        pub visible_root: u32,
        /// The high corner of that box.
        pub high: [i32; 3],
        /// The entry of the root of the ground alone.
        pub ground_root: u32,
        /// The distance at which rays enter this window, in base units.
        pub near: f32,
        /// The distance at which rays leave this window, in base units.
        pub far: f32,
        /// The side of a unit cell, in voxels.
        pub unit: f32,
        /// 1 if no window follows.
        pub last: u32,
        /// The first texel of its boxes and figures, and the one after the last.
        pub boxes: [u32; 2],
        /// Its place among the windows.
        pub index: u32,
        /// Pads the structure to its alignment in GLSL.
        pub padding: u32,
    }

    /// A camera.
    pub struct View {
        /// The direction through the picture's centre.
        pub forward: [f32; 3],
        /// The width of a pixel at distance 0: nonzero just if the camera is orthographic.
        pub pixel_width: f32,
        /// The change of direction, or if orthographic of origin, for a pixel to the right.
        pub right: [f32; 3],
        /// What the width of a pixel gains over a unit of distance.
        pub pixel_angle: f32,
        /// The same as `right`, for a pixel down.
        pub down: [f32; 3],
        /// Descent stops at cells of at most this many pixels: 1, or 0 for no level of detail.
        pub finest_pixels: f32,
        /// The eye, relative to `eye_cell`.
        pub eye: [f32; 3],
        /// 1 if the beams have been traced.
        pub has_beams: u32,
        /// The eye's cell, relative to the anchor.
        pub eye_cell: [i32; 3],
        /// Pads the next field to its alignment in GLSL.
        pub gap: u32,
        /// The picture's width and height.
        pub size: [u32; 2],
        /// Pads the structure to its alignment in GLSL.
        pub padding: [u32; 2],
    }

    /// All that shading needs besides the materials.
    pub struct Lighting {
        /// The unit vector towards what casts shadows: the sun or the moon.
        pub key: [f32; 3],
        /// The factor on radiance before tone mapping.
        pub exposure: f32,
        /// The anchor's coordinates, under [`GRAIN_MASK`].
        pub grain: [i32; 3],
        /// The packed open voxel that the eye is in, or 0.
        pub medium: u32,
        /// The unit vector towards the sun.
        pub sun: [f32; 3],
        /// The part of the way to full haze that lies between the real eye and [`View::eye`].
        pub haze_start: f32,
        /// The light of the sun or the moon.
        pub key_light: [f32; 3],
        /// The part of that way that a base unit adds.
        pub haze_rate: f32,
        /// The radiance of the sky straight above.
        pub zenith: [f32; 3],
        /// The side of a base unit, in voxels.
        pub base_unit: f32,
        /// The radiance of the sky at the horizon.
        pub horizon: [f32; 3],
        /// The alpha of the sky.
        pub sky_alpha: f32,
        /// The radiance of the sky straight below.
        pub nadir: [f32; 3],
        /// The index of the material that stands for all higher ids too.
        pub last_material: u32,
        /// What the air gains towards the sun.
        pub glow: [f32; 3],
        /// How bright the stars are.
        pub stars: f32,
        /// What an open surface gets from all around when it faces up.
        pub from_above: [f32; 3],
        /// The length of shadow rays, in voxels.
        pub shadow_reach: f32,
        /// The same as `from_above`, when it faces down.
        pub from_below: [f32; 3],
        /// The time in seconds.
        pub time: f32,
        /// 1 for haze in place of the sky.
        pub is_interior: u32,
        /// 1 if colours drift in wide patches, as suits a generated world.
        pub is_mottled: u32,
        /// Where the anchor is under the clouds, in their widths.
        pub cloud_offset: [f32; 2],
        /// The anchor's cell, from the corner of the range of block light.
        pub glow_anchor: [i32; 3],
        /// 1 if there is any block light.
        pub has_glow: u32,
        /// The anchor's cell, from the origin of the lamps and lights.
        pub lamp_anchor: [i32; 3],
        /// The index of the first [`PointLight`].
        pub first_light: u32,
        /// The low corner of the range of the lamps, from their origin.
        pub lamps_low: [f32; 3],
        /// How many lights from the first may have sharp shadows.
        pub sharp_lights: u32,
        /// The high corner of that range.
        pub lamps_high: [f32; 3],
        /// The share of the sky's light that the air around the eye has.
        pub openness: f32,
        /// The red of each of a relief's colours, from the lowest.
        pub ramp_red: [f32; 4],
        /// Their green.
        pub ramp_green: [f32; 4],
        /// Their blue.
        pub ramp_blue: [f32; 4],
        /// The anchor's height as a part of the relief's, what a voxel adds to that, and the steepening; or 0.
        pub relief: [f32; 3],
        /// The part of the sun's light that a thick cloud takes.
        pub cloud_shade: f32,
        /// The strength of bloom.
        pub bloom: f32,
        /// Pads the next field to its alignment in GLSL.
        pub gap: u32,
        /// Pads the structure to its alignment in GLSL.
        pub padding: [u32; 2],
    }

    /// A sphere around some lamps or lights.
    pub struct LightNode {
        /// Its centre.
        pub center: [f32; 3],
        /// Its radius.
        pub radius: f32,
        /// The light that they give from afar, times the square of the distance.
        pub power: f32,
        /// The index of the first of its two nodes, or under a `LINK_` flag that of its one lamp or light.
        pub link: u32,
        /// Pads the structure to its alignment in GLSL.
        pub padding: [u32; 2],
    }

    /// A box of glowing voxels.
    pub struct Lamp {
        /// Its centre.
        pub center: [f32; 3],
        /// Its material.
        pub material: u32,
        /// The step from there to the middle of one face.
        pub x: [f32; 3],
        /// A bit for each face that is not covered, numbered as in [`Surface`].
        pub faces: u32,
        /// The step to a second.
        pub y: [f32; 3],
        /// How far in front of a face a shadow ray ends.
        pub lift: f32,
        /// The step to a third.
        pub z: [f32; 3],
        /// Pads the structure to its alignment in GLSL.
        pub padding: u32,
    }

    /// A point or spot light.
    pub struct PointLight {
        /// Where it is.
        pub position: [f32; 3],
        /// The square of its radius.
        pub softness: f32,
        /// Its colour, times its intensity.
        pub color: [f32; 3],
        /// The cosine of the angle from its direction at which it has faded out.
        pub edge: f32,
        /// The unit vector that it points along.
        pub direction: [f32; 3],
        /// The cosine of the angle at which it begins to fade.
        pub core: f32,
        /// Gives the structure the size of a [`Lamp`].
        pub padding: [f32; 4],
    }

    /// What a debug view shows.
    pub struct Inspection {
        /// One of the `SHOW_` constants.
        pub subject: u32,
        /// The level of the smallest of the root's cubes.
        pub first_level: u32,
        /// How many cubes there are.
        pub cubes: u32,
    }

    /// The images that a picture is scaled to.
    pub struct Frame {
        /// At a distance `d` along the view, in base units, depth is `(x * d + y) / (z * d + w)`.
        pub projection: [f32; 4],
        /// The images' width and height, in pixels.
        pub size: [u32; 2],
        /// The size of the colours that are scaled to them.
        pub colors_size: [u32; 2],
        /// 1 if blue is the first byte of a colour, and red the third.
        pub is_bgra: u32,
        /// The depth of the sky: 0 or 1.
        pub far_depth: f32,
        /// With [`Switch::Fades`](crate::Switch::Fades), the share of its old colour that a pixel keeps.
        pub kept_share: f32,
        /// Pads the structure to its alignment in GLSL.
        pub padding: u32,
    }

    /// The frame that the history is of, as seen from this one.
    pub struct Past {
        /// The direction through its centre.
        pub forward: [f32; 3],
        /// The number of [`Change`]s since.
        pub changes: u32,
        /// Gives a point's place across it in widths, from its centre; in perspective, at a depth of 1.
        pub right: [f32; 3],
        /// The number of [`Mover`]s since.
        pub movers: u32,
        /// The same as `right`, for the place down it in heights.
        pub down: [f32; 3],
        /// This frame's exposure, over that one's.
        pub exposure_gain: f32,
        /// From its eye to this one's, in base units.
        pub eye_shift: [f32; 3],
        /// Pads the next field to its alignment in GLSL.
        pub first_gap: u32,
        /// From its anchor to this one's, in base units.
        pub anchor_shift: [f32; 3],
        /// Pads the next field to its alignment in GLSL.
        pub second_gap: u32,
        /// The size of its history of light, at which it was traced.
        pub size: [u32; 2],
        /// The size of its history of colour.
        pub colors_size: [u32; 2],
        /// The most frames that those of colour and of light may count for: 0 for one that is missing.
        pub limits: [f32; 2],
        /// Pads the structure to its alignment in GLSL.
        pub padding: [u32; 2],
    }

    /// A box in which something has changed since the last frame, in base units from the eye.
    pub struct Change {
        /// Its low corner.
        pub low: [f32; 3],
        /// The frames over which it is too slight to tell: 0 for an edit, and more for a slow figure.
        pub frames: f32,
        /// Its high corner.
        pub high: [f32; 3],
        /// Pads the structure to its alignment in GLSL.
        pub padding: u32,
    }

    /// A figure that has changed since the last frame. They are in order of `figure`.
    pub struct Mover {
        /// The first row of the affine map that takes a point on it, from the eye, to where that was.
        pub x: [f32; 4],
        /// The second row.
        pub y: [f32; 4],
        /// The third row.
        pub z: [f32; 4],
        /// Its first texel.
        pub figure: u32,
        /// The most frames that the history of its pixels may count for.
        pub limit: u32,
        /// Pads the structure to its alignment in GLSL.
        pub padding: [u32; 2],
    }

    /// Where a pixel's surface was in the last frame.
    pub struct Motion {
        /// From where it is now, in widths and heights of the picture.
        pub offset: [f32; 2],
        /// Its distance from the eye then.
        pub past_distance: f32,
        /// A byte each for the most frames that its colour and its light may keep, and then its figure's tag.
        pub trust: u32,
    }

    /// The ambient light that a traced pixel has gathered over the frames.
    pub struct LightHistory {
        /// Three mantissas of nine bits under their exponent.
        pub light: u32,
        /// Its frames in 32nds, and in the high half its figure's tag.
        pub details: u32,
        /// As in [`Probe`].
        pub plane: f32,
        /// As in [`Probe`].
        pub facing: u32,
    }

    /// The exposed colour that a pixel has gathered over the frames.
    pub struct ColorHistory {
        /// Four half floats: the colour, multiplied by its alpha, and that.
        pub color: [u32; 2],
        /// The least distance around it.
        pub distance: f32,
        /// The weight of its samples.
        pub weight: f32,
    }

    /// What is seen in a mirror, or behind glass or water. Each colour is three half floats. It takes
    /// the place of its ray's [`Surface`].
    pub struct LayerLight {
        /// As in [`Radiance`], and then the voxels that the ray has gone in the first surface's own medium.
        pub direct: [u32; 2],
        /// What `direct` gains for the light that the layer's shadow ray carries.
        pub sunlit: [u32; 2],
        /// As in [`Radiance`].
        pub ambient: [u32; 2],
        /// The distance from the first surface in base units, or [`MAX_DISTANCE`].
        pub depth: f32,
        /// As in [`Probe`].
        pub facing: u32,
    }

    /// What the water and glass so far have done to a layer's ray. Its colours are packed as in [`LightHistory`].
    pub struct Passage {
        /// The part of the light from farther on that gets through.
        pub transmitted: u32,
        /// The part of the ambient light that they send back.
        pub scattered: u32,
        /// How far the ray's origin is from the first surface, along its way, in its window's units.
        pub travelled: f32,
        /// How much of that is in the first surface's own medium.
        pub own_depth: f32,
        /// The packed voxel that the ray enters where its medium ends.
        pub beyond: u32,
        /// The face by which it does.
        pub face: u32,
        /// Its distance from there.
        pub exit: f32,
        /// Pads the structure to its alignment in GLSL.
        pub padding: u32,
    }

    /// How a voxel looks.
    pub struct Material {
        /// Its linear colour.
        pub albedo: [f32; 3],
        /// One of the `KIND_` constants.
        pub kind: u32,
        /// The light that it gives off, in multiples of its colour.
        pub emission: f32,
        /// 0 for a mirror, 1 for matt.
        pub roughness: f32,
        /// The part of the light that it reflects head on, if it is no metal.
        pub reflectance: f32,
        /// How much of it reflects as a metal does, in its own colour.
        pub metalness: f32,
        /// The part of the light from behind that its surface stops.
        pub opacity: f32,
        /// The rate at which each voxel of depth stops the rest.
        pub attenuation: f32,
        /// The seconds between the peaks of its emission, or 0 if that is steady.
        pub period: f32,
        /// Its detail, and [`MATERIAL_AIMED`].
        pub flags: u32,
    }

    /// A ray to cast.
    pub struct Query {
        /// The voxel of its origin, relative to the anchor.
        pub cell: [i32; 3],
        /// The voxels that stop it: one of the `STOP_` constants.
        pub stop: u32,
        /// Where the origin is in that voxel, from 0 up to but not including 1.
        pub fraction: [f32; 3],
        /// Pads it to an entry.
        pub after_fraction: u32,
        /// Its direction.
        pub direction: [f32; 3],
        /// Pads it to an entry. The four below have one of their own, so that reading them does not
        /// hold the ray in registers.
        pub after_direction: u32,
        /// The distance to start at.
        pub near: f32,
        /// The distance to stop at.
        pub far: f32,
        /// Its width at its origin, for level of detail.
        pub width: f32,
        /// What its width gains over a unit of distance.
        pub angle: f32,
    }

    /// What a ray hit.
    pub struct Surface {
        /// The unit cell, in its window's coordinates, or its figure's. So are the face and normal.
        pub cell: [i32; 3],
        /// The packed voxel, and the fields that the `SURFACE_` constants place.
        pub details: u32,
        /// The distance along the ray.
        pub t: f32,
        /// The fields that the `FORM_` constants place. A picture of cubes alone has neither this nor `normal`.
        pub form: u32,
        /// The unit normal in three signed halves, unless a face of the cell was hit.
        pub normal: [u32; 2],
    }

    /// A ray that leaves a surface, in its window's units.
    pub struct SecondaryRay {
        /// The unit cell of its origin.
        pub cell: [i32; 3],
        /// The high bits of two floats: ten of its width at its origin, under 22 of its range.
        pub extent: u32,
        /// For each axis, 16 bits of its origin's place in that cell, under 16 of its direction.
        pub course: [u32; 3],
        /// The light that it carries, or for a layer's ray its medium and flags.
        pub payload: u32,
    }

    /// The head of a queue. It starts with the arguments of an indirect dispatch that takes its jobs.
    pub struct Queue {
        /// The workgroups along x.
        pub columns: u32,
        /// The workgroups along y.
        pub rows: u32,
        /// The workgroups along z: 1.
        pub layers: u32,
        /// The number of jobs.
        pub count: u32,
    }

    /// The light that a pixel receives, each colour as four half floats.
    pub struct Radiance {
        /// The part that is known, and the pixel's alpha.
        pub direct: [u32; 2],
        /// The part that is yet to be multiplied by the pooled probes, and for a layered pixel the
        /// distance to what it chiefly shows, over that to its surface; or else 0.
        pub ambient: [u32; 2],
    }

    /// A pixel's sample of the light around its surface.
    pub struct Probe {
        /// Four half floats: that light, and once it is pooled, the root mean square of its luminance.
        pub light: [u32; 2],
        /// Where the face's plane is along its axis, in base units from the anchor. On smooth
        /// ground, the distance from the eye.
        pub plane: f32,
        /// The face of a block, `FACE_MISS`, or the packed normal of smooth ground under [`PROBE_SMOOTH`].
        pub facing: u32,
    }

    /// The work of one submission.
    pub struct Counters {
        /// Empty cells crossed.
        pub steps: u32,
        /// Entries read.
        pub loads: u32,
        /// Secondary rays sent. They are always counted.
        pub rays: u32,
        /// [`Request`]s made, of which the first [`MAX_REQUESTS`] follow.
        pub requests: u32,
        /// The sum of the square roots of some pixels' luminances, before exposure.
        pub brightness: u32,
        /// The number of those pixels.
        pub metered: u32,
        /// Pads the structure to its alignment in GLSL.
        pub padding: [u32; 2],
    }

    /// A place at which a ray has hit a node that is deferred.
    pub struct Request {
        /// The unit cell.
        pub cell: [i32; 3],
        /// The index of its window.
        pub window: u32,
    }
}

const _: () = assert!(size_of::<LayerLight>() == size_of::<Surface>());
const _: () = assert!(size_of::<PointLight>() == size_of::<Lamp>());
const _: () = assert!(size_of::<[LightNode; 2]>() == size_of::<Lamp>());
const _: () = assert!(READ_BINDINGS as usize >= crate::Binding::ALL.len());
