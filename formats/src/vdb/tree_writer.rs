//! Writing a world as a tree of 32-bit values, a few lower nodes at a time and in parallel.

use std::io::{self, BufWriter, Seek, Write};

use budwood_octree::backend::check_interrupt;
use budwood_octree::{CHUNK_SIDE, Node, Reader, Region, Snapshot, Voxel};
use flate2::{Compress, Compression, FlushCompress, Status};
use glam::I64Vec3;
use rayon::prelude::*;

use super::band::{self, HALF_WIDTH, MARGIN};
use super::codec::{ACTIVE_MASK, ZIP, inactive};
use super::outline::{Outline, corners, read_clipped, uniform_value};
use super::topology::{LEAF_SIDE, LEAF_VOXELS, LOWER, UPPER};
use super::tree::mask_bounds;
use crate::chunks::index_in_chunk;
use crate::error::{Result, check_limit};
use crate::input::MAX_BULK_BYTES;
use crate::pages::bits_where;

/// Zip, since Blosc is optional in OpenVDB's builds.
pub(super) const COMPRESSION: u32 = ZIP | ACTIVE_MASK;
const NODES_PER_THREAD: usize = 8;
const SIGN_BIT: u32 = 1 << 31;

/// What a grid says of a world.
#[derive(Clone, Copy)]
pub(super) enum Content {
    /// Signed distances to the ground's surface, as floats. Those in the band are active.
    LevelSet { voxel_size: f32 },
    /// Material ids. All but air are active.
    Materials,
}

/// A box of a world as the bits of a grid's values.
pub(super) struct TreeWriter<'a> {
    pub(super) content: Content,
    pub(super) voxels: &'a Snapshot,
    pub(super) region: Region,
}

/// The active voxels of what has been written.
#[derive(Clone, Copy, Default)]
pub(super) struct Active {
    pub(super) count: u64,
    pub(super) bounds: Option<Region>,
}

impl Active {
    fn add(&mut self, other: Self) {
        self.count += other.count;
        self.bounds = self.bounds.into_iter().chain(other.bounds).reduce(Region::union);
    }

    fn cube(corner: I64Vec3, side: i64) -> Self {
        Self { count: side.pow(3) as u64, bounds: Some(Region::clamped(corner, corner + side)) }
    }
}

/// A lower node's share of the topology, and of the leaves.
#[derive(Default)]
struct EncodedNode {
    topology: Vec<u8>,
    leaves: Vec<u8>,
    active: Active,
}

impl TreeWriter<'_> {
    /// Finds the tiles and nodes, or that they are too many.
    pub(super) fn outline(&self) -> Result<Outline> {
        let reader = self.voxels.reader();
        Outline::of(self.background(), |cube| self.tile(&reader, cube))
    }

    /// Writes the tree, and tells `advance` of each batch of lower nodes. Gives the offset of its leaves.
    pub(super) fn write(
        &self,
        outline: &Outline,
        out: &mut (impl Write + Seek),
        mut advance: impl FnMut(u64),
    ) -> Result<(u64, Active)> {
        let mut active = Active::default();
        let words =
            |words: &[u32]| Vec::from_iter(words.iter().flat_map(|word| word.to_le_bytes()));
        let voxel = |corner: &[i64; 3]| words(&corner.map(|it| it as u32));
        let buffers_per_leaf = 1;
        let counts = [outline.tiles.len(), outline.nodes.len()].map(|count| count as u32);
        out.write_all(&words(&[buffers_per_leaf, self.background(), counts[0], counts[1]]))?;
        for (corner, &value) in &outline.tiles {
            out.write_all(
                &[voxel(corner), words(&[value]), vec![self.is_active(value).into()]].concat(),
            )?;
            self.count_tile((*corner).into(), UPPER.side(), value, &mut active);
        }

        // All of the topology comes before the first leaf, so the leaves wait in a file.
        let mut leaves = BufWriter::new(tempfile::tempfile()?);
        let mut length = out.stream_position()?;
        for (corner, slots) in &outline.nodes {
            let corner_of = |index| I64Vec3::from(*corner) + UPPER.offset_of(index);
            let mut node = vec![Some(self.background()); UPPER.slot_count()];
            for (&index, &slot) in slots {
                node[index] = slot;
                slot.into_iter().for_each(|it| {
                    self.count_tile(corner_of(index), UPPER.slot_side, it, &mut active)
                });
            }
            let mut bytes = voxel(corner);
            self.encode_inner(&node, &mut bytes, &mut compressor())?;
            out.write_all(&bytes)?;
            length += bytes.len() as u64;

            let children = slots.iter().filter(|(_, slot)| slot.is_none());
            let children = Vec::from_iter(children.map(|(&index, _)| corner_of(index)));
            for batch in children.chunks(NODES_PER_THREAD * rayon::current_num_threads()) {
                check_interrupt()?;
                let nodes = batch.par_iter().map(|&corner| self.encode_lower(corner));
                for node in nodes.collect::<Result<Vec<_>>>()? {
                    out.write_all(&node.topology)?;
                    leaves.write_all(&node.leaves)?;
                    length += (node.topology.len() + node.leaves.len()) as u64;
                    active.add(node.active);
                }
                check_limit("bytes", length.into(), MAX_BULK_BYTES)?;
                advance(batch.len() as u64);
            }
        }
        let offset = out.stream_position()?;
        leaves.rewind()?;
        io::copy(leaves.get_mut(), out)?;
        Ok((offset, active))
    }

    fn background(&self) -> u32 {
        match self.content {
            Content::LevelSet { voxel_size } => (HALF_WIDTH * voxel_size).to_bits(),
            Content::Materials => 0,
        }
    }

    #[inline]
    fn is_active(&self, value: u32) -> bool {
        value & !SIGN_BIT != self.background()
    }

    fn count_tile(&self, corner: I64Vec3, side: i64, value: u32, active: &mut Active) {
        if self.is_active(value) {
            active.add(Active::cube(corner, side));
        }
    }

    /// The value of all of a cube, if it has only one.
    fn tile(&self, reader: &Reader, cube: Region) -> Result<Option<u32>> {
        let outside = self.background();
        if let Content::Materials = self.content {
            return uniform_value(reader, cube, self.region, outside, |node| {
                Ok(node.bud().map(id_of))
            });
        }
        let side_of = |node: &Node| {
            let summary = node.summary()?;
            let has_other = summary.has_air() || summary.has_open() || summary.has_unset();
            Ok(match summary.has_ground() {
                true => (!has_other).then_some(outside | SIGN_BIT),
                false => Some(outside),
            })
        };
        let around = Region::new(cube.min() - MARGIN, cube.max() + MARGIN)?;
        uniform_value(reader, around, self.region, outside, side_of)
    }

    /// The values of a chunk, in `[x][y][z]` order.
    fn values(&self, reader: &Reader, chunk: Region) -> Result<Vec<u32>> {
        let Content::LevelSet { voxel_size } = self.content else {
            return read_clipped(reader, chunk, self.region, id_of);
        };
        let distances = band::distances(reader, chunk.min(), self.region)?;
        Ok(distances.into_iter().map(|distance| (distance * voxel_size).to_bits()).collect())
    }

    fn encode_lower(&self, corner: I64Vec3) -> Result<EncodedNode> {
        let reader = self.voxels.reader();
        let mut slots = vec![None; LOWER.slot_count()];
        let mut leaves = Vec::new();
        for corner in corners(corner, LOWER.side(), CHUNK_SIDE) {
            let chunk = Region::new(corner, corner + CHUNK_SIDE)?;
            let places = corners(corner, CHUNK_SIDE, LEAF_SIDE);
            if let Some(value) = self.tile(&reader, chunk)? {
                places.for_each(|place| slots[LOWER.index_of(place)] = Some(value));
                continue;
            }
            let values = self.values(&reader, chunk)?;
            for place in places {
                let mut leaf = [0; LEAF_VOXELS];
                for (row, values_of_row) in (0..).zip(leaf.as_chunks_mut::<8>().0) {
                    let start = index_in_chunk(place - corner + I64Vec3::new(row / 8, row % 8, 0));
                    values_of_row.copy_from_slice(&values[start..][..8]);
                }
                if leaf == [leaf[0]; LEAF_VOXELS] {
                    slots[LOWER.index_of(place)] = Some(leaf[0]);
                } else {
                    leaves.push((LOWER.index_of(place), Box::new(leaf)));
                }
            }
        }
        leaves.sort_unstable_by_key(|&(index, _)| index);

        let mut node = EncodedNode::default();
        let mut compressor = compressor();
        self.encode_inner(&slots, &mut node.topology, &mut compressor)?;
        for (index, slot) in slots.into_iter().enumerate() {
            let corner = corner + LOWER.offset_of(index);
            slot.into_iter()
                .for_each(|it| self.count_tile(corner, LEAF_SIDE, it, &mut node.active));
        }
        for (index, leaf) in leaves {
            let corner = corner + LOWER.offset_of(index);
            let mask = self.encode_values(&*leaf, &mut node.leaves, &mut compressor)?;
            node.active.add(Active {
                count: mask.iter().map(|byte| u64::from(byte.count_ones())).sum(),
                bounds: mask_bounds(&mask)
                    .map(|[low, high]| Region::clamped(corner + low, corner + high)),
            });
            node.topology.extend(mask);
        }
        Ok(node)
    }

    /// Appends an inner node without its children, which are the slots that have no value.
    fn encode_inner(
        &self,
        slots: &[Option<u32>],
        out: &mut Vec<u8>,
        compressor: &mut Compress,
    ) -> Result<()> {
        out.extend(mask_where(slots, |slot| slot.is_none()));
        let values = Vec::from_iter(slots.iter().map(|slot| slot.unwrap_or(self.background())));
        self.encode_values(&values, out, compressor).map(drop)
    }

    /// Appends the mask of active values, which it also gives, and then the values.
    fn encode_values(
        &self,
        values: &[u32],
        out: &mut Vec<u8>,
        compressor: &mut Compress,
    ) -> Result<Vec<u8>> {
        let background = self.background();
        let mask = mask_where(values, |value| self.is_active(value));
        out.extend(&mask);
        if values.contains(&(background | SIGN_BIT)) {
            out.push(inactive::BOTH_BACKGROUNDS);
            out.extend(mask_where(values, |value| value == background));
        } else {
            out.push(inactive::BACKGROUND);
        }

        let active = values.iter().filter(|&&value| self.is_active(value));
        let bytes = Vec::from_iter(active.flat_map(|value| value.to_le_bytes()));
        // With no more room than the bytes take, the stream ends only if it is no longer than they are.
        let mut zipped = Vec::with_capacity(bytes.len());
        let is_zipped = !bytes.is_empty() && {
            compressor.reset();
            let status = compressor.compress_vec(&bytes, &mut zipped, FlushCompress::Finish);
            status.map_err(io::Error::other)? == Status::StreamEnd
        };
        let length = if is_zipped { zipped.len() as i64 } else { -(bytes.len() as i64) };
        out.extend(length.to_le_bytes());
        out.extend(if is_zipped { zipped } else { bytes });
        Ok(mask)
    }
}

fn compressor() -> Compress {
    Compress::new(Compression::new(2), true)
}

fn id_of(voxel: Voxel) -> u32 {
    voxel.material().map_or(0, |id| id.get().into())
}

fn mask_where<T: Copy>(values: &[T], is_set: impl Fn(T) -> bool) -> Vec<u8> {
    values
        .as_chunks()
        .0
        .iter()
        .flat_map(|values| bits_where(values, &is_set).to_le_bytes())
        .collect()
}
