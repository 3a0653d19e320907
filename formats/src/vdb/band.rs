//! A narrow band of signed distances, from Hermite data.
//!
//! Each crossing stands for a small patch of its tangent plane: a disc, or the square face of a block.
//! Every voxel near the surface finds its nearest crossing, and measures to that patch. This needs no
//! mesh, and costs the surface and not the volume.

use budwood_octree::{Axis, CHUNK_SIDE, Reader, Region};
use glam::{I64Vec3, USizeVec3, Vec3};

use super::outline::read_clipped;
use crate::error::Result;

/// How far the band reaches on each side of the surface, in voxels. It is OpenVDB's usual width.
pub(super) const HALF_WIDTH: f32 = 3.0;
/// The voxels around a chunk on which its distances depend.
pub(super) const MARGIN: i64 = 4;

const CHUNK: usize = CHUNK_SIDE as usize;
const SIDE: usize = CHUNK + 2 * MARGIN as usize;
const STRIDES: [usize; 3] = [SIDE * SIDE, SIDE, 1];
/// Half the diagonal of a voxel: no point of a plane is farther than this from one of its crossings.
const DISC_RADIUS: f32 = 0.87;
/// How far a voxel in the band can be from its nearest crossing, and a little more.
const REACH: f32 = 3.2;
/// A *key* has a squared distance above a patch's number, so the least key names the nearest patch.
const NUMBER_BITS: u32 = 21;
/// Twice the square of the reach, in these steps, fits the ten bits that are left.
const STEPS_PER_SQUARE: f32 = 48.0;
const NO_PATCH: i32 = i32::MAX;
/// Keys are offered to eight voxels of a row at once, which may overhang its ends.
const LANES: usize = 8;
const ROW: usize = SIDE + 2 * LANES;

/// The bit of a voxel's flags that says it is ground. Bit `a` says that its edge along axis `a` has a patch.
const IS_GROUND: u8 = 8;

struct Patch {
    /// In the window, where voxels' centres are whole numbers.
    center: Vec3,
    normal: Vec3,
    is_face: bool,
}

impl Patch {
    fn distance(&self, point: Vec3) -> f32 {
        let offset = point - self.center;
        let height = offset.dot(self.normal);
        let aside = offset - self.normal * height;
        let beyond = match self.is_face {
            true => (aside.abs() - 0.5).max(Vec3::ZERO).length(),
            false => (aside.length() - DISC_RADIUS).max(0.0),
        };
        (height * height + beyond * beyond).sqrt()
    }
}

/// The distances of the chunk from `corner`, in voxels and in `[x][y][z]` order, up to [`HALF_WIDTH`].
/// They are negative exactly in ground, and only the ground in `clip` counts.
pub(super) fn distances(reader: &Reader, corner: I64Vec3, clip: Region) -> Result<Vec<f32>> {
    let window = Region::new(corner - MARGIN, corner + CHUNK_SIDE + MARGIN)?;
    let mut flags = read_clipped(reader, window, clip, |it| u8::from(it.is_ground()) * IS_GROUND)?;
    let patches = patches(reader, window, clip, &mut flags)?;
    let keys = nearest(&patches);

    let margin = MARGIN as usize;
    let mut distances = Vec::with_capacity(CHUNK.pow(3));
    for (x, y) in (0..CHUNK).flat_map(|x| (0..CHUNK).map(move |y| (x, y))) {
        let start = USizeVec3::new(x, y, 0) + margin;
        let keys = &keys[(x * CHUNK + y) * ROW + LANES + margin..][..CHUNK];
        let flags = &flags[start.dot(STRIDES.into())..][..CHUNK];
        distances.extend(keys.iter().zip(flags).enumerate().map(|(z, (&key, &flags))| {
            let distance = if key == NO_PATCH {
                HALF_WIDTH
            } else {
                let patch = &patches[(key & ((1 << NUMBER_BITS) - 1)) as usize];
                // Zero would not be inside, and the least step of a crossing is about this long.
                patch.distance((start + USizeVec3::Z * z).as_vec3()).clamp(1e-4, HALF_WIDTH)
            };
            if flags & IS_GROUND == 0 { distance } else { -distance }
        }));
    }
    Ok(distances)
}

/// The stored crossings, and a block's face on every other edge that leaves the ground.
fn patches(reader: &Reader, window: Region, clip: Region, flags: &mut [u8]) -> Result<Vec<Patch>> {
    let mut patches = Vec::new();
    if let Some(part) = window.intersection(clip) {
        reader.crossings(part, |edge, crossing| {
            if edge.ends().into_iter().all(|end| window.contains(end)) {
                let lower = (edge.voxel - window.min()).as_usizevec3();
                flags[lower.dot(STRIDES.into())] |= 1 << edge.axis.index();
                let center = lower.as_vec3() + edge.axis.unit().as_vec3() * crossing.t();
                patches.push(Patch { center, normal: crossing.normal(), is_face: false });
            }
        })?;
    }
    for axis in Axis::ALL {
        let normal = axis.unit().as_vec3();
        let stride = STRIDES[axis.index()];
        let ends = USizeVec3::splat(SIDE) - axis.unit().as_usizevec3();
        let is_face = |lower: u8, upper: u8| {
            (lower ^ upper) & IS_GROUND != 0 && lower >> axis.index() & 1 == 0
        };
        for (x, y) in (0..ends.x).flat_map(|x| (0..ends.y).map(move |y| (x, y))) {
            let start = (x * SIDE + y) * SIDE;
            let lower = &flags[start..][..ends.z];
            let upper = &flags[start + stride..][..ends.z];
            if lower != upper {
                patches.extend((0..ends.z).filter(|&z| is_face(lower[z], upper[z])).map(|z| {
                    let center = USizeVec3::new(x, y, z).as_vec3() + normal / 2.0;
                    Patch { center, normal, is_face: true }
                }));
            }
        }
    }
    Ok(patches)
}

/// The least key for each voxel of the chunk's rows, which run along z through the whole window.
fn nearest(patches: &[Patch]) -> Vec<i32> {
    let key = |square: f32| ((square * STEPS_PER_SQUARE) as i32) << NUMBER_BITS;
    let mut keys = vec![NO_PATCH; CHUNK * CHUNK * ROW];
    for (number, &Patch { center, .. }) in (0..).zip(patches) {
        let low = (center - REACH).ceil().as_i64vec3();
        let along: [i32; LANES] = std::array::from_fn(|lane| {
            key(((low.z + lane as i64) as f32 - center.z).powi(2).min(REACH * REACH)) | number
        });
        let rows = |low: i64| low.max(MARGIN)..(low + 7).min(MARGIN + CHUNK_SIDE);
        for (x, y) in rows(low.x).flat_map(|x| rows(low.y).map(move |y| (x, y))) {
            let across = (x as f32 - center.x).powi(2) + (y as f32 - center.y).powi(2);
            if across <= REACH * REACH {
                let row = ((x - MARGIN) * CHUNK_SIDE + y - MARGIN) as usize * ROW;
                let row = &mut keys[row + (low.z + LANES as i64) as usize..][..LANES];
                row.iter_mut()
                    .zip(along)
                    .for_each(|(best, along)| *best = (*best).min(along + key(across)));
            }
        }
    }
    keys
}
