//! Dynamic resolution and progressive refinement. In motion little enough is traced to hold the
//! frame rate. At rest the full picture is traced, a slice at a time, sample upon sample.

use std::time::{Duration, Instant};

use budwood::glam::UVec2;
use budwood::world::Scene;
use budwood::world::render::{Camera, Options, Quality};

use super::session::Session;
use crate::failure::Result;

/// One trade of speed against looks.
#[derive(Clone, Copy)]
struct Rung {
    /// The window's pixels along each side of a traced one.
    downscale: f64,
    quality: Quality,
}

/// The rungs that are tried in motion, from the cheapest up.
const QUALITY_LADDER: [Rung; 10] = [
    Rung { downscale: 12.0, quality: Quality::Low },
    Rung { downscale: 8.0, quality: Quality::Low },
    Rung { downscale: 6.0, quality: Quality::Low },
    Rung { downscale: 4.0, quality: Quality::Low },
    Rung { downscale: 3.0, quality: Quality::Low },
    Rung { downscale: 2.0, quality: Quality::Low },
    Rung { downscale: 2.0, quality: Quality::Medium },
    Rung { downscale: 1.5, quality: Quality::Medium },
    Rung { downscale: 1.0, quality: Quality::Medium },
    Rung { downscale: 1.0, quality: Quality::High },
];
/// No fewer pixels than this are traced, however slow the device.
const MIN_PIXELS: u32 = 320 * 180;
/// A rung is left when a frame in motion takes longer than this.
const MAX_MOTION_MS: f64 = 15.0;
/// The rung that is then taken should need at most this. The gap keeps the two from alternating.
const TARGET_MOTION_MS: f64 = 11.0;
/// A frame at rest takes about this long, so that the window still answers.
const REST_MS: f64 = 60.0;
/// Sharpening starts once nothing has changed for this long.
const SETTLE_TIME: Duration = Duration::from_millis(250);
const SAMPLES: u32 = 32;

/// All that one frame shows of the world.
#[derive(Clone)]
pub(super) struct FramePlan {
    pub(super) scene: Scene,
    pub(super) camera: Camera,
    pub(super) options: Options,
    /// The most pixels to trace. There is a limit only at rest.
    pub(super) ray_budget: Option<u32>,
    /// A number that changes whenever the picture does.
    pub(super) serial: u64,
}

/// What a screen has lately done.
#[derive(Clone, Copy, Default)]
pub(super) struct FrameCost {
    pub(super) trace_ms: f64,
    pub(super) rays: u64,
    /// Whether those two are of the frame before, which is the last to have finished.
    pub(super) is_late: bool,
    /// The samples that the whole picture has.
    pub(super) samples: u32,
    pub(super) gpu_bytes: u64,
    /// The typical luminance of what was traced.
    pub(super) brightness: Option<f32>,
}

/// All that puts the view in motion when it changes.
#[derive(PartialEq)]
struct ViewKey {
    camera: Camera,
    options: Options,
    window: UVec2,
    edits: u64,
    has_torch: bool,
    quality: Option<Quality>,
    downscale: Option<f64>,
}

pub(super) struct Pacer {
    /// The most pixels that the device has room for.
    max_pixels: u32,
    rung: usize,
    /// The time for a pixel of low quality, in milliseconds.
    pixel_ms: Option<f64>,
    subject: Option<ViewKey>,
    still_since: Instant,
    /// The last plan, and the arrivals that it shows.
    plan: Option<(FramePlan, u64)>,
    /// The quality of the last frame, and of the one before.
    qualities: [Quality; 2],
    samples: u32,
    started: Instant,
}

impl Pacer {
    pub(super) fn new() -> Self {
        let now = Instant::now();
        Self {
            max_pixels: u32::MAX,
            rung: 0,
            pixel_ms: None,
            subject: None,
            still_since: now,
            plan: None,
            qualities: [Quality::Low; 2],
            samples: 0,
            started: now,
        }
    }

    /// Starts again on a new screen; with half the pixels, if the last had no room for them.
    pub(super) fn restart(&mut self, was_too_large: bool) {
        let window = self.subject.as_ref().map_or(u32::MAX, |it| it.window.element_product());
        let half = (window.min(self.max_pixels) / 2).max(MIN_PIXELS);
        let max_pixels = if was_too_large { half } else { self.max_pixels };
        *self = Self { max_pixels, ..Self::new() };
    }

    pub(super) fn last_plan(&self) -> Option<&FramePlan> {
        self.plan.as_ref().map(|(plan, _)| plan)
    }

    /// Until its first kernels are compiled, a screen shows only sky.
    pub(super) fn has_traced(&self) -> bool {
        self.pixel_ms.is_some()
    }

    pub(super) fn is_resting(&self) -> bool {
        self.last_plan().is_some_and(|plan| plan.ray_budget.is_some())
    }

    /// Whether another frame would show nothing new.
    pub(super) fn is_finished(&self, session: &Session) -> bool {
        self.is_resting()
            && self.samples >= SAMPLES
            && self.plan.as_ref().is_some_and(|it| it.1 == session.arrivals)
    }

    /// Decides what the next frame shows in a window of this size.
    pub(super) fn plan(&mut self, session: &Session, window: UVec2) -> Result<FramePlan> {
        let camera = session.camera()?;
        let mut options = session.options()?;
        let settings = session.settings;
        let edits = session.edits;
        let quality = settings.quality;
        let downscale = settings.downscale;
        let subject = Some(ViewKey {
            camera,
            options: options.clone(),
            window,
            edits,
            has_torch: session.look.has_torch,
            quality,
            downscale,
        });
        // A picture with gaps is not worth sharpening, and the first must not wait for better kernels.
        if subject != self.subject || !session.streamer.has_horizon() || !self.has_traced() {
            self.subject = subject;
            self.still_since = Instant::now();
        }
        let rests = self.still_since.elapsed() >= SETTLE_TIME;
        let last = self.plan.take();
        let serial = last.as_ref().map_or(0, |(plan, _)| plan.serial + 1);
        let (mut plan, arrivals) = match last {
            // New chunks wait for a whole sample, or the bottom of the picture might never sharpen.
            Some((plan, arrivals))
                if rests
                    && plan.ray_budget.is_some()
                    && (arrivals == session.arrivals || self.samples == 0) =>
            {
                (plan, arrivals)
            }
            _ => {
                let Rung { downscale: coarse, quality: usual } = if rests {
                    Rung { downscale: 1.0, quality: self.resting_quality(window) }
                } else {
                    self.climb(window)
                };
                options.size =
                    self.size(window, if rests { coarse } else { downscale.unwrap_or(coarse) });
                options.quality = quality.unwrap_or(usual);
                options.samples = if rests { SAMPLES } else { 1 };
                options.time = self.still_since.duration_since(self.started).as_secs_f32();
                self.samples = 0;
                (
                    FramePlan {
                        scene: session.look.scene(&session.world, &camera)?,
                        camera,
                        options,
                        ray_budget: None,
                        serial,
                    },
                    session.arrivals,
                )
            }
        };
        let pixel_ms = self.pixel_ms.map_or(f64::INFINITY, |ms| ms * weight(plan.options.quality));
        plan.ray_budget = rests.then_some(((REST_MS / pixel_ms) as u32).max(MIN_PIXELS / 8));
        self.plan = Some((plan.clone(), arrivals));
        Ok(plan)
    }

    /// Learns from a frame that was shown.
    pub(super) fn record(&mut self, cost: FrameCost) {
        let quality = self.last_plan().map_or(Quality::Low, |plan| plan.options.quality);
        self.qualities = [quality, self.qualities[0]];
        self.samples = cost.samples;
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
    fn climb(&mut self, window: UVec2) -> Rung {
        let fits = |rung: usize, limit: f64| self.frame_ms(window, QUALITY_LADDER[rung]) <= limit;
        let best =
            (0..QUALITY_LADDER.len()).rev().find(|&rung| fits(rung, TARGET_MOTION_MS)).unwrap_or(0);
        if best > self.rung || !fits(self.rung, MAX_MOTION_MS) {
            self.rung = best.min(self.rung + 1);
        }
        QUALITY_LADDER[self.rung]
    }

    /// Bounced light is grainy until it has some samples, so it is for a device that gets them soon.
    fn resting_quality(&self, window: UVec2) -> Quality {
        if self.frame_ms(window, Rung { downscale: 1.0, quality: Quality::High }) <= 4.0 * REST_MS {
            Quality::High
        } else {
            Quality::Medium
        }
    }

    fn frame_ms(&self, window: UVec2, Rung { downscale, quality }: Rung) -> f64 {
        let pixels = f64::from(self.size(window, downscale).element_product());
        self.pixel_ms.map_or(f64::INFINITY, |ms| ms * pixels * weight(quality))
    }

    fn size(&self, window: UVec2, downscale: f64) -> UVec2 {
        let downscale_for =
            |pixels: u32| (window.as_dvec2().element_product() / f64::from(pixels)).sqrt();
        let downscale =
            downscale.min(downscale_for(MIN_PIXELS)).max(downscale_for(self.max_pixels));
        let size = (window.as_dvec2() / downscale.max(1.0)).round().as_uvec2();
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
            let Rung { downscale, quality } = pacer.climb(WINDOW);
            let size = pacer.size(WINDOW, downscale);
            let rays = size.element_product().into();
            pacer.record(FrameCost {
                trace_ms: pixel_ms * rays as f64,
                rays,
                ..FrameCost::default()
            });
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
