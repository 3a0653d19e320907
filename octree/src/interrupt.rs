//! Stopping a long call from outside, as an interpreter must at Ctrl+C.

use std::cell::Cell;

use crate::error::{Error, Result};

thread_local! {
    static SHOULD_STOP: Cell<Option<fn() -> bool>> = const { Cell::new(None) };
}

/// Puts back the outer test, even after a panic.
struct Restore(Option<fn() -> bool>);

/// Does `work`, in which large edits, generation, meshing and drawing call `should_stop` between their batches, on
/// this thread. If that gives true they fail with [`Error::Interrupted`], and like any failure that changes nothing.
pub fn interruptible<T>(should_stop: fn() -> bool, work: impl FnOnce() -> T) -> T {
    let _restore = Restore(SHOULD_STOP.replace(Some(should_stop)));
    work()
}

/// Fails if this thread's [`interruptible`] work is to stop.
pub fn check_interrupt() -> Result<()> {
    if SHOULD_STOP.get().is_some_and(|should_stop| should_stop()) {
        Err(Error::Interrupted)
    } else {
        Ok(())
    }
}

impl Drop for Restore {
    fn drop(&mut self) {
        SHOULD_STOP.set(self.0);
    }
}
