//! Reading nodes by id, from memory or from the file.
//!
//! A branch is nine words: its children's ids, in the order `x | y << 1 | z << 2`, then its
//! summary. Whatever comes from the file is verified and checked here, so that no walk above has
//! to be.

use std::hint::select_unpredictable;

use glam::I64Vec3;

use super::brick::Brick;
use super::crossings::PackedCrossings;
use super::id::Id;
use super::packed::PackedBrick;
use super::small::SmallBrick;
use super::summary::Summary;
use crate::error::{Error, Result};
use crate::mapped_blocks::MappedBlocks;
use crate::simd::prefetch;
use crate::space::{Address, Level};
use crate::voxel::Voxel;

pub(crate) const BRANCH_WORDS: usize = 9;

#[inline]
pub(crate) fn branch_words(children: [Id; 8], summary: Summary) -> [u32; BRANCH_WORDS] {
    let [a, b, c, d, e, f, g, h] = bytemuck::cast(children);
    [a, b, c, d, e, f, g, h, summary.to_word()]
}

/// A node of brick level that is read with no checks.
#[derive(Clone, Copy)]
pub(crate) enum TrustedBrick<'a> {
    Bud(Voxel),
    /// The words that start with it.
    Packed(&'a [u32]),
}

impl TrustedBrick<'_> {
    /// The voxel at bit `index`.
    #[inline(always)]
    pub(crate) fn get(self, index: usize) -> Voxel {
        match self {
            Self::Bud(voxel) => voxel,
            Self::Packed(words) => PackedBrick::get_from(words, index),
        }
    }

    /// Its voxels, unless it has more than four distinct ones.
    #[inline(always)]
    pub(crate) fn small(self) -> Option<SmallBrick> {
        match self {
            Self::Bud(voxel) => Some(SmallBrick::uniform(voxel)),
            Self::Packed(words) => {
                SmallBrick::of(words).or_else(|| PackedBrick::wrapped_small(words))
            }
        }
    }
}

/// A view of the storage in which ids name nodes: a file's blocks, and an arena.
#[derive(Clone, Copy)]
pub(crate) struct Nodes<'a> {
    pub(crate) file: &'a MappedBlocks,
    pub(crate) memory: &'a [u32],
}

impl<'a> Nodes<'a> {
    /// The children of a node above brick level. A bud has eight like itself.
    #[inline(always)]
    pub(crate) fn children(self, id: Id) -> Result<[Id; 8]> {
        Ok(if id.is_bud() { [id; 8] } else { *self.stored_children(id)? })
    }

    /// The children of a branch, in place.
    #[inline(always)]
    pub(crate) fn stored_children(self, id: Id) -> Result<&'a [Id; 8]> {
        let [children @ .., _] = self.branch(id)?;
        let children: &[Id; 8] = bytemuck::cast_ref(children);
        // A child comes before its parent. Checking that here keeps a malformed file from forming a
        // cycle.
        if !id.is_in_memory() && children.iter().fold(false, |late, &child| late | (child >= id)) {
            return Err(self.late_child(id));
        }
        Ok(children)
    }

    /// Starts to bring a node into the cache.
    #[inline(always)]
    pub(crate) fn prefetch(self, id: Id) {
        let (words, first) = self.place(id);
        prefetch(words, first);
    }

    /// One child of a branch.
    #[inline(always)]
    pub(crate) fn child(self, id: Id, octant: usize) -> Result<Id> {
        let child = Id(self.branch(id)?[octant]);
        if child < id { Ok(child) } else { Err(self.late_child(id)) }
    }

    /// The packed brick of a node of brick level that is not a bud.
    #[inline(always)]
    pub(crate) fn packed(self, id: Id) -> Result<PackedBrick<'a>> {
        PackedBrick::parse(self.words(id)?)
            .ok_or_else(|| self.malformed(id, "a brick has an unknown form, or overruns its block"))
    }

    /// The unpacked brick of any node of brick level.
    #[inline]
    pub(crate) fn brick(self, id: Id) -> Result<Brick> {
        match id.as_bud() {
            Some(voxel) => Ok(Brick::uniform(voxel)),
            None => self.packed(id)?.unpack().ok_or_else(|| self.short_crossings(id)),
        }
    }

    /// As [`Nodes::brick`], without the crossings.
    #[inline]
    pub(crate) fn voxels(self, id: Id) -> Result<Brick> {
        match id.as_bud() {
            Some(voxel) => Ok(Brick::uniform(voxel)),
            None => Ok(self.packed(id)?.unpack_voxels()),
        }
    }

    /// The mask of the ground in any node of brick level.
    #[inline]
    pub(crate) fn ground(self, id: Id) -> Result<u64> {
        match id.as_bud() {
            Some(voxel) => Ok(if voxel.is_ground() { u64::MAX } else { 0 }),
            None => Ok(self.packed(id)?.ground()),
        }
    }

    /// The crossings of any node of brick level.
    #[inline]
    pub(crate) fn crossings(self, id: Id) -> Result<PackedCrossings<'a>> {
        if id.is_bud() {
            return Ok(PackedCrossings::default());
        }
        self.packed(id)?.crossings().ok_or_else(|| self.short_crossings(id))
    }

    #[inline]
    pub(crate) fn has_crossings(self, id: Id, level: Level) -> Result<bool> {
        if level == Level::BRICK && !id.is_bud() {
            return Ok(self.packed(id)?.has_crossings());
        }
        Ok(self.summary(id, level)?.has_crossings())
    }

    #[inline(always)]
    pub(crate) fn summary(self, id: Id, level: Level) -> Result<Summary> {
        match id.as_bud() {
            Some(voxel) => Ok(Summary::of_bud(voxel)),
            None if level == Level::BRICK => Ok(Summary::of_brick(self.packed(id)?)),
            None => Ok(Summary::from_word(self.branch(id)?[8])),
        }
    }

    /// The summary that a branch of `level` with these children has.
    pub(crate) fn summarize(self, children: [Id; 8], level: Level) -> Result<Summary> {
        let mut summaries = [Summary::of_bud(Voxel::AIR); 8];
        for (summary, child) in summaries.iter_mut().zip(children) {
            *summary = self.summary(child, level.below())?;
        }
        Ok(Summary::of_children(summaries))
    }

    /// The node of level `to` on the way from `id`, of level `from`, to `address`.
    #[inline]
    pub(crate) fn descend(
        self,
        mut id: Id,
        mut from: Level,
        address: Address,
        to: Level,
    ) -> Result<Id> {
        while from > to && !id.is_bud() {
            id = self.child(id, address.octant(from))?;
            from = from.below();
        }
        Ok(id)
    }

    /// The voxel at `address`, inside the node `id` of `level`.
    #[inline]
    pub(crate) fn voxel(self, id: Id, level: Level, address: Address) -> Result<Voxel> {
        let id = self.descend(id, level, address, Level::BRICK)?;
        match id.as_bud() {
            Some(voxel) => Ok(voxel),
            None => Ok(self.packed(id)?.get(address.brick_index())),
        }
    }

    /// Whether a bud or a brick's palette in the node `id` has a voxel that `is_wanted` accepts.
    pub(crate) fn may_hold(
        self,
        id: Id,
        level: Level,
        is_wanted: &impl Fn(Voxel) -> bool,
    ) -> Result<bool> {
        if let Some(voxel) = id.as_bud() {
            return Ok(is_wanted(voxel));
        } else if level == Level::BRICK {
            return Ok(self.packed(id)?.palette().any(is_wanted));
        }
        for &child in self.stored_children(id)? {
            if self.may_hold(child, level.below(), is_wanted)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Reads every node below `id`, after which [`Nodes::trusted_brick`] may be used on it.
    pub(crate) fn verify(self, id: Id, level: Level) -> Result<()> {
        if id.is_bud() {
            Ok(())
        } else if level == Level::BRICK {
            self.packed(id).map(drop)
        } else {
            self.children(id)?.into_iter().try_for_each(|child| self.verify(child, level.below()))
        }
    }

    /// The node of brick level at a [place](Address::place_in_chunk) in a chunk that has passed
    /// [`Nodes::verify`].
    #[inline(always)]
    pub(crate) fn trusted_brick(self, chunk: Id, place: usize) -> TrustedBrick<'a> {
        let words_of = |id: Id| match id.is_in_memory() {
            true => (self.memory, id.word_in_memory()),
            false => (self.file.unverified(), id.word()),
        };
        let mut id = chunk;
        for shift in [15, 12, 9, 6] {
            if let Some(voxel) = id.as_bud() {
                return TrustedBrick::Bud(voxel);
            }
            let (words, first) = words_of(id);
            id = Id(words[first + (place >> shift & 7)]);
        }
        match id.as_bud() {
            Some(voxel) => TrustedBrick::Bud(voxel),
            None => {
                let (words, first) = words_of(id);
                TrustedBrick::Packed(&words[first..])
            }
        }
    }

    /// The voxels at many positions, each in its own verified chunk. They descend a level
    /// at a time, so that their cache misses overlap.
    pub(crate) fn trusted_voxels(
        self,
        ids: &mut [Id],
        positions: &[I64Vec3],
        out: &mut Vec<Voxel>,
    ) {
        for level in (1..=4).rev().map(|height| Level::BRICK.raised(height)) {
            for (id, &position) in ids.iter_mut().zip(positions) {
                let (words, first) = self.place(*id);
                let child = words.get(first + Address::of(position).octant(level));
                *id = select_unpredictable(id.is_bud(), *id, Id(*child.unwrap_or(&0)));
                self.prefetch(*id);
            }
        }
        out.extend(ids.iter().zip(positions).map(|(&id, &position)| {
            let (words, first) = self.place(id);
            id.as_bud().unwrap_or_else(|| {
                PackedBrick::get_from(&words[first..], Address::of(position).brick_index())
            })
        }));
    }

    /// An error that names the place of `id` in the file.
    #[cold]
    pub(crate) fn malformed(self, id: Id, reason: &'static str) -> Error {
        self.file.malformed(id.word(), reason)
    }

    #[cold]
    fn short_crossings(self, id: Id) -> Error {
        self.malformed(id, "a brick has fewer crossings than its masks name")
    }

    #[cold]
    fn late_child(self, id: Id) -> Error {
        self.malformed(id, "a branch does not come after its children")
    }

    /// The unverified words that hold a node, and the index of its first. A bud gives an arbitrary
    /// place, so that callers need not branch.
    #[inline(always)]
    fn place(self, id: Id) -> (&'a [u32], usize) {
        let is_in_file = !(id.is_in_memory() | id.is_bud());
        let words = select_unpredictable(is_in_file, self.file.unverified(), self.memory);
        (words, select_unpredictable(id.is_bud(), 0, id.word()))
    }

    #[inline(always)]
    fn branch(self, id: Id) -> Result<&'a [u32; BRANCH_WORDS]> {
        self.words(id)?
            .first_chunk()
            .ok_or_else(|| self.malformed(id, "a branch overruns its block"))
    }

    #[inline(always)]
    fn words(self, id: Id) -> Result<&'a [u32]> {
        if id.is_in_memory() {
            Ok(&self.memory[id.word()..])
        } else {
            self.file.starting_at(id.word())
        }
    }
}
