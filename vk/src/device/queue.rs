//! Records commands, runs them, and waits.

use std::{
    marker::PhantomData,
    sync::Arc,
    time::{Duration, Instant},
};

use ash::vk;
use budwood_shaders::{Binding, layout::Batch};
use glam::UVec2;

use super::{Buffer, Device, Pipeline, buffer::BufferOffset, owned::Owned};
use crate::{
    error::{Context, Result},
    target::HostImage,
};

/// A command buffer and a fence on the device's one queue, with no submission in flight between
/// calls.
///
/// Vulkan lets one thread at a time use a queue, so all of a device's must have one owner.
pub(crate) struct Queue {
    raw: vk::Queue,
    pool: Owned<vk::CommandPool>,
    commands: vk::CommandBuffer,
    done: Owned<vk::Fence>,
    timestamps: Option<Owned<vk::QueryPool>>,
}

/// Records commands that each see all that the earlier ones wrote, as the host does at the end.
///
/// What the commands use is borrowed for `'a`, which lasts until they have run.
pub(crate) struct Recorder<'a> {
    device: &'a ash::Device,
    commands: vk::CommandBuffer,
    timestamps: Option<vk::QueryPool>,
    is_timed: bool,
    /// The sets that have been written, which they may be only once in a recording.
    bound: Vec<vk::DescriptorSet>,
    /// Keeps `'a` from being shortened.
    _borrows: PhantomData<&'a mut &'a ()>,
}

/// How many workgroups a dispatch has.
#[derive(Clone, Copy)]
pub(crate) enum Workgroups {
    Direct(UVec2),
    /// As many as an earlier kernel has written to one of the bindings, at an offset in bytes.
    Indirect(Binding, u64),
}

/// One side of an image barrier.
#[derive(Clone, Copy)]
struct ImageState {
    stage: vk::PipelineStageFlags,
    access: vk::AccessFlags,
    layout: vk::ImageLayout,
}

impl Queue {
    pub(crate) fn new(device: &Arc<Device>) -> Result<Self> {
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

        let info =
            vk::QueryPoolCreateInfo::default().query_type(vk::QueryType::TIMESTAMP).query_count(2);
        // SAFETY: the description is valid.
        let create = || unsafe { device.raw.create_query_pool(&info, None) };
        let timestamps = (device.adapter.timestamp_bits > 0)
            .then(|| Owned::new(device, "timestamps", create()))
            .transpose()?;
        Ok(Self { raw: device.queue, pool, commands, done, timestamps })
    }

    /// Runs what `record` records, and returns the time of its [timed](Recorder::timed) part.
    ///
    /// With no such part, or a queue that has no timestamps, it is the time of the submission.
    pub(crate) fn run<'a>(
        &'a mut self,
        record: impl FnOnce(&mut Recorder<'a>),
    ) -> Result<Duration> {
        let device = &self.pool.device.raw;
        let commands = self.commands;
        let done = self.done.raw;
        let once = vk::CommandBufferBeginInfo::default()
            .flags(vk::CommandBufferUsageFlags::ONE_TIME_SUBMIT);
        // SAFETY: the last submission has been waited for, so none of these is in use.
        unsafe {
            device.reset_fences(&[done]).context("reset a fence")?;
            device
                .reset_command_pool(self.pool.raw, Default::default())
                .context("reset commands")?;
            device.begin_command_buffer(commands, &once).context("begin commands")?;
        }
        // SAFETY: they have just begun, and are submitted and waited for below.
        let mut recorder = unsafe { self.recorder_for(commands) };
        record(&mut recorder);

        let start = Instant::now();
        let submission = vk::SubmitInfo::default().command_buffers(std::slice::from_ref(&commands));
        // SAFETY: all that was recorded is borrowed until after the wait.
        unsafe {
            device.end_command_buffer(commands).context("end commands")?;
            device.queue_submit(self.raw, &[submission], done).context("submit commands")?;
            let waited = device.wait_for_fences(&[done], true, u64::MAX);
            // Waiting for the whole device would race with a host that uses its other queues.
            waited.or_else(|_| device.queue_wait_idle(self.raw)).context("finish its commands")?;
        }
        let timed = if recorder.is_timed { self.timed_part()? } else { None };
        Ok(timed.unwrap_or_else(|| start.elapsed()))
    }

    /// Waits for all that anybody has submitted to the queue.
    pub(crate) fn drain(&mut self) -> Result<()> {
        self.run(|recorder| recorder.barrier()).map(drop)
    }

    /// Records into commands that somebody else has begun, and will submit.
    ///
    /// # Safety
    ///
    /// They must be for this queue, and outside a render pass. All that the recorder borrows must
    /// stay as it is until they have run.
    pub(crate) unsafe fn recorder_for(&self, commands: vk::CommandBuffer) -> Recorder<'_> {
        Recorder {
            device: &self.pool.device.raw,
            commands,
            timestamps: self.timestamps.as_ref().map(|pool| pool.raw),
            is_timed: false,
            bound: Vec::new(),
            _borrows: PhantomData,
        }
    }

    /// The time of the [timed](Recorder::timed) part that ran last, if the queue has timestamps.
    pub(crate) fn timed_part(&self) -> Result<Option<Duration>> {
        let Some(timestamps) = self.timestamps.as_ref().map(|pool| pool.raw) else {
            return Ok(None);
        };
        let device = &self.pool.device;
        let mut ticks = [0u64; 2];
        let flags = vk::QueryResultFlags::TYPE_64 | vk::QueryResultFlags::WAIT;
        // SAFETY: a submission that has ended wrote both queries.
        unsafe { device.raw.get_query_pool_results(timestamps, 0, &mut ticks, flags) }
            .context("read timestamps")?;
        let ticks =
            ticks[1].wrapping_sub(ticks[0]) & u64::MAX >> (64 - device.adapter.timestamp_bits);
        let nanoseconds = ticks as f64 * f64::from(device.adapter.limits.timestamp_period);
        Ok(Some(Duration::from_nanos(nanoseconds as u64)))
    }
}

impl<'a> Recorder<'a> {
    /// Copies `bytes` between two buffers.
    pub(crate) fn copy(&mut self, from: BufferOffset<'a>, to: BufferOffset<'a>, bytes: u64) {
        assert!(
            from.offset + bytes <= from.buffer.bytes() && to.offset + bytes <= to.buffer.bytes()
        );
        if bytes > 0 {
            let part =
                [vk::BufferCopy { src_offset: from.offset, dst_offset: to.offset, size: bytes }];
            // SAFETY: the ranges were just checked.
            unsafe {
                self.device.cmd_copy_buffer(
                    self.commands,
                    from.buffer.handle.raw,
                    to.buffer.handle.raw,
                    &part,
                )
            };
            self.barrier();
        }
    }

    /// Sets every four bytes of a buffer.
    pub(crate) fn fill(&mut self, buffer: &'a Buffer, word: u32) {
        // SAFETY: the buffer is alive.
        unsafe {
            self.device.cmd_fill_buffer(self.commands, buffer.handle.raw, 0, vk::WHOLE_SIZE, word)
        };
        self.barrier();
    }

    /// Runs a kernel on buffers that are large enough for `batch`. Throughout a recording, a
    /// pipeline keeps the buffers that it was first given.
    pub(crate) fn dispatch(
        &mut self,
        pipeline: &'a Pipeline,
        buffer_for: impl Fn(Binding) -> &'a Buffer,
        batch: Batch,
        groups: Workgroups,
    ) {
        if !self.bound.contains(&pipeline.set) {
            pipeline.bind(&buffer_for);
            self.bound.push(pipeline.set);
        }
        let device = self.device;
        let commands = self.commands;
        let layout = pipeline.layout.raw;
        let compute = vk::PipelineBindPoint::COMPUTE;
        let stage = vk::ShaderStageFlags::COMPUTE;
        // SAFETY: the set has been written, and kernels touch no element beyond the batch.
        unsafe {
            device.cmd_bind_pipeline(commands, compute, pipeline.handle.raw);
            device.cmd_bind_descriptor_sets(commands, compute, layout, 0, &[pipeline.set], &[]);
            device.cmd_push_constants(commands, layout, stage, 0, bytemuck::bytes_of(&batch));
            match groups {
                Workgroups::Direct(groups) => device.cmd_dispatch(commands, groups.x, groups.y, 1),
                Workgroups::Indirect(binding, offset) => {
                    device.cmd_dispatch_indirect(commands, buffer_for(binding).handle.raw, offset)
                }
            }
        }
        self.barrier();
    }

    /// Overwrites an image with rows of four bytes a pixel, after all earlier commands on the queue
    /// and before all later ones.
    ///
    /// # Safety
    ///
    /// The image must be of this device and this size, and able to take such a copy.
    pub(crate) unsafe fn copy_to_image(&mut self, from: &'a Buffer, image: HostImage, size: UVec2) {
        use vk::{AccessFlags as Access, ImageLayout as Layout, PipelineStageFlags as Stage};
        assert!(4 * size.as_u64vec2().element_product() <= from.bytes());
        let whole = vk::ImageSubresourceRange::default()
            .aspect_mask(image.aspect)
            .level_count(1)
            .layer_count(1);
        let change = |from: ImageState, to: ImageState| {
            let barrier = vk::ImageMemoryBarrier::default()
                .image(image.raw)
                .subresource_range(whole)
                .src_queue_family_index(vk::QUEUE_FAMILY_IGNORED)
                .dst_queue_family_index(vk::QUEUE_FAMILY_IGNORED)
                .src_access_mask(from.access)
                .dst_access_mask(to.access)
                .old_layout(from.layout)
                .new_layout(to.layout);
            let flags = vk::DependencyFlags::empty();
            // SAFETY: the caller's.
            unsafe {
                self.device.cmd_pipeline_barrier(
                    self.commands,
                    from.stage,
                    to.stage,
                    flags,
                    &[],
                    &[],
                    &[barrier],
                )
            };
        };
        let copying = ImageState {
            stage: Stage::TRANSFER,
            access: Access::TRANSFER_WRITE,
            layout: Layout::TRANSFER_DST_OPTIMAL,
        };
        let part = vk::BufferImageCopy::default()
            .image_subresource(
                vk::ImageSubresourceLayers::default().aspect_mask(image.aspect).layer_count(1),
            )
            .image_extent(vk::Extent3D { width: size.x, height: size.y, depth: 1 });

        change(
            ImageState {
                stage: Stage::ALL_COMMANDS,
                access: Access::MEMORY_WRITE,
                layout: Layout::UNDEFINED,
            },
            copying,
        );
        // SAFETY: the caller's, and the buffer's size was just checked.
        unsafe {
            self.device.cmd_copy_buffer_to_image(
                self.commands,
                from.handle.raw,
                image.raw,
                copying.layout,
                &[part],
            )
        };
        change(
            copying,
            ImageState {
                stage: Stage::ALL_COMMANDS,
                access: Access::MEMORY_READ | Access::MEMORY_WRITE,
                layout: image.layout,
            },
        );
    }

    /// Records the one part whose time [`Queue::run`] returns.
    pub(crate) fn timed(&mut self, record: impl FnOnce(&mut Self)) {
        let Some(pool) = self.timestamps else { return record(self) };
        let after_all = vk::PipelineStageFlags::BOTTOM_OF_PIPE;
        // SAFETY: the pool has two queries, which are reset before they are written.
        unsafe {
            self.device.cmd_reset_query_pool(self.commands, pool, 0, 2);
            self.device.cmd_write_timestamp(self.commands, after_all, pool, 0);
        }
        record(self);
        // SAFETY: as above.
        unsafe { self.device.cmd_write_timestamp(self.commands, after_all, pool, 1) };
        self.is_timed = true;
    }

    /// Each command here needs the whole result of the one before, so finer barriers gain nothing.
    fn barrier(&mut self) {
        use vk::{AccessFlags as Access, PipelineStageFlags as Stage};
        let stages = Stage::DRAW_INDIRECT | Stage::COMPUTE_SHADER | Stage::TRANSFER;
        let writes = Access::SHADER_WRITE | Access::TRANSFER_WRITE;
        let reads = Access::INDIRECT_COMMAND_READ
            | Access::SHADER_READ
            | Access::TRANSFER_READ
            | Access::HOST_READ;
        let barrier =
            [vk::MemoryBarrier::default().src_access_mask(writes).dst_access_mask(writes | reads)];
        let later = stages | Stage::HOST;
        let flags = vk::DependencyFlags::empty();
        // SAFETY: a compute queue has all of these stages.
        unsafe {
            self.device.cmd_pipeline_barrier(
                self.commands,
                stages,
                later,
                flags,
                &barrier,
                &[],
                &[],
            )
        };
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::device::BufferUsage;

    #[test]
    fn validation_sees_a_missing_barrier() {
        let device = Device::new(true).unwrap();
        let mut queue = Queue::new(&device).unwrap();
        let [from, to] = ["from", "to"]
            .map(|name| Buffer::new(&device, name, BufferUsage::Storage, 64).unwrap());
        queue
            .run(|recorder| {
                recorder.fill(&from, 0);
                recorder.copy(from.at(0), to.at(0), 64);
            })
            .unwrap();
        assert_eq!(device.log().messages(), [""; 0]);

        queue
            .run(|recorder| {
                // SAFETY: the buffer is alive, and nothing reads the result of the race.
                unsafe {
                    recorder.device.cmd_fill_buffer(recorder.commands, from.handle.raw, 0, 64, 0)
                };
                recorder.copy(from.at(0), to.at(0), 64);
            })
            .unwrap();
        assert!(device.log().messages().concat().contains("SYNC-HAZARD"));
    }
}
