//! A beam around one ray.

use std::ops::ControlFlow::{self, Break, Continue};

use fearless_simd::Simd;
use glam::Vec3;

use super::frame::{Frame, reach};
use super::sight::{Sight, Sights};
use super::walk::{Beam, STEEPEST, Voxels, Walk};
use crate::node::Nodes;
use crate::ray::line::Ray;
use crate::space::Level;
use crate::tree::Tree;

/// Each step of a ray waits for the one before, so this many rays take turns.
const IN_FLIGHT: usize = 4;

#[inline(always)]
pub(super) fn look<S: Simd>(simd: S, tree: &Tree, ray: &Ray) -> Sight {
    let mut walk = Walk::new();
    let Some(flight) = Flight::launch(simd, tree, &mut walk, ray) else { return Sight::Unsure };
    loop {
        if let Break(sight) = flight.step(simd, tree.nodes(), &mut walk) {
            return sight;
        }
    }
}

/// Looks along the rays that have these `numbers`.
#[inline(always)]
pub(super) fn look_at_all<S: Simd>(
    simd: S,
    tree: &Tree,
    (rays, numbers): (&[Ray], &[usize]),
    sights: &mut Sights<'_>,
) {
    let (nodes, mut waiting, mut left) = (tree.nodes(), numbers.iter(), numbers.len());
    let mut slots = [(); IN_FLIGHT].map(|()| (0, None::<Flight<'_>>, Walk::new()));
    while left > 0 {
        for (number, flight, walk) in &mut slots {
            let mut sight = Sight::Unsure;
            if let Some(flying) = flight {
                let Break(seen) = flying.step(simd, nodes, walk) else { continue };
                (sight, *flight) = (seen, None);
            } else if let Some(&next) = waiting.next() {
                (*number, *flight) = (next, Flight::launch(simd, tree, walk, &rays[next]));
                if flight.is_some() {
                    continue;
                }
            } else {
                continue;
            }
            sights.record(*number, sight);
            left -= 1;
        }
    }
}

struct Flight<'a> {
    ray: &'a Ray,
    frame: Frame,
    beam: Beam,
}

impl<'a> Flight<'a> {
    #[inline(always)]
    fn launch<S: Simd>(simd: S, tree: &Tree, walk: &mut Walk, ray: &'a Ray) -> Option<Self> {
        let frame = Frame::new(tree, ray)?;
        let inverse = ray.direction().as_vec3().abs().recip().min(Vec3::splat(STEEPEST));
        let beam = Beam::new(&frame, [inverse; 2], reach(ray) as f32);
        walk.start(simd, tree.nodes(), &frame, &beam)?;
        Some(Self { ray, frame, beam })
    }

    /// Looks at the next cell.
    #[inline(always)]
    fn step<S: Simd>(&self, simd: S, nodes: Nodes<'_>, walk: &mut Walk) -> ControlFlow<Sight> {
        let Self { ray, frame, beam } = self;
        let Some(cell) = walk.pop(beam) else { return Break(frame.miss(ray)) };
        if let Some(voxel) = cell.id.as_bud() {
            return Break(frame.enter(simd, ray, &cell, voxel));
        }
        if cell.level > Level::BRICK.get() {
            let Ok(ids) = nodes.stored_children(cell.id) else { return Break(Sight::Unsure) };
            walk.open(simd, beam, &cell, ids);
            return Continue(());
        }
        let Ok(brick) = nodes.packed(cell.id) else { return Break(Sight::Unsure) };
        match Voxels::new(beam.voxels(simd, &cell) & brick.visible(), frame).pop(&cell) {
            Some((first, bit)) => Break(frame.enter(simd, ray, &first, brick.get(bit))),
            None => Continue(()),
        }
    }
}
