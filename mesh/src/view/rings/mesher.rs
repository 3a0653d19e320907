//! Meshing one chunk of the rings.

use budwood_octree::backend::BrickVisitor;
use budwood_octree::{CHUNK_SIDE, Voxel};

use super::chunk_id::ChunkId;
use super::downsample::{CoarseBricks, Downsampler, within_halo};
use super::layout::{Detail, OCTANT_SIDE, Surroundings};
use super::light::Light;
use super::nets::Net;
use super::packer::{Facing, Packer};
use super::seams::Seams;
use super::sources::Sources;
use super::vertex::RingMesh;
use crate::error::Result;
use crate::view::bricks::Bricks;
use crate::view::chunk::{ChunkBuilder, SMOOTH_REACH, is_near_crossings};
use crate::view::greedy::GreedyMesher;
use crate::view::styles::{Purpose, StyleTable};

/// One chunk to mesh, with all that its mesh depends on.
pub(super) struct ChunkJob<'a> {
    pub(super) sources: &'a Sources,
    pub(super) chunk: ChunkId,
    pub(super) surroundings: Surroundings,
    /// Whether sky light and block light are worked out. Otherwise there is only occlusion.
    pub(super) is_lit: bool,
}

impl ChunkJob<'_> {
    pub(super) fn mesh(&self) -> Result<RingMesh> {
        if self.chunk.lod == 0 { self.mesh_voxels() } else { self.mesh_cells() }
    }

    fn mesh_voxels(&self) -> Result<RingMesh> {
        let Self { sources, chunk, surroundings, is_lit } = self;
        let styles = &sources.styles.fine;
        let reader = sources.visible.reader();
        let mut bricks = Bricks::read(&reader, styles, chunk.origin)?;
        self.mask_other_levels(&mut bricks);
        let is_smooth = is_near_crossings(&reader, chunk.origin)?;
        let mut builder = ChunkBuilder::of_blocks(&bricks, styles, chunk.origin, is_smooth);
        if is_smooth {
            // Within this reach, a vertex would depend on voxels that are not shown, and may come or go.
            let reach = SMOOTH_REACH as i32;
            builder.add_smooth_ground(&reader, |corner| surroundings.is_on_seam(corner, reach))?;
        }
        let light =
            || Light::of_voxels(&sources.drawn.reader(), &sources.styles, chunk.origin, *is_lit);
        self.finish(builder, &bricks, styles, is_smooth, light)
    }

    fn mesh_cells(&self) -> Result<RingMesh> {
        let Self { sources, chunk, surroundings, .. } = self;
        let styles = &sources.styles.coarse;
        let mut bricks = Bricks::new(styles);
        let mut light = Light::new();
        let mut smooth_bricks = vec![false; (CHUNK_SIDE as usize / 4 + 2).pow(3)];
        let mut is_smooth = false;
        let own = Downsampler::new(sources, chunk.lod);
        for (octant, detail) in surroundings.iter() {
            let mut add = |part: CoarseBricks<'_>| {
                let ground = part.masks.iter().filter(|(voxel, _)| voxel.is_ground());
                let ground = ground.fold(0, |all, (_, cells)| all | cells);
                light.fill(part.min, part.max, ground);
                if part.is_smooth && ground != 0 && detail == Detail::Same {
                    is_smooth = true;
                    mark(&mut smooth_bricks, &part);
                }
                match part.masks {
                    _ if detail != Detail::Same => {}
                    [(Voxel::AIR, _)] => {}
                    &[(voxel, _)] => bricks.buds(part.min, part.max, voxel),
                    masks => bricks.brick(part.min, masks),
                }
            };
            match detail {
                Detail::Same | Detail::Finer => own.visit(*chunk, octant, &mut add)?,
                Detail::Coarser(lod) => {
                    Downsampler::new(sources, lod).visit(*chunk, octant, &mut add)?
                }
                Detail::Nothing => {}
            }
        }
        self.mask_other_levels(&mut bricks);
        let mut builder = ChunkBuilder::of_blocks(&bricks, styles, chunk.origin, is_smooth);
        if is_smooth {
            Net {
                bricks: &bricks,
                styles,
                surroundings,
                light: &light,
                smooth_bricks: &smooth_bricks,
            }
            .add_to(&mut builder);
        }
        self.finish(builder, &bricks, styles, is_smooth, || Ok(light))
    }

    /// Leaves the faces towards other levels to the [`Seams`] of the finer side.
    fn mask_other_levels(&self, bricks: &mut Bricks<'_>) {
        let width = OCTANT_SIDE / 4;
        for (octant, _) in self.surroundings.iter().filter(|it| it.1 != Detail::Same) {
            let (min, max) = within_halo(octant * width, width);
            bricks.mask(min, max);
        }
    }

    /// Adds the seams, and packs all. Most chunks have no face, and so are spared their `light`.
    fn finish(
        &self,
        builder: ChunkBuilder<'_>,
        bricks: &Bricks<'_>,
        styles: &StyleTable,
        is_smooth: bool,
        light: impl FnOnce() -> Result<Light>,
    ) -> Result<RingMesh> {
        let Self { sources, chunk, .. } = *self;
        let ChunkBuilder { greedy: cubes, mesh: polygons, .. } = builder;
        let mut outward = GreedyMesher::new();
        let mut inward = GreedyMesher::new();
        Seams { sources, chunk, bricks, styles, outward: &mut outward, inward: &mut inward }
            .add_all(&self.surroundings)?;
        let has_faces =
            !([&cubes, &outward, &inward].iter().all(|it| it.is_empty()) && polygons.is_empty());
        let is_drawn = has_faces && sources.styles.purpose == Purpose::Drawing;
        let light = is_drawn.then(light).transpose()?;
        let mut packer = Packer::new(chunk, styles, light.as_ref());
        packer.add_cubes(cubes, Facing::default());
        packer.add_cubes(outward, Facing { is_inward: false, is_smooth });
        packer.add_cubes(inward, Facing { is_inward: true, is_smooth });
        packer.add_polygons(&polygons, is_smooth);
        Ok(packer.finish())
    }
}

fn mark(flags: &mut [bool], CoarseBricks { min, max, .. }: &CoarseBricks<'_>) {
    for z in min.z..max.z {
        for y in min.y..max.y {
            flags[Bricks::number(min.with_y(y).with_z(z))..][..(max.x - min.x) as usize].fill(true);
        }
    }
}
