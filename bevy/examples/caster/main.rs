//! Runs Budwood's Vulkan ray caster on `wgpu`'s own device, into textures that a `wgpu` pass then draws
//! over. The trees in front hide its ring, since both share a depth texture.
//!
//! `cargo run --release --features vulkan --example caster` writes `caster.png`. All that a program must
//! add to its `wgpu` code is in `caster.rs`.

mod caster;
mod host;
#[cfg(test)]
mod tests;

use budwood::glam::camera::rh;
use budwood::glam::{Mat4, Vec3};
use budwood::world::render::{Camera, Options, Picture, View};
use budwood::world::{Terrain, World};

use crate::caster::Caster;
use crate::host::Host;

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

fn main() -> Result {
    let mut world = World::generated(Terrain::new(3))?;
    let mut options = Options::default();
    options.size = [960, 540].into();
    options.samples = 8;
    let camera = world.camera(&View::default(), options.size)?;
    world.generate_view(&camera, &mut options)?;

    let host = Host::new(options.size, wgpu::InstanceFlags::from_env_or_default())?;
    let projection = projection(options.size.x as f32 / options.size.y as f32);
    let mut caster = Caster::new(&host.device, &host.queue, &host.color, &host.depth, projection)?;
    let middle = camera.forward() * 480.0 - camera.right() * 170.0 - camera.up() * 50.0;
    while caster.samples() < options.samples {
        caster.draw(&world.scene(), &camera, &options)?;
        host.draw_ring(projection * view(&camera) * ring_at(middle.as_vec3(), 130.0, &camera));
    }

    let no_depths = vec![0.0; options.size.element_product() as usize];
    let picture = Picture::new(options.size, host.read_back()?, no_depths);
    Ok(budwood::formats::save_picture(&picture, "caster.png")?)
}

/// The camera's own field of view, with depths from 1 at the eye to 0 at infinity, as Bevy has them.
fn projection(aspect: f32) -> Mat4 {
    rh::proj::directx::perspective_infinite_reverse(60f32.to_radians(), aspect, 0.1)
}

/// The host's geometry is given relative to the eye, which keeps it exact anywhere in the world.
fn view(camera: &Camera) -> Mat4 {
    rh::view::look_to_mat4(Vec3::ZERO, camera.forward().as_vec3(), camera.up().as_vec3())
}

/// Puts the host's ring at a place, facing the camera.
fn ring_at(middle: Vec3, radius: f32, camera: &Camera) -> Mat4 {
    let axes = [camera.right(), camera.up(), -camera.forward()]
        .map(|it| (radius * it.as_vec3()).extend(0.0));
    Mat4::from_cols(axes[0], axes[1], axes[2], middle.extend(1.0))
}
