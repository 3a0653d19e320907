//! A chunk's triangles, as a rasteriser wants them.

use budwood_octree::MaterialId;
use glam::{I64Vec3, Vec3};

/// The mesh of one chunk of 64 voxels a side.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct ChunkMesh {
    /// The chunk's lowest corner, which positions count from.
    pub origin: I64Vec3,
    /// All that light does not go through.
    pub opaque: Arrays,
    /// Water and glass.
    pub transparent: Arrays,
}

/// Indexed triangles, anticlockwise from outside. All but `indices` have an element for each vertex.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Arrays {
    /// Smooth ground reaches up to two voxels out of the chunk.
    pub positions: Vec<[f32; 3]>,
    /// Of length 1.
    pub normals: Vec<[f32; 3]>,
    /// In tiles, from the top left. The tile repeats, so take the fraction in the shader.
    pub uvs: Vec<[f32; 2]>,
    /// For the palette's colours and hints.
    pub materials: Vec<MaterialId>,
    /// The tile's row in [`Palette::atlas_regions`](budwood_world::Palette::atlas_regions).
    pub regions: Vec<u32>,
    /// The row of a neighbour's tile, and how much of that to mix in. It is empty if nothing blends.
    pub blends: Vec<(u32, f32)>,
    /// Three for each triangle.
    pub indices: Vec<u32>,
}

/// What all the vertices of a face have in common.
#[derive(Clone, Copy)]
pub(super) struct Skin {
    pub(super) material: MaterialId,
    pub(super) region: u32,
    /// The ways that the tile's columns and rows count.
    pub(super) axes: [Vec3; 2],
}

impl ChunkMesh {
    /// Whether it has no triangle.
    pub fn is_empty(&self) -> bool {
        self.opaque.indices.is_empty() && self.transparent.indices.is_empty()
    }
}

impl Arrays {
    /// The corners of each triangle.
    pub fn triangles(&self) -> impl ExactSizeIterator<Item = [Vec3; 3]> + '_ {
        let corner = |index: u32| Vec3::from(self.positions[index as usize]);
        self.indices.as_chunks().0.iter().map(move |triangle| triangle.map(corner))
    }

    pub(super) fn reserve(&mut self, quads: usize) {
        self.positions.reserve(4 * quads);
        self.normals.reserve(4 * quads);
        self.uvs.reserve(4 * quads);
        self.materials.reserve(4 * quads);
        self.regions.reserve(4 * quads);
        self.indices.reserve(6 * quads);
    }

    /// Adds a convex polygon, as a fan from its first corner.
    #[inline]
    pub(super) fn push<const N: usize>(
        &mut self,
        corners: [Vec3; N],
        normals: [Vec3; N],
        skin: Skin,
    ) {
        let first = self.positions.len() as u32;
        self.positions.extend(corners.iter().map(Vec3::to_array));
        self.normals.extend(normals.iter().map(Vec3::to_array));
        self.uvs.extend(corners.iter().map(|&it| [skin.axes[0].dot(it), skin.axes[1].dot(it)]));
        self.materials.extend_from_slice(&[skin.material; N]);
        self.regions.extend_from_slice(&[skin.region; N]);
        for corner in 2..N as u32 {
            self.indices.extend_from_slice(&[first, first + corner - 1, first + corner]);
        }
    }

    /// Has the last `count` vertices blend with a tile, each by what `weight` gives for its position.
    pub(super) fn blend_last(&mut self, count: usize, region: u32, weight: impl Fn(Vec3) -> f32) {
        let first = self.positions.len() - count;
        self.blends.resize(first, (0, 0.0));
        self.blends.extend(self.positions[first..].iter().map(|&it| (region, weight(it.into()))));
    }

    pub(super) fn finish(&mut self) {
        if !self.blends.is_empty() {
            self.blends.resize(self.positions.len(), (0, 0.0));
        }
    }
}
