//! Which parts fall when voxels are taken away.
//!
//! A flood starts from every solid voxel beside a removed one. Most digging ends there, because the
//! seeds are all joined to each other. Otherwise the floods grow in turns, with a budget that
//! doubles, so the large side is explored hardly farther than the small one.
//!
//! Floods that were one piece before the edit are a *family*. A family that has no other support
//! keeps its largest member, which is known as soon as only one is growing and has passed the rest.

use budwood_octree::Region;
use hashbrown::HashMap;

use super::flood::{Floods, Solids, split};
use super::mask::BrickPart;
use super::union_find::UnionFind;
use crate::error::{Error, Result};

/// How many bricks each small flood takes, before the floods are sorted into families.
const LOCAL_STEPS: usize = 8;

/// What holds voxels up, for [`Edit::cut_loose`](crate::Edit::cut_loose).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Support {
    /// A part that has a voxel in this box stays. By default there is none.
    pub anchor: Option<Region>,
    /// A part with more voxels than this stays, which bounds the search in endless ground. It is
    /// 2^20 by default, and at most [`Support::MAX_VOXELS`].
    pub max_voxels: u64,
}

impl Support {
    /// The most voxels that a piece can have.
    pub const MAX_VOXELS: u64 = 1 << 24;

    /// With a box that holds up whatever reaches into it.
    #[must_use]
    pub fn with_anchor(self, anchor: Region) -> Self {
        Self { anchor: Some(anchor), ..self }
    }

    /// With another limit for a piece.
    #[must_use]
    pub fn with_max_voxels(self, max_voxels: u64) -> Self {
        Self { max_voxels, ..self }
    }

    pub(crate) fn validate(&self) -> Result<()> {
        if self.max_voxels > Self::MAX_VOXELS {
            return Err(Error::InvalidPieceLimit(self.max_voxels));
        }
        Ok(())
    }

    fn is_anchored(&self, parts: &[BrickPart]) -> bool {
        self.anchor.is_some_and(|anchor| parts.iter().any(|part| part.touches(anchor)))
    }
}

impl Default for Support {
    fn default() -> Self {
        Self { anchor: None, max_voxels: 1 << 20 }
    }
}

/// The floods beside one connected set of removed voxels.
struct Cut {
    floods: Vec<usize>,
    /// Whether it took voxels from the anchor, so that what is left must find its own way there.
    was_anchored: bool,
}

/// The floods that are known to have been one piece.
#[derive(Default)]
struct Family {
    is_supported: bool,
    growing: Vec<usize>,
    complete: Vec<usize>,
}

/// The voxels of each part that has lost its support.
///
/// `removed` has what was taken from each brick, and `left` what is solid in those bricks now.
pub(crate) fn loose_parts(
    solids: &mut impl Solids,
    removed: &[BrickPart],
    left: &[BrickPart],
    support: Support,
) -> Result<Vec<Vec<BrickPart>>> {
    let mut floods = Floods::new(solids, support.anchor, 2 * left.len() + 12);
    left.iter().for_each(|&solid| floods.tell(solid));
    let mut found = Vec::new();
    for &part in removed {
        floods.seed_around(part, &mut found)?;
        found.clear();
    }
    floods.join_seeds();
    let has_one_side = !support.is_anchored(removed);
    let is_whole = |floods: &Floods<'_, _>| has_one_side && floods.count() <= 1;
    if is_whole(&floods) {
        return Ok(Vec::new());
    }
    // Seeds that only meet at an edge are nearly always joined by the next few bricks. The small
    // floods are the ones to find those, since the largest has most of the hole's wall in its queue.
    let mut roots = floods.roots();
    roots.sort_by_key(|&flood| floods.extent(flood).voxels);
    for _ in 0..LOCAL_STEPS {
        for &flood in &roots {
            let is_largest = roots.last().is_some_and(|&it| floods.root(it) == floods.root(flood));
            if !is_largest && floods.grow(flood)? && is_whole(&floods) {
                return Ok(Vec::new());
            }
        }
    }

    let mut cuts = Vec::new();
    for parts in split(removed)? {
        let mut beside = Vec::new();
        parts.iter().try_for_each(|&part| floods.seed_around(part, &mut beside))?;
        cuts.push(Cut { floods: beside, was_anchored: support.is_anchored(&parts) });
    }
    let mut budget = 1u64;
    loop {
        let families = families(&mut floods, &mut cuts, support);
        let undecided = Vec::from_iter(families.iter().flat_map(|it| it.undecided(&mut floods)));
        if undecided.is_empty() {
            let loose = families.into_iter().flat_map(|family| family.loose(&mut floods));
            let loose = Vec::from_iter(loose);
            return Ok(floods.parts_of(&loose));
        }
        for &flood in undecided {
            for _ in 0..budget {
                if is_held(&mut floods, flood, support) || !floods.grow(flood)? {
                    break;
                }
                if is_whole(&floods) {
                    return Ok(Vec::new());
                }
            }
        }
        budget *= 2;
    }
}

fn is_held(floods: &mut Floods<'_, impl Solids>, flood: usize, support: Support) -> bool {
    let extent = floods.extent(flood);
    extent.is_anchored || extent.voxels > support.max_voxels
}

/// Groups the floods as they are now: two cuts beside one flood were in one piece.
fn families(
    floods: &mut Floods<'_, impl Solids>,
    cuts: &mut [Cut],
    support: Support,
) -> Vec<Family> {
    let mut kin = UnionFind::new(cuts.len());
    let mut first_cuts = HashMap::new();
    for (number, cut) in cuts.iter_mut().enumerate() {
        cut.floods.iter_mut().for_each(|flood| *flood = floods.root(*flood));
        cut.floods.sort_unstable();
        cut.floods.dedup();
        for &flood in &cut.floods {
            kin.join([number, *first_cuts.entry(flood).or_insert(number)]);
        }
    }
    let mut families = Vec::from_iter(cuts.iter().map(|_| Family::default()));
    for (number, cut) in cuts.iter().enumerate() {
        let family = &mut families[kin.root(number)];
        family.is_supported |= cut.was_anchored;
        for &flood in cut.floods.iter().filter(|&flood| first_cuts[flood] == number) {
            if is_held(floods, flood, support) {
                family.is_supported = true;
            } else if floods.extent(flood).is_complete() {
                family.complete.push(flood);
            } else {
                family.growing.push(flood);
            }
        }
    }
    families
}

impl Family {
    /// The floods that have to grow before it is known what falls.
    fn undecided<'a>(&'a self, floods: &mut Floods<'_, impl Solids>) -> &'a [usize] {
        let mut voxels = |flood: usize| floods.extent(flood).voxels;
        let is_decided = matches!(self.growing[..], [last] if !self.is_supported
            && self.complete.iter().all(|&other| voxels(other) < voxels(last)));
        if is_decided { &[] } else { &self.growing }
    }

    fn loose(mut self, floods: &mut Floods<'_, impl Solids>) -> Vec<usize> {
        if !self.is_supported && self.growing.is_empty() {
            self.complete.sort_by_key(|&flood| floods.extent(flood).voxels);
            self.complete.pop();
        }
        self.complete
    }
}
