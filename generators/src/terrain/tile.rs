//! One column of chunks, at one level of detail.

use std::ops::Range;

use budwood_octree::{CHUNK_SIDE, Region};
use glam::I64Vec2;

use super::land::{Land, LandSample};
use super::roles;
use crate::landscape::footprint::{Footprint, surveyed};
use crate::landscape::spline::Grid2;
use crate::vegetation::{Flora, Planting};
use budwood_world::Chunk;
use budwood_world::Role;

/// Multiples of the widest cell, so that they hold at every level of detail.
pub(super) const FLOOR: i64 = -128;
const SIDE: usize = CHUNK_SIDE as usize;
/// The coarsest level of detail that has caves.
const COARSEST_CAVES: u8 = 2;

/// Heights are in cells. From the bottom there is stone, soil, cover, water and air, less the cave.
struct Column {
    soil: Range<i16>,
    /// The lowest cell that is not ground.
    top: i16,
    cover: Role,
    water: i16,
    cave: Range<i16>,
}

/// The heights between which there is anything but stone and air.
#[derive(Clone, Copy)]
pub(super) struct HeightSpan {
    pub(super) floor: i64,
    pub(super) ceiling: i64,
}

pub(super) struct TerrainTile {
    pub(super) span: HeightSpan,
    pub(super) planting: Planting,
    columns: Grid2<Column>,
}

impl TerrainTile {
    pub(super) fn new(land: &Land, flora: &Flora, footprint: Footprint) -> Self {
        let samples = footprint.survey(|column| land.sample(column));
        let at = |cell: I64Vec2| {
            let [x, z] = surveyed(cell);
            (samples.at(x, z), footprint.slope([x, z], |x, z| samples.at(x, z).height))
        };
        let columns = Grid2::new(SIDE, |x, z| {
            let (sample, slope) = at(I64Vec2::new(x as i64, z as i64));
            Column::new(sample, slope, footprint)
        });
        let nearby = |cell| {
            let (sample, slope) = at(cell);
            sample.is_firm().then(|| sample.conditions(slope))
        };
        let planting = flora.plant(footprint, |column| land.conditions(column), nearby);

        let (floor, ceiling) =
            columns.values().iter().fold((i16::MAX, i16::MIN), |(low, high), it| {
                let cave = if it.cave.is_empty() { low } else { it.cave.start };
                (low.min(it.soil.start).min(cave), high.max(it.top).max(it.water))
            });
        let [floor, ceiling] = [floor, ceiling].map(|cells| i64::from(cells) << footprint.lod);
        let span = HeightSpan {
            floor: floor.min(planting.floor()),
            ceiling: ceiling.max(planting.ceiling()),
        };
        Self { span, planting, columns }
    }

    /// The lowest cell above all the ground of a column, which is counted from the corner.
    pub(super) fn top(&self, cell: I64Vec2) -> i64 {
        let Column { top, cave, .. } = self.columns.at(cell.x as usize, cell.y as usize);
        i64::from(if cave.contains(&(top - 1)) { cave.start } else { *top })
    }

    /// Writes the ground and the water.
    pub(super) fn fill(&self, chunk: &mut Chunk) {
        let bottom = chunk.region().min().y >> chunk.lod();
        let row = |cell: i16| (i64::from(cell) - bottom).clamp(0, CHUNK_SIDE) as usize;
        let slabs = chunk.values_mut().chunks_exact_mut(SIDE * SIDE);
        for (slab, columns) in slabs.zip(self.columns.values().chunks_exact(SIDE)) {
            let solid = columns.iter().map(|column| row(column.soil.start)).min().unwrap_or(0);
            slab[..solid * SIDE].fill(roles::STONE);
            for (z, column) in columns.iter().enumerate() {
                let mut set =
                    |rows: Range<usize>, role| rows.for_each(|y| slab[y * SIDE + z] = role);
                set(solid..row(column.soil.start), roles::STONE);
                set(row(column.soil.start)..row(column.soil.end), roles::SOIL);
                set(row(column.soil.end)..row(column.top), column.cover);
                set(row(column.cave.start)..row(column.cave.end), Role::AIR);
                set(row(column.top)..row(column.water), roles::WATER);
            }
        }
    }
}

impl HeightSpan {
    /// The role that fills a region, if it lies wholly below or above.
    pub(super) fn uniform(self, region: Region) -> Option<Role> {
        if region.min().y >= self.ceiling {
            Some(Role::AIR)
        } else {
            (region.max().y <= self.floor).then_some(roles::STONE)
        }
    }
}

impl Column {
    #[inline]
    fn new(sample: &LandSample, slope: f32, footprint: Footprint) -> Self {
        let level = |height: f32| footprint.level(height);
        let mut top = level(sample.height);
        let mut water = level(sample.water);
        if sample.height >= sample.water - 0.5 {
            water = water.min(top);
        } else {
            // However shallow it is, it shows.
            top = top.min(water - 1);
        }
        let cover = sample.cover(slope);
        // Deep enough to hide what is under it in the sides of the steps.
        let under = top - (2.0 + 1.3 * slope.min(12.0)) as i16;
        let under = under.max(level(FLOOR as f32));
        let soil = if cover >= roles::GRASS && footprint.lod == 0 { 2 } else { 0 };
        let cave = sample.cave().filter(|_| footprint.lod <= COARSEST_CAVES);
        let cave = cave.map_or(0..0, |[floor, roof]| level(floor)..level(roof).min(top));
        Self { soil: under - soil..under, top, cover, water, cave }
    }
}
