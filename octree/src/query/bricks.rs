//! Visiting the buds and bricks around a place, with little work for each.

use glam::{I64Vec3, IVec3};

use crate::error::Result;
use crate::node::{Id, Nodes, bits_of};
use crate::space::{Address, CHUNK_SIDE, Cube, Level};
use crate::tree::Tree;
use crate::voxel::Voxel;

const BRICKS: i32 = CHUNK_SIDE as i32 / 4;

/// Is told what a chunk and the layer of bricks around it hold, air aside. Places count bricks from the
/// chunk's corner, so they run from -1 to 16. It is not part of the stable interface.
pub trait BrickVisitor {
    /// The bricks from `min` up to but not including `max` hold only `voxel`.
    fn buds(&mut self, min: IVec3, max: IVec3, voxel: Voxel);

    /// A brick's voxels, with masks as [`Node::masks`](crate::Node::masks) gives them. But a mask may be
    /// zero, and its voxel then means nothing.
    fn brick(&mut self, place: IVec3, masks: &[(Voxel, u64)]);
}

pub(crate) fn visit_bricks(
    tree: &Tree,
    corner: I64Vec3,
    visitor: &mut impl BrickVisitor,
) -> Result<()> {
    for number in 0..27 {
        let step = IVec3::new(number % 3, number / 3 % 3, number / 9) - 1;
        let id = tree.id_of(Cube::around(
            Address::of(corner + step.as_i64vec3() * CHUNK_SIDE),
            Level::CHUNK,
        ))?;
        match id.as_bud() {
            Some(voxel) => visit_bud(voxel, step * BRICKS, BRICKS, visitor),
            None => visit_branch(tree.nodes(), id, step * BRICKS, BRICKS / 2, visitor)?,
        }
    }
    Ok(())
}

#[inline(always)]
fn visit_bud(voxel: Voxel, place: IVec3, width: i32, visitor: &mut impl BrickVisitor) {
    if voxel != Voxel::AIR {
        visitor.buds(
            place.max(IVec3::NEG_ONE),
            (place + width).min(IVec3::splat(BRICKS + 1)),
            voxel,
        );
    }
}

/// Its children are `half` bricks wide.
fn visit_branch(
    nodes: Nodes<'_>,
    id: Id,
    place: IVec3,
    half: i32,
    visitor: &mut impl BrickVisitor,
) -> Result<()> {
    let children = nodes.stored_children(id)?;
    let (mut wanted, mut buds) = (0xFF, 0);
    for (axis, lower) in [0x55, 0x33, 0x0F].into_iter().enumerate() {
        wanted &= if place[axis] < 0 {
            !lower
        } else if place[axis] >= BRICKS {
            lower
        } else {
            0xFF
        };
    }
    for (octant, child) in children.iter().enumerate() {
        wanted &= !(u64::from(*child == Id::bud(Voxel::AIR)) << octant);
        buds |= u64::from(child.is_bud()) << octant;
    }
    let child = |octant: u32| {
        let offset = IVec3::new(octant as i32, octant as i32 >> 1, octant as i32 >> 2) & 1;
        (children[octant as usize % 8], place + offset * half)
    };
    bits_of(wanted & !buds).for_each(|octant| nodes.prefetch(child(octant).0));
    for (id, place) in bits_of(wanted & buds).map(child) {
        visit_bud(Voxel::from_bits(id.0 as u16), place, half, visitor);
    }
    for (id, place) in bits_of(wanted & !buds).map(child) {
        if half > 1 {
            visit_branch(nodes, id, place, half / 2, visitor)?;
        } else if let Some(few) = nodes.packed(id)?.few() {
            visitor.brick(place, &few.masks());
        } else {
            visitor.brick(place, nodes.voxels(id)?.masks());
        }
    }
    Ok(())
}
