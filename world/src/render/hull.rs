//! The convex hull of what a camera is to frame, by its support function.

use budwood_octree::{Point, Reader, Region};
use glam::DVec3;

use crate::error::Result;
use crate::scene::Scene;

/// The hull may be too large by this part of the subject's longest side.
const TOLERANCE: f64 = 1.0 / 256.0;

pub(super) struct Hull {
    /// A box around all of it.
    bounds: Region,
    voxels: Option<Reader>,
    /// The boxes that it holds besides the voxels.
    boxes: Vec<Region>,
}

impl Hull {
    pub(super) fn of_box(bounds: Region) -> Self {
        Self { bounds, voxels: None, boxes: vec![bounds] }
    }

    /// `None` if the scene shows nothing.
    pub(super) fn of_scene(scene: &Scene) -> Result<Option<Self>> {
        let boxes = scene.figures.bvh().figures.iter().map(|it| it.bounds).collect();
        let voxels = Some(scene.voxels.reader());
        Ok(scene.bounds()?.map(|bounds| Self { bounds, voxels, boxes }))
    }

    pub(super) fn center(&self) -> Point {
        Point::from(self.bounds.min()) + self.bounds.size().as_dvec3() / 2.0
    }

    /// The greatest dot product of `direction` with a point of the hull, measured from the centre.
    pub(super) fn reach(&self, direction: DVec3) -> Result<f64> {
        let center = self.center();
        let reach_of = |region: Region| {
            let half = region.size().as_dvec3() / 2.0;
            (Point::from(region.min()) - center + half).dot(direction) + half.dot(direction.abs())
        };
        let mut best = self.boxes.iter().map(|&it| reach_of(it)).fold(f64::NEG_INFINITY, f64::max);
        let Some(reader) = &self.voxels else { return Ok(best) };

        // Branch and bound, into the most promising child first.
        let finest = (self.bounds.size().max_element() as f64 * TOLERANCE).max(1.0);
        let mut pending = vec![(f64::INFINITY, reader.root())];
        while let Some((bound, node)) = pending.pop() {
            if bound <= best || node.summary()?.coverage() == 0 {
                continue;
            }
            let Some(part) = node.region().intersection(self.bounds) else { continue };
            if node.bud().is_some() || node.level().side() as f64 <= finest {
                best = best.max(reach_of(part));
                continue;
            }
            let first = pending.len();
            pending.extend(node.children()?.into_iter().filter_map(|child| {
                Some((reach_of(child.region().intersection(self.bounds)?), child))
            }));
            pending[first..].sort_by(|a, b| a.0.total_cmp(&b.0));
        }
        Ok(best)
    }
}
