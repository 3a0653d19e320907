//! Combining whole trees voxel by voxel, at the cost of only where they interleave.

use hashbrown::HashMap;
use smallvec::SmallVec;

use crate::error::Result;
use crate::node::{Brick, Draft, Id, Nodes, Part};
use crate::space::Level;
use crate::voxel::Voxel;

/// How `N` trees become one.
pub(crate) trait Rule<const N: usize> {
    fn voxel(&self, voxels: [Voxel; N]) -> Voxel;

    /// The result for these nodes, if it is plain without looking inside them.
    fn shortcut(&self, nodes: Nodes<'_>, ids: [Id; N], level: Level) -> Result<Option<Id>>;
}

/// Drafts the combination of `N` nodes of one level and place.
pub(crate) fn zip<const N: usize>(
    nodes: Nodes<'_>,
    draft: &mut Draft,
    ids: [Id; N],
    level: Level,
    rule: &impl Rule<N>,
) -> Result<Part> {
    Zip { nodes, draft, rule, known: HashMap::new() }.node(ids, level)
}

struct Zip<'a, R, const N: usize> {
    nodes: Nodes<'a>,
    draft: &'a mut Draft,
    rule: &'a R,
    known: HashMap<([Id; N], Level), Part>,
}

impl<R: Rule<N>, const N: usize> Zip<'_, R, N> {
    fn node(&mut self, ids: [Id; N], level: Level) -> Result<Part> {
        if ids.iter().all(|id| id.is_bud()) {
            return Ok(Part::Ready(Id::bud(
                self.rule.voxel(ids.map(|id| id.as_bud().unwrap_or_default())),
            )));
        }
        if let Some(id) = self.rule.shortcut(self.nodes, ids, level)? {
            return Ok(Part::Ready(id));
        }
        if let Some(&part) = self.known.get(&(ids, level)) {
            return Ok(part);
        }
        let part =
            if level == Level::BRICK { self.bricks(ids)? } else { self.branches(ids, level)? };
        self.known.insert((ids, level), part);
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

    /// Works through the groups of voxels on which every input is constant.
    fn bricks(&mut self, ids: [Id; N]) -> Result<Part> {
        let bricks =
            ids.iter().map(|&id| self.nodes.brick(id)).collect::<Result<SmallVec<[Brick; 3]>>>()?;
        let mut masks = SmallVec::<[(Voxel, u64); 16]>::new();
        let (mut left, mut unchanged) = (u64::MAX, [true; N]);
        while left != 0 {
            let inputs: [(Voxel, u64); N] =
                std::array::from_fn(|input| bricks[input].mask_with(left.trailing_zeros()));
            let group = inputs.iter().fold(left, |group, (_, mask)| group & mask);
            let voxel = self.rule.voxel(inputs.map(|(voxel, _)| voxel));
            unchanged = std::array::from_fn(|input| unchanged[input] && inputs[input].0 == voxel);
            masks.push((voxel, group));
            left ^= group;
        }
        let unchanged = unchanged.iter().position(|&unchanged| unchanged);
        Ok(unchanged.map_or_else(
            || self.draft.brick(&mut Brick::from_masks(masks)),
            |input| Part::Ready(ids[input]),
        ))
    }
}

/// How [`Transaction::overlay`](crate::Transaction::overlay) lays another snapshot on this one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Blend {
    /// The other wins wherever it is set, its air included.
    Over,
    /// The other shows only where this one is unset.
    Under,
    /// The other's visible voxels win, and its air replaces only what is unset.
    Visible,
}

impl Blend {
    fn base_and_top<T>(self, [this, other]: [T; 2]) -> (T, T) {
        if self == Self::Under { (other, this) } else { (this, other) }
    }
}

impl Rule<2> for Blend {
    fn voxel(&self, voxels: [Voxel; 2]) -> Voxel {
        let (base, top) = self.base_and_top(voxels);
        let wins = if *self == Self::Visible { top.is_visible() } else { top != Voxel::UNSET };
        if wins || base == Voxel::UNSET { top } else { base }
    }

    fn shortcut(&self, nodes: Nodes<'_>, ids: [Id; 2], level: Level) -> Result<Option<Id>> {
        let (base, top) = self.base_and_top(ids);
        if top == base || top == Id::bud(Voxel::UNSET) {
            return Ok(Some(base));
        }
        if base == Id::bud(Voxel::UNSET) {
            return Ok(Some(top));
        }
        let summary = nodes.summary(top, level)?;
        let air_is_harmless =
            *self != Self::Visible || !summary.has_air() || base == Id::bud(Voxel::AIR);
        if !summary.has_unset() && air_is_harmless {
            return Ok(Some(top));
        }
        let is_lost = *self == Self::Visible
            && !summary.has_visible()
            && !nodes.summary(base, level)?.has_unset();
        Ok(is_lost.then_some(base))
    }
}

/// What [`Transaction::replay`](crate::Transaction::replay) does with a voxel that is not as the
/// change found it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Conflict {
    /// The change is made all the same.
    Overwrite,
    /// The voxel stays as it is.
    Keep,
}

impl Rule<3> for Conflict {
    fn voxel(&self, [this, before, after]: [Voxel; 3]) -> Voxel {
        if this == before || (before != after && *self == Self::Overwrite) { after } else { this }
    }

    fn shortcut(
        &self,
        nodes: Nodes<'_>,
        [this, before, after]: [Id; 3],
        level: Level,
    ) -> Result<Option<Id>> {
        if before == after || this == after {
            return Ok(Some(this));
        }
        let is_all_changed = match before.as_bud() {
            Some(Voxel::UNSET) => !nodes.summary(after, level)?.has_unset(),
            Some(Voxel::AIR) => !nodes.summary(after, level)?.has_air(),
            other => other.is_some() && after.is_bud(),
        };
        Ok((this == before || (is_all_changed && *self == Self::Overwrite)).then_some(after))
    }
}

/// Passes every voxel through a function.
pub(crate) struct Remap<F>(pub(crate) F);

impl<F: Fn(Voxel) -> Voxel> Rule<1> for Remap<F> {
    fn voxel(&self, [voxel]: [Voxel; 1]) -> Voxel {
        self.0(voxel)
    }

    fn shortcut(&self, _: Nodes<'_>, _: [Id; 1], _: Level) -> Result<Option<Id>> {
        Ok(None)
    }
}
