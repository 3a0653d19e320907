//! The crossings of up to eight sheets, laid side by side so that they can be fitted at once.

use fearless_simd::{f64x8, prelude::*};
use glam::DVec3;

use super::lanes::{Real, Vector3};
use super::quadric::Plane;

pub(super) const LANES: usize = 8;
/// A sheet crosses at most the twelve edges of its cell.
pub(super) const MAX_PLANES: usize = 12;

/// The crossings of a sheet in each lane.
pub(super) trait Planes: Copy {
    type Real: Real;

    /// How many planes each lane has.
    fn counts(self) -> Self::Real;
    /// The most planes that any lane has.
    fn max_count(self) -> usize;
    /// A point and its normal. Both are zero in a lane that has too few, and so add to no sum.
    fn at(self, index: usize) -> [Vector3<Self::Real>; 2];
}

impl Planes for &[Plane] {
    type Real = f64;

    #[inline(always)]
    fn counts(self) -> f64 {
        self.len() as f64
    }

    #[inline(always)]
    fn max_count(self) -> usize {
        self.len()
    }

    #[inline(always)]
    fn at(self, index: usize) -> [Vector3<f64>; 2] {
        [self[index].point.into(), self[index].normal.into()]
    }
}

/// The planes of up to eight sheets, as a structure of arrays with one sheet in each SIMD lane.
#[derive(Clone, Debug, Default)]
#[repr(C, align(64))]
pub struct PlaneBatch {
    /// The coordinates, indexed by plane, then point or normal, then axis, then lane.
    planes: [[[[f64; LANES]; 3]; 2]; MAX_PLANES],
    counts: [f64; LANES],
    max_count: usize,
    len: usize,
}

impl PlaneBatch {
    #[inline]
    pub(super) fn len(&self) -> usize {
        self.len
    }

    /// Adds a sheet, for which there must be a lane left.
    #[inline]
    pub(super) fn push(&mut self, planes: impl Iterator<Item = Plane>) {
        let lane = self.len % LANES;
        let mut count = 0;
        for (plane, [points, normals]) in planes.zip(&mut self.planes) {
            for axis in 0..3 {
                points[axis][lane] = plane.point[axis];
                normals[axis][lane] = plane.normal[axis];
            }
            count += 1;
        }
        self.counts[lane] = f64::from(count);
        self.max_count = self.max_count.max(count as usize);
        self.len += 1;
    }

    /// For each lane, the square of the length of its normals' mean. That is 1 if they are all alike.
    #[inline]
    pub(super) fn agreements(&self) -> [f64; LANES] {
        let mut sums = [[0.0; LANES]; 3];
        for [_, normals] in &self.planes[..self.max_count] {
            let pairs = sums.as_flattened_mut().iter_mut().zip(normals.as_flattened());
            pairs.for_each(|(sum, part)| *sum += part);
        }
        std::array::from_fn(|lane| {
            DVec3::new(sums[0][lane], sums[1][lane], sums[2][lane]).length_squared()
                / self.counts[lane].powi(2)
        })
    }

    #[inline]
    pub(super) fn clear(&mut self) {
        self.planes[..self.max_count].fill(Default::default());
        self.counts = [0.0; LANES];
        self.max_count = 0;
        self.len = 0;
    }

    /// The planes of one lane, in `buffer`.
    #[inline]
    pub(super) fn sheet<'b>(
        &self,
        lane: usize,
        buffer: &'b mut [Plane; MAX_PLANES],
    ) -> &'b [Plane] {
        let own =
            |axes: &[[f64; LANES]; 3]| DVec3::new(axes[0][lane], axes[1][lane], axes[2][lane]);
        let sheet = &mut buffer[..self.counts[lane] as usize];
        for (plane, [points, normals]) in sheet.iter_mut().zip(&self.planes) {
            *plane = Plane { point: own(points), normal: own(normals) };
        }
        sheet
    }
}

impl<S: Simd> Planes for (S, &PlaneBatch) {
    type Real = f64x8<S>;

    #[inline(always)]
    fn counts(self) -> f64x8<S> {
        f64x8::load_array_ref(self.0, &self.1.counts)
    }

    #[inline(always)]
    fn max_count(self) -> usize {
        self.1.max_count
    }

    #[inline(always)]
    fn at(self, index: usize) -> [Vector3<f64x8<S>>; 2] {
        let [points, normals] = &self.1.planes[index];
        [load(self.0, points), load(self.0, normals)]
    }
}

#[inline(always)]
fn load<S: Simd>(simd: S, [x, y, z]: &[[f64; LANES]; 3]) -> Vector3<f64x8<S>> {
    let load = f64x8::load_array_ref;
    Vector3([load(simd, x), load(simd, y), load(simd, z)])
}
