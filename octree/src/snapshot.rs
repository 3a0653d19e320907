//! A state of the world that never changes.

use std::collections::BTreeSet;
use std::fmt;
use std::sync::{Arc, Weak};

use glam::I64Vec3;
use parking_lot::RwLock;

use crate::error::Result;
use crate::query::{Census, Diff, Digest, bounds, distinct_voxels};
use crate::reader::Reader;
use crate::space::{Address, Level, Region};
use crate::tree::Tree;
use crate::voxel::Voxel;

/// All the voxels of a world at one moment.
///
/// A snapshot is cheap to clone and to keep, since it shares its nodes with every other, and any
/// thread can read it while its store edits, commits and collects. Reads can fail only on a
/// coordinate out of range, or on damage in the file.
#[derive(Clone)]
pub struct Snapshot {
    // The content never changes, but a collection moves the nodes and points this at the copies.
    tree: Arc<RwLock<Tree>>,
}

impl Snapshot {
    pub(crate) fn new(tree: Tree) -> Self {
        Self { tree: Arc::new(RwLock::new(tree)) }
    }

    /// The tree where its nodes are now, which no later collection affects.
    pub(crate) fn pin(&self) -> Tree {
        self.tree.read().clone()
    }

    pub(crate) fn is_clone_of(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.tree, &other.tree)
    }

    pub(crate) fn downgrade(&self) -> Weak<RwLock<Tree>> {
        Arc::downgrade(&self.tree)
    }

    /// The voxel at `position`. For many reads, a [`Reader`] is several times faster.
    pub fn get(&self, position: impl Into<I64Vec3>) -> Result<Voxel> {
        self.tree.read().voxel(Address::checked(position.into())?)
    }

    /// Something to read voxels and boxes, cast rays and walk the tree with.
    pub fn reader(&self) -> Reader {
        Reader::new(self.pin())
    }

    /// What lies wherever nothing was written: air, or unset.
    pub fn background(&self) -> Voxel {
        self.tree.read().root.background
    }

    /// The smallest level, from 6, whose root holds all but the background.
    pub fn root_level(&self) -> Level {
        self.tree.read().root.level
    }

    /// The tight box around the visible voxels, or `None` if there are none.
    ///
    /// It reads only the nodes that touch the box's faces.
    pub fn bounds(&self) -> Result<Option<Region>> {
        bounds(&self.pin())
    }

    /// Counts the voxels of each material, and the nodes. It reads each distinct node once.
    pub fn census(&self) -> Result<Census> {
        Census::of(&self.pin())
    }

    /// Every voxel that occurs, the background included. It takes far less memory than a census.
    pub fn distinct_voxels(&self) -> Result<BTreeSet<Voxel>> {
        let tree = self.pin();
        distinct_voxels(tree.nodes(), &[tree.root])
    }

    /// A fingerprint of the content alone. It reads each distinct node once.
    pub fn digest(&self) -> Result<Digest> {
        Digest::of(&self.pin())
    }

    /// What changes inside `clip` from this snapshot to a `later` one, which may be of any store.
    ///
    /// Subtrees that the two share are skipped, so the cost follows the change, not the world.
    pub fn diff(&self, later: &Self, clip: Region) -> Diff {
        Diff::new([self.pin(), later.pin()], clip)
    }
}

impl fmt::Debug for Snapshot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let root = self.tree.read().root;
        f.debug_struct("Snapshot")
            .field("root_level", &root.level)
            .field("background", &root.background)
            .finish_non_exhaustive()
    }
}
