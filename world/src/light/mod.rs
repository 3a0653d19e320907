//! The light that blocks give off, and that of the sky, flooded from cell to cell.

mod flood;
mod levels;
mod optics;
mod search;
mod sky;
mod skyline;

use std::fmt;
use std::sync::atomic::{AtomicU64, Ordering};

use budwood_octree::{CHUNK_SIDE, Level, Point, Region, Snapshot};
use glam::{DVec3, I64Vec3, Vec3};
use hashbrown::HashSet;

pub use self::flood::TILE_SIDE;
use self::flood::{Flood, LightTiles, TILE_LEVEL, tiles_beside};
use self::levels::Levels;
pub(crate) use self::optics::emission_and_opacity;
use self::optics::{Optics, optics_by_id};
use self::search::Search;
pub use self::sky::SkyLight;
use crate::error::{Error, Result};
use crate::palette::Palette;

/// What level 15 adds to the light on a surface. Lower levels add less, by their cube.
pub const BRIGHTNESS: f32 = 1.5;

/// A view of the red, green and blue light that [blocks](crate::Block::light) give off.
///
/// Each channel loses one of its 15 levels with each step from cell to cell, and does not enter
/// opaque cubes. It is never saved: it is worked out from the difference to what it last saw. The
/// ray casters keep one of their own.
///
/// ```
/// use budwood_world::{BlockLight, Stance, Stroke, World};
///
/// let mut world = World::new();
/// let mut edit = world.edit()?;
/// edit.build("basic:torch", Stance::UPRIGHT, Stroke::Set([0, 0, 0].into()))?;
/// edit.finish()?;
///
/// let mut light = BlockLight::new();
/// light.update(&world.snapshot(), world.palette(), BlockLight::range_around([0, 0, 0]))?;
/// assert_eq!((light.get([0, 0, 0]), light.get([6, -4, 0])), ([14, 12, 9], [4, 2, 0]));
/// # Ok::<(), budwood_world::Error>(())
/// ```
#[derive(Default)]
pub struct BlockLight {
    tiles: LightTiles,
    /// What each id does to light.
    optics: Vec<Option<Optics>>,
    palette_revision: Option<u64>,
    /// The voxels that the tiles are of, and the tiles in which light is right. It is worked out one
    /// tile farther, so that all that can reach those is known.
    seen: Option<(Snapshot, Region)>,
    revision: u64,
}

impl BlockLight {
    /// The most cells along a side of the range.
    pub const MAX_RANGE: i64 = 1024;

    /// A view that has seen nothing, and is dark.
    pub fn new() -> Self {
        Self::default()
    }

    /// The range that the ray casters use: 192 cells or more each way. It moves in whole chunks.
    pub fn range_around(eye: impl Into<I64Vec3>) -> Region {
        let chunk = eye.into() & -CHUNK_SIDE;
        let reach = I64Vec3::splat(3 * CHUNK_SIDE);
        Region::clamped(chunk.saturating_sub(reach), chunk.saturating_add(reach + CHUNK_SIDE))
    }

    /// Makes the light right for these voxels, throughout `range`. Unset voxels count as air.
    ///
    /// It costs what has changed since the last call, and nothing while no material gives off light.
    pub fn update(&mut self, voxels: &Snapshot, palette: &Palette, range: Region) -> Result<()> {
        let side = range.size().max_element();
        if side > Self::MAX_RANGE {
            return Err(Error::InvalidView(format!(
                "the range of light is {side} cells wide, over the limit of {}",
                Self::MAX_RANGE
            )));
        }
        self.follow_palette(palette);
        let seen = self.seen.take();
        let result = self.follow_voxels(seen, voxels, range);
        if self.seen.is_none() && !self.tiles.all.is_empty() {
            self.tiles = LightTiles::default();
            self.revise();
        }
        result
    }

    /// The levels in a cell. Outside the range, rounded to 16 cells, all is dark.
    pub fn get(&self, position: impl Into<I64Vec3>) -> [u8; 3] {
        self.cell(position.into()).0.to_array()
    }

    /// The linear light at a point, as the ray casters blend it from the cells around that are not
    /// opaque. For a surface, ask half a cell in front of it.
    pub fn sample(&self, point: impl Into<Point>) -> Vec3 {
        if self.tiles.all.is_empty() {
            return Vec3::ZERO;
        }
        let low = point.into() + DVec3::splat(-0.5);
        let share = low.fraction().as_vec3();
        let mut sum = Vec3::ZERO;
        let mut total = 1e-6;
        for corner in 0..8 {
            let step = I64Vec3::new(corner & 1, corner >> 1 & 1, corner >> 2);
            let (levels, is_opaque) = self.cell(low.voxel().saturating_add(step));
            let weight = (1.0 - step.as_vec3() - share).abs().element_product();
            let weight = if is_opaque && levels == Levels::DARK { 0.0 } else { weight };
            sum += weight * Vec3::from(levels.to_array().map(f32::from));
            total += weight;
        }
        BRIGHTNESS * (sum / (15.0 * total)).powf(3.0)
    }

    /// A number that changes whenever the light may have.
    pub fn revision(&self) -> u64 {
        self.revision
    }

    /// The corner of each tile that has any light, and its cells in `[x][y][z]` order: three fields of
    /// five bits, under a bit that is set if the cell is opaque.
    pub(crate) fn tiles(&self) -> impl Iterator<Item = (I64Vec3, impl Iterator<Item = u16>)> {
        self.tiles.all.iter().filter(|tile| self.is_in_range(tile.corner)).map(|tile| {
            let cells = tile.levels.iter().zip(tile.optics.iter());
            (tile.corner, cells.map(|(levels, it)| levels.bits() | u16::from(it.is_opaque) << 15))
        })
    }

    fn is_in_range(&self, position: I64Vec3) -> bool {
        self.seen.as_ref().is_some_and(|(_, range)| range.contains(position))
    }

    fn cell(&self, position: I64Vec3) -> (Levels, bool) {
        let place = self.tiles.by_corner.get(&(position & -TILE_SIDE));
        let index = (position & (TILE_SIDE - 1)).dot(I64Vec3::new(256, 16, 1)) as usize;
        let tile = place.filter(|_| self.is_in_range(position)).map(|&it| &self.tiles.all[it]);
        tile.map_or((Levels::DARK, false), |it| (it.levels[index], it.optics[index].is_opaque))
    }

    /// Starts again if a material that was known does something else to light.
    fn follow_palette(&mut self, palette: &Palette) {
        if self.palette_revision.replace(palette.revision()) == Some(palette.revision()) {
            return;
        }
        let optics = optics_by_id(palette);
        let now = |id: usize| optics.get(id).copied().flatten();
        if self.optics.iter().enumerate().any(|(id, &old)| old.is_some() && old != now(id)) {
            self.seen = None;
        }
        self.optics = optics;
    }

    /// Sets `seen`, unless there can be no light or it fails.
    fn follow_voxels(
        &mut self,
        seen: Option<(Snapshot, Region)>,
        voxels: &Snapshot,
        range: Region,
    ) -> Result<()> {
        if self.optics.iter().flatten().all(|optics| optics.emits == Levels::DARK) {
            return Ok(());
        }
        let range =
            Region::clamped(range.min() & -TILE_SIDE, (range.max() + TILE_SIDE - 1) & -TILE_SIDE);
        let padded =
            |range: Region| Region::clamped(range.min() - TILE_SIDE, range.max() + TILE_SIDE);
        let reach = padded(range);
        let known = seen.as_ref().map(|(_, range)| padded(*range));
        let kept = known.and_then(|known| known.intersection(reach));
        if kept.is_none() {
            self.tiles = LightTiles::default();
        }

        let reader = voxels.reader();
        let optics = &self.optics;
        let optics_of = |voxel| Optics::of(voxel, optics);
        let emits = |voxel| optics_of(voxel).emits != Levels::DARK;
        let mut search = Search::new(&emits);
        let mut stale = HashSet::new();
        if let Some(((before, _), kept)) = seen.as_ref().zip(kept) {
            for change in before.diff(voxels, kept).bounds_by_node(TILE_LEVEL)? {
                let tile = reader.node_at(change.min(), TILE_LEVEL)?;
                if self.tiles.is_lit_near(tile.origin()) || search.has_source(tile)? {
                    stale.insert(tile.origin());
                }
            }
        }
        if known != Some(reach) {
            let is_new =
                |region: Region| kept.and_then(|it| it.intersection(region)) != Some(region);
            search.list(reader.node_at([0; 3], Level::MAX)?, reach, &is_new, &mut stale)?;
            let beside = self.tiles.all.iter().flat_map(|tile| tiles_beside(tile.corner));
            stale.extend(
                beside.filter(|&it| {
                    reach.contains(it) && !kept.is_some_and(|kept| kept.contains(it))
                }),
            );
        }
        if !stale.is_empty() || known != Some(reach) {
            let mut flood = Flood::new(&mut self.tiles, &reader, reach, optics_of);
            flood.darken_beyond();
            stale.into_iter().try_for_each(|corner| flood.reload(corner))?;
            flood.run()?;
            self.revise();
        }
        self.seen = Some((voxels.clone(), range));
        Ok(())
    }

    fn revise(&mut self) {
        static REVISIONS: AtomicU64 = AtomicU64::new(1);
        self.revision = REVISIONS.fetch_add(1, Ordering::Relaxed);
    }
}

impl fmt::Debug for BlockLight {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("BlockLight").field("tiles", &self.tiles.all.len()).finish_non_exhaustive()
    }
}
