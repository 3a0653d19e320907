//! A grid's tree. Its inner nodes are read at once, and each leaf is decoded when it is asked for.

use budwood_octree::Region;
use budwood_octree::backend::{check_interrupt, set_bits};
use glam::{I64Vec3, USizeVec3};
use hashbrown::HashMap;

use super::codec::{Codec, Packed, Scratch, ValueType, scatter, words};
use super::cursor::Cursor;
use super::transform::Axes;
use crate::error::Result;

/// The side of a leaf, in voxels.
pub(super) const LEAF_SIDE: i64 = 8;
pub(super) const LEAF_VOXELS: usize = 512;
const LEAF_MASK_BYTES: usize = LEAF_VOXELS / 8;

/// One of the two levels of inner nodes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct NodeLevel {
    /// The slots along a side.
    pub(super) slots: usize,
    /// The voxels along a side of one slot.
    pub(super) slot_side: i64,
}

pub(super) const UPPER: NodeLevel = NodeLevel { slots: 32, slot_side: 128 };
pub(super) const LOWER: NodeLevel = NodeLevel { slots: 16, slot_side: LEAF_SIDE };

impl NodeLevel {
    /// The voxels along a side of a node.
    pub(super) const fn side(self) -> i64 {
        self.slots as i64 * self.slot_side
    }

    pub(super) const fn slot_count(self) -> usize {
        self.slots.pow(3)
    }

    /// The slot that holds a voxel, in the node that does.
    #[inline]
    pub(super) fn index_of(self, voxel: I64Vec3) -> usize {
        let place = ((voxel & (self.side() - 1)) / self.slot_side).as_usizevec3();
        (place.x * self.slots + place.y) * self.slots + place.z
    }

    /// The lowest voxel of a slot, from its node's.
    #[inline]
    pub(super) fn offset_of(self, index: usize) -> I64Vec3 {
        let place = USizeVec3::new(index / self.slots / self.slots, index / self.slots, index);
        (place % self.slots).as_i64vec3() * self.slot_side
    }
}

/// What fills a cube of a tree.
#[derive(Clone, Copy)]
pub(super) enum Slot {
    Tile(f32),
    /// The number of an inner node, or in a lower node that of a leaf.
    Child(u32),
}

/// A tree whose axes have been turned to the world's.
pub(super) struct Tree<'a> {
    file: Cursor<'a>,
    codec: Codec,
    axes: Axes,
    /// The root's slots, by their lowest voxels.
    root: HashMap<I64Vec3, Slot>,
    nodes: Vec<Vec<Slot>>,
    /// Where each leaf's values start in the file.
    leaves: Vec<usize>,
    /// The box around the active voxels and tiles.
    bounds: Option<Region>,
}

/// A leaf as the file has it.
enum StoredLeaf<'a> {
    Values(Packed<'a>),
    /// The voxels that are both active and true.
    Bits {
        active: &'a [u8],
        values: &'a [u8],
    },
}

impl<'a> Tree<'a> {
    /// Reads the tree at `cursor`, and leaves that after it. The codec's background is taken from the file.
    ///
    /// A node takes at most 64 times the memory of its masks in the file, whatever the file claims.
    pub(super) fn read(cursor: &mut Cursor<'a>, mut codec: Codec, axes: Axes) -> Result<Self> {
        let _buffers_per_leaf = cursor.u32()?;
        codec.background = codec.value_type.read(cursor)?;
        let mut tree = Self {
            file: *cursor,
            codec,
            axes,
            root: HashMap::new(),
            nodes: Vec::new(),
            leaves: Vec::new(),
            bounds: None,
        };
        let tiles = cursor.u32()?;
        let children = cursor.u32()?;
        let mut scratch = Scratch::default();
        for nth in 0..u64::from(tiles) + u64::from(children) {
            let corner = cursor.voxel()?;
            if corner % UPPER.side() != I64Vec3::ZERO {
                return Err(cursor.fault(format!("the root has a slot at {corner}, off its grid")));
            }
            let slot = if nth < tiles.into() {
                let value = codec.value_type.read(cursor)?;
                let is_active = cursor.u8()? != 0;
                if is_active {
                    tree.include(corner, I64Vec3::splat(UPPER.side()));
                }
                Slot::Tile(codec.shown(value, is_active))
            } else {
                tree.read_node(cursor, UPPER, corner, &mut scratch)?
            };
            if tree.root.insert(axes.corner(corner, UPPER.side()), slot).is_some() {
                return Err(cursor.fault(format!("the root has two slots at {corner}")));
            }
        }
        for leaf in &mut tree.leaves {
            *leaf = cursor.offset();
            parse_leaf(cursor, &codec)?;
        }
        Ok(tree)
    }

    /// The value of all that the root has no slot for.
    pub(super) fn background(&self) -> f32 {
        self.codec.background
    }

    pub(super) fn bounds(&self) -> Option<Region> {
        self.bounds
    }

    /// The lowest voxel of each of the root's slots, in no order.
    pub(super) fn corners(&self) -> impl Iterator<Item = I64Vec3> {
        self.root.keys().copied()
    }

    /// The root's slot that holds a voxel.
    #[inline]
    pub(super) fn root_slot(&self, voxel: I64Vec3) -> Slot {
        let slot = self.root.get(&(voxel & -UPPER.side())).copied();
        slot.unwrap_or(Slot::Tile(self.codec.shown(self.codec.background, false)))
    }

    /// A slot within one that is wider than a leaf. Any part of a tile is that tile.
    #[inline]
    pub(super) fn within(&self, slot: Slot, index: usize) -> Slot {
        match slot {
            Slot::Child(node) => self.nodes[node as usize][index],
            tile => tile,
        }
    }

    /// The leaf or the tile that holds a voxel.
    #[inline]
    pub(super) fn leaf_slot(&self, voxel: I64Vec3) -> Slot {
        let lower = self.within(self.root_slot(voxel), UPPER.index_of(voxel));
        self.within(lower, LOWER.index_of(voxel))
    }

    /// Decodes a leaf.
    pub(super) fn leaf(
        &self,
        number: u32,
        values: &mut [f32; LEAF_VOXELS],
        scratch: &mut Scratch,
    ) -> Result<()> {
        match parse_leaf(&mut self.file.at(self.leaves[number as usize]), &self.codec)? {
            StoredLeaf::Values(packed) => self.codec.unpack(&packed, values, scratch)?,
            StoredLeaf::Bits { active, values: bits } => {
                values.fill(f32::NAN);
                scatter(words(active), values, || 0.0);
                scatter(words(active).zip(words(bits)).map(|(a, b)| a & b), values, || 1.0);
            }
        }
        self.axes.turn(values, LEAF_SIDE as usize);
        Ok(())
    }

    fn read_node(
        &mut self,
        cursor: &mut Cursor<'a>,
        level: NodeLevel,
        corner: I64Vec3,
        scratch: &mut Scratch,
    ) -> Result<Slot> {
        check_interrupt()?;
        let children = cursor.take(level.slot_count() / 8)?;
        let active = cursor.take(level.slot_count() / 8)?;
        let mut values = vec![0.0; level.slot_count()];
        self.codec.unpack(&self.codec.parse(cursor, active)?, &mut values, scratch)?;
        for index in indices(active) {
            self.include(corner + level.offset_of(index), I64Vec3::splat(level.slot_side));
        }
        let mut slots = Vec::from_iter(values.into_iter().map(Slot::Tile));
        for index in indices(children) {
            let corner = corner + level.offset_of(index);
            slots[index] = if level == UPPER {
                self.read_node(cursor, LOWER, corner, scratch)?
            } else {
                if let Some([low, high]) = mask_bounds(cursor.take(LEAF_MASK_BYTES)?) {
                    self.include(corner + low, high - low);
                }
                self.leaves.push(0);
                Slot::Child(self.leaves.len() as u32 - 1)
            };
        }
        self.axes.turn(&mut slots, level.slots);
        self.nodes.push(slots);
        Ok(Slot::Child(self.nodes.len() as u32 - 1))
    }

    /// Widens the bounds by a box in the file's own axes.
    fn include(&mut self, corner: I64Vec3, size: I64Vec3) {
        let [a, b] = [corner, corner + size].map(|point| self.axes.corner(point, 0));
        let region = Region::clamped(a.min(b), a.max(b));
        self.bounds = Some(self.bounds.map_or(region, |bounds| bounds.union(region)));
    }
}

fn parse_leaf<'a>(cursor: &mut Cursor<'a>, codec: &Codec) -> Result<StoredLeaf<'a>> {
    let active = cursor.take(LEAF_MASK_BYTES)?;
    if !matches!(codec.value_type, ValueType::Bool | ValueType::Mask) {
        return codec.parse(cursor, active).map(StoredLeaf::Values);
    }
    let _corner = cursor.voxel()?;
    let is_mask = codec.value_type == ValueType::Mask;
    let values = if is_mask { active } else { cursor.take(LEAF_MASK_BYTES)? };
    Ok(StoredLeaf::Bits { active, values })
}

/// The slots that a mask has bits for.
fn indices(mask: &[u8]) -> impl Iterator<Item = usize> {
    let of_word =
        |(nth, word): (usize, u64)| set_bits(word).map(move |bit| 64 * nth + bit as usize);
    words(mask).enumerate().flat_map(of_word)
}

/// The corners of the box around the voxels in a leaf's mask, if it has any.
pub(super) fn mask_bounds(mask: &[u8]) -> Option<[I64Vec3; 2]> {
    let used = |bits: u8, (nth, is_used): (usize, bool)| bits | u8::from(is_used) << nth;
    let rows = words(mask).fold(0, |any, slab| any | slab).to_le_bytes();
    let along_x = words(mask).map(|slab| slab != 0).enumerate().fold(0, used);
    let along_y = rows.map(|row| row != 0).into_iter().enumerate().fold(0, used);
    let along_z = rows.into_iter().fold(0, |any, row| any | row);
    let axes = [along_x, along_y, along_z];
    let low = axes.map(|bits| i64::from(bits.trailing_zeros()));
    let high = axes.map(|bits| LEAF_SIDE - i64::from(bits.leading_zeros()));
    (along_x != 0).then_some([low.into(), high.into()])
}
