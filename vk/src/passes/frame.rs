//! Interactive frames. At rest each adds a sample to the film, and in motion each is joined with the
//! history of those before. Either is then scaled to the size that it is shown at.

use std::{ops::Range, sync::Arc};

use ash::vk;
use budwood_render::backend::jitter;
use budwood_shaders::{
    Binding, Kernel, Switch,
    layout::{Batch, Frame, GROUP_SIDE, Lighting, SCALED_ROWS},
};
use budwood_world::{Scene, render::Options};
use glam::UVec2;

use super::{
    Dispatch, Features, FrameRequest, Passes, Resources,
    accumulator::{Accumulator, AccumulatorKey},
    band::{Band, rows_for},
    frame_state::{Held, History},
    history::FrameView,
    moving::MovingFrame,
    view::{Purpose, ViewSetup},
    wavefront::groups_over,
};
use crate::{
    device::{Recorder, Workgroups},
    error::Result,
    target::{FrameFormat, Target, invalid},
    tree::{Pacing, Plan},
};

/// Scaling reads up to this many rows of the film to either side.
const SCALING_REACH: u32 = 3;
/// A picture that comes to rest fades from its history to the film over at most this many samples.
const FADING_SAMPLES: u32 = 16;

/// A frame that has all that it needs on the device.
#[derive(Default)]
struct PreparedFrame {
    dispatches: Vec<Dispatch>,
    rays: usize,
    /// The samples that each pixel will have.
    samples: u32,
    /// What the buffers will hold once the dispatches have run.
    held: Held,
}

/// How a frame is to be made.
#[derive(Clone, Copy)]
struct FrameGoal {
    format: FrameFormat,
    ray_budget: u32,
    pacing: Pacing,
}

impl Passes {
    /// Puts a frame into the host's `commands`, or with none, submits it.
    ///
    /// # Safety
    ///
    /// That of [`Renderer::record`](crate::Renderer::record).
    #[expect(unsafe_code, reason = "only the host can vouch for its handles")]
    pub(crate) unsafe fn record(
        &mut self,
        commands: Option<vk::CommandBuffer>,
        request: FrameRequest<'_>,
        target: &Target,
    ) -> Result<()> {
        self.queue.poll()?;
        self.read_reports();
        let format = target.frame_format;
        let goal = FrameGoal { format, ray_budget: target.ray_budget, pacing: Pacing::Background };
        let frame = self.prepare(request, goal)?;
        self.compile(&frame.dispatches)?;
        let Self { queue, bindings, tree, pipelines, frames, .. } = self;
        let resources = Resources { bindings, tree, pipelines, is_unscaled: frames.is_unscaled };
        let images =
            [(Binding::FrameColors, Some(target.color)), (Binding::FrameDepths, target.depth)];
        let record = |recorder: &mut Recorder<'_>| {
            resources.encode(recorder, &frame.dispatches);
            for (binding, image) in images {
                if let Some(image) = image {
                    // SAFETY: the caller vouches for the images, and the buffers are as large as those.
                    unsafe { recorder.copy_to_image(bindings.get(binding), image, format.size) };
                }
            }
        };
        match commands {
            // SAFETY: the caller vouches for the commands.
            Some(commands) => unsafe { queue.lend(commands, record) }?,
            None => queue.submit(record)?,
        }
        self.expect_report(frame.rays, true);
        self.frames.held = frame.held;
        self.lent_samples = [frame.samples, request.options.samples];
        self.read_reports();
        self.publish_frame();
        Ok(())
    }

    pub(crate) fn draw_frame(&mut self, request: FrameRequest<'_>, size: UVec2) -> Result<&[u8]> {
        let format = FrameFormat::rgba(size)?;
        let pixels = size.x as usize * size.y as usize;
        let frame = self.prepare(
            request,
            FrameGoal { format, ray_budget: u32::MAX, pacing: Pacing::Amortized },
        )?;
        let has_requests =
            self.run(&frame.dispatches, frame.rays, &[(Binding::FrameColors, pixels)])?;
        self.frames.held = frame.held;
        self.stats.samples = if has_requests { 0 } else { frame.samples };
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

    /// The pixels in a band of a frame. That is one submission however it is split, so its bands are
    /// twice as large as a still's, and fill a large device.
    pub(super) fn frame_band_pixels(&self) -> u32 {
        self.band_pixels(2 * self.options.batch_rays)
    }

    fn prepare(&mut self, request: FrameRequest<'_>, goal: FrameGoal) -> Result<PreparedFrame> {
        let FrameRequest { scene, camera, options } = request;
        let mut setup = ViewSetup::new(camera, options, Purpose::Frame)?;
        self.require_room("picture", options.size, Binding::Film)?;
        self.require_room("frame", goal.format.size, Binding::FrameColors)?;
        let (plan, lighting, wanted) = self.set_up_frame(scene, &mut setup, goal.pacing)?;
        let held = std::mem::take(&mut self.frames.held);
        if self.frames.last_ready.is_none() {
            return self.blank(&setup, goal.format);
        }
        let key = AccumulatorKey::new(scene, camera, options, &plan, self.features);
        let view = FrameView::new(scene, &setup, &plan, lighting);
        let mut frame = match held.accumulator.as_ref().is_some_and(|it| it.is_for(&key)) {
            true => self.resting(&setup, goal, held)?,
            false => self.changed(&setup, goal, held, key, view, &plan)?,
        };
        // A host draws until all samples are in, and so until the detail and the kernels are.
        if !self.tree.is_final(&plan, scene, &setup.viewpoint) || self.features != wanted {
            frame.samples = 0;
        }
        Ok(frame)
    }

    /// Gives the device all that the frame needs, and chooses features whose kernels are ready, if any
    /// are. The last result is the features that it wants.
    fn set_up_frame(
        &mut self,
        scene: &Scene,
        setup: &mut ViewSetup<'_>,
        pacing: Pacing,
    ) -> Result<(Arc<Plan>, Lighting, Features)> {
        loop {
            // A kernel that knows no triangles would take the cells around them for voxels.
            setup.viewpoint.may_fit = !self.frames.awaits_smooth;
            let plan = self.set_up(scene, setup, pacing)?;
            let lighting = self.set_up_light(scene, setup, &plan)?;
            let wanted = self.features;
            self.frames.last_ready = self.usable_features()?;
            self.features = self.frames.last_ready.unwrap_or(wanted);
            self.frames.awaits_smooth = wanted.is_smooth && !self.features.is_smooth;
            if setup.viewpoint.may_fit != self.frames.awaits_smooth {
                return Ok((plan, lighting, wanted));
            }
        }
    }

    /// The features that the frame wants, or while those are compiled, the last frame's.
    fn usable_features(&mut self) -> Result<Option<Features>> {
        let wanted = self.features;
        let last_ready = self.frames.last_ready;
        // Kernels of any other kind would read a palette that is not there.
        let must_wait = last_ready.is_some_and(|last| {
            last.has_hints != wanted.has_hints || last.has_blocks && !wanted.has_blocks
        });
        let may_go_on =
            self.options.background_compiles && !must_wait && last_ready != Some(wanted);
        let variants = || wanted.frame_variants(self.options.history);
        if may_go_on && !self.pipelines.request(&self.device, variants())? {
            return Ok(last_ready);
        }
        Ok(Some(wanted))
    }

    /// A frame that shows something else than the last: in motion if it can be, and otherwise from nothing.
    fn changed(
        &mut self,
        setup: &ViewSetup<'_>,
        goal: FrameGoal,
        held: Held,
        key: AccumulatorKey,
        view: FrameView,
        plan: &Plan,
    ) -> Result<PreparedFrame> {
        let size = setup.options.size;
        let has_history = self.options.history && self.features.allows_history();
        let is_whole = u64::from(goal.ray_budget) >= size.as_u64vec2().element_product();
        let colors_size =
            self.history_size(size, goal.format.size).filter(|_| has_history && is_whole);
        let film_samples = held.accumulator.as_ref().map_or(0, |it| it.progress.samples);
        let mut accumulator = Accumulator::after(held.accumulator, key);

        if let Some((history, colors_size)) = held.history.zip(colors_size)
            && let Some(reprojection) = view.reproject(&history.view, plan)?
        {
            let MovingFrame { mut dispatches, sample, colors_size } =
                self.moving_frame(setup, &history, reprojection, colors_size, film_samples)?;
            self.frames.is_unscaled = colors_size == goal.format.size;
            self.write(Binding::Frame, &[setup.frame(goal.format, colors_size)])?;
            let is_bgra = self.frames.is_unscaled && goal.format.is_bgra;
            dispatches.extend(self.bloom_of_history(colors_size, is_bgra)?);
            let batch = Batch {
                kept: [0, goal.format.size.y],
                jitter: jitter(sample).as_vec2().to_array(),
                ..Batch::default()
            };
            let mut scaling = self.scaling(goal.format, batch, false)?;
            scaling.retain(|it| it.variant.kernel != Kernel::Scale || !self.frames.is_unscaled);
            dispatches.extend(scaling);
            accumulator.progress = accumulator.progress.uncovered();
            let held = Held {
                accumulator: Some(accumulator),
                history: Some(History { view, colors_size: Some(colors_size), frames: sample }),
                shown: Some(goal.format),
                shows_history: true,
            };
            return Ok(PreparedFrame {
                dispatches,
                rays: size.element_product() as usize,
                samples: 1,
                held,
            });
        }
        let history = has_history.then_some(History { view, colors_size: None, frames: 0 });
        let held = Held {
            accumulator: Some(accumulator),
            history,
            shown: held.shown,
            shows_history: false,
        };
        self.resting(setup, goal, held)
    }

    /// A frame that adds to the film, or only shows it.
    fn resting(
        &mut self,
        setup: &ViewSetup<'_>,
        goal: FrameGoal,
        mut held: Held,
    ) -> Result<PreparedFrame> {
        let Options { size, samples: wanted, .. } = *setup.options;
        let is_shown = held.shown.replace(goal.format) == Some(goal.format);
        held.shows_history &= is_shown;
        // The frame that came from the history has counted as a sample.
        if held.shows_history && wanted == 1 {
            return Ok(PreparedFrame { samples: 1, held, ..PreparedFrame::default() });
        }
        let progress = &mut held.accumulator.as_mut().expect("a frame at rest has one").progress;
        self.reserve_film(size.element_product() as usize)?;
        let most = if is_shown { rows_for(goal.ray_budget, size.x) } else { size.y };
        let catches_up = held.shows_history && progress.samples == 0 && most / 2 >= size.y;
        let sample = progress.samples;
        let mut traced = Vec::new();
        let mut dispatches = Vec::new();
        for sample in (sample..wanted).take(1 + usize::from(catches_up)) {
            for rows in progress.advance(most) {
                for band in Band::split(
                    size,
                    rows.clone(),
                    self.frame_band_pixels(),
                    self.features.margin(),
                ) {
                    dispatches.extend(self.film_sample(
                        setup,
                        &band,
                        band.batch(sample, band.kept.start),
                    )?);
                }
                traced.push(rows);
            }
        }

        let height = goal.format.size.y;
        let filled = progress.filled_rows();
        if self.uploads.blooms && !traced.is_empty() {
            dispatches.extend(self.bloom_of_film(size, filled)?);
        }
        let changed = match traced.as_slice() {
            [] if is_shown => 0..0,
            // A lamp's bloom reaches far from the rows that it is in.
            [_] if is_shown && self.uploads.blooms => {
                scaled_rows(&(0..filled), progress.is_covered, size.y, height)
            }
            [rows] if is_shown => scaled_rows(rows, progress.is_covered, size.y, height),
            _ => 0..height,
        };
        let faded = (sample + 1 + u32::from(catches_up)) as f32 / wanted.min(FADING_SAMPLES) as f32;
        let kept_share = if held.shows_history { (1.0 - faded).max(0.0) } else { 0.0 };
        held.shows_history &= kept_share > 0.0;
        self.write(Binding::Frame, &[Frame { kept_share, ..setup.frame(goal.format, size) }])?;
        let batch = Batch { kept: [changed.start, changed.end], ..Batch::default() };
        dispatches.extend(self.scaling(goal.format, batch, held.shows_history)?);
        let rays = traced.iter().map(Range::len).sum::<usize>() * size.x as usize;
        Ok(PreparedFrame { dispatches, rays, samples: progress.samples, held })
    }

    /// Makes the frame all sky, with no kernel.
    fn blank(&mut self, setup: &ViewSetup<'_>, format: FrameFormat) -> Result<PreparedFrame> {
        let words =
            [Binding::FrameColors, Binding::FrameDepths].into_iter().zip(setup.blank(format));
        for (binding, word) in words.take(1 + usize::from(format.projection.is_some())) {
            self.bindings.reserve(&[binding], format.size.element_product() as usize)?;
            self.queue.submit(|recorder| recorder.fill(self.bindings.get(binding), word))?;
        }
        Ok(PreparedFrame::default())
    }

    /// The dispatches that bring the rows of the frame which `batch` keeps up to date.
    fn scaling(&mut self, format: FrameFormat, batch: Batch, fades: bool) -> Result<Vec<Dispatch>> {
        let size = UVec2::new(format.size.x, batch.kept[1] - batch.kept[0]);
        let columns =
            UVec2::new(size.x.div_ceil(GROUP_SIDE * GROUP_SIDE), size.y.div_ceil(SCALED_ROWS));
        let colors = (Kernel::Scale, Binding::FrameColors, Workgroups::Direct(columns));
        let depths = (Kernel::Project, Binding::FrameDepths, groups_over(size));
        let dispatch = |(kernel, binding, groups)| {
            self.bindings.reserve(&[binding], format.size.element_product() as usize)?;
            let variant = self.features.variant(kernel).with(Switch::Fades, fades);
            Ok(Dispatch { variant, batch, groups })
        };
        [colors].into_iter().chain(format.projection.map(|_| depths)).map(dispatch).collect()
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
