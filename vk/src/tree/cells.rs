//! The 4 x 4 x 4 cells of a node.

use budwood_octree::Node;

use crate::error::Result;

/// Visits a node's 64 grandchildren in the order of their bits.
pub(super) fn for_each_cell<'n>(
    node: Node<'n>,
    mut visit: impl FnMut(usize, Node<'n>) -> Result<()>,
) -> Result<()> {
    let children = node.children()?;
    let of = |octant: usize| children[octant].children();
    let grandchildren = [of(0)?, of(1)?, of(2)?, of(3)?, of(4)?, of(5)?, of(6)?, of(7)?];
    let octant = |bits: usize| bits & 1 | bits >> 1 & 2 | bits >> 2 & 4;
    (0..64).try_for_each(|bit| visit(bit, grandchildren[octant(bit >> 1)][octant(bit)]))
}

/// The occupied cells of a mask that have no occupied neighbour on one face, which is numbered as in
/// [`Surface`](budwood_shaders::layout::Surface).
pub(super) fn open_on(face: usize, mask: u64) -> u64 {
    const LAST_LAYERS: [u64; 3] = [0x8888_8888_8888_8888, 0xF000_F000_F000_F000, 0xFFFF << 48];
    let stride = 1 << (2 * (face / 2));
    let inner = !LAST_LAYERS[face / 2];
    mask & !if face % 2 == 1 { mask >> stride & inner } else { (mask & inner) << stride }
}
