//! Waiting for the ground around a point.

use std::fmt;
use std::pin::Pin;
use std::sync::{Arc, Weak};
use std::task::{Context, Poll, Waker};

use budwood_octree::Region;
use parking_lot::Mutex;

use super::focus::Ball;
use crate::error::{Error, Result};

/// The answer to [`Streamer::when_ready`](super::Streamer::when_ready), to be polled or awaited on any
/// thread. Clones share it, and dropping them all ends the watch.
#[derive(Clone, Default)]
#[doc(alias = "Future")]
pub struct Ready(Arc<Mutex<ReadyState>>);

#[derive(Default)]
struct ReadyState {
    outcome: Option<Outcome>,
    wakers: Vec<Waker>,
}

#[derive(Clone)]
pub(super) enum Outcome {
    Built,
    Failed(Region, Arc<Error>),
    Cancelled,
}

impl Outcome {
    pub(super) fn result(self) -> Result<()> {
        match self {
            Self::Built => Ok(()),
            Self::Failed(region, cause) => Err(Error::Chunk { region, cause }),
            Self::Cancelled => Err(Error::Cancelled),
        }
    }
}

impl Ready {
    /// The result, once there is one.
    pub fn result(&self) -> Option<Result<()>> {
        self.0.lock().outcome.clone().map(Outcome::result)
    }

    /// Ends the wait with [`Error::Cancelled`], unless it has ended. So does dropping the streamer.
    pub fn cancel(&self) {
        self.settle(Outcome::Cancelled);
    }

    pub(super) fn watch(&self, ball: Ball) -> Watch {
        Watch { ball, state: Arc::downgrade(&self.0) }
    }

    fn settle(&self, outcome: Outcome) {
        let mut state = self.0.lock();
        state.outcome.get_or_insert(outcome);
        let wakers = std::mem::take(&mut state.wakers);
        drop(state);
        wakers.into_iter().for_each(Waker::wake);
    }
}

impl Future for Ready {
    type Output = Result<()>;

    fn poll(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Result<()>> {
        let mut state = self.0.lock();
        if let Some(outcome) = state.outcome.clone() {
            return Poll::Ready(outcome.result());
        }
        if !state.wakers.iter().any(|waker| waker.will_wake(context.waker())) {
            state.wakers.push(context.waker().clone());
        }
        Poll::Pending
    }
}

impl fmt::Debug for Ready {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Ready").field(&self.result()).finish()
    }
}

/// The streamer's end of a [`Ready`].
pub(super) struct Watch {
    ball: Ball,
    state: Weak<Mutex<ReadyState>>,
}

impl Watch {
    /// Settles it if `outcome` finds one, and tells whether anybody still waits.
    pub(super) fn update(&self, outcome: impl FnOnce(Ball) -> Option<Outcome>) -> bool {
        let waiting = self.state.upgrade().map(Ready).filter(|ready| ready.result().is_none());
        waiting
            .is_some_and(|ready| outcome(self.ball).map(|outcome| ready.settle(outcome)).is_none())
    }
}

impl Drop for Watch {
    fn drop(&mut self) {
        self.update(|_| Some(Outcome::Cancelled));
    }
}
