//! Updating the overlay of two layers incrementally when either changes.
//!
//! A changed voxel may have been burying its neighbours' crossings, so the layers are laid on each
//! other again up to one node beyond the change.

use hashbrown::HashMap;

use super::neighborhood::Neighborhood;
use super::rules::Blend;
use super::zip::{CombineRule, Zip};
use crate::error::Result;
use crate::node::{Draft, Id, Nodes, Part};
use crate::space::Level;
use crate::tree::Root;

/// Drafts the overlay of the last two `layers`, given `shown`, which is that of the first two. Each
/// pair has its lower layer first. The result is not pruned.
pub(crate) fn update_overlay(
    nodes: Nodes<'_>,
    draft: &mut Draft,
    shown: Root,
    layers: [Root; 4],
    blend: Blend,
) -> Result<Part> {
    let zip = Zip::new(nodes, draft, &blend);
    OverlayUpdate { nodes, zip, blend, memo: HashMap::new() }.node(
        shown.id,
        &layers.map(Neighborhood::root),
        shown.level,
    )
}

struct OverlayUpdate<'a> {
    nodes: Nodes<'a>,
    zip: Zip<'a, Blend, 2>,
    blend: Blend,
    memo: HashMap<([Neighborhood; 4], Level), Part>,
}

impl OverlayUpdate<'_> {
    fn node(&mut self, shown: Id, layers: &[Neighborhood; 4], level: Level) -> Result<Part> {
        let (before, after) = layers.split_at(2);
        if before == after {
            return Ok(Part::Ready(shown));
        }
        let [lower, upper] = [after[0].center, after[1].center];
        if [before[0].center, before[1].center] == [lower, upper]
            && !self.nodes.has_crossings(lower, level)?
            && !self.nodes.has_crossings(upper, level)?
        {
            return Ok(Part::Ready(shown));
        }
        if level == Level::BRICK || upper.is_bud() || self.is_one_sided(lower, upper, level)? {
            return self.zip.node([lower, upper], level);
        }
        if let Some(&part) = self.memo.get(&(*layers, level)) {
            return Ok(part);
        }
        let old = self.nodes.children(shown)?;
        let mut children = [*layers; 8];
        for (layer, around) in layers.iter().enumerate() {
            for (child, around) in children.iter_mut().zip(around.children(self.nodes)?) {
                child[layer] = around;
            }
        }
        let mut parts = old.map(Part::Ready);
        for (octant, part) in parts.iter_mut().enumerate() {
            *part = self.node(old[octant], &children[octant], level.below())?;
        }
        let part = self.zip.draft().rebuilt(shown, old, parts, level);
        self.memo.insert((*layers, level), part);
        Ok(part)
    }

    /// Whether the overlay of two nodes is just the upper one.
    fn is_one_sided(&self, lower: Id, upper: Id, level: Level) -> Result<bool> {
        Ok(self.blend.shortcut(self.nodes, [lower, upper], level)? == Some(upper))
    }
}
