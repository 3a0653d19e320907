//! Keeping the overlay of two layers up to date when the upper one changes.
//!
//! A changed voxel may have been burying its neighbours' crossings, so the layers are laid on each
//! other again one node beyond the change.

use hashbrown::HashMap;

use super::around::Around;
use super::rules::Blend;
use super::zip::Zip;
use crate::error::Result;
use crate::node::{Draft, Id, Nodes, Part};
use crate::space::Level;
use crate::tree::Root;

/// Drafts `after` over `under`, given `shown`, which is `before` over `under`. It is not pruned.
pub(crate) fn relayer(
    nodes: Nodes<'_>,
    draft: &mut Draft,
    [shown, before, after, under]: [Root; 4],
) -> Result<Part> {
    let mut walk =
        Relayer { nodes, zip: Zip::new(nodes, draft, &Blend::Over), known: HashMap::new() };
    let upper = [before, after].map(Around::root);
    walk.node(Place { shown: shown.id, upper, under: under.id }, shown.level)
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Place {
    shown: Id,
    /// Before and after.
    upper: [Around; 2],
    under: Id,
}

struct Relayer<'a> {
    nodes: Nodes<'a>,
    zip: Zip<'a, Blend, 2>,
    known: HashMap<(Place, Level), Part>,
}

impl Relayer<'_> {
    fn node(&mut self, place: Place, level: Level) -> Result<Part> {
        let [before, after] = place.upper;
        if before == after {
            return Ok(Part::Ready(place.shown));
        }
        if before.middle == after.middle
            && !self.nodes.has_crossings(after.middle, level)?
            && !self.nodes.has_crossings(place.under, level)?
        {
            return Ok(Part::Ready(place.shown));
        }
        if level == Level::BRICK || after.middle.is_bud() {
            return self.zip.node([place.under, after.middle], level);
        }
        if let Some(&part) = self.known.get(&(place, level)) {
            return Ok(part);
        }
        let (shown, under) = (self.nodes.children(place.shown)?, self.nodes.children(place.under)?);
        let (before, after) = (before.children(self.nodes)?, after.children(self.nodes)?);
        let mut parts = shown.map(Part::Ready);
        for (octant, part) in parts.iter_mut().enumerate() {
            let upper = [before[octant], after[octant]];
            let child = Place { shown: shown[octant], upper, under: under[octant] };
            *part = self.node(child, level.below())?;
        }
        let part = self.zip.draft().rebuilt((place.shown, shown), parts, level);
        self.known.insert((place, level), part);
        Ok(part)
    }
}
