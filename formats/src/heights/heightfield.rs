//! Voxelising a heightfield: the voxels and crossings under a grid of heights.
//!
//! Each sample stands over the centres of one column of voxels, and the surface runs straight from
//! one sample to the next. So it crosses the top of each column, and also the level edges between a
//! column and a lower neighbour: without those, a steep slope would come out in terraces.
//!
//! Across a [seam](Seam), the surface runs on to the world's own columns in the same way.

use std::collections::BTreeMap;

use budwood_octree::{Axis, CHUNK_SIDE, Chunk, Crossing, Edge, MaterialId, Region, Shape};
use budwood_world::Edit;
use glam::{DVec2, I64Vec2, I64Vec3, Vec3Swizzles};
use rayon::prelude::*;

use super::grid::HeightGrid;
use super::seam::Seam;
use crate::chunks::{
    DEFAULT_MATERIAL, MAX_SURFACE, chunks_of, index_in_chunk, rows_of, write_chunks,
};
use crate::error::{Problem, Result, check_limit};
use crate::progress::Progress;
use crate::settings::{ImportSettings, Mode};

/// The farthest that a height may be from zero, in voxels. Beyond it an `f32` skips whole voxels.
const MAX_HEIGHT: f64 = 16_777_216.0;
/// No surface lies lower than this above the floor, so that every column has a voxel.
const MIN_THICKNESS: f64 = 0.5 + 1.0 / 4096.0;
const SIDE: usize = CHUNK_SIDE as usize;
const NEIGHBOURS: [I64Vec2; 4] = [I64Vec2::X, I64Vec2::Y, I64Vec2::NEG_X, I64Vec2::NEG_Y];

/// A grid of heights, scaled to voxels. Columns and heights count from `at`.
pub(super) struct Heightfield<'a> {
    grid: &'a HeightGrid,
    /// Voxels per unit of the grid's values.
    scale: f64,
    /// The height of the lowest layer of ground, in voxels.
    floor: i64,
    /// The world's voxel for column (0, 0) at height 0.
    at: I64Vec3,
    bounds: Region,
    is_smooth: bool,
    seam: Option<Seam>,
}

impl<'a> Heightfield<'a> {
    /// `base` is the value down to which there is ground, if that is not to be the usual one.
    pub(super) fn new(
        grid: &'a HeightGrid,
        scale: f64,
        at: I64Vec3,
        base: Option<f64>,
        is_smooth: bool,
    ) -> Result<Self> {
        let [lowest, highest] = grid.range()?.map(|value| value * scale);
        if let Some(height) = [lowest, highest].into_iter().find(|height| height.abs() > MAX_HEIGHT)
        {
            return Err(Problem::Invalid(format!(
                "a height comes to {height:.3e} voxels, and the limit is {MAX_HEIGHT} either way: \
                 lower the scale, or mark it as no-data"
            )));
        }
        let size = grid.size();
        let floor = match base.map(|base| base * scale) {
            None => (lowest.ceil() as i64 - 1).min(0),
            // Even the lowest column has a voxel, without being raised.
            Some(base) if (-MAX_HEIGHT..=lowest).contains(&base) => {
                (base.floor() as i64).min(top(lowest) - 1)
            }
            Some(base) => {
                return Err(Problem::Invalid(format!(
                    "the base comes to {base:.1} voxels, and must be from -{MAX_HEIGHT} up to the lowest \
                     ground, at {lowest:.1}"
                )));
            }
        };
        let corners = [[0, floor, 0], [size.x, top(highest).max(floor + 1), size.y]];
        let [min, max] = corners.map(|corner| at.saturating_add(corner.into()));
        let bounds = Region::new(min, max)?;
        Ok(Self { grid, scale, floor, at, bounds, is_smooth, seam: None })
    }

    /// Writes the ground as the settings say. On the world's map, its surface joins that of the columns around it.
    pub(super) fn import(
        mut self,
        settings: &ImportSettings,
        edit: &mut Edit,
        progress: &mut Progress,
    ) -> Result<()> {
        // The other modes need the tile as a solid of its own.
        let joins = self.is_smooth
            && !settings.is_placed
            && matches!(settings.mode, None | Some(Mode::Replace));
        let ground = settings.world_ground.as_ref().filter(|_| joins);
        self.seam = ground.map(|ground| Seam::around(self.grid, self.at, ground)).transpose()?;
        if settings.mode == Some(Mode::Replace) {
            self.clear(edit)?;
        }
        self.write(settings.near.as_deref(), edit, progress)
    }

    /// Digs out each column that has a sample, from the floor up.
    fn clear(&self, edit: &mut Edit) -> Result<()> {
        let I64Vec2 { x: width, y: depth } = self.grid.size();
        let runs_in = |z: i64| {
            let has_sample = |x: i64| self.grid.get(I64Vec2::new(x, z)).is_some();
            Vec::from_iter((0..=width).filter(|&x| has_sample(x - 1) != has_sample(x)))
        };
        // Rows that have the same runs of samples are dug together.
        let mut first = 0;
        while first < depth {
            let runs = runs_in(first);
            let end = (first + 1..depth).find(|&z| runs_in(z) != runs).unwrap_or(depth);
            for &[from, to] in runs.as_chunks().0 {
                let min = self.at + I64Vec3::new(from, self.floor, first);
                let max = (self.at + I64Vec3::new(to, 0, end)).with_y(i64::MAX);
                edit.fill(&Shape::cuboid(Region::clamped(min, max)), MaterialId::AIR)?;
            }
            first = end;
        }
        Ok(())
    }

    /// Fills a box under each stack of chunks as far up as that is solid, and then the rest.
    fn write(
        &self,
        near: Option<&[Region]>,
        edit: &mut Edit,
        progress: &mut Progress,
    ) -> Result<()> {
        let min = self.bounds.min();
        let max = self.bounds.max();
        let is_near = |stack: &Region| {
            let endless =
                Region::clamped(stack.min().with_y(i64::MIN), stack.max().with_y(i64::MAX));
            near.is_none_or(|near| near.iter().any(|it| it.intersection(endless).is_some()))
        };
        let footprints = chunks_of(Region::new(min, max.with_y(min.y + 1))?)
            .map(|corner| Region::clamped(corner.max(min), (corner + CHUNK_SIDE).min(max)));
        let footprints = Vec::from_iter(footprints.filter(is_near));
        let stats: Vec<_> = footprints.par_iter().map(|&it| self.stats(it)).collect();

        let mut stacks = Vec::new();
        let mut surface = 0;
        for (footprint, StackStats { solid, peak, faces }) in footprints.into_iter().zip(stats) {
            let low = footprint.min();
            let high = footprint.max();
            let split = ((self.at.y + solid) & -CHUNK_SIDE).max(min.y);
            stacks.push([
                Region::new(low, high.with_y(split))?,
                Region::new(low.with_y(split), high.with_y(self.at.y + peak))?,
            ]);
            surface += faces;
        }
        check_limit("voxels of surface", surface.into(), MAX_SURFACE)?;

        stacks
            .iter()
            .try_for_each(|&[base, _]| edit.fill(&Shape::cuboid(base), DEFAULT_MATERIAL))?;
        let chunks: Vec<_> = stacks.iter().flat_map(|&[_, rest]| chunks_of(rest)).collect();
        write_chunks(edit, &chunks, progress, |chunk| self.draw(chunk))?;
        self.seam.iter().try_for_each(|seam| self.mend(seam, edit))
    }

    /// Gives new crossings to the world's own columns next to these, which ended in a wall.
    fn mend(&self, seam: &Seam, edit: &mut Edit) -> Result<()> {
        let mut reader = seam.reader.clone();
        let mut chunks = BTreeMap::<[i64; 3], Vec<_>>::new();
        for (&column, &height) in &seam.heights {
            if NEIGHBOURS.iter().all(|&step| self.grid.get(column + step).is_none()) {
                continue;
            }
            let beside = NEIGHBOURS.iter().filter_map(|&step| self.height(column + step));
            let lowest = beside.map(top).fold(top(height) - 1, i64::min);
            // A higher step than a chunk is no slope, and stays a wall.
            for y in lowest.max(top(height) - CHUNK_SIDE)..top(height) {
                let position = self.at + I64Vec3::new(column.x, y, column.y);
                let voxel = reader.get(position)?;
                if let Some(material) = voxel.material().filter(|_| voxel.is_ground()) {
                    chunks
                        .entry((position & -CHUNK_SIDE).into())
                        .or_default()
                        .push((position, material));
                }
            }
        }
        let corners = Vec::from_iter(chunks.keys().map(|&corner| I64Vec3::from(corner)));
        write_chunks(edit, &corners, &mut Progress::default(), |chunk| {
            let corner = chunk.region().min();
            for column in chunks[&corner.to_array()].chunk_by(|a, b| a.0.xz() == b.0.xz()) {
                column.iter().for_each(|&(position, material)| chunk.set(position, material));
                self.cross((column[0].0 - self.at).xz(), corner.y - self.at.y, chunk);
            }
        })
    }

    /// Measures the columns of a box of the world.
    fn stats(&self, footprint: Region) -> StackStats {
        let low = (footprint.min() - self.at).xz();
        let high = (footprint.max() - self.at).xz();
        let mut stats = StackStats { solid: i64::MAX, peak: self.floor, faces: 0 };
        let last = self.grid.size() - 1;

        // The box's tops, in a margin of their neighbours'.
        let mut tops = [[0; SIDE + 2]; SIDE + 2];
        for (z, row) in (low.y - 1..=high.y).zip(&mut tops) {
            for (x, place) in (low.x - 1..=high.x).zip(row) {
                let column = I64Vec2::new(x, z);
                *place = self.own_height(column).map(top).unwrap_or_else(|| {
                    stats.solid = stats.solid.min(self.height(column).map_or(i64::MAX, top));
                    // The walls at the map's edge are plain blocks, which the box gives for nothing.
                    self.top(column.clamp(I64Vec2::ZERO, last))
                });
            }
        }
        let size = (high - low).as_usizevec2();
        for (z, x) in (1..=size.y).flat_map(|z| (1..=size.x).map(move |x| (z, x))) {
            let own = tops[z][x];
            let beside = [tops[z][x - 1], tops[z][x + 1], tops[z - 1][x], tops[z + 1][x]];
            stats.peak = stats.peak.max(own);
            stats.solid = beside.into_iter().fold(stats.solid.min(own - 1), i64::min);
            stats.faces += 1 + beside.iter().map(|it| (own - it).max(0) as u64).sum::<u64>();
        }
        stats
    }

    fn draw(&self, chunk: &mut Chunk<MaterialId>) {
        let corner = chunk.region().min() - self.at;
        let column = |x: usize, z: usize| corner.xz() + I64Vec2::new(x as i64, z as i64);
        let level = |y: i64| (y - corner.y).clamp(0, CHUNK_SIDE);
        let tops: [[u8; SIDE]; SIDE] =
            std::array::from_fn(|x| std::array::from_fn(|z| level(self.top(column(x, z))) as u8));

        let values = chunk.values_mut();
        for row in rows_of(Region::clamped([0, level(self.floor), 0], [CHUNK_SIDE; 3])) {
            for (value, &top) in values[index_in_chunk(row)..].iter_mut().zip(&tops[row.x as usize])
            {
                *value = if (row.y as u8) < top { DEFAULT_MATERIAL } else { MaterialId::AIR };
            }
        }
        for (nth, &top) in tops.as_flattened().iter().enumerate() {
            if self.is_smooth && top > 0 && self.grid.get(column(nth / SIDE, nth % SIDE)).is_some()
            {
                self.cross(column(nth / SIDE, nth % SIDE), corner.y, chunk);
            }
        }
    }

    /// Records the crossings of a column's voxels in the chunk that starts at `bottom`.
    fn cross(&self, column: I64Vec2, bottom: i64, chunk: &mut Chunk<MaterialId>) {
        let Some(height) = self.height(column) else { return };
        let end = top(height).min(bottom + CHUNK_SIDE);
        let mut record = |lower: I64Vec2, y: i64, axis: Axis, t: f64, slope: DVec2| {
            let normal = [-slope.x as f32, 1.0, -slope.y as f32];
            if let Ok(crossing) = Crossing::new(t.clamp(0.0, 1.0) as f32, normal) {
                let voxel = self.at + I64Vec3::new(lower.x, y, lower.y);
                chunk.set_crossing(Edge::new(voxel, axis), crossing);
            }
        };
        if end == top(height) {
            record(
                column,
                end - 1,
                Axis::Y,
                height - (end as f64 - 0.5),
                self.slope(column, height),
            );
        }

        for step in NEIGHBOURS {
            let Some(beside) = self.height(column + step) else { continue };
            let start = top(beside).max(bottom);
            if start >= end {
                continue;
            }
            let mut ends = [(column, height), (column + step, beside)];
            if step.element_sum() < 0 {
                ends.reverse();
            }
            let (along, axis) = if step.x == 0 { (1, Axis::Z) } else { (0, Axis::X) };
            let [from, to] = ends.map(|(column, height)| self.slope(column, height));
            let [(lower, first), (_, second)] = ends;
            for y in start..end {
                let t = (y as f64 + 0.5 - first) / (second - first);
                let mut slope = from.lerp(to, t);
                slope[along] = second - first;
                record(lower, y, axis, t, slope);
            }
        }
    }

    /// The rise along x and z at a sample, from whichever of its neighbours have data.
    fn slope(&self, column: I64Vec2, height: f64) -> DVec2 {
        let rise = |step: I64Vec2| match (self.height(column - step), self.height(column + step)) {
            (Some(before), Some(after)) => (after - before) / 2.0,
            (before, after) => after.unwrap_or(height) - before.unwrap_or(height),
        };
        I64Vec2::AXES.map(rise).into()
    }

    /// The height of a column, be it one of these or across the seam.
    #[inline]
    fn height(&self, column: I64Vec2) -> Option<f64> {
        self.own_height(column).or_else(|| self.seam.as_ref()?.heights.get(&column).copied())
    }

    #[inline]
    fn own_height(&self, column: I64Vec2) -> Option<f64> {
        Some((self.grid.get(column)? * self.scale).max(self.floor as f64 + MIN_THICKNESS))
    }

    /// The lowest voxel of a column that is not ground.
    #[inline]
    fn top(&self, column: I64Vec2) -> i64 {
        self.own_height(column).map_or(self.floor, top)
    }
}

/// What a stack of chunks holds.
struct StackStats {
    /// The height in voxels below which all is ground and has no crossing.
    solid: i64,
    /// The height in voxels from which nothing is ground.
    peak: i64,
    /// The number of voxel faces that show from above and between columns.
    faces: u64,
}

/// The lowest voxel whose centre is not below `height`.
#[inline]
fn top(height: f64) -> i64 {
    let whole = (height - 0.5) as i64;
    whole + i64::from((whole as f64) < height - 0.5)
}
