//! A camera and its options, in the terms of the tree and of the kernels.

use budwood_octree::{Level, Point, Region, Snapshot};
use budwood_render::backend::{Sky, lens_offset, smooth_fineness};
use budwood_shaders::layout::{self, Batch, Frame, Inspection, MAX_DISTANCE, MAX_SHIFT, View};
use budwood_world::Color;
use budwood_world::render::{Camera, DebugView, Lod, Options, Projection};
use glam::{DVec3, DVec4, I64Vec3, UVec2, Vec2, Vec4Swizzles};

use crate::{
    error::Result,
    target::{FrameFormat, invalid},
    tree::{PixelFootprint, RayBundle, Sight, base_level_for},
};

/// A frame's plan reaches this far beyond its frustum, in voxels and in parts of the distance, so
/// that a camera which turns finds its detail there.
const TURNING_MARGIN: (f64, f64) = (256.0, 0.45);
/// A lit picture's plan reaches this far beyond its frustum for the rays of probes, in voxels and in pixels.
const PROBE_MARGIN: (f64, f64) = (96.0, 40.0);
/// The widest margin for probes, in parts of the distance. Few go as far as they may.
const MAX_PROBE_SLOPE: f64 = 0.45;

/// What a view is drawn for.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Purpose {
    Depths,
    Picture,
    Frame,
}

pub(super) struct ViewSetup<'a> {
    pub(super) camera: &'a Camera,
    pub(super) options: &'a Options,
    pixel: PixelFootprint,
    pub(super) viewpoint: RayBundle,
    /// The voxel that the kernels count from. It is the eye's, unless the plan is an earlier frame's.
    pub(super) anchor: I64Vec3,
    /// The side of a base unit, in voxels.
    pub(super) base_unit: f64,
    /// How far the viewpoint has been moved forwards from the camera, in voxels.
    pub(super) skipped: f64,
    /// Whether the beam pass runs: the beam optimisation of Laine and Karras, "Efficient Sparse
    /// Voxel Octrees", 2010.
    pub(super) has_beams: bool,
}

impl<'a> ViewSetup<'a> {
    pub(super) fn new(camera: &'a Camera, options: &'a Options, purpose: Purpose) -> Result<Self> {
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
            heading: (pixel.width > 0.0).then(|| camera.forward()),
            spread: pixel.width * options.size.as_dvec2().length() / 2.0,
            reach: options.view_distance.unwrap_or(f64::INFINITY),
            footprint: (options.lod == Lod::Auto).then_some(pixel),
            smooth_fineness: smooth_fineness(options),
            needs_light: purpose != Purpose::Depths,
            sight: Some(sight_of(camera, options, pixel, purpose)),
            ..RayBundle::around(camera.eye())
        };
        let base_unit = 2f64.powi(base_level_for(viewpoint.spread).into());
        let anchor = camera.eye().voxel();
        Ok(Self {
            camera,
            options,
            pixel,
            viewpoint,
            anchor,
            base_unit,
            skipped: 0.0,
            has_beams: false,
        })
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

    /// What the width of a pixel's ray gains over a unit of distance, for its level of detail.
    pub(super) fn cone_angle(&self) -> f32 {
        self.viewpoint.footprint.map_or(0.0, |pixel| pixel.angle as f32)
    }

    /// What one pixel adds to a ray's direction, or if orthographic to its origin in base units.
    pub(super) fn pixel_step(&self) -> f64 {
        self.pixel.width / self.base_unit + self.pixel.angle
    }

    pub(super) fn view(&self) -> View {
        let pixel_width = self.pixel.width / self.base_unit;
        let step = self.pixel_step();
        View {
            forward: self.camera.forward().as_vec3().to_array(),
            right: (self.camera.right() * step).as_vec3().to_array(),
            down: (self.camera.up() * -step).as_vec3().to_array(),
            eye: fraction_as_f32(self.viewpoint.eye.fraction() / self.base_unit),
            pixel_width: pixel_width as f32,
            pixel_angle: self.pixel.angle as f32,
            finest_pixels: f32::from(self.viewpoint.footprint.is_some()),
            has_beams: self.has_beams.into(),
            size: self.options.size.to_array(),
            // Only a perspective's eye leaves its anchor, and its base unit is a voxel.
            eye_cell: (self.viewpoint.eye.voxel() - self.anchor).as_ivec3().to_array(),
            ..View::default()
        }
    }

    /// One sample of a band, as seen through the lens, if there is one.
    pub(super) fn through_lens(&self, batch: Batch) -> Batch {
        let Some(lens) = self.options.lens.filter(|_| !self.is_orthographic()) else {
            return batch;
        };
        let offset = lens_offset(lens, batch.sample_index);
        let shift = self.camera.right() * offset.x - self.camera.up() * offset.y;
        // The rays turn back by as much as keeps what is in focus in its place.
        let turn = (offset / (lens.focus * self.pixel.angle)).as_vec2();
        let jitter = (Vec2::from(batch.jitter) - turn).to_array();
        Batch { eye_shift: shift.as_vec3().to_array(), jitter, ..batch }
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
        let anchor = Point::from(self.anchor);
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
        [u32::from_ne_bytes(color), self.frame(frame_format, UVec2::ZERO).far_depth.to_bits()]
    }

    /// For a frame that is scaled from colours of `colors_size`.
    pub(super) fn frame(&self, frame_format: FrameFormat, colors_size: UVec2) -> Frame {
        let projection = frame_format.projection.unwrap_or_default().as_dmat4();
        let step = projection * DVec4::new(0.0, 0.0, -self.base_unit, 0.0);
        let start = projection * DVec4::new(0.0, 0.0, -self.skipped, 1.0);
        let [z_step, w_step] = step.zw().to_array();
        let [z, w] = start.zw().to_array();
        Frame {
            projection: [z_step, z, w_step, w].map(|term| term as f32),
            size: frame_format.size.to_array(),
            colors_size: colors_size.to_array(),
            is_bgra: frame_format.is_bgra.into(),
            // The far plane is at whichever end depth runs towards.
            far_depth: f32::from(z_step * w - z * w_step > 0.0),
            ..Frame::default()
        }
    }
}

fn sight_of(camera: &Camera, options: &Options, pixel: PixelFootprint, purpose: Purpose) -> Sight {
    let half = options.size.as_dvec2() / 2.0;
    let sides = [(camera.right(), half.x), (camera.up(), half.y)];
    let [across, down] = sides.map(|(axis, pixels)| {
        let lean = camera.forward() * (pixel.angle * pixels);
        [axis, -axis].map(|inward| ((inward + lean).normalize(), pixel.width * pixels))
    });
    let is_lit = purpose != Purpose::Depths;
    let (voxels, pixels) = if is_lit { PROBE_MARGIN } else { (1.0, 1.0) };
    let (margin, slope) = if purpose == Purpose::Frame { TURNING_MARGIN } else { (0.0, 0.0) };
    let Sky { key, shadow_reach, .. } = Sky::of(options);
    Sight {
        planes: [across[0], across[1], down[0], down[1]],
        margin: (voxels + pixels * pixel.width).max(margin),
        margin_slope: (pixels * pixel.angle).min(MAX_PROBE_SLOPE).max(slope),
        shadows: is_lit.then_some((key, shadow_reach)),
        is_exact: purpose != Purpose::Frame,
    }
}

/// Rounds a place within a voxel, without letting it slip into the next.
pub(super) fn fraction_as_f32(fraction: DVec3) -> [f32; 3] {
    fraction.to_array().map(|part| (part as f32).min(1f32.next_down()))
}
