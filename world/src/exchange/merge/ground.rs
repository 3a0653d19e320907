//! Merging voxels over generated ground: a three-way merge, with the generator as the common ancestor.
//!
//! A generated world stores edits and baked chunks alike. They are told apart by generating the chunks
//! again, but only where it matters: where the two worlds store different things.

use budwood_octree::{Blend, Conflict, Region, Snapshot, Store, Voxel};

use crate::error::{Error, Result};
use crate::generate::{Gaps, Generation};
use crate::site::Sites;
use crate::storage::trees::{edited, filtered, is_same, overlaid, restricted, unsaved};

/// What generates one world's ground, if anything does.
#[derive(Clone, Copy)]
pub(super) struct GeneratedGround<'a> {
    pub(super) generation: Option<&'a Generation>,
    pub(super) sites: &'a Sites,
}

impl GeneratedGround<'_> {
    /// Lays `other` over `own`, which stands on this ground. `theirs` is the other's, if that is the
    /// same but for its sites; otherwise all that `other` holds is an edit.
    ///
    /// An edit wins over a baked voxel. Of two edits the other's wins, unless it is air.
    pub(super) fn merged(
        self,
        store: &mut Store,
        [own, other]: [&Snapshot; 2],
        theirs: Option<Self>,
    ) -> Result<Snapshot> {
        if own.background() != Voxel::UNSET || other.background() != Voxel::UNSET {
            return edited(store, own, |edit| edit.overlay(other, Blend::Solid));
        }
        let laid = edited(store, own, |edit| edit.overlay(other, Blend::Visible))?;
        let overlap = self.contested(store, [own, other])?;
        if is_same(&overlap[0], &overlap[1])? {
            return Ok(laid);
        }
        let Some(generated) = self.generate(store, overlap.each_ref())? else { return Ok(laid) };
        let own_edits = edits(store, own, &generated)?;
        let other_edits = match theirs {
            Some(theirs) if theirs.sites == self.sites => edits(store, other, &generated)?,
            Some(theirs) => match theirs.generate(store, overlap.each_ref())? {
                Some(generated) => edits(store, other, &generated)?,
                None => return Ok(laid),
            },
            None => restricted(store, other, &generated)?,
        };
        let both = overlaid(store, [&own_edits, &other_edits], Blend::Visible)?;
        edited(store, &laid, |edit| edit.overlay(&both, Blend::Over))
    }

    /// Both trees where both are set, and where the voxel that would win as an edit may be a baked one.
    ///
    /// A material that the generator never writes is an edit for certain, so a building of any size
    /// merges with nothing generated.
    fn contested(self, store: &mut Store, [own, other]: [&Snapshot; 2]) -> Result<[Snapshot; 2]> {
        let may_be_baked = |voxel: Voxel| {
            voxel.is_visible() && self.generation.is_some_and(|it| it.can_write(voxel))
        };
        // A filter costs its whole tree, and the shards of a bake have no voxel in common.
        let own_shared = restricted(store, own, other)?;
        let other_shared = restricted(store, other, own)?;
        let other_air = filtered(store, &other_shared, |voxel| voxel == Voxel::AIR)?;
        let own_solid = filtered(store, &own_shared, may_be_baked)?;
        let own_wins = restricted(store, &own_solid, &other_air)?;
        let other_wins = filtered(store, &other_shared, may_be_baked)?;
        let stencil = overlaid(store, [&own_wins, &other_wins], Blend::Over)?;
        Ok([restricted(store, own, &stencil)?, restricted(store, other, &stencil)?])
    }

    /// A tree of this ground's world as it is to lie on other ground: its visible voxels, and with
    /// `is_dug_too` the air that was dug, but not the air that was generated.
    pub(super) fn without_sky(
        self,
        store: &mut Store,
        tree: &Snapshot,
        is_dug_too: bool,
    ) -> Result<Snapshot> {
        let visible = filtered(store, tree, Voxel::is_visible)?;
        if tree.background() != Voxel::UNSET || !is_dug_too {
            return Ok(visible);
        }
        let mut dug = filtered(store, tree, |voxel| voxel == Voxel::AIR)?;
        let unset = store.empty(Voxel::UNSET);
        if let Some(generated) = self.generate(store, [&unset, &dug])? {
            let solid = filtered(store, &generated, Voxel::is_visible)?;
            dug = restricted(store, &dug, &solid)?;
        }
        overlaid(store, [&dug, &visible], Blend::Over)
    }

    /// The generated chunks at and beside the places where two trees differ, and unset elsewhere.
    /// `None` if there are none.
    ///
    /// If they cannot be generated the merge fails, since a guess would fill in what was dug.
    fn generate(self, store: &mut Store, [a, b]: [&Snapshot; 2]) -> Result<Option<Snapshot>> {
        let Some(generation) = self.generation else { return Ok(None) };
        // A voxel's crossings depend on its neighbours. Damage is left for the merge itself to report.
        let is_wanted = |region: Region| {
            !a.diff(b, Region::clamped(region.min() - 1, region.max() + 1))
                .is_empty()
                .unwrap_or(true)
        };
        let unset = store.empty(Voxel::UNSET);
        let gaps = Gaps { known: &unset, lod: 0, region: Region::ALL, is_wanted: &is_wanted };
        generation.fill_gaps(store, self.sites, &gaps, None).map_err(|error| match error {
            Error::TooMuchToGenerate { limit } => Error::TooMuchToMerge { limit },
            error => error,
        })
    }
}

/// The voxels of a tree that are not as they were `generated`, where that is set.
fn edits(store: &mut Store, tree: &Snapshot, generated: &Snapshot) -> Result<Snapshot> {
    let stored = restricted(store, tree, generated)?;
    // Building on baked ground buries its crossings, which does not make that ground an edit. So it
    // is compared with the generator's after the same building.
    let open = filtered(store, generated, |voxel| !voxel.is_ground())?;
    let on_open = restricted(store, &stored, &open)?;
    let built = filtered(store, &on_open, Voxel::is_ground)?;
    let expected = overlaid(store, [generated, &built], Blend::Over)?;
    unsaved(store, &built, |edit| edit.replay(&expected, &stored, Conflict::Overwrite))
}
