//! A hierarchy of boxes around a scene's figures, and the rays that go through it.
//!
//! The boxes are in whole voxels, and rays measure from their own origins, so it is as exact at
//! 2^59 as at the origin.

use std::fmt;

use budwood_octree::casting::REACH;
use budwood_octree::{Hit, MaterialId, Point, Ray, Reader, Region, Voxel};
use glam::{DMat3, DVec3, I64Vec3};
use hashbrown::HashMap;

use super::pick::{Pick, Slabs};
use super::shapes::{Goal, cast};
use crate::entity::Model;
use crate::error::Result;
use crate::instance::{Figure, Figures, InstanceId};
use crate::palette::Palette;
use crate::place::Transform;

/// A ray is moved up to this many voxels from a figure, so that its origin stays in the model's range.
const RUN_UP: f64 = 65_536.0;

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
    bounds: Region,
}

/// A model that one or more figures show.
#[derive(Debug)]
pub struct Shared {
    /// The model.
    pub model: Model,
    /// Whether it has crossings.
    pub is_smooth: bool,
    reader: Reader,
}

impl Hierarchy {
    pub(crate) fn new(figures: &Figures) -> Self {
        let (mut this, mut indices) = (Self::default(), HashMap::new());
        for (id, figure) in figures.iter().filter(|(_, it)| it.model.size() != I64Vec3::ZERO) {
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

    /// What a ray finds among the figures, or else `ground`: its hit on the scene's voxels.
    pub(super) fn cast(
        &self,
        palette: &Palette,
        ray: &Ray,
        goal: Goal,
        ground: Option<Pick>,
    ) -> Result<Option<Pick>> {
        if self.groups.is_empty() {
            return Ok(ground);
        }
        let (slabs, mut nearest) = (Slabs::new(ray), ground);
        let range = |nearest: &Option<Pick>| nearest.map_or(ray.range(), |pick| pick.hit.distance);
        // The groups to come. Halving leaves no more of them than an index has bits.
        let (mut stack, mut height) = ([0; usize::BITS as usize], 1);
        while height > 0 && !(goal == Goal::AnyGround && nearest.is_some()) {
            height -= 1;
            let (group, range) = (stack[height], range(&nearest));
            let Group { bounds, content } = &self.groups[group];
            let Some((entry, _)) = slabs.span(*bounds).filter(|&(entry, _)| entry <= range) else {
                continue;
            };
            match *content {
                Content::Pair { axis, upper } => {
                    let is_rising = ray.direction()[axis] >= 0.0;
                    let halves = if is_rising { [upper, group + 1] } else { [group + 1, upper] };
                    stack[height..][..2].copy_from_slice(&halves);
                    height += 2;
                }
                Content::Figure(index) => {
                    let (figure, skipped) = (&self.figures[index], (entry - RUN_UP).max(0.0));
                    let inside = figure.ray_in_model(&ray.within(range), skipped)?;
                    let reader = &self.models[figure.model].reader;
                    let hit = cast(reader, (palette, figure.base), &inside, goal)?;
                    let pick = hit.map(|hit| figure.pick_from_model(hit, skipped));
                    nearest = pick
                        .filter(|pick| nearest.is_none() || pick.hit.distance < range)
                        .or(nearest);
                }
            }
        }
        Ok(nearest)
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

    /// The pick of a hit that has the scene's distance and material, and the model's normal.
    pub fn pick(&self, hit: Hit) -> Pick {
        let hit = hit.with_normal(self.to_world * hit.normal / self.scale);
        Pick { hit, instance: Some(self.id), layer: None }
    }

    /// The pick of a hit in the model, by a ray that was moved up by `skipped`.
    fn pick_from_model(&self, mut hit: Hit, skipped: f64) -> Pick {
        let role = hit.voxel.material().map_or(1, MaterialId::get);
        let id = MaterialId::new(self.base.get() + role - 1).unwrap_or(MaterialId::MAX);
        hit.voxel = if hit.voxel.is_ground() { Voxel::ground(id) } else { Voxel::open(id) };
        hit.distance = skipped + hit.distance * self.scale;
        self.pick(hit)
    }

    /// The part of a ray from `skipped` on, in the model's cells.
    fn ray_in_model(&self, ray: &Ray, skipped: f64) -> Result<Ray> {
        let to_model = self.to_model();
        let origin = Point::new([0; 3], to_model * (ray.at(skipped) - self.corner));
        // A point on a plane is in the cell above it in the world, whichever way the model faces.
        let is_below =
            origin.fraction().cmpeq(DVec3::ZERO) & (to_model * DVec3::ONE).cmplt(DVec3::ZERO);
        let origin =
            origin + DVec3::select(is_below, DVec3::splat(-f64::MIN_POSITIVE), DVec3::ZERO);
        let (width, spread) = (ray.footprint(skipped), ray.footprint(1.0) - ray.footprint(0.0));
        let inside = Ray::new(origin, to_model * ray.direction())?;
        Ok(inside
            .within((ray.range() - skipped) / self.scale)
            .with_footprint(width / self.scale, spread))
    }
}
