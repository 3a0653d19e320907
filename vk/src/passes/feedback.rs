//! What comes back from the device beside results: its times, its counters, and its rays' requests.

use budwood_shaders::layout::{Counters, Request};

use super::{
    Passes,
    work::{Submitted, Work},
};
use crate::{device::Report, error::Result};

impl Passes {
    /// Has the statistics give the work of the latest of a host's frames that has finished, after a
    /// wait for all of them if `waits`. A host must have submitted its commands.
    pub(crate) fn report_frames(&mut self, waits: bool) -> Result<()> {
        if waits {
            self.queue.wait()?
        } else {
            self.queue.poll()?
        }
        self.read_reports();
        self.publish_frame();
        Ok(())
    }

    /// Puts a host's frames in the statistics.
    ///
    /// A host stops drawing once it has all its samples. So the last does not count while a frame is
    /// in flight whose rays may yet ask for something.
    pub(super) fn publish_frame(&mut self) {
        let may_ask =
            |it: &Submitted| it.rays > 0 && it.plan.iter().any(|plan| plan.windows.has_deferred);
        let [samples, wanted] = self.lent_samples;
        let is_sure = !self.submitted.iter().any(may_ask);
        self.stats.samples = if is_sure { samples } else { samples.min(wanted.saturating_sub(1)) };
        self.work.clone_from(&self.finished);
    }

    /// Notes a submission that was just made, and that traces so many pixels or rays.
    pub(super) fn expect_report(&mut self, rays: usize, is_lent: bool) {
        let plan = self.uploads.plan.clone();
        self.submitted.push_back(Submitted { rays, plan, is_lent });
    }

    /// Counts the work of the submissions that have run, and passes on their requests. Tells whether
    /// there were any.
    pub(super) fn read_reports(&mut self) -> bool {
        let mut has_requests = false;
        for Report { times, words } in self.queue.take_reports() {
            let Some(Submitted { rays, plan, is_lent }) = self.submitted.pop_front() else { break };
            let (counters, requests) = words.split_at(size_of::<Counters>() / size_of::<u32>());
            let counters: Counters = bytemuck::cast_slice(counters)[0];
            if is_lent {
                self.finished = Work::default();
            }
            let work = if is_lent { &mut self.finished } else { &mut self.work };
            work.add(&times, rays, counters);

            let requests: &[Request] = bytemuck::cast_slice(requests);
            let requests = requests.iter().take(counters.requests as usize);
            if let Some(plan) = plan {
                let place =
                    |it: &Request| plan.windows.locate(it.window as usize, it.cell.into()).0;
                self.tree.request(requests.map(place));
            }
            has_requests |= counters.requests > 0;
        }
        if has_requests {
            self.lent_samples[0] = 0;
        }
        has_requests
    }
}
