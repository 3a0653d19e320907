//! What shows a session in a window: Vulkan with a HUD, or else the CPU.

mod cpu;
mod error;
mod gpu;

use std::sync::Arc;

use budwood::glam::UVec2;
use budwood::vk::RendererOptions;
use budwood::world::render::Picture;
use winit::window::Window;

use self::cpu::CpuScreen;
pub(super) use self::error::ScreenError;
use self::gpu::GpuScreen;
use super::hud::Hud;
use super::pacer::{FrameCost, FramePlan};
use super::session::Session;
use super::setup::WindowSetup;
use crate::backend::Backend;
use crate::failure::{Failure, Result};

/// This many failures of the device in a row are tried again, before the CPU takes over.
const RETRIES: u32 = 3;
/// After this many good frames, earlier failures are forgotten.
const FRAMES_TO_RESET_FAILURES: u32 = 600;

pub(super) enum Screen {
    Gpu(Box<GpuScreen>),
    Cpu(Box<CpuScreen>),
}

/// Makes a window's screens, one after another as they fail.
pub(super) struct ScreenFactory {
    backend: Backend,
    has_vsync: bool,
    /// The memory budget for the device's copy of the world, in bytes.
    budget: u64,
    failures: u32,
    good_frames: u32,
}

impl Screen {
    pub(super) fn device_name(&self) -> &str {
        match self {
            Self::Gpu(screen) => screen.device_name(),
            Self::Cpu(_) => "CPU",
        }
    }

    pub(super) fn hud(&mut self) -> Option<&mut Hud> {
        match self {
            Self::Gpu(screen) => Some(&mut screen.hud),
            Self::Cpu(_) => None,
        }
    }

    /// Shows a frame, and tells what it cost; or gives `None` if the window takes none now.
    pub(super) fn show(
        &mut self,
        size: UVec2,
        plan: &FramePlan,
        session: &Session,
    ) -> Result<Option<FrameCost>, ScreenError> {
        match self {
            Self::Gpu(screen) => screen.show(size, plan),
            Self::Cpu(screen) => screen.show(size, plan, session).map_err(ScreenError::Fatal),
        }
    }

    /// The picture of a plan, with all the samples that it has had and nothing over it.
    pub(super) fn capture(&mut self, plan: &FramePlan) -> Result<Picture, ScreenError> {
        match self {
            Self::Gpu(screen) => screen.capture(plan),
            Self::Cpu(_) => cpu::draw(plan).map_err(ScreenError::Fatal),
        }
    }
}

impl ScreenFactory {
    pub(super) fn new(WindowSetup { backend, has_vsync, .. }: WindowSetup) -> Self {
        Self { backend, has_vsync, budget: 1 << 30, failures: 0, good_frames: 0 }
    }

    /// The first screen, on the backend that was asked for.
    pub(super) fn open(&self, window: &Arc<Window>) -> Result<Screen> {
        match self.backend.choose(|| GpuScreen::new(window, self.options()))? {
            Some(screen) => Ok(Screen::Gpu(screen.into())),
            None => Ok(Screen::Cpu(CpuScreen::new(window)?.into())),
        }
    }

    fn options(&self) -> RendererOptions {
        let options = RendererOptions::default().with_background_compiles(true);
        options.with_memory_budget(self.budget).with_vsync(self.has_vsync)
    }

    pub(super) fn count_good_frame(&mut self) {
        self.good_frames += 1;
        if self.good_frames == FRAMES_TO_RESET_FAILURES {
            self.failures = 0;
            self.good_frames = 0;
        }
    }

    /// A screen in the place of one that has failed, and has been dropped.
    pub(super) fn replace(
        &mut self,
        window: &Arc<Window>,
        cause: &str,
        lacks_memory: bool,
    ) -> Result<Screen> {
        self.failures += 1;
        self.good_frames = 0;
        if lacks_memory {
            self.budget = (self.budget / 4).max(16 << 20);
        }
        if self.failures <= RETRIES {
            match GpuScreen::new(window, self.options()) {
                Ok(screen) => return Ok(Screen::Gpu(screen.into())),
                Err(error) => log::warn!("cannot start Vulkan again: {error}"),
            }
        }
        if self.backend == Backend::Vulkan {
            return Err(Failure::new(cause));
        }
        Ok(Screen::Cpu(CpuScreen::new(window)?.into()))
    }
}
