//! `budwood gpu-report`.

use std::time::Duration;

use budwood::glam::UVec2;

use crate::failure::{Failure, Result};
use crate::gpu_report::{GpuReport, Trial};
use crate::{terminal, values};

const EXAMPLES: &str = "\
Examples:
  budwood gpu-report
  budwood gpu-report --json > report.json";

/// Check the GPU against the CPU, and time its rays and frames
///
/// It needs no files and no display, and ends within five minutes. It fails if a check does.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct GpuReportArgs {
    /// The width and height of what is timed, in pixels
    #[arg(long, value_name = "WxH", value_parser = values::size, default_value = "1920x1080")]
    size: UVec2,
    /// Cut each flight short after this long
    #[arg(long, value_name = "SECONDS", value_parser = values::between(0.0, 60.0))]
    #[arg(default_value_t = 20.0, allow_negative_numbers = true)]
    seconds: f64,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

impl GpuReportArgs {
    pub(crate) fn run(self) -> Result {
        let trial = Trial { size: self.size, flight_time: Duration::from_secs_f64(self.seconds) };
        let report = terminal::while_busy("measuring", || GpuReport::make(trial))?;
        match self.json {
            true => terminal::print_json(&report)?,
            false => terminal::print_lines(report.lines())?,
        }
        match report.failed_checks().as_slice() {
            [] => Ok(()),
            names => {
                Err(Failure::new(format!("the device and the CPU differ in: {}", names.join(", "))))
            }
        }
    }
}
