//! Flattens the BVH of the figures into a stackless list with skip links, one for each window, as
//! [`budwood_shaders::layout`] draws it.
//!
//! The list is relative to the eye, and is made for every frame. It holds no node, so moving a
//! figure costs no more than leaving it where it is.

use std::ops::Range;

use budwood_octree::{Point, Region};
use budwood_render::backend::{Bvh, BvhContent, BvhInstance, BvhNode};
use budwood_shaders::layout::{BOX_UNIT, Entry, FIGURE_TAG_SHIFT, FIGURE_TEXELS};
use glam::{DVec3, I64Vec3};
use half::f16;
use hashbrown::HashMap;

use super::built::BuiltModel;
use super::{builder::TreeBuilder, lod::LodSelector};
use crate::error::Result;

/// To meet a budget, a model's cells grow to at most this level, which holds any model.
const MAX_CELL_LEVEL: u8 = 12;
/// A figure is left out of a window if its cells are smaller than this part of a unit. All of it is
/// then within one.
const MIN_CELL_SIZE: f64 = 1.0 / 16_384.0;

/// The figures of all the windows.
#[derive(Default)]
pub(crate) struct InstanceList {
    pub(crate) texels: Vec<Entry>,
    /// Whether any of them has smooth ground.
    pub(crate) is_smooth: bool,
    /// The entries that their models would take if nothing were shared within each.
    pub(super) weight: f32,
    /// In order of texel.
    pub(crate) listed: Vec<ListedInstance>,
    /// The models that are in use, by a model's index and the level of its smallest cells.
    models: HashMap<(usize, u8), Option<BuiltModel>>,
}

/// A figure in the list.
pub(crate) struct ListedInstance {
    /// Its first texel in the list.
    pub(crate) texel: u32,
    /// Its index in the BVH.
    pub(crate) figure: usize,
    /// The cell of its model from which the device counts.
    pub(crate) origin: I64Vec3,
}

impl InstanceList {
    /// The figure that starts at a texel.
    pub(crate) fn find(&self, texel: u32) -> Option<&ListedInstance> {
        self.listed.binary_search_by_key(&texel, |it| it.texel).ok().map(|at| &self.listed[at])
    }

    /// Adds the figures within some distances of the eye, and builds their models. Returns their
    /// range of texels, and a box around them unless there are none.
    pub(super) fn list(
        &mut self,
        builder: &mut TreeBuilder<'_>,
        hierarchy: &Bvh,
        detail: &LodSelector<'_>,
        distances: Range<f64>,
    ) -> Result<([u32; 2], Option<Region>)> {
        let first = self.texels.len();
        let level = detail.unit_level;
        let spread = detail.viewpoint.spread;
        let mut flattener = BvhFlattener {
            figures: self,
            builder,
            hierarchy,
            detail,
            distances: distances.start - spread..distances.end + spread,
            anchor: (detail.viewpoint.eye.voxel() >> level << level).into(),
            unit: 2f64.powi(level.into()),
        };
        let bounds = if hierarchy.nodes.is_empty() { None } else { flattener.group(0)? };
        Ok(([first as u32, self.texels.len() as u32], bounds))
    }
}

struct BvhFlattener<'a, 'b> {
    figures: &'a mut InstanceList,
    builder: &'a mut TreeBuilder<'b>,
    hierarchy: &'a Bvh,
    detail: &'a LodSelector<'a>,
    distances: Range<f64>,
    /// The corner of the unit cell that holds the eye, and its side in voxels.
    anchor: Point,
    unit: f64,
}

impl BvhFlattener<'_, '_> {
    /// Lists what is in range of a group, and returns a box around that.
    fn group(&mut self, index: usize) -> Result<Option<Region>> {
        let BvhNode { bounds, content } = self.hierarchy.nodes[index];
        let (near, far) = self.detail.viewpoint.distances_to(bounds);
        if near > self.distances.end || far < self.distances.start {
            return Ok(None);
        }
        let at = self.figures.texels.len();
        self.figures.texels.push(Entry::default());
        let bounds = match content {
            BvhContent::Figure(figure) => self.figure(figure, near)?.then_some(bounds),
            BvhContent::Pair { axis, upper } => {
                let gap = Point::from(self.hierarchy.nodes[upper].bounds.min()) - self.anchor;
                let is_rising = self.detail.viewpoint.heading.unwrap_or(gap)[axis] >= 0.0;
                let [first, second] =
                    if is_rising { [index + 1, upper] } else { [upper, index + 1] };
                self.group(first)?.into_iter().chain(self.group(second)?).reduce(Region::union)
            }
        };
        match bounds {
            Some(bounds) => self.figures.texels[at] = self.encode_box(bounds),
            None => self.figures.texels.truncate(at),
        }
        Ok(bounds)
    }

    /// Lists a figure that is `distance` away, and tells whether it shows.
    fn figure(&mut self, index: usize, distance: f64) -> Result<bool> {
        let figure = &self.hierarchy.figures[index];
        if figure.scale < MIN_CELL_SIZE * self.unit {
            return Ok(false);
        }
        // While memory allows, a model is whole at any distance, so that it is uploaded only once.
        let pixel = if self.detail.halvings == 0 { 0.0 } else { self.detail.pixel(distance) };
        let finest =
            (((pixel / figure.scale) as u64).max(1).ilog2() as u8 & !1).min(MAX_CELL_LEVEL);
        let model = match self.figures.models.get(&(figure.model, finest)) {
            Some(&model) => model,
            None => {
                let shared = &self.hierarchy.models[figure.model];
                let model = self.builder.model(shared, finest, self.detail.viewpoint.may_fit)?;
                self.figures.weight += model.map_or(0.0, |model| model.weight);
                self.figures.is_smooth |= shared.is_smooth;
                self.figures.models.insert((figure.model, finest), model);
                model
            }
        };
        let Some(model) = model else { return Ok(false) };
        let texel = self.figures.texels.len() as u32;
        self.figures.listed.push(ListedInstance { texel, figure: index, origin: model.origin });
        self.figures.texels.extend(self.encode_figure(figure, &model));
        Ok(true)
    }

    /// A box that ends with the last texel listed.
    fn encode_box(&self, bounds: Region) -> Entry {
        // More than a half float's rounding, and than the small ones that a device may take for 0.
        let margin = |side: DVec3| side.abs() / 1024.0 + 1.0 / 8192.0;
        let [low, high] = [(bounds.min(), -1.0), (bounds.max(), 1.0)].map(|(corner, outward)| {
            let side = (Point::from(corner) - self.anchor) / (self.unit * f64::from(BOX_UNIT));
            let side = (side + outward * margin(side)).as_vec3().to_array();
            side.map(|it| f16::from_f32(it.clamp(f16::MIN.into(), f16::MAX.into())).to_bits())
        });
        let [x, y, z] = [0, 1, 2].map(|axis| u32::from(low[axis]) | u32::from(high[axis]) << 16);
        [x, y, z, self.figures.texels.len() as u32]
    }

    fn encode_figure(
        &self,
        figure: &BvhInstance,
        model: &BuiltModel,
    ) -> [Entry; FIGURE_TEXELS as usize] {
        let corner = figure.corner + figure.to_world * model.origin.as_dvec3();
        // The whole voxels are kept apart, so that the fraction has the same bits from any eye.
        let whole = (corner.voxel() - self.anchor.voxel()).as_dvec3() / self.unit;
        let corner = Point::new([0; 3], whole) + corner.fraction() / self.unit;
        let to_model = figure.to_model() * self.unit;
        let [x, y, z] = [0, 1, 2].map(|axis| {
            to_model
                .row(axis)
                .extend(corner.fraction()[axis])
                .as_vec4()
                .to_array()
                .map(f32::to_bits)
        });
        let [low, high] = model.bounds;
        // The world's own voxels have the tag 0.
        let tag = 1 + (figure.id.0 % u64::from(u32::MAX >> FIGURE_TAG_SHIFT)) as u32;
        let details = u32::from(figure.base.get() - 1)
            | u32::from(model.shift) << 16
            | tag << FIGURE_TAG_SHIFT;
        let place = corner.voxel().as_ivec3().as_uvec3().extend(model.root);
        [place.into(), x, y, z, (low | high << 16u32).extend(details).into()]
    }
}
