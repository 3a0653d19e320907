//! Pictures and depths, in bands of rows so that no submission is long and no buffer large.

use std::ops::Range;

use budwood_shaders::{
    Binding, Kernel,
    layout::{Batch, GROUP_SIDE, PROBE_PERIOD, TILE_SIDE},
};
use budwood_world::{
    Scene,
    render::{Camera, Options, Picture},
};
use glam::UVec2;

use super::{Dispatch, Passes, Variant, view::Shot};
use crate::error::Result;

impl Passes {
    pub(crate) fn draw(
        &mut self,
        scene: &Scene,
        camera: &Camera,
        options: &Options,
    ) -> Result<Picture> {
        let shot = self.set_up(scene, camera, options)?;
        let last_material = self.upload_palette(&scene.palette)?;
        self.bindings.write(Binding::Lighting, &[shot.lighting(&scene.voxels, last_material)?])?;

        let (mut rgba, mut depth) = (Vec::new(), Vec::new());
        for band in Band::split(options.size, self.options.batch_rays, PROBE_PERIOD / 2) {
            let mut dispatches = self.tracing(&shot, &band, false)?;
            dispatches.extend(
                [Kernel::Light, Kernel::Resolve]
                    .map(|kernel| (self.variant(kernel), band.groups())),
            );
            self.run(
                &dispatches,
                band.batch,
                band.pixels(),
                &[Binding::Distances, Binding::Colors],
            )?;
            let colors: &[[u8; 4]] = self.bindings.read(Binding::Colors, band.pixels());
            rgba.extend_from_slice(colors[band.kept.clone()].as_flattened());
            depth.extend(self.depths_of(&shot, &band));
        }
        Ok(Picture::new(options.size, rgba, depth))
    }

    pub(crate) fn depths(
        &mut self,
        scene: &Scene,
        camera: &Camera,
        options: &Options,
    ) -> Result<Vec<f32>> {
        let shot = self.set_up(scene, camera, options)?;
        let mut depth = Vec::new();
        for band in Band::split(options.size, self.options.batch_rays, 0) {
            let dispatches = self.tracing(&shot, &band, true)?;
            self.run(&dispatches, band.batch, band.pixels(), &[Binding::Distances])?;
            depth.extend(self.depths_of(&shot, &band));
        }
        Ok(depth)
    }

    /// Gives the device the tree and the view.
    fn set_up<'a>(
        &mut self,
        scene: &Scene,
        camera: &'a Camera,
        options: &'a Options,
    ) -> Result<Shot<'a>> {
        let mut shot = Shot::new(camera, options)?;
        let mut plan = self.tree.plan(scene, &shot.viewpoint)?;
        while shot.approach(&plan.bounds) {
            plan = self.tree.plan(scene, &shot.viewpoint)?;
        }
        self.upload(&plan)?;
        // Beams know nothing of figures, so a ray that they moved on would not ask if it starts in
        // a smooth one.
        shot.has_beams = self.options.beams && !shot.is_orthographic() && !plan.figures.is_smooth;
        self.bindings.write(Binding::View, &[shot.view(scene)?])?;
        Ok(shot)
    }

    /// The dispatches that find a band's surfaces.
    fn tracing(&mut self, shot: &Shot<'_>, band: &Band, depth_only: bool) -> Result<Vec<Dispatch>> {
        let mut dispatches = Vec::new();
        if shot.has_beams {
            let corners = 2 * div_ceil(band.size(), TILE_SIDE);
            self.bindings.reserve::<f32>(Binding::Beams, corners.element_product() as usize)?;
            dispatches.push((self.variant(Kernel::Beam), div_ceil(corners, GROUP_SIDE)));
        }
        dispatches.push((Variant { depth_only, ..self.variant(Kernel::Trace) }, band.groups()));
        Ok(dispatches)
    }

    fn depths_of(&self, shot: &Shot<'_>, band: &Band) -> impl Iterator<Item = f32> {
        let distances = self.bindings.read(Binding::Distances, band.pixels());
        distances[band.kept.clone()].iter().map(|&distance| shot.depth_of(distance))
    }
}

/// Rows that are drawn together.
struct Band {
    batch: Batch,
    width: u32,
    /// The pixels that go into the picture. The others are drawn only as their neighbours.
    kept: Range<usize>,
}

impl Band {
    /// Bands of about `rays` pixels, each with at least `margin` more rows on either side.
    fn split(size: UVec2, rays: u32, margin: u32) -> impl Iterator<Item = Self> {
        let rows = (rays / size.x / TILE_SIDE).max(1) * TILE_SIDE;
        (0..size.y).step_by(rows as usize).map(move |top| {
            let bottom = (top + rows).min(size.y);
            let first = top.saturating_sub(margin.next_multiple_of(TILE_SIDE));
            let batch = Batch { first, count: (bottom + margin).min(size.y) - first };
            let [start, end] = [top, bottom].map(|row| ((row - first) * size.x) as usize);
            Self { batch, width: size.x, kept: start..end }
        })
    }

    fn size(&self) -> UVec2 {
        UVec2::new(self.width, self.batch.count)
    }

    fn pixels(&self) -> usize {
        self.size().element_product() as usize
    }

    fn groups(&self) -> UVec2 {
        div_ceil(self.size(), GROUP_SIDE)
    }
}

fn div_ceil(size: UVec2, side: u32) -> UVec2 {
    size.map(|length| length.div_ceil(side))
}
