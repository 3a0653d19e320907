//! Finding what has yet to be generated.

use budwood_octree::{Level, Node, Region};
use glam::I64Vec3;

use super::generator::Generator;
use crate::error::{Error, Result};
use crate::noise::random::hash;
use crate::palette::Role;

/// One of several processes' shares of a bake. Shares do not overlap, and together are the whole.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shard {
    index: u32,
    count: u32,
}

impl Shard {
    /// The only share, which is everything.
    pub const ALL: Self = Self { index: 0, count: 1 };

    /// Share number `index`, from 0, of `count`.
    pub fn new(index: u32, count: u32) -> Result<Self> {
        if index < count {
            Ok(Self { index, count })
        } else {
            Err(Error::InvalidShard { index, count })
        }
    }

    /// Whole columns go to one share, since generators do much of their work once for each.
    fn owns(self, corner: I64Vec3) -> bool {
        hash(0, corner.x, corner.z) % u64::from(self.count) == u64::from(self.index)
    }
}

/// The work that would leave nothing unset in a region.
#[derive(Default)]
pub(super) struct Plan {
    pub(super) uniform: Vec<(Region, Role)>,
    pub(super) chunks: Vec<I64Vec3>,
}

/// A walk of the tree that lists the unset chunks of a region.
pub(super) struct Planner<'a> {
    /// `None` if the program lacks it.
    pub(super) generator: Option<&'a dyn Generator>,
    /// Made of whole chunks.
    pub(super) region: Region,
    /// That of the chunks to be made.
    pub(super) level: Level,
    pub(super) is_wanted: &'a dyn Fn(Region) -> bool,
    pub(super) shard: Shard,
    pub(super) limit: usize,
}

impl Planner<'_> {
    /// Plans the unset parts of the tree below `root`.
    pub(super) fn plan(&self, root: Node<'_>) -> Result<Plan> {
        let mut plan = Plan::default();
        let mut pending = vec![root];
        let mut work = 0;
        while let Some(node) = pending.pop() {
            let Some(part) =
                node.region().intersection(self.region).filter(|&part| (self.is_wanted)(part))
            else {
                continue;
            };
            if !node.summary()?.has_unset() {
                continue;
            }
            // Branches count too, at a lower rate: a walk along the face of a huge stored box could
            // find nothing to generate, for ever.
            let role = self.generator.and_then(|generator| generator.uniform(part));
            let is_split = role.is_none() && node.level() > self.level;
            work += if is_split { 1 } else { 8 };
            if work / 8 > self.limit {
                return Err(Error::TooMuchToGenerate { limit: self.limit });
            }
            if is_split {
                pending.extend(node.children()?);
                continue;
            }
            match role {
                _ if !self.shard.owns(node.origin()) => {}
                Some(role) if node.level() > self.level => plan.uniform.push((part, role)),
                _ => plan.chunks.push(part.min()),
            }
        }
        Ok(plan)
    }
}
