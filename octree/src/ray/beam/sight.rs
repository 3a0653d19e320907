//! What beams find out about rays.

use crate::ray::line::Hit;

/// What a beam found out about a ray.
#[derive(Clone, Copy)]
pub(in crate::ray) enum Sight {
    /// This is the first visible voxel, or there is none.
    Sure(Option<Hit>),
    Unsure,
}

/// The first visible voxel along each of many rays.
pub(in crate::ray) struct Sights<'a> {
    pub(super) hits: &'a mut [Option<Hit>],
    /// The numbers of the rays whose hits are still to be found.
    pub(in crate::ray) unsure: Vec<usize>,
}

impl Sights<'_> {
    #[inline(always)]
    pub(super) fn record(&mut self, number: usize, sight: Sight) {
        match sight {
            Sight::Sure(Some(hit)) => self.hits[number] = Some(hit),
            Sight::Sure(None) => {}
            Sight::Unsure => self.unsure.push(number),
        }
    }
}
