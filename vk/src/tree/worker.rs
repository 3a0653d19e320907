//! The planner's thread.

use std::{
    panic,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
        mpsc::{self, Receiver, Sender, TryRecvError},
    },
    thread::{self, JoinHandle},
};

use super::{
    entries::Outbox,
    message::{Job, Message, Pacing},
    planner::Planner,
};
use crate::error::{Error, Result};

/// The planner waits once so many messages are unread. That bounds the entries in the host's memory.
const MAX_UNREAD: usize = 8;

/// Does one job at a time. The fields are dropped in order, so the thread has nobody left to wait for.
pub(super) struct Worker {
    jobs: Sender<Job>,
    messages: Receiver<Message>,
    thread: Thread,
    posted: Option<PostedJob>,
}

struct Thread {
    handle: Option<JoinHandle<()>>,
    /// Asks a job in the background to stop early.
    interrupt: Arc<AtomicBool>,
}

/// The job that has yet to finish.
#[derive(Clone, Copy)]
struct PostedJob {
    has_requests: bool,
}

impl Worker {
    pub(super) fn spawn(budget: u64) -> Result<Self> {
        let (jobs, inbox) = mpsc::channel::<Job>();
        let (sender, messages) = mpsc::sync_channel(MAX_UNREAD);
        let interrupt = Arc::<AtomicBool>::default();
        let flag = Arc::clone(&interrupt);
        let work = move || {
            let for_arrays = sender.clone();
            let outbox: Outbox = Arc::new(move |array, change| {
                for_arrays.send(Message::Array(array, change)).map_err(|_| Error::DeviceLost)
            });
            let mut planner = Planner::new(&outbox, budget);
            for mut job in inbox {
                job.garbage = Box::new(());
                let interrupt = (job.pacing == Pacing::Background).then_some(&flag);
                let message = match planner.plan(job, interrupt) {
                    Err(_) if interrupt.is_some() => Message::Failed,
                    result => Message::Finished(result),
                };
                if sender.send(message).is_err() {
                    break;
                }
            }
        };
        let handle = thread::Builder::new().name("budwood planner".into()).spawn(work);
        let handle = handle.map_err(|cause| Error::OutOfMemory {
            need: format!("start the planner's thread ({cause})"),
        })?;
        Ok(Self {
            jobs,
            messages,
            thread: Thread { handle: Some(handle), interrupt },
            posted: None,
        })
    }

    pub(super) fn is_busy(&self) -> bool {
        self.posted.is_some()
    }

    pub(super) fn is_serving_requests(&self) -> bool {
        self.posted.is_some_and(|job| job.has_requests)
    }

    /// The planner must be idle.
    pub(super) fn post(&mut self, job: Job) {
        self.thread.interrupt.store(false, Ordering::Relaxed);
        self.posted = Some(PostedJob { has_requests: !job.requests.is_empty() });
        // If the thread has panicked, the next call for a message says so.
        _ = self.jobs.send(job);
    }

    pub(super) fn interrupt(&self) {
        self.thread.interrupt.store(true, Ordering::Relaxed);
    }

    /// Waits for the next message, unless the planner is idle.
    pub(super) fn receive(&mut self) -> Option<Message> {
        self.posted?;
        let message = self.messages.recv().unwrap_or_else(|_| self.thread.resume_panic());
        Some(self.note(message))
    }

    pub(super) fn try_receive(&mut self) -> Option<Message> {
        match self.messages.try_recv() {
            Ok(message) => Some(self.note(message)),
            Err(TryRecvError::Empty) => None,
            Err(TryRecvError::Disconnected) => self.thread.resume_panic(),
        }
    }

    fn note(&mut self, message: Message) -> Message {
        if matches!(message, Message::Finished(_) | Message::Failed) {
            self.posted = None;
        }
        message
    }
}

impl Thread {
    fn resume_panic(&mut self) -> ! {
        let cause = self.handle.take().and_then(|handle| handle.join().err());
        panic::resume_unwind(cause.unwrap_or_else(|| Box::new("the planner has panicked")))
    }
}

impl Drop for Thread {
    /// The planner keeps a snapshot, and with it a file, which a program may want to replace next.
    fn drop(&mut self) {
        self.interrupt.store(true, Ordering::Relaxed);
        drop(self.handle.take().map(JoinHandle::join));
    }
}
