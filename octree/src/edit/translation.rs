//! Moving a whole tree by any offset.
//!
//! A node of the result is a window onto eight neighbouring source nodes of the same level, always
//! at the same place among them. So it depends only on their ids, and is memoised by them, as in
//! HashLife (Gosper, "Exploiting Regularities in Large Cellular Spaces", 1984).

use glam::I64Vec3;
use hashbrown::HashMap;

use crate::error::Result;
use crate::node::{Brick, Draft, Id, Part, brick_mask, set_bits};
use crate::space::{Address, Cube, Level, Region, octant_offset};
use crate::tree::Tree;

/// Drafts the node that fills `cube` once `tree` has moved by `offset`.
pub(crate) fn translate(
    tree: &Tree,
    draft: &mut Draft,
    cube: Cube,
    offset: I64Vec3,
) -> Result<Part> {
    let start = cube.min() - offset;
    let mut sources = [tree.root.id; 8];
    for (octant, source) in sources.iter_mut().enumerate() {
        let inside = Address::of(start + octant_offset(octant) * cube.level.side());
        *source = tree.id_of(Cube::around(inside, cube.level))?;
    }
    Translation { tree, draft, back: -offset, memo: HashMap::new() }.node(sources, cube.level)
}

struct Translation<'a> {
    tree: &'a Tree,
    draft: &'a mut Draft,
    /// The offset from a voxel of the result to its source. Its low bits place the window.
    back: I64Vec3,
    memo: HashMap<([Id; 8], Level), Part>,
}

impl Translation<'_> {
    fn node(&mut self, mut sources: [Id; 8], level: Level) -> Result<Part> {
        let window = self.back & (level.side() - 1);
        // Where the window lines up on an axis, it sees nothing of the farther nodes.
        let seen = window.cmpne(I64Vec3::ZERO).bitmask() as usize;
        sources = std::array::from_fn(|octant| sources[octant & seen]);
        if sources == [sources[0]; 8]
            && (sources[0].is_bud() || (seen == 0 && sources[0] != Id::ABOVE_ROOT))
        {
            return Ok(Part::Ready(sources[0]));
        }
        if let Some(&part) = self.memo.get(&(sources, level)) {
            return Ok(part);
        }
        let part = if level == Level::BRICK {
            self.brick(sources, window)?
        } else {
            self.branch(sources, level, window)?
        };
        self.memo.insert((sources, level), part);
        Ok(part)
    }

    fn branch(&mut self, sources: [Id; 8], level: Level, window: I64Vec3) -> Result<Part> {
        let mut halves = [sources; 8];
        for (halves, source) in halves.iter_mut().zip(sources) {
            *halves = self.tree.children(source, level)?;
        }
        let octant = |at: I64Vec3| (at & 1).dot(I64Vec3::new(1, 2, 4)) as usize;
        let half = |at: I64Vec3| halves[octant(at >> 1)][octant(at)];
        let mut parts = sources.map(Part::Ready);
        for (child, part) in parts.iter_mut().enumerate() {
            let first = (window >> level.below().get()) + octant_offset(child);
            *part = self.node(
                std::array::from_fn(|next| half(first + octant_offset(next))),
                level.below(),
            )?;
        }
        Ok(self.draft.branch(parts, level))
    }

    fn brick(&mut self, sources: [Id; 8], window: I64Vec3) -> Result<Part> {
        let mut pieces = Vec::new();
        for (octant, source) in sources.into_iter().enumerate() {
            // Where the window's corner lies, seen from this source.
            let corner = window - octant_offset(octant) * 4;
            let part =
                Region::local(corner.max(I64Vec3::ZERO), (corner + 4).min(I64Vec3::splat(4)));
            if !part.is_empty() {
                // No bit of the part crosses a row's end, so one rotation moves them all.
                let distance = corner.dot(I64Vec3::new(1, 4, 16)).rem_euclid(64) as u32;
                pieces.push((self.tree.nodes().brick(source)?, brick_mask(part), distance));
            }
        }
        let mut brick = Brick::from_masks(pieces.iter().flat_map(|(source, part, distance)| {
            source
                .masks()
                .iter()
                .map(move |&(voxel, mask)| (voxel, (mask & part).rotate_right(*distance)))
        }));
        for (source, part, distance) in &pieces {
            for index in set_bits(source.owners() & part) {
                brick.copy_crossings(index.wrapping_sub(*distance) % 64, source, index);
            }
        }
        Ok(self.draft.brick(&mut brick))
    }
}
