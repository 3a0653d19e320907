//! Finding stored crossings.

use glam::I64Vec3;
use hashbrown::HashSet;

use crate::crossing::Crossing;
use crate::error::Result;
use crate::node::{brick_mask, brick_offset};
use crate::space::{Address, Cube, Direction, Edge, Level, Region};
use crate::tree::Tree;

/// The crossing stored on an edge, with whichever end is ground.
pub(crate) fn stored_crossing(tree: &Tree, edge: Edge) -> Result<Option<Crossing>> {
    let mut found = None;
    for (end, is_forward) in edge.ends().into_iter().zip([true, false]) {
        let address = Address::of(end);
        let place = (address.brick_index() as u32, Direction::new(edge.axis, is_forward));
        let brick = tree.id_of(Cube::around(address, Level::BRICK))?;
        tree.nodes().crossings(brick)?.for_each(|index, direction, crossing| {
            found = found.or(((index, direction) == place).then_some(crossing));
        });
    }
    Ok(found)
}

/// Calls `visit` with each stored crossing whose ground end is in `region`.
pub(crate) fn for_each_crossing(
    tree: &Tree,
    region: Region,
    mut visit: impl FnMut(Edge, Crossing),
) -> Result<()> {
    let nodes = tree.nodes();
    let mut pending = vec![(tree.root.id, tree.root.cube())];
    while let Some((id, cube)) = pending.pop() {
        let Some(part) = region.within(cube) else { continue };
        if cube.level == Level::BRICK {
            let wanted = brick_mask(part);
            nodes.crossings(id)?.for_each(|index, direction, crossing| {
                if wanted >> index & 1 == 1 {
                    visit(Edge::leaving(cube.min() + brick_offset(index), direction), crossing);
                }
            });
        } else if nodes.has_crossings(id, cube.level)? {
            let children = nodes.children(id)?;
            pending.extend((0..8).rev().map(|octant| (children[octant], cube.child(octant))));
        }
    }
    Ok(())
}

/// Whether a crossing is stored on any edge of the cells of the voxels in `cells`.
pub(crate) fn has_smooth_cell(tree: &Tree, cells: Cube) -> Result<bool> {
    // Those are the edges with both ends in this box.
    let ends = Region::local(cells.min(), cells.min() + cells.level.side() + 1);
    let nodes = tree.nodes();
    let mut pending = vec![(tree.root.id, tree.root.cube())];
    let mut seen = HashSet::new();
    while let Some((id, cube)) = pending.pop() {
        if ends.within(cube).is_none() || !nodes.has_crossings(id, cube.level)? {
            continue;
        }
        if cube.level == Level::BRICK {
            let crossings = nodes.crossings(id)?;
            let has_any = |direction: Direction| {
                let owners = ends.intersection(ends.moved(-direction.step()));
                let owners = owners.and_then(|owners| owners.within(cube)).map_or(0, brick_mask);
                owners & crossings.mask(direction) != 0
            };
            if Direction::ALL.into_iter().any(has_any) {
                return Ok(true);
            }
            continue;
        }
        // The answer depends only on the node, and on how the box lies within one voxel of it.
        let relative = |corner: I64Vec3| {
            (corner - cube.min()).clamp(I64Vec3::NEG_ONE, I64Vec3::splat(cube.level.side() + 1))
        };
        if seen.insert((id, cube.level, relative(ends.min()), relative(ends.max()))) {
            let children = nodes.children(id)?;
            pending.extend((0..8).map(|octant| (children[octant], cube.child(octant))));
        }
    }
    Ok(false)
}
