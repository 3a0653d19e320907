//! Flood-fill lighting: a breadth-first search in which light loses one level for each cell.
//!
//! An update runs two searches over the tiles that have any light. The first removes all the light that
//! came from a changed cell, and the second spreads what is left back into the darkened cells.

use std::collections::VecDeque;

use budwood_octree::{Level, Reader, Region, Voxel};
use glam::I64Vec3;
use hashbrown::HashMap;

use super::levels::Levels;
use super::optics::Optics;
use crate::block::Side;
use crate::error::Result;

/// The cells along each side of a tile.
pub const TILE_SIDE: i64 = 16;
pub(super) const TILE_LEVEL: Level = Level::new(TILE_SIDE.ilog2() as u8).expect("a level");
const CELLS: usize = 4096;

/// The light in one cube of cells, which are in `[x][y][z]` order.
pub(super) struct LightTile {
    pub(super) corner: I64Vec3,
    pub(super) optics: Box<[Optics; CELLS]>,
    pub(super) levels: Box<[Levels; CELLS]>,
    /// Whether it may have become all dark.
    is_doubtful: bool,
}

/// The tiles that have any light.
#[derive(Default)]
pub(super) struct LightTiles {
    pub(super) all: Vec<LightTile>,
    pub(super) by_corner: HashMap<I64Vec3, usize>,
}

/// A tile's place in the list, and a cell's in the tile.
#[derive(Clone, Copy)]
struct CellIndex(u32, u16);

/// One update: the queues of both searches.
pub(super) struct Flood<'a, F> {
    tiles: &'a mut LightTiles,
    reader: &'a Reader,
    optics_of: F,
    /// The box beyond which light does not spread.
    range: Region,
    /// Cells that have lost some light, with what they lost.
    losing: VecDeque<(CellIndex, Levels)>,
    /// Cells whose neighbours may lack their light.
    giving: VecDeque<CellIndex>,
}

impl LightTiles {
    fn retain(&mut self, mut is_kept: impl FnMut(&mut LightTile) -> bool) {
        for place in (0..self.all.len()).rev() {
            if !is_kept(&mut self.all[place]) {
                self.by_corner.remove(&self.all.swap_remove(place).corner);
                self.by_corner.extend(self.all.get(place).map(|moved| (moved.corner, place)));
            }
        }
    }

    /// Whether the tile at `corner`, or one beside it, has any light.
    pub(super) fn is_lit_near(&self, corner: I64Vec3) -> bool {
        tiles_beside(corner)
            .iter()
            .chain([&corner])
            .any(|corner| self.by_corner.contains_key(corner))
    }
}

impl<'a, F: Fn(Voxel) -> Optics> Flood<'a, F> {
    pub(super) fn new(
        tiles: &'a mut LightTiles,
        reader: &'a Reader,
        range: Region,
        optics_of: F,
    ) -> Self {
        Self { tiles, reader, optics_of, range, losing: VecDeque::new(), giving: VecDeque::new() }
    }

    /// Takes away all the light of the tiles that are out of range, and what they gave to others.
    pub(super) fn darken_beyond(&mut self) {
        for (place, tile) in (0..).zip(&mut self.tiles.all) {
            if !self.range.contains(tile.corner) {
                let lost = wall().map(|it| (CellIndex(place, it), tile.levels[usize::from(it)]));
                self.losing.extend(lost.filter(|&(_, levels)| levels != Levels::DARK));
                tile.levels.fill(Levels::DARK);
                tile.optics.fill(Optics { emits: Levels::DARK, is_opaque: true });
                tile.is_doubtful = true;
            }
        }
    }

    /// Reads a tile again, and notes the cells that have changed.
    pub(super) fn reload(&mut self, corner: I64Vec3) -> Result<()> {
        let Some(&place) = self.tiles.by_corner.get(&corner) else {
            let place = self.load(corner)?;
            wall().for_each(|index| self.ask_around(CellIndex(place, index)));
            return Ok(());
        };
        let fresh = self.read(corner)?;
        for (index, &optics) in fresh.iter().enumerate() {
            let tile = &mut self.tiles.all[place];
            let cell = CellIndex(place as u32, index as u16);
            if std::mem::replace(&mut tile.optics[index], optics) != optics {
                let lost = std::mem::replace(&mut tile.levels[index], optics.emits);
                tile.is_doubtful = true;
                self.losing.push_back((cell, lost));
                self.giving.push_back(cell);
            }
        }
        Ok(())
    }

    /// Brings all the light up to date with what was reloaded.
    pub(super) fn run(mut self) -> Result<()> {
        while let Some((cell, lost)) = self.losing.pop_front() {
            for side in Side::ALL {
                if let Ok(next) = self.beside(cell, side) {
                    self.take_away(next, lost);
                }
            }
        }
        while let Some(cell) = self.giving.pop_front() {
            let given = self.tiles.all[cell.0 as usize].levels[usize::from(cell.1)].dimmed();
            if given != Levels::DARK {
                Side::ALL.into_iter().try_for_each(|side| self.give(cell, side, given))?;
            }
        }
        self.tiles.retain(|tile| {
            !std::mem::take(&mut tile.is_doubtful)
                || tile.levels.iter().any(|&it| it != Levels::DARK)
        });
        Ok(())
    }

    /// Whatever is dimmer than what a neighbour lost may have come from there.
    #[inline]
    fn take_away(&mut self, cell: CellIndex, neighbours_loss: Levels) {
        let tile = &mut self.tiles.all[cell.0 as usize];
        let index = usize::from(cell.1);
        let old = tile.levels[index];
        let own = tile.optics[index].emits;
        let new = old.not_below(neighbours_loss).max(own);
        if new != old {
            tile.levels[index] = new;
            tile.is_doubtful = true;
            self.losing.push_back((cell, old.above(new)));
        }
        if new != Levels::DARK {
            self.giving.push_back(cell);
        }
    }

    #[inline]
    fn give(&mut self, from: CellIndex, side: Side, given: Levels) -> Result<()> {
        let cell = match self.beside(from, side) {
            Ok(cell) => cell,
            Err((corner, index)) if self.range.contains(corner) => {
                CellIndex(self.load(corner)?, index)
            }
            Err(_) => return Ok(()),
        };
        let tile = &mut self.tiles.all[cell.0 as usize];
        let index = usize::from(cell.1);
        let new = tile.levels[index].max(given);
        if new != tile.levels[index] && !tile.optics[index].is_opaque {
            tile.levels[index] = new;
            self.giving.push_back(cell);
        }
        Ok(())
    }

    /// Has a cell's neighbours give their light again.
    fn ask_around(&mut self, cell: CellIndex) {
        self.losing.push_back((cell, Levels::DARK));
    }

    /// The next cell; or if its tile is dark, that tile's corner and the cell's place in it.
    #[inline]
    fn beside(
        &self,
        CellIndex(tile, index): CellIndex,
        side: Side,
    ) -> Result<CellIndex, (I64Vec3, u16)> {
        let shift = 8 - 4 * side.axis();
        let is_up = side as u8 & 1 == 1;
        if index >> shift & 15 != 15 * u16::from(is_up) {
            return Ok(CellIndex(
                tile,
                if is_up { index + (1 << shift) } else { index - (1 << shift) },
            ));
        }
        let corner = self.tiles.all[tile as usize].corner + side.step().as_i64vec3() * TILE_SIDE;
        let index = index ^ 15 << shift;
        self.tiles
            .by_corner
            .get(&corner)
            .map(|&it| CellIndex(it as u32, index))
            .ok_or((corner, index))
    }

    /// Adds a tile that has only the light of its own sources.
    #[inline(never)]
    fn load(&mut self, corner: I64Vec3) -> Result<u32> {
        let optics = self.read(corner)?;
        let place = self.tiles.all.len();
        let mut levels = Box::new([Levels::DARK; CELLS]);
        levels.iter_mut().zip(optics.iter()).for_each(|(level, optics)| *level = optics.emits);
        if levels.iter().fold(0, |all, level| all | level.bits()) != 0 {
            let sources = (0..).zip(levels.iter()).filter(|&(_, &level)| level != Levels::DARK);
            self.giving.extend(sources.map(|(index, _)| CellIndex(place as u32, index)));
        }
        self.tiles.all.push(LightTile { corner, optics, levels, is_doubtful: true });
        self.tiles.by_corner.insert(corner, place);
        Ok(place as u32)
    }

    fn read(&self, corner: I64Vec3) -> Result<Box<[Optics; CELLS]>> {
        let mut optics = Box::new([Optics::default(); CELLS]);
        let region = Region::new(corner, corner + TILE_SIDE)?;
        self.reader.read_with(region, &mut optics[..], &self.optics_of)?;
        Ok(optics)
    }
}

/// The cells of a tile that touch another.
fn wall() -> impl Iterator<Item = u16> {
    (0..CELLS as u16).filter(|index| [0, 4, 8].iter().any(|shift| ((index >> shift) + 1) & 15 < 2))
}

pub(super) fn tiles_beside(corner: I64Vec3) -> [I64Vec3; 6] {
    Side::ALL.map(|side| corner + side.step().as_i64vec3() * TILE_SIDE)
}
