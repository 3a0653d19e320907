//! Flood fills from many seeds at once, a brick at a time. Floods that meet become one.

use std::hash::{Hash, Hasher};

use budwood_octree::Region;
use glam::I64Vec3;
use hashbrown::HashMap;
use hashbrown::hash_map::Entry;

use super::mask::{BrickPart, component, dilated};
use super::union_find::UnionFind;
use crate::error::{Error, Result};

/// The end of a list of claims.
const NONE: u32 = u32::MAX;

/// Where the solid voxels are.
pub(crate) trait Solids {
    /// The mask of the brick whose lowest voxel is `corner`, which may lie out of range.
    fn brick(&mut self, corner: I64Vec3) -> Result<u64>;
}

/// A finite set of voxels: the mask of each brick, by its lowest voxel.
pub(super) type Bricks = HashMap<I64Vec3, u64>;

impl Solids for Bricks {
    fn brick(&mut self, corner: I64Vec3) -> Result<u64> {
        Ok(self.get(&corner).copied().unwrap_or(0))
    }
}

/// Voxels that are joined within one brick, and that a flood has reached.
struct Claim {
    part: BrickPart,
    /// The brick's previous claim.
    previous: u32,
    /// The next claim in the queue of its flood.
    next: u32,
}

/// A brick's lowest voxel. It is hashed as one word, which takes a third of the time of three.
#[derive(PartialEq, Eq)]
struct BrickKey(I64Vec3);

impl Hash for BrickKey {
    #[inline]
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_i64(self.0.x ^ self.0.y.rotate_left(21) ^ self.0.z.rotate_left(42));
    }
}

struct SeenBrick {
    solid: u64,
    /// Its latest claim.
    latest: u32,
}

/// What one flood has found so far.
#[derive(Clone, Copy)]
pub(super) struct Extent {
    pub(super) voxels: u64,
    pub(super) is_anchored: bool,
    /// The first and last of the claims whose neighbours are yet to be visited. The queue is a
    /// linked list, so that two floods join at no cost and a seed allocates nothing.
    queue: [u32; 2],
}

impl Extent {
    /// Whether it has found the whole of its piece.
    pub(super) fn is_complete(&self) -> bool {
        self.queue[0] == NONE
    }
}

/// Floods in one set of solids. Each is named by the number of any of its claims.
pub(super) struct Floods<'a, S> {
    solids: &'a mut S,
    anchor: Option<Region>,
    bricks: HashMap<BrickKey, SeenBrick>,
    claims: Vec<Claim>,
    /// By claim, and current at the roots.
    extents: Vec<Extent>,
    sets: UnionFind,
    count: usize,
    /// Empty between calls, and kept for its memory.
    met: Vec<usize>,
}

impl<'a, S: Solids> Floods<'a, S> {
    /// There is room for `bricks` from the start.
    pub(super) fn new(solids: &'a mut S, anchor: Option<Region>, bricks: usize) -> Self {
        Self {
            solids,
            anchor,
            bricks: HashMap::with_capacity(bricks),
            claims: Vec::with_capacity(bricks),
            extents: Vec::with_capacity(bricks),
            sets: UnionFind::default(),
            count: 0,
            met: Vec::new(),
        }
    }

    /// How many floods there are, complete or not.
    pub(super) fn count(&self) -> usize {
        self.count
    }

    /// Saves reading a brick whose solid voxels are known.
    pub(super) fn tell(&mut self, solid: BrickPart) {
        self.bricks.insert(BrickKey(solid.corner), SeenBrick { solid: solid.mask, latest: NONE });
    }

    /// Starts floods at those of `seeds` that are solid and not yet reached, and adds to `found`
    /// all the floods that hold any of them.
    #[inline]
    fn seed(&mut self, seeds: BrickPart, found: &mut Vec<usize>) -> Result<()> {
        let brick = match self.bricks.entry(BrickKey(seeds.corner)) {
            Entry::Occupied(seen) => seen.into_mut(),
            Entry::Vacant(new) => {
                new.insert(SeenBrick { solid: self.solids.brick(seeds.corner)?, latest: NONE })
            }
        };
        let mut left = seeds.mask & brick.solid;
        let mut at = brick.latest;
        while at != NONE && left != 0 {
            let claim = &self.claims[at as usize];
            if claim.part.mask & left != 0 {
                found.push(at as usize);
                left &= !claim.part.mask;
            }
            at = claim.previous;
        }
        while left != 0 {
            let part = BrickPart { mask: component(brick.solid, left), ..seeds };
            left &= !part.mask;
            let number = self.sets.push();
            self.claims.push(Claim { part, previous: brick.latest, next: NONE });
            brick.latest = number as u32;
            self.extents.push(Extent {
                voxels: part.mask.count_ones().into(),
                is_anchored: self.anchor.is_some_and(|anchor| part.touches(anchor)),
                queue: [number as u32; 2],
            });
            self.count += 1;
            found.push(number);
        }
        Ok(())
    }

    /// The same, for the voxels that share a face with a part.
    pub(super) fn seed_around(&mut self, part: BrickPart, found: &mut Vec<usize>) -> Result<()> {
        if part.mask != u64::MAX {
            self.seed(BrickPart { mask: dilated(part.mask), ..part }, found)?;
        }
        for beyond in part.neighbors() {
            if beyond.mask != 0 {
                self.seed(beyond, found)?;
            }
        }
        Ok(())
    }

    /// Joins the seeds that touch each other, and reads no brick. It stops once they are all one.
    pub(super) fn join_seeds(&mut self) {
        for number in 0..self.claims.len() {
            if self.count == 1 {
                return;
            }
            let part = self.claims[number].part;
            // The other three faces are those bricks' to look across.
            for beyond in [part.beyond(1), part.beyond(3), part.beyond(5)] {
                if beyond.mask == 0 {
                    continue;
                }
                let mut at =
                    self.bricks.get(&BrickKey(beyond.corner)).map_or(NONE, |brick| brick.latest);
                while at != NONE {
                    if self.claims[at as usize].part.mask & beyond.mask != 0 {
                        self.join([number, at as usize]);
                    }
                    at = self.claims[at as usize].previous;
                }
            }
        }
    }

    /// Has a flood go on from its oldest claim. Tells whether there was one.
    pub(super) fn grow(&mut self, flood: usize) -> Result<bool> {
        let queue = &mut self.extents[self.sets.root(flood)].queue;
        let Some(claim) = self.claims.get(queue[0] as usize) else { return Ok(false) };
        queue[0] = claim.next;
        let part = claim.part;
        let mut met = std::mem::take(&mut self.met);
        for beyond in part.neighbors() {
            if beyond.mask != 0 {
                self.seed(beyond, &mut met)?;
            }
        }
        met.drain(..).for_each(|other| self.join([flood, other]));
        self.met = met;
        Ok(true)
    }

    /// The one number that names a flood, until it meets another.
    pub(super) fn root(&mut self, flood: usize) -> usize {
        self.sets.root(flood)
    }

    pub(super) fn extent(&mut self, flood: usize) -> Extent {
        self.extents[self.sets.root(flood)]
    }

    /// The roots of all the floods.
    pub(super) fn roots(&mut self) -> Vec<usize> {
        (0..self.claims.len()).filter(|&number| self.sets.root(number) == number).collect()
    }

    /// The voxels of each of some roots.
    pub(super) fn parts_of(&mut self, roots: &[usize]) -> Vec<Vec<BrickPart>> {
        let places: HashMap<_, _> = roots.iter().copied().zip(0..).collect();
        let mut parts = vec![Vec::new(); roots.len()];
        for (number, claim) in self.claims.iter().enumerate() {
            if let Some(&place) = places.get::<usize>(&self.sets.root(number)) {
                let own: &mut Vec<_> = &mut parts[place];
                own.push(claim.part);
            }
        }
        parts
    }

    #[inline]
    fn join(&mut self, floods: [usize; 2]) {
        let Some([kept, gone]) = self.sets.join(floods) else { return };
        let gone = self.extents[gone];
        let kept = &mut self.extents[kept];
        kept.voxels += gone.voxels;
        kept.is_anchored |= gone.is_anchored;
        if kept.is_complete() {
            kept.queue = gone.queue;
        } else if !gone.is_complete() {
            self.claims[kept.queue[1] as usize].next = gone.queue[0];
            kept.queue[1] = gone.queue[1];
        }
        self.count -= 1;
    }
}

/// The piece that holds a voxel, unless that is not solid. Fails if it has over `max_voxels`.
pub(crate) fn piece_at(
    solids: &mut impl Solids,
    at: I64Vec3,
    max_voxels: u64,
) -> Result<Option<Vec<BrickPart>>> {
    let mut floods = Floods::new(solids, None, 0);
    let mut found = Vec::new();
    floods.seed(BrickPart::of_voxel(at), &mut found)?;
    let Some(flood) = found.pop() else { return Ok(None) };
    while floods.grow(flood)? {
        if floods.extent(flood).voxels > max_voxels {
            return Err(Error::PieceTooLarge { at, limit: max_voxels });
        }
    }
    Ok(floods.parts_of(&[flood]).pop())
}

/// All the pieces of a finite set of voxels, in which a brick comes at most once.
pub(super) fn split(voxels: &[BrickPart]) -> Result<Vec<Vec<BrickPart>>> {
    let mut nothing = Bricks::new();
    let mut floods = Floods::new(&mut nothing, None, voxels.len());
    let mut found = Vec::new();
    for &part in voxels {
        floods.tell(part);
        floods.seed(part, &mut found)?;
    }
    floods.join_seeds();
    let roots = floods.roots();
    Ok(floods.parts_of(&roots))
}
