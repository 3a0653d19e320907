//! A beam around one ray.

use std::ops::ControlFlow::{self, Break, Continue};

use fearless_simd::Simd;
use glam::Vec3;

use super::frame::{BeamFrame, reach};
use super::result::{BeamResult, BeamResults};
use super::traversal::{Beam, MAX_INVERSE, Traversal, VoxelQueue};
use crate::node::Nodes;
use crate::ray::hit::Ray;
use crate::space::Level;
use crate::tree::Tree;

/// Each step of a ray waits for the one before, so this many rays are interleaved to hide the
/// latency.
const IN_FLIGHT: usize = 4;

#[inline(always)]
pub(super) fn cast<S: Simd>(simd: S, tree: &Tree, ray: &Ray) -> BeamResult {
    let mut walk = Traversal::new();
    let Some(active) = ActiveRay::start(simd, tree, &mut walk, ray) else {
        return BeamResult::Unresolved;
    };
    loop {
        if let Break(result) = active.step(simd, tree.nodes(), &mut walk) {
            return result;
        }
    }
}

/// Searches the top node of a frame, which has no cut cube, and goes on if nothing is there.
#[inline(always)]
pub(super) fn first_block<S: Simd>(
    simd: S,
    nodes: Nodes<'_>,
    ray: &Ray,
    frame: &BeamFrame,
    beam: &Beam,
) -> ControlFlow<BeamResult> {
    let mut walk = Traversal::new();
    if walk.start(simd, nodes, frame, beam).is_none() {
        return Break(BeamResult::Unresolved);
    }
    let active = ActiveRay { ray, frame: *frame, beam: *beam };
    while !walk.is_empty() {
        active.step(simd, nodes, &mut walk)?;
    }
    Continue(())
}

/// Casts the rays whose indices are `numbers`.
#[inline(always)]
pub(super) fn cast_all<S: Simd>(
    simd: S,
    tree: &Tree,
    rays: &[Ray],
    numbers: &[usize],
    results: &mut BeamResults<'_>,
) {
    let nodes = tree.nodes();
    let mut waiting = numbers.iter();
    let mut left = numbers.len();
    let mut slots = [(); IN_FLIGHT].map(|()| (0, None::<ActiveRay<'_>>, Traversal::new()));
    while left > 0 {
        for (number, active, walk) in &mut slots {
            let mut result = BeamResult::Unresolved;
            if let Some(current) = active {
                let Break(seen) = current.step(simd, nodes, walk) else { continue };
                result = seen;
                *active = None;
            } else if let Some(&next) = waiting.next() {
                *number = next;
                *active = ActiveRay::start(simd, tree, walk, &rays[next]);
                if active.is_some() {
                    continue;
                }
            } else {
                continue;
            }
            results.record(*number, result);
            left -= 1;
        }
    }
}

struct ActiveRay<'a> {
    ray: &'a Ray,
    frame: BeamFrame,
    beam: Beam,
}

impl<'a> ActiveRay<'a> {
    #[inline(always)]
    fn start<S: Simd>(simd: S, tree: &Tree, walk: &mut Traversal, ray: &'a Ray) -> Option<Self> {
        let frame = BeamFrame::new(tree, ray)?;
        let inverse = ray.direction().as_vec3().abs().recip().min(Vec3::splat(MAX_INVERSE));
        let beam = Beam::new(&frame, [inverse; 2], reach(ray) as f32);
        walk.start(simd, tree.nodes(), &frame, &beam)?;
        Some(Self { ray, frame, beam })
    }

    /// Visits the next cell.
    #[inline(always)]
    fn step<S: Simd>(
        &self,
        simd: S,
        nodes: Nodes<'_>,
        walk: &mut Traversal,
    ) -> ControlFlow<BeamResult> {
        let Self { ray, frame, beam } = self;
        let Some(cell) = walk.pop(beam) else { return Break(frame.miss(ray)) };
        if let Some(voxel) = cell.id.as_bud() {
            return Break(frame.enter(simd, ray, &cell, voxel));
        }
        if cell.level > Level::BRICK.get() {
            let Ok(ids) = nodes.stored_children(cell.id) else {
                return Break(BeamResult::Unresolved);
            };
            walk.open(simd, beam, &cell, ids);
            return Continue(());
        }
        let Ok(brick) = nodes.packed(cell.id) else { return Break(BeamResult::Unresolved) };
        match VoxelQueue::new(beam.voxels(simd, &cell) & brick.visible(), frame).pop(&cell) {
            Some((first, bit)) => Break(frame.enter(simd, ray, &first, brick.get(bit))),
            None => Continue(()),
        }
    }
}
