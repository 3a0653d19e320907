//! Models that are drawn by reference, and never written to the tree.

mod bvh;
mod figure;
mod figures;

use budwood_octree::MaterialId;
use xxhash_rust::xxh3::xxh3_64;

pub use self::bvh::{Bvh, BvhContent, BvhInstance, BvhNode, SharedModel};
pub use self::figure::Figure;
pub use self::figures::Figures;
use crate::noise::random::mix;
use crate::place::Transform;

/// One of a world's entities, standing somewhere.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Instance {
    /// The entity's id.
    pub entity: String,
    /// Where and how it stands.
    pub transform: Transform,
    /// The material of its role 1. The others follow.
    pub base: MaterialId,
}

impl Instance {
    /// An instance of the entity with this id.
    pub fn new(entity: impl Into<String>, transform: Transform, base: MaterialId) -> Self {
        Self { entity: entity.into(), transform, base }
    }

    /// A hash of its fields that is the same on every platform, from which its id is chosen.
    pub(crate) fn fingerprint(&self) -> u64 {
        let Self { entity, transform, base } = self;
        let Transform { position, rotation, is_mirrored, scale } = *transform;
        let floats = position.fraction().to_array().into_iter().chain(rotation.to_array());
        let words = (position.voxel().as_u64vec3().to_array().into_iter())
            .chain(floats.chain([scale]).map(f64::to_bits))
            .chain([is_mirrored.into(), base.get().into()]);
        words.fold(xxh3_64(entity.as_bytes()), |hash, word| mix(hash ^ word))
    }
}
