//! One quad of the surface as casters store it, and its watertight intersection with a ray.

use glam::{DVec3, I8Vec3, I16Vec3, I64Vec3, IVec3, Vec3, Vec4, Vec4Swizzles};

use super::hit::{Hit, Ray};
use crate::space::Point;
use crate::voxel::Voxel;

/// Vertices lie on a grid with this many steps to a voxel.
pub const SUBDIVISIONS: i32 = 4096;
/// Distances along a ray that differ by less than this many voxels count as equal.
pub(super) const DISTANCE_EPSILON: f64 = 1e-9;

/// A [`Face`](crate::backend::Face) with its vertices and their normals.
#[derive(Clone, Copy, Debug)]
pub struct Facet {
    /// The vertices, from the corner of the ground voxel, in [`SUBDIVISIONS`]. The triangles are 0,
    /// 1, 2 and 0, 2, 3.
    pub corners: [I16Vec3; 4],
    /// The normal at each corner, from [`pack_normal`].
    pub normals: [u32; 4],
    /// The ground voxel, from the corner of the tile.
    pub at: I8Vec3,
    /// The step to the open voxel.
    pub outward: I8Vec3,
    /// The content of the ground voxel.
    pub voxel: Voxel,
}

/// A unit vector, or zero, as three signed fields of ten bits that count 511ths.
#[inline]
pub fn pack_normal(normal: Vec3) -> u32 {
    let fields = ((normal * 511.0 + 512.5).as_ivec3() - 512).as_uvec3() & 0x3FF;
    fields.x | fields.y << 10 | fields.z << 20
}

#[inline]
fn unpack_normal(packed: u32) -> DVec3 {
    (IVec3::splat(packed.cast_signed()) << IVec3::new(22, 12, 2) >> 22_i32).as_dvec3() / 511.0
}

/// Where a ray meets a facet.
#[derive(Clone, Copy)]
pub(super) struct Intersection<'a> {
    pub(super) distance: f64,
    /// Whether the ray comes from inside the ground.
    pub(super) is_from_behind: bool,
    facet: &'a Facet,
    position: I64Vec3,
    /// The barycentric coordinates of the point, not normalised.
    weights: [f64; 4],
}

impl Intersection<'_> {
    #[inline(always)]
    fn rank(&self) -> (f64, [i64; 3], [i8; 3]) {
        (self.distance, self.position.to_array(), self.facet.outward.to_array())
    }

    #[inline]
    pub(super) fn hit(&self) -> Hit {
        let Self { facet, weights, .. } = self;
        let face = facet.outward.as_ivec3();
        let shares = facet.normals.iter().zip(weights);
        let normal: DVec3 = shares.map(|(&at, weight)| unpack_normal(at) * weight.abs()).sum();
        Hit::new(self.distance, self.position, facet.voxel, face)
            .with_normal(normal.normalize_or(face.as_dvec3()))
    }
}

/// A ray's own coordinates, in which it runs along z from the origin.
///
/// A vertex gets the same coordinates from every facet that has it, and the side of an edge that
/// the ray passes is then the exact opposite for the edge's two triangles. So no ray goes between
/// them (Woop, Benthin and Wald, "Watertight Ray/Triangle Intersection", 2013).
pub(super) struct RaySpace {
    origin: Point,
    axes: [DVec3; 3],
}

impl RaySpace {
    pub(super) fn new(ray: &Ray) -> Self {
        let (x, y) = ray.direction().any_orthonormal_pair();
        Self { origin: ray.origin(), axes: [x, y, ray.direction()] }
    }

    /// What tells which facets of the tile at `corner` the ray surely passes by.
    #[inline(always)]
    pub(super) fn sieve(&self, corner: I64Vec3) -> Sieve {
        let offset = corner.saturating_sub(self.origin.voxel()).as_dvec3() - self.origin.fraction();
        let [x, y, _] = self.axes;
        Sieve([x.extend(x.dot(offset)).as_vec4(), y.extend(y.dot(offset)).as_vec4()])
    }

    /// The first of `facets`, of the tile at `corner`, that the ray meets within `range`; or `first`, if that
    /// comes sooner. Ties go by the facets' places, so the order in which they are tried does not matter.
    #[inline(always)]
    pub(super) fn first<'a>(
        &self,
        facets: impl Iterator<Item = &'a Facet>,
        corner: I64Vec3,
        range: f64,
        mut first: Option<Intersection<'a>>,
    ) -> Option<Intersection<'a>> {
        for facet in facets {
            let position = corner + facet.at.as_i64vec3();
            let voxel = position.saturating_sub(self.origin.voxel()).as_dvec3();
            let mut corners = [DVec3::ZERO; 4];
            for (corner, offset) in corners.iter_mut().zip(facet.corners) {
                let vertex =
                    voxel + offset.as_dvec3() / f64::from(SUBDIVISIONS) - self.origin.fraction();
                *corner = DVec3::new(
                    self.axes[0].dot(vertex),
                    self.axes[1].dot(vertex),
                    self.axes[2].dot(vertex),
                );
            }
            let side =
                |from: usize, to: usize| corners[from].truncate().perp_dot(corners[to].truncate());
            let diagonal = side(0, 2);
            let triangles =
                [[side(1, 2), -diagonal, side(0, 1), 0.0], [side(2, 3), 0.0, side(3, 0), diagonal]];
            for weights in triangles {
                if weights.iter().any(|&part| part < 0.0) == weights.iter().any(|&part| part > 0.0)
                {
                    continue;
                }
                let area: f64 = weights.iter().sum();
                let depths = corners.iter().zip(weights).map(|(corner, weight)| corner.z * weight);
                let distance = depths.sum::<f64>() / area;
                let is_from_behind = area > 0.0;
                // A ray that starts on the surface hits it only if it goes in.
                let is_ahead =
                    distance >= if is_from_behind { DISTANCE_EPSILON } else { -DISTANCE_EPSILON };
                let found = Intersection {
                    distance: distance.max(0.0),
                    is_from_behind,
                    facet,
                    position,
                    weights,
                };
                if is_ahead && distance <= range && first.is_none_or(|it| found.rank() < it.rank())
                {
                    first = Some(found);
                }
            }
        }
        first
    }
}

/// Takes a point of a tile to the two coordinates across a ray, in `f32`.
#[derive(Clone, Copy)]
pub(super) struct Sieve([Vec4; 2]);

impl Sieve {
    /// False if the ray passes well outside both of a facet's triangles.
    #[inline(always)]
    pub(super) fn keeps(&self, facet: &Facet) -> bool {
        /// Several times the rounding of an edge function in a tile that the ray touches.
        const MARGIN: Vec4 = Vec4::splat(1e-3);
        let [a, b, c, d] = facet.corners;
        let along = |axis: usize| {
            let steps = Vec4::new(a[axis].into(), b[axis].into(), c[axis].into(), d[axis].into());
            steps * (1.0 / SUBDIVISIONS as f32) + f32::from(facet.at[axis])
        };
        let [x, y, z] = [along(0), along(1), along(2)];
        let across = |row: Vec4| x * row.x + y * row.y + z * row.z + row.w;
        let u = across(self.0[0]);
        let v = across(self.0[1]);
        // The edge functions from each corner to the next, and to each from the opposite one.
        let sides = u * v.yzwx() - v * u.yzwx();
        let diagonals = u.zwxy() * v - v.zwxy() * u;
        // The triangles start at corners 0 and 2.
        let agree = |sides: u32, diagonals: u32| sides & sides >> 1 & diagonals & 0b101 != 0;
        agree(sides.cmplt(MARGIN).bitmask(), diagonals.cmplt(MARGIN).bitmask())
            | agree(sides.cmpgt(-MARGIN).bitmask(), diagonals.cmpgt(-MARGIN).bitmask())
    }
}
