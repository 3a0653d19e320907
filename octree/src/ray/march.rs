//! The *march*: a 3D DDA (Amanatides and Woo, "A Fast Voxel Traversal Algorithm for Ray Tracing",
//! 1987) that steps over whole nodes.
//!
//! The ray is mirrored so that it rises on every axis, and its place is an integer cell. Floats
//! only choose which face it leaves a node by, and they measure from the ray's own origin, so the
//! result is the same anywhere in the range. After a step, the highest bit that changed in the
//! cell tells which ancestor to go on from.

use glam::{DVec3, I64Vec3, IVec3};

use super::hit::{Hit, Ray};
use crate::error::{Error, Result};
use crate::space::{Address, Cube, Level};
use crate::voxel::Voxel;

/// A bound on a ray's steps. One that runs just outside a face 2^50 voxels long would never finish.
const MAX_STEPS: u32 = 1 << 24;

/// How a walk through one node ended.
pub(super) enum Outcome {
    Hit(Hit),
    /// The ray's range ran out.
    OutOfRange,
    /// The ray left the node, for another below their common ancestor of this level.
    Left(Level),
}

impl Outcome {
    #[inline]
    pub(super) fn hit(self) -> Option<Hit> {
        if let Self::Hit(hit) = self { Some(hit) } else { None }
    }
}

/// A ray's progress, in mirrored coordinates relative to the root.
pub(super) struct March {
    corner: I64Vec3,
    /// The mask that mirrors a cell by exclusive or: the root's side less one on falling axes, else
    /// zero.
    mirror: I64Vec3,
    origin: I64Vec3,
    fraction: DVec3,
    direction: DVec3,
    inverse: DVec3,
    cell: I64Vec3,
    pub(super) distance: f64,
    /// The axis of the last face crossed.
    axis: Option<usize>,
    steps: u32,
}

impl March {
    /// Starts where the ray enters `root`, if it does.
    #[inline]
    pub(super) fn enter(root: Cube, ray: &Ray) -> Option<Self> {
        let last = I64Vec3::splat(root.level.side() - 1);
        let falling = ray.direction().cmplt(DVec3::ZERO);
        let offset = ray.origin().voxel() - root.min();
        let fraction = ray.origin().fraction();
        let origin = I64Vec3::select(falling, last - offset, offset);
        let direction = ray.direction().abs();
        let mut march = Self {
            corner: root.min(),
            mirror: I64Vec3::select(falling, last, I64Vec3::ZERO),
            origin,
            fraction: DVec3::select(falling, 1.0 - fraction, fraction),
            direction,
            // The inverse is finite, so that a plane at distance zero never gives 0 x infinity.
            inverse: direction.recip().min(DVec3::splat(f64::MAX)),
            cell: origin,
            distance: 0.0,
            axis: None,
            steps: 0,
        };
        if origin.cmpgt(last).any() {
            return None;
        }
        let before = origin.cmplt(I64Vec3::ZERO);
        if before.any() {
            let entries = DVec3::select(before, march.distances(I64Vec3::ZERO), DVec3::NEG_ONE);
            let axis = entries.max_position();
            if entries[axis] >= march.distances(last + 1).min_element() {
                return None;
            }
            march.cell = origin.max(I64Vec3::ZERO);
            march.advance(entries[axis], axis, 0, last);
        }
        Some(march)
    }

    /// Steps out of the aligned cube of level `span` around the cell, through one face, and
    /// gives the level of the smallest node that holds both sides of that.
    ///
    /// Where the ray leaves by an edge, the other face is crossed by the next step, so that it
    /// cannot slip between two voxels that touch only there.
    #[inline(always)]
    pub(super) fn leave(&mut self, span: u8) -> Result<Level> {
        self.steps += 1;
        if self.steps > MAX_STEPS {
            return Err(Error::RayTooLong(MAX_STEPS));
        }
        let before = self.address();
        let last = self.cell | ((1i64 << span) - 1);
        let exits = self.distances(last + 1);
        let axis = exits.min_position();
        self.advance(exits[axis], axis, last[axis] + 1, last);
        Ok(before.level_shared_with(self.address()))
    }

    /// The distance at which the ray leaves its cell.
    #[inline]
    pub(super) fn cell_exit(&self) -> f64 {
        self.distances(self.cell + 1).min_element()
    }

    /// Whether the ray started in its cell.
    #[inline]
    pub(super) fn is_at_origin(&self) -> bool {
        self.axis.is_none()
    }

    /// Moves to `plane` on `axis`. On the others, rounding must not move back or beyond `last`.
    #[inline]
    fn advance(&mut self, distance: f64, axis: usize, plane: i64, last: I64Vec3) {
        let travelled = (self.fraction + self.direction * distance).as_i64vec3();
        self.cell = self.origin.saturating_add(travelled).clamp(self.cell, last);
        self.cell[axis] = plane;
        self.distance = self.distance.max(distance);
        self.axis = Some(axis);
    }

    #[inline]
    fn distances(&self, planes: I64Vec3) -> DVec3 {
        ((planes - self.origin).as_dvec3() - self.fraction) * self.inverse
    }

    #[inline]
    pub(super) fn address(&self) -> Address {
        Address::of(self.corner + (self.cell ^ self.mirror))
    }

    #[inline]
    pub(super) fn hit(&self, voxel: Voxel) -> Hit {
        let facing = |axis: usize| IVec3::AXES[axis] * if self.mirror[axis] == 0 { -1 } else { 1 };
        Hit::new(
            self.distance,
            self.address().coordinate(),
            voxel,
            self.axis.map_or(IVec3::ZERO, facing),
        )
    }
}
