//! Visiting the buds and bricks around a place, with little work for each.
//!
//! The walk is breadth first, so that nodes can be prefetched, and parted into buds and branches
//! without branching.

use glam::{I64Vec3, IVec3};

use crate::error::Result;
use crate::node::Id;
use crate::space::{Address, CHUNK_SIDE, Cube, Level};
use crate::tree::Tree;
use crate::voxel::Voxel;

const BRICKS: i32 = CHUNK_SIDE as i32 / 4;

/// Receives what a chunk and the layer of bricks around it hold, air aside. Places count bricks
/// from the chunk's corner, so they run from -1 to 16.
pub trait BrickVisitor {
    /// The bricks from `min` up to but not including `max` hold only `voxel`.
    fn buds(&mut self, min: IVec3, max: IVec3, voxel: Voxel);

    /// Receives a brick's voxels, with masks as [`brick_masks`](crate::backend::brick_masks) gives
    /// them. A mask may be zero, and its voxel then means nothing.
    fn brick(&mut self, place: IVec3, masks: &[(Voxel, u64)]);
}

/// How many nodes ahead of the walk a node is prefetched.
const PREFETCH_DISTANCE: usize = 16;

/// A node, and its place with a byte for each axis, counted from the lowest of the 27 chunks.
#[derive(Clone, Copy)]
struct LocatedNode(Id, u32);

pub(crate) fn visit_bricks(
    tree: &Tree,
    corner: I64Vec3,
    visitor: &mut impl BrickVisitor,
) -> Result<()> {
    let nodes = tree.nodes();
    let mut level = Partition::with_capacity(27);
    for number in 0..27 {
        let step = IVec3::new(number % 3, number / 3 % 3, number / 9);
        let address = Address::of(corner + (step - 1).as_i64vec3() * CHUNK_SIDE);
        let id = tree.id_of(Cube::around(address, Level::CHUNK))?;
        level
            .add(LocatedNode(id, (step * BRICKS).dot(IVec3::new(1, 1 << 8, 1 << 16)) as u32), true);
    }
    for half in [8, 4, 2, 1] {
        let branches = level.finish(2 * half as i32, visitor);
        level = Partition::with_capacity(8 * branches.len());
        for (number, &LocatedNode(id, place)) in branches.iter().enumerate() {
            branches.get(number + PREFETCH_DISTANCE).inspect(|it| nodes.prefetch(it.0));
            // Of a neighbouring chunk, only the halves that face the middle chunk are wanted.
            let mut wanted = 0xFF;
            for (at, lower) in place.to_le_bytes().into_iter().zip([0x55, 0x33, 0x0F]) {
                wanted &= [!lower, 0xFF, lower, 0][usize::from(at) / BRICKS as usize % 4];
            }
            for (octant, &child) in (0..).zip(nodes.stored_children(id)?) {
                let step = octant & 1 | (octant & 2) << 7 | (octant & 4) << 14;
                level.add(LocatedNode(child, place + step * half), wanted >> octant & 1 == 1);
            }
        }
    }
    let bricks = level.finish(1, visitor);
    for (number, &brick) in bricks.iter().enumerate() {
        bricks.get(number + PREFETCH_DISTANCE).inspect(|it| nodes.prefetch(it.0));
        match nodes.packed(brick.0)?.small() {
            Some(small) => visitor.brick(brick.place(), &small.masks()),
            None => visitor.brick(brick.place(), nodes.voxels(brick.0)?.masks()),
        }
    }
    Ok(())
}

impl LocatedNode {
    #[inline(always)]
    fn place(self) -> IVec3 {
        let [x, y, z, _] = self.1.to_le_bytes();
        IVec3::new(x.into(), y.into(), z.into()) - BRICKS
    }
}

/// The nodes of one level, partitioned in one list: buds from its back, and the others from its
/// front.
struct Partition {
    list: Vec<LocatedNode>,
    others: usize,
    first_bud: usize,
}

impl Partition {
    #[inline(always)]
    fn with_capacity(nodes: usize) -> Self {
        Self { list: vec![LocatedNode(Id(0), 0); nodes], others: 0, first_bud: nodes }
    }

    #[inline(always)]
    fn add(&mut self, node: LocatedNode, is_wanted: bool) {
        self.list[self.others] = node;
        self.list[self.first_bud - 1] = node;
        self.others += usize::from(is_wanted & !node.0.is_bud());
        self.first_bud -=
            usize::from(is_wanted & node.0.is_bud() & (node.0 != Id::bud(Voxel::AIR)));
    }

    /// Visits the buds, which are `width` bricks wide, and gives the others.
    #[inline(always)]
    fn finish(mut self, width: i32, visitor: &mut impl BrickVisitor) -> Vec<LocatedNode> {
        for bud in &self.list[self.first_bud..] {
            let min = bud.place().max(IVec3::NEG_ONE);
            let max = (bud.place() + width).min(IVec3::splat(BRICKS + 1));
            visitor.buds(min, max, Voxel::from_bits(bud.0.0 as u16));
        }
        self.list.truncate(self.others);
        self.list
    }
}
