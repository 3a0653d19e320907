//! Pictures and depths that are read back, a band at a time.
//!
//! They are exact: a sample in which any ray has hit a deferred node is drawn again once that is built.

use std::mem;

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
    wavefront::{div_ceil, groups_over},
};
use crate::{error::Result, tree::Pacing};

/// After so many tries at one sample, nothing more is deferred.
const MAX_TRIES: u32 = 24;
/// About how many pixels a scout has.
const SCOUT_PIXELS: u32 = 1 << 15;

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
            let has_scouted = passes.scout(still)?;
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
                    let batch = band.batch(sample, 0);
                    let probes_ask = if has_scouted { 0 } else { batch.probes_ask };
                    let batch = Batch { is_exact: 1, probes_ask, ..batch };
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

    /// Traces a *scout* for a large picture, and tells whether it has: a small picture of the same view,
    /// whose probes ask for what bounced light needs. A million paths would find one more node at each try.
    fn scout(&mut self, still: &mut Still<'_>) -> Result<bool> {
        let mut options = still.setup.options.clone();
        let shrink = (options.size.element_product() / SCOUT_PIXELS).isqrt();
        let has_deferred = self.uploads.plan.iter().any(|plan| plan.windows.has_deferred);
        if shrink < 2 || !has_deferred || self.features.inspects {
            return Ok(false);
        }
        options.size = div_ceil(options.size, shrink);
        let mut scout = Still { scene: still.scene, setup: still.setup.resized(&options) };
        self.set_up_still(&mut scout)?;
        let before = self.work.clone();
        let band_pixels = self.band_pixels(self.options.batch_rays);
        for band in Band::split(options.size, 0..options.size.y, band_pixels, 0) {
            self.reserve_film(band.kept_pixels())?;
            self.run_exactly(&mut scout, 0, &[], |passes, setup| {
                passes.film_sample(setup, &band, band.batch(0, 0))
            })?;
        }
        self.work.passes = mem::replace(&mut self.work, before).passes;
        still.setup.viewpoint = scout.setup.viewpoint;
        still.setup.skipped = scout.setup.skipped;
        self.set_up_still(still)?;
        Ok(true)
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

    /// Runs what `dispatches` gives until no ray makes a request. Only that run's rays are counted.
    fn run_exactly(
        &mut self,
        still: &mut Still<'_>,
        rays: usize,
        results: &[(Binding, usize)],
        dispatches: impl Fn(&mut Self, &ViewSetup<'_>) -> Result<Vec<Dispatch>>,
    ) -> Result<()> {
        for tries in 1.. {
            let dispatches = dispatches(self, &still.setup)?;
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
