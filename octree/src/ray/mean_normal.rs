//! The mean normal of a node's smooth ground, for level of detail.
//!
//! From afar smooth ground is drawn as its cubes, lit by the mean normal of their crossings. That
//! needs no vertices and no neighbours.

use glam::{Vec3, Vec4, Vec4Swizzles};

use crate::cursor::Node;
use crate::error::Result;
use crate::node::{Id, Nodes};
use crate::space::{Cube, Level};
use crate::tree::Tree;

/// A cube's face keeps its own normal unless its cosine with the mean normal is above this. A wall
/// with one smooth side must not lend that side's normal to the other.
pub const MIN_NORMAL_COSINE: f32 = -0.5;
/// A mean of unit normals that is shorter than this has no meaningful direction.
const MIN_MEAN_LENGTH: f32 = 0.35;

/// The unit mean normal of each octant of a node of level 2 or more, or zero where it has none. A
/// node without crossings gives `None`.
#[inline]
pub fn octant_mean_normals(node: &Node<'_>) -> Result<Option<[Vec3; 8]>> {
    let nodes = node.tree().nodes();
    match node.key() {
        Some(key) if nodes.has_crossings(key.id, key.level)? => {
            Ok(Some(octant_sums(nodes, key.id, key.level, sum)?.map(direction)))
        }
        _ => Ok(None),
    }
}

/// The unit mean normal of a cube of level 1 or more, inside the root, or zero if it has none.
pub(super) fn mean_normal(tree: &Tree, cube: Cube) -> Result<Vec3> {
    let stored = Cube::around(cube.corner, cube.level.max(Level::BRICK));
    let id = tree.id_of(stored)?;
    Ok(direction(if stored == cube {
        sum(tree.nodes(), id, cube.level)?
    } else {
        brick_sums(tree.nodes(), id)?[cube.corner.octant(Level::BRICK)]
    }))
}

/// Normalises a sum, whose `xyz` is the total of some normals and whose `w` is their number.
fn direction(sum: Vec4) -> Vec3 {
    let length = sum.xyz().length();
    if length > MIN_MEAN_LENGTH * sum.w { sum.xyz() / length } else { Vec3::ZERO }
}

/// Sums the normals of one brick from each octant of a node. Up to level 3, that is every brick.
fn sum(nodes: Nodes<'_>, id: Id, level: Level) -> Result<Vec4> {
    Ok(octant_sums(nodes, id, level, sample)?.into_iter().sum())
}

fn octant_sums(
    nodes: Nodes<'_>,
    id: Id,
    level: Level,
    of_child: fn(Nodes<'_>, Id, Level) -> Result<Vec4>,
) -> Result<[Vec4; 8]> {
    if level == Level::BRICK {
        return brick_sums(nodes, id);
    }
    let mut sums = [Vec4::ZERO; 8];
    for (sum, child) in sums.iter_mut().zip(nodes.children(id)?) {
        if nodes.has_crossings(child, level.below())? {
            *sum = of_child(nodes, child, level.below())?;
        }
    }
    Ok(sums)
}

/// Sums the normals of one brick of a node. Upper octants are tried first, since ground is mostly
/// seen from above.
fn sample(nodes: Nodes<'_>, id: Id, level: Level) -> Result<Vec4> {
    if level == Level::BRICK {
        return Ok(brick_sums(nodes, id)?.into_iter().sum());
    }
    let children = nodes.children(id)?;
    for octant in [2, 7, 3, 6, 0, 5, 1, 4] {
        if nodes.has_crossings(children[octant], level.below())? {
            return sample(nodes, children[octant], level.below());
        }
    }
    Ok(Vec4::ZERO)
}

fn brick_sums(nodes: Nodes<'_>, id: Id) -> Result<[Vec4; 8]> {
    let mut sums = [Vec4::ZERO; 8];
    nodes.crossings(id)?.for_each(|index, _, crossing| {
        let octant = index >> 1 & 1 | index >> 2 & 2 | index >> 3 & 4;
        sums[octant as usize] += crossing.normal().extend(1.0);
    });
    Ok(sums)
}
