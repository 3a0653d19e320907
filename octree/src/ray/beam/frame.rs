//! The coordinates that a beam works in, and the way back from them to exact hits.
//!
//! They count from the voxel of the rays' origin, and are mirrored so that the rays rise on every
//! axis. Corners of nodes are then whole numbers that `f32` holds exactly.

use fearless_simd::{f64x4, prelude::*};
use glam::{BVec3, DVec3, I64Vec3, IVec3};

use super::result::BeamResult;
use crate::node::Id;
use crate::ray::hit::{Hit, Ray};
use crate::space::{Address, Cube, Level};
use crate::tree::Tree;
use crate::voxel::Voxel;

/// The largest node that a beam walks, and the farthest that it starts from one. Farther out, the
/// rounding of `f32` would make it many voxels wide.
pub(super) const MAX_LEVEL: Level = Level::CHUNK.raised(14);
/// An upper bound on the length of any beam, in voxels.
const MAX_DISTANCE: f64 = 4.0 * MAX_LEVEL.side() as f64;
/// A ray that enters a voxel this near to one of its edges grazes it.
const MARGIN: f64 = 1e-7;

/// A node, or one voxel.
#[derive(Clone, Copy)]
pub(super) struct BeamCell {
    pub(super) id: Id,
    pub(super) level: u8,
    pub(super) corner: [f32; 3],
}

impl BeamCell {
    #[inline(always)]
    pub(super) fn side(&self) -> f32 {
        // 2^level, made by writing the exponent.
        f32::from_bits((127 + u32::from(self.level)) << 23)
    }
}

#[derive(Clone, Copy)]
pub(super) struct BeamFrame {
    voxel: I64Vec3,
    /// The origin's position inside its voxel, mirrored.
    pub(super) fraction: DVec3,
    /// The axes that are mirrored, as the bits of an octant.
    pub(super) mirror: usize,
    /// The step along the rays on each axis.
    signs: I64Vec3,
    pub(super) top: BeamCell,
    /// The origin's voxel, relative to the top node's corner.
    pub(super) place_in_top: [i32; 3],
    /// Whether nothing visible lies outside the top node.
    pub(super) is_whole_tree: bool,
}

impl BeamFrame {
    /// The frame of a ray, or `None` if the ray starts too far from the tree.
    #[inline(always)]
    pub(super) fn new(tree: &Tree, ray: &Ray) -> Option<Self> {
        let voxel = ray.origin().voxel();
        let is_whole_tree = tree.root.level <= MAX_LEVEL;
        let (cube, id) = if is_whole_tree {
            (tree.root.cube(), tree.root.id)
        } else {
            let cube = Cube::around(Address::checked(voxel).ok()?, MAX_LEVEL);
            (cube, tree.id_of(cube).ok()?)
        };
        Self::around(cube, id, ray, is_whole_tree)
    }

    /// The frame of a ray whose top node is `id`, which fills `cube`.
    #[inline(always)]
    pub(super) fn around(cube: Cube, id: Id, ray: &Ray, is_whole_tree: bool) -> Option<Self> {
        let voxel = ray.origin().voxel();
        let fraction = ray.origin().fraction();
        let falling = falling(ray);
        let lowest = cube.min() - voxel;
        let corner = I64Vec3::select(falling, 1 - cube.level.side() - lowest, lowest);
        (lowest.min_element() >= -MAX_LEVEL.side() && lowest.max_element() <= MAX_LEVEL.side())
            .then(|| Self {
                voxel,
                fraction: DVec3::select(falling, 1.0 - fraction, fraction),
                mirror: falling.bitmask() as usize,
                signs: 1 - 2 * I64Vec3::from(falling),
                top: BeamCell { id, level: cube.level.get(), corner: corner.as_vec3().to_array() },
                place_in_top: (-corner).as_ivec3().into(),
                is_whole_tree,
            })
    }

    /// The same frame, with one of its cells for its top node.
    #[inline(always)]
    pub(super) fn within(&self, top: BeamCell) -> Self {
        Self { top, place_in_top: top.corner.map(|it| -it as i32), ..*self }
    }

    /// The result for a ray that touches nothing visible before `cell`, which holds `voxel`.
    #[inline(always)]
    pub(super) fn enter<S: Simd>(
        &self,
        simd: S,
        ray: &Ray,
        cell: &BeamCell,
        voxel: Voxel,
    ) -> BeamResult {
        let lanes = |[x, y, z]: [f64; 3]| f64x4::load_array(simd, [x, y, z, z]);
        let [x, y, z] = cell.corner;
        let corner = lanes([x.into(), y.into(), z.into()]);
        let fraction = lanes(self.fraction.into());
        let direction = lanes(ray.direction().into()).abs();
        let entries = (corner - fraction) * direction.recip().min(f64::MAX);
        let distance = entries.reduce_max();
        let is_entry = entries.simd_eq(distance);
        let place = is_entry.select(corner + 0.5, fraction + direction * distance);
        let steps = place.floor();
        let is_plain = (place - steps - 0.5).abs().simd_lt(0.5 - MARGIN)
            & steps.simd_ge(corner)
            & steps.simd_lt(corner + f64::from(cell.side()));
        let axes = is_entry.to_bitmask() as u32 & 7;
        if !(is_plain.all_true()
            & axes.is_power_of_two()
            & (distance > 0.0)
            & is_exact(ray, distance))
        {
            return BeamResult::Unresolved;
        }
        if distance > ray.range() {
            return BeamResult::Resolved(None);
        }
        let [x, y, z, _] = steps.to_int::<fearless_simd::i64x4<S>>().to_array();
        let face = IVec3::new(axes as i32 & 1, axes as i32 >> 1 & 1, axes as i32 >> 2);
        let position = self.voxel + I64Vec3::new(x, y, z) * self.signs;
        BeamResult::Resolved(Some(Hit::new(
            distance,
            position,
            voxel,
            -face * self.signs.as_ivec3(),
        )))
    }

    /// The result for a ray that touches nothing visible in the top node, as far as it [`reach`]es.
    #[inline(always)]
    pub(super) fn miss(&self, ray: &Ray) -> BeamResult {
        let is_sure = self.is_whole_tree && is_exact(ray, MAX_DISTANCE) || {
            let corner = DVec3::from(self.top.corner.map(f64::from));
            let exits =
                (corner + f64::from(self.top.side()) - self.fraction) / ray.direction().abs();
            let exit = exits.min_element();
            (self.is_whole_tree || ray.range() + 1.0 < exit)
                && is_exact(ray, ray.range().min(exit) + 1.0)
        };
        if is_sure { BeamResult::Resolved(None) } else { BeamResult::Unresolved }
    }
}

/// The axes along which a ray runs in the negative direction.
#[inline(always)]
pub(super) fn falling(ray: &Ray) -> BVec3 {
    ray.direction().cmplt(DVec3::ZERO)
}

/// How far a beam has to follow a ray: to its end, or to where it starts to hit summaries.
#[inline(always)]
pub(super) fn reach(ray: &Ray) -> f64 {
    let end = if ray.range() < MAX_DISTANCE { ray.range() } else { MAX_DISTANCE };
    if is_exact(ray, end) { end } else { ray.distance_of_footprint(BRICK_SIDE).min(end) }
}

const BRICK_SIDE: f64 = Level::BRICK.side() as f64;

/// Whether a ray is narrow enough to enter every brick up to `distance`.
#[inline(always)]
fn is_exact(ray: &Ray, distance: f64) -> bool {
    (ray.footprint(0.0) <= BRICK_SIDE) & (ray.footprint(distance) <= BRICK_SIDE)
}
