//! A mesh of the rings, and its vertex of 16 bytes.

use budwood_octree::MaterialId;
use budwood_world::{Palette, Side};
use glam::{I64Vec3, UVec3, Vec2, Vec2Swizzles, Vec3, Vec3Swizzles};

use super::chunk_id::ChunkId;

/// The mesh of one chunk, or of a part of a model.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct RingMesh {
    /// The voxel that positions count from.
    pub origin: I64Vec3,
    /// The level of detail: positions are in cells that are `2^lod` voxels wide.
    pub lod: u8,
    /// The triangles that light does not go through.
    pub opaque: Triangles,
    /// The triangles of water and glass.
    pub transparent: Triangles,
}

/// Indexed triangles, anticlockwise from outside.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Triangles {
    /// The vertices.
    pub vertices: Vec<PackedVertex>,
    /// Vertex indices, three for each triangle.
    pub indices: Vec<u32>,
}

/// A vertex in four words, to be uploaded as it is. Its methods say what a shader makes of it.
///
/// | Word | Bits, from the lowest |
/// |---|---|
/// | 0 | 16 of x and 16 of y |
/// | 1 | 16 of z, and 16 of the [material](Self::material) |
/// | 2 | 8 and 8 of the [normal](Self::normal); 4 each of [red, green, blue](Self::block_light) and [sky light](Self::sky_light) |
/// | 3 | 16 of the [blended](Self::blend) material, 4 of the [tile's row](Self::region), 3 and 3 of its [axes](Self::uv), 2 of [occlusion](Self::occlusion), and 4 of the blend's weight |
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct PackedVertex(pub [u32; 4]);

/// The light and the occlusion at a vertex.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Shade {
    light: u16,
    occlusion: u8,
}

/// The tile of a face.
#[derive(Clone, Copy)]
pub(super) struct Tile {
    /// Its row among those of its material.
    pub(super) row: u32,
    /// The ways that its columns and rows count.
    pub(super) axes: [Side; 2],
}

impl RingMesh {
    /// The chunk that it is the mesh of, unless it is a part of a model.
    pub fn id(&self) -> ChunkId {
        ChunkId { origin: self.origin, lod: self.lod }
    }

    /// Its triangles, opaque and transparent.
    pub fn triangle_count(&self) -> usize {
        (self.opaque.indices.len() + self.transparent.indices.len()) / 3
    }

    /// Mirrors it in the plane x = 0.
    pub(super) fn mirror(&mut self) {
        self.origin.x = -self.origin.x - self.id().side();
        for triangles in [&mut self.opaque, &mut self.transparent] {
            triangles.vertices.iter_mut().for_each(|vertex| *vertex = vertex.mirrored());
            triangles.indices.as_chunks_mut::<3>().0.iter_mut().for_each(|it| it.swap(1, 2));
        }
    }
}

impl Triangles {
    /// The corners of each triangle, in cells.
    pub fn corners(&self) -> impl ExactSizeIterator<Item = [Vec3; 3]> + '_ {
        let corner = |index: u32| self.vertices[index as usize].position();
        self.indices.as_chunks().0.iter().map(move |triangle| triangle.map(corner))
    }

    /// The lowest and the highest corner of a box around them, in cells, unless there are none.
    pub fn bounds(&self) -> Option<[Vec3; 2]> {
        let points = self.vertices.iter().map(|vertex| [vertex.steps(); 2]);
        let steps = points.reduce(|[min, max], [point, _]| [min.min(point), max.max(point)])?;
        Some(steps.map(in_cells))
    }
}

impl PackedVertex {
    /// A stored coordinate counts this many steps to a cell.
    pub const STEPS_PER_CELL: u32 = 512;
    /// A stored coordinate counts from this many cells below the mesh's origin.
    pub const BIAS: u32 = 32;
    /// The stored weight of a blend that is all of the other tile.
    pub const FULL_BLEND: u32 = 12;

    /// Its place, in cells from the mesh's origin. Smooth ground reaches up to two cells out of its chunk.
    pub fn position(self) -> Vec3 {
        in_cells(self.steps())
    }

    /// Its unit normal. It is stored as x and y on an octahedron, in signed bytes of which 127 is 1.
    pub fn normal(self) -> Vec3 {
        let flat = Vec2::from([0, 8].map(|low| f32::from(self.bits(2, low, 8) as i8) / 127.0));
        let z = 1.0 - flat.abs().element_sum();
        (flat - flat.signum() * (-z).max(0.0)).extend(z).normalize()
    }

    /// Its material, whose colour and hint are in the palette.
    pub fn material(self) -> MaterialId {
        MaterialId::new(self.bits(1, 16, 16) as u16).unwrap_or_default()
    }

    /// Its tile's row in [`Palette::atlas_regions`]. The vertex holds the row among those of its material.
    pub fn region(self) -> u32 {
        Palette::REGIONS_PER_MATERIAL * self.bits(1, 16, 16) + self.bits(3, 16, 4)
    }

    /// Its texture coordinates in tiles, from the top left: its position along two axes, each stored
    /// as a place in [`Side::ALL`]. The tile repeats, so take the fraction in the shader.
    pub fn uv(self) -> Vec2 {
        let axis = |low| Side::ALL[self.bits(3, low, 3) as usize % 6].step().as_vec3();
        Vec2::from([20, 23].map(|low| axis(low).dot(self.position())))
    }

    /// The row of a neighbour's tile, and how much of that to mix in. The vertex holds the neighbour's
    /// material, and the side is its own.
    pub fn blend(self) -> (u32, f32) {
        let region = Palette::REGIONS_PER_MATERIAL * self.bits(3, 0, 16) + self.bits(3, 16, 4) % 6;
        (region, self.bits(3, 28, 4) as f32 / Self::FULL_BLEND as f32)
    }

    /// How many of the cells before it are opaque, from 0 in the open to 3 in a corner.
    pub fn occlusion(self) -> u8 {
        self.bits(3, 26, 2) as u8
    }

    /// The levels of red, green and blue [block light](budwood_world::BlockLight), from 0 to 15.
    pub fn block_light(self) -> [u8; 3] {
        [16, 20, 24].map(|low| self.bits(2, low, 4) as u8)
    }

    /// The level of [sky light](budwood_world::SkyLight), from 0 to 15.
    pub fn sky_light(self) -> u8 {
        self.bits(2, 28, 4) as u8
    }

    /// A vertex that has yet to be placed and shaded.
    pub(super) fn new(material: MaterialId, normal: Vec3, Tile { row, axes }: Tile) -> Self {
        let tile = row << 16 | (axes[0] as u32) << 20 | (axes[1] as u32) << 23;
        Self([0, u32::from(material.get()) << 16, pack_normal(normal), tile])
    }

    /// Rounding is exact for multiples of 1/4096, so the chunks that share a vertex agree on it.
    #[inline]
    pub(super) fn at(self, position: Vec3) -> Self {
        let steps = (position + Self::BIAS as f32) * Self::STEPS_PER_CELL as f32;
        let UVec3 { x, y, z } = (steps + 0.5).as_uvec3();
        let Self([_, material, normal, tile]) = self;
        Self([x | y << 16, material & !0xFFFF | z, normal, tile])
    }

    pub(super) fn facing(mut self, normal: Vec3) -> Self {
        self.0[2] = self.0[2] & !0xFFFF | pack_normal(normal);
        self
    }

    #[inline]
    pub(super) fn shaded(mut self, Shade { light, occlusion }: Shade) -> Self {
        self.0[2] |= u32::from(light) << 16;
        self.0[3] |= u32::from(occlusion) << 26;
        self
    }

    pub(super) fn blended(mut self, region: u32, weight: f32) -> Self {
        let weight = (weight * Self::FULL_BLEND as f32).round() as u32;
        self.0[3] |= (region / Palette::REGIONS_PER_MATERIAL) | weight << 28;
        self
    }

    /// Mirrors it about the middle of its chunk. Its tile is mirrored with it.
    fn mirrored(self) -> Self {
        let flip = Vec3::new(-1.0, 1.0, 1.0);
        let mut mirrored =
            self.at(self.position() * flip + 64.0 * Vec3::X).facing(self.normal() * flip);
        // The two ways along x differ in their lowest bit.
        for low in [20, 23].into_iter().filter(|&low| self.bits(3, low, 3) < 2) {
            mirrored.0[3] ^= 1 << low;
        }
        mirrored
    }

    #[inline]
    fn steps(self) -> UVec3 {
        UVec3::new(self.bits(0, 0, 16), self.bits(0, 16, 16), self.bits(1, 0, 16))
    }

    #[inline]
    fn bits(self, word: usize, low: u32, count: u32) -> u32 {
        self.0[word] >> low & ((1 << count) - 1)
    }
}

impl Shade {
    /// Under the open sky, with nothing near.
    pub(super) const OPEN: Self = Self { light: 0xF000, occlusion: 0 };

    /// From the levels of red, green, blue and the sky.
    #[inline]
    pub(super) fn new(levels: [u8; 4], occlusion: u8) -> Self {
        let [red, green, blue, sky] = levels.map(u16::from);
        Self { light: red | green << 4 | blue << 8 | sky << 12, occlusion }
    }

    /// A rough measure, to compare the corners of a face by.
    #[inline]
    pub(super) fn brightness(self) -> i32 {
        let levels = [0, 4, 8, 12].map(|low| i32::from(self.light >> low & 15));
        levels.iter().sum::<i32>() - 4 * i32::from(self.occlusion)
    }
}

fn in_cells(steps: UVec3) -> Vec3 {
    steps.as_vec3() / PackedVertex::STEPS_PER_CELL as f32 - PackedVertex::BIAS as f32
}

/// The octahedral encoding, in which the six axes are exact.
fn pack_normal(normal: Vec3) -> u32 {
    let on_octahedron = normal / normal.abs().element_sum();
    let flat = on_octahedron.xy();
    let flat = if on_octahedron.z < 0.0 { (1.0 - flat.yx().abs()) * flat.signum() } else { flat };
    let [x, y] = flat.to_array().map(|it| u32::from((it * 127.0).round() as i8 as u8));
    x | y << 8
}
