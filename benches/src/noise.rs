//! The hash, and the height field made from it.

use glam::I64Vec3;

/// Scrambles 32 bits.
pub fn mix(mut bits: u32) -> u32 {
    bits = (bits ^ (bits >> 16)).wrapping_mul(0x7FEB_352D);
    bits = (bits ^ (bits >> 15)).wrapping_mul(0x846C_A68B);
    bits ^ (bits >> 16)
}

/// Hashes the low 32 bits of `a` and `b`.
pub(crate) fn hash(a: i64, b: i64, salt: u32) -> i64 {
    mix((a as u32).wrapping_add(mix((b as u32).wrapping_add(mix(salt))))).into()
}

/// Value noise from 0 to 255, on a lattice `2^octave` apart.
fn noise(x: i64, z: i64, octave: u32) -> i64 {
    let side = 1 << octave;
    let blend = |low, high, along: i64| low * (side - along) + high * along;
    let u = x.rem_euclid(side);
    let v = z.rem_euclid(side);
    let corner = |dx, dz| hash((x >> octave) + dx, (z >> octave) + dz, octave) & 255;
    let [near, far] = [0, 1].map(|dz| blend(corner(0, dz), corner(1, dz), u));
    blend(near, far, v) >> (2 * octave)
}

/// The highest solid voxel of a column, before caves.
pub fn height(x: i64, z: i64) -> i64 {
    let octaves = [(8, 128), (6, 48), (4, 12), (2, 2)];
    (octaves.iter().map(|&(octave, weight)| weight * noise(x, z, octave)).sum::<i64>() >> 8) - 80
}

/// Three numbers that depend on nothing but the arguments.
pub(crate) fn draw(index: u32, salt: u32) -> I64Vec3 {
    [0, 1, 2].map(|axis| hash(index.into(), axis, salt)).into()
}
