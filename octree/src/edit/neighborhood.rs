//! A node with its six neighbours, for walks that must see across its faces.

use crate::error::Result;
use crate::node::{Id, Nodes};
use crate::space::Direction;
use crate::tree::Root;

/// A node and its six face neighbours, all of one level.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Neighborhood {
    pub(super) center: Id,
    /// The neighbours, indexed by [`Direction::index`].
    pub(super) neighbors: [Id; 6],
}

impl Neighborhood {
    pub(super) fn root(root: Root) -> Self {
        Self { center: root.id, neighbors: [Id::bud(root.background); 6] }
    }

    /// The neighbourhood of each child of the centre, which must be above brick level.
    #[inline]
    pub(super) fn children(self, nodes: Nodes<'_>) -> Result<[Self; 8]> {
        let inner = nodes.children(self.center)?;
        let mut children = inner.map(|center| Self { center, ..self });
        for direction in Direction::ALL {
            let outer = nodes.children(self.neighbors[direction.index()])?;
            let bit = 1 << direction.axis().index();
            for (octant, child) in children.iter_mut().enumerate() {
                let leaves = (octant & bit != 0) == direction.is_forward();
                child.neighbors[direction.index()] =
                    if leaves { outer } else { inner }[octant ^ bit];
            }
        }
        Ok(children)
    }
}
