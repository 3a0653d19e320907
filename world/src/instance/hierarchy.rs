//! A hierarchy of boxes around a scene's figures. They are in whole voxels, and so exact anywhere.

use std::fmt;

use budwood_octree::internal::REACH;
use budwood_octree::{MaterialId, Point, Reader, Region};
use glam::{DMat3, I64Vec3};
use hashbrown::HashMap;
use imbl::OrdMap;

use super::figure::Figure;
use crate::entity::Model;
use crate::id::InstanceId;
use crate::place::Transform;

/// The figures of one revision, halved again and again by their middles.
#[derive(Default)]
pub struct Hierarchy {
    /// The root comes first, and each pair is followed by its lower half. Empty if no figure shows.
    pub groups: Vec<Group>,
    /// The figures that show.
    pub figures: Vec<Placed>,
    /// Their distinct models.
    pub models: Vec<Shared>,
}

/// A box around some figures.
#[derive(Clone, Copy, Debug)]
pub struct Group {
    /// It holds them all.
    pub bounds: Region,
    /// What is in it.
    pub content: Content,
}

/// What a [`Group`] holds.
#[derive(Clone, Copy, Debug)]
pub enum Content {
    /// The figure with this index.
    Figure(usize),
    /// Two groups.
    Pair {
        /// The axis along which they were parted.
        axis: usize,
        /// The index of the upper one.
        upper: usize,
    },
}

/// A figure, as rays see it.
#[derive(Clone, Copy, Debug)]
pub struct Placed {
    /// Its instance.
    pub id: InstanceId,
    /// The index of its model.
    pub model: usize,
    /// The material of its role 1.
    pub base: MaterialId,
    /// Where the model's origin lies.
    pub corner: Point,
    /// Takes a step in the model's cells to a step in the world.
    pub to_world: DMat3,
    /// The width of a cell.
    pub scale: f64,
    pub(crate) bounds: Region,
}

/// A model that one or more figures show.
#[derive(Debug)]
pub struct Shared {
    /// The model.
    pub model: Model,
    /// Whether it has crossings.
    pub is_smooth: bool,
    pub(crate) reader: Reader,
}

impl Hierarchy {
    pub(super) fn new(figures: &OrdMap<InstanceId, Figure>) -> Self {
        let (mut this, mut indices) = (Self::default(), HashMap::new());
        for (&id, figure) in figures.iter().filter(|(_, it)| it.model.size() != I64Vec3::ZERO) {
            let index = *indices.entry(figure.model.key()).or_insert_with(|| {
                this.models.push(Shared::new(&figure.model));
                this.models.len() - 1
            });
            this.figures.push(Placed::new(id, figure, index, this.models[index].is_smooth));
        }
        let middle = |figure: &Placed| figure.bounds.min() + figure.bounds.size() / 2;
        let mut middles: Vec<_> = this.figures.iter().map(middle).zip(0..).collect();
        if !middles.is_empty() {
            this.group(&mut middles);
        }
        this
    }

    /// A box around all the figures, unless none shows.
    pub fn bounds(&self) -> Option<Region> {
        self.groups.first().map(|root| root.bounds)
    }

    /// Whether any figure has smooth ground.
    pub fn is_smooth(&self) -> bool {
        self.models.iter().any(|model| model.is_smooth)
    }

    /// Adds the groups of some figures, given by their middles and indices, and returns their box.
    fn group(&mut self, middles: &mut [(I64Vec3, usize)]) -> Region {
        let (at, first) = (self.groups.len(), middles[0].1);
        self.groups
            .push(Group { bounds: self.figures[first].bounds, content: Content::Figure(first) });
        if middles.len() > 1 {
            let widen = |(low, high): (I64Vec3, I64Vec3), &(middle, _): &(I64Vec3, _)| {
                (low.min(middle), high.max(middle))
            };
            let (low, high) = middles.iter().fold((I64Vec3::MAX, I64Vec3::MIN), widen);
            let (axis, half) = ((high - low).max_position(), middles.len() / 2);
            middles.select_nth_unstable_by_key(half, |&(middle, index)| (middle[axis], index));
            let lower = self.group(&mut middles[..half]);
            let content = Content::Pair { axis, upper: self.groups.len() };
            let bounds = lower.union(self.group(&mut middles[half..]));
            self.groups[at] = Group { bounds, content };
        }
        self.groups[at].bounds
    }
}

impl fmt::Debug for Hierarchy {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Hierarchy").field("bounds", &self.bounds()).finish_non_exhaustive()
    }
}

impl Shared {
    fn new(model: &Model) -> Self {
        let reader = model.snapshot().reader();
        let is_smooth = reader.root().summary().is_ok_and(|summary| summary.has_crossings());
        Self { model: model.clone(), is_smooth, reader }
    }
}

impl Placed {
    fn new(id: InstanceId, figure: &Figure, model: usize, is_smooth: bool) -> Self {
        let Transform { position, scale, .. } = figure.transform;
        let to_world = figure.transform.matrix();
        let corner = position + to_world * -(figure.model.anchor().as_dvec3() + Transform::FOOT);
        let half = figure.model.size().as_dvec3() / 2.0;
        let bulge = if is_smooth { (REACH + 1) as f64 } else { 0.0 };
        let (middle, reach) = (to_world * half, to_world.abs() * (half + bulge));
        let (low, high) = (corner + (middle - reach), corner + (middle + reach));
        let bounds =
            Region::clamped(low.voxel(), high.voxel() + high.fraction().ceil().as_i64vec3());
        Self { id, model, base: figure.base, corner, to_world, scale, bounds }
    }

    /// Takes a step in the world to a step in the model's cells.
    pub fn to_model(&self) -> DMat3 {
        self.to_world.transpose() / (self.scale * self.scale)
    }
}
