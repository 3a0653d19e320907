//! Interactive frames: each adds a sample to the film, and scales that to the size that it is shown
//! at.

use std::ops::Range;

use ash::vk;
use budwood_shaders::{
    Binding, Kernel,
    layout::{Batch, GROUP_SIDE, SCALED_ROWS},
};
use budwood_world::{
    Scene,
    render::{Camera, Options},
};
use glam::UVec2;

use super::{
    Dispatch, Passes, Resources,
    accumulator::{Accumulator, AccumulatorKey},
    band::{Band, rows_for},
    camera::{LIT_MARGIN, groups_over},
    encode,
    features::Features,
    view::ViewSetup,
};
use crate::{
    device::Workgroups,
    error::Result,
    target::{FrameFormat, Target, invalid},
    tree::Pacing,
};

/// Scaling reads up to this many rows of the film to either side.
const SCALING_REACH: u32 = 3;

/// What a frame is to show.
#[derive(Clone, Copy)]
pub(crate) struct FrameRequest<'a> {
    pub(crate) scene: &'a Scene,
    pub(crate) camera: &'a Camera,
    pub(crate) options: &'a Options,
}

/// A frame that has all that it needs on the device.
struct PreparedFrame {
    dispatches: Vec<Dispatch>,
    rays: usize,
    /// What the film will hold once the dispatches have run. With none, the frame is blank.
    accumulator: Option<Accumulator>,
}

impl Passes {
    /// # Safety
    ///
    /// That of [`Renderer::record`](crate::Renderer::record).
    #[expect(unsafe_code, reason = "only the host can vouch for its handles")]
    pub(crate) unsafe fn record(
        &mut self,
        commands: vk::CommandBuffer,
        request: FrameRequest<'_>,
        target: &Target,
    ) -> Result<()> {
        let job = self.prepare(request, target.frame_format, target.ray_budget)?;
        self.compile(&job.dispatches)?;
        self.reserve_downloads(&[])?;
        let Self { queue, bindings, tree, pipelines, options: settings, .. } = self;
        // SAFETY: the caller vouches for the commands and the images. The buffers are as large as
        // the target, and `settle` precedes every change to them or to the pipelines.
        unsafe {
            let mut recorder = queue.recorder_for(commands);
            encode(
                &mut recorder,
                Resources { bindings, tree, pipelines },
                &job.dispatches,
                settings.count_work,
            );
            let images =
                [(Binding::FrameColors, Some(target.color)), (Binding::FrameDepths, target.depth)];
            for (binding, image) in images {
                if let Some(image) = image {
                    recorder.copy_to_image(
                        bindings.get(binding, tree),
                        image,
                        target.frame_format.size,
                    );
                }
            }
        }
        self.in_flight = Some(job.rays);
        self.accumulator = job.accumulator;
        self.shown = Some(target.frame_format);
        self.report_settled();
        Ok(())
    }

    pub(crate) fn draw_frame(&mut self, request: FrameRequest<'_>, size: UVec2) -> Result<&[u8]> {
        let frame_format = FrameFormat::rgba(size)?;
        let pixels = size.x as usize * size.y as usize;
        let job = self.prepare(request, frame_format, u32::MAX)?;
        self.run(&job.dispatches, job.rays, &[(Binding::FrameColors, pixels)])?;
        self.accumulator = job.accumulator;
        self.shown = Some(frame_format);
        Ok(self.bindings.read::<[u8; 4]>(Binding::FrameColors, pixels).as_flattened())
    }

    /// Draws a frame with the kernels that it wants, even if others are compiled in the background.
    #[cfg(feature = "window")]
    pub(crate) fn capture(&mut self, request: FrameRequest<'_>, size: UVec2) -> Result<&[u8]> {
        let usual = std::mem::replace(&mut self.options.background_compiles, false);
        let pixels = self.draw_frame(request, size).map(|rgba| rgba.len() / 4);
        self.options.background_compiles = usual;
        Ok(self.bindings.read::<[u8; 4]>(Binding::FrameColors, pixels?).as_flattened())
    }

    /// Until its job has run, the film and the frame count as lost.
    fn prepare(
        &mut self,
        FrameRequest { scene, camera, options }: FrameRequest<'_>,
        frame_format: FrameFormat,
        ray_budget: u32,
    ) -> Result<PreparedFrame> {
        options.validate()?;
        self.require_room("picture", options.size, Binding::Film)?;
        self.require_room("frame", frame_format.size, Binding::FrameColors)?;
        let (setup, plan) = self.set_up(scene, camera, options, Pacing::Amortized)?;
        self.set_up_light(scene, &setup)?;
        let wanted = self.features;
        let Some(features) = self.usable_features()? else {
            return self.blank(&setup, frame_format);
        };
        self.features = features;
        self.last_ready = Some(features);
        let key = AccumulatorKey::new(scene, camera, options, &plan, features);
        let mut accumulator = Accumulator::after(self.accumulator.take(), key);
        let is_shown = self.shown.take() == Some(frame_format);

        let size = options.size;
        let sample = accumulator.progress.samples;
        self.bindings.reserve_film(size.element_product() as usize)?;
        let most = if is_shown { rows_for(ray_budget, size.x) } else { size.y };
        let traced =
            if sample < options.samples { accumulator.progress.advance(most) } else { Vec::new() };
        let mut dispatches = Vec::new();
        for rows in &traced {
            for band in Band::split(size, rows.clone(), self.options.batch_rays, LIT_MARGIN) {
                dispatches.extend(self.lighting(
                    &setup,
                    &band,
                    band.batch(sample, band.kept.start),
                )?);
            }
        }

        self.bindings.write(Binding::Frame, &[setup.frame(frame_format)])?;
        let changed = match traced.as_slice() {
            [] if is_shown => 0..0,
            [rows] if is_shown => {
                scaled_rows(rows, accumulator.progress.is_covered, size.y, frame_format.size.y)
            }
            _ => 0..frame_format.size.y,
        };
        dispatches.extend(self.scaling(frame_format, changed)?);
        // A host draws until all samples are in, and so until the detail and the kernels are.
        self.stats.samples =
            if plan.is_settled && features == wanted { accumulator.progress.samples } else { 0 };
        let rays = traced.iter().map(Range::len).sum::<usize>() * size.x as usize;
        Ok(PreparedFrame { dispatches, rays, accumulator: Some(accumulator) })
    }

    /// The features that the frame wants, or while those are compiled, the last frame's.
    fn usable_features(&mut self) -> Result<Option<Features>> {
        let wanted = self.features;
        // Kernels of any other kind would read a palette that is not there.
        let must_wait = self.last_ready.is_some_and(|last| {
            last.has_hints != wanted.has_hints || last.has_blocks && !wanted.has_blocks
        });
        let may_go_on = self.options.background_compiles && !must_wait;
        if may_go_on && !self.pipelines.request(&self.device, wanted.frame_variants())? {
            return Ok(self.last_ready);
        }
        Ok(Some(wanted))
    }

    /// Makes the frame all sky, with no kernel.
    fn blank(&mut self, setup: &ViewSetup<'_>, frame_format: FrameFormat) -> Result<PreparedFrame> {
        let words =
            [Binding::FrameColors, Binding::FrameDepths].into_iter().zip(setup.blank(frame_format));
        for (binding, word) in words.take(1 + usize::from(frame_format.projection.is_some())) {
            self.bindings.reserve(binding, frame_format.size.element_product() as usize)?;
            let buffer = self.bindings.get(binding, &self.tree);
            self.queue.run(|recorder| recorder.fill(buffer, word))?;
        }
        Ok(PreparedFrame { dispatches: Vec::new(), rays: 0, accumulator: None })
    }

    /// The dispatches that bring rows of the frame up to date with the film.
    fn scaling(&mut self, frame_format: FrameFormat, rows: Range<u32>) -> Result<Vec<Dispatch>> {
        let size = UVec2::new(frame_format.size.x, rows.len() as u32);
        let columns =
            UVec2::new(size.x.div_ceil(GROUP_SIDE * GROUP_SIDE), size.y.div_ceil(SCALED_ROWS));
        let colors = (Kernel::Scale, Binding::FrameColors, Workgroups::Direct(columns));
        let depths = (Kernel::Project, Binding::FrameDepths, groups_over(size));
        let batch = Batch { kept: [rows.start, rows.end], ..Batch::default() };
        let dispatch = |(kernel, binding, groups)| {
            self.bindings.reserve(binding, frame_format.size.element_product() as usize)?;
            Ok(Dispatch { variant: self.features.variant(kernel), batch, groups })
        };
        [colors].into_iter().chain(frame_format.projection.map(|_| depths)).map(dispatch).collect()
    }

    /// Fails unless the device can bind a buffer that has an element for each pixel.
    fn require_room(&self, name: &str, UVec2 { x, y }: UVec2, binding: Binding) -> Result<()> {
        let most = self.bindings.max_elements(binding);
        if u64::from(x) * u64::from(y) > most {
            return Err(invalid(format!(
                "the {name} is {x}x{y}, but this device allows {most} pixels"
            )));
        }
        Ok(())
    }
}

/// The rows of a frame that change with `rows` of its film. Those that would read a row which the
/// film does not have yet are left for later.
fn scaled_rows(rows: &Range<u32>, is_covered: bool, film_height: u32, height: u32) -> Range<u32> {
    let end =
        if is_covered { rows.end + SCALING_REACH } else { rows.end.saturating_sub(SCALING_REACH) };
    let scale = |row: u32| row.min(film_height) * height / film_height;
    scale(rows.start.saturating_sub(SCALING_REACH))..scale(end)
}
