//! The fast way to find what a ray first meets among blocks.
//!
//! A [beam](walk) is a little wider than the rays in it. It is tested against all the children of a
//! branch, or all the voxels of a brick, at once and in `f32`, and it yields what it touches from front
//! to back. Where a ray plainly enters the first of those, [`Frame::enter`] works out the hit in
//! `f64`, as the [march](super::march) would. All else is left to the march: edges that are grazed,
//! level of detail, and damage. So a hit has the same bits however it was found, on any processor.

mod frame;
mod packet;
mod sight;
mod single;
#[cfg(test)]
mod tests;
mod walk;

use fearless_simd::{Simd, dispatch};

use self::packet::{LANES, Packet};
pub(super) use self::sight::{Sight, Sights};
use self::walk::Walk;
use super::line::{Hit, Ray};
use crate::tree::Tree;

/// Fewer rays from one origin than this are faster one by one.
const LEAST_PACKET: usize = 8;

/// The first visible voxel along one ray.
pub(super) fn look(tree: &Tree, ray: &Ray) -> Sight {
    dispatch!(crate::simd::level(), simd => single::look(simd, tree, ray))
}

impl<'a> Sights<'a> {
    /// Looks along `rays`. Their `hits` must start as `None`.
    pub(super) fn along(tree: &Tree, rays: &[Ray], hits: &'a mut [Option<Hit>]) -> Self {
        let mut sights = Self { hits, unsure: Vec::new() };
        dispatch!(crate::simd::level(), simd => sights.look(simd, tree, rays));
        sights
    }

    #[inline(always)]
    fn look<S: Simd>(&mut self, simd: S, tree: &Tree, rays: &[Ray]) {
        let (mut walk, mut singles, mut first) = (Walk::new(), Vec::new(), 0);
        while let Some(ray) = rays.get(first) {
            let alike =
                rays[first..].iter().take(LANES).take_while(|it| it.origin() == ray.origin());
            let end = first + alike.count();
            if end - first >= LEAST_PACKET {
                Packet::new(simd, rays, first..end, self).look(tree, &mut walk);
            } else {
                singles.extend(first..end);
            }
            first = end;
        }
        if !singles.is_empty() {
            single::look_at_all(simd, tree, (rays, &singles), self);
        }
    }
}
