//! The crossings of a level set, one chunk at a time.
//!
//! Each leaf's signs are eight words, so the edges that the surface cuts follow from shifts and masks.
//! Only the samples around those edges are read again, for a position and a normal.

use std::ops::Range;

use budwood_octree::backend::{set_bits, set_exit};
use budwood_octree::{Axis, CHUNK_SIDE, Chunk, Crossing, MaterialId};
use glam::{I64Vec3, USizeVec3, Vec3};

use super::topology::{FARTHEST, LEAF_SIDE, LEAF_VOXELS, LOWER, Slot};
use super::tree::{LeafBuffers, Tree};
use crate::error::{Problem, Result};
use crate::pages::bits_where;

/// The leaves along a side of a window: nine for a chunk that is off their grid, and one on each side.
const SIDE: usize = 11;
const STRIDES: [usize; 3] = [SIDE * SIDE, SIDE, 1];
/// As many as a band has that crosses a window aslant.
const USUAL_LEAVES: usize = 384;
const NOT_LOADED: u16 = u16::MAX;
/// The voxels of a slab that have the lowest z, and the highest.
const FIRST_COLUMN: u64 = 0x0101_0101_0101_0101;
const LAST_COLUMN: u64 = FIRST_COLUMN << 7;

/// A leaf's samples with two more on every side, which is as far as the gradients at its edges' ends reach.
type Padded = [f32; PADDED_SIDE.pow(3)];
const PADDED_SIDE: usize = 12;
const PADDED_STRIDES: [usize; 3] = [PADDED_SIDE * PADDED_SIDE, PADDED_SIDE, 1];

/// The leaves and tiles in and around one chunk, each decoded when it is first needed.
pub(super) struct Window<'t> {
    tree: &'t Tree<'t>,
    /// The window's lowest voxel, in the grid.
    corner: I64Vec3,
    /// The places of the first and the last leaf that overlap the chunk.
    span: [USizeVec3; 2],
    /// For each place, the number of its distances and its signs.
    numbers: [u16; SIDE * SIDE * SIDE],
    distances: Vec<[f32; LEAF_VOXELS]>,
    /// The voxels that are inside: bit `8 * y + z` of word `x`.
    signs: Vec<[u64; 8]>,
    /// The lowest voxel and the slot of the lower node that was last needed.
    lower: (I64Vec3, Slot),
    /// Tiles of one value share a number. Nearly all have one of two.
    tiles: Vec<(f32, u16)>,
    buffers: LeafBuffers,
}

impl<'t> Window<'t> {
    /// The window of the chunk whose lowest voxel is at `chunk` in the grid.
    pub(super) fn new(tree: &'t Tree<'t>, chunk: I64Vec3) -> Self {
        let corner = (chunk & -LEAF_SIDE) - LEAF_SIDE;
        let span =
            [chunk, chunk + CHUNK_SIDE - 1].map(|it| ((it - corner) / LEAF_SIDE).as_usizevec3());
        Self {
            tree,
            corner,
            span,
            numbers: [NOT_LOADED; _],
            distances: Vec::with_capacity(USUAL_LEAVES),
            signs: Vec::with_capacity(USUAL_LEAVES),
            lower: (corner & -LOWER.side(), tree.topology.lower_slot(corner)),
            tiles: Vec::new(),
            buffers: LeafBuffers::default(),
        }
    }

    /// The signs of the leaf or the tile whose lowest voxel is at `corner` in the grid.
    pub(super) fn signs_at(&mut self, corner: I64Vec3) -> Result<[u64; 8]> {
        let number = self.load(index_of(((corner - self.corner) / LEAF_SIDE).as_usizevec3()))?;
        Ok(self.signs[number])
    }

    /// Gives `chunk` its crossings. The grid's origin is at the voxel `at`.
    pub(super) fn add_crossings(
        &mut self,
        at: I64Vec3,
        chunk: &mut Chunk<MaterialId>,
    ) -> Result<()> {
        let [low, high] = self.span;
        let mut padded = [0.0; _];
        for x in low.x..=high.x {
            for y in low.y..=high.y {
                for z in low.z..=high.z {
                    let place = USizeVec3::new(x, y, z);
                    if let Some(exits) = self.exits(index_of(place))? {
                        self.pad(place, &mut padded)?;
                        let corner = at + self.corner + place.as_i64vec3() * LEAF_SIDE;
                        add_leaf(&exits, &padded, corner, chunk)?;
                    }
                }
            }
        }
        Ok(())
    }

    /// For each slab of a leaf, the voxels that are inside and whose neighbour is not, towards -x, +x,
    /// -y, +y, -z and +z. It is `None` if there are none.
    fn exits(&mut self, index: usize) -> Result<Option<[[u64; 6]; 8]>> {
        let own = self.load(index)?;
        if self.signs[own] == [0; 8] {
            return Ok(None);
        }
        let mut around = [own; 6];
        for (way, number) in around.iter_mut().enumerate() {
            let stride = STRIDES[way / 2];
            *number = self.load(if way % 2 == 1 { index + stride } else { index - stride })?;
        }
        if around == [own; 6] {
            return Ok(None);
        }
        let inside = &self.signs[own];
        let [left, right, below, above, back, front] = around.map(|number| &self.signs[number]);
        let exits = std::array::from_fn(|x| {
            let slab = inside[x];
            let neighbours = [
                if x == 0 { left[7] } else { inside[x - 1] },
                if x == 7 { right[0] } else { inside[x + 1] },
                slab << 8 | below[x] >> 56,
                slab >> 8 | above[x] << 56,
                slab << 1 & !FIRST_COLUMN | back[x] >> 7 & FIRST_COLUMN,
                slab >> 1 & !LAST_COLUMN | front[x] << 7 & LAST_COLUMN,
            ];
            neighbours.map(|is_inside| slab & !is_inside)
        });
        Ok((exits != [[0; 6]; 8]).then_some(exits))
    }

    fn pad(&mut self, place: USizeVec3, padded: &mut Padded) -> Result<()> {
        // For the leaf before, the leaf itself and the one after: its first row that is used, and the rows that it fills.
        const PARTS: [(usize, Range<usize>); 3] = [(6, 0..2), (0, 2..10), (0, 10..12)];
        for column in 0..9 {
            let first = index_of(place + USizeVec3::new(column / 3, column % 3, 0) - 1);
            let numbers = [self.load(first)?, self.load(first + 1)?, self.load(first + 2)?];
            let [back, middle, front] = numbers.map(|it| self.distances[it].as_chunks::<8>().0);
            for (from_x, x) in (PARTS[column / 3].0..).zip(PARTS[column / 3].1.clone()) {
                for (from_y, y) in (PARTS[column % 3].0..).zip(PARTS[column % 3].1.clone()) {
                    let from = 8 * from_x + from_y;
                    let row = &mut padded.as_chunks_mut::<PADDED_SIDE>().0[x * PADDED_SIDE + y];
                    row[..2].copy_from_slice(&back[from][6..]);
                    row[2..10].copy_from_slice(&middle[from]);
                    row[10..].copy_from_slice(&front[from][..2]);
                }
            }
        }
        Ok(())
    }

    #[inline]
    fn load(&mut self, index: usize) -> Result<usize> {
        if self.numbers[index] == NOT_LOADED {
            self.numbers[index] = self.decode(index)?;
        }
        Ok(self.numbers[index].into())
    }

    fn decode(&mut self, index: usize) -> Result<u16> {
        let place = USizeVec3::new(index / STRIDES[0], index / STRIDES[1], index) % SIDE;
        let corner = self.corner + place.as_i64vec3() * LEAF_SIDE;
        let number = self.distances.len() as u16;
        if self.lower.0 != corner & -LOWER.side() {
            self.lower = (corner & -LOWER.side(), self.tree.topology.lower_slot(corner));
        }
        match self.tree.topology.within(self.lower.1, LOWER.index_of(corner)) {
            Slot::Tile(value) => {
                if let Some(&(_, known)) = self.tiles.iter().find(|&&(it, _)| it == value) {
                    return Ok(known);
                }
                self.tiles.push((value, number));
                self.distances.push([value; _]);
            }
            Slot::Child(leaf) => {
                self.distances.push([0.0; _]);
                self.tree.leaf(
                    leaf,
                    corner,
                    &mut self.distances[usize::from(number)],
                    &mut self.buffers,
                    |_, _| true,
                )?;
            }
        }
        let distances = &mut self.distances[usize::from(number)];
        if !distances.iter().fold(true, |all, distance| all & (distance.abs() <= FARTHEST)) {
            if distances.iter().any(|distance| distance.is_nan()) {
                return Err(not_a_number(corner));
            }
            distances.iter_mut().for_each(|it| *it = it.clamp(-FARTHEST, FARTHEST));
        }
        let slabs = distances.as_chunks().0;
        self.signs.push(std::array::from_fn(|x| bits_where(&slabs[x], |distance| distance < 0.0)));
        Ok(number)
    }
}

pub(super) fn not_a_number(corner: I64Vec3) -> Problem {
    Problem::Invalid(format!("a distance in the cube from {corner} is NaN"))
}

#[inline]
fn index_of(place: USizeVec3) -> usize {
    place.dot(STRIDES.into())
}

/// Sets the crossings of the leaf whose lowest voxel is `corner`. Taking one direction at a time keeps the
/// branches predictable.
fn add_leaf(
    exits: &[[u64; 6]; 8],
    padded: &Padded,
    corner: I64Vec3,
    chunk: &mut Chunk<MaterialId>,
) -> Result<()> {
    // Twice the gradient, by central differences.
    let gradient = |at: usize| {
        let rise = |stride: usize| padded[at + stride] - padded[at - stride];
        Vec3::new(rise(PADDED_STRIDES[0]), rise(PADDED_STRIDES[1]), rise(PADDED_STRIDES[2]))
    };
    for way in 0..6 {
        let axis = Axis::ALL[way / 2];
        let is_forward = way % 2 == 1;
        let along = axis.unit().as_vec3();
        // From a ground voxel to its edge's lower end, among the padded samples.
        let back = if is_forward { 0 } else { PADDED_STRIDES[axis.index()] };
        let shift = 2 * PADDED_STRIDES.iter().sum::<usize>() - back;
        for (x, slab) in (0..).zip(exits) {
            for bit in set_bits(slab[way]) {
                let voxel = USizeVec3::new(x, bit as usize / 8, bit as usize % 8);
                let lower = voxel.dot(PADDED_STRIDES.into()) + shift;
                let upper = lower + PADDED_STRIDES[axis.index()];
                let rise = padded[upper] - padded[lower];
                let t = -padded[lower] / rise;
                let mut normal = gradient(lower).lerp(gradient(upper), t);
                // Across a thin wall, differences about the ends straddle both of its sides.
                if normal.dot(along) * rise.signum() <= 0.0 {
                    normal = normal * (1.0 - along) + along * 2.0 * rise;
                }
                set_exit(
                    chunk,
                    corner + voxel.as_i64vec3(),
                    axis,
                    is_forward,
                    Crossing::new(t, normal)?,
                );
            }
        }
    }
    Ok(())
}
