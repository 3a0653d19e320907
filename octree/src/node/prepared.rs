//! A draft's hashes and summaries, which are worked out before the arena is locked so that threads
//! hold the lock briefly.

use std::hint::select_unpredictable;

use fearless_simd::dispatch;

use super::draft::{Draft, DraftChildren, DraftedBranch};
use super::id::Id;
use super::mask::set_bits;
use super::nodes::Nodes;
use super::packed::PackedBrick;
use super::small::SmallBrick;
use super::summary::Summary;
use super::table::Hash;
use crate::error::Result;
use crate::space::Level;
use crate::voxel::Voxel;

const BLANK: Summary = Summary::from_word(0);

/// A draft with its hashes and summaries.
pub(crate) struct PreparedDraft<'a> {
    pub(super) draft: &'a Draft,
    /// The hash of each brick.
    pub(super) hashes: Vec<Hash>,
    /// The summary of each node, by its number.
    summaries: Vec<Summary>,
    /// The branches, lowest level first.
    pub(super) branches: Vec<&'a DraftedBranch>,
}

impl<'a> PreparedDraft<'a> {
    /// Prepares a draft, whose ready parts are ids in `nodes`.
    pub(crate) fn new(draft: &'a Draft, nodes: Nodes<'_>) -> Result<Self> {
        let hashes = draft.bricks.iter().map(|it| Hash::of_brick(draft.words_of(it))).collect();
        let mut prepared = Self {
            draft,
            hashes,
            summaries: vec![BLANK; draft.len()],
            branches: by_level(&draft.branches),
        };
        dispatch!(crate::simd::level(), _ => prepared.summarize(nodes))?;
        Ok(prepared)
    }

    /// A branch's children and summary, given the `ids` of the nodes below its level.
    #[inline(always)]
    pub(super) fn resolve(&self, branch: &DraftedBranch, ids: &[Id]) -> ([Id; 8], Summary) {
        let DraftChildren { ids: mut children, drafted } = branch.children;
        for (octant, id) in children.iter_mut().enumerate() {
            let is_drafted = drafted >> octant & 1 == 1;
            let found = ids[select_unpredictable(is_drafted, id.0 as usize, 0)];
            *id = select_unpredictable(is_drafted, found, *id);
        }
        (children, self.summaries[branch.number as usize])
    }

    #[inline(always)]
    fn summarize(&mut self, nodes: Nodes<'_>) -> Result<()> {
        let draft = self.draft;
        let summaries = &mut self.summaries;
        let mut batch = SummaryBatch::with_capacity(2 * draft.bricks.len());
        for brick in &draft.bricks {
            batch.push(PackedBrick::trusted(draft.words_of(brick)));
        }
        for branch in self.branches.iter().take_while(|it| it.level.below() == Level::BRICK) {
            for octant in stored(&branch.children) {
                batch.push(nodes.packed(branch.children.ids[octant])?);
            }
        }
        let mut of_bricks = batch.summaries().into_iter();
        for (brick, summary) in draft.bricks.iter().zip(&mut of_bricks) {
            summaries[brick.number()] = summary;
        }
        for &&DraftedBranch { number, ref children, level } in &self.branches {
            let mut below = [BLANK; 8];
            for (summary, id) in below.iter_mut().zip(children.ids) {
                *summary = Summary::of_bud(Voxel::from_bits(id.0 as u16));
            }
            for octant in set_bits(children.drafted.into()).map(|it| it as usize % 8) {
                below[octant] = summaries[children.ids[octant].0 as usize];
            }
            for octant in stored(children) {
                below[octant] = match of_bricks.next() {
                    Some(summary) => summary,
                    None => nodes.summary(children.ids[octant], level.below())?,
                };
            }
            summaries[number as usize] = Summary::of_children(below);
        }
        Ok(())
    }
}

/// The octants of those children that are neither buds nor drafted.
#[inline(always)]
fn stored(children: &DraftChildren) -> impl Iterator<Item = usize> {
    let mut stored = 0;
    for (octant, id) in children.ids.iter().enumerate() {
        stored |= u64::from(!id.is_bud()) << octant;
    }
    set_bits(stored & !u64::from(children.drafted)).map(|octant| octant as usize % 8)
}

/// Sorts branches by level, with a counting sort.
fn by_level(branches: &[DraftedBranch]) -> Vec<&DraftedBranch> {
    let mut starts = [0; Level::MAX.get() as usize + 2];
    branches.iter().for_each(|it| starts[usize::from(it.level.get()) + 1] += 1);
    (1..starts.len()).for_each(|level| starts[level] += starts[level - 1]);
    let mut sorted = Vec::from_iter(branches);
    for branch in branches {
        let next = &mut starts[usize::from(branch.level.get())];
        sorted[*next] = branch;
        *next += 1;
    }
    sorted
}

/// Bricks whose summaries are worked out together, in a loop that vectorises.
struct SummaryBatch {
    small: Vec<SmallBrick>,
    /// The place and summary of each brick that has no short form.
    others: Vec<(usize, Summary)>,
}

impl SummaryBatch {
    #[inline(always)]
    fn with_capacity(bricks: usize) -> Self {
        Self { small: Vec::with_capacity(bricks), others: Vec::new() }
    }

    #[inline(always)]
    fn push(&mut self, brick: PackedBrick<'_>) {
        let small = brick.small();
        if small.is_none() {
            self.others.push((self.small.len(), Summary::of_brick(brick)));
        }
        self.small.push(small.unwrap_or(SmallBrick { palette: 0, planes: [0; 2] }));
    }

    #[inline(always)]
    fn summaries(self) -> Vec<Summary> {
        let mut summaries = vec![BLANK; self.small.len()];
        for (summary, &small) in summaries.iter_mut().zip(&self.small) {
            *summary = Summary::of_small(small);
        }
        for (place, summary) in self.others {
            summaries[place] = summary;
        }
        summaries
    }
}
