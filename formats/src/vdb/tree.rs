//! A grid's tree. Its inner nodes are read at once, and each leaf is decoded when it is asked for.

use budwood_octree::Region;
use budwood_octree::backend::{check_interrupt, set_bits};
use glam::I64Vec3;

use super::codec::{Codec, Packed, Scratch, ValueType, scatter, words};
use super::cursor::Cursor;
use super::resampling::{Resampling, Samples};
use super::topology::{LEAF_SIDE, LEAF_VOXELS, LOWER, NodeLevel, Slot, Topology, UPPER};
use super::transform::Orientation;
use crate::error::Result;

const LEAF_MASK_BYTES: usize = LEAF_VOXELS / 8;

/// A tree along the world's axes.
pub(super) struct Tree<'a> {
    pub(super) topology: Topology,
    file: Cursor<'a>,
    codec: Codec,
    orientation: Orientation,
    /// Where the values of each of the file's leaves start.
    leaves: Vec<usize>,
    /// How the leaves of an oblique grid follow from the file's.
    resampling: Option<Resampling>,
    /// The box around the active voxels and tiles.
    bounds: Option<Region>,
}

/// What is kept from one leaf of a tree to the next.
#[derive(Default)]
pub(super) struct LeafBuffers {
    scratch: Scratch,
    samples: Samples,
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
    /// A node takes at most 64 times the memory of its masks in the file, whatever the file claims. The nodes that resampling
    /// adds have limits of their own.
    pub(super) fn read(
        cursor: &mut Cursor<'a>,
        mut codec: Codec,
        orientation: Orientation,
    ) -> Result<Self> {
        let _buffers_per_leaf = cursor.u32()?;
        codec.background = codec.value_type.read(cursor)?;
        let mut tree = Self {
            file: *cursor,
            codec,
            orientation,
            topology: Topology::new(codec.shown(codec.background, false)),
            leaves: Vec::new(),
            resampling: None,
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
            if tree
                .topology
                .root
                .insert(orientation.axes.corner(corner, UPPER.side()), slot)
                .is_some()
            {
                return Err(cursor.fault(format!("the root has two slots at {corner}")));
            }
        }
        for leaf in &mut tree.leaves {
            *leaf = cursor.offset();
            parse_leaf(cursor, &codec)?;
        }
        if let Some(oblique) = orientation.oblique {
            // Only a level set keeps its inactive values, and only distances can be blended.
            let (topology, resampling) =
                Resampling::new(tree.topology, oblique, codec.keeps_inactive)?;
            tree.topology = topology;
            tree.resampling = Some(resampling);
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

    /// Gives the values of the leaf with this number and lowest voxel. If it is resampled, each voxel prefers a value that `suits` its index.
    #[inline]
    pub(super) fn leaf(
        &self,
        number: u32,
        corner: I64Vec3,
        values: &mut [f32; LEAF_VOXELS],
        LeafBuffers { scratch, samples }: &mut LeafBuffers,
        suits: impl Fn(usize, f32) -> bool,
    ) -> Result<()> {
        let mut decode = |number, values: &mut _| self.decode(number, values, scratch);
        match &self.resampling {
            Some(resampling) => resampling.leaf(corner, values, samples, decode, suits),
            None => decode(number, values),
        }
    }

    /// Decodes one of the file's leaves.
    fn decode(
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
        self.orientation.axes.turn(values, LEAF_SIDE as usize);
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
        self.orientation.axes.turn(&mut slots, level.slots);
        Ok(self.topology.add(slots))
    }

    /// Widens the bounds by a box in the file's own axes.
    fn include(&mut self, corner: I64Vec3, size: I64Vec3) {
        let region = self.orientation.box_around(corner, size);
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
