//! The window: its events, and when it draws a frame.

use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use budwood::formats::save_picture;
use budwood::glam::{DVec2, UVec2};
use winit::application::ApplicationHandler;
use winit::dpi::PhysicalSize;
use winit::event::{DeviceEvent, DeviceId, KeyEvent, WindowEvent};
use winit::event_loop::{ActiveEventLoop, ControlFlow};
use winit::keyboard::{Key, NamedKey};
use winit::window::{Fullscreen, Window, WindowId};

use super::benchmark::Benchmark;
use super::hud::StatsPanel;
use super::input::Input;
use super::keys::{Action, Panel};
use super::pacer::Pacer;
use super::player::Mode;
use super::saver::free_name;
use super::screen::{Screen, ScreenError, ScreenFactory};
use super::session::{Session, rounded};
use super::setup::WindowSetup;
use crate::failure::{Failure, Result};
use crate::source::ImportFlags;
use crate::terminal;

/// With nothing new to show, a frame comes this often, for the statistics and the notices.
const IDLE_PERIOD: Duration = Duration::from_millis(500);
/// Between frames, chunks and saves are polled this often.
const POLL_PERIOD: Duration = Duration::from_millis(5);
/// A longer frame moves the player no farther than one of this length.
const MAX_TIME_STEP: Duration = Duration::from_millis(200);

/// The process has been asked to end, as by Ctrl+C in its terminal.
pub(super) struct Interrupt;

pub(super) struct App {
    session: Session,
    setup: WindowSetup,
    window: Option<Arc<Window>>,
    screen: Option<Screen>,
    screen_factory: ScreenFactory,
    input: Input,
    pacer: Pacer,
    stats: StatsPanel,
    benchmark: Option<Benchmark>,
    title: String,
    /// When the last frame began, if the next follows straight on it.
    last_frame: Option<Instant>,
    next_frame: Instant,
    failure: Option<Failure>,
}

impl App {
    pub(super) fn new(session: Session, setup: WindowSetup) -> Self {
        Self {
            session,
            setup,
            window: None,
            screen: None,
            screen_factory: ScreenFactory::new(setup),
            input: Input::default(),
            pacer: Pacer::new(),
            stats: StatsPanel::default(),
            benchmark: setup.benchmark.map(Benchmark::new),
            title: String::new(),
            last_frame: None,
            next_frame: Instant::now(),
            failure: None,
        }
    }

    /// The session, and how the window ended. The screen goes first, and quietly.
    pub(super) fn finish(self) -> (Session, Result) {
        (self.session, self.failure.map_or(Ok(()), Err))
    }

    fn open(&mut self, events: &ActiveEventLoop) -> Result {
        let size = PhysicalSize::new(self.setup.size.x, self.setup.size.y);
        let attributes = Window::default_attributes().with_title("Budwood").with_inner_size(size);
        let window = self.window.insert(Arc::new(events.create_window(attributes)?));
        self.screen = Some(self.screen_factory.open(window)?);
        Ok(())
    }

    fn handle(&mut self, window: &Arc<Window>, event: WindowEvent) -> Result {
        if event == WindowEvent::RedrawRequested {
            return self.frame(window);
        }
        self.next_frame = Instant::now();
        // A prompt has the keyboard to itself, and a captured mouse is not the HUD's.
        let is_key = matches!(event, WindowEvent::KeyboardInput { .. });
        let is_pointer = matches!(
            event,
            WindowEvent::MouseInput { .. }
                | WindowEvent::MouseWheel { .. }
                | WindowEvent::CursorMoved { .. }
        );
        let is_kept = (is_key && self.session.prompt.is_some())
            || ((is_key || is_pointer) && self.input.is_captured());
        let hud = self.screen.as_mut().and_then(Screen::hud).filter(|_| !is_kept);
        let is_taken = hud.is_some_and(|hud| hud.takes(window, &event));
        let is_free = !is_taken && self.session.prompt.is_none();
        let mut action = None;
        match event {
            WindowEvent::CloseRequested => action = Some(Action::Quit),
            WindowEvent::Destroyed => self.session.has_quit = true,
            WindowEvent::Focused(false) => {
                self.input.release_all();
                self.input.capture(window, false);
            }
            WindowEvent::ModifiersChanged(modifiers) => self.input.modifiers = modifiers.state(),
            WindowEvent::KeyboardInput { event, is_synthetic: false, .. }
                if !(is_taken && event.state.is_pressed()) =>
            {
                action = self.key(window, &event);
            }
            WindowEvent::MouseInput { state, .. } if !state.is_pressed() => self.input.release(),
            WindowEvent::MouseInput { button, .. } if is_free => {
                action = self.input.press(window, button, self.is_orbiting())
            }
            WindowEvent::MouseWheel { delta, .. } if is_free => self.input.scroll(delta),
            WindowEvent::CursorMoved { position, .. } => {
                self.input.point_at(Some(DVec2::new(position.x, position.y)))
            }
            WindowEvent::CursorLeft { .. } => self.input.point_at(None),
            WindowEvent::DroppedFile(file) => {
                let model = ImportFlags::default()
                    .model(&file)
                    .map(|model| self.session.tools.add_model(model));
                self.session.report(model);
            }
            _ => {}
        }
        action.map_or(Ok(()), |action| self.perform(window, action))
    }

    fn key(&mut self, window: &Window, event: &KeyEvent) -> Option<Action> {
        match &mut self.session.prompt {
            Some(prompt) if event.state.is_pressed() => {
                let answer = prompt.key(&event.logical_key, event.text.as_deref())?;
                self.session.answer(answer);
            }
            None if event.logical_key == Key::Named(NamedKey::Escape) => {
                self.input.capture(window, false)
            }
            _ => return self.input.key(event),
        }
        None
    }

    fn perform(&mut self, window: &Arc<Window>, action: Action) -> Result {
        self.point(window);
        self.session.perform(action);
        match action {
            Action::Screenshot => return self.screenshot(window),
            Action::Fullscreen => window.set_fullscreen(
                window.fullscreen().is_none().then_some(Fullscreen::Borderless(None)),
            ),
            Action::Toggle(panel) if panel != Panel::Help && self.session.side.is_some() => {
                self.input.capture(window, false);
            }
            _ => {}
        }
        if self.session.prompt.is_some() {
            self.input.release_all();
        }
        if self.session.prompt.is_some() || self.is_orbiting() {
            self.input.capture(window, false);
        }
        Ok(())
    }

    /// Aims tools at the pointer in an orbit, and else at the middle.
    fn point(&mut self, window: &Window) {
        let size = size_of(window).max(UVec2::ONE).as_dvec2();
        let pointer = self.input.pointer().filter(|_| self.is_orbiting());
        self.session.pointer = pointer.map_or(DVec2::ZERO, |at| (at - size / 2.0) / size.y);
    }

    fn is_orbiting(&self) -> bool {
        matches!(self.session.player.mode, Mode::Orbit(_))
    }

    fn frame(&mut self, window: &Arc<Window>) -> Result {
        let start = Instant::now();
        let size = size_of(window);
        let period = self.last_frame.take().map(|last| start - last);
        self.next_frame = start + IDLE_PERIOD;
        if size.min_element() == 0 || window.is_minimized() == Some(true) {
            return Ok(());
        }
        let seconds = period.unwrap_or(POLL_PERIOD).min(MAX_TIME_STEP).as_secs_f64();
        let controls = match &self.benchmark {
            Some(benchmark) => benchmark.controls(&self.session, seconds)?,
            None => self.input.controls(seconds),
        };
        self.session.advance(controls, seconds);
        self.point(window);
        self.input.repeat().into_iter().for_each(|action| self.session.perform(action));
        let is_awaiting = self.session.poll()?;

        let Some(screen) = &mut self.screen else { return Ok(()) };
        #[cfg(feature = "shaderc")]
        if let Screen::Gpu(screen) = screen {
            let reloaded = screen.reload_shaders();
            // The picture starts again, as after an edit.
            self.session.edits += u64::from(matches!(reloaded, Ok(true)));
            self.session.report(reloaded.map_err(Failure::from));
        }
        let is_animating = match screen.hud() {
            Some(hud) => hud.update(window, &mut self.session, &self.stats)?,
            None => false,
        };
        let plan = self.pacer.plan(&self.session, size)?;
        window.pre_present_notify();
        let cost = match screen.show(size, &plan, &self.session) {
            Ok(Some(cost)) => cost,
            Ok(None) => {
                self.next_frame = start + 10 * POLL_PERIOD;
                return Ok(());
            }
            Err(fault) => return self.recover(window, fault),
        };
        self.screen_factory.count_good_frame();
        self.pacer.record(cost);
        // A frame at rest may trace only a slice of the picture.
        let is_whole = cost.rays >= plan.options.size.element_product().into();
        cost.brightness
            .filter(|_| is_whole)
            .into_iter()
            .for_each(|it| self.session.look.eye.see(it));
        self.stats.has_picture = self.pacer.has_traced();
        self.stats.record(period, &plan, cost, screen.device_name());
        let report = self
            .benchmark
            .as_mut()
            .filter(|_| self.pacer.has_traced())
            .and_then(|it| it.record(&self.session, &plan, cost, screen.device_name()));
        if let Some(report) = report {
            self.session.has_quit = true;
            terminal::print_json(&report)?;
        }
        self.retitle(window);

        // While chunks or kernels are what the user waits for, they get half the time.
        let is_waiting = !self.pacer.has_traced()
            || is_awaiting && (self.pacer.is_resting() || self.session.loading().is_some());
        if is_waiting && !self.input.is_busy() {
            self.next_frame = Instant::now() + start.elapsed().min(IDLE_PERIOD);
        } else if is_animating || self.input.is_busy() || !self.pacer.is_finished(&self.session) {
            self.last_frame = Some(start);
            self.next_frame = start;
        }
        Ok(())
    }

    /// With no HUD, the title bar stands in for it.
    fn retitle(&mut self, window: &Window) {
        let session = &mut self.session;
        let mark = if session.saver.is_needed(&mut session.world) { "*" } else { "" };
        let mut title = format!("{}{mark} - Budwood", session.saver.name(&session.world));
        if let Some(Screen::Cpu(_)) = self.screen {
            title = format!("{title} - {}", self.stats.line(session));
        }
        if title != self.title {
            window.set_title(&terminal::escape(&title));
            self.title = title;
        }
    }

    fn screenshot(&mut self, window: &Arc<Window>) -> Result {
        let Some(screen) = &mut self.screen else { return Ok(()) };
        let size = size_of(window).max(UVec2::ONE);
        let mut plan = self.pacer.plan(&self.session, size)?;
        if plan.ray_budget.is_none() {
            plan.options.size = size;
        }
        let picture = match screen.capture(&plan) {
            Ok(picture) => picture,
            Err(fault) => return self.recover(window, fault),
        };
        let path = free_name(Path::new("screenshot"), "png");
        let [eye, target] =
            [0.0, 256.0].map(|far| rounded(plan.camera.eye() + plan.camera.forward() * far));
        let saved = save_picture(&picture, &path).map_err(Failure::from);
        let told = saved.map(|()| {
            self.session
                .announce(format!("Wrote {} from --eye {eye} --target {target}", path.display()))
        });
        self.session.report(told);
        Ok(())
    }

    /// Replaces a screen that has failed. The session is not touched.
    fn recover(&mut self, window: &Arc<Window>, fault: ScreenError) -> Result {
        let (cause, lacks_memory) = match fault {
            ScreenError::Device { cause, lacks_memory } => (cause, lacks_memory),
            ScreenError::Fatal(failure) => return Err(failure),
        };
        self.screen = None;
        let screen =
            self.screen.insert(self.screen_factory.replace(window, &cause, lacks_memory)?);
        let news = format!("{cause}; drawing goes on, on {}", screen.device_name());
        self.session.report(Err::<(), _>(Failure::new(news)));
        self.pacer.restart(lacks_memory);
        self.next_frame = Instant::now();
        Ok(())
    }

    fn check(&mut self, events: &ActiveEventLoop, result: Result) {
        self.failure = self.failure.take().or(result.err());
        if self.failure.is_some() || self.session.has_quit {
            events.exit();
        }
    }
}

impl ApplicationHandler<Interrupt> for App {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        if self.window.is_none() {
            let opened = self.open(events);
            self.check(events, opened);
        }
    }

    fn window_event(&mut self, events: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        if let Some(window) = self.window.clone().filter(|_| !events.exiting()) {
            let handled = self.handle(&window, event);
            self.check(events, handled);
        }
    }

    fn device_event(&mut self, _: &ActiveEventLoop, _: DeviceId, event: DeviceEvent) {
        if let DeviceEvent::MouseMotion { delta } = event
            && self.input.is_captured()
        {
            self.input.steer(delta.into());
            self.next_frame = Instant::now();
        }
    }

    fn user_event(&mut self, events: &ActiveEventLoop, _: Interrupt) {
        events.exit();
    }

    fn about_to_wait(&mut self, events: &ActiveEventLoop) {
        let now = Instant::now();
        if self.next_frame <= now {
            self.window.iter().for_each(|window| window.request_redraw());
            // A hidden window may get no frame, and must not be asked for one without pause.
            self.next_frame = now + IDLE_PERIOD;
            events.set_control_flow(ControlFlow::WaitUntil(self.next_frame));
            return;
        }
        let polled = self.session.poll();
        let is_awaiting = polled.as_ref().is_ok_and(|&is_awaiting| is_awaiting);
        let wake =
            if is_awaiting { self.next_frame.min(now + POLL_PERIOD) } else { self.next_frame };
        events.set_control_flow(ControlFlow::WaitUntil(wake));
        self.check(events, polled.map(drop));
    }

    fn exiting(&mut self, _: &ActiveEventLoop) {
        // A surface must go before the connection to the display does.
        self.screen = None;
        self.window = None;
    }
}

fn size_of(window: &Window) -> UVec2 {
    let size = window.inner_size();
    UVec2::new(size.width, size.height)
}
