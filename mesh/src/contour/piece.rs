//! The polygons of one patch, with its own numbers for their vertices.

use budwood_octree::backend::{Face, PatchCrossing, Vertex};
use budwood_octree::{Plane, Region};
use glam::{DVec3, I64Vec3, IVec3, Vec3};
use hashbrown::HashMap;

use super::polygons::Polygons;
use super::rules::{FIRST_CROSSING_SLOT, Rules, VertexKey, key};

#[derive(Default)]
pub(super) struct Piece {
    pub(super) polygons: Polygons,
    /// The number and the key of each vertex that another patch may have too, in order.
    pub(super) shared: Vec<(usize, VertexKey)>,
    /// Whether two of its vertices may have one key.
    pub(super) has_merges: bool,
    /// The patch's lowest voxel, from the origin.
    corner: I64Vec3,
    offset: DVec3,
    /// Its highest voxel, from the lowest.
    last: IVec3,
    /// The vertices on crossings, by their edges.
    crossings: HashMap<(IVec3, usize), u32>,
}

impl Piece {
    pub(super) fn start(&mut self, region: Region, faces: usize, rules: &Rules) {
        self.polygons.clear();
        self.polygons.faces = faces;
        self.shared.clear();
        self.crossings.clear();
        self.has_merges = false;
        self.corner = region.min() - rules.origin;
        self.offset = self.corner.as_dvec3();
        self.last = region.size().as_ivec3() - 1;
    }

    /// A cell of the patch, from the origin.
    #[inline]
    pub(super) fn locate(&self, cell: IVec3) -> I64Vec3 {
        self.corner + cell.as_i64vec3()
    }

    /// Whether a cell has voxels of other patches.
    #[inline]
    pub(super) fn is_on_wall(&self, cell: IVec3) -> bool {
        (cell.cmplt(IVec3::ZERO) | cell.cmpge(self.last)).any()
    }

    #[inline]
    pub(super) fn add_vertex(&mut self, vertex: &Vertex, position: Vec3, rules: &Rules) -> u32 {
        if rules.keeps_quads && !vertex.is_alone() {
            self.polygons.crowded.push(self.polygons.mesh.positions.len() as u32);
        }
        self.add(vertex.cell, vertex.sheet, position, self.is_on_wall(vertex.cell), rules)
    }

    /// The number of the vertex on a crossing, which is added if it is new.
    pub(super) fn vertex_on(&mut self, crossing: &PatchCrossing, rules: &Rules) -> u32 {
        let &PatchCrossing { lower, axis, point, .. } = crossing;
        if let Some(&number) = self.crossings.get(&(lower, axis)) {
            return number;
        }
        let is_shared = self.is_on_wall(lower) || self.is_on_wall(lower - 1);
        let number = self.add(lower, FIRST_CROSSING_SLOT + axis as u8, point, is_shared, rules);
        self.crossings.insert((lower, axis), number);
        number
    }

    /// Adds a triangle of a face. It stands for the plane through `point` that has this normal.
    #[inline]
    pub(super) fn add_triangle(
        &mut self,
        corners: [u32; 3],
        face: &Face,
        [point, normal]: [Vec3; 2],
        rules: &Rules,
    ) {
        let Polygons { mesh, planes, .. } = &mut self.polygons;
        mesh.triangles.push(corners);
        mesh.materials.push(face.voxel.material().unwrap_or_default());
        if rules.keeps_planes {
            planes.push(Plane { point: self.offset + point.as_dvec3(), normal: normal.as_dvec3() });
        }
    }

    #[inline(always)]
    fn add(
        &mut self,
        cell: IVec3,
        mut slot: u8,
        position: Vec3,
        mut is_shared: bool,
        rules: &Rules,
    ) -> u32 {
        let mut cell = self.locate(cell);
        let mut position = self.offset + position.as_dvec3();
        let merged = &rules.fates.merged;
        if !merged.is_empty()
            && let Some(target) = merged.get(&key(cell, slot))
        {
            cell = target.cell;
            slot = target.slot;
            position = target.position;
            is_shared = true;
            self.has_merges = true;
        }
        let Polygons { mesh, cells, slots, .. } = &mut self.polygons;
        if is_shared {
            self.shared.push((mesh.positions.len(), key(cell, slot)));
        }
        if rules.keeps_cells {
            cells.push(cell);
            slots.push(slot);
        }
        mesh.positions.push(position);
        mesh.positions.len() as u32 - 1
    }
}
