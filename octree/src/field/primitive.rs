//! The geometry of boxes, balls, capsules and cones, relative to an origin of their own.

use std::convert::Infallible;
use std::f64::consts::PI;

use glam::{DMat3, DQuat, DVec3, I64Vec3};

use super::cone::Cone;
use super::function::find_root;
use super::overlap::{Overlap, SLACK};
use super::shape::{Shape, Solid};
use super::sphere;
use crate::error::{Result, require};
use crate::node::{brick_offset, set_bits};
use crate::space::{Point, Region};

#[derive(Clone, Copy)]
pub(super) enum Primitive {
    Cuboid { half_size: DVec3, to_local: DMat3 },
    Sphere { radius: f64 },
    Capsule { axis: DVec3, radius: f64 },
    Cone(Cone),
}

/// A shape whose numbers have been checked.
pub(super) struct PlacedPrimitive {
    pub(super) primitive: Primitive,
    pub(super) origin: Point,
    /// Whether it is a box that is not turned.
    pub(super) is_aligned: bool,
    /// Two points. The shape lies within `reach` of the box that they span.
    ends: [Point; 2],
    reach: DVec3,
}

impl PlacedPrimitive {
    /// A box around the voxels, which for an aligned box is exact.
    pub(super) fn bounds(&self) -> Result<Region> {
        let corner = |end: usize, sign: f64| first_voxel_from(self.ends[end] + sign * self.reach);
        Region::new(corner(0, -1.0)?.min(corner(1, -1.0)?), corner(0, 1.0)?.max(corner(1, 1.0)?))
    }
}

impl Primitive {
    pub(super) fn place(shape: &Shape) -> Result<PlacedPrimitive> {
        let turn = normalized_rotation(shape)?;
        let moved =
            |point: Point| turn.map_or(point, |(pivot, turn)| pivot + turn * (point - pivot));
        let (primitive, ends, reach) = match shape.solid() {
            Solid::Cuboid { min, max } => {
                require_sizes("a side of the box", max - min)?;
                let to_world = turn.map_or(DMat3::IDENTITY, |(_, turn)| DMat3::from_quat(turn));
                let half_size = (max - min) / 2.0;
                let primitive = Self::Cuboid { half_size, to_local: to_world.transpose() };
                let origin = moved(min + half_size);
                if turn.is_none() {
                    let ends = [min, max];
                    let reach = DVec3::ZERO;
                    return Ok(PlacedPrimitive {
                        primitive,
                        origin,
                        is_aligned: true,
                        ends,
                        reach,
                    });
                }
                (primitive, [origin; 2], to_world.abs() * half_size)
            }
            Solid::Sphere { center, radius } => {
                (Self::Sphere { radius }, [moved(center); 2], DVec3::splat(radius))
            }
            Solid::Capsule { from, to, radius } => {
                let ends = [moved(from), moved(to)];
                (Self::Capsule { axis: ends[1] - ends[0], radius }, ends, DVec3::splat(radius))
            }
            Solid::Cone { from, to, radii } => {
                let ends = [moved(from), moved(to)];
                let length = (ends[1] - ends[0]).length();
                require(
                    "the length of the axis",
                    length,
                    length.is_normal(),
                    "finite and above zero",
                )?;
                require_sizes("the radius", DVec3::new(radii[0], radii[1], 0.0))?;
                let cone = Cone::new(ends[1] - ends[0], radii);
                (Self::Cone(cone), ends, cone.reach())
            }
        };
        require_sizes("the radius", reach)?;
        Ok(PlacedPrimitive {
            primitive,
            origin: ends[0],
            is_aligned: false,
            ends,
            reach: reach + SLACK,
        })
    }

    /// The surface area, in voxel faces. Each dimension counts as at least one voxel, because a
    /// thinner shape still has to be looked for along its whole length.
    pub(super) fn surface(self) -> f64 {
        let round = |radius: f64, length: f64| 2.0 * PI * radius * (2.0 * radius + length);
        match self {
            Self::Cuboid { half_size, .. } => {
                let size = (half_size * 2.0).max(DVec3::ONE);
                2.0 * (size.x * size.y + size.y * size.z + size.z * size.x)
            }
            Self::Sphere { radius } => round(radius.max(1.0), 0.0),
            Self::Capsule { axis, radius } => round(radius.max(1.0), axis.length()),
            Self::Cone(cone) => cone.surface(),
        }
    }

    /// Classifies the box that extends `reach` from `middle`.
    #[inline]
    pub(super) fn overlap(self, middle: DVec3, reach: DVec3) -> Overlap {
        match self {
            Self::Cuboid { half_size, to_local } => {
                let local = (to_local * middle).abs();
                let reach = to_local.abs() * reach;
                Overlap::of(
                    (local + reach).cmplt(half_size).all(),
                    (local - reach).cmpgt(half_size).any(),
                )
            }
            Self::Sphere { radius } => {
                let farthest = (middle.abs() + reach).length_squared();
                let nearest = (middle.abs() - reach).max(DVec3::ZERO).length_squared();
                Overlap::of(farthest < radius * radius, nearest > radius * radius)
            }
            Self::Capsule { axis, radius } => {
                let distance = from_segment(middle, axis).length();
                let reach = reach.length();
                Overlap::of(distance + reach < radius, distance - reach > radius)
            }
            Self::Cone(cone) => {
                let (height, _) = cone.height(middle);
                Overlap::of(height < -reach.length(), height > reach.length())
            }
        }
    }

    /// Which of the `wanted` voxels are inside, in the brick whose first has its centre at `first`.
    #[inline]
    pub(super) fn mask(self, first: DVec3, wanted: u64) -> u64 {
        match self {
            Self::Cuboid { half_size, to_local } => mask_where(first, wanted, |center| {
                let local = to_local * center;
                local.cmpge(-half_size).all() && local.cmplt(half_size).all()
            }),
            Self::Sphere { radius } => sphere::mask(first, radius) & wanted,
            Self::Capsule { axis, radius } => mask_where(first, wanted, |center| {
                let (square, divisor) = squared_distance_to_segment(center, axis);
                square <= radius * radius * divisor
            }),
            Self::Cone(cone) => mask_where(first, wanted, |center| cone.height(center).0 <= 0.0),
        }
    }

    /// How far it is from a point inside to the surface, which is at most one `step` away; and the
    /// normal there.
    #[inline]
    pub(super) fn exit(self, from: DVec3, step: DVec3) -> (f64, DVec3) {
        match self {
            Self::Cuboid { half_size, to_local } => {
                let from = to_local * from;
                let step = to_local * step;
                let depths = (half_size - from * step.signum()) / step.abs();
                let depths = DVec3::select(step.cmpeq(DVec3::ZERO), DVec3::INFINITY, depths);
                let face = depths.min_position();
                (depths[face], to_local.row(face) * step[face].signum())
            }
            Self::Sphere { radius } => {
                let along = from.dot(step);
                let aside = (from - step * along).length_squared();
                let depth = (radius * radius - aside).max(0.0).sqrt() - along;
                (depth, from + step * depth)
            }
            Self::Capsule { axis, radius } => {
                let height = |t: f64| from_segment(from + step * t, axis).length() - radius;
                let ends = [(0.0, height(0.0)), (1.0, height(1.0))];
                let Ok(depth) = find_root(ends, |t| Ok::<_, Infallible>(height(t)));
                (depth, from_segment(from + step * depth, axis))
            }
            Self::Cone(cone) => {
                let height = |t: f64| cone.height(from + step * t).0;
                let ends = [(0.0, height(0.0)), (1.0, height(1.0))];
                let Ok(depth) = find_root(ends, |t| Ok::<_, Infallible>(height(t)));
                (depth, cone.height(from + step * depth).1)
            }
        }
    }
}

/// The shape's pivot and rotation, unless that turns nothing.
fn normalized_rotation(shape: &Shape) -> Result<Option<(Point, DQuat)>> {
    let Some((pivot, rotation)) = shape.rotation() else { return Ok(None) };
    let length = rotation.length();
    require("the length of the rotation", length, length.is_normal(), "finite and above zero")?;
    Ok((rotation.xyz() != DVec3::ZERO).then(|| (pivot, rotation / length)))
}

fn require_sizes(what: &'static str, sizes: DVec3) -> Result<()> {
    let check =
        |size: f64| require(what, size, size.is_finite() && size >= 0.0, "finite and not negative");
    sizes.to_array().into_iter().try_for_each(check)
}

/// The lowest voxel whose centre is not below `point`.
fn first_voxel_from(point: Point) -> Result<I64Vec3> {
    require("a position of the shape", f64::NAN, !point.fraction().is_nan(), "finite")?;
    Ok(point.voxel().saturating_add(point.fraction().cmpgt(DVec3::splat(0.5)).into()))
}

/// The way to `point` from the nearest point of the segment from zero to `axis`.
#[inline]
fn from_segment(point: DVec3, axis: DVec3) -> DVec3 {
    let along = point.dot(axis);
    if along <= 0.0 { point } else { point - axis * (along / axis.length_squared()).min(1.0) }
}

/// The squared distance as a numerator and a denominator, because dividing would round away voxels
/// that lie exactly on the boundary.
#[inline]
fn squared_distance_to_segment(point: DVec3, axis: DVec3) -> (f64, f64) {
    let along = point.dot(axis);
    if along <= 0.0 {
        (point.length_squared(), 1.0)
    } else if along >= axis.length_squared() {
        ((point - axis).length_squared(), 1.0)
    } else {
        (point.cross(axis).length_squared(), axis.length_squared())
    }
}

#[inline]
fn mask_where(first: DVec3, wanted: u64, contains: impl Fn(DVec3) -> bool) -> u64 {
    set_bits(wanted).fold(0, |mask, index| {
        mask | u64::from(contains(first + brick_offset(index).as_dvec3())) << index
    })
}
