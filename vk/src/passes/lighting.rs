//! The light of a view, as kernels see it.

use budwood_octree::{Region, Voxel};
use budwood_render::backend::{Filling, PaletteExt, Sky, relief_ramp};
use budwood_shaders::layout::{CLOUD_PERIOD, CLOUD_VOXELS, GRAIN_MASK, Lighting, MAX_DISTANCE};
use budwood_world::Scene;
use budwood_world::render::{Background, DebugView, Relief};
use glam::{DVec2, Vec3Swizzles};

use super::view::ViewSetup;
use crate::{
    error::Result,
    tree::{Plan, pack_voxel},
};

/// How far clouds drift in a second, in widths of a cloud.
const WIND: DVec2 = DVec2::new(0.006, 0.002);
/// The part of the sun's light that a thick cloud takes.
const CLOUD_SHADE: f32 = 0.7;

const _: () = assert!(CLOUD_PERIOD * CLOUD_VOXELS as i32 == GRAIN_MASK + 1);

impl ViewSetup<'_> {
    /// All but what concerns the materials and the lamps.
    pub(super) fn lighting(&self, scene: &Scene, plan: &Plan) -> Result<Lighting> {
        let snapshot = &scene.voxels;
        let eye = self.camera.eye().voxel();
        let medium =
            if Region::ALL.contains(eye) { snapshot.get(eye)? } else { Default::default() };
        let material = medium.material().and_then(|id| scene.palette.get(id));
        let look = medium.material().and_then(|id| scene.palette.look(id));
        let is_medium = look.is_none_or(|it| it.filling == Filling::Clear && !it.is_shaped())
            && material.is_some_and(|it| !it.is_ground());
        let haze = f64::from(self.options.haze);
        let Sky { sun, key, shadow_reach, tones, is_interior } = Sky::of(self.options);
        let is_lit = self.options.debug == DebugView::Off;
        let is_generated = snapshot.background() == Voxel::UNSET;
        let has_cloud_shadows = self.options.cloud_shadows.unwrap_or(is_generated) && !is_interior;
        let glow = plan.glow.as_ref().map(|it| it.corner);
        let ramp = |channel: usize| relief_ramp().map(|color| color[channel]);
        Ok(Lighting {
            sun: sun.as_vec3().to_array(),
            key: key.as_vec3().to_array(),
            key_light: tones.key.to_array(),
            zenith: tones.zenith.to_array(),
            horizon: tones.horizon.to_array(),
            nadir: tones.nadir.to_array(),
            glow: tones.glow.to_array(),
            from_above: tones.from_above.to_array(),
            from_below: tones.from_below.to_array(),
            stars: tones.stars,
            shadow_reach: (shadow_reach as f32).min(MAX_DISTANCE),
            is_interior: is_interior.into(),
            is_mottled: is_generated.into(),
            time: self.options.time,
            exposure: if is_lit { self.options.exposure.exp2() } else { 1.0 },
            grain: (self.anchor & i64::from(GRAIN_MASK)).as_ivec3().to_array(),
            medium: if medium.is_ground() || !is_medium || !is_lit {
                0
            } else {
                pack_voxel(medium)
            },
            haze_start: (self.skipped / haze) as f32,
            haze_rate: ((self.base_unit / haze) as f32).min(MAX_DISTANCE),
            base_unit: self.base_unit as f32,
            sky_alpha: f32::from(self.options.background == Background::Sky),
            glow_anchor: glow.map_or([0; 3], |corner| (self.anchor - corner).as_ivec3().to_array()),
            has_glow: glow.is_some().into(),
            openness: plan.openness,
            cloud_offset: self.cloud_offset(has_cloud_shadows).as_vec2().to_array(),
            cloud_shade: if has_cloud_shadows { CLOUD_SHADE } else { 0.0 },
            relief: self.options.relief.map_or([0.0; 3], |relief| self.relief(relief)),
            ramp_red: ramp(0),
            ramp_green: ramp(1),
            ramp_blue: ramp(2),
            bloom: if is_lit { self.options.bloom } else { 0.0 },
            ..Lighting::default()
        })
    }

    /// Clouds that cast no shadows are infinitely far away, and do not pass as the eye moves.
    fn cloud_offset(&self, has_shadows: bool) -> DVec2 {
        let place = (self.anchor & i64::from(GRAIN_MASK)).xz().as_dvec2() / f64::from(CLOUD_VOXELS);
        let offset = WIND * f64::from(self.options.time) + place * f64::from(has_shadows);
        // Floats are finest near 0, where most worlds are.
        offset - (offset / f64::from(CLOUD_PERIOD)).round() * f64::from(CLOUD_PERIOD)
    }

    fn relief(&self, Relief { low, high, steepening, .. }: Relief) -> [f32; 3] {
        let [anchor, span] =
            [self.anchor.y, high].map(|it| (i128::from(it) - i128::from(low)) as f64);
        [(anchor / span) as f32, span.recip() as f32, steepening]
    }
}
