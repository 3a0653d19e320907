//! The glowing voxels of one chunk, merged greedily into boxes.

use budwood_octree::backend::chunk_may_hold;
use budwood_octree::{MaterialId, Node, Reader, Voxel};
use glam::IVec3;

use super::MAX_LAMPS;
use budwood_world::Result;

/// The side of a chunk.
pub(super) const SIDE: i32 = 64;
/// The longest side of a box. A ray is aimed at a random point of a face, which is noisy on a near and large one.
const MAX_BOX_SIDE: i32 = 4;

/// A box of one material, in a chunk's voxels.
#[derive(Clone, Copy)]
pub(super) struct LampBox {
    pub(super) low: IVec3,
    pub(super) size: IVec3,
    pub(super) material: MaterialId,
    /// As in [`Lamp`](super::Lamp). Those on the chunk's own faces count as open.
    pub(super) faces: u8,
}

/// The boxes of a chunk that have an open face. It stops at one more than [`MAX_LAMPS`].
pub(super) fn lamp_boxes(
    reader: &Reader,
    chunk: Node<'_>,
    glows: &impl Fn(Voxel) -> bool,
) -> Result<Vec<LampBox>> {
    let mut boxes = Vec::new();
    if !chunk_may_hold(&chunk, glows)? {
        return Ok(boxes);
    }
    let mut voxels = vec![Voxel::AIR; SIDE.pow(3) as usize];
    reader.read(chunk.region(), &mut voxels)?;
    let is_inside = |at: IVec3| at.min_element() >= 0 && at.max_element() < SIDE;
    let index = |at: IVec3| at.dot(IVec3::new(SIDE * SIDE, SIDE, 1)) as usize;
    let mut is_taken = vec![false; voxels.len()];
    for (first, &voxel) in (0..).zip(&voxels).filter(|(_, it)| glows(**it)) {
        let low = IVec3::new(first / (SIDE * SIDE), first / SIDE % SIDE, first % SIDE);
        if is_taken[index(low)] {
            continue;
        }
        let mut size = IVec3::ONE;
        for axis in [2, 1, 0] {
            let joins = |at| is_inside(at) && voxels[index(at)] == voxel && !is_taken[index(at)];
            while size[axis] < MAX_BOX_SIDE && beside(low, size, 2 * axis + 1).all(joins) {
                size[axis] += 1;
            }
        }
        cells(low, size).for_each(|at| is_taken[index(at)] = true);
        let is_open = |at| !is_inside(at) || !voxels[index(at)].is_ground();
        let open = (0..6).filter(|&face| beside(low, size, face).any(is_open));
        let faces = open.fold(0, |bits, face| bits | 1 << face);
        let material = voxel.material().unwrap_or_default();
        boxes.extend((faces != 0).then_some(LampBox { low, size, material, faces }));
        if boxes.len() > MAX_LAMPS {
            break;
        }
    }
    Ok(boxes)
}

fn cells(low: IVec3, size: IVec3) -> impl Iterator<Item = IVec3> {
    (0..size.element_product())
        .map(move |it| low + IVec3::new(it % size.x, it / size.x % size.y, it / (size.x * size.y)))
}

/// The cells that touch one face of a box from outside.
fn beside(mut low: IVec3, mut size: IVec3, face: usize) -> impl Iterator<Item = IVec3> {
    let axis = face / 2;
    low[axis] += if face % 2 == 1 { size[axis] } else { -1 };
    size[axis] = 1;
    cells(low, size)
}
