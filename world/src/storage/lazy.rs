//! Values that are read from the world file when they are first needed, which can fail.

use std::fmt;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};

use crate::error::Result;

type Loader<T> = Box<dyn Fn() -> Result<T> + Send + Sync>;

/// A value that is loaded at its first use.
pub(crate) struct Lazy<T> {
    value: OnceLock<T>,
    load: Option<Loader<T>>,
    has_failed: AtomicBool,
}

impl<T> Lazy<T> {
    pub(crate) fn new(load: impl Fn() -> Result<T> + Send + Sync + 'static) -> Self {
        Self { value: OnceLock::new(), load: Some(Box::new(load)), has_failed: false.into() }
    }

    pub(crate) fn ready(value: T) -> Self {
        Self { value: value.into(), load: None, has_failed: false.into() }
    }

    pub(crate) fn get(&self) -> Result<&T> {
        try_init(&self.value, || self.load.as_ref().expect("it is either ready or has a loader")())
    }

    /// For a caller who cannot fail, and may be in a hot loop: a failure is logged and tried once.
    #[inline]
    pub(crate) fn readable(&self) -> Option<&T> {
        self.value.get().or_else(|| self.load_or_log())
    }

    #[cold]
    fn load_or_log(&self) -> Option<&T> {
        if self.has_failed.load(Ordering::Relaxed) {
            return None;
        }
        let value = or_log(self.get().map(Some));
        self.has_failed.store(value.is_none(), Ordering::Relaxed);
        value
    }
}

impl<T: fmt::Debug> fmt::Debug for Lazy<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.value.fmt(f)
    }
}

/// Like `OnceLock::get_or_try_init`, which is not stable. It holds no lock while `load` runs, since
/// that may wait for the thread pool.
pub(crate) fn try_init<T>(cell: &OnceLock<T>, load: impl FnOnce() -> Result<T>) -> Result<&T> {
    match cell.get() {
        Some(value) => Ok(value),
        None => load().map(|value| cell.get_or_init(|| value)),
    }
}

/// What was read, for a caller who has no way to report damage but the log.
pub(crate) fn or_log<T: Default>(read: Result<T>) -> T {
    read.unwrap_or_else(|error| {
        log::error!("part of the world cannot be read: {error}");
        T::default()
    })
}
