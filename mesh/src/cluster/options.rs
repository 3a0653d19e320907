//! How far to merge.

use budwood_octree::Region;

pub(crate) struct ClusterOptions<'a> {
    /// The level up to which a node's vertices merge.
    pub(crate) lod: &'a (dyn Fn(Region) -> u8 + Sync),
    /// Whether a merged vertex goes to the least error, and not to its members' mean.
    pub(crate) is_sharp: bool,
    /// Whether a merged vertex must stay in its node.
    pub(crate) clamp: bool,
    /// Whether merges that make triangles clash are taken back.
    pub(crate) untangles: bool,
}
