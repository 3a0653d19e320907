//! Placing the vertex of one sheet in one cell.

use glam::DVec3;

use super::quadric::{Plane, Quadric, SOFTNESS};

const MIDDLE: DVec3 = DVec3::splat(0.5);
/// Normals whose variance is below this leave the quadric just one direction to move in.
const FLAT: f64 = SOFTNESS / 10.0;
/// The softness at which only creases of about twenty degrees or more count.
const CREASES_ONLY: f64 = 0.025;
/// A fit is tight if the root of its mean squared distance to the planes is below this.
const TIGHT: f64 = 0.02;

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
}

/// The mean of the crossings, which gives *surface nets*: smooth, with every crease rounded off.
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
#[derive(Clone, Copy, Debug, Default)]
pub struct Qef {
    is_clamped: bool,
}

impl Qef {
    /// The solver whose vertices all stay in their cells, at the price of blunter corners.
    pub const CLAMPED: Self = Self { is_clamped: true };
}

impl Solver for Qef {
    #[inline]
    fn fit(&self, planes: &[Plane]) -> DVec3 {
        if planes.iter().all(|plane| plane.distance(MIDDLE) == 0.0) {
            return MIDDLE;
        }
        let (mean, count) = (Mean.fit(planes), planes.len() as f64);
        let normal = planes.iter().map(|plane| plane.normal).sum::<DVec3>() / count;
        if normal.length_squared() > 1.0 - FLAT {
            let height = planes.iter().map(|plane| plane.distance(mean)).sum::<f64>() / count;
            return (mean - normal * height).clamp(DVec3::ZERO, DVec3::ONE);
        }
        let quadric: Quadric = planes.iter().copied().map(Quadric::from).sum();
        let best = quadric.minimum_near(mean);
        if is_within(best, 0.0) {
            return best;
        }
        // On a gentle curve, planes meet far away by chance, and going there would fold the faces.
        let sharp = quadric.softened_minimum(mean, CREASES_ONLY);
        let is_tight = quadric.error(sharp) < TIGHT * TIGHT * count;
        if !self.is_clamped && is_tight && is_within(sharp, 1.0) {
            return sharp;
        }
        quadric.descend_in_cell(sharp.clamp(DVec3::ZERO, DVec3::ONE), mean)
    }
}

#[inline]
fn is_within(point: DVec3, margin: f64) -> bool {
    (point - MIDDLE).abs().max_element() <= 0.5 + margin
}
