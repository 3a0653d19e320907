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

pub use crate::{constants::*, structures::*};

/// One texel of the tree: a node, or 16 bytes of a brick's planes and palette.
pub type Entry = [u32; 4];

const _: () = assert!(size_of::<LayerLight>() == size_of::<Surface>());
const _: () = assert!(size_of::<PointLight>() == size_of::<Lamp>());
const _: () = assert!(size_of::<[LightNode; 2]>() == size_of::<Lamp>());
const _: () = assert!(READ_BINDINGS as usize >= crate::Binding::ALL.len());
