//! Ctrl+C, and the other signals that ask the process to end.
//!
//! The process removes its temporary files, and then ends as the signal would have ended it.

use std::sync::OnceLock;

use budwood::octree::backend::remove_temporary_files;

use crate::failure::Result;

/// What takes the signals in place of that.
static HANDLER: OnceLock<Box<dyn Fn() + Send + Sync>> = OnceLock::new();

/// Has `handler` called for each signal from now on. The process must then end by itself.
pub(crate) fn divert(handler: impl Fn() + Send + Sync + 'static) {
    assert!(HANDLER.set(Box::new(handler)).is_ok(), "signals are diverted only once");
}

/// `end` does not return.
fn handle(end: impl FnOnce()) {
    match HANDLER.get() {
        Some(handler) => handler(),
        None => {
            remove_temporary_files();
            end();
        }
    }
}

/// Starts the thread that waits for signals.
#[cfg(unix)]
pub(crate) fn watch() -> Result {
    use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};
    use signal_hook::iterator::Signals;
    use signal_hook::low_level::emulate_default_handler;

    // `nohup`, and a script's background jobs, count on an ignored signal staying ignored.
    let wanted = [SIGINT, SIGTERM, SIGHUP].into_iter().filter(|&signal| !is_ignored(signal));
    let mut signals = Signals::new(wanted)?;
    std::thread::Builder::new().name("budwood signals".into()).spawn(move || {
        for signal in signals.forever() {
            // A shell stops its loop only for a child that the signal itself has ended.
            handle(|| _ = emulate_default_handler(signal));
        }
    })?;
    Ok(())
}

#[cfg(unix)]
#[allow(unsafe_code)]
fn is_ignored(signal: libc::c_int) -> bool {
    // SAFETY: all zeros is a valid `sigaction`, and with a null new action the call only fills it in.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &mut action) == 0
            && action.sa_sigaction == libc::SIG_IGN
    }
}

/// Starts the thread that waits for signals.
#[cfg(windows)]
pub(crate) fn watch() -> Result {
    /// What Windows itself gives a process that Ctrl+C ends.
    const STATUS_CONTROL_C_EXIT: i32 = 0xC000_013A_u32 as i32;
    Ok(ctrlc::set_handler(|| handle(|| std::process::exit(STATUS_CONTROL_C_EXIT)))?)
}
