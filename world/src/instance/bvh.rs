//! A bounding volume hierarchy (BVH) of a scene's instances, split at the median of the longest axis.
//!
//! Its boxes are in whole voxels, and so are exact anywhere.

use std::fmt;

use budwood_octree::backend::FACE_REACH;
use budwood_octree::{MaterialId, Point, Reader, Region};
use glam::{DMat3, I64Vec3};
use hashbrown::HashMap;
use imbl::OrdMap;

use super::figure::Figure;
use crate::entity::Model;
use crate::id::InstanceId;
use crate::place::Transform;

/// The BVH of one revision of [`Figures`](super::Figures).
#[derive(Default)]
pub struct Bvh {
    /// In depth-first order, so that a pair is followed by its lower child. Empty if no figure shows.
    pub nodes: Vec<BvhNode>,
    /// The figures that show, in order of id.
    pub figures: Vec<BvhInstance>,
    /// Their distinct models.
    pub models: Vec<SharedModel>,
}

/// A box around some figures.
#[derive(Clone, Copy, Debug)]
pub struct BvhNode {
    /// The box around all the figures below it, in voxels.
    pub bounds: Region,
    /// Its figure or its children.
    pub content: BvhContent,
}

/// What a [`BvhNode`] holds.
#[derive(Clone, Copy, Debug)]
pub enum BvhContent {
    /// The figure with this index.
    Figure(usize),
    /// Two child nodes.
    Pair {
        /// The axis along which they were parted.
        axis: usize,
        /// The index of the upper one.
        upper: usize,
    },
}

/// A figure, as rays see it.
#[derive(Clone, Copy, Debug)]
pub struct BvhInstance {
    /// The id of its instance.
    pub id: InstanceId,
    /// The index of its model.
    pub model: usize,
    /// The material of its role 1.
    pub base: MaterialId,
    /// Where the model's origin lies.
    pub corner: Point,
    /// Takes a step in the model's cells to a step in the world.
    pub to_world: DMat3,
    /// The width of one of the model's cells, in voxels.
    pub scale: f64,
    /// A box around it, in voxels.
    pub bounds: Region,
}

/// A model that one or more figures show.
#[derive(Debug)]
pub struct SharedModel {
    /// The voxels, roles and anchor.
    pub model: Model,
    /// Whether it has crossings.
    pub is_smooth: bool,
    pub(crate) reader: Reader,
}

impl Bvh {
    pub(super) fn new(figures: &OrdMap<InstanceId, Figure>) -> Self {
        let mut this = Self::default();
        let mut indices = HashMap::new();
        for (&id, figure) in figures.iter().filter(|(_, it)| it.model.size() != I64Vec3::ZERO) {
            let index = *indices.entry(figure.model.key()).or_insert_with(|| {
                this.models.push(SharedModel::new(&figure.model));
                this.models.len() - 1
            });
            this.figures.push(BvhInstance::new(id, figure, index, this.models[index].is_smooth));
        }
        let middle = |figure: &BvhInstance| figure.bounds.min() + figure.bounds.size() / 2;
        let mut middles: Vec<_> = this.figures.iter().map(middle).zip(0..).collect();
        if !middles.is_empty() {
            this.build(&mut middles);
        }
        this
    }

    /// A box around all the figures, unless none shows.
    pub fn bounds(&self) -> Option<Region> {
        self.nodes.first().map(|root| root.bounds)
    }

    /// The figure with this id, if it shows.
    pub fn find(&self, id: InstanceId) -> Option<&BvhInstance> {
        self.figures.binary_search_by_key(&id, |it| it.id).ok().map(|at| &self.figures[at])
    }

    /// Whether any figure has smooth ground.
    pub fn is_smooth(&self) -> bool {
        self.models.iter().any(|model| model.is_smooth)
    }

    /// Adds the nodes of some figures, given by their middles and indices, and returns their box.
    fn build(&mut self, middles: &mut [(I64Vec3, usize)]) -> Region {
        let at = self.nodes.len();
        let first = middles[0].1;
        self.nodes.push(BvhNode {
            bounds: self.figures[first].bounds,
            content: BvhContent::Figure(first),
        });
        if middles.len() > 1 {
            let points = middles.iter().map(|&(middle, _)| middle);
            let low = points.clone().fold(I64Vec3::MAX, I64Vec3::min);
            let high = points.fold(I64Vec3::MIN, I64Vec3::max);
            let axis = (high - low).max_position();
            let half = middles.len() / 2;
            middles.select_nth_unstable_by_key(half, |&(middle, index)| (middle[axis], index));
            let lower = self.build(&mut middles[..half]);
            let content = BvhContent::Pair { axis, upper: self.nodes.len() };
            let bounds = lower.union(self.build(&mut middles[half..]));
            self.nodes[at] = BvhNode { bounds, content };
        }
        self.nodes[at].bounds
    }
}

impl fmt::Debug for Bvh {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Bvh").field("bounds", &self.bounds()).finish_non_exhaustive()
    }
}

impl SharedModel {
    fn new(model: &Model) -> Self {
        let reader = model.snapshot().reader();
        let is_smooth = reader.root().summary().is_ok_and(|summary| summary.has_crossings());
        Self { model: model.clone(), is_smooth, reader }
    }
}

impl BvhInstance {
    fn new(id: InstanceId, figure: &Figure, model: usize, is_smooth: bool) -> Self {
        let Transform { position, scale, .. } = figure.transform;
        let to_world = figure.transform.matrix();
        let corner = position + to_world * -(figure.model.anchor().as_dvec3() + Transform::FOOT);
        let half = figure.model.size().as_dvec3() / 2.0;
        let bulge = if is_smooth { (FACE_REACH + 1) as f64 } else { 0.0 };
        let middle = to_world * half;
        let reach = to_world.abs() * (half + bulge);
        let low = corner + (middle - reach);
        let high = corner + (middle + reach);
        let bounds =
            Region::clamped(low.voxel(), high.voxel() + high.fraction().ceil().as_i64vec3());
        Self { id, model, base: figure.base, corner, to_world, scale, bounds }
    }

    /// Takes a step in the world to a step in the model's cells.
    pub fn to_model(&self) -> DMat3 {
        self.to_world.transpose() / (self.scale * self.scale)
    }
}
