//! The results of beam traversal.

use crate::ray::hit::Hit;

/// What a beam found out about a ray.
#[derive(Clone, Copy)]
pub(in crate::ray) enum BeamResult {
    /// The first visible voxel is this one, or there is none.
    Resolved(Option<Hit>),
    /// The beam cannot tell exactly, so the ray is left to the march.
    Unresolved,
}

/// The first visible voxel along each of many rays.
pub(in crate::ray) struct BeamResults<'a> {
    pub(super) hits: &'a mut [Option<Hit>],
    /// The indices of the rays that are left to the march.
    pub(in crate::ray) unresolved: Vec<usize>,
}

impl BeamResults<'_> {
    #[inline(always)]
    pub(super) fn record(&mut self, number: usize, result: BeamResult) {
        match result {
            BeamResult::Resolved(Some(hit)) => self.hits[number] = Some(hit),
            BeamResult::Resolved(None) => {}
            BeamResult::Unresolved => self.unresolved.push(number),
        }
    }
}
