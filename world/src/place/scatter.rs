//! Jittered-grid sampling: points on the ground that any chunk can work out alone.

use glam::{DVec2, I64Vec2};

use crate::error::{Error, Result};
use crate::noise::random::{Random, hash};

/// A jittered grid over x and z, with one [`Candidate`] in each cell.
///
/// A candidate depends only on its cell, the seed and the salt. So a chunk finds its own and its
/// neighbours' with no shared state: widen the rectangle by the reach of what grows on them.
///
/// ```
/// use budwood_world::Scatter;
///
/// let trees = Scatter::new(16, 7)?.with_salt(1);
/// let standing = trees.candidates([0, 0], [160, 160]).filter_map(|mut candidate| {
///     candidate.random.chance(0.3).then_some(candidate.position)
/// });
/// assert!((20..40).contains(&standing.count()));
/// # Ok::<(), budwood_world::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Scatter {
    cell: i64,
    seed: u64,
    salt: u64,
    jitter: f64,
    alignment: i64,
}

/// One cell's point.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Candidate {
    /// Its x and z, which lie in its cell.
    pub position: I64Vec2,
    /// Its cell, which names it for good.
    pub cell: I64Vec2,
    /// Its own stream, for every decision about it. The position has been drawn already.
    pub random: Random,
}

impl Scatter {
    /// A grid whose cells are from 1 to 2^32 voxels wide, with no salt and a jitter of 0.4.
    pub fn new(cell: i64, seed: u64) -> Result<Self> {
        if !(1..=1 << 32).contains(&cell) {
            return Err(Error::InvalidScatter(format!(
                "the cell is {cell}, but must be from 1 to 2^32"
            )));
        }
        Ok(Self { cell, seed, salt: 0, jitter: 0.4, alignment: 1 })
    }

    /// Another grid with the same seed, so that trees and grass do not land on the same points.
    #[must_use]
    pub fn with_salt(self, salt: u64) -> Self {
        Self { salt, ..self }
    }

    /// How far a candidate may stray, as a share of its cell: from 0, a lattice, to 0.5, anywhere.
    pub fn with_jitter(self, jitter: f64) -> Result<Self> {
        if !(0.0..=0.5).contains(&jitter) {
            return Err(Error::InvalidScatter(format!(
                "the jitter is {jitter}, but must be from 0 to 0.5"
            )));
        }
        Ok(Self { jitter, ..self })
    }

    /// Rounds each position down to a multiple of `step`, which must be a power of two that divides the
    /// cell. On level ground, stamps of one model then share their subtrees up to that size, wherever
    /// they do not overlap.
    pub fn with_alignment(self, step: i64) -> Result<Self> {
        if step < 1 || step.count_ones() != 1 || self.cell % step != 0 {
            return Err(Error::InvalidScatter(format!(
                "the alignment is {step}, but must be a power of two that divides the cell of {}",
                self.cell
            )));
        }
        Ok(Self { alignment: step, ..self })
    }

    /// The candidate of every cell that overlaps a half-open rectangle, by z and then by x. Some lie
    /// outside the rectangle.
    pub fn candidates(
        &self,
        min: impl Into<I64Vec2>,
        max: impl Into<I64Vec2>,
    ) -> impl Iterator<Item = Candidate> {
        let min = min.into();
        let max = max.into();
        let this = *self;
        let cell_of = |place: I64Vec2| place.div_euclid(I64Vec2::splat(this.cell));
        let first = cell_of(min);
        let end = if min.cmplt(max).all() { cell_of(max - 1) + 1 } else { first };
        (first.y..end.y).flat_map(move |z| (first.x..end.x).map(move |x| this.candidate([x, z])))
    }

    /// The candidate of one cell.
    #[inline]
    pub fn candidate(&self, cell: impl Into<I64Vec2>) -> Candidate {
        let cell = cell.into();
        let side = I64Vec2::splat(self.cell);
        let mut random = Random::new(hash(hash(self.seed, self.salt as i64, 0), cell.x, cell.y));
        let stray = DVec2::new(random.unit(), random.unit()) * 2.0 - 1.0;
        let offset = ((0.5 + stray * self.jitter) * side.as_dvec2()).as_i64vec2().min(side - 1);
        let position = cell.saturating_mul(side).saturating_add(offset & -self.alignment);
        Candidate { position, cell, random }
    }
}
