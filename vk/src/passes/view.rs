//! A camera and its options, in the terms of the tree and of the kernels.

use budwood_octree::{Level, Point, Region, Snapshot, Voxel};
use budwood_render::backend::{Filling, PaletteExt, Sky, slopes_stand_ins, smooth_fineness};
use budwood_shaders::layout::{
    self, Frame, GRAIN_MASK, Inspection, Lighting, MAX_DISTANCE, MAX_SHIFT, View,
};
use budwood_world::render::{Background, Camera, DebugView, Lod, Options, Projection};
use budwood_world::{Color, Scene};
use glam::{DVec3, DVec4, IVec3, Vec4Swizzles};

use crate::{
    error::Result,
    target::{FrameFormat, invalid},
    tree::{PixelFootprint, RayBundle, base_level_for, pack_voxel},
};

pub(super) struct ViewSetup<'a> {
    camera: &'a Camera,
    pub(super) options: &'a Options,
    pixel: PixelFootprint,
    pub(super) viewpoint: RayBundle,
    /// The side of a base unit, in voxels.
    base_unit: f64,
    /// How far the viewpoint has been moved forwards from the camera, in voxels.
    skipped: f64,
    /// Whether the beam pass runs: the beam optimisation of Laine and Karras, "Efficient Sparse
    /// Voxel Octrees", 2010.
    pub(super) has_beams: bool,
}

impl<'a> ViewSetup<'a> {
    pub(super) fn new(camera: &'a Camera, options: &'a Options) -> Result<Self> {
        options.validate()?;
        let rows = f64::from(options.size.y);
        let pixel = match camera.projection() {
            Projection::Perspective { fov_degrees } => PixelFootprint {
                width: 0.0,
                angle: 2.0 * (fov_degrees.to_radians() / 2.0).tan() / rows,
            },
            Projection::Orthographic { height } => {
                // Beyond these the picture no longer changes, and an `f32` cannot hold a pixel.
                PixelFootprint { width: height.clamp(1e-20, 1e23) / rows, angle: 0.0 }
            }
            other => {
                return Err(invalid(format!("the Vulkan renderer cannot draw {other:?}")));
            }
        };
        let viewpoint = RayBundle {
            eye: camera.eye(),
            heading: (pixel.width > 0.0).then(|| camera.forward()),
            spread: pixel.width * options.size.as_dvec2().length() / 2.0,
            reach: options.view_distance.unwrap_or(f64::INFINITY),
            footprint: (options.lod == Lod::Auto).then_some(pixel),
            smooth_fineness: smooth_fineness(options),
            needs_ground: true,
        };
        let base_unit = 2f64.powi(base_level_for(viewpoint.spread).into());
        Ok(Self { camera, options, pixel, viewpoint, base_unit, skipped: 0.0, has_beams: false })
    }

    pub(super) fn is_orthographic(&self) -> bool {
        self.pixel.width > 0.0
    }

    /// Moves an orthographic viewpoint up to `content`, if that is too far off to be seen in full
    /// detail from where it is. Its picture is the same from anywhere along its axis.
    pub(super) fn approach(&mut self, content: &[Region]) -> bool {
        let Some(gap) = content.iter().find_map(|&region| self.gap_to(region)) else {
            return false;
        };
        // Stopping short leaves room for the rounding of so long a step.
        let gap = gap * (1.0 - 1e-6);
        let is_far = gap > self.base_unit * f64::from(1 << (MAX_SHIFT - 2));
        let moves = self.is_orthographic() && is_far && gap < self.viewpoint.reach;
        if moves {
            self.viewpoint.eye = self.viewpoint.eye + self.camera.forward() * gap;
            self.viewpoint.reach -= gap;
            self.skipped += gap;
        }
        moves
    }

    /// How far all parallel rays go before they could enter a box, unless none does.
    fn gap_to(&self, region: Region) -> Option<f64> {
        let RayBundle { eye, spread, .. } = self.viewpoint;
        let [low, high] = [(region.min(), -spread), (region.max(), spread)]
            .map(|(corner, margin)| (Point::from(corner) - eye + margin) / self.camera.forward());
        let enters = low.min(high).max_element();
        let leaves = low.max(high).min_element();
        (enters.max(0.0) <= leaves).then_some(enters)
    }

    /// The depth that a kernel's distance stands for.
    pub(super) fn depth_of(&self, distance: f32) -> f32 {
        if distance < MAX_DISTANCE {
            (f64::from(distance) * self.base_unit + self.skipped) as f32
        } else {
            f32::INFINITY
        }
    }

    pub(super) fn view(&self, scene: &Scene) -> Result<View> {
        let pixel_width = self.pixel.width / self.base_unit;
        let step = pixel_width + self.pixel.angle;
        Ok(View {
            forward: self.camera.forward().as_vec3().to_array(),
            right: (self.camera.right() * step).as_vec3().to_array(),
            down: (self.camera.up() * -step).as_vec3().to_array(),
            eye: fraction_as_f32(self.viewpoint.eye.fraction() / self.base_unit),
            pixel_width: pixel_width as f32,
            pixel_angle: self.pixel.angle as f32,
            finest_pixels: f32::from(self.viewpoint.footprint.is_some()),
            has_beams: self.has_beams.into(),
            size: self.options.size.to_array(),
            slopes_stand_ins: slopes_stand_ins(scene, self.options)?.into(),
            padding: 0,
        })
    }

    /// `glow` is the anchor's place in the block light, if there is any.
    pub(super) fn lighting(
        &self,
        scene: &Scene,
        last_material: u32,
        glow: Option<IVec3>,
    ) -> Result<Lighting> {
        let snapshot = &scene.voxels;
        let eye = self.camera.eye().voxel();
        let medium =
            if Region::ALL.contains(eye) { snapshot.get(eye)? } else { Default::default() };
        let look = medium.material().and_then(|id| scene.palette.look(id));
        let is_medium = look.is_none_or(|it| it.filling == Filling::Clear && !it.is_shaped());
        let haze = f64::from(self.options.haze);
        let Sky { sun, key, shadow_reach, tones, is_interior } = Sky::of(self.options);
        let is_lit = self.options.debug == DebugView::Off;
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
            is_mottled: (snapshot.background() == Voxel::UNSET).into(),
            time: self.options.time,
            exposure: if is_lit { self.options.exposure.exp2() } else { 1.0 },
            grain: (self.viewpoint.eye.voxel() & i64::from(GRAIN_MASK)).as_ivec3().to_array(),
            medium: if medium.is_ground() || !is_medium { 0 } else { pack_voxel(medium) },
            haze_start: (self.skipped / haze) as f32,
            haze_rate: ((self.base_unit / haze) as f32).min(MAX_DISTANCE),
            base_unit: self.base_unit as f32,
            sky_alpha: f32::from(self.options.background == Background::Sky),
            last_material,
            padding: [0; 2],
            glow_anchor: glow.unwrap_or_default().to_array(),
            has_glow: glow.is_some().into(),
        })
    }

    /// What the debug view shows, if there is one, and the cubes of the root.
    pub(super) fn inspection(&self, snapshot: &Snapshot) -> Option<(Inspection, Vec<[f32; 4]>)> {
        let subject = match self.options.debug {
            DebugView::Off => return None,
            DebugView::Level => layout::SHOW_LEVEL,
            DebugView::Steps => layout::SHOW_STEPS,
            DebugView::Roots => layout::SHOW_ROOTS,
            _ => layout::SHOW_KIND,
        };
        let first = Level::CHUNK.get();
        let anchor = Point::from(self.viewpoint.eye.voxel());
        let cube = |level: Level| {
            let corner = Point::from(level.corner_of([0; 3])) - anchor;
            (corner.extend(level.side() as f64) / self.base_unit).as_vec4().to_array()
        };
        let cubes: Vec<_> =
            (first..=snapshot.root_level().get()).filter_map(Level::new).map(cube).collect();
        Some((Inspection { subject, first_level: first.into(), cubes: cubes.len() as u32 }, cubes))
    }

    /// The colour and the depth of a frame that shows only the horizon's air.
    pub(super) fn blank(&self, frame_format: FrameFormat) -> [u32; 2] {
        let [red, green, blue] = Color::from_linear(Sky::of(self.options).tones.horizon).to_srgb();
        let color = if frame_format.is_bgra {
            [blue, green, red, u8::MAX]
        } else {
            [red, green, blue, u8::MAX]
        };
        let [z_step, z, w_step, w] = self.frame(frame_format).projection;
        let depth = (z_step * MAX_DISTANCE + z) / (w_step * MAX_DISTANCE + w);
        [u32::from_ne_bytes(color), depth.clamp(0.0, 1.0).to_bits()]
    }

    pub(super) fn frame(&self, frame_format: FrameFormat) -> Frame {
        let projection = frame_format.projection.unwrap_or_default().as_dmat4();
        let step = projection * DVec4::new(0.0, 0.0, -self.base_unit, 0.0);
        let start = projection * DVec4::new(0.0, 0.0, -self.skipped, 1.0);
        let [z_step, w_step] = step.zw().to_array();
        let [z, w] = start.zw().to_array();
        Frame {
            projection: [z_step, z, w_step, w].map(|term| term as f32),
            size: frame_format.size.to_array(),
            is_bgra: frame_format.is_bgra.into(),
        }
    }
}

/// Rounds a place within a voxel, without letting it slip into the next.
pub(super) fn fraction_as_f32(fraction: DVec3) -> [f32; 3] {
    fraction.to_array().map(|part| (part as f32).min(1f32.next_down()))
}
