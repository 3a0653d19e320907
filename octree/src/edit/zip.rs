//! Combining whole trees voxel by voxel.
//!
//! This is the memoised `apply` of decision diagrams (Bryant, "Graph-Based Algorithms for Boolean
//! Function Manipulation", 1986). It costs only the distinct nodes where the trees interleave.

use hashbrown::HashMap;
use smallvec::SmallVec;

use crate::error::Result;
use crate::node::{Brick, Draft, Id, Nodes, Part};
use crate::space::Level;
use crate::voxel::Voxel;

/// A voxel with its crossings, which go wherever it goes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct HermiteVoxel {
    pub(super) voxel: Voxel,
    /// The voxel's crossings, if it has any, named by the first input that has the same ones here.
    crossings: Option<u8>,
}

impl HermiteVoxel {
    fn block(voxel: Voxel) -> Self {
        Self { voxel, crossings: None }
    }

    pub(super) fn is_set(self) -> bool {
        self.voxel != Voxel::UNSET
    }

    /// The same surface, of another material.
    pub(super) fn made_of(self, voxel: Voxel) -> Self {
        Self { voxel, crossings: self.crossings.filter(|_| voxel.is_ground()) }
    }
}

/// How `N` trees become one.
pub(crate) trait CombineRule<const N: usize> {
    fn value(&self, values: [HermiteVoxel; N]) -> HermiteVoxel;

    /// The result for voxels that have no crossings.
    fn voxel(&self, voxels: [Voxel; N]) -> Voxel {
        self.value(voxels.map(HermiteVoxel::block)).voxel
    }

    /// The result for these nodes, if it is plain without looking inside them.
    fn shortcut(&self, nodes: Nodes<'_>, ids: [Id; N], level: Level) -> Result<Option<Id>>;
}

pub(crate) struct Zip<'a, R, const N: usize> {
    nodes: Nodes<'a>,
    draft: &'a mut Draft,
    rule: &'a R,
    memo: HashMap<([Id; N], Level), Part>,
}

impl<'a, R: CombineRule<N>, const N: usize> Zip<'a, R, N> {
    pub(crate) fn new(nodes: Nodes<'a>, draft: &'a mut Draft, rule: &'a R) -> Self {
        Self { nodes, draft, rule, memo: HashMap::new() }
    }

    pub(super) fn draft(&mut self) -> &mut Draft {
        self.draft
    }

    /// Drafts the combination of `N` nodes of one level and place.
    pub(crate) fn node(&mut self, ids: [Id; N], level: Level) -> Result<Part> {
        if ids.iter().all(|id| id.is_bud()) {
            return Ok(Part::Ready(Id::bud(
                self.rule.voxel(ids.map(|id| id.as_bud().unwrap_or_default())),
            )));
        }
        if let Some(id) = self.rule.shortcut(self.nodes, ids, level)? {
            return Ok(Part::Ready(id));
        }
        if let Some(&part) = self.memo.get(&(ids, level)) {
            return Ok(part);
        }
        let part =
            if level == Level::BRICK { self.bricks(ids)? } else { self.branches(ids, level)? };
        self.memo.insert((ids, level), part);
        Ok(part)
    }

    fn branches(&mut self, ids: [Id; N], level: Level) -> Result<Part> {
        let mut children = [[ids[0]; 8]; N];
        for (children, id) in children.iter_mut().zip(ids) {
            *children = self.nodes.children(id)?;
        }
        let mut parts = children[0].map(Part::Ready);
        for (octant, part) in parts.iter_mut().enumerate() {
            *part = self.node(children.map(|children| children[octant]), level.below())?;
        }
        let unchanged = children.iter().position(|children| children.map(Part::Ready) == parts);
        Ok(unchanged
            .map_or_else(|| self.draft.branch(parts, level), |input| Part::Ready(ids[input])))
    }

    /// Combines bricks. The rule is asked once for each group of voxels on which every input is
    /// constant.
    fn bricks(&mut self, ids: [Id; N]) -> Result<Part> {
        let bricks =
            ids.iter().map(|&id| self.nodes.brick(id)).collect::<Result<SmallVec<[Brick; 3]>>>()?;
        let owners = bricks.iter().fold(0, |owners, brick| owners | brick.owners());
        let mut masks = SmallVec::<[(Voxel, u64); 16]>::new();
        let mut sources = SmallVec::<[(u32, u8); 64]>::new();
        let mut left = u64::MAX;
        let mut unchanged = [true; N];
        while left != 0 {
            let index = left.trailing_zeros();
            let voxels: [_; N] = std::array::from_fn(|input| bricks[input].mask_with(index));
            let mut inputs = voxels.map(|(voxel, _)| HermiteVoxel::block(voxel));
            let mut group = voxels.iter().fold(left & !owners, |group, (_, mask)| group & mask);
            if owners >> index & 1 == 1 {
                name_crossings(&mut inputs, &bricks, index);
                group = 1 << index;
            }
            let value = self.rule.value(inputs);
            unchanged = std::array::from_fn(|input| unchanged[input] && inputs[input] == value);
            masks.push((value.voxel, group));
            sources.extend(value.crossings.map(|input| (index, input)));
            left ^= group;
        }
        if let Some(input) = unchanged.iter().position(|&unchanged| unchanged) {
            return Ok(Part::Ready(ids[input]));
        }
        let mut brick = Brick::from_masks(masks);
        for (index, input) in sources {
            brick.copy_crossings(index, &bricks[usize::from(input)], index);
        }
        Ok(self.draft.brick(&mut brick))
    }
}

/// Fills in the crossings of the voxels at bit `index`, so that equal ones get equal names.
fn name_crossings<const N: usize>(values: &mut [HermiteVoxel; N], bricks: &[Brick], index: u32) {
    let all: [_; N] = std::array::from_fn(|input| bricks[input].crossings_of(index));
    for (value, own) in values.iter_mut().zip(&all).filter(|(_, own)| **own != [None; 6]) {
        value.crossings = all.iter().position(|other| other == own).map(|input| input as u8);
    }
}
