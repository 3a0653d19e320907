//! Rays that go on through what a filter refuses.
//!
//! The octree asks about each open voxel, but always stops at ground. So past refused ground the ray
//! is cast again, from where it leaves that bud.

use budwood_octree::backend::{AnyHit, cast_with_any_hit};
use budwood_octree::{Hit, Level, Point, Ray, Reader, Region};
use glam::{DVec3, I64Vec3, IVec3};

use super::blocks::{Materials, enter};
use crate::error::Result;

/// A hit on a cube lies within this distance of it, for all its rounding.
const SLACK: f64 = 1e-6;

/// What is left of a ray.
struct Remainder {
    ray: Ray,
    /// How far along the whole ray it starts.
    passed: f64,
    /// The face through which it entered its first cell, or zero for the whole ray.
    face: IVec3,
}

/// The first visible surface in one tree that `accepts` takes.
pub(super) fn cast_filtered(
    reader: &Reader,
    materials: Materials<'_>,
    ray: &Ray,
    accepts: &mut dyn FnMut(&Hit) -> bool,
) -> Result<Option<Hit>> {
    let mut rest = Remainder { ray: *ray, passed: 0.0, face: IVec3::ZERO };
    while rest.passed <= ray.range() {
        let meet = |cell: &Hit| {
            let is_fine = rest.ray.footprint(cell.distance) < 1.0;
            let shape = materials.look_of(cell).filter(|look| look.is_shaped() && is_fine);
            match shape.map_or(Some(*cell), |look| enter(look, &rest.ray, cell)) {
                None => AnyHit::SkipVoxel,
                Some(hit) if accepts(&rest.on_whole_ray(hit)) => AnyHit::Accept(hit),
                Some(_) => AnyHit::SkipBud,
            }
        };
        let hit = cast_with_any_hit(reader, &rest.ray, meet)?;
        let Some(mut hit) = hit.filter(|hit| hit.distance <= rest.ray.range()) else { break };
        if hit.voxel.is_ground() && hit.face == IVec3::ZERO && rest.face != IVec3::ZERO {
            // Inside smooth ground the octree names a voxel of the surface nearby, not the ray's own.
            let cell = rest.ray.origin().voxel();
            if let Some(voxel) =
                reader.node_at(cell, Level::VOXEL)?.bud().filter(|it| it.is_ground())
            {
                hit = Hit::new(0.0, cell, voxel, IVec3::ZERO);
            }
        }
        if !hit.voxel.is_ground() || accepts(&rest.on_whole_ray(hit)) {
            return Ok(Some(rest.on_whole_ray(hit)));
        }
        rest = rest.beyond(refused_cube(reader, &rest.ray, &hit)?)?;
    }
    Ok(None)
}

/// The cube that a ray may skip at a refused hit on ground.
fn refused_cube(reader: &Reader, ray: &Ray, hit: &Hit) -> Result<Region> {
    let point = ray.at(hit.distance);
    // Smooth ground may be hit outside its voxel.
    let is_on_voxel = (point - Point::center_of(hit.position)).abs().max_element() <= 0.5 + SLACK;
    let cell = if is_on_voxel { hit.position } else { point.voxel() };
    // That voxel may lie just behind the ray, which must never go back or it would not end.
    let start = ray.origin().voxel();
    let cell = I64Vec3::select(ray.direction().cmpge(DVec3::ZERO), cell.max(start), cell);
    let cell = I64Vec3::select(ray.direction().cmple(DVec3::ZERO), cell.min(start), cell);
    let mut cube = Region::clamped(cell, cell + 1);
    for level in (1..).map_while(Level::new) {
        let node = reader.node_at(cell, level)?;
        if node.bud() != Some(hit.voxel) {
            break;
        }
        cube = node.region();
    }
    Ok(cube)
}

impl Remainder {
    fn on_whole_ray(&self, hit: Hit) -> Hit {
        let mut hit = match hit.face {
            IVec3::ZERO => Hit::new(hit.distance, hit.position, hit.voxel, self.face),
            _ => hit,
        };
        hit.distance += self.passed;
        hit
    }

    /// What is left once it has gone through `cube`.
    fn beyond(&self, cube: Region) -> Result<Self> {
        let Self { ray, passed, .. } = self;
        let direction = ray.direction();
        let [low, high] = [cube.min(), cube.max()].map(|it| Point::from(it) - ray.origin());
        let exits = DVec3::select(direction.cmpgt(DVec3::ZERO), high, low) / direction;
        let exits = DVec3::select(direction.cmpeq(DVec3::ZERO), DVec3::INFINITY, exits);
        let axis = exits.min_position();
        let distance = exits[axis].max(0.0);
        // The next cell is found in integers, so that rounding can neither skip one nor stall the ray.
        let exit = ray.at(distance);
        let mut cell = exit.voxel().min(cube.max() - 1).max(cube.min());
        let is_forward = direction[axis] > 0.0;
        cell[axis] = if is_forward { cube.max()[axis] } else { cube.min()[axis] - 1 };
        let mut fraction = (exit - Point::from(cell)).clamp(DVec3::ZERO, DVec3::ONE);
        fraction[axis] = if is_forward { 0.0 } else { 1.0 };
        let origin = Point::new(cell, fraction.min(DVec3::splat(1f64.next_down())));
        let spread = ray.footprint(1.0) - ray.footprint(0.0);
        let rest = Ray::new(origin, direction)?.within(ray.range() - distance);
        Ok(Self {
            ray: rest.with_footprint(ray.footprint(distance), spread),
            passed: passed + distance,
            face: IVec3::AXES[axis] * if is_forward { -1 } else { 1 },
        })
    }
}
