//! Drawing on Vulkan, or on the CPU where there is no driver.

use std::time::Instant;

use budwood::vk::{self, Renderer};
use budwood::world::World;
use budwood::world::render::{self, Options, Picture, View};
use serde::Serialize;

use crate::failure::{Failure, Result};
use crate::terminal;

const HOW_TO_GET_A_DRIVER: &str = "install your GPU's Vulkan driver, or Mesa's lavapipe, which \
    needs no GPU (on Debian and Ubuntu: apt install mesa-vulkan-drivers)";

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

/// What drew a picture, and what that cost.
#[derive(Serialize)]
pub(crate) struct DrawReport {
    backend: Backend,
    pub(crate) device: String,
    /// The time for tracing and shading only, in milliseconds.
    frame_ms: f64,
    gpu_bytes: u64,
}

impl Backend {
    /// Generates what the view needs, and draws it.
    pub(crate) fn draw(
        self,
        world: &mut World,
        view: &View,
        mut options: Options,
    ) -> Result<(Picture, DrawReport)> {
        let camera = world.camera(view, options.size)?;
        let renderer = self.choose(Renderer::new)?;
        terminal::while_busy("generating", || world.generate_view(&camera, &mut options))?;

        let scene = world.scene();
        terminal::while_busy("drawing", || match renderer {
            Some(mut renderer) => {
                let picture = renderer.draw(&scene, &camera, &options)?;
                let vk::Stats { frame_ms, gpu_bytes, .. } = renderer.stats();
                let device = renderer.device_name().to_owned();
                Ok((picture, DrawReport { backend: Self::Vulkan, device, frame_ms, gpu_bytes }))
            }
            None => {
                let start = Instant::now();
                let picture = render::draw(&scene, &camera, &options)?;
                let frame_ms = start.elapsed().as_secs_f64() * 1e3;
                let device = "CPU".to_owned();
                Ok((picture, DrawReport { backend: Self::Cpu, device, frame_ms, gpu_bytes: 0 }))
            }
        })
    }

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
                    "{error}; drawing on the CPU, without ambient occlusion, reflections or \
                     clouds; {HOW_TO_GET_A_DRIVER}"
                );
                Ok(None)
            }
            Err(error) => Err(error.into()),
        }
    }
}
