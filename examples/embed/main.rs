//! Puts a landscape into another program's Vulkan frame, which then draws a triangle of its own.
//! The trees in front hide the triangle, since both share a depth image.
//!
//! `cargo run --release --example embed` writes `embed.png`. Only this file knows Budwood: the
//! others are the plain Vulkan that any host has already.

#![expect(unsafe_code, reason = "every call to Vulkan is unsafe")]

mod host;
#[cfg(test)]
mod tests;
mod triangle;

use budwood::glam::{Mat4, Vec3, camera::rh};
use budwood::vk::ash::vk::{Format, ImageLayout};
use budwood::vk::{HostDevice, Renderer, RendererOptions, Target};
use budwood::world::render::{Camera, Options, Picture, View};
use budwood::world::{Scene, Terrain, World};

use crate::host::Host;
use crate::triangle::Triangle;

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

fn main() -> Result {
    let mut world = World::generated(Terrain::new(3))?;
    let mut options = Options::default();
    options.size = [960, 540].into();
    options.samples = 8;
    let camera = world.camera(&View::default(), options.size)?;
    world.generate_view(&camera, &mut options)?;

    let host = Host::new(options.size, Format::R8G8B8A8_UNORM, false)?;
    let mut game = Game::new(&host)?;
    // The host's geometry is given relative to the eye, which keeps it exact anywhere in the world.
    let ahead = |right: f64, up: f64, forward: f64| {
        (camera.right() * right + camera.up() * up + camera.forward() * forward).as_vec3()
    };
    let corners =
        [ahead(-400.0, -170.0, 470.0), ahead(0.0, -170.0, 520.0), ahead(-190.0, 110.0, 500.0)];
    let projection =
        rh::proj::vulkan::perspective_infinite_reverse(60f32.to_radians(), 16.0 / 9.0, 0.1);
    while game.renderer.stats().samples < options.samples {
        game.frame(
            &world.scene(),
            &camera,
            &options,
            game.target(projection)?,
            projection,
            corners,
        )?;
    }

    let no_depths = vec![0.0; options.size.element_product() as usize];
    let picture = Picture::new(options.size, host.read_back()?, no_depths);
    Ok(budwood::formats::save_picture(&picture, "embed.png")?)
}

/// A program that draws voxels and triangles into the same images.
struct Game<'a> {
    host: &'a Host,
    renderer: Renderer,
    triangle: Triangle<'a>,
}

impl<'a> Game<'a> {
    fn new(host: &'a Host) -> Result<Self> {
        let device = HostDevice::new(&host.instance, host.physical, &host.device, host.family);
        // SAFETY: the host outlives the renderer, and uses its queue on this thread only.
        let renderer = unsafe { Renderer::with_device(&device, RendererOptions::default()) }?;
        Ok(Self { host, renderer, triangle: Triangle::new(host)? })
    }

    /// The host's images, to be left as its render pass expects them.
    fn target(&self, projection: Mat4) -> Result<Target> {
        let Host { color, depth, format, size, .. } = *self.host;
        let target = Target::new(color, format, size, ImageLayout::COLOR_ATTACHMENT_OPTIMAL)?
            .with_depth(depth, projection, ImageLayout::DEPTH_STENCIL_ATTACHMENT_OPTIMAL);
        Ok(target)
    }

    /// Submits one frame, and does not wait for it.
    fn frame(
        &mut self,
        scene: &Scene,
        camera: &Camera,
        options: &Options,
        target: Target,
        projection: Mat4,
        corners: [Vec3; 3],
    ) -> Result {
        let view =
            rh::view::look_to_mat4(Vec3::ZERO, camera.forward().as_vec3(), camera.up().as_vec3());
        self.host.submit(|commands| {
            // SAFETY: the commands are recording, and are submitted as soon as this returns.
            unsafe { self.renderer.record(commands, scene, camera, options, &target) }?;
            self.triangle.draw(commands, corners.map(|it| projection * view * it.extend(1.0)));
            Ok(())
        })
    }
}
