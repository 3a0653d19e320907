//! A queue of jobs with two priorities, whose results come back in batches.

use std::collections::VecDeque;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Arc;

use parking_lot::{Condvar, Mutex};
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::error::{Error, Result};

type Job = Box<dyn FnOnce() + Send>;
type Queue = Mutex<VecDeque<(Priority, Job)>>;

/// The threads that mesh, if there are any. The caller can always [help](Workers::help).
pub(super) struct Workers {
    pool: Option<ThreadPool>,
    queue: Arc<Queue>,
}

/// Whether jobs go before those that are queued, or after.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Priority {
    Urgent,
    Background,
}

/// The results of some jobs, in no order. Dropping it cancels those that have not started.
pub(super) struct Batch<T> {
    jobs: usize,
    priority: Priority,
    results: Arc<Results<T>>,
}

struct Results<T> {
    done: Mutex<Vec<std::thread::Result<T>>>,
    has_grown: Condvar,
}

impl Workers {
    pub(super) fn new(threads: usize) -> Result<Self> {
        let builder = ThreadPoolBuilder::new().num_threads(threads);
        let builder = builder.thread_name(|number| format!("budwood-mesh-{number}"));
        let pool = (threads > 0).then(|| builder.build()).transpose();
        let pool = pool.map_err(|error| Error::NoWorkers(error.to_string()))?;
        Ok(Self { pool, queue: Arc::default() })
    }

    pub(super) fn has_threads(&self) -> bool {
        self.pool.is_some()
    }

    pub(super) fn start<T: Send + 'static>(
        &self,
        jobs: impl IntoIterator<Item = impl FnOnce() -> T + Send + 'static>,
        priority: Priority,
    ) -> Batch<T> {
        let results = Results { done: Mutex::new(Vec::new()), has_grown: Condvar::new() };
        let mut batch = Batch { jobs: 0, priority, results: Arc::new(results) };
        for job in jobs {
            batch.jobs += 1;
            let results = Arc::downgrade(&batch.results);
            let job: Job = Box::new(move || {
                let Some(results) = results.upgrade() else { return };
                let result = panic::catch_unwind(AssertUnwindSafe(job));
                results.done.lock().push(result);
                results.has_grown.notify_all();
            });
            match priority {
                Priority::Urgent => self.queue.lock().push_front((priority, job)),
                Priority::Background => self.queue.lock().push_back((priority, job)),
            }
            // Each task takes whichever job is first by the time that it runs.
            if let Some(pool) = &self.pool {
                let queue = self.queue.clone();
                pool.spawn(move || _ = run_first(&queue, Priority::Background));
            }
        }
        batch
    }

    /// Runs the first job on this thread, and tells whether there was one.
    pub(super) fn help(&self) -> bool {
        run_first(&self.queue, Priority::Background)
    }

    /// Returns once a batch is done, and until then works on jobs that are at least as urgent.
    pub(super) fn finish<T>(&self, batch: &Batch<T>) {
        while !batch.is_done() && run_first(&self.queue, batch.priority) {}
        let mut done = batch.results.done.lock();
        batch.results.has_grown.wait_while(&mut done, |done| done.len() < batch.jobs);
    }
}

impl<T> Batch<T> {
    pub(super) fn is_done(&self) -> bool {
        self.left() == 0
    }

    pub(super) fn left(&self) -> usize {
        self.jobs - self.results.done.lock().len()
    }

    /// The results so far. The panic of a job goes on here.
    pub(super) fn into_results(self) -> impl Iterator<Item = T> {
        let done = std::mem::take(&mut *self.results.done.lock());
        done.into_iter().map(|it| it.unwrap_or_else(|payload| panic::resume_unwind(payload)))
    }
}

/// Runs the first job unless it is less urgent than `lowest`, and tells whether it did.
fn run_first(queue: &Queue, lowest: Priority) -> bool {
    let mut jobs = queue.lock();
    let job = jobs.front().is_some_and(|it| it.0 <= lowest).then(|| jobs.pop_front()).flatten();
    drop(jobs);
    job.map(|(_, job)| job()).is_some()
}
