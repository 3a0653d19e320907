//! Whether a triangle faces the way that the surface does.

use glam::Vec3;

/// The square of the cosine of 80 degrees. Two triangles that each turn less cannot lie on each other.
const MIN_AGREEMENT: f32 = 0.03;
/// A unit normal with more height than this faces up, in spite of its rounding.
pub(super) const MIN_RISE: f32 = 0.004;
/// A triangle that is thinner than this has a normal of rounding errors.
const MIN_WIDTH: f32 = 1.0 / 1024.0;

/// Whether the triangle on two sides is folded against a unit normal, or overhangs where that faces up.
#[inline(always)]
pub(super) fn is_folded(first: Vec3, second: Vec3, normal: Vec3) -> bool {
    let own = first.cross(second);
    let agreement = own.dot(normal);
    (agreement * agreement.abs() <= MIN_AGREEMENT * own.length_squared())
        | (normal.y > MIN_RISE) & (own.y < 0.0)
}

/// Whether the triangle on two sides is folded, or is too thin to tell.
#[inline(always)]
pub(super) fn is_flawed(first: Vec3, second: Vec3, normal: Vec3) -> bool {
    let longest = first.length_squared().max(second.length_squared());
    is_folded(first, second, normal)
        | (first.cross(second).length_squared() <= MIN_WIDTH * MIN_WIDTH * longest)
}
