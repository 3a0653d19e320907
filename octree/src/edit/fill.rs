//! Filling a shape. Each can tell whether a whole node lies inside it, outside it or across its
//! surface, so that a fill costs the surface and not the volume.

use std::f64::consts::PI;

use glam::{DMat3, DQuat, DVec3, I64Vec3};

use super::brush::{Brush, Cover, Overlap};
use super::shape::{Shape, Solid};
use crate::error::{Error, Result};
use crate::node::{Brick, Id, mask_of};
use crate::space::{Cube, Point, Region};
use crate::voxel::Voxel;

/// How far rounding may move a test of a whole node. Closer calls are settled voxel by voxel.
const SLACK: f64 = 1e-3;

/// A checked shape, ready to be filled.
pub(crate) enum Fill {
    /// An axis-aligned box, which has a faster way.
    Cuboid(Region),
    Brush(ShapeBrush),
}

/// A shape as a brush. Its tests work on voxel centres relative to `origin`.
#[derive(Clone, Copy)]
pub(crate) struct ShapeBrush {
    test: Test,
    origin: Point,
    bounds: Region,
    voxel: Voxel,
}

#[derive(Clone, Copy)]
enum Test {
    Cuboid { half_size: DVec3, to_local: DMat3 },
    Sphere { radius: f64 },
    Capsule { axis: DVec3, radius: f64 },
}

impl Fill {
    /// Fails if a number makes no sense, the surface is over `budget`, or the shape reaches
    /// out of range.
    pub(crate) fn plan(shape: &Shape, voxel: Voxel, budget: u64) -> Result<Self> {
        let turn = normalized_rotation(shape)?;
        let moved =
            |point: Point| turn.map_or(point, |(pivot, turn)| pivot + turn * (point - pivot));
        let (test, ends, reach) = match shape.solid() {
            Solid::Cuboid { min, max } => {
                require_sizes("a side of the box", max - min)?;
                let Some((_, turn)) = turn else {
                    return Region::new(first_voxel_from(min)?, first_voxel_from(max)?)
                        .map(Self::Cuboid);
                };
                let (half_size, to_world) = ((max - min) / 2.0, DMat3::from_quat(turn));
                let test = Test::Cuboid { half_size, to_local: to_world.transpose() };
                (test, [moved(min + half_size); 2], to_world.abs() * half_size)
            }
            Solid::Sphere { center, radius } => {
                (Test::Sphere { radius }, [moved(center); 2], DVec3::splat(radius))
            }
            Solid::Capsule { from, to, radius } => {
                let ends = [moved(from), moved(to)];
                (Test::Capsule { axis: ends[1] - ends[0], radius }, ends, DVec3::splat(radius))
            }
        };
        require_sizes("the radius", reach)?;
        if test.surface() > budget as f64 {
            return Err(Error::OverBudget { surface: test.surface(), budget });
        }
        let corner = |end: usize, sign: f64| first_voxel_from(ends[end] + sign * (reach + SLACK));
        let bounds = Region::new(
            corner(0, -1.0)?.min(corner(1, -1.0)?),
            corner(0, 1.0)?.max(corner(1, 1.0)?),
        )?;
        Ok(Self::Brush(ShapeBrush { test, origin: ends[0], bounds, voxel }))
    }

    /// A box around the shape's voxels.
    pub(crate) fn bounds(&self) -> Region {
        match self {
            Self::Cuboid(bounds) | Self::Brush(ShapeBrush { bounds, .. }) => *bounds,
        }
    }
}

impl Test {
    /// A shape thinner than a voxel still has to be looked for along its whole length.
    fn surface(self) -> f64 {
        let round = |radius: f64, length: f64| 2.0 * PI * radius * (2.0 * radius + length);
        match self {
            Self::Cuboid { half_size, .. } => {
                let size = (half_size * 2.0).max(DVec3::ONE);
                2.0 * (size.x * size.y + size.y * size.z + size.z * size.x)
            }
            Self::Sphere { radius } => round(radius.max(1.0), 0.0),
            Self::Capsule { axis, radius } => round(radius.max(1.0), axis.length()),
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

fn require(what: &'static str, value: f64, holds: bool, expected: &'static str) -> Result<()> {
    if holds { Ok(()) } else { Err(Error::InvalidNumber { what, value, expected }) }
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

impl ShapeBrush {
    /// About how many voxels lie on the surface.
    pub(crate) fn surface(&self) -> f64 {
        self.test.surface()
    }

    #[inline]
    pub(crate) fn overlap(&self, cube: Cube) -> Overlap {
        if self.bounds.within(cube).is_none() {
            return Overlap::Outside;
        }
        // The voxels' centres fill a cube that is one voxel narrower than the node.
        let reach = (cube.level.side() - 1) as f64 / 2.0;
        let middle = self.first_center(cube) + reach;
        let (inside, outside) = match self.test {
            Test::Cuboid { half_size, to_local } => {
                let (local, reach) =
                    ((to_local * middle).abs(), to_local.abs() * DVec3::splat(reach) + SLACK);
                ((local + reach).cmplt(half_size).all(), (local - reach).cmpgt(half_size).any())
            }
            Test::Sphere { radius } => {
                let farthest = middle.abs() + (reach + SLACK);
                let nearest = (middle.abs() - (reach + SLACK)).max(DVec3::ZERO);
                (
                    farthest.length_squared() < radius * radius,
                    nearest.length_squared() > radius * radius,
                )
            }
            Test::Capsule { axis, radius } => {
                let (square, divisor) = squared_distance_to_segment(middle, axis);
                let (distance, reach) = ((square / divisor).sqrt(), reach * 3f64.sqrt() + SLACK);
                (distance + reach < radius, distance - reach > radius)
            }
        };
        match (inside, outside) {
            (true, _) => Overlap::Inside,
            (_, true) => Overlap::Outside,
            _ => Overlap::Across,
        }
    }

    #[inline]
    fn first_center(&self, cube: Cube) -> DVec3 {
        Point::center_of(cube.min()) - self.origin
    }

    #[inline]
    fn mask(&self, brick: Cube) -> u64 {
        let first = self.first_center(brick);
        match self.test {
            Test::Cuboid { half_size, to_local } => mask_where(first, |center| {
                let local = to_local * center;
                local.cmpge(-half_size).all() && local.cmplt(half_size).all()
            }),
            Test::Sphere { radius } => sphere_mask(first, radius),
            Test::Capsule { axis, radius } => mask_where(first, |center| {
                let (square, divisor) = squared_distance_to_segment(center, axis);
                square <= radius * radius * divisor
            }),
        }
    }
}

/// As a fraction, because dividing would round away voxels that lie exactly on the boundary.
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

/// The squares are shared by whole rows, and the 64 comparisons vectorise.
#[inline]
fn sphere_mask(first: DVec3, radius: f64) -> u64 {
    let squares =
        |first: f64| [first, first + 1.0, first + 2.0, first + 3.0].map(|offset| offset * offset);
    let (x, y, z) = (squares(first.x), squares(first.y), squares(first.z));
    let mut layer = [0.0; 16];
    for (index, sum) in layer.iter_mut().enumerate() {
        *sum = x[index % 4] + y[index / 4];
    }
    let mut inside = [false; 64];
    for (row, z) in inside.chunks_exact_mut(16).zip(z) {
        for (inside, sum) in row.iter_mut().zip(layer) {
            *inside = sum + z <= radius * radius;
        }
    }
    mask_of(inside)
}

#[inline]
fn mask_where(first: DVec3, contains: impl Fn(DVec3) -> bool) -> u64 {
    let mut mask = 0;
    for z in 0..4 {
        for y in 0..4 {
            for x in 0..4 {
                let center = first + DVec3::new(x.into(), y.into(), z.into());
                mask |= u64::from(contains(center)) << (x | y << 2 | z << 4);
            }
        }
    }
    mask
}

impl Brush for ShapeBrush {
    #[inline]
    fn cover(&mut self, old: Id, cube: Cube) -> Cover {
        if old == Id::bud(self.voxel) {
            return Cover::Nothing;
        }
        match self.overlap(cube) {
            Overlap::Outside => Cover::Nothing,
            Overlap::Across => Cover::Partly,
            Overlap::Inside => Cover::All(Id::bud(self.voxel)),
        }
    }

    #[inline]
    fn paint(&mut self, brick: &mut Brick, cube: Cube) -> bool {
        brick.paint(self.voxel, self.mask(cube))
    }
}
