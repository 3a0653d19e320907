//! Meshing one chunk.

use std::collections::BTreeSet;

use budwood_octree::backend::set_bits;
use budwood_octree::backend::{Patch, brick_masks};
use budwood_octree::{CHUNK_SIDE, Level, MaterialId, Qef, Reader, Region, Voxel};
use budwood_world::Side;
use budwood_world::backend::Cover;
use fearless_simd::dispatch;
use glam::{I64Vec3, IVec3, Vec3};

use super::arrays::{Arrays, ChunkMesh};
use super::bricks::{BrickMasks, Bricks, cells_of, chunk_at, neighbour_mask, neighbourhood};
use super::greedy::{GreedyMesher, Rectangle, Run};
use super::styles::StyleTable;
use crate::error::Result;

/// Smooth faces depend on the voxels this far beyond their chunk.
pub(super) const SMOOTH_REACH: i64 = 2;
const BRICKS: i32 = CHUNK_SIDE as i32 / 4;

/// A chunk's mesh, and what that depends on besides the voxels.
pub(super) struct MeshedChunk {
    pub(super) mesh: ChunkMesh,
    pub(super) materials: ChunkMaterials,
}

/// The materials in a chunk, and those in it or just around it.
#[derive(Default)]
pub(super) struct ChunkMaterials {
    pub(super) own: Vec<MaterialId>,
    pub(super) near: Vec<MaterialId>,
}

/// Meshes the chunk at `origin`, unless some of it or of a chunk around it is not generated.
pub(super) fn mesh_chunk(
    reader: &Reader,
    styles: &StyleTable,
    origin: I64Vec3,
) -> Result<Option<ChunkMesh>> {
    let mut may_be_smooth = false;
    for corner in neighbourhood().map(|step| origin + step.as_i64vec3() * CHUNK_SIDE) {
        let summary = reader.node_at(corner, Level::CHUNK)?.summary()?;
        if summary.has_unset() && Region::ALL.contains(corner) {
            return Ok(None);
        }
        may_be_smooth |= summary.has_crossings();
    }
    let bricks = Bricks::read(reader, styles, origin)?;
    let is_smooth = may_be_smooth && is_near_crossings(reader, origin)?;
    let mut builder = ChunkBuilder::of_blocks(&bricks, styles, origin, is_smooth);
    if is_smooth {
        builder.add_smooth_ground(reader, |_| false)?;
    }
    Ok(Some(builder.finish()))
}

/// Whether any crossing bears on the faces of the chunk at `origin`.
pub(super) fn is_near_crossings(reader: &Reader, origin: I64Vec3) -> Result<bool> {
    let around = Region::clamped(origin - SMOOTH_REACH, origin + CHUNK_SIDE + SMOOTH_REACH);
    let mut has_any = false;
    reader.crossings(around, |_, _| has_any = true)?;
    Ok(has_any)
}

impl MeshedChunk {
    pub(super) fn new(
        reader: &Reader,
        styles: &StyleTable,
        origin: I64Vec3,
    ) -> Result<Option<Self>> {
        let Some(mesh) = mesh_chunk(reader, styles, origin)? else { return Ok(None) };
        let around = Region::clamped(origin - SMOOTH_REACH, origin + CHUNK_SIDE + SMOOTH_REACH);
        let materials = ChunkMaterials {
            own: materials_in(reader, chunk_at(origin))?,
            near: materials_in(reader, around)?,
        };
        Ok(Some(Self { mesh, materials }))
    }
}

/// The materials of the bricks that touch a region, whether or not they show.
fn materials_in(reader: &Reader, region: Region) -> Result<Vec<MaterialId>> {
    let mut pending = vec![reader.node_at([0; 3], Level::MAX)?];
    let mut voxels = BTreeSet::new();
    while let Some(node) = pending.pop() {
        match node.bud() {
            _ if node.region().intersection(region).is_none() => {}
            Some(voxel) => _ = voxels.insert(voxel),
            None if node.level().side() == 4 => {
                voxels.extend(brick_masks(&node)?.map(|(voxel, _)| voxel))
            }
            None => pending.extend(node.children()?),
        }
    }
    Ok(voxels.into_iter().filter_map(Voxel::material).collect())
}

/// A chunk's faces so far.
pub(super) struct ChunkBuilder<'a> {
    bricks: &'a Bricks<'a>,
    styles: &'a StyleTable,
    /// Whether the ground is contoured, and so is not known to fill its cells.
    is_smooth: bool,
    /// The faces of cubes, which are yet to be merged.
    pub(super) greedy: GreedyMesher,
    /// All other faces.
    pub(super) mesh: ChunkMesh,
}

impl<'a> ChunkBuilder<'a> {
    /// Finds the faces of all blocks, but for those of ground if that `is_smooth`.
    pub(super) fn of_blocks(
        bricks: &'a Bricks<'a>,
        styles: &'a StyleTable,
        origin: I64Vec3,
        is_smooth: bool,
    ) -> Self {
        let mesh = ChunkMesh { origin, ..ChunkMesh::default() };
        let mut builder = Self { bricks, styles, is_smooth, greedy: GreedyMesher::new(), mesh };
        dispatch!(fearless_simd::Level::new(), _ => builder.add_bricks());
        builder
    }

    #[inline(always)]
    fn add_bricks(&mut self) {
        for z in 0..BRICKS {
            for y in 0..BRICKS {
                for x in set_bits(self.bricks.exposed_bricks(y, z)).map(|x| x as i32) {
                    self.add_brick(IVec3::new(x, y, z));
                }
            }
        }
    }

    #[inline(always)]
    fn add_brick(&mut self, place: IVec3) {
        let bricks = self.bricks;
        let number = Bricks::number(place);
        let brick = bricks.get(number);
        let mut open = [0; 6];
        let mut exposed = 0;
        let mut has_others = brick.has_others();
        for side in Side::ALL {
            let next = bricks.beside(number, side);
            open[side as usize] = !neighbour_mask(side, brick.solid, next.solid);
            exposed |= open[side as usize];
            has_others |= next.has_others();
        }
        if exposed & brick.solid == 0 && !brick.has_others() {
            return;
        }
        for &(voxel, cells) in bricks.voxels_of(brick) {
            let style = self.styles.of(voxel);
            if style.is_shaped {
                cells_of(cells).for_each(|cell| self.add_shapes(4 * place + cell, voxel));
            } else if cells & exposed != 0 && !(self.is_smooth && voxel.is_ground()) {
                let mut faces = open;
                faces.iter_mut().for_each(|faces| *faces &= cells);
                if has_others || style.blend.is_some() {
                    self.cull_faces(place, voxel, &mut faces);
                }
                self.greedy.add(place, voxel, &faces);
            }
        }
    }

    /// Takes out the faces that a neighbour which is not solid hides, and adds those that blend.
    fn cull_faces(&mut self, place: IVec3, voxel: Voxel, faces: &mut [u64; 6]) {
        let bricks = self.bricks;
        let number = Bricks::number(place);
        for (side, faces) in Side::ALL.into_iter().zip(faces) {
            let hiding = |brick| self.hiding(brick, voxel, side);
            *faces &= !neighbour_mask(
                side,
                hiding(bricks.get(number)),
                hiding(bricks.beside(number, side)),
            );
            if self.styles.of(voxel).blend.is_some() {
                *faces = self.add_blended(place, voxel, side, *faces);
            }
        }
    }

    /// The cells of a brick that would hide a whole `side` of `voxel`.
    fn hiding(&self, brick: BrickMasks, voxel: Voxel, side: Side) -> u64 {
        let voxels = self.bricks.voxels_of(brick).iter();
        let hiding =
            voxels.filter(|&&(other, _)| self.styles.hides(other, voxel, side, Cover::ALL));
        hiding.fold(0, |all, (_, cells)| all | cells)
    }

    fn add_shapes(&mut self, cell: IVec3, voxel: Voxel) {
        let styles = self.styles;
        for polygon in styles.look(voxel).iter().flat_map(|look| &look.geometry().polygons) {
            let neighbour = self.bricks.voxel(cell + polygon.side.step());
            let may_hide = !(self.is_smooth && neighbour.is_ground());
            if polygon
                .footprint
                .is_some_and(|it| may_hide && styles.hides(neighbour, voxel, polygon.side, it))
            {
                continue;
            }
            let attributes = styles.attributes(voxel, polygon.part, polygon.side);
            let normal = polygon.normal;
            let corner = |place: usize| cell.as_vec3() + polygon.corners[place];
            let arrays = self.arrays_of(voxel);
            let mut next = 1;
            let first = arrays.positions.len();
            while next + 2 < polygon.corners.len() {
                arrays.push([0, next, next + 1, next + 2].map(corner), [normal; 4], attributes);
                next += 2;
            }
            if next + 1 < polygon.corners.len() {
                arrays.push([0, next, next + 1].map(corner), [normal; 3], attributes);
            }
            let count = arrays.positions.len() - first;
            self.blend_last(count, cell, voxel, polygon.side);
        }
    }

    /// Adds those of a brick's faces that blend with a neighbour, and returns the others.
    fn add_blended(&mut self, place: IVec3, voxel: Voxel, side: Side, mut faces: u64) -> u64 {
        for within in cells_of(faces) {
            let cell = 4 * place + within;
            if self.blend_of(cell, voxel, side).is_some() {
                let attributes = self.styles.attributes(voxel, 0, side);
                let normal = side.step().as_vec3();
                self.arrays_of(voxel).push(
                    Rectangle::of_cell(cell, side).corners(side),
                    [normal; 4],
                    attributes,
                );
                self.blend_last(4, cell, voxel, side);
                faces ^= 1 << within.dot(IVec3::new(1, 4, 16));
            }
        }
        faces
    }

    /// The commonest other tile of its blend group around a face, and the steps to the cells that have it.
    fn blend_of(&self, cell: IVec3, voxel: Voxel, side: Side) -> Option<(u32, Vec<IVec3>)> {
        let styles = self.styles;
        let group = self.styles.of(voxel).blend?;
        let region_of = |voxel| styles.attributes(voxel, 0, side).region;
        let other = |step: IVec3| {
            let next = self.bricks.voxel(cell + step);
            let blends = next != voxel && styles.of(next).blend == Some(group);
            let region = blends.then(|| region_of(next))?;
            (!styles.is_same_tile(region, region_of(voxel))).then_some((region, step))
        };
        let others: Vec<_> =
            neighbourhood().filter(|it| it[side.axis()] == 0).filter_map(other).collect();
        let steps = |region| {
            others.iter().filter(move |it| styles.is_same_tile(it.0, region)).map(|it| it.1)
        };
        let &(region, _) = others.iter().max_by_key(|it| steps(it.0).count())?;
        Some((region, steps(region).collect()))
    }

    /// A corner takes a quarter from each of the cells around it, so both sides of a border agree.
    fn blend_last(&mut self, count: usize, cell: IVec3, voxel: Voxel, side: Side) {
        let Some((region, steps)) = self.blend_of(cell, voxel, side) else { return };
        self.arrays_of(voxel).blend_last(count, region, |position| {
            let mut offset =
                (position - cell.as_vec3() - 0.5).clamp(Vec3::splat(-0.5), Vec3::splat(0.5));
            offset[side.axis()] = 0.0;
            let share = |step: &IVec3| {
                (1.0 - (offset - step.as_vec3()).abs()).max(Vec3::ZERO).element_product()
            };
            steps.iter().map(share).sum()
        });
    }

    /// Contours the ground. A vertex whose corner of the grid `is_pinned` stays on that corner, and no
    /// face looks into a [masked](Bricks::mask) brick.
    pub(super) fn add_smooth_ground(
        &mut self,
        reader: &Reader,
        is_pinned: impl Fn(IVec3) -> bool,
    ) -> Result<()> {
        let mut patch = Patch::new().without(self.styles.hidden_ground());
        for octant in 0..8 {
            let corner =
                IVec3::new(octant & 1, octant >> 1 & 1, octant >> 2) * Patch::MAX_SIDE as i32;
            let min = self.mesh.origin + corner.as_i64vec3();
            patch.fit(reader, Region::clamped(min, min + Patch::MAX_SIDE), &Qef::default())?;
            for face in patch.faces() {
                if self.bricks.is_masked(corner + face.at + face.outward) {
                    continue;
                }
                let place = |vertex: u32| {
                    let vertex = &patch.vertices()[vertex as usize];
                    let of_block = corner + vertex.cell + 1;
                    match is_pinned(of_block) {
                        true => of_block.as_vec3(),
                        false => corner.as_vec3() + vertex.position,
                    }
                };
                let side = Side::towards(face.outward);
                let attributes = self.styles.attributes(face.voxel, 0, side);
                self.mesh.opaque.push(face.vertices.map(place), patch.normals(face), attributes);
                self.blend_last(4, corner + face.at, face.voxel, side);
            }
        }
        Ok(())
    }

    fn arrays_of(&mut self, voxel: Voxel) -> &mut Arrays {
        if self.styles.of(voxel).is_clear {
            &mut self.mesh.transparent
        } else {
            &mut self.mesh.opaque
        }
    }

    fn finish(self) -> ChunkMesh {
        let Self { styles, greedy, mut mesh, .. } = self;
        let merged = greedy.merge();
        let clear = merged
            .runs
            .iter()
            .filter(|run| styles.of(run.voxel).is_clear)
            .map(|run| run.count)
            .sum();
        mesh.transparent.reserve(clear);
        mesh.opaque.reserve(merged.rectangles.len() - clear);
        let mut rectangles = merged.rectangles.as_slice();
        for Run { side, voxel, count } in merged.runs {
            let arrays =
                if styles.of(voxel).is_clear { &mut mesh.transparent } else { &mut mesh.opaque };
            let run = rectangles.split_off(..count).unwrap_or_default();
            arrays.push_rectangles(run, side, styles.attributes(voxel, 0, side));
        }
        mesh.opaque.finish();
        mesh.transparent.finish();
        mesh
    }
}
