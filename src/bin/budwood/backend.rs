//! Drawing on Vulkan, or on the CPU where there is no driver.

use std::time::Instant;

use budwood::vk::{self, Renderer};
use budwood::world::render::{self, Camera, Options, Picture, View};
use budwood::world::{Scene, World};
use serde::Serialize;

use crate::failure::{Failure, Result};
use crate::terminal;

const HOW_TO_GET_A_DRIVER: &str = "install your GPU's Vulkan driver, or Mesa's lavapipe, which \
    needs no GPU (on Debian and Ubuntu: apt install mesa-vulkan-drivers)";

/// A frame of a flight is drawn again at most this often for the detail that its rays ask for.
const MAX_FRAMES_FOR_DETAIL: u32 = 64;

#[derive(Clone, Copy, Default, PartialEq, Serialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Backend {
    /// Vulkan, or the CPU if there is no driver
    #[default]
    Auto,
    /// Vulkan, or fail
    Vulkan,
    /// The plain renderer: sun, shadow and sky
    Cpu,
}

/// What drew some pictures, and what that cost.
#[derive(Serialize)]
pub(crate) struct DrawReport {
    backend: Backend,
    pub(crate) device: String,
    frames: u32,
    /// The mean time of a frame for tracing and shading only, in milliseconds.
    frame_ms: f64,
    /// The mean of a frame's rays of every kind, for each of its pixels. The CPU does not count them.
    rays_per_pixel: Option<f64>,
    gpu_bytes: u64,
}

/// Draws pictures on one backend, and keeps count.
pub(crate) struct Painter {
    renderer: Option<Renderer>,
    frames: u32,
    pixels: u64,
    rays: u64,
    ms: f64,
}

impl Painter {
    pub(crate) fn new(backend: Backend) -> Result<Self> {
        Ok(Self {
            renderer: backend.choose(Renderer::new)?,
            frames: 0,
            pixels: 0,
            rays: 0,
            ms: 0.0,
        })
    }

    /// Generates what the view needs, and draws it.
    pub(crate) fn draw(
        &mut self,
        world: &mut World,
        view: &View,
        mut options: Options,
    ) -> Result<Picture> {
        let camera = world.camera(view, options.size)?;
        terminal::while_busy("generating", || world.generate_view(&camera, &mut options))?;
        terminal::while_busy("drawing", || self.still(&world.scene(), &camera, &options))
    }

    /// The same for the next frame of a flight, which on Vulkan draws on the frames before. It has no depths.
    pub(crate) fn draw_next(
        &mut self,
        world: &mut World,
        view: &View,
        mut options: Options,
    ) -> Result<Picture> {
        let camera = world.camera(view, options.size)?;
        world.generate_view(&camera, &mut options)?;
        let scene = world.scene();
        let Some(renderer) = &mut self.renderer else {
            return self.still(&scene, &camera, &options);
        };
        // A camera that stands still goes on gathering samples.
        let wanted = std::mem::replace(&mut options.samples, Options::MAX_SAMPLES);
        let mut rgba = Vec::new();
        let mut drawn = 0;
        let mut tries = 0..wanted + MAX_FRAMES_FOR_DETAIL;
        while drawn < wanted && tries.next().is_some() {
            renderer.draw_frame(&scene, &camera, &options, options.size)?.clone_into(&mut rgba);
            let stats = renderer.stats();
            self.ms += stats.frame_ms;
            self.rays += stats.rays + stats.secondary_rays;
            // A frame whose rays lacked some detail does not count.
            drawn += u32::from(stats.samples > 0);
        }
        self.count(&options);
        let depth = vec![f32::INFINITY; rgba.len() / 4];
        Ok(Picture::new(options.size, rgba, depth))
    }

    pub(crate) fn report(&self) -> DrawReport {
        let renderer = self.renderer.as_ref();
        DrawReport {
            backend: renderer.map_or(Backend::Cpu, |_| Backend::Vulkan),
            device: renderer.map_or("CPU", Renderer::device_name).into(),
            frames: self.frames,
            frame_ms: self.ms / f64::from(self.frames),
            rays_per_pixel: renderer.map(|_| self.rays as f64 / self.pixels as f64),
            gpu_bytes: renderer.map_or(0, |it| it.stats().gpu_bytes),
        }
    }

    /// The depths alone, which do not count as a frame.
    pub(crate) fn depths(
        &mut self,
        scene: &Scene,
        camera: &Camera,
        options: &Options,
    ) -> Result<Vec<f32>> {
        let Some(renderer) = &mut self.renderer else {
            let mut options = options.clone();
            options.samples = 1;
            return Ok(render::draw(scene, camera, &options)?.depth().to_vec());
        };
        Ok(renderer.depths(scene, camera, options)?)
    }

    pub(crate) fn still(
        &mut self,
        scene: &Scene,
        camera: &Camera,
        options: &Options,
    ) -> Result<Picture> {
        self.count(options);
        let Some(renderer) = &mut self.renderer else {
            let start = Instant::now();
            let picture = render::draw(scene, camera, options)?;
            self.ms += start.elapsed().as_secs_f64() * 1e3;
            return Ok(picture);
        };
        let picture = renderer.draw(scene, camera, options)?;
        let stats = renderer.stats();
        self.ms += stats.frame_ms;
        self.rays += stats.rays + stats.secondary_rays;
        Ok(picture)
    }

    fn count(&mut self, options: &Options) {
        self.frames += 1;
        self.pixels += u64::from(options.size.element_product());
    }
}

impl Backend {
    /// What `open` makes on Vulkan, or `None` if the CPU is to draw.
    pub(crate) fn choose<T>(self, open: impl FnOnce() -> vk::Result<T>) -> Result<Option<T>> {
        if self == Self::Cpu {
            return Ok(None);
        }
        match open() {
            Ok(renderer) => Ok(Some(renderer)),
            // A driver that is there and cannot start is no more use than none.
            Err(
                error @ (vk::Error::NoDriver(_) | vk::Error::Driver { .. } | vk::Error::DeviceLost),
            ) => {
                if self == Self::Vulkan {
                    return Err(Failure::new(format!("{error}; {HOW_TO_GET_A_DRIVER}")));
                }
                log::warn!(
                    "{error}; drawing on the CPU, without bounced light, reflections or \
                     clouds; {HOW_TO_GET_A_DRIVER}"
                );
                Ok(None)
            }
            Err(error) => Err(error.into()),
        }
    }
}
