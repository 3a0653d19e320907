//! Ambient occlusion, sky light and block light in and around one chunk.
//!
//! The levels are those of `SkyLight` and `BlockLight`. Those keep their tiles on one thread, and this
//! works them out anew on a worker: by a breadth-first flood over bricks as bit masks, which moves 64
//! cells a step and touches only the bricks that light is entering.

use budwood_octree::backend::{brick_masks, set_bits};
use budwood_octree::{CHUNK_SIDE, Level, Node, Reader, Region, Voxel};
use budwood_world::Side;
use glam::{I64Vec3, IVec3, Vec3};
use hashbrown::HashSet;

use super::sources::Styles;
use super::vertex::Shade;
use crate::error::Result;
use crate::view::bricks::{bit_of, cells_of, neighbour_mask};

/// Light spreads 14 cells, and a vertex looks at cells up to two beyond its chunk.
pub(super) const LIGHT_REACH: i64 = 16;

const FULL: u8 = 15;
const MARGIN: i32 = LIGHT_REACH as i32 / 4;
/// The bricks along a side: the chunk's, the margins, and a rim that no light enters.
const SIDE: i32 = CHUNK_SIDE as i32 / 4 + 2 * MARGIN + 2;
const BRICKS: usize = SIDE.pow(3) as usize;
const STRIDES: IVec3 = IVec3::new(1, SIDE, SIDE * SIDE);
const LOWEST_LAYER: u64 = 0x000F_000F_000F_000F;
/// The byte of a cell's levels that is the sky's. Red, green and blue come before it.
const SKY: usize = 3;

/// What stops light around a chunk, and how much of it each cell has.
pub(super) struct Light {
    opaque: Vec<u64>,
    /// The cells under the open sky. It is empty until that is known, and until then all are.
    sunlit: Vec<u64>,
    /// For each brick, its place in `levels`. The first of those is dark, and is shared.
    slots: Vec<u16>,
    levels: Vec<[[u8; 4]; 64]>,
}

/// Cells of a brick that give off light.
struct Lamp {
    brick: usize,
    cells: u64,
    emits: [u8; 3],
}

impl Light {
    /// Open sky, with nothing in it.
    pub(super) fn new() -> Self {
        let levels = vec![[[0; 4]; 64]];
        Self { opaque: vec![0; BRICKS], sunlit: Vec::new(), slots: vec![0; BRICKS], levels }
    }

    /// The occlusion around the chunk of full detail at `origin`, and if it `floods`, the light.
    pub(super) fn of_voxels(
        reader: &Reader,
        styles: &Styles,
        origin: I64Vec3,
        floods: bool,
    ) -> Result<Self> {
        let mut light = Self::new();
        let lamps = light.read(reader, styles, origin)?;
        if floods {
            light.flood_sky(roof(reader, styles, origin)?);
            (0..SKY).filter(|_| !lamps.is_empty()).for_each(|it| light.flood_lamps(it, &lamps));
        }
        Ok(light)
    }

    /// Sets the opaque cells of the bricks from `min` up to but not including `max`.
    pub(super) fn fill(&mut self, min: IVec3, max: IVec3, opaque: u64) {
        for z in min.z..max.z {
            for y in min.y..max.y {
                let row = number(IVec3::new(min.x, y, z));
                self.opaque[row..][..(max.x - min.x) as usize].fill(opaque);
            }
        }
    }

    /// The outward normal of the opaque cells at a corner of the grid, unless they have none. It is the
    /// gradient over 4 x 4 x 4 cells, which is wide enough to hide their steps.
    pub(super) fn slope(&self, corner: IVec3) -> Option<Vec3> {
        let is_open = |cell: IVec3| self.opaque[number(cell >> 2)] >> bit_of(cell) & 1 == 0;
        let open = cells_of(u64::MAX).filter(|&step| is_open(corner - 2 + step));
        open.map(|step| 2 * step - 3).sum::<IVec3>().as_vec3().try_normalize()
    }

    /// The shade at a corner of the grid, on a face that looks to `side`: from the four cells before it.
    #[inline(always)]
    pub(super) fn at_corner(&self, corner: IVec3, side: Side) -> Shade {
        let u = IVec3::AXES[(side.axis() + 1) % 3];
        let v = IVec3::AXES[(side.axis() + 2) % 3];
        let first = corner + side.step().min(IVec3::ZERO);
        // A bit for each open cell, in order around the corner; and their levels, which no byte overflows.
        let mut open = 0u8;
        let mut sums = 0;
        for cell in [first, first - u, first - u - v, first - v] {
            let levels = self.cell(cell);
            open = open << 1 | u8::from(levels.is_some());
            sums += levels.map_or(0, u32::from_le_bytes);
        }
        let means = match open.count_ones() {
            0 => return Shade::OPEN,
            1 => sums,
            2 => (sums + 0x0101_0101) >> 1 & 0x0F0F_0F0F,
            3 => u32::from_le_bytes(sums.to_le_bytes().map(|sum| (sum + 1) / 3)),
            _ => (sums + 0x0202_0202) >> 2 & 0x0F0F_0F0F,
        };
        // Two blocks that meet at an edge close the corner, as three would.
        let is_pinched = matches!(open, 0b0101 | 0b1010);
        Shade::new(means.to_le_bytes(), 4 - open.count_ones() as u8 + u8::from(is_pinched))
    }

    /// The shade at any point, blended from the eight cells around it that are not opaque.
    pub(super) fn at_point(&self, point: Vec3) -> Shade {
        let low = (point - 0.5).floor();
        let share = point - 0.5 - low;
        let mut sums = [0.0; 4];
        let mut open = 0.0;
        for corner in 0..8 {
            let step = IVec3::new(corner & 1, corner >> 1 & 1, corner >> 2);
            let Some(levels) = self.cell(low.as_ivec3() + step) else { continue };
            // A little weight for each keeps the light of a point that lies in a wall.
            let weight = (1.0 - step.as_vec3() - share).abs().element_product() + 1e-3;
            sums.iter_mut().zip(levels).for_each(|(sum, level)| *sum += weight * f32::from(level));
            open += weight;
        }
        let occlusion = (4.0 * (1.0 - open) + 0.5).clamp(0.0, 3.0) as u8;
        Shade::new(sums.map(|sum| (sum / open.max(1e-3) + 0.5) as u8), occlusion)
    }

    /// A cell's levels, unless it is opaque.
    #[inline(always)]
    fn cell(&self, cell: IVec3) -> Option<[u8; 4]> {
        let brick = number(cell >> 2);
        let bit = bit_of(cell);
        let levels = u32::from_le_bytes(self.levels[usize::from(self.slots[brick])][bit as usize]);
        // No flood enters a sunlit cell, so its level of sky light is still 0.
        let is_sunlit = self.sunlit.get(brick).is_none_or(|sunlit| sunlit >> bit & 1 == 1);
        let levels = levels | u32::from(FULL * u8::from(is_sunlit)) << (8 * SKY);
        (self.opaque[brick] >> bit & 1 == 0).then_some(levels.to_le_bytes())
    }

    /// Reads the opaque cells, and gives those that shine.
    fn read(&mut self, reader: &Reader, styles: &Styles, origin: I64Vec3) -> Result<Vec<Lamp>> {
        self.opaque.fill(u64::MAX);
        let region = lit_region(origin);
        let mut lamps = Vec::new();
        let mut pending = vec![reader.node_at([0; 3], Level::MAX)?];
        while let Some(node) = pending.pop() {
            let Some(part) = node.region().intersection(region) else { continue };
            let [min, max] = [part.min(), part.max()].map(|it| (it - origin).as_ivec3() >> 2);
            let mut add = |masks: &mut dyn Iterator<Item = (Voxel, u64)>| {
                let mut opaque = 0;
                for (voxel, cells) in masks {
                    let (emits, is_opaque) = styles.optics(voxel);
                    opaque |= if is_opaque { cells } else { 0 };
                    if emits != [0; 3] {
                        lamps.extend(bricks_in(min, max).map(|brick| Lamp { brick, cells, emits }));
                    }
                }
                self.fill(min, max, opaque);
            };
            match node.bud() {
                Some(voxel) => add(&mut [(voxel, u64::MAX)].into_iter()),
                None if node.level().side() == 4 => add(&mut brick_masks(&node)?),
                None if !styles.has_lamps && is_all_ground(&node)? => {}
                None => pending.extend(node.children()?),
            }
        }
        Ok(lamps)
    }

    /// Lets the sky down each column that `roof` does not shade, and floods it from there.
    fn flood_sky(&mut self, roof: Vec<u64>) {
        let mut sunlit = vec![0; BRICKS];
        let mut dark = Vec::new();
        for z in 1..SIDE - 1 {
            for x in 1..SIDE - 1 {
                let mut open = !roof[(x + SIDE * z) as usize] & LOWEST_LAYER;
                for brick in (1..SIDE - 1).rev().map(|y| IVec3::new(x, y, z).dot(STRIDES) as usize)
                {
                    let opaque = self.opaque[brick];
                    for layer in [12, 8, 4, 0] {
                        open &= !(opaque >> layer);
                        sunlit[brick] |= open << layer;
                    }
                    if sunlit[brick] | opaque != u64::MAX {
                        dark.push(brick);
                    }
                }
            }
        }
        if !dark.is_empty() {
            self.flood(SKY, FULL - 1, sunlit.clone(), dark, &[]);
        }
        self.sunlit = sunlit;
    }

    fn flood_lamps(&mut self, channel: usize, lamps: &[Lamp]) {
        self.flood(channel, FULL, vec![0; BRICKS], Vec::new(), lamps);
    }

    /// Spreads one channel from the cells that are `lit` into the bricks of the `front`, a level a step.
    fn flood(
        &mut self,
        channel: usize,
        first_level: u8,
        mut lit: Vec<u64>,
        mut front: Vec<usize>,
        lamps: &[Lamp],
    ) {
        let beside =
            |brick: usize, side: Side| brick.wrapping_add_signed(side.step().dot(STRIDES) as isize);
        let mut queued_at = vec![0; BRICKS];
        let mut entered = Vec::new();
        for level in (1..=first_level).rev() {
            for brick in front.drain(..) {
                let from = |side| neighbour_mask(side, lit[brick], lit[beside(brick, side)]);
                let reached = Side::ALL.into_iter().fold(0, |all, side| all | from(side));
                entered.push((brick, reached & !self.opaque[brick]));
            }
            let shining = lamps.iter().filter(|lamp| lamp.emits[channel] == level);
            entered.extend(shining.map(|lamp| (lamp.brick, lamp.cells)));
            for (brick, cells) in entered.drain(..) {
                let new = cells & !lit[brick];
                if new == 0 {
                    continue;
                }
                lit[brick] |= new;
                self.set_level(brick, new, channel, level);
                for next in Side::ALL.map(|side| beside(brick, side)).into_iter().chain([brick]) {
                    // The rim is opaque, so it is never queued.
                    if lit[next] | self.opaque[next] != u64::MAX && queued_at[next] != level {
                        queued_at[next] = level;
                        front.push(next);
                    }
                }
            }
        }
    }

    fn set_level(&mut self, brick: usize, cells: u64, channel: usize, level: u8) {
        if self.slots[brick] == 0 {
            self.slots[brick] = self.levels.len() as u16;
            self.levels.push([[0; 4]; 64]);
        }
        let levels = &mut self.levels[usize::from(self.slots[brick])];
        set_bits(cells).for_each(|bit| levels[bit as usize][channel] = level);
    }
}

/// For each column of bricks, as a brick's lowest layer: the cells that have anything opaque above the grid.
fn roof(reader: &Reader, styles: &Styles, origin: I64Vec3) -> Result<Vec<u64>> {
    let grid = lit_region(origin);
    let above = Region::clamped(grid.min().with_y(grid.max().y), grid.max().with_y(i64::MAX));
    let mut roof = vec![0; (SIDE * SIDE) as usize];
    let mut seen = HashSet::new();
    let mut pending = vec![reader.node_at([0; 3], Level::MAX)?];
    while let Some(node) = pending.pop() {
        let Some(part) = node.region().intersection(above) else { continue };
        let [min, max] = [part.min(), part.max()]
            .map(|it| ((it - origin).with_y(0).as_ivec3() >> 2i32) + MARGIN + 1);
        let columns =
            || (min.z..max.z).flat_map(|z| (min.x..max.x).map(move |x| (x + SIDE * z) as usize));
        let shaded = match node.bud() {
            Some(voxel) if styles.optics(voxel).1 => LOWEST_LAYER,
            Some(_) => continue,
            None if columns().all(|column| roof[column] == LOWEST_LAYER) => continue,
            None if node.level().side() == 4 => {
                let opaque = brick_masks(&node)?.filter(|&(voxel, _)| styles.optics(voxel).1);
                let cells = opaque.fold(0, |all, (_, cells)| all | cells);
                (cells | cells >> 4 | cells >> 8 | cells >> 12) & LOWEST_LAYER
            }
            None => {
                // A node like one below it shades nothing new. A tall pillar would otherwise take for ever.
                let is_whole = part.min().y == node.origin().y;
                let place = node.origin().with_y(0);
                if !is_whole || node.key().is_none_or(|key| seen.insert((key, place))) {
                    // The lower children come first, since they are the likelier to be solid.
                    pending.extend(node.children()?.into_iter().rev());
                }
                continue;
            }
        };
        columns().for_each(|column| roof[column] |= shaded);
    }
    Ok(roof)
}

/// The cells whose light can reach the vertices of the chunk at `origin`.
fn lit_region(origin: I64Vec3) -> Region {
    Region::clamped(origin - LIGHT_REACH, origin + CHUNK_SIDE + LIGHT_REACH)
}

fn is_all_ground(node: &Node<'_>) -> Result<bool> {
    let summary = node.summary()?;
    Ok(!(summary.has_air() || summary.has_open() || summary.has_unset()))
}

/// The number of the brick at a place, which counts bricks from the chunk's corner.
#[inline(always)]
fn number(place: IVec3) -> usize {
    (place + MARGIN + 1).dot(STRIDES) as usize
}

fn bricks_in(min: IVec3, max: IVec3) -> impl Iterator<Item = usize> {
    let rows = (min.z..max.z).flat_map(move |z| (min.y..max.y).map(move |y| (y, z)));
    rows.flat_map(move |(y, z)| (min.x..max.x).map(move |x| number(IVec3::new(x, y, z))))
}
