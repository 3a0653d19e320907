//! Smooth ground in coarse chunks, by naive surface nets (Gibson, "Constrained elastic surface nets", 1998).
//!
//! Coarse cells have no crossings. So the faces are those of the cubes, and each vertex moves from its
//! corner to the mean of the faces' centres around it. That changes no topology, and so opens no crack.

use budwood_octree::backend::set_bits;
use budwood_octree::{CHUNK_SIDE, Voxel};
use budwood_world::Side;
use glam::{IVec3, Vec3};
use hashbrown::HashMap;

use super::downsample::octant_step;
use super::layout::Surroundings;
use super::light::Light;
use crate::view::bricks::{Bricks, bit_of, cells_of, neighbour_mask};
use crate::view::chunk::ChunkBuilder;
use crate::view::greedy::Rectangle;
use crate::view::styles::StyleTable;

const BRICKS: i32 = CHUNK_SIDE as i32 / 4;
/// Positions are multiples of this, so that adding a chunk's offset to them is exact.
const PRECISION: f32 = 1.0 / 256.0;

/// Meshes the ground of one coarse chunk.
pub(super) struct Net<'a> {
    pub(super) bricks: &'a Bricks<'a>,
    pub(super) styles: &'a StyleTable,
    pub(super) surroundings: &'a Surroundings,
    /// Has the cells of other levels too, which `bricks` masks.
    pub(super) light: &'a Light,
    /// Whether each brick stands for smooth ground, by its [number](Bricks::number).
    pub(super) smooth_bricks: &'a [bool],
}

#[derive(Clone, Copy)]
struct NetVertex {
    position: Vec3,
    normal: Option<Vec3>,
}

impl Net<'_> {
    pub(super) fn add_to(&self, builder: &mut ChunkBuilder<'_>) {
        let mut vertices = HashMap::new();
        for (y, z) in (0..BRICKS).flat_map(|z| (0..BRICKS).map(move |y| (y, z))) {
            for x in set_bits(self.bricks.exposed_bricks(y, z)) {
                let place = IVec3::new(x as i32, y, z);
                let brick = self.bricks.get(Bricks::number(place));
                for &(voxel, cells) in
                    self.bricks.voxels_of(brick).iter().filter(|it| it.0.is_ground())
                {
                    self.add_faces(place, voxel, cells, &mut vertices, builder);
                }
            }
        }
    }

    fn add_faces(
        &self,
        place: IVec3,
        voxel: Voxel,
        cells: u64,
        vertices: &mut HashMap<IVec3, Option<NetVertex>>,
        builder: &mut ChunkBuilder<'_>,
    ) {
        let number = Bricks::number(place);
        let solid = self.bricks.get(number).solid;
        let mut of_cubes = [0; 6];
        for side in Side::ALL {
            let faces =
                cells & !neighbour_mask(side, solid, self.bricks.beside(number, side).solid);
            for cell in cells_of(faces).map(|within| 4 * place + within) {
                let corners = Rectangle::of_cell(cell, side).corners(side);
                let moved = corners.map(|corner| {
                    let corner = corner.as_ivec3();
                    *vertices.entry(corner).or_insert_with(|| self.vertex(corner))
                });
                if moved.iter().all(Option::is_none) {
                    of_cubes[side as usize] |= 1 << bit_of(cell);
                    continue;
                }
                let outward = side.step().as_vec3();
                let positions =
                    [0, 1, 2, 3].map(|it| moved[it].map_or(corners[it], |it| it.position));
                // On the two sides of a thin wall, the slope of one would turn the other's faces away.
                let fits = |normal: &Vec3| normal.dot(outward) > -0.3;
                let normals =
                    moved.map(|it| it.and_then(|it| it.normal).filter(fits).unwrap_or(outward));
                builder.mesh.opaque.push(
                    positions,
                    normals,
                    self.styles.attributes(voxel, 0, side),
                );
            }
        }
        if of_cubes != [0; 6] {
            builder.greedy.add(place, voxel, &of_cubes);
        }
    }

    /// The vertex at a corner of the grid, unless all the ground around that is blocks.
    fn vertex(&self, corner: IVec3) -> Option<NetVertex> {
        let cells: [IVec3; 8] = std::array::from_fn(|octant| corner - 1 + octant_step(octant));
        let solid = cells.map(|cell| self.bricks.is_solid(cell));
        let is_smooth = |it: usize| solid[it] && self.smooth_bricks[Bricks::number(cells[it] >> 2)];
        if !(0..8).any(is_smooth) {
            return None;
        }
        let mut position = corner.as_vec3();
        if !self.surroundings.is_on_seam(corner, 1) {
            let edges = (0..8).flat_map(|low| [1, 2, 4].map(|axis| [low, low | axis]));
            let cut = edges.filter(|&[low, high]| solid[low] != solid[high]);
            let middles = cut.map(|[low, high]| octant_step(low) + octant_step(high) - 1);
            let sum = middles.map(|it| it.extend(2)).sum::<glam::IVec4>().as_vec4();
            position += (sum.truncate() / sum.w / PRECISION).round() * PRECISION;
        }
        Some(NetVertex { position, normal: self.light.slope(corner) })
    }
}
