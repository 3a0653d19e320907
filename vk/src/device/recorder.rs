//! Records commands, with the barriers between them.

use std::{ops::Range, sync::Arc};

use ash::vk;
use budwood_shaders::{Binding, layout::Batch};
use glam::UVec2;

use super::{Buffer, Pipeline, Transfers, transfers::CopySource};
use crate::target::HostImage;

/// The most timestamps in one submission. The last part takes all the time that is left.
pub(super) const MAX_TIMESTAMPS: u32 = 1024;

pub(super) const TIMESTAMP_BYTES: u64 = size_of::<[u64; MAX_TIMESTAMPS as usize]>() as u64;

/// Records one submission's commands. Only a [`barrier`](Self::barrier) orders them.
pub(crate) struct Recorder<'a> {
    pub(super) device: &'a ash::Device,
    pub(super) commands: vk::CommandBuffer,
    /// Which of each pipeline's descriptor sets is idle.
    pub(super) slot: usize,
    pub(super) timestamps: Option<vk::QueryPool>,
    /// It gets the timestamps, and then what is reported.
    pub(super) readback: &'a Buffer,
    /// The buffers that must live until the commands have run.
    pub(super) kept: Vec<Arc<Buffer>>,
    /// The name of each timed part.
    pub(super) parts: Vec<&'static str>,
    /// Whether the submission gives a [`Report`](super::Report).
    pub(super) reports: bool,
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

impl Recorder<'_> {
    /// Makes the copies that have piled up. Only those that touch one buffer wait for each other.
    pub(super) fn transfer(&mut self, transfers: &Transfers) {
        let mut written = Vec::new();
        for copy in &transfers.copies {
            let from = match &copy.from {
                CopySource::Staging(index) => &transfers.staging[*index],
                CopySource::Buffer(buffer) => {
                    self.kept.push(Arc::clone(buffer));
                    buffer
                }
            };
            if written.contains(&from.id) || written.contains(&copy.to.id) {
                self.barrier();
                written.clear();
            }
            written.push(copy.to.id);
            self.kept.push(Arc::clone(&copy.to));
            self.copy_part(from, &copy.to, copy.part);
        }
    }

    /// Copies the first `bytes` of a buffer to another.
    pub(crate) fn copy(&mut self, from: &Arc<Buffer>, to: &Arc<Buffer>, bytes: u64) {
        self.kept.extend([from, to].map(Arc::clone));
        self.copy_part(from, to, vk::BufferCopy::default().size(bytes));
    }

    /// Has the submission give a report, with as much of the start of a buffer as that holds.
    pub(crate) fn report(&mut self, from: &Arc<Buffer>) {
        self.kept.push(Arc::clone(from));
        let size = self.readback.bytes() - TIMESTAMP_BYTES;
        self.copy_part(
            from,
            self.readback,
            vk::BufferCopy::default().dst_offset(TIMESTAMP_BYTES).size(size),
        );
        // Asking for them from the host would make lavapipe wait for every later submission too.
        if let Some(pool) = self.timestamps.filter(|_| !self.parts.is_empty()) {
            let count = self.parts.len() as u32 + 1;
            let flags = vk::QueryResultFlags::TYPE_64 | vk::QueryResultFlags::WAIT;
            let to = self.readback.handle.raw;
            let stride = size_of::<u64>() as u64;
            // SAFETY: these queries have been written, and the buffer has room for all.
            unsafe {
                self.device.cmd_copy_query_pool_results(
                    self.commands,
                    pool,
                    0,
                    count,
                    to,
                    0,
                    stride,
                    flags,
                )
            };
        }
        self.reports = true;
    }

    fn copy_part(&self, from: &Buffer, to: &Buffer, part: vk::BufferCopy) {
        assert!(part.src_offset + part.size <= from.bytes());
        assert!(part.dst_offset + part.size <= to.bytes());
        if part.size > 0 {
            let [from, to] = [from, to].map(|it| it.handle.raw);
            // SAFETY: the ranges were just checked, and the submission keeps both buffers.
            unsafe { self.device.cmd_copy_buffer(self.commands, from, to, &[part]) };
        }
    }

    /// Copies a part of a buffer to the bytes that follow it.
    pub(crate) fn repeat(&mut self, buffer: &Arc<Buffer>, part: Range<u64>) {
        self.kept.push(Arc::clone(buffer));
        let copy = vk::BufferCopy {
            src_offset: part.start,
            dst_offset: part.end,
            size: part.end - part.start,
        };
        self.copy_part(buffer, buffer, copy);
    }

    /// Sets every four bytes of a buffer.
    pub(crate) fn fill(&mut self, buffer: &Arc<Buffer>, word: u32) {
        self.fill_start(buffer, buffer.bytes(), word);
    }

    /// The same for only its first `bytes`.
    pub(crate) fn fill_start(&mut self, buffer: &Arc<Buffer>, bytes: u64, word: u32) {
        assert!(bytes <= buffer.bytes());
        self.kept.push(Arc::clone(buffer));
        // SAFETY: the range was just checked, and the submission keeps the buffer.
        unsafe {
            self.device.cmd_fill_buffer(self.commands, buffer.handle.raw, 0, bytes & !3, word)
        };
    }

    /// Runs a kernel on buffers that are large enough for `batch`. Throughout a recording, a
    /// pipeline must be given the same buffers, and it must live until that has run.
    pub(crate) fn dispatch<'b>(
        &mut self,
        pipeline: &Pipeline,
        buffer_for: impl Fn(Binding) -> &'b Arc<Buffer>,
        batch: Batch,
        groups: Workgroups,
    ) {
        let first = self.kept.len();
        self.kept
            .extend(pipeline.kernel.descriptors().map(|(_, it, _)| Arc::clone(buffer_for(it))));
        let set = pipeline.bind(self.slot, &self.kept[first..]);
        let device = self.device;
        let commands = self.commands;
        let layout = pipeline.layout.raw;
        let compute = vk::PipelineBindPoint::COMPUTE;
        let stage = vk::ShaderStageFlags::COMPUTE;
        // SAFETY: the set has been written, and kernels touch no element beyond the batch.
        unsafe {
            device.cmd_bind_pipeline(commands, compute, pipeline.handle.raw);
            device.cmd_bind_descriptor_sets(commands, compute, layout, 0, &[set], &[]);
            device.cmd_push_constants(commands, layout, stage, 0, bytemuck::bytes_of(&batch));
            match groups {
                Workgroups::Direct(groups) => device.cmd_dispatch(commands, groups.x, groups.y, 1),
                Workgroups::Indirect(binding, offset) => {
                    device.cmd_dispatch_indirect(commands, buffer_for(binding).handle.raw, offset)
                }
            }
        }
    }

    /// Overwrites an image with rows of four bytes a pixel, after all earlier commands on the queue
    /// and before all later ones.
    ///
    /// # Safety
    ///
    /// The image must be of this device and this size, and able to take such a copy.
    pub(crate) unsafe fn copy_to_image(
        &mut self,
        from: &Arc<Buffer>,
        image: HostImage,
        size: UVec2,
    ) {
        use vk::{AccessFlags as Access, ImageLayout as Layout, PipelineStageFlags as Stage};
        assert!(4 * size.as_u64vec2().element_product() <= from.bytes());
        self.kept.push(Arc::clone(from));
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

    /// Starts the clock for [`Self::end_part`].
    pub(crate) fn start_timing(&mut self) {
        if let Some(pool) = self.timestamps {
            // SAFETY: the pool has so many queries, and none is in use.
            unsafe { self.device.cmd_reset_query_pool(self.commands, pool, 0, MAX_TIMESTAMPS) };
        }
        self.write_timestamp();
    }

    /// Names the time since the last part. `is_last` ensures that all of it is counted.
    pub(crate) fn end_part(&mut self, name: &'static str, is_last: bool) {
        if is_last || self.parts.len() + 2 < MAX_TIMESTAMPS as usize {
            self.parts.push(name);
            self.write_timestamp();
        }
    }

    fn write_timestamp(&mut self) {
        if let Some(pool) = self.timestamps {
            let after_all = vk::PipelineStageFlags::BOTTOM_OF_PIPE;
            let index = self.parts.len() as u32;
            // SAFETY: the query is in the pool, and has been reset.
            unsafe { self.device.cmd_write_timestamp(self.commands, after_all, pool, index) };
        }
    }

    /// Has later commands, and the host, wait for all the earlier ones. Nearly every kernel needs the
    /// whole result of the one before, so finer barriers would gain nothing.
    pub(crate) fn barrier(&mut self) {
        use vk::{AccessFlags as Access, PipelineStageFlags as Stage};
        let stages = Stage::DRAW_INDIRECT | Stage::COMPUTE_SHADER | Stage::TRANSFER;
        let writes = Access::SHADER_WRITE | Access::TRANSFER_WRITE;
        let reads = Access::INDIRECT_COMMAND_READ
            | Access::UNIFORM_READ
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
