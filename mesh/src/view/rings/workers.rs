//! A queue of jobs with two priorities, whose results come back in batches.

use std::collections::VecDeque;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Arc;

use parking_lot::{Condvar, Mutex};
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::error::{Error, Result};

type Job = Box<dyn FnOnce() + Send>;

/// The threads that mesh, if there are any. The caller can always [help](Workers::help).
pub(super) struct Workers {
    pool: Option<ThreadPool>,
    queue: Arc<Mutex<VecDeque<Job>>>,
}

/// Whether jobs go before those that are queued, or after.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Priority {
    Urgent,
    Background,
}

/// The results of some jobs, in no order. Dropping it cancels those that have not started.
pub(super) struct Batch<T> {
    jobs: usize,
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
        let mut batch = Batch { jobs: 0, results: Arc::new(results) };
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
                Priority::Urgent => self.queue.lock().push_front(job),
                Priority::Background => self.queue.lock().push_back(job),
            }
            // Each task takes whichever job is first by the time that it runs.
            if let Some(pool) = &self.pool {
                let queue = self.queue.clone();
                pool.spawn(move || _ = run_first(&queue));
            }
        }
        batch
    }

    /// Runs the first job on this thread, and tells whether there was one.
    pub(super) fn help(&self) -> bool {
        run_first(&self.queue)
    }

    /// Returns once a batch is done, and works on the queue until then.
    pub(super) fn finish<T>(&self, batch: &Batch<T>) {
        while !batch.is_done() && self.help() {}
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

fn run_first(queue: &Mutex<VecDeque<Job>>) -> bool {
    let job = queue.lock().pop_front();
    job.map(|job| job()).is_some()
}
