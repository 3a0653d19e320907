//! Counting a tree's pieces, at the cost of its distinct nodes.
//!
//! Each node is reduced, once, to the number of pieces that lie wholly inside it and a list of the
//! *open* ones, which reach its faces. A branch joins its children's open pieces by union-find. Which
//! of them touch is found by walking down the face between two children, and is remembered by pair.

use std::rc::Rc;

use budwood_octree::backend::check_interrupt;
use budwood_octree::{Node, NodeKey, Snapshot, Voxel};
use hashbrown::HashMap;
use smallvec::{SmallVec, smallvec};

use super::mask::{BRICK, FACES, across, components, solid_and_unset};
use super::union_find::UnionFind;
use crate::error::{Error, Result};

/// A few nodes can stand for a dust of more open pieces than memory holds.
const MAX_OPEN: usize = 1 << 26;
/// The nodes with no visible voxel and with no other, of any level.
const EMPTY: usize = 0;
const FULL: usize = 1;
/// The label of a child's open piece that reaches no face of the parent.
const CLOSED: u32 = u32::MAX;

/// Pairs of open pieces that touch: one of the lower node, and one of the upper.
type Contacts = SmallVec<[[u32; 2]; 2]>;

/// The number of pieces in a snapshot: sets of voxels, of any material but air, that are joined face
/// to face. It saturates at 2^128 - 1.
///
/// It reads each distinct node once, so a solid box of any size costs next to nothing. It fails if
/// more than 2^26 pieces reach the faces of one node's children.
///
/// ```
/// use budwood_octree::{MaterialId, Region, Shape};
/// use budwood_world::{World, count_pieces};
///
/// let mut world = World::new();
/// let mut edit = world.edit()?;
/// edit.fill(&Shape::cuboid(Region::new([0; 3], [1 << 40; 3])?), MaterialId::new(1)?)?;
/// edit.set([-1, -1, 0], MaterialId::new(1)?)?;
/// edit.finish()?;
/// assert_eq!(count_pieces(&world.stored())?, 2);
/// # Ok::<(), budwood_world::Error>(())
/// ```
#[doc(alias("connected components", "islands"))]
pub fn count_pieces(snapshot: &Snapshot) -> Result<u128> {
    let mut counter = Counter {
        nodes: vec![Reduced::of_brick(0), Reduced::of_brick(u64::MAX)],
        by_key: HashMap::new(),
        by_mask: HashMap::from([(0, EMPTY), (u64::MAX, FULL)]),
        contacts: HashMap::new(),
    };
    let root = counter.reduce(snapshot.reader().root())?;
    let root = &counter.nodes[root];
    Ok(root.closed.saturating_add(root.faces.len() as u128))
}

/// What its parents need to know of a node.
struct Reduced {
    /// How many pieces reach none of its faces.
    closed: u128,
    /// For each open piece, a bit for each face that it reaches.
    faces: SmallVec<[u8; 8]>,
    inside: Inside,
}

enum Inside {
    /// The mask of each open piece.
    Brick(SmallVec<[u64; 2]>),
    Branch(Rc<Branch>),
}

struct Branch {
    children: [usize; 8],
    /// Where each child's open pieces start in `labels`.
    starts: [usize; 8],
    /// The branch's own open piece, for each of its children's.
    labels: Vec<u32>,
}

impl Reduced {
    fn of_brick(solid: u64) -> Self {
        let faces_of = |mask: u64| {
            (0..6).fold(0, |faces, face| faces | u8::from(mask & FACES[face] != 0) << face)
        };
        let open: SmallVec<_> = components(solid).filter(|&mask| faces_of(mask) != 0).collect();
        Self {
            closed: (components(solid).count() - open.len()) as u128,
            faces: open.iter().map(|&mask| faces_of(mask)).collect(),
            inside: Inside::Brick(open),
        }
    }

    fn open_on(&self, face: usize) -> impl Iterator<Item = u32> {
        (0..).zip(&self.faces).filter(move |(_, faces)| *faces >> face & 1 == 1).map(|(it, _)| it)
    }
}

struct Counter {
    nodes: Vec<Reduced>,
    by_key: HashMap<NodeKey, usize>,
    /// Bricks that differ only in their materials are reduced once.
    by_mask: HashMap<u64, usize>,
    contacts: HashMap<([usize; 2], usize), Contacts>,
}

impl Counter {
    /// The node's index in `nodes`.
    fn reduce(&mut self, node: Node<'_>) -> Result<usize> {
        if let Some(voxel) = node.bud() {
            return Ok(if voxel.is_visible() { FULL } else { EMPTY });
        }
        if node.level() == BRICK {
            let [solid, _] = solid_and_unset(&node, Voxel::is_visible)?;
            return Ok(*self.by_mask.entry(solid).or_insert_with(|| {
                self.nodes.push(Reduced::of_brick(solid));
                self.nodes.len() - 1
            }));
        }
        if let Some(&known) = node.key().and_then(|key| self.by_key.get(&key)) {
            return Ok(known);
        }
        let summary = node.summary()?;
        if !summary.has_air() && !summary.has_unset() {
            return Ok(FULL);
        }
        check_interrupt()?;
        let mut children = [EMPTY; 8];
        for (index, child) in children.iter_mut().zip(node.children()?) {
            *index = self.reduce(child)?;
        }
        let reduced = self.join(children)?;
        self.nodes.push(reduced);
        self.by_key.extend(node.key().map(|key| (key, self.nodes.len() - 1)));
        Ok(self.nodes.len() - 1)
    }

    fn join(&mut self, children: [usize; 8]) -> Result<Reduced> {
        let mut count = 0;
        let starts = children.map(|child| {
            count += self.nodes[child].faces.len();
            count - self.nodes[child].faces.len()
        });
        if count > MAX_OPEN {
            return Err(Error::TooManyPieces { limit: MAX_OPEN });
        }
        let mut sets = UnionFind::new(count);
        for axis in 0..3 {
            for [low, high] in octant_pairs(axis) {
                for [a, b] in self.contacts([children[low], children[high]], axis) {
                    sets.join([starts[low] + a as usize, starts[high] + b as usize]);
                }
            }
        }

        let mut reached = vec![0; count];
        let mut closed = 0u128;
        for (octant, child) in children.map(|child| &self.nodes[child]).into_iter().enumerate() {
            let outer =
                (0..3).fold(0, |faces, axis| faces | 1 << (2 * axis + (octant >> axis & 1)));
            closed = closed.saturating_add(child.closed);
            for (piece, faces) in child.faces.iter().enumerate() {
                reached[sets.root(starts[octant] + piece)] |= faces & outer;
            }
        }
        let mut faces = SmallVec::new();
        let mut labels = vec![CLOSED; count];
        for piece in 0..count {
            // A root is the lowest of its set, so it has its label before the others ask for it.
            let root = sets.root(piece);
            if root != piece {
                labels[piece] = labels[root];
            } else if reached[piece] == 0 {
                closed = closed.saturating_add(1);
            } else {
                labels[piece] = faces.len() as u32;
                faces.push(reached[piece]);
            }
        }
        let inside = Inside::Branch(Rc::new(Branch { children, starts, labels }));
        Ok(Reduced { closed, faces, inside })
    }

    /// Which open pieces touch, where the second node follows the first along `axis`.
    fn contacts(&mut self, pair: [usize; 2], axis: usize) -> Contacts {
        let [lower, upper] = pair.map(|index| &self.nodes[index]);
        let [lower, upper] = match (pair, &lower.inside, &upper.inside) {
            ([EMPTY, _] | [_, EMPTY], ..) => return smallvec![],
            ([FULL, _], ..) => return upper.open_on(2 * axis).map(|it| [0, it]).collect(),
            ([_, FULL], ..) => return lower.open_on(2 * axis + 1).map(|it| [it, 0]).collect(),
            (_, Inside::Brick(lower), Inside::Brick(upper)) => {
                let touching = (0..).zip(lower).flat_map(|(a, &mask)| {
                    let reach = across(mask, 2 * axis + 1);
                    (0..)
                        .zip(upper)
                        .filter(move |(_, it)| *it & reach != 0)
                        .map(move |it| [a, it.0])
                });
                return touching.collect();
            }
            (_, Inside::Branch(lower), Inside::Branch(upper)) => [lower.clone(), upper.clone()],
            _ => unreachable!("neighbours are of one level"),
        };
        if let Some(known) = self.contacts.get(&(pair, axis)) {
            return known.clone();
        }
        let mut found = Contacts::new();
        for [low, high] in octant_pairs(axis) {
            for [a, b] in self.contacts([lower.children[high], upper.children[low]], axis) {
                let a = lower.labels[lower.starts[high] + a as usize];
                let b = upper.labels[upper.starts[low] + b as usize];
                found.push([a, b]);
            }
        }
        found.sort_unstable();
        found.dedup();
        self.contacts.insert((pair, axis), found.clone());
        found
    }
}

/// The four pairs of octants that follow each other along an axis.
fn octant_pairs(axis: usize) -> impl Iterator<Item = [usize; 2]> {
    (0..8).filter(move |low| low >> axis & 1 == 0).map(move |low| [low, low | 1 << axis])
}
