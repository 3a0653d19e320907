//! Colouring a voxel from the nearest point of the mesh, which a BVH finds.

use std::cell::Cell;

use budwood_octree::MaterialId;
use glam::{DVec3, IVec3};

use super::bvh::TriangleBvh;
use super::palette::QuantizedPalette;
use super::samples::center;
use super::triangle::{nearest, normal};
use super::welded::WeldedMesh;
use crate::mesh::{Appearance, SourceModel};

/// A voxel that is further than this from its triangle lies on the cover of a hole.
const MAX_DISTANCE: f64 = 2.0;
/// Of points that are equally near, the highest wins: the edge of a box has the colour of its top.
const HEIGHT_BIAS: f64 = 1e-4;
/// Of two sides of one face, that which turns its back on the voxel wins.
const OUTWARD_BIAS: f64 = 1e-5;

/// Finds the triangles near a voxel.
pub(super) struct TriangleIndex {
    bvh: TriangleBvh,
    /// The shell of each triangle that is on one.
    shells: Vec<Option<u32>>,
}

impl TriangleIndex {
    pub(super) fn new(model: &SourceModel, solids: &WeldedMesh) -> Self {
        let mut shells = vec![None; model.triangles.len()];
        solids.faces.iter().for_each(|face| shells[face.triangle as usize] = Some(face.shell));
        Self {
            bvh: TriangleBvh::new(model.triangles.len(), |triangle| model.corners(triangle)),
            shells,
        }
    }
}

/// Colours the voxels of one chunk.
pub(super) struct VoxelShader<'a> {
    model: &'a SourceModel,
    palette: &'a QuantizedPalette,
    index: &'a TriangleIndex,
    /// The last appearance that was looked up in the palette, and its material.
    latest: Option<(Appearance, MaterialId)>,
}

impl<'a> VoxelShader<'a> {
    pub(super) fn new(
        model: &'a SourceModel,
        palette: &'a QuantizedPalette,
        index: &'a TriangleIndex,
    ) -> Self {
        Self { model, palette, index, latest: None }
    }

    /// The material for a voxel that `triangle` comes close to, unless all that is near is cut out.
    /// Other shells than the triangle's do not count, since they are buried there or not reached.
    pub(super) fn material(&mut self, voxel: IVec3, triangle: u32) -> Option<MaterialId> {
        let center = center(voxel);
        let (first, mut best) = self.evaluate(triangle, center, f64::MAX);
        if first < MAX_DISTANCE {
            let shell = self.index.shells[triangle as usize];
            let reach = Cell::new(if best.is_some() { first } else { MAX_DISTANCE });
            let margin = |reach: f64| (reach + 2.0 * (HEIGHT_BIAS + OUTWARD_BIAS)).powi(2);
            for other in self
                .index
                .bvh
                .search(|node| node.corners.distance_squared(center) < margin(reach.get()))
            {
                let is_foreign =
                    shell.zip(self.index.shells[other as usize]).is_some_and(|(a, b)| a != b);
                if other != triangle
                    && !is_foreign
                    && let (distance, Some(appearance)) = self.evaluate(other, center, reach.get())
                {
                    reach.set(distance);
                    best = Some(appearance);
                }
            }
        }
        let appearance = best?;
        let known = self.latest.filter(|&(known, _)| known == appearance);
        let found = || (appearance, self.palette.material(self.palette.nearest(appearance)));
        Some(self.latest.insert(known.unwrap_or_else(found)).1)
    }

    /// The distance to a triangle, with ties broken, and its look there if it is nearer than `reach`.
    #[inline]
    fn evaluate(&self, triangle: u32, center: DVec3, reach: f64) -> (f64, Option<Appearance>) {
        let corners = self.model.corners(triangle);
        let found = nearest(corners, center);
        let offset = found.point - center;
        let is_behind = normal(corners).dot(offset) > 0.0;
        let distance =
            offset.length() - HEIGHT_BIAS * offset.y - if is_behind { OUTWARD_BIAS } else { 0.0 };
        (
            distance,
            (distance < reach)
                .then(|| self.model.appearance(triangle, found.weights.as_vec3()))
                .flatten(),
        )
    }
}
