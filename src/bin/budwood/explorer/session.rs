//! A world that is being explored, and all that the user can do to it.

use std::fmt::Display;
use std::path::Path;
use std::time::{Duration, Instant};

use budwood::glam::DVec2;
use budwood::octree::{Point, Ray};
use budwood::world::render::{
    Camera, DebugView, Options, Projection, Quality, Relief, Vantage, View,
};
use budwood::world::{self, Edit, StreamOptions, Streamer, World};

use super::blast::{Blast, Charge};
use super::keys::{Action, Panel};
use super::look::Look;
use super::player::{Controls, Mode, Player};
use super::prompt::{self, Answer, Prompt};
use super::recovery;
use super::saver::{SaveTarget, Saver};
use super::setup::WindowSetup;
use super::tools::{Aim, Tool, Tools};
use crate::failure::{Failure, Result};
use crate::source::LoadedModel;
use crate::terminal;

/// The loading view waits for the ground within this many voxels.
const NEARBY: f64 = 96.0;
/// A machine with fewer cores generates no farther than this, unless the user or the generator asks.
const MANY_CORES: usize = 6;
const NEAR_HORIZON: f64 = 4096.0;
/// How far tools reach in a generated world, or on foot, in metres.
const REACH: f64 = 50.0;
const STEP_BUDGET: Duration = Duration::from_millis(4);
const NOTICE_TIME: Duration = Duration::from_secs(4);

/// What a session starts from.
pub(crate) struct SessionInputs {
    pub(crate) world: World,
    pub(crate) save_target: SaveTarget,
    pub(crate) vantage: Vantage,
    pub(crate) view_distance: Option<f64>,
    /// Whether the world was read from a heightmap, and so is shown in relief.
    pub(crate) is_heightmap: bool,
    /// The models to stamp, besides the plants.
    pub(crate) models: Vec<LoadedModel>,
}

/// How the user wants the world to look. What is `None` is chosen for them.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct ViewSettings {
    pub(super) hour: Option<f64>,
    pub(super) exposure: f32,
    /// Whether the eye adapts to the dark.
    pub(super) adapts: bool,
    pub(super) fov_degrees: f64,
    pub(super) debug: DebugView,
    pub(super) quality: Option<Quality>,
    /// The window's pixels along each side of one that is traced, in motion.
    pub(super) downscale: Option<f64>,
}

impl ViewSettings {
    /// About the hour of the default sun.
    pub(super) const HOUR: f64 = 13.0;
}

pub(crate) struct Session {
    pub(super) world: World,
    pub(super) streamer: Streamer,
    pub(super) player: Player,
    pub(super) look: Look,
    pub(super) tools: Tools,
    pub(super) saver: Saver,
    pub(super) settings: ViewSettings,
    pub(super) has_hud: bool,
    pub(super) side: Option<Panel>,
    pub(super) prompt: Option<Prompt>,
    /// Where tools point, in a picture that is one unit high, from its middle.
    pub(super) pointer: DVec2,
    /// The number of changes that must show in the very next frame.
    pub(super) edits: u64,
    /// The number of changes that can wait: the steps in which chunks came or went.
    pub(super) arrivals: u64,
    pub(super) has_quit: bool,
    /// While the ground nearby is awaited, the most chunks that it has lacked.
    loading: Option<usize>,
    view_distance: Option<f64>,
    notice: Option<(String, Instant)>,
    is_discarding: bool,
    blast: Blast,
}

impl Session {
    /// A generated world is flown over, and any other orbited.
    pub(crate) fn new(start: SessionInputs, setup: WindowSetup) -> Result<Self> {
        let SessionInputs { mut world, save_target, vantage, view_distance, is_heightmap, models } =
            start;
        let mut view = View::default();
        view.vantage = vantage;
        let mut options = Options::default();
        options.size = setup.size;
        options.view_distance = view_distance;
        options.validate()?;
        let relief = if is_heightmap { Relief::of(&world.stored())? } else { None };
        let (look, camera) = if world.recipe().is_none() && vantage == Vantage::Default {
            view.fov_degrees = View::PORTRAIT_DEGREES;
            Look::framed(&mut world, relief, |subject| view.camera_for(subject, setup.size))?
        } else {
            (Look::plain(relief), world.camera(&view, setup.size)?)
        };
        let mut player = Player::new(&camera, Mode::Fly, world.voxels_per_metre());
        if world.recipe().is_none()
            && let Some(bounds) = world.stored().bounds()?
        {
            player.speed = (bounds.size().as_dvec3().length() / 6.0).clamp(4.0, 1e6);
            player.orbit(match vantage {
                Vantage::LookAt { target, .. } => target,
                _ => {
                    let floor = relief.map_or(bounds.min().y, |it| it.low);
                    let low = Point::from(bounds.min().with_y(floor));
                    let center = low + (Point::from(bounds.max()) - low) / 2.0;
                    camera.eye() + camera.forward() * (center - camera.eye()).length()
                }
            })?;
        }

        let mut streaming = StreamOptions::default();
        let has_many_cores = rayon::current_num_threads() >= MANY_CORES;
        let usual = if has_many_cores { streaming.horizon } else { NEAR_HORIZON };
        let preferred = world.render_options(camera.eye()).view_distance;
        let view_distance = view_distance.or(world.recipe().map(|_| preferred.unwrap_or(usual)));
        streaming.horizon = view_distance.unwrap_or(streaming.horizon);
        streaming.threads = rayon::current_num_threads();
        let hour = None;
        let quality = None;
        let downscale = None;
        let debug = DebugView::Off;
        Ok(Self {
            streamer: Streamer::new(&world, streaming)?,
            saver: Saver::new(&mut world, save_target),
            tools: Tools::new(models)?,
            settings: ViewSettings {
                hour,
                exposure: 0.0,
                adapts: true,
                fov_degrees: view.fov_degrees,
                debug,
                quality,
                downscale,
            },
            has_hud: true,
            side: Some(Panel::Help),
            prompt: None,
            pointer: DVec2::ZERO,
            edits: 0,
            arrivals: 0,
            has_quit: false,
            loading: Some(0),
            view_distance,
            notice: None,
            is_discarding: false,
            blast: Blast::default(),
            world,
            player,
            look,
        })
    }

    /// Starts the recovery copy, and asks about one that an earlier session left.
    pub(super) fn keep_recovery_copy(&mut self, source: Option<&Path>) {
        let offer = recovery::folder()
            .and_then(|folder| self.saver.keep_recovery_copy(&mut self.world, source, folder));
        match offer {
            Ok(offer) => self.prompt = offer.map(Prompt::Recover),
            Err(failure) => log::warn!("no recovery copy is kept: {failure}"),
        }
    }

    pub(super) fn camera(&self) -> Result<Camera> {
        let projection = Projection::Perspective { fov_degrees: self.settings.fov_degrees };
        Ok(Camera::new(self.player.eye(), self.player.forward())?.with_projection(projection)?)
    }

    /// How the world is to be drawn, but for the size, the quality and the samples.
    pub(super) fn options(&self) -> Result<Options> {
        let mut options = self.world.render_options(self.player.eye());
        if let Some(distance) = self.view_distance {
            options.view_distance = Some(distance);
            options.haze = options.haze.min(distance as f32);
        }
        self.look.light(&self.camera()?, &mut options)?;
        self.settings.hour.into_iter().for_each(|hour| options.set_time_of_day(hour));
        options.exposure += self.settings.exposure;
        options.exposure += if self.settings.adapts { self.look.eye.stops() } else { 0.0 };
        options.debug = self.settings.debug;
        Ok(options)
    }

    /// How much of the ground nearby has come, while it is awaited.
    pub(super) fn loading(&self) -> Option<f32> {
        let lacking = || self.streamer.pending_within(self.player.eye(), NEARBY);
        self.loading.map(|most| 1.0 - (lacking() as f32 / most.max(1) as f32).min(1.0))
    }

    /// What the tool is aimed at.
    pub(super) fn aim(&self) -> Result<Option<Aim>> {
        let ray: Ray = self.camera()?.ray(self.pointer + 0.5, [1, 1]);
        let is_limited = self.world.recipe().is_some() || matches!(self.player.mode, Mode::Walk(_));
        let reach = if is_limited { REACH * self.world.voxels_per_metre() } else { f64::INFINITY };
        Ok(self.tools.aim(&self.world, &ray.within(reach))?)
    }

    pub(super) fn notice(&self) -> Option<&str> {
        self.notice
            .as_ref()
            .filter(|(_, since)| since.elapsed() < NOTICE_TIME)
            .map(|(text, _)| text.as_str())
    }

    /// Tells the user something, in the window.
    pub(super) fn notify(&mut self, text: impl Display) {
        self.notice = Some((terminal::escape(&text.to_string()), Instant::now()));
    }

    /// Tells them in the terminal too, where it stays.
    pub(super) fn announce(&mut self, text: impl Display) {
        // With standard output gone, the window still says it.
        _ = terminal::print_lines([&text]);
        self.notify(text);
    }

    /// Tells them if something has failed, which need not end the session.
    pub(super) fn report(&mut self, result: Result<impl Sized>) {
        if let Err(failure) = result {
            log::warn!("{failure}");
            self.notify(failure);
        }
    }

    /// Takes in generated chunks and finished saves, and tells whether more are to come.
    pub(super) fn poll(&mut self) -> Result<bool> {
        let eye = self.player.eye();
        let before = self.streamer.pending();
        self.streamer.focus(eye, self.world.stream_radius(), None);
        let left = self.streamer.step(&mut self.world, STEP_BUDGET)?;
        self.arrivals += u64::from(self.streamer.pending() != before);
        if let Some(most) = self.loading {
            let lacking = self.streamer.pending_within(eye, NEARBY);
            // Chunks that have failed are not waited for.
            self.loading = (lacking > 0 && left > 0).then_some(most.max(lacking));
            if self.loading.is_none() {
                terminal::report("note", format!("exploring at {}", rounded(eye)));
            }
        }
        if !self.world.is_saving() {
            self.finish_save();
        }
        let has_floor =
            matches!(self.player.mode, Mode::Orbit(_)) && self.settings.debug == DebugView::Off;
        self.look.follow(&mut self.world, self.edits, has_floor)?;
        let kept = self.saver.poll(&mut self.world);
        self.report(kept);
        Ok(left > 0 || self.saver.is_running())
    }

    pub(super) fn advance(&mut self, controls: Controls, seconds: f64) {
        self.look.eye.advance(seconds as f32);
        if self.loading.is_none() {
            let moved = self.player.advance(&self.world, controls, seconds);
            self.report(moved.map_err(Failure::from));
        }
        if self.blast.is_falling() {
            self.edits += 1;
            let fallen = self.blast.advance(&mut self.world, seconds);
            self.report(fallen);
        }
    }

    /// Does all but what concerns the window.
    pub(super) fn perform(&mut self, action: Action) {
        let result = self.try_to(action);
        self.report(result);
    }

    /// Makes a change as one undo step.
    pub(super) fn edit(
        &mut self,
        label: &str,
        change: impl FnOnce(&mut Edit<'_>) -> world::Result<()>,
    ) {
        self.settle();
        self.edits += 1;
        let result = self.world.edit().and_then(|mut edit| {
            edit.set_label(label);
            change(&mut edit).and_then(|()| edit.finish())
        });
        self.report(result.map_err(Failure::from));
    }

    pub(super) fn go_to(&mut self, eye: Point) {
        self.player.go_to(eye);
        self.loading = Some(0);
    }

    pub(super) fn answer(&mut self, answer: Answer) {
        match (self.prompt.take(), answer) {
            (None, _) | (_, Answer::Cancel) => {}
            (Some(Prompt::GoTo { line, .. }), _) => {
                match prompt::destination(&line, &mut self.world, self.player.eye()) {
                    Ok(eye) => self.go_to(eye),
                    Err(problem) => {
                        self.prompt =
                            Some(Prompt::GoTo { line, problem: Some(problem.to_string()) })
                    }
                }
            }
            (Some(Prompt::Recover(offer)), Answer::Yes) => {
                self.settle();
                self.edits += 1;
                let restored = self.saver.restore(&mut self.world, offer);
                let told = restored.map(|()| self.announce("Restored the unsaved edits"));
                self.report(told);
            }
            (Some(Prompt::Recover(offer)), Answer::Discard) => self.report(offer.discard()),
            (Some(Prompt::Unsaved), Answer::Discard) => {
                self.is_discarding = true;
                self.has_quit = true;
            }
            (Some(Prompt::Unsaved), Answer::Yes) => {
                let saved = self.save_anywhere();
                self.has_quit = saved.is_ok();
                self.report(saved);
            }
        }
    }

    /// Ends the session. Edits that the user has not chosen to discard are saved.
    pub(super) fn close(mut self) -> Result {
        self.settle();
        self.finish_save();
        if !self.is_discarding && self.saver.is_needed(&mut self.world) {
            // If no save succeeds, the recovery copy is all that is left.
            _ = self.saver.poll(&mut self.world);
            self.save_anywhere()?;
        }
        self.saver.close(self.world)
    }

    fn try_to(&mut self, action: Action) -> Result {
        let is_stroke = matches!(action, Action::Dig | Action::Build);
        let is_blast = is_stroke && self.tools.tool == Tool::Blast;
        if (is_stroke && !is_blast)
            || matches!(action, Action::Undo | Action::Redo | Action::Save | Action::Quit)
        {
            self.settle();
        }
        match action {
            Action::Dig | Action::Build | Action::PickMaterial | Action::Orbit => {
                self.use_aim(action)?
            }
            Action::Take(tool) => self.tools.tool = tool,
            Action::Resize(steps) => self.tools.resize(steps),
            Action::Choose(steps) => self.tools.choose(steps, self.world.palette()),
            Action::Turn => self.tools.turn(),
            Action::Undo => self.step_history(World::undo, "Undid", "undo")?,
            Action::Redo => self.step_history(World::redo, "Redid", "redo")?,
            Action::Save => {
                self.finish_save();
                self.saver.start(&mut self.world)?;
                self.notify("Saving");
            }
            Action::Quit => {
                self.finish_save();
                self.has_quit = !self.saver.is_needed(&mut self.world);
                self.prompt = (!self.has_quit).then_some(Prompt::Unsaved);
            }
            Action::FlyOrWalk if self.player.mode == Mode::Fly => {
                if !self.player.land(&mut self.world)? {
                    self.notify("There is no safe ground nearby");
                }
                self.arrivals += 1;
                // On foot, the lens that framed a file would be like a telescope.
                if self.settings.fov_degrees == View::PORTRAIT_DEGREES {
                    self.settings.fov_degrees = View::default().fov_degrees;
                }
            }
            Action::FlyOrWalk => self.player.mode = Mode::Fly,
            Action::Torch => self.look.has_torch ^= true,
            Action::GoTo => self.prompt = Some(Prompt::GoTo { line: String::new(), problem: None }),
            Action::ShiftHour(by) => {
                self.settings.hour =
                    Some((self.settings.hour.unwrap_or(ViewSettings::HOUR) + by).rem_euclid(24.0))
            }
            Action::NextDebugView => {
                let mut later = DebugView::ALL
                    .iter()
                    .copied()
                    .skip_while(|&view| view != self.settings.debug)
                    .skip(1);
                self.settings.debug = later.next().unwrap_or(DebugView::Off);
                self.notify(format!("Debug view: {:?}", self.settings.debug));
            }
            Action::Toggle(panel) => self.side = Some(panel).filter(|_| self.side != Some(panel)),
            Action::ToggleHud => self.has_hud = !self.has_hud,
            Action::Screenshot | Action::Fullscreen => {}
        }
        Ok(())
    }

    fn use_aim(&mut self, action: Action) -> Result {
        let Some(aim) = self.aim()? else {
            self.notify("There is nothing in reach there");
            return Ok(());
        };
        match action {
            Action::Dig | Action::Build if self.tools.tool == Tool::Blast => {
                let charge = Charge {
                    center: aim.point,
                    radius: self.tools.size() as f64 / 2.0,
                    forward: self.player.forward(),
                    layer: self.tools.layer(&self.world),
                };
                self.blast.fire(&mut self.world, &charge)?
            }
            Action::Dig => self.tools.dig(&mut self.world, &aim)?,
            Action::Build => self.tools.build(&mut self.world, &aim)?,
            Action::Orbit => self.player.orbit(aim.point)?,
            _ => self.tools.take(
                aim.hit.voxel.material().unwrap_or(self.tools.material),
                self.world.palette(),
            ),
        }
        self.edits += u64::from(matches!(action, Action::Dig | Action::Build));
        Ok(())
    }

    /// Lands what a blast has left falling, which ends its undo step.
    fn settle(&mut self) {
        self.edits += u64::from(self.blast.is_falling());
        let settled = self.blast.settle(&mut self.world);
        self.report(settled);
    }

    fn step_history(
        &mut self,
        go: fn(&mut World) -> world::Result<Option<world::Step>>,
        done: &str,
        verb: &str,
    ) -> Result {
        self.edits += 1;
        match go(&mut self.world)? {
            Some(step) => self.notify(format!("{done}: {}", step.label)),
            None => self.notify(format!("There is nothing to {verb}")),
        }
        Ok(())
    }

    fn finish_save(&mut self) {
        match self.saver.finish(&mut self.world) {
            Ok(Some(path)) => self.announce(format!("Saved {}", path.display())),
            Ok(None) => {}
            Err(failure) => self.report(Err::<(), _>(Failure::new(format!(
                "{failure}; the next save goes to a new file"
            )))),
        }
    }

    fn save_anywhere(&mut self) -> Result {
        let path = self.saver.save_anywhere(&mut self.world)?;
        self.announce(format!("Saved {}", path.display()));
        Ok(())
    }
}

/// A point as `--eye` reads it, to the nearest sixteenth of a voxel.
pub(super) fn rounded(point: Point) -> Point {
    Point::new(point.voxel(), (point.fraction() * 16.0).round() / 16.0)
}

#[cfg(test)]
mod tests {
    use budwood::world::{Megastructure, Terrain};

    use super::*;
    use crate::backend::Backend;

    impl Session {
        pub(in crate::explorer) fn for_test(world: World, vantage: Vantage) -> Self {
            let save_target = SaveTarget::default();
            let models = Vec::new();
            let setup = WindowSetup {
                size: [800, 600].into(),
                backend: Backend::Cpu,
                has_vsync: true,
                benchmark: None,
            };
            Self::new(
                SessionInputs {
                    world,
                    save_target,
                    vantage,
                    view_distance: None,
                    is_heightmap: false,
                    models,
                },
                setup,
            )
            .unwrap()
        }
    }

    #[test]
    fn few_cores_shorten_the_view_unless_the_generator_has_chosen_it() {
        let worlds = [World::generated(Terrain::new(3)), World::generated(Megastructure::new(7))];
        let one_core = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
        let distances = worlds.map(|world| {
            let session = || Session::for_test(world.unwrap(), View::default().vantage);
            one_core.install(|| session().options().unwrap().view_distance)
        });
        assert_eq!(distances, [Some(4096.0), Some(8192.0)]);
    }
}
