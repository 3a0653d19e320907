//! The structural diff of two trees.
//!
//! Both trees are walked together, skipping what they share and memoising each pair of nodes.
//! Neighbouring changes are joined on the way up, so that a filled box comes out as one box
//! although no node lines up with it.

use std::fmt;

use glam::I64Vec3;
use hashbrown::{HashMap, HashSet};

use crate::error::Result;
use crate::node::{Id, brick_mask, brick_offset, mask_bounds, set_bits};
use crate::space::{Cube, Level, Region, octant_offset};
use crate::tree::{Root, Tree};
use crate::voxel::Voxel;

/// A pair of nodes whose changes take more boxes than this is reported child by child.
const MAX_BOXES: usize = 16;

/// A box in which every voxel changed in the same way.
///
/// A ground voxel's crossings count as part of it. Where only they changed, `before` is `after`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Change {
    /// The voxels that changed.
    pub region: Region,
    /// The voxel that the box held in the earlier snapshot.
    pub before: Voxel,
    /// The voxel that the box holds in the later snapshot.
    pub after: Voxel,
}

/// How much changed, and where.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct DiffTotals {
    /// The number of voxels that differ, saturating at 2^128 - 1.
    pub voxels: u128,
    /// The tight box around the voxels that differ.
    pub bounds: Option<Region>,
}

/// The difference between two snapshots, from [`Snapshot::diff`](crate::Snapshot::diff).
#[derive(Clone)]
pub struct Diff {
    trees: [Tree; 2],
    clip: Region,
}

/// Two nodes of one level, with the part of them that the clip box leaves.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct NodePair {
    ids: [Id; 2],
    level: Level,
    clip: Region,
}

impl Diff {
    pub(crate) fn new(trees: [Tree; 2], clip: Region) -> Self {
        Self { trees, clip }
    }

    /// Counts the changed voxels and finds their bounds.
    pub fn totals(&self) -> Result<DiffTotals> {
        let Some((pair, cube)) = self.top() else { return Ok(DiffTotals::default()) };
        let totals = self.totals_of(pair, cube, &mut HashMap::new())?;
        Ok(DiffTotals { bounds: totals.bounds.map(|bounds| bounds.moved(cube.min())), ..totals })
    }

    /// The tight box around the changes in each node of `level` that has any. A level below 2
    /// counts as 2.
    ///
    /// The result has an entry for every changed node, so clip a diff that may span very many.
    pub fn bounds_by_node(&self, level: Level) -> Result<Vec<Region>> {
        let mut pending = Vec::from_iter(self.top());
        let mut all = Vec::new();
        let mut memo = HashMap::new();
        while let Some((pair, cube)) = pending.pop() {
            if pair.level > level.max(Level::BRICK) {
                pending.extend(self.children(pair, cube)?.into_iter().flatten());
            } else {
                let bounds = self.totals_of(pair, cube, &mut memo)?.bounds;
                all.extend(bounds.map(|bounds| bounds.moved(cube.min())));
            }
        }
        Ok(all)
    }

    /// Whether nothing changed. It stops at the first change.
    pub fn is_empty(&self) -> Result<bool> {
        self.top().map_or(Ok(true), |(pair, cube)| self.is_same(pair, cube, &mut HashSet::new()))
    }

    /// The changes, as boxes that do not overlap. They are found as they are asked for.
    pub fn changes(&self) -> Changes<'_> {
        Changes {
            diff: self,
            memo: HashMap::new(),
            pending: self.top().into_iter().collect(),
            ready: Vec::new(),
        }
    }

    fn top(&self) -> Option<(NodePair, Cube)> {
        let [before, after] = self.trees.each_ref().map(|tree| tree.root);
        let level = if before.background == after.background {
            before.level.max(after.level)
        } else {
            Level::MAX
        };
        self.pair([before.id_at(level), after.id_at(level)], Cube::root(level))
    }

    /// The pair in `cube`, unless it is clipped away or known to be equal.
    fn pair(&self, ids: [Id; 2], cube: Cube) -> Option<(NodePair, Cube)> {
        if ids[0] == ids[1] && self.trees[0].pool.shares(ids[0], &self.trees[1].pool) {
            return None;
        }
        Some((NodePair { ids, level: cube.level, clip: self.clip.within(cube)? }, cube))
    }

    fn children(&self, pair: NodePair, cube: Cube) -> Result<[Option<(NodePair, Cube)>; 8]> {
        let before = self.trees[0].children(pair.ids[0], cube.level)?;
        let after = self.trees[1].children(pair.ids[1], cube.level)?;
        Ok(std::array::from_fn(|octant| {
            self.pair([before[octant], after[octant]], cube.child(octant))
        }))
    }

    /// Calls `change` with each two voxels of a pair of bricks that differ, and where they do.
    fn compare_bricks(
        &self,
        pair: NodePair,
        mut change: impl FnMut(Voxel, Voxel, u64),
    ) -> Result<()> {
        let earlier = self.trees[0].nodes().brick(pair.ids[0])?;
        let later = self.trees[1].nodes().brick(pair.ids[1])?;
        let reshaped = set_bits(earlier.owners() | later.owners())
            .filter(|&index| earlier.crossings_of(index) != later.crossings_of(index))
            .fold(0, |mask, index| mask | 1 << index);
        for &(before, was) in earlier.masks() {
            for &(after, is) in later.masks() {
                let differing = if after == before { reshaped } else { u64::MAX };
                change(before, after, was & is & differing & brick_mask(pair.clip));
            }
        }
        Ok(())
    }

    fn changed_mask(&self, pair: NodePair) -> Result<u64> {
        let mut changed = 0;
        self.compare_bricks(pair, |_, _, mask| changed |= mask)?;
        Ok(changed)
    }

    fn is_same(&self, pair: NodePair, cube: Cube, memo: &mut HashSet<NodePair>) -> Result<bool> {
        if pair.buds().is_some() {
            return Ok(false);
        }
        if pair.level == Level::BRICK {
            return Ok(self.changed_mask(pair)? == 0);
        }
        // A pair that was met before was equal, or the walk would have ended there.
        if memo.insert(pair) {
            for (child, cube) in self.children(pair, cube)?.into_iter().flatten() {
                if !self.is_same(child, cube, memo)? {
                    return Ok(false);
                }
            }
        }
        Ok(true)
    }

    /// The totals of one pair, with bounds relative to its corner.
    fn totals_of(
        &self,
        pair: NodePair,
        cube: Cube,
        memo: &mut HashMap<NodePair, DiffTotals>,
    ) -> Result<DiffTotals> {
        if pair.buds().is_some() {
            return Ok(DiffTotals { voxels: pair.clip.volume(), bounds: Some(pair.clip) });
        }
        if pair.level == Level::BRICK {
            let changed = self.changed_mask(pair)?;
            return Ok(DiffTotals {
                voxels: changed.count_ones().into(),
                bounds: mask_bounds(changed),
            });
        }
        if let Some(&totals) = memo.get(&pair) {
            return Ok(totals);
        }
        let mut totals = DiffTotals::default();
        for (child, child_cube) in self.children(pair, cube)?.into_iter().flatten() {
            let part = self.totals_of(child, child_cube, memo)?;
            let bounds = part.bounds.map(|bounds| bounds.moved(child_cube.min() - cube.min()));
            totals.voxels = totals.voxels.saturating_add(part.voxels);
            totals.bounds = totals.bounds.into_iter().chain(bounds).reduce(Region::union);
        }
        memo.insert(pair, totals);
        Ok(totals)
    }
}

/// Whether a tree holds only background beyond the range of coordinates, which the two largest
/// roots reach past. Only a malformed tree does not.
pub(crate) fn stays_in_range(tree: &Tree) -> Result<bool> {
    let cube = tree.root.cube();
    let whole = Region::local(cube.min(), cube.min() + cube.level.side());
    let empty = Tree { root: Root::empty(tree.root.background), ..tree.clone() };
    // Looking only at the slabs beyond each face keeps the walk out of the content.
    for axis in 0..3 {
        let mut below = whole.max();
        let mut above = whole.min();
        below[axis] = Region::ALL.min()[axis];
        above[axis] = Region::ALL.max()[axis];
        for slab in [Region::local(whole.min(), below), Region::local(above, whole.max())] {
            if !slab.is_empty() && !Diff::new([empty.clone(), tree.clone()], slab).is_empty()? {
                return Ok(false);
            }
        }
    }
    Ok(true)
}

impl NodePair {
    fn buds(self) -> Option<(Voxel, Voxel)> {
        self.ids[0].as_bud().zip(self.ids[1].as_bud())
    }
}

/// The boxes of a [`Diff`].
pub struct Changes<'a> {
    diff: &'a Diff,
    memo: HashMap<NodePair, Option<Vec<Change>>>,
    pending: Vec<(NodePair, Cube)>,
    ready: Vec<Change>,
}

impl Changes<'_> {
    fn refill(&mut self) -> Result<()> {
        while self.ready.is_empty() {
            let Some((pair, cube)) = self.pending.pop() else { break };
            match self.boxes(pair, cube)? {
                Some(boxes) => {
                    self.ready.extend(boxes.into_iter().map(|change| change.moved(cube.min())))
                }
                None => {
                    self.pending.extend(self.diff.children(pair, cube)?.into_iter().flatten().rev())
                }
            }
        }
        Ok(())
    }

    /// A pair's changes relative to its corner, or `None` if it is a branch with too many.
    fn boxes(&mut self, pair: NodePair, cube: Cube) -> Result<Option<Vec<Change>>> {
        if let Some((before, after)) = pair.buds() {
            return Ok(Some(vec![Change { region: pair.clip, before, after }]));
        }
        if pair.level == Level::BRICK {
            let mut boxes = Vec::new();
            self.diff.compare_bricks(pair, |before, after, mask| {
                boxes.extend(boxes_of_mask(mask).map(|region| Change { region, before, after }));
            })?;
            return Ok(Some(boxes));
        }
        if let Some(boxes) = self.memo.get(&pair) {
            return Ok(boxes.clone());
        }
        let boxes = self.joined_children(pair, cube)?;
        self.memo.insert(pair, boxes.clone());
        Ok(boxes)
    }

    fn joined_children(&mut self, pair: NodePair, cube: Cube) -> Result<Option<Vec<Change>>> {
        let mut parts: [Vec<Change>; 8] = Default::default();
        for (octant, child) in self.diff.children(pair, cube)?.into_iter().enumerate() {
            let Some((child, cube)) = child else { continue };
            let Some(boxes) = self.boxes(child, cube)? else { return Ok(None) };
            let offset = octant_offset(octant) * cube.level.side();
            parts[octant] = boxes.into_iter().map(|change| change.moved(offset)).collect();
        }
        for axis in 0..3 {
            for low in (0..8).step_by(2 << axis) {
                for change in std::mem::take(&mut parts[low + (1 << axis)]) {
                    if !parts[low].iter_mut().any(|other| other.absorb(change, axis)) {
                        parts[low].push(change);
                    }
                }
            }
        }
        let [boxes, ..] = parts;
        Ok((boxes.len() <= MAX_BOXES).then_some(boxes))
    }
}

impl Iterator for Changes<'_> {
    type Item = Result<Change>;

    fn next(&mut self) -> Option<Result<Change>> {
        if let Err(error) = self.refill() {
            self.pending.clear();
            return Some(Err(error));
        }
        self.ready.pop().map(Ok)
    }
}

impl Change {
    fn moved(self, offset: I64Vec3) -> Self {
        Self { region: self.region.moved(offset), ..self }
    }

    /// Takes in `next` if it is the same change, and continues this box along `axis`.
    fn absorb(&mut self, next: Self, axis: usize) -> bool {
        let mut min = self.region.min();
        let mut max = self.region.max();
        min[axis] = max[axis];
        max[axis] = next.region.max()[axis];
        let continues = next == Self { region: Region::local(min, max), ..*self };
        if continues {
            self.region = self.region.union(next.region);
        }
        continues
    }
}

/// Covers a brick's mask with boxes, each grown from the lowest voxel left along x, y and z.
fn boxes_of_mask(mut mask: u64) -> impl Iterator<Item = Region> {
    std::iter::from_fn(move || {
        let min = (mask != 0).then(|| brick_offset(mask.trailing_zeros()))?;
        let mut region = Region::local(min, min + 1);
        for step in I64Vec3::AXES {
            loop {
                let grown = Region::local(min, region.max() + step);
                if grown.max().max_element() > 4 || brick_mask(grown) & !mask != 0 {
                    break;
                }
                region = grown;
            }
        }
        mask &= !brick_mask(region);
        Some(region)
    })
}

impl fmt::Debug for Diff {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Diff").field("clip", &self.clip).finish_non_exhaustive()
    }
}

impl fmt::Debug for Changes<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Changes").field("diff", self.diff).finish_non_exhaustive()
    }
}
