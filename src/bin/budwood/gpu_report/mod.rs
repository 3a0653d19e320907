//! A report on a Vulkan device: whether it agrees with the CPU, and how fast it is.

mod checks;
mod flights;

use std::time::{Duration, Instant};

use budwood::vk::Renderer;
use serde::Serialize;

use self::checks::Check;
pub(crate) use self::flights::Trial;
use self::flights::{FLIGHTS, FlightReport};
use crate::backend::Backend;
use crate::failure::Result;

/// No flight is begun after this long, and none goes on, so that a slow device's report ends within five minutes.
const TIME_LIMIT: Duration = Duration::from_secs(200);

#[derive(Serialize)]
pub(crate) struct GpuReport {
    version: &'static str,
    device: String,
    size: [u32; 2],
    checks: Vec<Check>,
    flights: Vec<FlightReport>,
    /// The flights for which no time was left.
    skipped: Vec<&'static str>,
}

impl GpuReport {
    pub(crate) fn make(trial: Trial) -> Result<Self> {
        let deadline = Instant::now() + TIME_LIMIT;
        let mut renderer = Backend::Vulkan.choose(Renderer::new)?.expect("it is that or an error");
        let mut report = Self {
            version: env!("CARGO_PKG_VERSION"),
            device: renderer.device_name().into(),
            size: trial.size.into(),
            checks: checks::run(&mut renderer)?,
            flights: Vec::new(),
            skipped: Vec::new(),
        };
        for flight in FLIGHTS {
            match Instant::now() < deadline {
                true => report.flights.push(flight.fly(&mut renderer, trial, deadline)?),
                false => report.skipped.push(flight.name),
            }
        }
        Ok(report)
    }

    pub(crate) fn failed_checks(&self) -> Vec<&'static str> {
        self.checks.iter().filter(|it| !it.passed).map(|it| it.name).collect()
    }

    pub(crate) fn lines(&self) -> Vec<String> {
        let [width, height] = self.size;
        let mut lines = vec![format!("Budwood {} on {}", self.version, self.device), String::new()];
        lines.extend(self.checks.iter().map(Check::line));
        for flight in &self.flights {
            lines.extend([String::new(), format!("{}, at {width}x{height}", flight.name)]);
            lines.extend(flight.lines());
        }
        lines.extend(self.skipped.iter().map(|name| format!("{name}: no time was left")));
        lines
    }
}
