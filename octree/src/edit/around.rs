//! A node with its six neighbours, for walks that must see across its faces.

use crate::error::Result;
use crate::node::{Id, Nodes};
use crate::space::Direction;
use crate::tree::Root;

/// Seven nodes of one level.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Around {
    pub(super) middle: Id,
    /// By direction.
    pub(super) beside: [Id; 6],
}

impl Around {
    pub(super) fn root(root: Root) -> Self {
        Self { middle: root.id, beside: [Id::bud(root.background); 6] }
    }

    /// The same for each child of the middle node, which is above brick level.
    #[inline]
    pub(super) fn children(self, nodes: Nodes<'_>) -> Result<[Self; 8]> {
        let inner = nodes.children(self.middle)?;
        let mut children = inner.map(|middle| Self { middle, ..self });
        for direction in Direction::ALL {
            let outer = nodes.children(self.beside[direction.index()])?;
            let bit = 1 << direction.axis().index();
            for (octant, child) in children.iter_mut().enumerate() {
                let leaves = (octant & bit != 0) == direction.is_forward();
                child.beside[direction.index()] = if leaves { outer } else { inner }[octant ^ bit];
            }
        }
        Ok(children)
    }
}
