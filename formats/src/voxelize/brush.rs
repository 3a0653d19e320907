//! Colouring a voxel from the nearest point of the mesh.

use std::cell::Cell;

use budwood_octree::MaterialId;
use glam::{DVec3, IVec3};

use super::bvh::Bvh;
use super::paint::Paint;
use super::samples::center;
use super::triangle::{nearest, normal};
use super::welded::Welded;
use crate::mesh::{Appearance, Model};

/// A voxel that is further than this from its triangle lies on the cover of a hole.
const FURTHEST: f64 = 2.0;
/// Of points that are equally near, the highest wins: the edge of a box has the colour of its top.
const HIGHER: f64 = 1e-4;
/// Of two sides of one face, that which turns its back on the voxel wins.
const OUTWARD: f64 = 1e-5;

/// Finds the triangles near a voxel.
pub(super) struct Finder {
    bvh: Bvh,
    /// The shell of each triangle that is on one.
    shells: Vec<Option<u32>>,
}

impl Finder {
    pub(super) fn new(model: &Model, solids: &Welded) -> Self {
        let mut shells = vec![None; model.triangles.len()];
        solids.faces.iter().for_each(|face| shells[face.triangle as usize] = Some(face.shell));
        Self { bvh: Bvh::new(model.triangles.len(), |triangle| model.corners(triangle)), shells }
    }
}

/// Colours the voxels of one chunk.
pub(super) struct Brush<'a> {
    model: &'a Model,
    paint: &'a Paint,
    finder: &'a Finder,
    latest: Option<(Appearance, MaterialId)>,
}

impl<'a> Brush<'a> {
    pub(super) fn new(model: &'a Model, paint: &'a Paint, finder: &'a Finder) -> Self {
        Self { model, paint, finder, latest: None }
    }

    /// The material for a voxel that `triangle` comes close to, unless all that is near is cut out.
    /// Other shells than the triangle's do not count, since they are buried there or not reached.
    pub(super) fn material(&mut self, voxel: IVec3, triangle: u32) -> Option<MaterialId> {
        let center = center(voxel);
        let (first, mut best) = self.look_at(triangle, center, f64::MAX);
        if first < FURTHEST {
            let shell = self.finder.shells[triangle as usize];
            let reach = Cell::new(if best.is_some() { first } else { FURTHEST });
            let margin = |reach: f64| (reach + 2.0 * (HIGHER + OUTWARD)).powi(2);
            for other in self
                .finder
                .bvh
                .search(|node| node.corners.distance_squared(center) < margin(reach.get()))
            {
                let is_foreign =
                    shell.zip(self.finder.shells[other as usize]).is_some_and(|(a, b)| a != b);
                if other != triangle
                    && !is_foreign
                    && let (distance, Some(appearance)) = self.look_at(other, center, reach.get())
                {
                    reach.set(distance);
                    best = Some(appearance);
                }
            }
        }
        let appearance = best?;
        let known = self.latest.filter(|&(known, _)| known == appearance);
        let found = || (appearance, self.paint.material(self.paint.nearest(appearance)));
        Some(self.latest.insert(known.unwrap_or_else(found)).1)
    }

    /// The distance to a triangle, with ties broken, and its look there if it is nearer than `reach`.
    #[inline]
    fn look_at(&self, triangle: u32, center: DVec3, reach: f64) -> (f64, Option<Appearance>) {
        let corners = self.model.corners(triangle);
        let found = nearest(corners, center);
        let offset = found.point - center;
        let is_behind = normal(corners).dot(offset) > 0.0;
        let distance = offset.length() - HIGHER * offset.y - if is_behind { OUTWARD } else { 0.0 };
        (
            distance,
            (distance < reach)
                .then(|| self.model.appearance(triangle, found.weights.as_vec3()))
                .flatten(),
        )
    }
}
