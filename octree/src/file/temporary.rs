//! Temporary files that an interrupted process still removes.
//!
//! A signal ends a process without running destructors. So each value whose destructor removes a
//! temporary file is kept in one table, which [`remove_temporary_files`] empties on the way out.

use std::any::Any;
use std::collections::BTreeMap;
use std::marker::PhantomData;
use std::sync::atomic::{AtomicU64, Ordering};

use parking_lot::{Mutex, RwLock};

/// The values of all live [`Temporary`]s, in the order of their creation.
static OWNERS: Mutex<BTreeMap<u64, Box<dyn Any + Send>>> = Mutex::new(BTreeMap::new());
/// Held shared by the steps that create, rename or remove temporary files. It is locked
/// exclusively, and never released, when the process shuts down.
static SHUTDOWN: RwLock<()> = RwLock::new(());

/// Owns a value whose destructor removes a temporary file or folder.
///
/// Create the file and its `Temporary` in one [`uninterrupted`] step, and likewise take the value
/// back and give the file its name.
#[derive(Debug)]
pub struct Temporary<T> {
    key: u64,
    owner: PhantomData<T>,
}

impl<T: Send + 'static> Temporary<T> {
    /// Keeps `owner` until this is dropped, or the process is interrupted.
    pub fn new(owner: T) -> Self {
        static KEYS: AtomicU64 = AtomicU64::new(0);
        let key = KEYS.fetch_add(1, Ordering::Relaxed);
        OWNERS.lock().insert(key, Box::new(owner));
        Self { key, owner: PhantomData }
    }

    /// Gives the value back.
    pub fn into_inner(self) -> T {
        let owner = uninterrupted(|| OWNERS.lock().remove(&self.key));
        *owner.and_then(|owner| owner.downcast().ok()).expect("shutdown waits for this step")
    }
}

impl<T> Drop for Temporary<T> {
    fn drop(&mut self) {
        uninterrupted(|| {
            // The value is bound first, so that the table is not locked while the file is removed.
            let owner = OWNERS.lock().remove(&self.key);
            drop(owner);
        });
    }
}

/// Runs a short step that [`remove_temporary_files`] waits for. Steps may nest.
pub fn uninterrupted<R>(step: impl FnOnce() -> R) -> R {
    let _open = SHUTDOWN.read_recursive();
    step()
}

/// Removes every temporary file, for a process that is about to end. It is not safe in a signal
/// handler: call it from a thread.
///
/// Any thread that then tries to create or publish a temporary file waits for ever.
pub fn remove_temporary_files() {
    std::mem::forget(SHUTDOWN.write());
    let owners = std::mem::take(&mut *OWNERS.lock());
    // The newest goes first, since it may lie in an older one's folder.
    owners.into_values().rev().for_each(drop);
}
