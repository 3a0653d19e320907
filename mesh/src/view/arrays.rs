//! A chunk's vertex and index buffers.

use budwood_octree::MaterialId;
use budwood_world::Side;
use fearless_simd::{
    Level, dispatch, f32x8, f32x16, i32x8, i32x16, prelude::*, u32x8, u32x16, u64x4, u64x8,
};
use glam::{I64Vec3, Vec3};

use super::greedy::Rectangle;

/// The mesh of one chunk of 64 voxels a side.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct ChunkMesh {
    /// The chunk's lowest corner, which positions count from.
    pub origin: I64Vec3,
    /// The triangles that light does not go through.
    pub opaque: Arrays,
    /// The triangles of water and glass.
    pub transparent: Arrays,
}

/// Indexed triangles, anticlockwise from outside. All but `indices` have an element for each vertex.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Arrays {
    /// Positions in voxels, from the chunk's origin. Smooth ground reaches up to two voxels out of
    /// the chunk.
    pub positions: Vec<[f32; 3]>,
    /// Unit normals.
    pub normals: Vec<[f32; 3]>,
    /// Texture coordinates in tiles, from the top left. The tile repeats, so take the fraction in
    /// the shader.
    pub uvs: Vec<[f32; 2]>,
    /// Material ids, for the palette's colours and hints.
    pub materials: Vec<MaterialId>,
    /// The tile's row in [`Palette::atlas_regions`](budwood_world::Palette::atlas_regions).
    pub regions: Vec<u32>,
    /// The row of a neighbour's tile, and how much of that to mix in. It is empty if nothing blends.
    pub blends: Vec<(u32, f32)>,
    /// Vertex indices, three for each triangle.
    pub indices: Vec<u32>,
}

/// What all the vertices of a face have in common.
#[derive(Clone, Copy)]
pub(super) struct FaceAttributes {
    pub(super) material: MaterialId,
    pub(super) region: u32,
    /// The ways that the tile's columns and rows count.
    pub(super) axes: [Vec3; 2],
}

/// Byte shuffles that spread a packed [`Rectangle`] into the floats of its four vertices.
struct Shuffles {
    to_positions: [u32; 16],
    to_uvs: [u32; 8],
    /// The sign of each texture coordinate, since a tile may count against an axis.
    signs: [f32; 8],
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
        attributes: FaceAttributes,
    ) {
        let first = self.positions.len() as u32;
        self.positions.extend(corners.iter().map(Vec3::to_array));
        self.normals.extend(normals.iter().map(Vec3::to_array));
        self.uvs.extend(
            corners.iter().map(|&it| [attributes.axes[0].dot(it), attributes.axes[1].dot(it)]),
        );
        self.materials.extend_from_slice(&[attributes.material; N]);
        self.regions.extend_from_slice(&[attributes.region; N]);
        for corner in 2..N as u32 {
            self.indices.extend_from_slice(&[first, first + corner - 1, first + corner]);
        }
    }

    /// Adds rectangles that have one side and the same attributes.
    pub(super) fn push_rectangles(
        &mut self,
        rectangles: &[Rectangle],
        side: Side,
        attributes: FaceAttributes,
    ) {
        let end = self.positions.len() + 4 * rectangles.len();
        let normals = [side.step().as_vec3().to_array(); 4];
        // Each float is one of a rectangle's bytes, under three that are zero, so one shuffle finds them all.
        let source = |byte: f32| byte as u32 | 0x0707_0700;
        let mut to_positions = [0; 16];
        let mut to_uvs = [0; 8];
        let mut signs = [0.0; 8];
        for (number, corner) in Rectangle::NUMBERED.corners(side).into_iter().enumerate() {
            (0..3).for_each(|axis| to_positions[3 * number + axis] = source(corner[axis]));
            for (at, axis) in (2 * number..).zip(attributes.axes) {
                to_uvs[at] = source(axis.abs().dot(corner));
                signs[at] = axis.element_sum();
            }
        }
        dispatch!(Level::new(), simd => self.push_corners(simd, rectangles, Shuffles { to_positions, to_uvs, signs }, &normals));
        self.materials.resize(end, attributes.material);
        self.regions.resize(end, attributes.region);
    }

    #[inline(always)]
    fn push_corners<S: Simd>(
        &mut self,
        simd: S,
        rectangles: &[Rectangle],
        Shuffles { to_positions, to_uvs, signs }: Shuffles,
        normals: &[[f32; 3]; 4],
    ) {
        let to_positions = u32x16::load_array(simd, to_positions).to_bytes();
        let to_uvs = u32x8::load_array(simd, to_uvs).to_bytes();
        let signs = f32x8::load_array(simd, signs);
        let Self { positions, normals: all_normals, uvs, indices, .. } = self;
        for &Rectangle(bytes) in rectangles {
            let at = positions.len() as u32;
            let corners = u64x8::splat(simd, bytes).swizzle_dyn_within_blocks(to_positions);
            let corners: f32x16<S> = corners.bitcast::<i32x16<S>>().to_float();
            positions.extend_from_slice(corners.as_slice()[..12].as_chunks().0);
            let texels = u64x4::splat(simd, bytes).swizzle_dyn_within_blocks(to_uvs);
            let texels: f32x8<S> = texels.bitcast::<i32x8<S>>().to_float();
            uvs.extend_from_slice((texels * signs).as_slice().as_chunks().0);
            indices.extend_from_slice(&[at, at + 1, at + 2, at, at + 2, at + 3]);
            all_normals.extend_from_slice(normals);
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
