//! Pictures and depths that are read back, a band at a time.
//!
//! They are exact: a sample in which any ray has hit a deferred node is tried again once that is built.
//! Only the pixels that hit one are traced again, so the later tries cost little.

use std::mem;

use budwood_octree::backend::check_interrupt;
use budwood_shaders::{Binding, Kernel, Switch, layout::Batch};
use budwood_world::{
    Scene,
    render::{Camera, Options, Picture},
};
use glam::UVec2;

use super::{
    Dispatch, Passes,
    band::Band,
    view::{Purpose, ViewSetup},
    wavefront::groups_over,
};
use crate::{error::Result, tree::Pacing};

/// After so many tries at one sample, nothing more is deferred.
const MAX_TRIES: u32 = 64;

/// A picture that is being drawn.
struct Still<'a> {
    scene: &'a Scene,
    setup: ViewSetup<'a>,
}

impl Passes {
    pub(crate) fn draw(
        &mut self,
        scene: &Scene,
        camera: &Camera,
        options: &Options,
    ) -> Result<Picture> {
        self.frames.lose_film();
        let size = options.size;
        let setup = ViewSetup::new(camera, options, Purpose::Picture)?;
        let (rgba, depth) = self.draw_still(scene, setup, |passes, still| {
            let mut rgba = Vec::new();
            let mut depth = Vec::new();
            let band_pixels = passes.band_pixels(passes.options.batch_rays);
            let bands =
                Vec::from_iter(Band::split(size, 0..size.y, band_pixels, passes.features.margin()));
            for band in &bands {
                let pixels = band.kept_pixels();
                passes.reserve_film(pixels)?;
                let results = [(Binding::Colors, pixels), (Binding::Depths, pixels)];
                for sample in 0..options.samples {
                    check_interrupt()?;
                    let batch = Batch { is_exact: 1, probes_ask: 1, ..band.batch(sample, 0) };
                    let results = if sample + 1 == options.samples { &results[..] } else { &[] };
                    passes.run_exactly(still, pixels, results, |passes, setup| {
                        passes.film_sample(setup, band, batch)
                    })?;
                }
                let colors: &[[u8; 4]] = passes.bindings.read(Binding::Colors, pixels);
                rgba.extend_from_slice(colors.as_flattened());
                let distances = passes.bindings.read(Binding::Depths, pixels);
                depth.extend(distances.iter().map(|&distance| still.setup.depth_of(distance)));
                if passes.uploads.blooms {
                    let glare = passes.glare_of_band(size, band.kept.clone())?;
                    passes.run(&[glare], 0, &[])?;
                }
            }
            if passes.uploads.blooms {
                passes.bloom_still(size, &bands, &mut rgba)?;
            }
            Ok((rgba, depth))
        })?;
        self.stats.samples = options.samples;
        Ok(Picture::new(size, rgba, depth))
    }

    /// Sends the colours of each band back to the device, now that the glares of all are known.
    fn bloom_still(&mut self, size: UVec2, bands: &[Band], rgba: &mut [u8]) -> Result<()> {
        self.run(&self.blurs(size), 0, &[])?;
        for band in bands {
            let pixels = band.kept_pixels();
            let colors = &mut rgba[4 * (size.x * band.kept.start) as usize..][..4 * pixels];
            self.write(Binding::Colors, colors)?;
            self.run(
                &[self.bloom_of_band(size, band.kept.clone())],
                0,
                &[(Binding::Colors, pixels)],
            )?;
            colors.copy_from_slice(
                self.bindings.read::<[u8; 4]>(Binding::Colors, pixels).as_flattened(),
            );
        }
        Ok(())
    }

    pub(crate) fn depths(
        &mut self,
        scene: &Scene,
        camera: &Camera,
        options: &Options,
    ) -> Result<Vec<f32>> {
        let size = options.size;
        self.draw_still(
            scene,
            ViewSetup::new(camera, options, Purpose::Depths)?,
            |passes, still| {
                let mut depth = Vec::new();
                for band in Band::split(size, 0..size.y, passes.options.batch_rays, 0) {
                    let batch = band.batch(0, 0);
                    let pixels = band.kept_pixels();
                    passes.bindings.reserve(&[Binding::Distances], pixels)?;
                    passes.run_exactly(
                        still,
                        pixels,
                        &[(Binding::Distances, pixels)],
                        |passes, setup| {
                            let variant = passes
                                .features
                                .variant(Kernel::Trace)
                                .with(Switch::DepthOnly, true);
                            let trace =
                                Dispatch { variant, batch, groups: groups_over(band.size()) };
                            Ok(passes
                                .beams(setup, &band, batch)?
                                .into_iter()
                                .chain([trace])
                                .collect())
                        },
                    )?;
                    let distances = passes.bindings.read(Binding::Distances, pixels);
                    depth.extend(distances.iter().map(|&distance| still.setup.depth_of(distance)));
                }
                Ok(depth)
            },
        )
    }

    /// Calls `draw`, and again if what its rays asked for has lowered the detail on the way.
    fn draw_still<T>(
        &mut self,
        scene: &Scene,
        setup: ViewSetup<'_>,
        draw: impl Fn(&mut Self, &mut Still<'_>) -> Result<T>,
    ) -> Result<T> {
        let mut still = Still { scene, setup };
        self.set_up_still(&mut still)?;
        loop {
            let halvings = self.stats.detail_halvings;
            let drawn = draw(self, &mut still)?;
            if self.stats.detail_halvings <= halvings {
                return Ok(drawn);
            }
        }
    }

    fn set_up_still(&mut self, Still { scene, setup, .. }: &mut Still<'_>) -> Result<()> {
        let plan = self.set_up(scene, setup, Pacing::Immediate)?;
        if setup.viewpoint.needs_light {
            self.set_up_light(scene, setup, &plan)?;
        }
        Ok(())
    }

    /// Runs what `dispatches` gives until no ray makes a request. Only the last run's work is counted.
    fn run_exactly(
        &mut self,
        still: &mut Still<'_>,
        rays: usize,
        results: &[(Binding, usize)],
        dispatches: impl Fn(&mut Self, &ViewSetup<'_>) -> Result<Vec<Dispatch>>,
    ) -> Result<()> {
        let mut last_course = None;
        for tries in 1.. {
            let mut dispatches = dispatches(self, &still.setup)?;
            // Other kernels or less detail would change every pixel, and counters must see them all.
            let variants = Vec::from_iter(dispatches.iter().map(|it| it.variant));
            let course = (variants, self.stats.detail_halvings, still.setup.skipped);
            let is_retry = last_course.as_ref() == Some(&course) && !self.features.counts_work;
            dispatches.iter_mut().for_each(|it| it.batch.is_retry = u32::from(is_retry));
            last_course = Some(course);
            let before = self.work.clone();
            if !self.run(&dispatches, rays, results)? {
                break;
            }
            self.work.passes = mem::replace(&mut self.work, before).passes;
            if tries == MAX_TRIES {
                still.setup.viewpoint.sight = None;
            }
            self.set_up_still(still)?;
        }
        Ok(())
    }
}
