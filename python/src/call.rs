//! Calling the library without the GIL, and passing on its warnings, its progress and Ctrl+C.

use std::cell::Cell;
use std::time::{Duration, Instant};

use budwood::backend::interruptible;
use parking_lot::Mutex;
use pyo3::prelude::*;

use crate::failure::Result;

/// Taking the GIL may have to wait for another thread, so it is done only this often.
const POLL_INTERVAL: Duration = Duration::from_millis(100);
/// A call shows its progress once it has taken this long.
const QUIET_TIME: Duration = Duration::from_secs(1);

/// The library warns from any thread, and Python only hears of it when a call ends.
static WARNINGS: Mutex<Vec<String>> = Mutex::new(Vec::new());

thread_local! {
    static WATCH: Cell<Option<Watch>> = const { Cell::new(None) };
}

/// The long call that this thread is in.
struct Watch {
    label: &'static str,
    started: Instant,
    polled: Instant,
    share: Option<f64>,
    bar: Option<Py<PyAny>>,
    /// What a signal's handler has raised.
    raised: Option<PyErr>,
}

struct Logger;

pub(crate) fn catch_warnings() {
    if log::set_logger(&Logger).is_ok() {
        log::set_max_level(log::LevelFilter::Warn);
    }
}

/// Does work that must run to its end, such as a save.
pub(crate) fn whole<T: Send>(py: Python<'_>, work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
    let result = py.detach(work);
    let warnings = std::mem::take(&mut *WARNINGS.lock());
    for warning in warnings {
        py.import("budwood.errors")?.call_method1("warn", (warning,))?;
    }
    result
}

/// Does work that shows its progress, and stops at Ctrl+C.
pub(crate) fn long<T: Send>(
    py: Python<'_>,
    label: &'static str,
    work: impl FnOnce() -> Result<T> + Send,
) -> Result<T> {
    let started = Instant::now();
    let watch = Watch { label, started, polled: started, share: None, bar: None, raised: None };
    let outer = WATCH.replace(Some(watch));
    let result = whole(py, || interruptible(should_stop, work));
    let Some(watch) = WATCH.replace(outer) else { return result };
    if let Some(bar) = watch.bar {
        bar.call_method0(py, "close")?;
    }
    watch.raised.map_or(result, |raised| Err(raised.into()))
}

/// Tells what share of this thread's [`long`] call is done.
pub(crate) fn report(share: f64) {
    WATCH.set(WATCH.take().map(|watch| Watch { share: Some(share), ..watch }));
    should_stop();
}

fn should_stop() -> bool {
    // It is out of its cell while Python runs, since a signal's handler may make a call of its own.
    let Some(mut watch) = WATCH.take() else { return false };
    if watch.raised.is_none() && watch.polled.elapsed() >= POLL_INTERVAL {
        watch.raised = Python::attach(|py| watch.poll(py)).err();
        watch.polled = Instant::now();
    }
    let is_stopped = watch.raised.is_some();
    WATCH.set(Some(watch));
    is_stopped
}

impl Watch {
    fn poll(&mut self, py: Python<'_>) -> PyResult<()> {
        py.check_signals()?;
        if self.bar.is_none() && self.started.elapsed() >= QUIET_TIME {
            self.bar =
                Some(py.import("budwood.progress")?.call_method1("Bar", (self.label,))?.unbind());
        }
        self.bar.iter().try_for_each(|bar| bar.call_method1(py, "show", (self.share,)).map(drop))
    }
}

impl log::Log for Logger {
    fn enabled(&self, metadata: &log::Metadata<'_>) -> bool {
        metadata.target().starts_with("budwood")
    }

    fn log(&self, record: &log::Record<'_>) {
        if self.enabled(record.metadata()) {
            WARNINGS.lock().push(record.args().to_string());
        }
    }

    fn flush(&self) {}
}
