//! Between a world's exact points and Bevy's translations.

use bevy::math::Affine3A;
use bevy::prelude::*;
use budwood::glam::{DVec3, I64Vec3};
use budwood::octree::Point;

/// Keeps a child of a [`VoxelWorld`](crate::VoxelWorld) at a point of that world, exactly, however far the origin floats.
///
/// The plugin sets the entity's translation from it. Chunks and instances have one.
#[derive(Clone, Copy, Debug, PartialEq, Component)]
#[require(Transform)]
pub struct VoxelPosition(pub Point);

/// Where a world's voxels are in Bevy's space.
#[derive(Clone, Copy, Default)]
pub(crate) struct Frame {
    /// The voxel at the origin of the world's entity.
    pub(crate) origin: I64Vec3,
    /// The origin that the translations of the entity's children count from.
    pub(crate) placed_from: I64Vec3,
    /// The entity's global transform.
    pub(crate) global: Affine3A,
}

impl Frame {
    pub(crate) fn to_point(self, translation: Vec3) -> Point {
        Point::new(self.origin, to_budwood(self.global.inverse().transform_point3(translation)))
    }

    pub(crate) fn to_translation(self, point: Point) -> Vec3 {
        self.global.transform_point3(self.to_local(point))
    }

    /// The translation of a child of the world's entity.
    pub(crate) fn to_local(self, point: Point) -> Vec3 {
        to_bevy(point - Point::from(self.origin))
    }
}

pub(crate) fn to_bevy(vector: DVec3) -> Vec3 {
    Vec3::from(vector.as_vec3().to_array())
}

pub(crate) fn to_budwood(vector: Vec3) -> DVec3 {
    DVec3::from(vector.as_dvec3().to_array())
}
