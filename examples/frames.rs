//! Times frames on the best Vulkan device that there is. It needs no files and no display.
//!
//! `cargo run --release --example frames` stands at the default world's spawn point, and then flies
//! over two worlds while they stream in, as a host that never waits. The device's times are from its
//! own timestamps. With `--flights` it only flies.

#![expect(unsafe_code, reason = "it records into a host's command buffers")]

#[expect(dead_code, reason = "this host draws nothing of its own")]
#[path = "embed/host.rs"]
mod host;

use std::time::{Duration, Instant};

use budwood::glam::{DVec3, UVec2};
use budwood::vk::ash::vk::{Format, ImageLayout};
use budwood::vk::{HostDevice, Renderer, RendererOptions, Target};
use budwood::world::render::{Camera, Options, Quality, View};
use budwood::world::{Smooth, StreamOptions, Streamer, Terrain, World};
use cpu_time::ThreadTime;

use crate::host::Host;

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

const WINDOW: UVec2 = UVec2::new(1280, 720);
const HORIZON: f64 = 4096.0;
/// The voxels around the eye that are generated in full detail.
const RADIUS: f64 = 256.0;
/// A flight's frames, the voxels between them, and its height over the spawn point.
const FLIGHT: (usize, f64, f64) = (400, 4.0, 150.0);

fn main() -> Result {
    let host = Host::new(WINDOW, Format::R8G8B8A8_UNORM, false)?;
    let device = HostDevice::new(&host.instance, host.physical, &host.device, host.family);
    for mut world in [World::generated(Terrain::new(3))?, World::generated(Smooth::new(3))?] {
        let mut stream = StreamOptions::default();
        stream.horizon = HORIZON;
        let mut streamer = Streamer::new(&world, stream)?;
        let camera = world.camera(&View::default(), WINDOW)?;
        streamer.focus(camera.eye(), RADIUS, None);
        streamer.flush(&mut world)?;

        // SAFETY: the host outlives the renderer, and only this thread uses its queue.
        let mut renderer = unsafe { Renderer::with_device(&device, RendererOptions::default()) }?;
        let name = world.recipe().map(|recipe| recipe.name).unwrap_or_default();
        println!(
            "
{name} on {}, with frames of {}x{}
",
            renderer.device_name(),
            WINDOW.x,
            WINDOW.y
        );
        if !std::env::args().any(|it| it == "--flights") {
            at_rest(&mut renderer, &world, &camera)?;
        }
        in_flight(&host, &mut renderer, &mut world, &mut streamer, &camera)?;
    }
    Ok(())
}

fn options(size: UVec2, quality: Quality) -> Options {
    let mut options = Options::default();
    options.size = size;
    options.quality = quality;
    options.view_distance = Some(HORIZON);
    options.haze = HORIZON as f32;
    options
}

fn at_rest(renderer: &mut Renderer, world: &World, camera: &Camera) -> Result {
    println!("At rest, medians    Traced at    Device ms    Mrays/s from the eye");
    let scene = world.scene();
    let report = |name: &str, UVec2 { x, y }: UVec2, ms: f64| {
        let size = format!("{x}x{y}");
        let rate = f64::from(x * y) / ms / 1e3;
        println!("{name:<16} {size:>12} {ms:>12.2} {rate:>23.2}");
    };
    let plain = options(WINDOW, Quality::Low);
    let ms = median_ms(|_| {
        Ok(renderer.depths(&scene, camera, &plain).map(|_| renderer.stats().frame_ms)?)
    })?;
    report("Depths alone", WINDOW, ms);

    let levels = Quality::ALL.iter().map(|&quality| (WINDOW, quality));
    for (size, quality) in
        [(WINDOW / 4, Quality::Low), (WINDOW / 2, Quality::Low)].into_iter().chain(levels)
    {
        let mut options = options(size, quality);
        let ms = median_ms(|frame| {
            // A picture that has not changed would not be traced again.
            options.time = frame as f32;
            renderer.draw_frame(&scene, camera, &options, WINDOW)?;
            Ok(renderer.stats().frame_ms)
        })?;
        report(&format!("{quality:?}"), size, ms);
    }
    Ok(())
}

/// The median time of at least five frames, and of as many as fit in a second.
fn median_ms(mut frame: impl FnMut(usize) -> Result<f64>) -> Result<f64> {
    frame(0)?;
    let start = Instant::now();
    let mut times = Vec::new();
    while times.len() < 5 || start.elapsed() < Duration::from_secs(1) {
        times.push(frame(1 + times.len())?);
    }
    Ok(percentile(&mut times, 50))
}

fn in_flight(
    host: &Host,
    renderer: &mut Renderer,
    world: &mut World,
    streamer: &mut Streamer,
    start: &Camera,
) -> Result {
    let (frames, stride, height) = FLIGHT;
    let options = options(WINDOW / 4, Quality::Low);
    let heading = start.forward().with_y(0.0).normalize();
    let mut eye = start.eye() + DVec3::Y * height;
    let mut times = [(); 4].map(|()| Vec::new());
    let target = Target::new(host.color, Format::R8G8B8A8_UNORM, WINDOW, ImageLayout::GENERAL)?;
    for frame in 0..=frames {
        eye = eye + heading * stride;
        let begun = Instant::now();
        streamer.focus(eye, RADIUS, None);
        streamer.step(world, Streamer::BUDGET)?;
        let streamed = begun.elapsed();
        let scene = world.scene();
        let camera = Camera::new(eye, heading.with_y(-0.25))?;
        let clock = ThreadTime::now();
        host.submit(|commands| {
            // SAFETY: the commands are recording, and are submitted as soon as this returns.
            Ok(unsafe { renderer.record(commands, &scene, &camera, &options, &target) }?)
        })?;
        let device = Duration::from_secs_f64(renderer.stats().frame_ms / 1e3);
        // The first frame compiles the kernels, and copies all that is in view.
        if frame > 0 {
            for (times, time) in
                times.iter_mut().zip([streamed, clock.elapsed(), device, begun.elapsed()])
            {
                times.push(time.as_secs_f64() * 1e3);
            }
        }
    }
    renderer.wait()?;

    let rate = 1e3 * frames as f64 / times[3].iter().sum::<f64>();
    println!(
        "\nIn flight, at Low from {}x{}: {rate:.1} frames a second",
        options.size.x, options.size.y
    );
    println!("{:<28} {:>8} {:>8} {:>8}", "Milliseconds", "Median", "99%", "Worst");
    let names = ["Streaming", "The render thread's CPU", "The device", "The whole frame"];
    for (name, times) in names.into_iter().zip(&mut times) {
        let [median, most, worst] = [50, 99, 100].map(|share| percentile(times, share));
        println!("{name:<28} {median:>8.2} {most:>8.2} {worst:>8.2}");
    }
    Ok(())
}

fn percentile(times: &mut [f64], share: usize) -> f64 {
    times.sort_unstable_by(f64::total_cmp);
    times[(times.len() - 1) * share / 100]
}
