//! What a frame remembers of itself, and how the next finds its way back to that.

use std::sync::Arc;

use budwood_octree::{Point, Region, Snapshot};
use budwood_render::backend::{
    BvhInstance, Lamps, are_clones, bvh, changed_figures, edited_voxels, model_key,
};
use budwood_shaders::layout::{Change, Lighting, Mover, Past};
use budwood_world::{
    Figures, Light, Scene,
    render::{Camera, Lod, Quality, Relief},
};
use glam::{I64Vec3, UVec2, Vec3};
use hashbrown::HashMap;

use super::view::ViewSetup;
use crate::{error::Result, tree::Plan};

/// A view that turns by more than this in a frame, 30 degrees, has jumped.
const MIN_TURN_COSINE: f64 = 0.866;
/// So has an eye that moves by more than this many base units. Kernels judge smaller moves, pixel by pixel.
const MAX_EYE_SHIFT: f64 = 65_536.0;
/// Light that changes by less than this part in a frame keeps its history, as over the course of a day.
const MAX_LIGHT_CHANGE: f32 = 0.02;
/// The most samples of colour and frames of light that a history counts for.
const MAX_HISTORY: f32 = 32.0;
/// The same while a light moves, and its shadows with it.
const MOVING_LIGHT_FRAMES: [f32; 2] = [4.0, 8.0];
/// Every pixel is tested against every change, so more are merged into this many.
const MAX_CHANGES: usize = 16;
/// The frames of history on a figure that moves, whose light changes as it does.
const MOVING_FRAMES: u32 = 8;
/// The same on one in a new pose, whose parts have moved in ways that are not known.
const POSED_FRAMES: u32 = 2;

/// All of a frame that its history depends on.
pub(super) struct FrameView {
    camera: Camera,
    /// The eye that rays leave from, which an orthographic view may have moved.
    eye: Point,
    anchor: I64Vec3,
    base_unit: f64,
    pub(super) size: UVec2,
    /// The picture's width and height: in base units, or in perspective at a distance of 1.
    extent: [f64; 2],
    is_orthographic: bool,
    lighting: Lighting,
    /// The options that change the ambient light, whose history nothing clamps.
    settings: (Quality, Lod, Option<f64>, Option<Relief>),
    lights: Vec<Light>,
    lamps: Option<Arc<Lamps>>,
    palette_revision: u64,
    edited: Snapshot,
    figures: Figures,
}

/// The way from one frame to the one before it.
pub(super) struct Reprojection {
    /// Without the sizes of the history, and with the limits that hold if it is there.
    pub(super) past: Past,
    pub(super) changes: Vec<Change>,
    pub(super) movers: Vec<Mover>,
}

/// A box in which something has changed, and the frames over which that is too slight to tell.
#[derive(Clone, Copy)]
struct ChangedBox {
    region: Region,
    frames: f32,
}

impl FrameView {
    pub(super) fn new(
        scene: &Scene,
        setup: &ViewSetup<'_>,
        plan: &Plan,
        lighting: Lighting,
    ) -> Self {
        let size = setup.options.size;
        Self {
            camera: *setup.camera,
            eye: setup.viewpoint.eye,
            anchor: setup.anchor,
            base_unit: setup.base_unit,
            size,
            extent: (size.as_dvec2() * setup.pixel_step()).to_array(),
            is_orthographic: setup.is_orthographic(),
            lighting,
            settings: (
                setup.options.quality,
                setup.options.lod,
                setup.options.view_distance,
                setup.options.relief,
            ),
            lights: scene.lights.clone(),
            lamps: plan.lamps.clone(),
            palette_revision: scene.palette.revision(),
            edited: edited_voxels(scene).clone(),
            figures: scene.figures.clone(),
        }
    }

    /// The way back to the `last` frame, unless that is too unlike this one to be of use.
    pub(super) fn reproject(&self, last: &Self, plan: &Plan) -> Result<Option<Reprojection>> {
        let eye_shift = (self.eye - last.eye) / self.base_unit;
        let is_edited = !are_clones(&self.edited, &last.edited);
        let follows = self.is_orthographic == last.is_orthographic
            && self.base_unit == last.base_unit
            && self.camera.forward().dot(last.camera.forward()) >= MIN_TURN_COSINE
            && eye_shift.length() <= MAX_EYE_SHIFT
            && self.settings == last.settings
            && self.lights.len() == last.lights.len()
            && self.palette_revision == last.palette_revision
            && is_lit_alike(&self.lighting, &last.lighting)
            // Comparing the voxels of two stores would cost all of them.
            && (!is_edited || self.edited.reader().same_keys(&last.edited.reader()));
        if !follows {
            return Ok(None);
        }
        let mut changes = Vec::new();
        if is_edited {
            let bounds = last.edited.diff(&self.edited, Region::ALL).totals()?.bounds;
            changes.extend(bounds.map(|region| ChangedBox { region, frames: 0.0 }));
        }
        let movers = self.movers(last, plan, &mut changes);
        let changes: Vec<_> = merged(changes).into_iter().map(|it| self.change(it)).collect();
        let anchor_shift = (Point::from(self.anchor) - Point::from(last.anchor)) / self.base_unit;
        let [width, height] = last.extent;
        let past = Past {
            forward: last.camera.forward().as_vec3().to_array(),
            right: (last.camera.right() / width).as_vec3().to_array(),
            down: (-last.camera.up() / height).as_vec3().to_array(),
            eye_shift: eye_shift.as_vec3().to_array(),
            anchor_shift: anchor_shift.as_vec3().to_array(),
            size: last.size.to_array(),
            exposure_gain: self.lighting.exposure / last.lighting.exposure,
            limits: self.limits(last, is_edited),
            changes: changes.len() as u32,
            movers: movers.len() as u32,
            ..Past::default()
        };
        Ok(Some(Reprojection { past, changes, movers }))
    }

    /// The most frames that the histories of colour and of light may count for anywhere.
    fn limits(&self, last: &Self, is_edited: bool) -> [f32; 2] {
        let [lamps, last_lamps] = [self, last].map(|it| it.lamps.as_ref().map(Arc::as_ptr));
        let is_indoors = self.lighting.openness.min(last.lighting.openness) < 1.0;
        // A lamp, or the door of a room, changes the light far beyond its own size.
        if is_edited && (is_indoors || lamps != last_lamps) {
            [1.0, 0.0]
        } else if self.lights != last.lights {
            MOVING_LIGHT_FRAMES
        } else {
            [MAX_HISTORY; 2]
        }
    }

    /// The figures in a plan that have changed. It adds where each is and was to `changes`.
    fn movers(&self, last: &Self, plan: &Plan, changes: &mut Vec<ChangedBox>) -> Vec<Mover> {
        if self.figures.revision() == last.figures.revision() {
            return Vec::new();
        }
        let [before, now] = [last, self].map(|view| bvh(&view.figures));
        let mut movers = HashMap::new();
        for id in changed_figures(&last.figures, &self.figures) {
            let [old, new] = [before, now].map(|bvh| bvh.find(id));
            let both = old.zip(new).filter(|(old, new)| old.base == new.base);
            let mut mover = Mover::default();
            if let Some((old, new)) = both {
                let [old_key, key] = [(before, old), (now, new)]
                    .map(|(bvh, it)| model_key(&bvh.models[it.model].model));
                mover =
                    self.mover(new, old, if old_key == key { MOVING_FRAMES } else { POSED_FRAMES });
            }
            match both.filter(|(old, new)| old.bounds.intersection(new.bounds).is_some()) {
                Some((old, new)) => {
                    let frames = slight_frames(old, new).min(mover.limit as f32);
                    changes.push(ChangedBox { region: old.bounds.union(new.bounds), frames });
                }
                None => {
                    let sudden = |it: &BvhInstance| ChangedBox { region: it.bounds, frames: 0.0 };
                    changes.extend(old.into_iter().chain(new).map(sudden));
                }
            }
            movers.insert(id, mover);
        }
        let listed = plan.windows.figures.listed.iter();
        listed
            .filter_map(|it| {
                Some(Mover { figure: it.texel, ..*movers.get(&now.figures[it.figure].id)? })
            })
            .collect()
    }

    fn mover(&self, figure: &BvhInstance, old: &BvhInstance, limit: u32) -> Mover {
        let turn = old.to_world * figure.to_model();
        let shift = ((old.corner - self.eye) - turn * (figure.corner - self.eye)) / self.base_unit;
        let [x, y, z] =
            [0, 1, 2].map(|axis| turn.row(axis).extend(shift[axis]).as_vec4().to_array());
        Mover { x, y, z, limit, ..Mover::default() }
    }

    fn change(&self, ChangedBox { region, frames }: ChangedBox) -> Change {
        // Smooth ground moves up to a voxel beyond the voxels that change.
        let corner = |voxel: I64Vec3, margin: f64| {
            ((Point::from(voxel) - self.eye + margin) / self.base_unit).as_vec3().to_array()
        };
        Change {
            low: corner(region.min(), -1.0),
            high: corner(region.max(), 1.0),
            frames,
            ..Change::default()
        }
    }
}

/// The whole frames that a figure takes, at this pace, to move or turn by a third of its width.
fn slight_frames(old: &BvhInstance, new: &BvhInstance) -> f32 {
    let width = new.bounds.size().max_element() as f64;
    let turn = (new.to_world - old.to_world)
        .to_cols_array()
        .iter()
        .fold(0f64, |most, it| most.max(it.abs()));
    let pace = (new.corner - old.corner).length() / width + turn / new.scale;
    (1.0 / (3.0 * pace)).floor() as f32
}

fn is_lit_alike(own: &Lighting, other: &Lighting) -> bool {
    let terms = |it: &Lighting| {
        let scalars = [[it.haze_rate; 3], [it.sky_alpha; 3], [it.cloud_shade; 3]];
        [it.key, it.key_light, it.horizon, it.zenith, it.from_above, it.from_below]
            .into_iter()
            .chain(scalars)
            .map(Vec3::from)
    };
    let is_near = |(a, b): (Vec3, Vec3)| {
        (a - b).abs().max_element() <= MAX_LIGHT_CHANGE * a.abs().max_element()
    };
    (own.medium, own.is_interior) == (other.medium, other.is_interior)
        && terms(own).zip(terms(other)).all(is_near)
}

/// At most [`MAX_CHANGES`] boxes that hold all of these, by median splits as in a BVH.
fn merged(mut boxes: Vec<ChangedBox>) -> Vec<ChangedBox> {
    fn split(boxes: &mut [ChangedBox], parts: usize, merged: &mut Vec<ChangedBox>) {
        let union = |a: ChangedBox, b: ChangedBox| ChangedBox {
            region: a.region.union(b.region),
            frames: a.frames.min(b.frames),
        };
        let Some(all) = boxes.iter().copied().reduce(union) else { return };
        if boxes.len() <= parts {
            return merged.extend_from_slice(boxes);
        }
        if parts == 1 {
            return merged.push(all);
        }
        let axis = all.region.size().max_position();
        let half = boxes.len() / 2;
        boxes.select_nth_unstable_by_key(half, |it| it.region.min()[axis]);
        let (lower, upper) = boxes.split_at_mut(half);
        split(lower, parts / 2, merged);
        split(upper, parts / 2, merged);
    }
    let mut merged = Vec::new();
    split(&mut boxes, MAX_CHANGES, &mut merged);
    merged
}
