//! Sparse homogeneous equations in whole numbers, solved by Gaussian elimination.
//!
//! The shortest equation goes first, which keeps the others short. Arithmetic wraps: a solution
//! modulo 2^64 is as good as a true one, since winding numbers are only added and compared with zero.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// Elimination may touch each term this many times. Any unknowns that are left then become zero.
const MAX_WORK_PER_TERM: usize = 256;

/// An unknown, and its coefficient.
pub(super) type Term = (u32, i64);

pub(super) struct Equations {
    /// Each says that its terms sum to zero. They are in order of unknown.
    rows: Vec<Vec<Term>>,
    /// For each unknown, the rows that have it, and some that once did.
    uses: Vec<Vec<u32>>,
    /// Each unknown that has been eliminated, with the terms whose sum it is.
    solved: Vec<(u32, Vec<Term>)>,
    is_free: Vec<bool>,
}

impl Equations {
    pub(super) fn new(unknowns: usize, mut rows: Vec<Vec<Term>>) -> Self {
        rows.sort_unstable();
        rows.dedup();
        let mut uses = vec![Vec::new(); unknowns];
        for (row, nth) in rows.iter().zip(0..) {
            row.iter().for_each(|&(unknown, _)| uses[unknown as usize].push(nth));
        }
        Self { rows, uses, solved: Vec::new(), is_free: vec![true; unknowns] }
    }

    /// Adds an equation, whose terms must be free and in order of unknown.
    pub(super) fn push(&mut self, row: Vec<Term>) {
        let nth = self.rows.len() as u32;
        row.iter().for_each(|&(unknown, _)| self.uses[unknown as usize].push(nth));
        self.rows.push(row);
    }

    /// The equations that are left.
    pub(super) fn rows(&self) -> impl Iterator<Item = &[Term]> {
        self.rows.iter().filter(|row| !row.is_empty()).map(Vec::as_slice)
    }

    /// Drops the equations whose first unknown is settled in some other way.
    pub(super) fn forget(&mut self, is_settled: impl Fn(u32) -> bool) {
        for row in &mut self.rows {
            if row.first().is_some_and(|&(unknown, _)| is_settled(unknown)) {
                row.clear();
            }
        }
    }

    /// Whether an unknown can still have any value.
    pub(super) fn is_free(&self, unknown: u32) -> bool {
        self.is_free[unknown as usize]
    }

    /// Eliminates an unknown with each equation that has, or comes to have, at most `longest` terms.
    pub(super) fn eliminate(&mut self, longest: usize) {
        let mut budget = MAX_WORK_PER_TERM * self.rows().map(<[Term]>::len).sum::<usize>();
        let lengths = self.rows.iter().zip(0_u32..).map(|(row, nth)| Reverse((row.len(), nth)));
        let mut waiting = BinaryHeap::from_iter(lengths);
        while let Some(Reverse((length, nth))) = waiting.pop().filter(|next| next.0.0 <= longest) {
            let row = &self.rows[nth as usize];
            if length == 0 || length != row.len() {
                continue;
            }
            let units = row.iter().filter(|term| term.1.unsigned_abs() == 1 && budget > 0);
            let pivot = units.min_by_key(|term| self.uses[term.0 as usize].len());
            let (unknown, sum) = match pivot {
                Some(&(pivot, sign)) => {
                    let others = row.iter().filter(|term| term.0 != pivot);
                    (
                        pivot,
                        others
                            .map(|&(other, factor)| (other, factor.wrapping_mul(-sign)))
                            .collect(),
                    )
                }
                // Zero satisfies any equation, at the cost of some solutions.
                None => (row[0].0, Vec::new()),
            };
            for user in std::mem::take(&mut self.uses[unknown as usize]) {
                if self.substitute(user, unknown, &sum) {
                    let length = self.rows[user as usize].len();
                    budget = budget.saturating_sub(length + sum.len());
                    waiting.push(Reverse((length, user)));
                }
            }
            self.is_free[unknown as usize] = false;
            self.solved.push((unknown, sum));
        }
    }

    /// Sets the unknowns that are not free, from the values of those that are.
    pub(super) fn complete(&self, values: &mut [i64]) {
        for (unknown, sum) in self.solved.iter().rev() {
            let products =
                sum.iter().map(|&(other, factor)| factor.wrapping_mul(values[other as usize]));
            values[*unknown as usize] = products.fold(0, i64::wrapping_add);
        }
    }

    /// Turns a measure of each unknown into that of the solution in which one free unknown is 1 and
    /// the other free ones are 0.
    pub(super) fn gather(&self, measures: &mut [f64]) {
        for (unknown, sum) in &self.solved {
            let own = measures[*unknown as usize];
            sum.iter().for_each(|&(other, factor)| measures[other as usize] += factor as f64 * own);
        }
    }

    /// Puts `sum` in place of an unknown in a row, and tells whether it was there.
    fn substitute(&mut self, nth: u32, unknown: u32, sum: &[Term]) -> bool {
        let row = &mut self.rows[nth as usize];
        let Ok(place) = row.binary_search_by_key(&unknown, |term| term.0) else { return false };
        let (_, scale) = row.remove(place);
        for &(other, factor) in sum {
            let factor = factor.wrapping_mul(scale);
            match row.binary_search_by_key(&other, |term| term.0) {
                Ok(place) => row[place].1 = row[place].1.wrapping_add(factor),
                Err(place) => {
                    row.insert(place, (other, factor));
                    self.uses[other as usize].push(nth);
                }
            }
        }
        row.retain(|term| term.1 != 0);
        true
    }
}
