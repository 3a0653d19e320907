//! Reviewing one group of sharp vertices, round by round. Each round settles some, so the rounds end.
//!
//! A vertex that settles may fault the next, and that the next, as far as a crease runs. Such a chain is followed in small
//! reviews of its own, or it would cost a round of the whole group for each link. Those only settle vertices early: what
//! proves the group clean is always its last whole round.

use budwood_octree::{Reader, Region, Solver};
use glam::I64Vec3;
use hashbrown::HashSet;
use rayon::prelude::*;

use super::patch_list::{PatchList, Scope, box_of};
use super::piece::Piece;
use super::polygons::Polygons;
use super::review::{Culprits, Thoroughness, Verdict, review};
use super::rules::{Fates, Rules, VertexKey, key};
use super::triangulator::Triangulator;
use super::welder::Welder;
use crate::error::Result;

/// A small review judges the vertices this many cells from one that has settled.
const JUDGED_REACH: i64 = 2;
/// Vertices this far away may merge in it, since the judged ones may depend on that.
const MERGING_REACH: i64 = JUDGED_REACH + 1;
/// It contours the voxels this far away, so that the neighbours of those have all their triangles.
const FITTED_REACH: i64 = MERGING_REACH + 2;

pub(super) struct Rounds<'a> {
    pub(super) reader: &'a Reader,
    pub(super) solver: &'a dyn Solver,
    /// With the fates so far.
    pub(super) rules: Rules,
}

impl Rounds<'_> {
    /// The fates of a group. A round fits again only the patches that have a vertex which has settled since the last.
    pub(super) fn decide(mut self, group: &PatchList) -> Result<Fates> {
        let mut pieces = Vec::from_iter(group.patches.iter().map(|_| Piece::default()));
        let mut stale = Vec::from_iter(0..pieces.len());
        // Nearly every group is clean after one round, in which most clashes come of flaws that are mended anyway.
        let mut thoroughness = Thoroughness::FlawsFirst;
        loop {
            let mut triangulator = Triangulator::new(group.scope.patch(), &self.rules);
            for nth in stale {
                self.fit(&mut triangulator, group.patches[nth], &mut pieces[nth])?;
            }
            let mut welder = Welder::new(self.rules.origin);
            pieces.iter().try_for_each(|piece| welder.add(piece))?;
            let mut culprits = match review(welder.whole, thoroughness) {
                Verdict::Settle(culprits) => culprits,
                Verdict::Merge(merges) => {
                    return Ok(Fates { merged: merges.into_iter().collect(), ..self.rules.fates });
                }
            };
            let mut settled = HashSet::<VertexKey>::new();
            while !culprits.is_empty() {
                culprits.keys().for_each(|&vertex| self.rules.fates.settle(vertex));
                settled.extend(culprits.keys());
                culprits = match thoroughness {
                    Thoroughness::FlawsFirst => Culprits::new(),
                    Thoroughness::Full => self.culprits_near(group.scope, &culprits)?,
                };
            }
            let is_stale = |&nth: &usize| {
                let Polygons { sharp, slots, .. } = &pieces[nth].polygons;
                sharp.iter().any(|it| settled.contains(&key(it.cell, slots[it.number as usize])))
            };
            stale = (0..pieces.len()).filter(is_stale).collect();
            thoroughness = Thoroughness::Full;
        }
    }

    /// The vertices that have a fault, near some that have just settled.
    fn culprits_near(&self, scope: Scope, settled: &Culprits) -> Result<Culprits> {
        let cells_within = |reach: i64| {
            HashSet::<I64Vec3>::from_iter(
                settled.values().flat_map(|cell| box_of(cell - reach, cell + reach)),
            )
        };
        let judged = cells_within(JUDGED_REACH);
        let merging = cells_within(MERGING_REACH);
        let culprits_in = |part: &PatchList| {
            let mut triangulator = Triangulator::new(scope.patch(), &self.rules);
            let mut piece = Piece::default();
            let mut welder = Welder::new(self.rules.origin);
            for &region in &part.patches {
                self.fit(&mut triangulator, region, &mut piece)?;
                welder.add(&piece)?;
            }
            welder.whole.sharp.retain(|it| merging.contains(&it.cell));
            Ok(match review(welder.whole, Thoroughness::Full) {
                Verdict::Settle(culprits) => culprits,
                Verdict::Merge(_) => Culprits::new(),
            })
        };
        let cells = settled.values().map(|&cell| self.rules.origin + cell);
        let parts = PatchList::groups_around(scope, cells, FITTED_REACH);
        let found = parts.par_iter().map(culprits_in).collect::<Result<Vec<_>>>()?;
        Ok(found.into_iter().flatten().filter(|(_, cell)| judged.contains(cell)).collect())
    }

    fn fit(
        &self,
        triangulator: &mut Triangulator,
        region: Region,
        piece: &mut Piece,
    ) -> Result<()> {
        triangulator.fit(self.reader, region, self.solver, false, piece)
    }
}
