//! All that can be worked out about a draft before the arena is locked.

use std::hint::select_unpredictable;

use fearless_simd::dispatch;

use super::draft::{Children, Draft, DraftedBranch};
use super::few::Few;
use super::id::Id;
use super::mask::bits_of;
use super::nodes::Nodes;
use super::packed::PackedBrick;
use super::summary::Summary;
use super::table::Hash;
use crate::error::Result;
use crate::space::Level;
use crate::voxel::Voxel;

const BLANK: Summary = Summary::from_word(0);

/// A draft with its hashes and summaries.
pub(crate) struct Sealed<'a> {
    pub(super) draft: &'a Draft,
    /// One for each brick.
    pub(super) hashes: Vec<Hash>,
    /// One for each node, by its number.
    summaries: Vec<Summary>,
    /// Lowest level first.
    pub(super) branches: Vec<&'a DraftedBranch>,
}

impl<'a> Sealed<'a> {
    /// The draft's ready parts name `nodes`.
    pub(crate) fn new(draft: &'a Draft, nodes: Nodes<'_>) -> Result<Self> {
        let hashes = draft.bricks.iter().map(|it| Hash::of_brick(draft.words_of(it))).collect();
        let mut sealed = Self {
            draft,
            hashes,
            summaries: vec![BLANK; draft.len()],
            branches: by_level(&draft.branches),
        };
        dispatch!(crate::simd::level(), _ => sealed.summarize(nodes))?;
        Ok(sealed)
    }

    /// A branch's children and summary, given the `ids` of the nodes below its level.
    #[inline(always)]
    pub(super) fn resolve(&self, branch: &DraftedBranch, ids: &[Id]) -> ([Id; 8], Summary) {
        let Children { ids: mut children, drafted } = branch.children;
        for (octant, id) in children.iter_mut().enumerate() {
            let is_drafted = drafted >> octant & 1 == 1;
            let found = ids[select_unpredictable(is_drafted, id.0 as usize, 0)];
            *id = select_unpredictable(is_drafted, found, *id);
        }
        (children, self.summaries[branch.number as usize])
    }

    #[inline(always)]
    fn summarize(&mut self, nodes: Nodes<'_>) -> Result<()> {
        let (draft, summaries) = (self.draft, &mut self.summaries);
        let mut batch = Batch::with_capacity(2 * draft.bricks.len());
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
            for octant in bits_of(children.drafted.into()).map(|it| it as usize % 8) {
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
fn stored(children: &Children) -> impl Iterator<Item = usize> {
    let mut stored = 0;
    for (octant, id) in children.ids.iter().enumerate() {
        stored |= u64::from(!id.is_bud()) << octant;
    }
    bits_of(stored & !u64::from(children.drafted)).map(|octant| octant as usize % 8)
}

/// A counting sort.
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

/// Bricks whose summaries are worked out together.
struct Batch {
    few: Vec<Few>,
    /// The place and summary of each brick that has no short form.
    others: Vec<(usize, Summary)>,
}

impl Batch {
    #[inline(always)]
    fn with_capacity(bricks: usize) -> Self {
        Self { few: Vec::with_capacity(bricks), others: Vec::new() }
    }

    #[inline(always)]
    fn push(&mut self, brick: PackedBrick<'_>) {
        let few = brick.few();
        if few.is_none() {
            self.others.push((self.few.len(), Summary::of_brick(brick)));
        }
        self.few.push(few.unwrap_or(Few { palette: 0, planes: [0; 2] }));
    }

    #[inline(always)]
    fn summaries(self) -> Vec<Summary> {
        let mut summaries = vec![BLANK; self.few.len()];
        for (summary, &few) in summaries.iter_mut().zip(&self.few) {
            *summary = Summary::of_few(few);
        }
        for (place, summary) in self.others {
            summaries[place] = summary;
        }
        summaries
    }
}
