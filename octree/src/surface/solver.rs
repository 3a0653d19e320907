//! Placing the vertex of one sheet in one cell: by minimising the QEF, or at the mean as in surface
//! nets (Gibson, "Constrained Elastic Surface Nets", 1998).

use fearless_simd::dispatch;
use glam::{DVec3, Vec3};

use super::batch::{LANES, MAX_PLANES, PlaneBatch, Planes};
use super::lanes::{Real, Vector3};
use super::quadric::{Plane, Quadric, SOFTNESS};
use crate::simd;

/// Normals whose variance is below this leave the quadric just one direction to move in.
pub(super) const FLAT_VARIANCE: f64 = SOFTNESS / 10.0;
/// The softness at which only creases of about twenty degrees or more count.
const CREASE_SOFTNESS: f64 = 0.025;
/// A fit is tight if the root of its mean squared distance to the planes is below this.
const TIGHT_ERROR: f64 = 0.02;
/// Vertices are multiples of one over this, so that an `f32` holds them exactly in any patch.
const PRECISION: f64 = 4096.0;

/// Decides where vertices lie.
///
/// ```
/// use budwood_octree::{Plane, Solver, glam::DVec3};
///
/// /// Makes blocks of everything.
/// struct Middle;
///
/// impl Solver for Middle {
///     fn fit(&self, _: &[Plane]) -> DVec3 {
///         DVec3::splat(0.5)
///     }
/// }
/// ```
pub trait Solver: Sync {
    /// The vertex for the 3 to 12 crossings of one sheet, in a cell that runs from 0 to 1 on each
    /// axis.
    ///
    /// It must be a pure function, or neighbouring patches will not meet. The result is clamped to
    /// between -1 and 2 and rounded to 1/4096; if it is not a number, the cell's middle is taken.
    fn fit(&self, planes: &[Plane]) -> DVec3;

    /// What `fit` gives for each sheet of a batch. Leave it as provided: it exists so that [`Qef`] can
    /// use SIMD, and its argument belongs to the unstable [`backend`](crate::backend).
    fn fit_batch(&self, batch: &PlaneBatch) -> [DVec3; LANES] {
        let mut vertices = [DVec3::ZERO; LANES];
        let mut buffer = [Plane::default(); MAX_PLANES];
        for (lane, vertex) in vertices.iter_mut().enumerate().take(batch.len()) {
            *vertex = self.fit(batch.sheet(lane, &mut buffer));
        }
        vertices
    }
}

/// Clamps and rounds a solver's answer, and makes it relative to the lowest corner of the cell's
/// voxel.
#[inline]
pub(super) fn quantize(vertex: DVec3) -> Vec3 {
    if vertex.is_nan() {
        return Vec3::ONE;
    }
    // Truncating rounds down here, since the sum is positive, and is quicker than rounding.
    let steps = (vertex + 1.0).clamp(DVec3::ZERO, DVec3::splat(3.0)) * PRECISION + 0.5;
    steps.as_ivec3().as_vec3() / PRECISION as f32 - 0.5
}

/// The mean of the crossings, which gives *surface nets*: smooth, with every crease rounded off.
#[doc(alias = "surface nets")]
#[derive(Clone, Copy, Debug, Default)]
pub struct Mean;

impl Solver for Mean {
    #[inline]
    fn fit(&self, planes: &[Plane]) -> DVec3 {
        planes.iter().map(|plane| plane.point).sum::<DVec3>() / planes.len() as f64
    }
}

/// The point of least quadratic error, ties going to the crossings' mean. It keeps creases and
/// corners sharp, and gives blocks their exact faces.
///
/// The tip of a corner often lies in a cell that has no ground at any of its eight voxels. So by
/// default a vertex may leave its own cell by up to one voxel, if the planes meet there tightly.
#[doc(alias = "dual contouring")]
#[derive(Clone, Copy, Debug, Default)]
pub struct Qef {
    is_clamped: bool,
}

impl Qef {
    /// The solver whose vertices all stay in their cells, at the price of blunter corners.
    pub const CLAMPED: Self = Self { is_clamped: true };

    /// Tries ever dearer answers: a block's corner, a flat sheet, the QEF's minimum, a sharp
    /// feature, and descent inside the cell. Each lane takes the first that suits it, and the work
    /// ends once all have one.
    #[inline(always)]
    fn solve<T: Real>(self, planes: impl Planes<Real = T>) -> Vector3<T> {
        let count = planes.counts();
        let zero = count.constant(0.0);
        let middle = Vector3::splat(count.constant(0.5));
        let mut mean = Vector3::splat(zero);
        let mut facing = Vector3::splat(zero);
        let mut is_block = zero.is_zero();
        for index in 0..planes.max_count() {
            let [point, normal] = planes.at(index);
            mean = mean + point;
            facing = facing + normal;
            is_block = is_block & normal.dot(middle - point).is_zero();
        }
        if T::all(is_block) {
            return middle;
        }

        let mean = mean / count;
        let facing = facing / count;
        let mut height = zero;
        for index in 0..planes.max_count() {
            let [point, normal] = planes.at(index);
            height = height + normal.dot(mean - point);
        }
        let vertex = (mean - facing * (height / count)).saturated().unless(is_block, middle);
        let is_done = is_block | count.constant(1.0 - FLAT_VARIANCE).is_below(facing.dot(facing));
        if T::all(is_done) {
            return vertex;
        }

        let mut quadric = Quadric::of_plane(Vector3::splat(zero), Vector3::splat(zero));
        for index in 0..planes.max_count() {
            let [point, normal] = planes.at(index);
            quadric = quadric + Quadric::of_plane(point, normal);
        }
        let best = quadric.minimum_near(mean);
        let vertex = best.unless(is_done, vertex);
        let is_done = is_done | is_within(best, 0.0);
        if T::all(is_done) {
            return vertex;
        }

        // On a gentle curve, planes meet far away by chance, and going there would fold the faces.
        let sharp = quadric.softened_minimum(mean, CREASE_SOFTNESS);
        let vertex = sharp.unless(is_done, vertex);
        let mut is_done = is_done;
        if !self.is_clamped {
            let is_tight = quadric.error(sharp).is_below(count * (TIGHT_ERROR * TIGHT_ERROR));
            is_done = is_done | is_tight & is_within(sharp, 1.0);
        }
        if T::all(is_done) {
            return vertex;
        }
        quadric.descend_in_cell(sharp.saturated(), mean).unless(is_done, vertex)
    }
}

impl Solver for Qef {
    #[inline]
    fn fit(&self, planes: &[Plane]) -> DVec3 {
        self.solve(planes).into()
    }

    fn fit_batch(&self, batch: &PlaneBatch) -> [DVec3; LANES] {
        let [x, y, z] = dispatch!(simd::level(), simd => {
            let [x, y, z] = self.solve((simd, batch)).0;
            [*x, *y, *z]
        });
        std::array::from_fn(|lane| DVec3::new(x[lane], y[lane], z[lane]))
    }
}

/// The lanes in which a point is no farther than `margin` outside the cell.
#[inline(always)]
fn is_within<T: Real>(point: Vector3<T>, margin: f64) -> T::Mask {
    let [x, y, z] = point.0;
    let low = x.constant(-margin);
    let high = x.constant(1.0 + margin);
    let is_low = x.is_below(low) | y.is_below(low) | z.is_below(low);
    !(is_low | high.is_below(x) | high.is_below(y) | high.is_below(z))
}

#[cfg(test)]
mod tests {
    use rand::rngs::SmallRng;
    use rand::{Rng, SeedableRng};

    use super::*;
    use crate::simd::tests::with_each_level;

    /// Planes that pass near one point, in or out of the cell; from level with each other to any way at all.
    fn sheet(random: &mut SmallRng) -> Vec<Plane> {
        let count = random.random_range(3..=MAX_PLANES);
        let kind = random.random_range(0..6);
        let mut any = || DVec3::from_array(random.random()) * 2.0 - 1.0;
        let facing = any();
        let tip = any() + 0.5;
        let plane = |index: usize| match [0.0, 0.001, 0.1, 1.0, 9.0, 9.0][kind] {
            0.0 => Plane { point: DVec3::splat(0.5), normal: DVec3::AXES[index % 3] },
            spread => {
                let point = any().abs();
                let normal = (facing + any() * spread).normalize();
                let shift = if kind == 5 { normal.dot(tip - point) } else { 0.0 };
                Plane { point: point + normal * shift, normal }
            }
        };
        (0..count).map(plane).collect()
    }

    #[test]
    fn a_batch_has_the_bits_of_single_fits_with_every_instruction_set() {
        with_each_level(|| {
            let random = &mut SmallRng::seed_from_u64(1);
            let mut batch = PlaneBatch::default();
            let mut on_walls = 0;
            let mut outside = 0;
            for round in 0..2000 {
                let sheets = Vec::from_iter((0..=round % LANES).map(|_| sheet(random)));
                batch.clear();
                sheets.iter().for_each(|sheet| batch.push(sheet.iter().copied()));
                for solver in [&Qef::default() as &dyn Solver, &Qef::CLAMPED, &Mean] {
                    for (sheet, vertex) in sheets.iter().zip(solver.fit_batch(&batch)) {
                        assert_eq!(vertex, solver.fit(sheet));
                        let reach = (vertex - 0.5).abs().max_element();
                        on_walls += usize::from(reach == 0.5);
                        outside += usize::from(reach > 0.5);
                    }
                }
            }
            assert!(on_walls > 500 && outside > 500, "{on_walls}, {outside}");
        });
    }
}
