//! Turning a chunk's faces into shaded, packed vertices.

use std::ops::Range;

use budwood_octree::{MaterialId, Voxel};
use budwood_world::{Palette, Side};
use glam::{IVec3, Vec3};
use hashbrown::HashMap;

use super::chunk_id::ChunkId;
use super::light::Light;
use super::vertex::{PackedVertex, RingMesh, Shade, Tile, Triangles};
use crate::view::arrays::{Arrays, ChunkMesh};
use crate::view::greedy::{GreedyMesher, Run};
use crate::view::styles::StyleTable;

/// Stands for a corner that has no vertex yet.
const UNUSED: u32 = u32::MAX;
/// Smooth ground takes its shade from this many cells before it. It may lie half a cell inside its own
/// cubes, which must not darken it.
const SMOOTH_LIFT: f32 = 1.0;

/// Builds one [`RingMesh`].
pub(super) struct Packer<'a> {
    styles: &'a StyleTable,
    /// `None` for a mesh that nobody looks at.
    light: Option<&'a Light>,
    mesh: RingMesh,
    lattice: Lattice,
}

/// Which way some faces of cubes look.
#[derive(Clone, Copy, Default)]
pub(super) struct Facing {
    /// Whether each is turned about in its place.
    pub(super) is_inward: bool,
    /// Whether they lie in smooth ground, and take its normals. A seam would otherwise show as a line.
    pub(super) is_smooth: bool,
}

/// The corners of the faces in one rectangle, in rows. Its buffers serve every rectangle in turn.
#[derive(Default)]
struct Lattice {
    first: IVec3,
    /// The steps from corner to corner: along a row, and to the next row.
    steps: [IVec3; 2],
    /// The corners in a row.
    width: usize,
    shades: Vec<Shade>,
    /// The vertex of each corner.
    indices: Vec<u32>,
    /// For each row of faces, a bit for each that is in no quad yet.
    left: Vec<u64>,
}

impl<'a> Packer<'a> {
    pub(super) fn new(chunk: ChunkId, styles: &'a StyleTable, light: Option<&'a Light>) -> Self {
        let mesh = RingMesh { origin: chunk.origin, lod: chunk.lod, ..RingMesh::default() };
        Self { styles, light, mesh, lattice: Lattice::default() }
    }

    /// Merges and adds the faces of cubes.
    pub(super) fn add_cubes(&mut self, faces: GreedyMesher, facing: Facing) {
        let merged = faces.merge();
        let mut rectangles = merged.rectangles.as_slice();
        for Run { side, voxel, count } in merged.runs {
            let side = if facing.is_inward { side.opposite() } else { side };
            let template = self.template(voxel, 0, side, side.step().as_vec3());
            let Self { styles, light, mesh, lattice } = self;
            let is_clear = styles.of(voxel).is_clear;
            let triangles = if is_clear { &mut mesh.transparent } else { &mut mesh.opaque };
            for rectangle in rectangles.split_off(..count).unwrap_or_default() {
                let corners = rectangle.corners(side);
                match light {
                    Some(light) if facing.is_smooth && voxel.is_ground() => {
                        add_sloping(triangles, template, corners, light);
                    }
                    // From afar, the shade at a rectangle's corners will do for all of it.
                    Some(light) if mesh.lod == 0 => {
                        lattice.shade(corners, side, light);
                        lattice.split(template, triangles);
                    }
                    _ => add_whole(triangles, template, corners, side, *light),
                }
            }
        }
    }

    /// Adds the faces of shapes and of smooth ground, and shares their equal vertices.
    pub(super) fn add_polygons(&mut self, polygons: &ChunkMesh, is_smooth: bool) {
        self.add_arrays(&polygons.opaque, is_smooth, |mesh| &mut mesh.opaque);
        self.add_arrays(&polygons.transparent, false, |mesh| &mut mesh.transparent);
    }

    pub(super) fn finish(mut self) -> RingMesh {
        for triangles in [&mut self.mesh.opaque, &mut self.mesh.transparent] {
            triangles.vertices.shrink_to_fit();
            triangles.indices.shrink_to_fit();
        }
        self.mesh
    }

    fn add_arrays(
        &mut self,
        arrays: &Arrays,
        is_smooth: bool,
        target: fn(&mut RingMesh) -> &mut Triangles,
    ) {
        let lift = if is_smooth { SMOOTH_LIFT } else { 0.5 };
        let mut known = HashMap::with_capacity(arrays.positions.len() / 2);
        let mut indices = Vec::with_capacity(arrays.positions.len());
        for (number, &position) in arrays.positions.iter().enumerate() {
            let position = Vec3::from(position);
            let normal = Vec3::from(arrays.normals[number]);
            let row = arrays.regions[number] % Palette::REGIONS_PER_MATERIAL;
            let voxel = Voxel::open(arrays.materials[number]);
            let side = Side::ALL[row as usize % 6];
            let (region, weight) = arrays.blends.get(number).copied().unwrap_or_default();
            let template = self.template(voxel, row as u8 / 6, side, normal);
            let vertex = template.at(position).blended(region, weight);
            let vertices = &mut target(&mut self.mesh).vertices;
            indices.push(*known.entry(vertex).or_insert_with(|| {
                let shade = self.light.map(|light| light.at_point(position + lift * normal));
                vertices.push(vertex.shaded(shade.unwrap_or(Shade::OPEN)));
                vertices.len() as u32 - 1
            }));
        }
        let renumbered = arrays.indices.iter().map(|&index| indices[index as usize]);
        target(&mut self.mesh).indices.extend(renumbered);
    }

    fn template(&self, voxel: Voxel, part: u8, side: Side, normal: Vec3) -> PackedVertex {
        // A plain material has no tile, so all its faces can share their vertices.
        let side = if self.styles.look(voxel).is_some() { side } else { Side::Top };
        let attributes = self.styles.attributes(voxel, part, side);
        let row = attributes.region % Palette::REGIONS_PER_MATERIAL;
        let axes = attributes.axes.map(|axis| Side::towards(axis.as_ivec3()));
        PackedVertex::new(voxel.material().unwrap_or(MaterialId::AIR), normal, Tile { row, axes })
    }
}

impl Lattice {
    /// Takes the shade at every corner of the faces in a rectangle.
    fn shade(&mut self, corners: [Vec3; 4], side: Side, light: &Light) {
        let [first, second, _, last] = corners.map(|corner| corner.as_ivec3());
        let edges = [second - first, last - first];
        let [columns, rows] = edges.map(|edge| edge.abs().max_element());
        self.first = first;
        self.steps = edges.map(IVec3::signum);
        self.width = columns as usize + 1;
        self.shades.clear();
        for row in 0..=rows {
            let start = first + row * self.steps[1];
            for column in 0..columns + 1 {
                self.shades.push(light.at_corner(start + column * self.steps[0], side));
            }
        }
        self.indices.clear();
        self.indices.resize(self.shades.len(), UNUSED);
        self.left.clear();
        self.left.resize(rows as usize, u64::MAX >> (64 - columns));
    }

    /// Covers the rectangle with quads. Faces merge only in a direction in which their shade does not
    /// change, so the quads look as the single faces would.
    fn split(&mut self, template: PackedVertex, triangles: &mut Triangles) {
        for row in 0..self.left.len() {
            while self.left[row] != 0 {
                let column = self.left[row].trailing_zeros() as usize;
                let mut end = column + 1;
                while self.is_even_along(row, column..end + 1) && self.left[row] >> end & 1 == 1 {
                    end += 1;
                }
                let run = u64::MAX >> (64 - (end - column)) << column;
                let mut last = row + 1;
                while self.left.get(last).is_some_and(|left| left & run == run)
                    && self.is_even_across(row..last + 1, column..end)
                {
                    last += 1;
                }
                self.left[row..last].iter_mut().for_each(|left| *left ^= run);
                let corners = [[column, row], [end, row], [end, last], [column, last]];
                let shades = corners.map(|[column, row]| self.at(column, row));
                let indices = corners.map(|corner| self.vertex(corner, template, triangles));
                add_quad(triangles, indices, shades);
            }
        }
    }

    /// Whether the first and the last of some faces in a row have the shade of the row's start.
    fn is_even_along(&self, row: usize, columns: Range<usize>) -> bool {
        let is_even = |row| {
            let first = self.at(columns.start, row);
            first == self.at(columns.start + 1, row) && first == self.at(columns.end, row)
        };
        columns.end < self.width && is_even(row) && is_even(row + 1)
    }

    /// The same for some columns of faces, from row to row.
    fn is_even_across(&self, rows: Range<usize>, columns: Range<usize>) -> bool {
        let line = |row: usize| &self.shades[row * self.width..][columns.start..=columns.end];
        line(rows.start) == line(rows.start + 1) && line(rows.start) == line(rows.end)
    }

    #[inline]
    fn at(&self, column: usize, row: usize) -> Shade {
        self.shades[row * self.width + column]
    }

    fn vertex(
        &mut self,
        [column, row]: [usize; 2],
        template: PackedVertex,
        triangles: &mut Triangles,
    ) -> u32 {
        let shade = self.at(column, row);
        let index = &mut self.indices[row * self.width + column];
        if *index == UNUSED {
            *index = triangles.vertices.len() as u32;
            let corner = self.first + column as i32 * self.steps[0] + row as i32 * self.steps[1];
            triangles.vertices.push(template.at(corner.as_vec3()).shaded(shade));
        }
        *index
    }
}

/// Adds a rectangle as one quad.
fn add_whole(
    triangles: &mut Triangles,
    template: PackedVertex,
    corners: [Vec3; 4],
    side: Side,
    light: Option<&Light>,
) {
    let shades =
        corners.map(|it| light.map_or(Shade::OPEN, |light| light.at_corner(it.as_ivec3(), side)));
    let first = triangles.vertices.len() as u32;
    let vertex = |number: usize| template.at(corners[number]).shaded(shades[number]);
    triangles.vertices.extend((0..4).map(vertex));
    add_quad(triangles, [0, 1, 2, 3].map(|number| first + number), shades);
}

/// Adds a rectangle as one quad that is shaded as the slope around it.
fn add_sloping(
    triangles: &mut Triangles,
    template: PackedVertex,
    corners: [Vec3; 4],
    light: &Light,
) {
    let first = triangles.vertices.len() as u32;
    triangles.vertices.extend(corners.map(|corner| {
        let normal = light.slope(corner.as_ivec3()).unwrap_or(template.normal());
        template.at(corner).facing(normal).shaded(light.at_point(corner + SMOOTH_LIFT * normal))
    }));
    triangles.indices.extend([0, 1, 2, 0, 2, 3].map(|number| first + number));
}

/// Cuts along the brighter diagonal, so that a dark corner shades one triangle and draws no streak.
#[inline]
fn add_quad(triangles: &mut Triangles, [a, b, c, d]: [u32; 4], shades: [Shade; 4]) {
    let brightness = shades.map(Shade::brightness);
    let is_turned = brightness[0] + brightness[2] < brightness[1] + brightness[3];
    triangles.indices.extend(if is_turned { [b, c, d, b, d, a] } else { [a, b, c, a, c, d] });
}
