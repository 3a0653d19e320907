//! A Merkle hash of a tree's content.
//!
//! The tree is grown to level 62, and described from the bottom up:
//!
//! - a bud by the byte 0 and its material id (32,767 for unset) in two bytes, little-endian;
//! - any other node of level 2 by the byte 1 and the BLAKE3 of its 64 material ids, followed for
//!   each stored crossing by a byte for its direction, one for its voxel and its own four;
//! - any other node by the byte 2 and the BLAKE3 of its eight children's descriptions.
//!
//! The digest is the BLAKE3 of the root's description.

use std::fmt;

use hashbrown::HashMap;
use smallvec::SmallVec;

use crate::error::Result;
use crate::node::Id;
use crate::space::Level;
use crate::tree::Tree;

/// A fingerprint of every material id and crossing. It displays as 64 hexadecimal digits.
///
/// It does not depend on the order of edits, the number of threads or the layout of a file.
#[doc(alias("hash", "Merkle"))]
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Digest([u8; 32]);

type Description = SmallVec<[u8; 512]>;

impl Digest {
    pub(crate) fn of(tree: &Tree) -> Result<Self> {
        let mut description = Description::new();
        describe(
            tree,
            tree.root.id_at(Level::MAX),
            Level::MAX,
            &mut HashMap::new(),
            &mut description,
        )?;
        Ok(Self(blake3::hash(&description).into()))
    }

    /// The digest with these bytes.
    pub fn from_bytes(bytes: [u8; 32]) -> Self {
        Self(bytes)
    }

    /// The digest's bytes.
    pub fn to_bytes(self) -> [u8; 32] {
        self.0
    }
}

fn describe(
    tree: &Tree,
    id: Id,
    level: Level,
    memo: &mut HashMap<(Id, Level), [u8; 32]>,
    out: &mut Description,
) -> Result<()> {
    if let Some(voxel) = id.as_bud() {
        out.push(0);
        out.extend_from_slice(&voxel.number().to_le_bytes());
        return Ok(());
    }
    out.push(if level == Level::BRICK { 1 } else { 2 });
    if let Some(hash) = memo.get(&(id, level)) {
        out.extend_from_slice(hash);
        return Ok(());
    }
    let mut content = Description::new();
    if level == Level::BRICK {
        let brick = tree.nodes().packed(id)?;
        content.extend((0..64).flat_map(|index| brick.get(index).number().to_le_bytes()));
        tree.nodes().crossings(id)?.for_each(|index, direction, crossing| {
            content.extend([direction.index() as u8, index as u8]);
            content.extend(crossing.bits().to_le_bytes());
        });
    } else {
        for child in tree.children(id, level)? {
            describe(tree, child, level.below(), memo, &mut content)?;
        }
    }
    let hash = blake3::hash(&content).into();
    memo.insert((id, level), hash);
    out.extend_from_slice(&hash);
    Ok(())
}

impl fmt::Display for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&blake3::Hash::from_bytes(self.0).to_hex())
    }
}

impl fmt::Debug for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Digest({self})")
    }
}
