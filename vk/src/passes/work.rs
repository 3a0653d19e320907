//! What the device has been given, and what it has spent on that.

use std::{sync::Arc, time::Duration};

use budwood_shaders::layout::{Counters, METER_STEPS};

use crate::{PassTime, tree::Plan};

/// A submission whose report is yet to be read.
pub(super) struct Submitted {
    pub(super) rays: usize,
    /// What its requests' windows are.
    pub(super) plan: Option<Arc<Plan>>,
    /// Whether it is a host's frame, which outlasts the call that recorded it.
    pub(super) is_lent: bool,
}

/// What the device spent on some submissions.
#[derive(Clone, Default)]
pub(crate) struct Work {
    pub(crate) passes: Vec<PassTime>,
    pub(crate) rays: u64,
    pub(crate) secondary_rays: u64,
    pub(crate) steps: u64,
    pub(crate) loads: u64,
    /// The sum of the meter's readings, and their number.
    meter: [u64; 2],
}

impl Work {
    pub(super) fn add(
        &mut self,
        times: &[(&'static str, Duration)],
        rays: usize,
        counters: Counters,
    ) {
        for &(name, time) in times {
            let ms = time.as_secs_f64() * 1e3;
            match self.passes.iter_mut().find(|pass| pass.name == name) {
                Some(pass) => pass.ms += ms,
                None => self.passes.push(PassTime { name, ms }),
            }
        }
        self.rays += rays as u64;
        self.secondary_rays += u64::from(counters.rays);
        self.steps += u64::from(counters.steps);
        self.loads += u64::from(counters.loads);
        self.meter[0] += u64::from(counters.brightness);
        self.meter[1] += u64::from(counters.metered);
    }

    /// As in [`Stats`](crate::Stats).
    pub(crate) fn brightness(&self) -> Option<f32> {
        let [sum, readings] = self.meter;
        (readings > 0).then(|| (sum as f32 / readings as f32 / METER_STEPS).powi(2))
    }
}
