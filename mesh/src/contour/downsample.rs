//! Downsampling for the level of detail of blocks: one voxel for each node of some level.

use budwood_octree::{Level, Node, Reader, Region, Shape, Snapshot, Store, Voxel};
use glam::I64Vec3;

use crate::error::{Error, Result};
use crate::mesh::Mesh;

/// No more nodes than this are looked at.
const MAX_NODES: usize = 1 << 28;

pub(crate) struct Downsampled {
    /// A node is a block of its summary's voxel if at least half of it is visible.
    pub(crate) snapshot: Snapshot,
    /// The blocks that touch the region that was asked for.
    pub(crate) region: Region,
    level: Level,
    /// Where block zero starts. Large nodes do not start at multiples of their size.
    zero: I64Vec3,
}

impl Downsampled {
    pub(crate) fn new(reader: &Reader, region: Region, level: Level) -> Result<Self> {
        let zero = level.corner_of([0; 3]);
        let side = level.side();
        let shrunk = |region: Region| {
            let [min, max] = [region.min(), region.max() + (side - 1)];
            Region::clamped((min - zero) >> level.get(), (max - zero) >> level.get())
        };
        // An open mesh depends on the blocks just beyond its region.
        let wanted = Region::clamped(region.min() - 2 * side, region.max() + 2 * side);
        let mut store = Store::new();
        let empty = store.empty(Voxel::AIR);
        let mut edit = store.edit(&empty)?;
        let mut pending: Vec<Node<'_>> = vec![reader.node_at([0; 3], Level::MAX)?];
        for _ in 0..MAX_NODES {
            let Some(node) = pending.pop() else {
                return Ok(Self { snapshot: edit.finish()?, region: shrunk(region), level, zero });
            };
            let Some(part) = node.region().intersection(wanted) else { continue };
            let summary = node.summary()?;
            match node.bud() {
                _ if summary.coverage() == 0 => {}
                _ if node.level() == level && summary.coverage() < 128 => {}
                _ if node.level() == level => edit.set(shrunk(part).min(), summary.voxel())?,
                Some(voxel) if node.level().side() > 4 * side => {
                    edit.fill(&Shape::cuboid(shrunk(part)), voxel)?;
                }
                _ => pending.extend(node.children()?),
            }
        }
        Err(Error::TooLarge)
    }

    /// Takes a mesh of the blocks back to the coordinates of voxels.
    pub(crate) fn enlarge(&self, mesh: &mut Mesh) {
        mesh.origin = self.zero + mesh.origin * self.level.side();
        mesh.positions.iter_mut().for_each(|position| *position *= self.level.side() as f64);
    }
}
