//! Whether a triangle faces the way that the surface does.

use glam::{Vec3, Vec3A, Vec4, Vec4Swizzles};

use crate::intersections::FOLD_COSINE;

/// The square of the cosine of 80 degrees. Two triangles that each turn less cannot lie on each other.
const MIN_AGREEMENT: f32 = 0.03;
const MAX_OPPOSITION: f32 = (FOLD_COSINE * FOLD_COSINE) as f32;
/// A unit normal with more height than this faces up, in spite of its rounding.
pub(super) const MIN_RISE: f32 = 0.004;
/// A triangle that is thinner than this has a normal of rounding errors.
const MIN_WIDTH: f32 = 1.0 / 1024.0;

/// Whether a triangle with this normal, of any length, is turned too far from the surface's unit normal.
#[inline(always)]
pub(super) fn is_turned(own: Vec3A, normal: Vec3A) -> bool {
    let agreement = own.dot(normal);
    agreement * agreement.abs() <= MIN_AGREEMENT * own.length_squared()
}

/// Whether it is turned by over 60 degrees.
#[inline(always)]
pub(super) fn is_askew(own: Vec3A, normal: Vec3A) -> bool {
    let agreement = own.dot(normal);
    agreement * agreement.abs() <= 0.25 * own.length_squared()
}

/// Whether two triangles with these normals, of any length, are over 160 degrees apart.
#[inline(always)]
pub(super) fn are_back_to_back(one: Vec3A, other: Vec3A) -> bool {
    let agreement = one.dot(other);
    agreement * agreement.abs() < -MAX_OPPOSITION * one.length_squared() * other.length_squared()
}

/// Whether a triangle faces down where the surface faces up.
#[inline(always)]
pub(super) fn overhangs(own: Vec3A, normal: Vec3A) -> bool {
    (normal.y > MIN_RISE) & (own.y < 0.0)
}

/// Whether the triangle on two sides is turned too far, or overhangs.
#[inline(always)]
pub(super) fn is_folded(first: Vec3A, second: Vec3A, normal: Vec3A) -> bool {
    let own = first.cross(second);
    is_turned(own, normal) | overhangs(own, normal)
}

/// A bit for each side of a face, which [`is_folded`] would set for that side's two ends.
#[inline(always)]
pub(super) fn folded_sides([a, b, c, d]: [Vec3; 4], normal: Vec3) -> u32 {
    let x = Vec4::new(a.x, b.x, c.x, d.x);
    let y = Vec4::new(a.y, b.y, c.y, d.y);
    let z = Vec4::new(a.z, b.z, c.z, d.z);
    let cross = |u: Vec4, v: Vec4| u * v.yzwx() - u.yzwx() * v;
    let [x, y, z] = [cross(y, z), cross(z, x), cross(x, y)];
    let agreement = x * normal.x + y * normal.y + z * normal.z;
    let turned = (agreement * agreement.abs()).cmple(MIN_AGREEMENT * (x * x + y * y + z * z));
    turned.bitmask() | if normal.y > MIN_RISE { y.cmplt(Vec4::ZERO).bitmask() } else { 0 }
}

/// Whether the triangle on two sides is folded, or is too thin to tell.
#[inline(always)]
pub(super) fn is_flawed(first: Vec3A, second: Vec3A, normal: Vec3A) -> bool {
    let longest = first.length_squared().max(second.length_squared());
    is_folded(first, second, normal)
        | (first.cross(second).length_squared() <= MIN_WIDTH * MIN_WIDTH * longest)
}
