//! Packs 4 x 4 x 4 solid cells as bit planes and a palette.

use budwood_octree::{MaterialId, Voxel};
use budwood_shaders::layout::{Entry, VOXEL_GROUND};

/// A voxel as kernels see it.
pub(crate) fn pack_voxel(voxel: Voxel) -> u32 {
    let ground = if voxel.is_ground() { VOXEL_GROUND } else { 0 };
    voxel.material().map_or(0, |material| u32::from(material.get()) | ground)
}

pub(crate) fn unpack_voxel(packed: u32) -> budwood_octree::Result<Voxel> {
    let material = MaterialId::new((packed & (VOXEL_GROUND - 1)) as u16)?;
    Ok(if packed & VOXEL_GROUND != 0 { Voxel::ground(material) } else { Voxel::open(material) })
}

/// An entry has three bits for the number of planes.
const MAX_PALETTE: usize = 1 << 7;

/// A brick in the making. One is reused for all, to spare allocations.
#[derive(Default)]
pub(super) struct BrickEncoder {
    /// Each distinct voxel, and the cells that hold it.
    palette: Vec<(Voxel, u64)>,
    /// Each face on which some cells show another voxel, with that voxel and those cells.
    sides: Vec<(usize, Voxel, u64)>,
    words: Vec<u32>,
}

impl BrickEncoder {
    pub(super) fn clear(&mut self) {
        self.palette.clear();
        self.sides.clear();
    }

    /// Has some cells show `voxel` on one face, unless the palette is full.
    pub(super) fn add_side(&mut self, face: usize, voxel: Voxel, cells: u64) {
        if self.palette.iter().all(|&(known, _)| known != voxel) {
            if self.palette.len() == MAX_PALETTE {
                return;
            }
            self.palette.push((voxel, 0));
        }
        self.sides.push((face, voxel, cells));
    }

    pub(super) fn is_sided(&self) -> bool {
        !self.sides.is_empty()
    }

    /// The voxel that a cell shows from above, if it is occupied.
    pub(super) fn voxel_at(&self, bit: usize) -> Option<Voxel> {
        self.palette.iter().find(|(_, cells)| cells >> bit & 1 == 1).map(|&(voxel, _)| voxel)
    }

    pub(super) fn add(&mut self, voxel: Voxel, cells: u64) {
        match self.palette.iter_mut().find(|(known, _)| *known == voxel) {
            Some((_, known)) => *known |= cells,
            None if cells != 0 => self.palette.push((voxel, cells)),
            None => {}
        }
    }

    /// The cells that are occupied.
    pub(super) fn mask(&self) -> u64 {
        self.mask_of(|_| true)
    }

    pub(super) fn mask_of(&self, is_wanted: impl Fn(Voxel) -> bool) -> u64 {
        let wanted = self.palette.iter().filter(|&&(voxel, _)| is_wanted(voxel));
        wanted.fold(0, |mask, (_, cells)| mask | cells)
    }

    /// The brick's voxel, if it has just one.
    pub(super) fn only_voxel(&self) -> Option<Voxel> {
        if let [(voxel, _)] = self.palette[..] { Some(voxel) } else { None }
    }

    /// The number of bit planes, and `front` followed by the entries that hold them and the palette.
    pub(super) fn encode(&mut self, front: &[Entry]) -> (u32, &[Entry]) {
        let planes = self.palette.len().next_power_of_two().ilog2();
        self.words.clear();
        self.words.extend_from_slice(front.as_flattened());
        if planes == 0 {
            return (0, self.words.as_chunks().0);
        }
        let mut from_above = [0; 8];
        for (slot, &(_, cells)) in self.palette.iter().enumerate() {
            write_slot(&mut from_above, slot, cells);
        }
        let (faces, stored) =
            if self.is_sided() { (6, planes.next_multiple_of(2)) } else { (1, planes) };
        for face in 0..faces {
            let mut bits = from_above;
            for &(_, voxel, cells) in self.sides.iter().filter(|it| it.0 == face) {
                let slot = self.palette.iter().position(|&(known, _)| known == voxel);
                write_slot(&mut bits, slot.unwrap_or_default(), cells);
            }
            self.words.extend(
                bits[..stored as usize].iter().flat_map(|&it| [it as u32, (it >> 32) as u32]),
            );
        }
        self.words.extend(self.palette.chunks(2).map(|pair| {
            pair.iter().rev().fold(0, |word, &(voxel, _)| word << 16 | pack_voxel(voxel))
        }));
        self.words.resize(self.words.len().next_multiple_of(4), 0);
        (planes, self.words.as_chunks().0)
    }
}

/// Gives some cells a slot of the palette, in bit planes.
fn write_slot(planes: &mut [u64; 8], slot: usize, cells: u64) {
    for (plane, bits) in planes.iter_mut().enumerate() {
        *bits = if slot >> plane & 1 == 1 { *bits | cells } else { *bits & !cells };
    }
}
