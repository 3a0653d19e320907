//! A frame in motion: one jittered sample a pixel and one probe for four, joined with the frames before.

use budwood_shaders::{
    Binding, Kernel,
    layout::{Batch, Past},
};
use glam::UVec2;

use super::{
    Dispatch, Passes, band::Band, frame_state::History, history::Reprojection, view::ViewSetup,
    wavefront::groups_over,
};
use crate::error::Result;

/// The history of colour is at most this many times as wide as what is traced. Any finer, and few of
/// its pixels would get a sample while it lasts.
const MAX_UPSCALE: u32 = 2;
/// The side of the square of pixels that share a probe.
const PROBE_STRIDE: u32 = 2;
/// A film with this many samples is a better history than the one that it came after.
const SAMPLES_TO_SEED: u32 = 4;

/// A frame in motion that has all that it needs on the device.
pub(super) struct MovingFrame {
    pub(super) dispatches: Vec<Dispatch>,
    /// The sample that it has traced, and the size of the colours that it leaves.
    pub(super) sample: u32,
    pub(super) colors_size: UVec2,
}

impl Passes {
    /// The size of the history of colour, for a picture that is shown at `frame_size`; or `None` if
    /// the device cannot bind its histories.
    pub(super) fn history_size(&self, size: UVec2, frame_size: UVec2) -> Option<UVec2> {
        let colors_size = frame_size.clamp(size, MAX_UPSCALE * size);
        let fits = |binding, size: UVec2| {
            size.as_u64vec2().element_product() <= self.bindings.max_elements(binding)
        };
        (fits(Binding::NextLights, size) && fits(Binding::NextColors, colors_size))
            .then_some(colors_size)
    }

    /// The film holds `film_samples` of the last frame's view.
    pub(super) fn moving_frame(
        &mut self,
        setup: &ViewSetup<'_>,
        history: &History,
        Reprojection { past, changes, movers }: Reprojection,
        colors_size: UVec2,
        film_samples: u32,
    ) -> Result<MovingFrame> {
        self.bindings.swap(Binding::PastLights, Binding::NextLights);
        self.bindings.swap(Binding::PastColors, Binding::NextColors);
        let mut dispatches = Vec::new();
        let mut past_size = history.colors_size;
        let size = setup.options.size;
        let pixels = size.element_product() as usize;
        // A film whose depths are about to be replaced by more cannot be read.
        let has_film = history.view.size.element_product() as usize >= pixels;
        if has_film && film_samples >= if past_size.is_some() { SAMPLES_TO_SEED } else { 1 } {
            let film_size = *past_size.insert(history.view.size);
            self.bindings.reserve(&[Binding::PastColors], film_size.element_product() as usize)?;
            let batch = Batch { sample_index: film_samples, ..Batch::default() };
            let variant = self.features.variant(Kernel::Seed);
            dispatches.push(Dispatch { variant, batch, groups: groups_over(film_size) });
        }
        let [colors, light] = past.limits;
        let limits =
            [past_size.map_or(0.0, |_| colors), history.colors_size.map_or(0.0, |_| light)];
        let past = Past { colors_size: past_size.unwrap_or_default().to_array(), limits, ..past };
        self.write(Binding::Past, &[past])?;
        self.write(Binding::Changes, &changes)?;
        self.write(Binding::Movers, &movers)?;
        {
            use Binding::*;
            self.bindings.reserve(&[Radiances, Probes, Motions, Depths, NextLights], pixels)?;
            self.bindings.reserve(&[NextColors, Colors], colors_size.element_product() as usize)?;
        }

        // Sample 0 is that of a picture with no others: it has no jitter, and hard shadows.
        let sample = 1 + history.frames % (1 << 16);
        for band in Band::split(size, 0..size.y, self.frame_band_pixels(), 0) {
            let output_row = band.kept.start;
            let batch = band.batch(sample, 0);
            let batch = Batch { output_row, probe_stride: PROBE_STRIDE, probes_ask: 1, ..batch };
            dispatches.extend(self.wavefront(setup, &band, batch)?);
            let variant = self.features.variant(Kernel::Reproject);
            dispatches.push(Dispatch { variant, batch, groups: groups_over(band.size()) });
        }
        let batch = Batch { probe_stride: PROBE_STRIDE, ..Band::whole(size).batch(sample, 0) };
        dispatches.extend([(Kernel::Denoise, size), (Kernel::Antialias, colors_size)].map(
            |(kernel, size)| Dispatch {
                variant: self.features.variant(kernel),
                batch,
                groups: groups_over(size),
            },
        ));
        Ok(MovingFrame { dispatches, sample, colors_size })
    }
}
