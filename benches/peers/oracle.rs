//! What rays should find, by code that no contender shares.

use anyhow::{Result, ensure};
use budwood_benches::Grid;
use budwood_mesh::Mesh;
use glam::DVec3;

/// A depth beyond this is a miss.
const FARTHEST: f64 = 1e9;
/// A contender works in `f32`, so it may pass on the other side of an edge for one ray in this many.
const RAYS_AN_OUTLIER: usize = 1000;
/// How far any other depth may be off, in voxels.
const DEPTH_ERROR: f64 = 0.05;

/// The depth, and the material if that is known, of every `stride`th ray of a list.
pub struct Oracle {
    stride: usize,
    hits: Vec<(f64, Option<u8>)>,
}

impl Oracle {
    /// Steps through a dense array. Each ray is an origin and a direction.
    pub fn of_grid(grid: &Grid, rays: impl Iterator<Item = [DVec3; 2]>) -> Self {
        let stride = 37;
        let hit = |[origin, direction]: [DVec3; 2]| match grid.cast(origin, direction) {
            Some((depth, material)) => (depth, Some(material)),
            None => (FARTHEST, None),
        };
        Self { stride, hits: rays.step_by(stride).map(hit).collect() }
    }

    /// Tries every triangle (Möller and Trumbore, 1997), and so only a few hundred rays.
    pub fn of_mesh(mesh: &Mesh, rays: impl Iterator<Item = [DVec3; 2]>) -> Self {
        let stride = 4999;
        let hit = |[origin, direction]: [DVec3; 2]| {
            let origin = origin - mesh.origin.as_dvec3();
            let direction = direction.normalize();
            let depth = |[a, b, c]: [DVec3; 3]| {
                let across = direction.cross(c - a);
                let turned = (origin - a).cross(b - a);
                let parts = [across.dot(origin - a), turned.dot(direction), turned.dot(c - a)];
                let [u, v, depth] = parts.map(|part| part / across.dot(b - a));
                (u >= 0.0 && v >= 0.0 && u + v <= 1.0 && depth >= 0.0).then_some(depth)
            };
            (mesh.corners().filter_map(depth).fold(FARTHEST, f64::min), None)
        };
        Self { stride, hits: rays.step_by(stride).map(hit).collect() }
    }

    /// `found` gives the depth of a ray by its number, and its material if the contender has any.
    pub fn check(&self, contender: &str, found: impl Fn(usize) -> (f32, Option<u8>)) -> Result<()> {
        let is_wrong = |(number, &(depth, material)): (usize, &(f64, Option<u8>))| {
            let (found_depth, found_material) = found(number * self.stride);
            (f64::from(found_depth).min(FARTHEST) - depth).abs() > DEPTH_ERROR
                || material.zip(found_material).is_some_and(|(right, found)| right != found)
        };
        let all = self.hits.len();
        let wrong = self.hits.iter().enumerate().filter(|&it| is_wrong(it)).count();
        ensure!(wrong <= all / RAYS_AN_OUTLIER, "{contender} is wrong for {wrong} rays of {all}");
        Ok(())
    }

    pub fn check_depths(&self, contender: &str, depths: &[f32]) -> Result<()> {
        self.check(contender, |number| (depths[number], None))
    }
}
