//! Counting voxels and nodes.

use std::collections::{BTreeMap, BTreeSet};

use hashbrown::{HashMap, HashSet};

use crate::error::Result;
use crate::node::{BRANCH_WORDS, Id, Nodes, VisitedSet};
use crate::space::Level;
use crate::tree::{Root, Tree};
use crate::voxel::{MaterialId, Voxel};

/// How much of each material a snapshot holds. Counts are exact, and saturate at 2^128 - 1.
#[doc(alias("histogram", "statistics"))]
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Census {
    materials: BTreeMap<MaterialId, u128>,
    crossings: u128,
    levels: Vec<Sharing>,
}

/// The stored nodes of one level. Buds take no storage, and are not counted.
#[doc(alias = "deduplication")]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Sharing {
    /// The level, from 2, where a node packs 4 x 4 x 4 voxels.
    pub level: Level,
    /// The number of distinct nodes.
    pub distinct: u64,
    /// The number of nodes that there would be if none were shared.
    pub unshared: u128,
    /// The size of the distinct nodes, in bytes.
    pub bytes: u64,
}

impl Census {
    /// Goes down level by level, carrying how often each distinct node occurs.
    pub(crate) fn of(tree: &Tree) -> Result<Self> {
        let nodes = tree.nodes();
        let mut voxels = HashMap::<Voxel, u128>::new();
        let mut crossings = 0;
        let mut levels = Vec::new();
        let mut level = tree.root.level;
        let mut occurrences = HashMap::from([(tree.root.id, 1u128)]);
        while !occurrences.is_empty() {
            let mut below = HashMap::new();
            let mut sharing = Sharing { level, distinct: 0, unshared: 0, bytes: 0 };
            for (id, times) in occurrences {
                if let Some(voxel) = id.as_bud() {
                    add(voxels.entry(voxel).or_default(), times.saturating_mul(level.volume()));
                    continue;
                }
                sharing.distinct += 1;
                add(&mut sharing.unshared, times);
                if level == Level::BRICK {
                    let brick = nodes.packed(id)?;
                    sharing.bytes += size_of_val(brick.words()) as u64;
                    add(&mut crossings, times.saturating_mul(nodes.crossings(id)?.count() as u128));
                    brick.for_each_mask(|voxel, mask| {
                        if mask != 0 {
                            let count = times.saturating_mul(mask.count_ones().into());
                            add(voxels.entry(voxel).or_default(), count);
                        }
                    });
                } else {
                    sharing.bytes += 4 * BRANCH_WORDS as u64;
                    for child in nodes.children(id)? {
                        add(below.entry(child).or_default(), times);
                    }
                }
            }
            levels.extend(Some(sharing).filter(|it| it.distinct > 0));
            occurrences = below;
            level = level.below();
        }
        let mut materials = BTreeMap::new();
        for (voxel, count) in voxels {
            if let Some(material) = voxel.material().filter(|_| voxel.is_visible()) {
                add(materials.entry(material).or_default(), count);
            }
        }
        Ok(Self { materials, crossings, levels })
    }

    /// The voxels that are neither air nor unset.
    pub fn voxels(&self) -> u128 {
        self.materials.values().fold(0, |sum, &count| sum.saturating_add(count))
    }

    /// Each material in use besides air, in order, with its number of voxels.
    pub fn materials(&self) -> impl Iterator<Item = (MaterialId, u128)> + '_ {
        self.materials.iter().map(|(&material, &count)| (material, count))
    }

    /// The stored crossings. The faces of blocks need none.
    pub fn crossings(&self) -> u128 {
        self.crossings
    }

    /// The stored nodes of level 2 and up, each counted once for every level at which it occurs.
    /// Buds take no storage, and are not counted.
    pub fn distinct_nodes(&self) -> u64 {
        self.levels.iter().map(|level| level.distinct).sum()
    }

    /// The stored nodes level by level, from the root down to the lowest level that has any.
    pub fn levels(&self) -> &[Sharing] {
        &self.levels
    }
}

fn add(total: &mut u128, count: u128) {
    *total = total.saturating_add(count);
}

/// Every voxel of some trees, which must have the same `nodes`. What they share is read once.
pub(crate) fn distinct_voxels(nodes: Nodes<'_>, roots: &[Root]) -> Result<BTreeSet<Voxel>> {
    let mut voxels = HashSet::new();
    let mut seen = VisitedSet::new(nodes);
    for root in roots {
        voxels.extend(root.id.as_bud().into_iter().chain([root.background]));
        seen.visit(nodes, root.id, root.level, |id, level| {
            if level == Level::BRICK {
                voxels.extend(nodes.voxels(id)?.into_masks().map(|(voxel, _)| voxel));
            } else {
                voxels.extend(nodes.children(id)?.into_iter().filter_map(Id::as_bud));
            }
            Ok(())
        })?;
    }
    Ok(voxels.into_iter().collect())
}
