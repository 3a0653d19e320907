//! The explorer: a window on a world, to fly, walk, dig and build in.
//!
//! A [`Session`] is all that the user would hate to lose, and knows nothing of windows or Vulkan.
//! A [`screen`] shows it, and can be thrown away and made again at any time.

mod app;
mod benchmark;
mod blast;
mod eye;
mod hud;
mod input;
mod keys;
mod look;
mod outline;
mod pacer;
mod player;
mod prompt;
mod recovery;
mod saver;
mod screen;
mod session;
mod setup;
mod tools;

use std::panic::{self, AssertUnwindSafe};
use std::path::Path;

use winit::event_loop::EventLoop;

use self::app::{App, Interrupt};
pub(crate) use self::saver::SaveTarget;
pub(crate) use self::session::{Session, SessionInputs};
pub(crate) use self::setup::WindowSetup;
use crate::failure::{Failure, Result};
use crate::interrupt;

/// A connection to whatever shows windows here.
pub(crate) struct Display(EventLoop<Interrupt>);

impl Display {
    /// Fails where there is none.
    pub(crate) fn connect() -> Result<Self> {
        let advice = "there is no display to open a window on; `budwood render` needs none";
        let events = EventLoop::with_user_event().build();
        events.map(Self).map_err(|cause| {
            // winit puts the place in its own source before the reason.
            let cause = cause.to_string();
            Failure::new(format!("{advice} ({})", cause.rsplit(": ").next().unwrap_or(&cause)))
        })
    }

    /// Runs the explorer until the user quits. If anything else ends it, unsaved edits are saved.
    ///
    /// `source` is the file that the world was opened or imported from.
    pub(crate) fn explore(
        self,
        mut session: Session,
        setup: WindowSetup,
        source: Option<&Path>,
    ) -> Result {
        if setup.benchmark.is_none() {
            session.keep_recovery_copy(source);
        }
        let proxy = self.0.create_proxy();
        interrupt::divert(move || _ = proxy.send_event(Interrupt));
        let mut app = App::new(session, setup);
        let run = panic::catch_unwind(AssertUnwindSafe(|| self.0.run_app(&mut app)));
        let (session, outcome) = app.finish();
        let outcome = match run {
            Ok(run) => outcome.and(run.map_err(Failure::from)),
            Err(_) => Err(Failure::new("the explorer ran into a bug")),
        };
        session.close().and(outcome)
    }
}
