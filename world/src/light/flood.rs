//! The tiles that have any light, and the two floods that keep them right: one takes away all that
//! came from a changed cell, and the other spreads what is left.

use std::collections::VecDeque;

use budwood_octree::{Level, Reader, Region, Voxel};
use glam::I64Vec3;
use hashbrown::HashMap;

use super::levels::Levels;
use crate::block::Side;
use crate::error::Result;

/// The cells along each side of a tile.
pub const TILE_SIDE: i64 = 16;
pub(super) const TILE_LEVEL: Level = Level::new(TILE_SIDE.ilog2() as u8).expect("a level");
const CELLS: usize = 4096;

/// What a voxel does to light.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Matter {
    pub(super) emits: Levels,
    pub(super) is_opaque: bool,
}

/// Cells are in `[x][y][z]` order.
pub(super) struct Tile {
    pub(super) corner: I64Vec3,
    pub(super) matter: Box<[Matter; CELLS]>,
    pub(super) levels: Box<[Levels; CELLS]>,
    /// Whether it may have become all dark.
    is_doubtful: bool,
}

#[derive(Default)]
pub(super) struct Tiles {
    pub(super) all: Vec<Tile>,
    pub(super) by_corner: HashMap<I64Vec3, usize>,
}

/// A tile's place in the list, and a cell's in the tile.
#[derive(Clone, Copy)]
struct Cell(u32, u16);

pub(super) struct Flood<'a, F> {
    tiles: &'a mut Tiles,
    reader: &'a Reader,
    matter_of: F,
    /// Light goes nowhere else.
    range: Region,
    /// Cells that have lost some light, with what they lost.
    losing: VecDeque<(Cell, Levels)>,
    /// Cells whose neighbours may lack their light.
    giving: VecDeque<Cell>,
}

impl Tiles {
    fn retain(&mut self, mut is_kept: impl FnMut(&mut Tile) -> bool) {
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

impl<'a, F: Fn(Voxel) -> Matter> Flood<'a, F> {
    pub(super) fn new(
        tiles: &'a mut Tiles,
        reader: &'a Reader,
        range: Region,
        matter_of: F,
    ) -> Self {
        Self { tiles, reader, matter_of, range, losing: VecDeque::new(), giving: VecDeque::new() }
    }

    /// Takes away all the light of the tiles that are out of range, and what they gave to others.
    pub(super) fn darken_beyond(&mut self) {
        for (place, tile) in (0..).zip(&mut self.tiles.all) {
            if !self.range.contains(tile.corner) {
                let lost = wall().map(|it| (Cell(place, it), tile.levels[usize::from(it)]));
                self.losing.extend(lost.filter(|&(_, levels)| levels != Levels::DARK));
                tile.levels.fill(Levels::DARK);
                tile.matter.fill(Matter { emits: Levels::DARK, is_opaque: true });
                tile.is_doubtful = true;
            }
        }
    }

    /// Reads a tile again, and notes the cells that have changed.
    pub(super) fn reload(&mut self, corner: I64Vec3) -> Result<()> {
        let Some(&place) = self.tiles.by_corner.get(&corner) else {
            let place = self.load(corner)?;
            wall().for_each(|index| self.ask_around(Cell(place, index)));
            return Ok(());
        };
        let fresh = self.read(corner)?;
        for (index, &matter) in fresh.iter().enumerate() {
            let (tile, cell) = (&mut self.tiles.all[place], Cell(place as u32, index as u16));
            if std::mem::replace(&mut tile.matter[index], matter) != matter {
                let lost = std::mem::replace(&mut tile.levels[index], matter.emits);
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
    fn take_away(&mut self, cell: Cell, neighbours_loss: Levels) {
        let (tile, index) = (&mut self.tiles.all[cell.0 as usize], usize::from(cell.1));
        let (old, own) = (tile.levels[index], tile.matter[index].emits);
        let new = old.not_below(neighbours_loss).max(own);
        if new != old {
            (tile.levels[index], tile.is_doubtful) = (new, true);
            self.losing.push_back((cell, old.above(new)));
        }
        if new != Levels::DARK {
            self.giving.push_back(cell);
        }
    }

    #[inline]
    fn give(&mut self, from: Cell, side: Side, given: Levels) -> Result<()> {
        let cell = match self.beside(from, side) {
            Ok(cell) => cell,
            Err((corner, index)) if self.range.contains(corner) => Cell(self.load(corner)?, index),
            Err(_) => return Ok(()),
        };
        let (tile, index) = (&mut self.tiles.all[cell.0 as usize], usize::from(cell.1));
        let new = tile.levels[index].max(given);
        if new != tile.levels[index] && !tile.matter[index].is_opaque {
            tile.levels[index] = new;
            self.giving.push_back(cell);
        }
        Ok(())
    }

    /// Has a cell's neighbours give their light again.
    fn ask_around(&mut self, cell: Cell) {
        self.losing.push_back((cell, Levels::DARK));
    }

    /// The next cell; or if its tile is dark, that tile's corner and the cell's place in it.
    #[inline]
    fn beside(&self, Cell(tile, index): Cell, side: Side) -> Result<Cell, (I64Vec3, u16)> {
        let (shift, is_up) = (8 - 4 * side.axis(), side as u8 & 1 == 1);
        if index >> shift & 15 != 15 * u16::from(is_up) {
            return Ok(Cell(tile, if is_up { index + (1 << shift) } else { index - (1 << shift) }));
        }
        let corner = self.tiles.all[tile as usize].corner + side.step().as_i64vec3() * TILE_SIDE;
        let index = index ^ 15 << shift;
        self.tiles.by_corner.get(&corner).map(|&it| Cell(it as u32, index)).ok_or((corner, index))
    }

    /// Adds a tile that has only the light of its own sources.
    #[inline(never)]
    fn load(&mut self, corner: I64Vec3) -> Result<u32> {
        let (matter, place) = (self.read(corner)?, self.tiles.all.len());
        let mut levels = Box::new([Levels::DARK; CELLS]);
        levels.iter_mut().zip(matter.iter()).for_each(|(level, matter)| *level = matter.emits);
        if levels.iter().fold(0, |all, level| all | level.bits()) != 0 {
            let sources = (0..).zip(levels.iter()).filter(|&(_, &level)| level != Levels::DARK);
            self.giving.extend(sources.map(|(index, _)| Cell(place as u32, index)));
        }
        self.tiles.all.push(Tile { corner, matter, levels, is_doubtful: true });
        self.tiles.by_corner.insert(corner, place);
        Ok(place as u32)
    }

    fn read(&self, corner: I64Vec3) -> Result<Box<[Matter; CELLS]>> {
        let mut matter = Box::new([Matter::default(); CELLS]);
        let region = Region::new(corner, corner + TILE_SIDE)?;
        self.reader.read_with(region, &mut matter[..], &self.matter_of)?;
        Ok(matter)
    }
}

/// The cells of a tile that touch another.
fn wall() -> impl Iterator<Item = u16> {
    (0..CELLS as u16).filter(|index| [0, 4, 8].iter().any(|shift| ((index >> shift) + 1) & 15 < 2))
}

pub(super) fn tiles_beside(corner: I64Vec3) -> [I64Vec3; 6] {
    Side::ALL.map(|side| corner + side.step().as_i64vec3() * TILE_SIDE)
}
