//! The public tree, which a caller can walk level by level down to single voxels.

use std::fmt;

use glam::{I64Vec3, IVec3};
use hashbrown::HashSet;

use crate::error::Result;
use crate::node::{Id, Shown, Summary, octant_mask};
use crate::query::has_smooth_cell;
use crate::space::{Cube, Level, Region};
use crate::surface::{Feature, Leaf};
use crate::tree::Tree;
use crate::voxel::Voxel;

/// What a [`Node`] is.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    /// A cube of any size that holds one voxel throughout, and has no feature in it.
    #[doc(alias = "uniform")]
    Bud(Voxel),
    /// Eight children that are not all the same bud.
    Branch(Summary),
    /// One voxel, with the vertices of its cell, on whose edges some crossing is stored.
    Feature(Feature),
    /// A feature with stored crossings on its own three edges.
    Leaf(Leaf),
}

/// Names a node's content, for caches: equal keys mean equal voxels and an equal level.
///
/// Keys compare between readers for which [`Reader::same_keys`](crate::Reader::same_keys) holds,
/// so they survive edits and commits. Equal content usually has equal keys, but need not.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct NodeKey {
    pub(crate) id: Id,
    pub(crate) level: Level,
}

/// One cube of a snapshot's tree.
///
/// Equal subtrees are stored once, so a small tree can stand for more nodes than could ever be
/// visited. A walk that may meet such a tree should remember its results by [`Node::key`].
///
/// ```
/// use budwood_octree::{Kind, MaterialId, Store, Voxel};
///
/// let stone = Voxel::ground(MaterialId::new(1)?);
/// let mut store = Store::new();
/// let empty = store.empty(Voxel::AIR);
/// let mut edit = store.edit(&empty)?;
/// edit.set([5, 0, 9], stone)?;
/// let reader = edit.finish()?.reader();
///
/// let mut node = reader.root();
/// while let Kind::Branch(_) = node.kind()? {
///     node = node.children()?.into_iter().find(|child| child.bud() != Some(Voxel::AIR)).unwrap();
/// }
/// assert_eq!((node.origin().to_array(), node.bud()), ([5, 0, 9], Some(stone)));
/// # Ok::<(), budwood_octree::Error>(())
/// ```
#[derive(Clone, Copy)]
pub struct Node<'a> {
    tree: &'a Tree,
    /// The node's id. Below brick level, a node that is no bud has its brick's id.
    id: Id,
    cube: Cube,
}

impl<'a> Node<'a> {
    pub(crate) fn tree(&self) -> &'a Tree {
        self.tree
    }

    pub(crate) fn at(tree: &'a Tree, cube: Cube) -> Result<Self> {
        let stored = Cube::around(cube.corner, cube.level.max(Level::BRICK));
        let node = Self { tree, id: tree.id_of(stored)?, cube: stored };
        if stored == cube { Ok(node) } else { node.inside_brick(cube) }
    }

    pub(crate) fn root(tree: &'a Tree) -> Self {
        Self { tree, id: tree.root.id, cube: tree.root.cube() }
    }

    /// The node's level: it is `2^level` voxels wide.
    #[inline]
    pub fn level(&self) -> Level {
        self.cube.level
    }

    /// The node's lowest corner. The largest nodes reach beyond the range of coordinates.
    #[inline]
    pub fn origin(&self) -> I64Vec3 {
        self.cube.min()
    }

    /// The node's voxels, as far as they lie in the range of coordinates.
    #[inline]
    pub fn region(&self) -> Region {
        Region::clamped(
            self.origin(),
            self.origin().saturating_add(I64Vec3::splat(self.level().side())),
        )
    }

    /// What the node is. The vertices of a feature or a leaf are fitted now.
    ///
    /// Cells reach into the next voxels, so in a smooth world this depends on the node's neighbours
    /// too, and is not told by its [`Node::key`].
    pub fn kind(&self) -> Result<Kind> {
        let Some(voxel) = self.only_voxel()? else { return self.summary().map(Kind::Branch) };
        if !has_smooth_cell(self.tree, self.cube)? {
            return Ok(Kind::Bud(voxel));
        }
        if self.level() > Level::VOXEL {
            return self.summary().map(Kind::Branch);
        }
        let feature = Feature::fit(self.tree, self.origin(), voxel)?;
        Ok(Leaf::of(self.tree, self.origin(), feature)?.map_or(Kind::Feature(feature), Kind::Leaf))
    }

    /// The voxel that fills the node, if it is stored as a bud. A single voxel always is.
    ///
    /// Unlike [`Node::kind`] this reads nothing, and takes no notice of the cells in the node.
    #[inline]
    pub fn bud(&self) -> Option<Voxel> {
        self.id.as_bud()
    }

    /// The eight octants, in the order `x | y << 1 | z << 2`.
    ///
    /// A bud gives eight smaller buds, and a single voxel gives itself eight times.
    #[inline]
    pub fn children(&self) -> Result<[Self; 8]> {
        let mut children = [*self; 8];
        if self.level() > Level::BRICK {
            let ids = self.tree.children(self.id, self.level())?;
            for (octant, child) in children.iter_mut().enumerate() {
                child.id = ids[octant];
                child.cube = self.cube.child(octant);
            }
        } else if self.level() > Level::VOXEL {
            for (octant, child) in children.iter_mut().enumerate() {
                *child = self.inside_brick(self.cube.child(octant))?;
            }
        }
        Ok(children)
    }

    /// What the node looks like from afar, and which kinds of voxel it holds.
    #[inline]
    pub fn summary(&self) -> Result<Summary> {
        if self.level() >= Level::BRICK || self.id.is_bud() {
            return self.tree.summary(self.id, self.level());
        }
        let voxels = self.children()?.map(|voxel| Summary::of_bud(voxel.bud().unwrap_or_default()));
        Ok(Summary::of_children(voxels))
    }

    /// A name for the node's content. Branches above the root or of level 1 have none.
    #[inline]
    pub fn key(&self) -> Option<NodeKey> {
        let stored = self.id != Id::ABOVE_ROOT && self.level() >= Level::BRICK;
        (stored || self.id.is_bud()).then_some(NodeKey { id: self.id, level: self.level() })
    }

    /// The voxel that fills the node. Crossings can keep ground from being stored as a bud.
    fn only_voxel(&self) -> Result<Option<Voxel>> {
        if self.id.is_bud() {
            return Ok(self.bud());
        }
        let voxel = self.summary()?.voxel();
        let mut pending = vec![*self];
        let mut seen = HashSet::new();
        while let Some(node) = pending.pop() {
            let is_uniform = if let Some(other) = node.bud() {
                other == voxel
            } else if !node.summary()?.has_crossings() {
                false
            } else if node.level() == Level::BRICK {
                brick_masks(&node)?.all(|(other, _)| other == voxel)
            } else {
                if seen.insert((node.id, node.level())) {
                    pending.extend(node.children()?);
                }
                true
            };
            if !is_uniform {
                return Ok(None);
            }
        }
        Ok(Some(voxel))
    }

    /// The part `cube` of the brick that this node is, or is in.
    fn inside_brick(&self, cube: Cube) -> Result<Self> {
        let index = cube.corner.brick_index();
        let place = if cube.level == Level::VOXEL { 1 << index } else { octant_mask(index) };
        let (voxel, mask) = self.tree.nodes().voxels(self.id)?.mask_with(index as u32);
        Ok(Self {
            tree: self.tree,
            id: if mask & place == place { Id::bud(voxel) } else { self.id },
            cube,
        })
    }
}

/// All 64 voxels of a node of level 2 at once: each distinct voxel, with a mask of where it
/// lies. Voxel `(x, y, z)` is bit `x | y << 2 | z << 4`.
///
/// # Panics
///
/// If the node is of another level.
#[inline]
pub fn brick_masks(node: &Node<'_>) -> Result<impl Iterator<Item = (Voxel, u64)> + use<>> {
    assert_eq!(node.level(), Level::BRICK, "only a node of level 2 has masks");
    Ok(node.tree.nodes().voxels(node.id)?.into_masks())
}

/// Whether a chunk may hold a voxel that `is_wanted` accepts. If not, it surely holds none.
///
/// # Panics
///
/// If the node is of another level.
pub fn chunk_may_hold(chunk: &Node<'_>, is_wanted: impl Fn(Voxel) -> bool) -> Result<bool> {
    assert_eq!(chunk.level(), Level::CHUNK, "a larger node could take for ever");
    chunk.tree.nodes().may_hold(chunk.id, Level::CHUNK, &is_wanted)
}

/// The voxel that a node shows from afar where `face`, a unit step, is its normal. A node that has no
/// [key](Node::key) shows none.
pub fn side_voxel(node: &Node<'_>, face: IVec3, shown: Shown) -> Result<Option<Voxel>> {
    match node.key() {
        Some(_) => node.tree.nodes().side_voxel(node.id, node.level(), face, shown),
        None => Ok(None),
    }
}

impl fmt::Debug for Node<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut node = f.debug_struct("Node");
        node.field("origin", &self.origin())
            .field("level", &self.level())
            .field("bud", &self.bud())
            .finish()
    }
}
