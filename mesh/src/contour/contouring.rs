//! Dual contouring (Ju, Losasso, Schaefer and Warren, "Dual Contouring of Hermite Data", 2002) of a
//! whole surface: patches are fitted in parallel, and welded at the vertices that they share.

use budwood_octree::backend::check_interrupt;
use budwood_octree::{Reader, Region, Solver};
use glam::I64Vec3;
use hashbrown::HashMap;
use parking_lot::Mutex;
use rayon::prelude::*;

use super::patch_list::{PatchList, Scope};
use super::piece::Piece;
use super::polygons::Polygons;
use super::review::REACH;
use super::rounds::Rounds;
use super::rules::{Fates, Rules, Style, VertexKey, key};
use super::triangulator::Triangulator;
use super::welder::Welder;
use crate::error::Result;

/// Patches are fitted this many a thread at a time, so that they are still in the cache when joined.
const PATCHES_PER_THREAD: usize = 32;

pub(crate) struct Contouring<'a> {
    pub(crate) reader: &'a Reader,
    pub(crate) solver: &'a dyn Solver,
    pub(crate) rules: Rules,
}

/// The patches that cannot be finished before the review, and the cells of their sharp vertices.
#[derive(Default)]
struct Waiting {
    patches: Vec<Region>,
    sharp: Vec<I64Vec3>,
}

impl Contouring<'_> {
    /// Contours a surface. Calls `advance` with the number of patches that each step has finished.
    pub(crate) fn polygons(
        &mut self,
        patch_list: &PatchList,
        advance: impl FnMut(usize),
    ) -> Result<Polygons> {
        let mut welder = Welder::new(self.rules.origin);
        let mut waiting = Waiting::default();
        self.add(patch_list, &mut welder, Some(&mut waiting), advance)?;
        self.decide_fates(patch_list.scope, waiting.sharp.into_iter())?;
        // Very rarely, the review merges a vertex of a patch that has not waited.
        let mut merged = self.rules.fates.merged.iter();
        if merged.any(|(own, it)| *own != key(it.cell, it.slot) && welder.shared.contains_key(own))
        {
            return Ok(self.weld(patch_list, |_| ())?.0);
        }
        self.add(
            &PatchList { scope: patch_list.scope, patches: waiting.patches },
            &mut welder,
            None,
            |_| (),
        )?;
        Ok(welder.whole)
    }

    /// Reviews the sharp vertices of a surface that is too large to hold, before its parts are [welded](Self::weld).
    pub(crate) fn prepare(&mut self, patch_list: &PatchList) -> Result<()> {
        if self.rules.style != Style::Clean {
            return Ok(());
        }
        let buffers =
            || (Triangulator::new(patch_list.scope.patch(), &self.rules), Piece::default());
        let found = patch_list.patches.par_iter().with_min_len(PATCHES_PER_THREAD).map_init(
            buffers,
            |(triangulator, piece), &region| {
                triangulator.fit(self.reader, region, self.solver, true, piece)?;
                Ok(std::mem::take(&mut piece.polygons.sharp))
            },
        );
        let found = found.collect::<Result<Vec<_>>>()?;
        self.decide_fates(patch_list.scope, found.into_iter().flatten().map(|it| it.cell))
    }

    /// Contours some patches with the fates as they stand, and names the vertices that others may share.
    pub(crate) fn weld(
        &self,
        patch_list: &PatchList,
        advance: impl FnMut(usize),
    ) -> Result<(Polygons, HashMap<VertexKey, u32>)> {
        let mut welder = Welder::new(self.rules.origin);
        self.add(patch_list, &mut welder, None, advance)?;
        Ok((welder.whole, welder.shared))
    }

    /// Contours patches into `welder`. If there is a list for them, those with a sharp vertex go there instead.
    fn add(
        &self,
        patch_list: &PatchList,
        welder: &mut Welder,
        mut waiting: Option<&mut Waiting>,
        mut advance: impl FnMut(usize),
    ) -> Result<()> {
        let may_wait = waiting.is_some();
        let reserves = welder.whole.faces == 0;
        // Buffers are large, so they are passed on from job to job.
        let triangulators = Mutex::new(Vec::new());
        let pieces = Mutex::new(Vec::<Piece>::new());
        let fit = |&region: &Region| {
            let fresh = || Triangulator::new(patch_list.scope.patch(), &self.rules);
            let mut triangulator = triangulators.lock().pop().unwrap_or_else(fresh);
            let mut piece = pieces.lock().pop().unwrap_or_default();
            triangulator.fit(self.reader, region, self.solver, may_wait, &mut piece)?;
            triangulators.lock().push(triangulator);
            Ok((region, piece))
        };
        // One batch is joined while the next is fitted, so the last turn has none to fit.
        let batches = patch_list.patches.chunks(PATCHES_PER_THREAD * rayon::current_num_threads());
        let mut fitted = Vec::new();
        for (turn, batch) in batches.chain([&[][..]]).enumerate() {
            check_interrupt()?;
            let count = fitted.len();
            let join = |(region, piece): (Region, Piece)| -> Result<()> {
                match waiting.as_mut().filter(|_| !piece.polygons.sharp.is_empty()) {
                    Some(waiting) => {
                        waiting.patches.push(region);
                        waiting.sharp.extend(piece.polygons.sharp.iter().map(|it| it.cell));
                    }
                    None => welder.add(&piece)?,
                }
                pieces.lock().push(piece);
                Ok(())
            };
            let (joined, next) = rayon::join(
                || fitted.into_iter().try_for_each(join),
                || batch.par_iter().with_max_len(1).map(fit).collect::<Result<_>>(),
            );
            fitted = joined.and(next)?;
            if turn == 1 && reserves {
                welder.reserve_for(patch_list.len() as f64 / count as f64);
            }
            if !batch.is_empty() {
                advance(batch.len());
            }
        }
        Ok(())
    }

    /// Reviews each group of sharp vertices until it has no fault.
    fn decide_fates(&mut self, scope: Scope, sharp: impl Iterator<Item = I64Vec3>) -> Result<()> {
        let origin = self.rules.origin;
        let groups = PatchList::groups_around(scope, sharp.map(|cell| origin + cell), REACH);
        let rules = Rules {
            keeps_cells: true,
            keeps_planes: true,
            keeps_quads: false,
            ..self.rules.clone()
        };
        let decide = |group: &PatchList| {
            Rounds { reader: self.reader, solver: self.solver, rules: rules.clone() }.decide(group)
        };
        for Fates { settled, merged } in
            groups.par_iter().map(decide).collect::<Result<Vec<_>>>()?
        {
            self.rules.fates.settled.extend(settled);
            self.rules.fates.merged.extend(merged);
        }
        Ok(())
    }
}
