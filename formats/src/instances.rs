//! The instances that an export holds, as the world shows them.

use std::collections::HashMap;

use budwood_octree::{MaterialId, Point, Region};
use budwood_world::backend::model_key;
use budwood_world::{Model, Transform, World};
use glam::{DMat3, DVec3, I64Vec3};

/// A margin in voxels or cells. Rounding errors are smaller, and anything meant is larger.
const TOLERANCE: f64 = 1e-7;

/// Some of a world's instances, in order of id.
#[derive(Default)]
pub(crate) struct Instances {
    /// The distinct models, in order of first use.
    pub(crate) models: Vec<NamedModel>,
    pub(crate) placed: Vec<PlacedInstance>,
}

pub(crate) struct NamedModel {
    /// The id of its entity.
    pub(crate) name: String,
    pub(crate) model: Model,
}

/// One instance, in its live pose.
pub(crate) struct PlacedInstance {
    /// The index of its model.
    pub(crate) model: usize,
    /// The material of its role 1.
    pub(crate) base: MaterialId,
    pub(crate) transform: Transform,
    /// Where the lowest corner of the model's cell (0, 0, 0) lies.
    pub(crate) corner: Point,
    /// Takes a step in the model's cells to a step in the world.
    pub(crate) matrix: DMat3,
    /// The voxels that the model's box touches.
    pub(crate) bounds: Region,
}

impl Instances {
    /// The instances whose boxes touch `region`.
    pub(crate) fn within(world: &World, region: Region) -> Self {
        let figures = world.scene().figures;
        let mut found = Self::default();
        let mut indices = HashMap::new();
        for (id, instance) in world.instances() {
            let Some(figure) = figures.get(id) else { continue };
            let model = &figure.model;
            let matrix = figure.transform.matrix();
            let corner = figure.transform.position + matrix * -foot(model);
            let half = model.size().as_dvec3() / 2.0;
            let middle = matrix * half;
            let reach = matrix.abs() * half - TOLERANCE;
            let bounds = Region::clamped(
                (corner + (middle - reach)).voxel(),
                (corner + (middle + reach)).voxel() + 1,
            );
            if model.size() == I64Vec3::ZERO || bounds.intersection(region).is_none() {
                continue;
            }
            let model = *indices.entry((model_key(model), model.anchor())).or_insert_with(|| {
                let name = instance.entity.clone();
                found.models.push(NamedModel { name, model: model.clone() });
                found.models.len() - 1
            });
            let transform = figure.transform;
            found.placed.push(PlacedInstance {
                model,
                base: figure.base,
                transform,
                corner,
                matrix,
                bounds,
            });
        }
        found
    }

    /// A box around them all, unless there are none.
    pub(crate) fn bounds(&self) -> Option<Region> {
        self.placed.iter().map(|placed| placed.bounds).reduce(Region::union)
    }

    pub(crate) fn model_of(&self, placed: &PlacedInstance) -> &Model {
        &self.models[placed.model].model
    }
}

impl PlacedInstance {
    /// Whether each of its cells is exactly one voxel.
    pub(crate) fn is_on_grid(&self) -> bool {
        let is_whole = |vector: DVec3| vector == vector.round();
        let DMat3 { x_axis, y_axis, z_axis } = self.matrix;
        self.transform.scale == 1.0
            && [x_axis, y_axis, z_axis, self.corner.fraction()].into_iter().all(is_whole)
    }

    pub(crate) fn is_inside(&self, region: Region) -> bool {
        self.bounds.intersection(region) == Some(self.bounds)
    }

    /// Takes a step in the world to a step in the model's cells.
    pub(crate) fn inverse(&self) -> DMat3 {
        self.matrix.transpose() / (self.transform.scale * self.transform.scale)
    }

    /// The lowest and the highest corner, in the model's cells, of a box around a box of the world.
    pub(crate) fn span_in_model(&self, region: Region) -> [DVec3; 2] {
        let inverse = self.inverse();
        let half = region.size().as_dvec3() / 2.0;
        let middle = inverse * (Point::from(region.min()) - self.corner + half);
        let reach = inverse.abs() * half + TOLERANCE;
        [middle - reach, middle + reach]
    }
}

/// The point of a model that its instances turn about, in its cells.
pub(crate) fn foot(model: &Model) -> DVec3 {
    model.anchor().as_dvec3() + Transform::FOOT
}

/// The world's material for a role, which a model's tree holds as the material with its number.
pub(crate) fn material_of(role: MaterialId, base: MaterialId) -> MaterialId {
    MaterialId::new(base.get() + role.get() - 1)
        .expect("a scene's figures have ids for their roles")
}

/// A count and its noun, as in `1 instance` and `2 instances`.
pub(crate) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
