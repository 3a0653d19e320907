//! Resampling a grid that is turned or sheared off the world's axes.
//!
//! The result is a tree again. Its inner nodes are made at once, by halving each cube until all that it covers of
//! the grid is one tile, so the cost follows the leaves and the surfaces of tiles. A leaf is sampled when it is asked for.

use std::collections::BTreeSet;

use budwood_octree::Region;
use budwood_octree::backend::check_interrupt;
use glam::{DMat3, DVec3, FloatExt, I64Vec3};
use hashbrown::HashMap;
use hashbrown::hash_map::Entry;

use super::topology::{FARTHEST, LEAF_SIDE, LEAF_VOXELS, LOWER, NodeLevel, Slot, Topology, UPPER};
use super::transform::Oblique;
use crate::chunks::{cubes_over, rows_of};
use crate::error::{Result, check_limit};

/// The most inner nodes of each level. Those of one level then take 1 GiB.
const MAX_UPPER_NODES: u64 = 1 << 12;
const MAX_LOWER_NODES: u64 = 1 << 15;
/// More than the rounding of an index, in voxels.
const ROUNDING: f64 = 1.0 / 64.0;
const LEAF_STRIDES: I64Vec3 = I64Vec3::new(LEAF_SIDE * LEAF_SIDE, LEAF_SIDE, 1);

type Leaf = [f32; LEAF_VOXELS];

/// How the leaves along the world's axes follow from the grid's.
pub(super) struct Resampling {
    grid: Topology,
    to_grid: DMat3,
    /// Whether values are interpolated. If not, each voxel takes the nearest.
    is_smooth: bool,
}

/// The grid's values around one new leaf.
#[derive(Default)]
pub(super) struct Samples {
    /// A box, in `[x][y][z]` order.
    values: Vec<f32>,
    /// The grid's leaves so far. Each is needed for a dozen new ones.
    decoded: HashMap<u32, Box<Leaf>>,
}

impl Resampling {
    /// Gives the new inner nodes too.
    pub(super) fn new(
        grid: Topology,
        oblique: Oblique,
        is_smooth: bool,
    ) -> Result<(Topology, Self)> {
        let mut topology = Topology::new(grid.outside);
        let this = Self { grid, to_grid: oblique.to_grid, is_smooth };
        // The lower nodes are only counted at first, so that too many are refused before any is made.
        let mut lowers = Vec::new();
        for corner in this.upper_corners(oblique)? {
            let slots = this.node(UPPER, corner, |corner| {
                lowers.push(corner);
                lowers.len() as u32 - 1
            })?;
            check_limit("cubes of 128 voxels to resample", lowers.len() as u128, MAX_LOWER_NODES)?;
            let upper = topology.add(slots);
            topology.root.insert(corner, upper);
        }
        for upper in 0..topology.nodes.len() {
            for index in 0..UPPER.slot_count() {
                if let Slot::Child(nth) = topology.nodes[upper][index] {
                    // A new leaf is known by its place, and needs no number.
                    let slots = this.node(LOWER, lowers[nth as usize], |_| 0)?;
                    topology.nodes[upper][index] = topology.add(slots);
                }
            }
        }
        Ok((topology, this))
    }

    /// Samples the new leaf from `corner`. `decode` gives the grid's, and `suits` tells whether a voxel, by its index, may take a value.
    pub(super) fn leaf(
        &self,
        corner: I64Vec3,
        values: &mut Leaf,
        samples: &mut Samples,
        decode: impl FnMut(u32, &mut Leaf) -> Result<()>,
        suits: impl Fn(usize, f32) -> bool,
    ) -> Result<()> {
        let footprint = self.footprint(corner, LEAF_SIDE);
        self.gather(footprint, samples, decode)?;
        let strides = strides_of(footprint);
        let first = self.to_grid * corner.as_dvec3() - footprint.min().as_dvec3();
        for (index, value) in (0..).zip(values) {
            let place =
                first + self.to_grid * (I64Vec3::new(index >> 6, index >> 3, index) & 7).as_dvec3();
            *value = match self.is_smooth {
                true => trilinear(&samples.values, strides, place),
                false => nearest(&samples.values, strides, place, |it| suits(index as usize, it)),
            };
        }
        Ok(())
    }

    /// The lowest voxel of each new upper node.
    fn upper_corners(&self, oblique: Oblique) -> Result<impl Iterator<Item = I64Vec3> + use<>> {
        let mut corners = BTreeSet::new();
        let is_outside = |slot: Slot| is_tile_of(slot, self.grid.outside);
        for (&corner, _) in self.grid.root.iter().filter(|&(_, &slot)| !is_outside(slot)) {
            check_interrupt()?;
            let reach = oblique.box_around(corner - 1, I64Vec3::splat(UPPER.side() + 2));
            for corner in cubes_over(reach, UPPER.side()) {
                let value = self.uniform_value(self.footprint(corner, UPPER.side()));
                if value.is_none_or(|value| !is_outside(Slot::Tile(value))) {
                    corners.insert(corner.to_array());
                    check_limit(
                        "cubes of 4,096 voxels to resample",
                        corners.len() as u128,
                        MAX_UPPER_NODES,
                    )?;
                }
            }
        }
        Ok(corners.into_iter().map(I64Vec3::from))
    }

    /// The slots of a new node. `number_of` is given the lowest voxel of each child.
    fn node(
        &self,
        level: NodeLevel,
        corner: I64Vec3,
        mut number_of: impl FnMut(I64Vec3) -> u32,
    ) -> Result<Vec<Slot>> {
        check_interrupt()?;
        let mut slots = vec![Slot::Tile(self.grid.outside); level.slot_count()];
        let mut pending = vec![(corner, level.side())];
        while let Some((corner, side)) = pending.pop() {
            let cube = Region::clamped(corner, corner + side);
            match self.uniform_value(self.footprint(corner, side)) {
                Some(value) => cubes_over(cube, level.slot_side)
                    .for_each(|it| slots[level.index_of(it)] = Slot::Tile(value)),
                None if side == level.slot_side => {
                    slots[level.index_of(corner)] = Slot::Child(number_of(corner));
                }
                None => pending.extend(cubes_over(cube, side / 2).map(|it| (it, side / 2))),
            }
        }
        Ok(slots)
    }

    /// A box of the grid that has all the samples for a cube of the world.
    fn footprint(&self, corner: I64Vec3, side: i64) -> Region {
        let half = DVec3::splat((side - 1) as f64 / 2.0);
        let center = self.to_grid * (corner.as_dvec3() + half);
        let reach = self.to_grid.abs() * half + ROUNDING;
        Region::clamped(
            (center - reach).floor().as_i64vec3(),
            (center + reach).floor().as_i64vec3() + 2,
        )
    }

    /// The value of a box of the grid, if it has only tiles of that.
    fn uniform_value(&self, region: Region) -> Option<f32> {
        let Slot::Tile(value) = self.grid.leaf_slot(region.min()) else { return None };
        let is_uniform = |corner| {
            self.is_all(
                value,
                self.grid.root_slot(corner),
                part(region, corner, UPPER.side()),
                &[UPPER, LOWER],
            )
        };
        cubes_over(region, UPPER.side()).all(is_uniform).then_some(value)
    }

    /// Whether a box within a slot has only tiles of one value. `levels` are those of the nodes that may lie below.
    fn is_all(&self, value: f32, slot: Slot, region: Region, levels: &[NodeLevel]) -> bool {
        let (Slot::Child(_), [level, below @ ..]) = (slot, levels) else {
            return is_tile_of(slot, value);
        };
        cubes_over(region, level.slot_side).all(|corner| {
            let child = self.grid.within(slot, level.index_of(corner));
            self.is_all(value, child, part(region, corner, level.slot_side), below)
        })
    }

    /// Copies a box of the grid into `samples`.
    fn gather(
        &self,
        region: Region,
        Samples { values, decoded }: &mut Samples,
        mut decode: impl FnMut(u32, &mut Leaf) -> Result<()>,
    ) -> Result<()> {
        values.resize(region.volume() as usize, 0.0);
        let strides = strides_of(region);
        for corner in cubes_over(region, LEAF_SIDE) {
            let leaf = match self.grid.leaf_slot(corner) {
                Slot::Tile(value) => &[value; LEAF_VOXELS],
                Slot::Child(number) => match decoded.entry(number) {
                    Entry::Occupied(known) => &**known.into_mut(),
                    Entry::Vacant(vacant) => {
                        let mut leaf = Box::new([0.0; _]);
                        decode(number, &mut leaf)?;
                        vacant.insert(leaf)
                    }
                },
            };
            let part = part(region, corner, LEAF_SIDE);
            let length = part.size().z as usize;
            for row in rows_of(part) {
                let from = (row - corner).dot(LEAF_STRIDES) as usize;
                let to = (row - region.min()).dot(strides) as usize;
                values[to..][..length].copy_from_slice(&leaf[from..][..length]);
            }
        }
        Ok(())
    }
}

/// The value at a place among samples, none of whose coordinates is negative.
#[inline]
fn trilinear(samples: &[f32], strides: I64Vec3, place: DVec3) -> f32 {
    let cell = place.as_i64vec3();
    let t = (place - cell.as_dvec3()).as_vec3();
    let sample = |index: i64| samples[index as usize].clamp(-FARTHEST, FARTHEST);
    let along_z = |index| sample(index).lerp(sample(index + strides.z), t.z);
    let along_y = |index| along_z(index).lerp(along_z(index + strides.y), t.y);
    let first = cell.dot(strides);
    along_y(first).lerp(along_y(first + strides.x), t.x)
}

/// The nearest of the eight samples around a place that suits it, or the nearest of all if none does.
#[inline]
fn nearest(samples: &[f32], strides: I64Vec3, place: DVec3, suits: impl Fn(f32) -> bool) -> f32 {
    let sample = |at: I64Vec3| samples[at.dot(strides) as usize];
    let first = sample((place + 0.5).as_i64vec3());
    if suits(first) {
        return first;
    }
    let around = (0..8).map(|it| place.as_i64vec3() + (I64Vec3::new(it >> 2, it >> 1, it) & 1));
    let distance = |at: &I64Vec3| at.as_dvec3().distance_squared(place);
    let suitable = around.filter(|&at| suits(sample(at)));
    suitable.min_by(|a, b| distance(a).total_cmp(&distance(b))).map_or(first, sample)
}

/// Bits are compared, since an inactive value is NaN.
fn is_tile_of(slot: Slot, value: f32) -> bool {
    matches!(slot, Slot::Tile(it) if it.to_bits() == value.to_bits())
}

fn strides_of(region: Region) -> I64Vec3 {
    let size = region.size();
    I64Vec3::new(size.y * size.z, size.z, 1)
}

/// The part of a box that lies in a cube.
fn part(region: Region, corner: I64Vec3, side: i64) -> Region {
    Region::clamped(region.min().max(corner), region.max().min(corner + side))
}
