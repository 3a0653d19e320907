//! Filling a chunk from a file's own small cubes of voxels, such as OpenVDB's leaves and Minecraft's
//! sections. A cube of one material becomes a bud, and no array of the whole chunk is made.

use budwood_octree::backend::{Pattern, fill_nodes};
use budwood_octree::{CHUNK_SIDE, Chunk, MaterialId};
use glam::{I64Vec3, UVec3};

use crate::chunks::DEFAULT_MATERIAL;
use crate::error::Result;

const BRICK_SIDE: u32 = 4;

/// A cube of material ids.
pub(crate) enum Page<Ids> {
    Uniform(u16),
    /// An id for each voxel, in `[x][y][z]` order.
    Ids(Ids),
    /// Which of 8 x 8 x 8 voxels have the default material: bit `8 * y + z` of word `x`.
    #[cfg_attr(not(feature = "openvdb"), allow(dead_code))]
    Mask([u64; 8]),
}

/// The pages that overlap one chunk. Each is `SIDE` voxels wide, and starts at a multiple of that.
pub(crate) struct Pages<Ids, const SIDE: u32> {
    /// Where the chunk's corner lies in the first page.
    shift: UVec3,
    /// The number of pages along each axis.
    counts: UVec3,
    pages: Vec<Page<Ids>>,
}

impl<Ids: AsRef<[u16]>, const SIDE: u32> Pages<Ids, SIDE> {
    /// Gathers the pages of the chunk whose lowest voxel is at `corner` in the file's coordinates.
    /// `page_at` is given the lowest voxel of each.
    pub(crate) fn gather(
        corner: I64Vec3,
        mut page_at: impl FnMut(I64Vec3) -> Result<Page<Ids>>,
    ) -> Result<Self> {
        let first = corner & -i64::from(SIDE);
        let shift = (corner - first).as_uvec3();
        let counts = (shift + CHUNK_SIDE as u32 + SIDE - 1) / SIDE;
        let mut pages = Vec::with_capacity(counts.element_product() as usize);
        for x in 0..counts.x {
            for y in 0..counts.y {
                for z in 0..counts.z {
                    pages.push(page_at(first + (UVec3::new(x, y, z) * SIDE).as_i64vec3())?);
                }
            }
        }
        Ok(Self { shift, counts, pages })
    }

    /// Sets all of `chunk`.
    pub(crate) fn fill(mut self, chunk: &mut Chunk<MaterialId>) {
        fill_nodes(chunk, &mut self);
    }

    #[inline]
    fn page(&self, place: UVec3) -> &Page<Ids> {
        &self.pages[((place.x * self.counts.y + place.y) * self.counts.z + place.z) as usize]
    }

    #[inline]
    fn index_in_page(voxel: UVec3) -> usize {
        let UVec3 { x, y, z } = voxel % SIDE;
        ((x * SIDE + y) * SIDE + z) as usize
    }

    fn id_at(&self, voxel: UVec3) -> u16 {
        let index = Self::index_in_page(voxel);
        match self.page(voxel / SIDE) {
            Page::Uniform(id) => *id,
            Page::Ids(ids) => ids.as_ref()[index],
            Page::Mask(mask) => {
                (mask[index / 64] >> (index % 64) & 1) as u16 * DEFAULT_MATERIAL.get()
            }
        }
    }
}

impl<Ids: AsRef<[u16]>, const SIDE: u32> Pattern<MaterialId> for Pages<Ids, SIDE> {
    fn node(&mut self, corner: UVec3, side: u32) -> Option<MaterialId> {
        let low = (corner + self.shift) / SIDE;
        let high = (corner + self.shift + side - 1) / SIDE;
        let &Page::Uniform(id) = self.page(low) else { return None };
        for x in low.x..=high.x {
            for y in low.y..=high.y {
                for z in low.z..=high.z {
                    if !matches!(self.page(UVec3::new(x, y, z)), &Page::Uniform(it) if it == id) {
                        return None;
                    }
                }
            }
        }
        Some(material(id))
    }

    #[inline]
    fn brick(&mut self, corner: UVec3, mut paint: impl FnMut(MaterialId, u64)) {
        let corner = corner + self.shift;
        let mut ids = [0; 64];
        if corner / SIDE != (corner + BRICK_SIDE - 1) / SIDE {
            for (index, id) in (0..).zip(&mut ids) {
                *id = self.id_at(corner + (UVec3::new(index >> 4, index >> 2, index) & 3));
            }
            return paint_ids(&ids, paint);
        }
        match self.page(corner / SIDE) {
            &Page::Uniform(id) => paint(material(id), u64::MAX),
            Page::Mask(mask) => paint(DEFAULT_MATERIAL, brick_of_mask(mask, corner % SIDE)),
            Page::Ids(page) => {
                let page = &page.as_ref()[Self::index_in_page(corner)..];
                for (row, ids) in (0..).zip(ids.as_chunks_mut::<4>().0) {
                    ids.copy_from_slice(&page[((row / 4 * SIDE + row % 4) * SIDE) as usize..][..4]);
                }
                paint_ids(&ids, paint);
            }
        }
    }
}

/// A bit for each of 64 values that `is_set` accepts, the first lowest.
#[inline]
pub(crate) fn bits_where<T: Copy>(values: &[T; 64], is_set: impl Fn(T) -> bool) -> u64 {
    // The tests vectorise when their results are bytes, and one product gathers eight of those.
    const GATHER: u64 = 0x0102_0408_1020_4080;
    let mut bytes = [0; 64];
    for (byte, &value) in bytes.iter_mut().zip(values) {
        *byte = u8::from(is_set(value));
    }
    let words = bytes.as_chunks().0.iter().map(|&word| u64::from_le_bytes(word));
    words.rfold(0, |bits, word| bits << 8 | word.wrapping_mul(GATHER) >> 56)
}

/// Readers have checked their ids, so none is out of range here.
#[inline]
fn material(id: u16) -> MaterialId {
    MaterialId::new(id).unwrap_or_default()
}

/// Paints a brick from its ids in `[x][y][z]` order.
#[inline]
fn paint_ids(ids: &[u16; 64], mut paint: impl FnMut(MaterialId, u64)) {
    let mut left = u64::MAX;
    while left != 0 {
        let id = ids[left.trailing_zeros() as usize];
        let mask = bits_where(ids, |it| it == id);
        paint(material(id), swap_x_and_z(mask));
        left &= !mask;
    }
}

/// The bits of the brick that starts at `corner` of a [`Page::Mask`].
#[inline]
fn brick_of_mask(mask: &[u64; 8], corner: UVec3) -> u64 {
    let square = |slab: u64| {
        let rows = slab >> (8 * corner.y + corner.z) & 0x0F0F_0F0F;
        let pairs = (rows | rows >> 4) & 0x00FF_00FF;
        (pairs | pairs >> 8) & 0xFFFF
    };
    let slabs = mask[corner.x as usize..][..4].iter();
    swap_x_and_z(slabs.rfold(0, |bits, &slab| bits << 16 | square(slab)))
}

/// Moves bit `x << 4 | y << 2 | z` to `z << 4 | y << 2 | x`, by two delta swaps.
#[inline]
fn swap_x_and_z(mask: u64) -> u64 {
    let swap = |bits: u64, lower: u64, distance: u32| {
        let differing = (bits ^ bits >> distance) & lower;
        bits ^ differing ^ differing << distance
    };
    swap(swap(mask, 0x0000_AAAA_0000_AAAA, 15), 0x0000_0000_CCCC_CCCC, 30)
}
