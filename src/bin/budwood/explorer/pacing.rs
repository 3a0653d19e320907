//! How much is traced for each frame: little enough in motion to hold the frame rate, and then at
//! rest the full picture, a slice at a time, sample upon sample.

use std::time::{Duration, Instant};

use budwood::glam::UVec2;
use budwood::world::Scene;
use budwood::world::render::{Camera, Options, Quality};

use super::session::Session;
use crate::failure::Result;

/// From the cheapest up: the window's pixels along each side of a traced one, and the quality.
const LADDER: [(f64, Quality); 10] = [
    (12.0, Quality::Low),
    (8.0, Quality::Low),
    (6.0, Quality::Low),
    (4.0, Quality::Low),
    (3.0, Quality::Low),
    (2.0, Quality::Low),
    (2.0, Quality::Medium),
    (1.5, Quality::Medium),
    (1.0, Quality::Medium),
    (1.0, Quality::High),
];
/// No fewer pixels than this are traced, however slow the device.
const FEWEST_PIXELS: u32 = 320 * 180;
/// A rung is left when a frame takes longer than the first, for one that should take at most the second.
const MOTION_MS: [f64; 2] = [15.0, 11.0];
/// A frame at rest takes about this long, so that the window still answers.
const REST_MS: f64 = 60.0;
/// Sharpening starts once nothing has changed for this long.
const SETTLING: Duration = Duration::from_millis(250);
const SAMPLES: u32 = 32;

/// All that one frame shows of the world.
#[derive(Clone)]
pub(super) struct Shot {
    pub(super) scene: Scene,
    pub(super) camera: Camera,
    pub(super) options: Options,
    /// The most pixels to trace. There is a limit only at rest.
    pub(super) ray_budget: Option<u32>,
    /// Changes whenever the picture does.
    pub(super) serial: u64,
}

/// What a screen has lately done.
#[derive(Clone, Copy, Default)]
pub(super) struct Cost {
    pub(super) trace_ms: f64,
    pub(super) rays: u64,
    /// Whether those two are of the frame before, which is the last to have finished.
    pub(super) is_late: bool,
    /// The samples that the whole picture has.
    pub(super) samples: u32,
    pub(super) gpu_bytes: u64,
}

/// All that puts the view in motion when it changes.
#[derive(PartialEq)]
struct Subject {
    camera: Camera,
    options: Options,
    window: UVec2,
    edits: u64,
    quality: Option<Quality>,
    coarseness: Option<f64>,
}

pub(super) struct Pacer {
    /// The most pixels that the device has room for.
    most_pixels: u32,
    rung: usize,
    /// The time for a pixel of low quality, in milliseconds.
    pixel_ms: Option<f64>,
    subject: Option<Subject>,
    still_since: Instant,
    /// The last shot, and the arrivals that it shows.
    shot: Option<(Shot, u64)>,
    /// The quality of the last frame, and of the one before.
    qualities: [Quality; 2],
    samples: u32,
    started: Instant,
}

impl Pacer {
    pub(super) fn new() -> Self {
        let now = Instant::now();
        Self {
            most_pixels: u32::MAX,
            rung: 0,
            pixel_ms: None,
            subject: None,
            still_since: now,
            shot: None,
            qualities: [Quality::Low; 2],
            samples: 0,
            started: now,
        }
    }

    /// Starts again on a new screen; with half the pixels, if the last had no room for them.
    pub(super) fn restart(&mut self, was_too_large: bool) {
        let window = self.subject.as_ref().map_or(u32::MAX, |it| it.window.element_product());
        let half = (window.min(self.most_pixels) / 2).max(FEWEST_PIXELS);
        let most_pixels = if was_too_large { half } else { self.most_pixels };
        *self = Self { most_pixels, ..Self::new() };
    }

    pub(super) fn shot(&self) -> Option<&Shot> {
        self.shot.as_ref().map(|(shot, _)| shot)
    }

    /// Until its first kernels are compiled, a screen shows only sky.
    pub(super) fn has_traced(&self) -> bool {
        self.pixel_ms.is_some()
    }

    pub(super) fn is_resting(&self) -> bool {
        self.shot().is_some_and(|shot| shot.ray_budget.is_some())
    }

    /// Whether another frame would show nothing new.
    pub(super) fn is_finished(&self, session: &Session) -> bool {
        self.is_resting()
            && self.samples >= SAMPLES
            && self.shot.as_ref().is_some_and(|it| it.1 == session.arrivals)
    }

    /// Decides what the next frame shows in a window of this size.
    pub(super) fn plan(&mut self, session: &Session, window: UVec2) -> Result<Shot> {
        let (camera, mut options, look) = (session.camera()?, session.options(), session.look);
        let (edits, quality, coarseness) = (session.edits, look.quality, look.coarseness);
        let subject =
            Some(Subject { camera, options: options.clone(), window, edits, quality, coarseness });
        // A picture with gaps is not worth sharpening, and the first must not wait for better kernels.
        if subject != self.subject || !session.streamer.has_horizon() || !self.has_traced() {
            (self.subject, self.still_since) = (subject, Instant::now());
        }
        let rests = self.still_since.elapsed() >= SETTLING;
        let last = self.shot.take();
        let serial = last.as_ref().map_or(0, |(shot, _)| shot.serial + 1);
        let (mut shot, arrivals) = match last {
            // New chunks wait for a whole sample, or the bottom of the picture might never sharpen.
            Some((shot, arrivals))
                if rests
                    && shot.ray_budget.is_some()
                    && (arrivals == session.arrivals || self.samples == 0) =>
            {
                (shot, arrivals)
            }
            _ => {
                let (coarse, usual) =
                    if rests { (1.0, self.resting_quality(window)) } else { self.climb(window) };
                options.size =
                    self.size(window, if rests { coarse } else { coarseness.unwrap_or(coarse) });
                options.quality = quality.unwrap_or(usual);
                options.samples = if rests { SAMPLES } else { 1 };
                options.time = self.still_since.duration_since(self.started).as_secs_f32();
                self.samples = 0;
                (
                    Shot {
                        scene: session.world.scene(),
                        camera,
                        options,
                        ray_budget: None,
                        serial,
                    },
                    session.arrivals,
                )
            }
        };
        let pixel_ms = self.pixel_ms.map_or(f64::INFINITY, |ms| ms * weight(shot.options.quality));
        shot.ray_budget = rests.then_some(((REST_MS / pixel_ms) as u32).max(FEWEST_PIXELS / 8));
        self.shot = Some((shot.clone(), arrivals));
        Ok(shot)
    }

    /// Learns from a frame that was shown.
    pub(super) fn record(&mut self, cost: Cost) {
        let quality = self.shot().map_or(Quality::Low, |shot| shot.options.quality);
        (self.qualities, self.samples) = ([quality, self.qualities[0]], cost.samples);
        if cost.rays > 0 {
            let now = cost.trace_ms
                / cost.rays as f64
                / weight(self.qualities[usize::from(cost.is_late)]);
            // It is quick to slow down, and slow to speed up.
            let follow = |mean: f64| mean + (now - mean) * if now > mean { 0.3 } else { 0.05 };
            self.pixel_ms = Some(self.pixel_ms.map_or(now, follow));
        }
    }

    /// Moves to the rung that suits the device now.
    fn climb(&mut self, window: UVec2) -> (f64, Quality) {
        let fits = |rung: usize, limit: f64| self.frame_ms(window, LADDER[rung]) <= limit;
        let best = (0..LADDER.len()).rev().find(|&rung| fits(rung, MOTION_MS[1])).unwrap_or(0);
        if best > self.rung || !fits(self.rung, MOTION_MS[0]) {
            self.rung = best.min(self.rung + 1);
        }
        LADDER[self.rung]
    }

    /// Bounced light is grainy until it has some samples, so it is for a device that gets them soon.
    fn resting_quality(&self, window: UVec2) -> Quality {
        if self.frame_ms(window, (1.0, Quality::High)) <= 4.0 * REST_MS {
            Quality::High
        } else {
            Quality::Medium
        }
    }

    fn frame_ms(&self, window: UVec2, (coarseness, quality): (f64, Quality)) -> f64 {
        let pixels = f64::from(self.size(window, coarseness).element_product());
        self.pixel_ms.map_or(f64::INFINITY, |ms| ms * pixels * weight(quality))
    }

    fn size(&self, window: UVec2, coarseness: f64) -> UVec2 {
        let coarseness_for =
            |pixels: u32| (window.as_dvec2().element_product() / f64::from(pixels)).sqrt();
        let coarseness =
            coarseness.min(coarseness_for(FEWEST_PIXELS)).max(coarseness_for(self.most_pixels));
        let size = (window.as_dvec2() / coarseness.max(1.0)).round().as_uvec2();
        size.clamp(UVec2::ONE, UVec2::splat(Options::MAX_SIDE))
    }
}

/// About what a pixel costs, beside one of low quality.
fn weight(quality: Quality) -> f64 {
    match quality {
        Quality::Low => 1.0,
        Quality::Medium => 2.0,
        _ => 4.0,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const WINDOW: UVec2 = UVec2::new(1280, 720);

    /// The size and quality that frames in motion settle on, on a device this fast.
    fn settle(pacer: &mut Pacer, pixel_ms: f64) -> (UVec2, Quality) {
        let frame = |_| {
            let (coarseness, quality) = pacer.climb(WINDOW);
            let size = pacer.size(WINDOW, coarseness);
            let rays = size.element_product().into();
            pacer.record(Cost { trace_ms: pixel_ms * rays as f64, rays, ..Cost::default() });
            (size, quality)
        };
        let frames: Vec<_> = (0..300).map(frame).collect();
        assert!(frames[200..].iter().all(|&frame| frame == frames[200]), "it keeps changing");
        frames[200]
    }

    #[test]
    fn the_scale_follows_the_device_between_320_by_180_and_the_whole_window() {
        let mut pacer = Pacer::new();
        assert_eq!(settle(&mut pacer, 1e-2), (UVec2::new(320, 180), Quality::Low));
        assert_eq!(settle(&mut pacer, 4e-5), (UVec2::new(640, 360), Quality::Low));
        assert_eq!(settle(&mut pacer, 1e-6), (WINDOW, Quality::High));
        assert_eq!(settle(&mut pacer, 1e-2), (UVec2::new(320, 180), Quality::Low));
    }

    #[test]
    fn a_small_window_is_never_traced_larger_than_it_is() {
        for window in [UVec2::ONE, UVec2::new(200, 100), UVec2::new(3000, 2)] {
            assert_eq!(Pacer::new().size(window, 12.0), window);
        }
    }
}
