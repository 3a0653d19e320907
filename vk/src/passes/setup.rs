//! Gives the device what a view needs: the tree, the windows, the materials and the light.

use std::sync::Arc;

use budwood_render::backend::{PaletteExt, slopes_stand_ins};
use budwood_shaders::{
    Binding,
    layout::{Lighting, MAX_WINDOWS},
};
use budwood_world::{Light, Scene};

use super::{Features, Passes, view::ViewSetup};
use crate::{
    error::Result,
    tree::{Pacing, Plan, RayBundle},
};

impl Passes {
    /// Gives the device a plan's entries and windows, and the shapes of any blocks.
    pub(super) fn plan(
        &mut self,
        scene: &Scene,
        viewpoint: &RayBundle,
        pacing: Pacing,
    ) -> Result<Arc<Plan>> {
        let plan = self.tree.plan(&mut self.queue, scene, viewpoint, pacing);
        self.stats.uploaded_bytes += self.tree.take_uploaded_bytes();
        let plan = plan?;
        let windows = &plan.windows;
        self.stats.detail_halvings = windows.halvings;
        self.note_lowered_detail(windows.halvings);
        self.features = Features {
            counts_work: self.options.count_work,
            is_on_metal: self.device.is_on_metal(),
            has_one_window: windows.windows.len() == 1,
            is_smooth: windows.is_smooth,
            has_figures: !windows.figures.texels.is_empty(),
            has_blocks: scene.palette.looks().next().is_some(),
            ..Features::default()
        };
        if self.features.has_blocks {
            self.upload_materials(scene)?;
        }
        if !self.uploads.plan.take().is_some_and(|known| Arc::ptr_eq(&known, &plan)) {
            self.stats.figure_bytes += size_of_val(windows.figures.texels.as_slice()) as u64;
            self.write(Binding::Figures, &windows.figures.texels)?;
            let mut all = windows.windows.clone();
            all.resize(MAX_WINDOWS as usize, Default::default());
            self.write(Binding::Windows, &all)?;
        }
        self.uploads.plan = Some(Arc::clone(&plan));
        Ok(plan)
    }

    /// Gives the device the tree and the view.
    pub(super) fn set_up(
        &mut self,
        scene: &Scene,
        setup: &mut ViewSetup<'_>,
        pacing: Pacing,
    ) -> Result<Arc<Plan>> {
        let mut plan = self.plan(scene, &setup.viewpoint, pacing)?;
        // How far such an eye may move up depends on where the content begins, which must then be known.
        if setup.is_orthographic() && plan.windows.windows.iter().any(|it| it.near > 0.0) {
            setup.viewpoint.sight = None;
            plan = self.plan(scene, &setup.viewpoint, pacing)?;
        }
        while setup.approach(&plan.windows.bounds) {
            plan = self.plan(scene, &setup.viewpoint, pacing)?;
        }
        setup.anchor = plan.anchor();
        // Beams know nothing of figures, so a ray that they moved on would not ask if it starts in
        // a smooth one.
        setup.has_beams =
            self.options.beams && !setup.is_orthographic() && !plan.windows.figures.is_smooth;
        self.write(Binding::View, &[setup.view()])?;
        Ok(plan)
    }

    /// Gives the device the materials and the light, or what a debug view needs.
    pub(super) fn set_up_light(
        &mut self,
        scene: &Scene,
        setup: &ViewSetup<'_>,
        plan: &Plan,
    ) -> Result<Lighting> {
        let last_material = self.upload_materials(scene)?;
        if let Some(glow) = &plan.glow {
            if !self.uploads.glow.take().is_some_and(|known| Arc::ptr_eq(&known, glow)) {
                self.write(Binding::Glow, &glow.halves)?;
                self.stats.uploaded_bytes += size_of_val(glow.halves.as_slice()) as u64;
            }
            self.uploads.glow = Some(Arc::clone(glow));
        }
        Light::validate_all(&scene.lights)?;
        let mut lighting = Lighting { last_material, ..setup.lighting(scene, plan)? };
        if let Some(lamps) = &plan.lamps {
            let Self { uploads, bindings, queue, stats, .. } = self;
            let lights = &scene.lights;
            stats.uploaded_bytes +=
                uploads.lamps.upload(bindings, &mut queue.transfers, lamps, lights)?;
            lighting = uploads.lamps.described(lighting, setup.anchor);
            self.features.has_lamps = lamps.tree.is_some() || !lights.is_empty();
            uploads.blooms =
                lighting.bloom > 0.0 && (self.features.has_lamps || plan.glow.is_some());
        }
        self.write(Binding::Lighting, &[lighting])?;
        self.uploads.is_submerged = lighting.medium != 0;
        self.features.has_hints = self.uploads.materials.has_hints();
        self.features.has_stand_ins =
            self.features.is_smooth && slopes_stand_ins(scene, setup.options)?;
        self.features.quality = setup.options.quality;
        if let Some((inspection, cubes)) = setup.inspection(&scene.voxels) {
            self.features.inspects = true;
            self.write(Binding::Inspection, &[inspection])?;
            self.write(Binding::Cubes, &cubes)?;
        }
        Ok(lighting)
    }

    fn upload_materials(&mut self, scene: &Scene) -> Result<u32> {
        let Self { uploads, bindings, queue, stats, .. } = self;
        uploads.materials.upload(bindings, &mut queue.transfers, stats, scene)
    }

    fn note_lowered_detail(&mut self, halvings: u8) {
        if halvings > self.uploads.noted_halvings {
            self.uploads.noted_halvings = halvings;
            let budget = self.tree.budget();
            let limit = if budget < self.options.memory_budget {
                "that this device allows"
            } else {
                "in its budget"
            };
            log::warn!(
                "the scene does not fit the {:.1} MiB of GPU memory {limit}, so detail is lowered: \
                 cells are up to {} pixels wide; a shorter view distance needs less",
                budget as f64 / f64::from(1 << 20),
                1u32 << halvings,
            );
        }
    }
}
