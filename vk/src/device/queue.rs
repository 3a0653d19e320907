//! Submits commands, with up to two submissions in flight.

use std::{
    mem,
    sync::Arc,
    time::{Duration, Instant},
};

use ash::vk;

use super::{
    Buffer, BufferUsage, Device, Recorder, Transfers,
    owned::Owned,
    pipeline::SLOTS,
    recorder::{MAX_TIMESTAMPS, TIMESTAMP_BYTES},
};
use crate::error::{Context, Result};

/// The device's one queue. Dropping it waits for all that it has submitted.
///
/// Vulkan lets one thread at a time use a queue, so all of a device's must have one owner.
pub(crate) struct Queue {
    pub(crate) transfers: Transfers,
    device: Arc<Device>,
    slots: [Slot; SLOTS],
    /// The slot that has been idle or in flight for longer.
    next: usize,
    reports: Vec<Report>,
}

/// What a submission needs until it has run.
struct Slot {
    pool: Owned<vk::CommandPool>,
    commands: vk::CommandBuffer,
    done: Owned<vk::Fence>,
    timestamps: Option<Owned<vk::QueryPool>>,
    readback: Buffer,
    flight: Option<Flight>,
}

/// A submission that may still be running.
struct Flight {
    /// False while a host has the commands, and nothing yet signals that they are done.
    has_fence: bool,
    started: Instant,
    staging: Vec<Buffer>,
    _kept: Vec<Arc<Buffer>>,
    /// The names of its timed parts, if it gives a report.
    parts: Option<Vec<&'static str>>,
}

/// What a submission that has run tells the host.
pub(crate) struct Report {
    /// The time of each part. On a queue with no timestamps, the first has all that the host saw pass.
    pub(crate) times: Vec<(&'static str, Duration)>,
    /// The start of the buffer that it [reported](Recorder::report).
    pub(crate) words: Vec<u32>,
}

impl Queue {
    /// A queue whose reports hold `report_bytes`.
    pub(crate) fn new(device: &Arc<Device>, report_bytes: u64) -> Result<Self> {
        Ok(Self {
            transfers: Transfers::new(device),
            device: Arc::clone(device),
            slots: [Slot::new(device, report_bytes)?, Slot::new(device, report_bytes)?],
            next: 0,
            reports: Vec::new(),
        })
    }

    /// Submits the transfers, and then what `record` records. It waits only if two submissions are
    /// in flight already.
    pub(crate) fn submit(&mut self, record: impl FnOnce(&mut Recorder<'_>)) -> Result<()> {
        self.finish(self.next)?;
        let device = &self.device.raw;
        let Slot { pool, commands, done, .. } = &self.slots[self.next];
        let once = vk::CommandBufferBeginInfo::default()
            .flags(vk::CommandBufferUsageFlags::ONE_TIME_SUBMIT);
        // SAFETY: the slot's last submission has been waited for.
        unsafe {
            device.reset_command_pool(pool.raw, Default::default()).context("reset commands")?;
            device.begin_command_buffer(*commands, &once).context("begin commands")?;
        }
        let flight = self.record(*commands, record);
        let submission = vk::SubmitInfo::default().command_buffers(std::slice::from_ref(commands));
        // SAFETY: the flight keeps all that was recorded, and the fence is reset.
        unsafe {
            device.end_command_buffer(*commands).context("end commands")?;
            device
                .queue_submit(self.device.queue, &[submission], done.raw)
                .context("submit commands")?;
        }
        self.launch(Flight { has_fence: true, ..flight });
        Ok(())
    }

    /// As [`Self::submit`], into commands that somebody else has begun. If it fails, it has recorded nothing.
    ///
    /// # Safety
    ///
    /// They must be for this queue, outside a render pass, and submitted before this is used again.
    pub(crate) unsafe fn lend(
        &mut self,
        commands: vk::CommandBuffer,
        record: impl FnOnce(&mut Recorder<'_>),
    ) -> Result<()> {
        self.finish(self.next)?;
        let flight = self.record(commands, record);
        self.launch(flight);
        Ok(())
    }

    /// Submits, and waits.
    pub(crate) fn run(&mut self, record: impl FnOnce(&mut Recorder<'_>)) -> Result<()> {
        self.submit(record)?;
        self.wait()
    }

    /// Waits for every submission.
    pub(crate) fn wait(&mut self) -> Result<()> {
        (0..SLOTS).try_for_each(|age| self.finish((self.next + age) % SLOTS))
    }

    /// Lets go of the submissions that have run, with no wait.
    pub(crate) fn poll(&mut self) -> Result<()> {
        self.fence_lent_commands()?;
        for index in (0..SLOTS).map(|age| (self.next + age) % SLOTS).collect::<Vec<_>>() {
            let Slot { done, flight, .. } = &self.slots[index];
            // SAFETY: the fence is alive.
            let is_done = unsafe { self.device.raw.get_fence_status(done.raw) };
            if flight.is_some() && !is_done.context("look at a fence")? {
                break;
            }
            self.finish(index)?;
        }
        Ok(())
    }

    /// The reports that have come in, oldest first.
    pub(crate) fn take_reports(&mut self) -> Vec<Report> {
        mem::take(&mut self.reports)
    }

    fn record(
        &self,
        commands: vk::CommandBuffer,
        record: impl FnOnce(&mut Recorder<'_>),
    ) -> Flight {
        let slot = &self.slots[self.next];
        let mut recorder = Recorder {
            device: &self.device.raw,
            commands,
            slot: self.next,
            timestamps: slot.timestamps.as_ref().map(|pool| pool.raw),
            readback: &slot.readback,
            kept: Vec::new(),
            parts: Vec::new(),
            reports: false,
        };
        recorder.transfer(&self.transfers);
        record(&mut recorder);
        // For the host, and for the next submission.
        recorder.barrier();
        Flight {
            has_fence: false,
            started: Instant::now(),
            staging: Vec::new(),
            _kept: recorder.kept,
            parts: recorder.reports.then_some(recorder.parts),
        }
    }

    fn launch(&mut self, flight: Flight) {
        self.transfers.copies.clear();
        let staging = mem::take(&mut self.transfers.staging);
        self.slots[self.next].flight = Some(Flight { staging, ..flight });
        self.next = (self.next + 1) % SLOTS;
    }

    /// A host has submitted what it was lent by now. An empty submission's fence tells when that has run.
    fn fence_lent_commands(&mut self) -> Result<()> {
        for Slot { done, flight, .. } in &mut self.slots {
            if let Some(flight) = flight.as_mut().filter(|it| !it.has_fence) {
                let nothing = [vk::SubmitInfo::default()];
                // SAFETY: the fence is reset, and this thread has the queue.
                unsafe { self.device.raw.queue_submit(self.device.queue, &nothing, done.raw) }
                    .context("submit a fence")?;
                flight.has_fence = true;
            }
        }
        Ok(())
    }

    /// Waits until a slot is idle.
    fn finish(&mut self, index: usize) -> Result<()> {
        self.fence_lent_commands()?;
        let slot = &mut self.slots[index];
        if slot.flight.is_none() {
            return Ok(());
        }
        let device = &self.device.raw;
        let done = [slot.done.raw];
        // SAFETY: the fence has been submitted, and is reset only once it is signalled.
        unsafe {
            let waited = device.wait_for_fences(&done, true, u64::MAX);
            // Waiting for the whole device would race with a host that uses its other queues.
            waited
                .or_else(|_| device.queue_wait_idle(self.device.queue))
                .context("finish its commands")?;
            device.reset_fences(&done).context("reset a fence")?;
        }
        if let Some(Flight { started, staging, parts, .. }) = slot.flight.take() {
            self.transfers.recycle(staging.into_iter());
            self.reports.extend(parts.map(|parts| slot.report(parts, started)));
        }
        Ok(())
    }
}

impl Drop for Queue {
    fn drop(&mut self) {
        // If waiting fails the device is lost, and runs nothing more.
        if let Err(error) = self.wait() {
            log::debug!("{error}");
        }
    }
}

impl Slot {
    fn new(device: &Arc<Device>, report_bytes: u64) -> Result<Self> {
        let family = device.adapter.queue_family;
        let info = vk::CommandPoolCreateInfo::default()
            .queue_family_index(family)
            .flags(vk::CommandPoolCreateFlags::TRANSIENT);
        // SAFETY: the description is valid.
        let pool =
            Owned::new(device, "commands", unsafe { device.raw.create_command_pool(&info, None) })?;
        let info =
            vk::CommandBufferAllocateInfo::default().command_pool(pool.raw).command_buffer_count(1);
        // SAFETY: the pool is alive, and frees the buffer.
        let commands = unsafe { device.raw.allocate_command_buffers(&info) }
            .context("allocate a command buffer")?[0];
        device.set_name(commands, "commands")?;
        let info = vk::FenceCreateInfo::default();
        // SAFETY: the description is valid.
        let done =
            Owned::new(device, "commands done", unsafe { device.raw.create_fence(&info, None) })?;

        let info = vk::QueryPoolCreateInfo::default()
            .query_type(vk::QueryType::TIMESTAMP)
            .query_count(MAX_TIMESTAMPS);
        // SAFETY: the description is valid.
        let create = || unsafe { device.raw.create_query_pool(&info, None) };
        let timestamps = (device.adapter.timestamp_bits > 0)
            .then(|| Owned::new(device, "timestamps", create()))
            .transpose()?;
        let readback =
            Buffer::new(device, "report", BufferUsage::Download, TIMESTAMP_BYTES + report_bytes)?;
        Ok(Self { pool, commands, done, timestamps, readback, flight: None })
    }

    /// The report of a submission that has run.
    fn report(&self, parts: Vec<&'static str>, started: Instant) -> Report {
        let all: &[u64] = self.readback.read(self.readback.bytes() as usize / size_of::<u64>());
        let (ticks, words) = all.split_at(MAX_TIMESTAMPS as usize);
        let words = bytemuck::cast_slice(words).to_vec();
        if self.timestamps.is_none() {
            let times = parts.into_iter().take(1).map(|name| (name, started.elapsed())).collect();
            return Report { times, words };
        }
        let adapter = &self.pool.device.adapter;
        let time = |pair: &[u64]| {
            let ticks = pair[1].wrapping_sub(pair[0]) & u64::MAX >> (64 - adapter.timestamp_bits);
            Duration::from_nanos((ticks as f64 * f64::from(adapter.limits.timestamp_period)) as u64)
        };
        Report { times: parts.into_iter().zip(ticks.windows(2).map(time)).collect(), words }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn validation_sees_a_missing_barrier() {
        let device = Device::new(true).unwrap();
        let mut queue = Queue::new(&device, 0).unwrap();
        let [from, to] = ["from", "to"]
            .map(|name| Arc::new(Buffer::new(&device, name, BufferUsage::Storage, 64).unwrap()));
        for has_barrier in [true, false] {
            assert_eq!(device.log().messages(), [""; 0]);
            queue
                .run(|recorder| {
                    recorder.fill(&from, 0);
                    if has_barrier {
                        recorder.barrier();
                    }
                    recorder.copy(&from, &to, 64);
                })
                .unwrap();
        }
        assert!(device.log().messages().concat().contains("SYNC-HAZARD"));
    }

    #[test]
    fn each_submission_in_flight_sees_the_writes_before_it_and_no_later_one() {
        let device = Device::new(true).unwrap();
        let mut queue = Queue::new(&device, 16).unwrap();
        let buffer = Arc::new(Buffer::new(&device, "word", BufferUsage::Storage, 16).unwrap());
        for word in 0..9u32 {
            for value in [99, word] {
                queue.transfers.write(&buffer, 0, &value.to_ne_bytes()).unwrap();
            }
            queue
                .submit(|recorder| {
                    recorder.barrier();
                    recorder.report(&buffer);
                })
                .unwrap();
        }
        // Nothing has asked for the last two yet.
        assert_eq!(queue.reports.len(), 7);
        queue.wait().unwrap();
        let seen = Vec::from_iter(queue.take_reports().iter().map(|report| report.words[0]));
        assert_eq!(seen, Vec::from_iter(0..9));
        assert_eq!(device.log().messages(), [""; 0]);
    }
}
