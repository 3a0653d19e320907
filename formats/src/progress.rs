//! Telling the caller how far a long job has come.

use std::fmt;

/// Passes the share of a job that is done to the caller's function, if there is one.
#[derive(Default)]
pub(crate) struct Progress<'a> {
    observer: Option<Box<dyn FnMut(f64) + 'a>>,
    /// The work that is done, in the unit of the job's total.
    done: u64,
}

impl<'a> Progress<'a> {
    pub(crate) fn new(observer: impl FnMut(f64) + 'a) -> Self {
        Self { observer: Some(Box::new(observer)), done: 0 }
    }

    /// Records that `amount` more is done, of a job of `total`.
    pub(crate) fn advance(&mut self, amount: u64, total: u64) {
        self.done += amount;
        self.reach(self.done as f64 / total.max(1) as f64);
    }

    /// Records that this share of the job is done.
    pub(crate) fn reach(&mut self, share: f64) {
        if let Some(observer) = &mut self.observer {
            observer(share);
        }
    }
}

impl fmt::Debug for Progress<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Progress").field("done", &self.done).finish_non_exhaustive()
    }
}
