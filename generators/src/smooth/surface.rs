//! Writes a chunk from its field: the voxels, the crossings, and the cover on top.

use budwood_octree::{Axis, CHUNK_SIDE, Crossing, Edge, Region};
use glam::{I64Vec3, IVec3, Vec3};

use super::field::{DensityField, indices};
use super::rock::{MAX_CRAG_WIDTH, Rock};
use super::roles;
use super::tile::SmoothTile;
use crate::landscape::footprint::MARGIN;
use crate::landscape::spline::Grid2;
use budwood_world::Chunk;
use budwood_world::Role;

const SIDE: i32 = CHUNK_SIDE as i32;
/// The bits of a column of [`DensityField::ground`] that lie in the chunk.
const IN_CHUNK: u128 = (u64::MAX as u128) << MARGIN;

pub(super) fn fill(chunk: &mut Chunk, tile: &SmoothTile, rock: &Rock) {
    let region = chunk.region();
    let corner = chunk.region().min();
    let lod = chunk.lod();
    let stratum = |y: i32| roles::stratum(corner.y + (i64::from(y) << lod) + (1 << lod >> 1));
    let Some(field) = DensityField::new(tile, rock, corner.y) else {
        for (y, row) in (0..SIDE).cycle().zip(chunk.values_mut().chunks_exact_mut(SIDE as usize)) {
            row.fill(stratum(y));
        }
        return;
    };
    let columns = Grid2::new(SIDE as usize + 2, |x, z| field.ground(x as i32 - 1, z as i32 - 1));
    let ground = |x: i32, z: i32| *columns.at((x + 1) as usize, (z + 1) as usize);
    chunk.fill(Region::clamped(corner, region.max().with_y(0)), roles::WATER);
    if columns.values().iter().all(|column| column & IN_CHUNK == 0) {
        return;
    }
    for (x, slab) in (0..).zip(chunk.values_mut().chunks_exact_mut((SIDE * SIDE) as usize)) {
        fill_slab(slab, stratum, |z| (ground(x, z) >> MARGIN) as u64);
    }

    for (x, z) in (0..SIDE).flat_map(|x| (0..SIDE).map(move |z| (x, z))) {
        let own = ground(x, z);
        cover(chunk, tile, [x, z], own);
        if lod > 0 {
            continue;
        }
        let neighbors = [
            (Axis::X, [ground(x - 1, z), ground(x + 1, z)]),
            (Axis::Y, [own << 1, own >> 1]),
            (Axis::Z, [ground(x, z - 1), ground(x, z + 1)]),
        ];
        for (axis, sides) in neighbors {
            for (back, side) in [1, 0].into_iter().zip(sides) {
                for y in heights(own & !side & IN_CHUNK) {
                    let lower = IVec3::new(x, y, z) - axis.unit().as_ivec3() * back;
                    let (t, normal) = cross(&field, lower, axis);
                    // Where the field has no slope the crossing stays the default.
                    if let Ok(crossing) = Crossing::new(t, normal) {
                        chunk.set_crossing(Edge::new(corner + lower.as_i64vec3(), axis), crossing);
                    }
                }
            }
        }
    }
}

/// Writes rock into the voxels of one x, given the ground of each of their columns.
fn fill_slab(slab: &mut [Role], stratum: impl Fn(i32) -> Role, ground: impl Fn(i32) -> u64) {
    let everywhere = (0..SIDE).fold(u64::MAX, |all, z| all & ground(z));
    for y in bits(everywhere.into()) {
        slab[(y * SIDE) as usize..][..SIDE as usize].fill(stratum(y));
    }
    for z in 0..SIDE {
        for y in bits((ground(z) & !everywhere).into()) {
            slab[(y * SIDE + z) as usize] = stratum(y);
        }
    }
}

/// The voxels whose bits are set in a column.
fn heights(column: u128) -> impl Iterator<Item = i32> {
    bits(column).map(|bit| bit - MARGIN)
}

fn bits(mut mask: u128) -> impl Iterator<Item = i32> {
    std::iter::from_fn(move || {
        let bit = (mask != 0).then(|| mask.trailing_zeros())?;
        mask &= mask - 1;
        Some(bit as i32)
    })
}

/// Where the surface crosses an edge, and its normal, of any length.
#[inline]
fn cross(field: &DensityField, lower: IVec3, axis: Axis) -> (f32, Vec3) {
    let upper = lower + axis.unit().as_ivec3();
    let low = field.value(lower);
    let high = field.value(upper);
    let t = (low / (low - high)).clamp(0.0, 1.0);
    (t, field.gradient(lower) * (1.0 - t) + field.gradient(upper) * t)
}

/// Lays grass, sand or snow where a column shows one of its surfaces. Ledges and caves stay bare.
#[inline]
fn cover(chunk: &mut Chunk, tile: &SmoothTile, [x, z]: [i32; 2], ground: u128) {
    let corner = chunk.region().min();
    let [i, _, k] = indices(IVec3::new(x, 0, z));
    let sample = tile.columns.at(i, k);
    let footprint = tile.footprint;
    let is_ground = |y: i32| ground >> (y + MARGIN) & 1 == 1;
    for (number, &height) in sample.surfaces.iter().enumerate() {
        // The highest cell whose centre lies below it, which may be a little above the chunk.
        let level = footprint.level(sample.drawn_surface(number, footprint.cell()));
        let top = i32::from(level) - 1 - (corner.y >> footprint.lod) as i32;
        let is_shown = || !is_ground(top + 1) || height == sample.height(-MAX_CRAG_WIDTH);
        if !(0..SIDE + MARGIN - 1).contains(&top) || !is_shown() {
            continue;
        }
        let slope = footprint.slope([i, k], |i, k| tile.columns.at(i, k).surfaces[number]);
        let Some(role) = roles::cover(sample, height, slope) else { continue };
        // Deep enough to hide the rock in the sides of the steps.
        let depth = (2 + slope as i32).min(MARGIN);
        for y in (top - depth + 1..=top).filter(|&y| is_ground(y)) {
            chunk.set(corner + (I64Vec3::new(x.into(), y.into(), z.into()) << footprint.lod), role);
        }
    }
}
