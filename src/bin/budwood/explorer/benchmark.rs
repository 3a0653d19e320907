//! A flight that steers itself, and the frame rate that it gets.

use std::time::{Duration, Instant};

use budwood::glam::{DVec2, DVec3};
use budwood::octree::Ray;
use serde::Serialize;

use super::pacer::{FrameCost, FramePlan};
use super::player::Controls;
use super::session::Session;
use crate::failure::Result;

/// The pilot climbs while there is ground within this many voxels ahead and below.
const CLEARANCE: f64 = 70.0;
/// The pilot's rate of turn, in radians a second.
const TURN: f64 = 0.05;

pub(super) struct Benchmark {
    length: Duration,
    started: Instant,
    ready_ms: Option<f64>,
    /// When each frame of the flight was shown.
    frames: Vec<Instant>,
    smallest: [u32; 2],
    trace_ms: f64,
    rays: u64,
    pending: usize,
}

/// What `explore --benchmark` prints.
#[derive(Serialize)]
pub(super) struct FlightReport {
    device: String,
    /// The size of the first whole picture at rest, which is the window's, in pixels.
    size: [u32; 2],
    /// The smallest size that was traced in flight, in pixels.
    smallest_size: [u32; 2],
    view_distance: Option<f64>,
    /// From opening the window until the ground nearby was drawn.
    ready_ms: f64,
    frames: usize,
    frames_per_second: f64,
    median_ms: f64,
    p99_ms: f64,
    /// The mean of a frame's time that went into tracing.
    trace_ms: f64,
    /// The pixels that were traced in flight.
    rays: u64,
    /// The mean count of chunks that were still to come.
    pending: usize,
    /// From the end of the flight until the picture had its full size.
    sharp_ms: f64,
}

impl Benchmark {
    pub(super) fn new(length: Duration) -> Self {
        let started = Instant::now();
        let frames = Vec::new();
        Self {
            length,
            started,
            ready_ms: None,
            frames,
            smallest: [u32::MAX; 2],
            trace_ms: 0.0,
            rays: 0,
            pending: 0,
        }
    }

    /// The steering for a frame that is `seconds` long.
    pub(super) fn controls(&self, session: &Session, seconds: f64) -> Result<Controls> {
        if !self.is_flying() {
            return Ok(Controls::default());
        }
        let ray = Ray::new(session.player.eye(), session.player.forward().with_y(-0.4))?;
        let is_low = session.world.snapshot().reader().cast(&ray.within(CLEARANCE))?.is_some();
        let motion = DVec3::new(0.0, is_low.into(), 1.0);
        Ok(Controls { motion, turn: DVec2::X * TURN * seconds, ..Controls::default() })
    }

    /// Notes a frame that was shown, and gives the report after the last. The flight starts once
    /// the picture has no gap.
    pub(super) fn record(
        &mut self,
        session: &Session,
        plan: &FramePlan,
        cost: FrameCost,
        device: &str,
    ) -> Option<FlightReport> {
        let ms = |time: Duration| time.as_secs_f64() * 1e3;
        if session.loading().is_some() {
            return None;
        }
        let ready_ms = *self.ready_ms.get_or_insert(ms(self.started.elapsed()));
        let Some((&first, &last)) = self.frames.first().zip(self.frames.last()) else {
            self.frames.extend(session.streamer.has_horizon().then(Instant::now));
            return None;
        };
        if self.is_flying() {
            self.frames.push(Instant::now());
            self.smallest = self.smallest.min(plan.options.size.to_array());
            self.trace_ms += cost.trace_ms;
            self.rays += cost.rays;
            self.pending += session.streamer.pending();
            return None;
        }
        plan.ray_budget.filter(|_| cost.samples > 0)?;
        let mut times: Vec<_> = self.frames.windows(2).map(|pair| ms(pair[1] - pair[0])).collect();
        times.sort_by(f64::total_cmp);
        let frames = times.len();
        Some(FlightReport {
            device: device.into(),
            size: plan.options.size.into(),
            smallest_size: self.smallest,
            view_distance: plan.options.view_distance,
            ready_ms,
            frames,
            frames_per_second: frames as f64 / (last - first).as_secs_f64(),
            median_ms: times[frames / 2],
            p99_ms: times[frames * 99 / 100],
            trace_ms: self.trace_ms / frames as f64,
            rays: self.rays,
            pending: self.pending / frames,
            sharp_ms: ms(last.elapsed()),
        })
    }

    fn is_flying(&self) -> bool {
        self.frames
            .first()
            .zip(self.frames.last())
            .is_some_and(|(&first, &last)| last - first <= self.length)
    }
}
