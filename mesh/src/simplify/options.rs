//! How far to simplify.

use budwood_octree::Region;

pub(crate) struct SimplifyOptions<'a> {
    /// The level up to which a node's vertices merge, whatever the error.
    pub(crate) lod: &'a (dyn Fn(Region) -> u8 + Sync),
    /// How far other merges may move the surface, in voxels.
    pub(crate) error: Option<f64>,
    /// Whether a merged vertex goes to the least error, and not to its members' mean.
    pub(crate) is_sharp: bool,
    /// Whether a merged vertex must stay in its node.
    pub(crate) clamp: bool,
}
