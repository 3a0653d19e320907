//! The cells of coarse chunks: stored voxels, downsampled, over what the generator made at that level.
//!
//! A stored cell is filled if it holds at least half of a sheet one voxel thick. So floors and walls
//! stay whole at any distance, and a single block does not swell into a large cube.

use budwood_octree::backend::{Shown, brick_masks, side_voxel};
use budwood_octree::{Node, Reader, Voxel};
use glam::{I64Vec3, IVec3};
use smallvec::SmallVec;

use super::chunk_id::{ChunkId, level_of};
use super::layout::OCTANT_SIDE;
use super::sources::Sources;
use crate::error::Result;
use crate::view::bricks::bit_of;

/// The lowest 2 x 2 x 2 voxels of a brick.
const FIRST_OCTANT: u64 = 0x0033_0033;
/// The voxels of a brick that are at the top of their octants.
const UPPER_LAYERS: u64 = 0xF0F0_F0F0_F0F0_F0F0;

/// What one tree has in a cell.
#[derive(Clone, Copy)]
struct Cell {
    /// What it shows, or air.
    voxel: Voxel,
    /// Whether the tree below shows through any of it.
    has_unset: bool,
}

/// Bricks of cells that are alike. Places count bricks from the chunk's corner.
pub(super) struct CoarseBricks<'a> {
    pub(super) min: IVec3,
    pub(super) max: IVec3,
    /// Each voxel with its cells. There is only one, unless this is a single brick.
    pub(super) masks: &'a [(Voxel, u64)],
    /// Whether they stand for smooth ground.
    pub(super) is_smooth: bool,
}

/// Reads cells of any size.
pub(super) struct Downsampler<'a> {
    sources: &'a Sources,
    stored: Reader,
    generated: Reader,
}

impl<'a> Downsampler<'a> {
    /// Reads what is stored over what was generated at one level of detail.
    pub(super) fn new(sources: &'a Sources, generated_lod: u8) -> Self {
        let generated = sources.generated[usize::from(generated_lod)].reader();
        Self { sources, stored: sources.stored.reader(), generated }
    }

    /// The cell of a level of detail, which is not 0, that holds a voxel.
    pub(super) fn cell(&self, position: I64Vec3, lod: u8) -> Result<Voxel> {
        let cell_in = |reader: &Reader| match lod {
            1 => {
                let octant = ((position >> 1i64) & 1i64).dot(I64Vec3::new(1, 2, 4));
                Ok(Cell::of_brick(&reader.node_at(position, level_of(4))?)?[octant as usize])
            }
            _ => Cell::of_node(&reader.node_at(position, level_of(1 << lod))?),
        };
        Ok(self.combine(cell_in(&self.stored)?, cell_in(&self.generated)?))
    }

    /// The voxel that fills the node of this width around a voxel, if that can be told at a glance.
    pub(super) fn uniform(&self, position: I64Vec3, side: i64) -> Result<Option<Voxel>> {
        Ok(self.bud(self.nodes(position, side)?))
    }

    /// Visits the bricks of one of the cubes in or around a chunk, as far as they are in the chunk or
    /// touch it. `octant` counts from the chunk's corner.
    pub(super) fn visit(
        &self,
        chunk: ChunkId,
        octant: IVec3,
        visitor: &mut impl FnMut(CoarseBricks<'_>),
    ) -> Result<()> {
        let corner = chunk.origin + ((octant * OCTANT_SIDE).as_i64vec3() << chunk.lod);
        let bricks = OCTANT_SIDE / 4;
        self.descend(self.nodes(corner, chunk.side() / 2)?, octant * bricks, bricks, visitor)
    }

    fn descend(
        &self,
        nodes @ [stored, generated]: [Node<'_>; 2],
        place: IVec3,
        width: i32,
        visitor: &mut impl FnMut(CoarseBricks<'_>),
    ) -> Result<()> {
        let (min, max) = within_halo(place, width);
        if min.cmpge(max).any() {
            return Ok(());
        }
        let bud = self.bud(nodes);
        if bud.is_none() && width > 1 {
            let pairs = stored.children()?.into_iter().zip(generated.children()?);
            for (octant, pair) in pairs.enumerate() {
                let place = place + octant_step(octant) * (width / 2);
                self.descend(pair.into(), place, width / 2, visitor)?;
            }
            return Ok(());
        }
        let masks = match bud {
            Some(voxel) => SmallVec::from_slice(&[(voxel, u64::MAX)]),
            None => self.masks(nodes)?,
        };
        let summary = stored.summary()?;
        let is_smooth =
            summary.has_crossings() || summary.has_unset() && self.sources.generates_smooth_ground;
        visitor(CoarseBricks { min, max, masks: &masks, is_smooth });
        Ok(())
    }

    fn masks(&self, [stored, generated]: [Node<'_>; 2]) -> Result<SmallVec<[(Voxel, u64); 8]>> {
        let pairs = Cell::all_of(&stored)?.into_iter().zip(Cell::all_of(&generated)?);
        let mut masks = SmallVec::<[(Voxel, u64); 8]>::new();
        for (bit, (stored, generated)) in pairs.enumerate() {
            let voxel = stored.over(generated);
            match masks.iter_mut().find(|(known, _)| *known == voxel) {
                Some((_, mask)) => *mask |= 1 << bit,
                None => masks.push((voxel, 1 << bit)),
            }
        }
        masks.iter_mut().for_each(|(voxel, _)| *voxel = self.as_cube(*voxel));
        Ok(masks)
    }

    fn nodes(&self, position: I64Vec3, side: i64) -> Result<[Node<'_>; 2]> {
        let level = level_of(side);
        Ok([self.stored.node_at(position, level)?, self.generated.node_at(position, level)?])
    }

    fn bud(&self, [stored, generated]: [Node<'_>; 2]) -> Option<Voxel> {
        let voxel = match stored.bud()? {
            Voxel::UNSET => generated.bud()?,
            voxel => voxel,
        };
        Some(self.as_cube(Cell::of_bud(voxel).voxel))
    }

    fn combine(&self, stored: Cell, generated: Cell) -> Voxel {
        self.as_cube(stored.over(generated))
    }

    /// A shaped block fills a coarse cell, and so is ground there.
    fn as_cube(&self, voxel: Voxel) -> Voxel {
        match voxel.material() {
            Some(id) if self.sources.styles.coarse.of(voxel).is_solid() => Voxel::ground(id),
            _ => voxel,
        }
    }
}

impl Cell {
    #[inline]
    fn of_bud(voxel: Voxel) -> Self {
        let has_unset = voxel == Voxel::UNSET;
        Self { voxel: if has_unset { Voxel::AIR } else { voxel }, has_unset }
    }

    /// A node of level 2 or above as one cell. Ground goes before water, so that it gets no holes.
    #[inline]
    fn of_node(node: &Node<'_>) -> Result<Self> {
        if let Some(voxel) = node.bud() {
            return Ok(Self::of_bud(voxel));
        }
        let summary = node.summary()?;
        // Coverage is rounded up, so a single voxel has 1 in a cell of any size.
        let half_a_sheet = (128 >> node.level().get()).max(2);
        let voxel = if summary.coverage() < half_a_sheet {
            Voxel::AIR
        } else if summary.has_ground() && !summary.voxel().is_ground() {
            side_voxel(node, IVec3::Y, Shown::Ground)?.unwrap_or(summary.voxel())
        } else {
            summary.voxel()
        };
        Ok(Self { voxel, has_unset: summary.has_unset() })
    }

    /// A brick's octants as cells, by the same rules. They have no summaries.
    fn of_brick(brick: &Node<'_>) -> Result<[Self; 8]> {
        if let Some(voxel) = brick.bud() {
            return Ok([Self::of_bud(voxel); 8]);
        }
        let masks: SmallVec<[(Voxel, u64); 8]> = brick_masks(brick)?.collect();
        Ok(std::array::from_fn(|octant| {
            let cells = FIRST_OCTANT << bit_of(2 * octant_step(octant));
            let mut has_unset = false;
            let mut filled = 0;
            let mut best = ((false, 0, 0), Voxel::AIR);
            for &(voxel, mask) in masks.iter().filter(|(_, mask)| mask & cells != 0) {
                has_unset |= voxel == Voxel::UNSET;
                if voxel.is_visible() {
                    let count = (mask & cells).count_ones();
                    let on_top = (mask & cells & UPPER_LAYERS).count_ones();
                    filled += count;
                    best = best.max(((voxel.is_ground(), on_top, count), voxel));
                }
            }
            Self { voxel: if filled < 2 { Voxel::AIR } else { best.1 }, has_unset }
        }))
    }

    /// A node as 4 x 4 x 4 cells, in the order of a brick's bits.
    fn all_of(node: &Node<'_>) -> Result<[Self; 64]> {
        let mut all = [Self::of_bud(node.bud().unwrap_or_default()); 64];
        if node.bud().is_some() {
            return Ok(all);
        }
        for (octant, child) in node.children()?.iter().enumerate() {
            let mut cells = [Self::of_bud(child.bud().unwrap_or_default()); 8];
            if child.level().side() == 4 {
                cells = Self::of_brick(child)?;
            } else if child.bud().is_none() {
                for (cell, node) in cells.iter_mut().zip(&child.children()?) {
                    *cell = Self::of_node(node)?;
                }
            }
            for (within, cell) in cells.into_iter().enumerate() {
                all[bit_of(2 * octant_step(octant) + octant_step(within)) as usize] = cell;
            }
        }
        Ok(all)
    }

    /// Generated ground stays until all of its cell has been dug out.
    #[inline]
    fn over(self, generated: Self) -> Voxel {
        let shows_through = self.has_unset
            && !self.voxel.is_ground()
            && (generated.voxel.is_ground() || !self.voxel.is_visible());
        if shows_through { generated.voxel } else { self.voxel }
    }
}

/// The part of a cube of bricks that is in a chunk or touches it.
pub(super) fn within_halo(place: IVec3, width: i32) -> (IVec3, IVec3) {
    (place.max(IVec3::NEG_ONE), (place + width).min(IVec3::splat(OCTANT_SIDE / 2 + 1)))
}

/// Where a child lies in its parent, in units of its own side.
#[inline]
pub(super) fn octant_step(octant: usize) -> IVec3 {
    let octant = octant as i32;
    IVec3::new(octant & 1, octant >> 1 & 1, octant >> 2)
}
