//! Pictures and depths that are read back, a band at a time.

use budwood_shaders::{
    Binding, Kernel, Switch,
    layout::{Batch, GROUP_SIDE, PROBE_PERIOD, TILE_SIDE},
};
use budwood_world::{
    Scene,
    render::{Camera, Options, Picture},
};
use glam::{UVec2, Vec2Swizzles};

use super::{Dispatch, Passes, band::Band, features::DispatchDomain, view::ViewSetup};
use crate::{
    device::Workgroups,
    error::Result,
    tree::{Pacing, WindowPlan},
};

/// The rows on either side of a band that lighting it reads.
pub(super) const LIT_MARGIN: u32 = PROBE_PERIOD / 2;

/// The words that count the tiles of one kind.
const COUNT_WORDS: usize = 4;

impl Passes {
    pub(crate) fn draw(
        &mut self,
        scene: &Scene,
        camera: &Camera,
        options: &Options,
    ) -> Result<Picture> {
        let (setup, _) = self.set_up(scene, camera, options, Pacing::Immediate)?;
        self.set_up_light(scene, &setup)?;
        self.accumulator = None;

        let size = options.size;
        let mut rgba = Vec::new();
        let mut depth = Vec::new();
        for band in Band::split(size, 0..size.y, self.options.batch_rays, LIT_MARGIN) {
            let pixels = band.kept_pixels();
            self.bindings.reserve_film(pixels)?;
            let results = [(Binding::Colors, pixels), (Binding::Depths, pixels)];
            for sample in 0..options.samples {
                let dispatches = self.lighting(&setup, &band, band.batch(sample, 0))?;
                let is_last = sample + 1 == options.samples;
                self.run(&dispatches, pixels, if is_last { &results } else { &[] })?;
            }
            let colors: &[[u8; 4]] = self.bindings.read(Binding::Colors, pixels);
            rgba.extend_from_slice(colors.as_flattened());
            let distances = self.bindings.read(Binding::Depths, pixels);
            depth.extend(distances.iter().map(|&distance| setup.depth_of(distance)));
        }
        self.stats.samples = options.samples;
        Ok(Picture::new(size, rgba, depth))
    }

    pub(crate) fn depths(
        &mut self,
        scene: &Scene,
        camera: &Camera,
        options: &Options,
    ) -> Result<Vec<f32>> {
        let (setup, _) = self.set_up(scene, camera, options, Pacing::Immediate)?;
        let mut depth = Vec::new();
        for band in Band::split(options.size, 0..options.size.y, self.options.batch_rays, 0) {
            let batch = band.batch(0, 0);
            let pixels = band.kept_pixels();
            let variant = self.features.variant(Kernel::Trace).with(Switch::DepthOnly, true);
            let mut dispatches = Vec::from_iter(self.beams(&setup, &band, batch)?);
            dispatches.push(Dispatch { variant, batch, groups: groups_over(band.size()) });
            self.bindings.reserve(Binding::Distances, pixels)?;
            self.run(&dispatches, pixels, &[(Binding::Distances, pixels)])?;
            let distances = self.bindings.read(Binding::Distances, pixels);
            depth.extend(distances.iter().map(|&distance| setup.depth_of(distance)));
        }
        Ok(depth)
    }

    /// Gives the device the tree and the view.
    pub(super) fn set_up<'a>(
        &mut self,
        scene: &Scene,
        camera: &'a Camera,
        options: &'a Options,
        pace: Pacing,
    ) -> Result<(ViewSetup<'a>, WindowPlan)> {
        let mut setup = ViewSetup::new(camera, options)?;
        let mut plan = self.tree.plan(scene, &setup.viewpoint, pace)?;
        while setup.approach(&plan.bounds) {
            plan = self.tree.plan(scene, &setup.viewpoint, pace)?;
        }
        self.upload(&plan, &scene.palette)?;
        // Beams know nothing of figures, so a ray that they moved on would not ask if it starts in
        // a smooth one.
        setup.has_beams = self.options.beams && !setup.is_orthographic() && !plan.figures.is_smooth;
        self.bindings.write(Binding::View, &[setup.view(scene)?])?;
        Ok((setup, plan))
    }

    /// Gives the device the materials and the light, or what a debug view needs.
    pub(super) fn set_up_light(&mut self, scene: &Scene, setup: &ViewSetup<'_>) -> Result<()> {
        let last_material =
            self.materials.upload(&mut self.bindings, &mut self.stats, &scene.palette)?;
        let glow = self.block_light.upload(
            &mut self.bindings,
            &mut self.stats,
            scene,
            setup.viewpoint.eye.voxel(),
        )?;
        self.bindings.write(Binding::Lighting, &[setup.lighting(scene, last_material, glow)?])?;
        self.features.has_hints = self.materials.has_hints();
        self.features.quality = setup.options.quality;
        if let Some((inspection, cubes)) = setup.inspection(&scene.voxels) {
            self.features.inspects = true;
            self.bindings.write(Binding::Inspection, &[inspection])?;
            self.bindings.write(Binding::Cubes, &cubes)?;
        }
        Ok(())
    }

    /// The dispatches that add one sample of a band to the film, with room made for them.
    pub(super) fn lighting(
        &mut self,
        setup: &ViewSetup<'_>,
        band: &Band,
        batch: Batch,
    ) -> Result<Vec<Dispatch>> {
        for binding in [Binding::Distances, Binding::Surfaces, Binding::Radiances, Binding::Probes]
        {
            self.bindings.reserve(binding, band.size().element_product() as usize)?;
        }
        let tiles = div_ceil(band.size(), GROUP_SIDE);
        self.bindings.reserve(Binding::Tiles, COUNT_WORDS + tiles.element_product() as usize)?;

        let dispatches = self.features.steps().into_iter().map(|(variant, extent)| {
            let groups = match extent {
                DispatchDomain::Pixels => groups_over(band.size()),
                DispatchDomain::Tiles => groups_over(tiles),
                DispatchDomain::Listed(kind) => Workgroups::Indirect(
                    Binding::Tiles,
                    u64::from(kind) * size_of::<[u32; COUNT_WORDS]>() as u64,
                ),
            };
            Dispatch { variant, batch, groups }
        });
        Ok(self.beams(setup, band, batch)?.into_iter().chain(dispatches).collect())
    }

    fn beams(
        &mut self,
        setup: &ViewSetup<'_>,
        band: &Band,
        batch: Batch,
    ) -> Result<Option<Dispatch>> {
        if !setup.has_beams {
            return Ok(None);
        }
        let corners = 2 * div_ceil(band.size(), TILE_SIDE);
        self.bindings.reserve(Binding::Beams, corners.element_product() as usize)?;
        let groups = groups_over(corners);
        Ok(Some(Dispatch { variant: self.features.variant(Kernel::Beam), batch, groups }))
    }
}

/// The workgroups that have an invocation for each element of a rectangle. Kernels take x for the row.
pub(super) fn groups_over(size: UVec2) -> Workgroups {
    Workgroups::Direct(div_ceil(size, GROUP_SIDE).yx())
}

fn div_ceil(size: UVec2, side: u32) -> UVec2 {
    size.map(|length| length.div_ceil(side))
}
