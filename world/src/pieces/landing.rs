//! Giving each cell of a piece a free voxel of its own.
//!
//! A piece that is nearly square to the grid is made so, and then its cells map one to one. At any
//! other angle each cell takes the voxel at its centre. Up to a fifth then find that taken by another,
//! and as many voxels inside the turned shape are left empty, so those cells are matched to those holes.

use std::sync::LazyLock;

use budwood_octree::Region;
use glam::{DMat3, DVec3, I64Vec3};
use hashbrown::HashMap;
use hashbrown::hash_map::Entry;

use super::flood::{Bricks, Solids};
use super::mask::BrickPart;
use super::piece::Piece;
use crate::error::{Error, Result};

/// A piece is made square to the grid if that moves none of its cells farther than this, in voxels.
const SNAP_DISTANCE: f64 = 0.75;
/// How far a cell looks around for a free voxel.
const SEARCH_RADIUS: i64 = 4;
/// How far it then looks straight up.
const MAX_RISE: i64 = 4096;

/// The steps within [`SEARCH_RADIUS`], nearest first, and of those the lowest first.
static NEARBY: LazyLock<Vec<I64Vec3>> = LazyLock::new(|| {
    let range = || -SEARCH_RADIUS..=SEARCH_RADIUS;
    let cube = range()
        .flat_map(|x| range().flat_map(move |y| range().map(move |z| I64Vec3::new(x, y, z))));
    let mut steps = Vec::from_iter(cube.filter(|it| it.length_squared() <= SEARCH_RADIUS.pow(2)));
    steps.sort_by_key(|step| (step.length_squared(), step.y));
    steps
});

/// Where a piece's cells go.
pub(crate) struct Landing {
    /// Each cell, and its voxel.
    pub(crate) moves: Vec<[I64Vec3; 2]>,
    pub(super) placement: Placement,
}

/// A rigid map from a model to the world, whose floats are all small.
#[derive(Clone, Copy)]
pub(super) struct Placement {
    origin: I64Vec3,
    /// Where the model's origin lies from `origin`.
    offset: DVec3,
    pub(super) turn: DMat3,
    /// Whether it maps cells to voxels exactly.
    pub(super) is_square: bool,
}

impl Placement {
    fn of(piece: &Piece) -> Self {
        let origin = piece.corner().voxel();
        let offset = piece.corner().fraction();
        let turn = DMat3::from_quat(piece.rotation());
        let square = DMat3::from_cols_array(&turn.to_cols_array().map(f64::round));
        let half = piece.model().size().as_dvec3() / 2.0;
        let corners = [[1.0, 1.0], [1.0, -1.0], [-1.0, 1.0], [-1.0, -1.0]];
        let mut corners = corners.into_iter().map(|[y, z]| half * DVec3::new(1.0, y, z));
        let is_square = square * square.transpose() == DMat3::IDENTITY
            && corners.all(|corner| ((turn - square) * corner).length() <= SNAP_DISTANCE);
        if !is_square {
            return Self { origin, offset, turn, is_square };
        }
        // It is turned about its middle, which moves its cells the least.
        Self { origin, offset: (offset + (turn - square) * half).round(), turn: square, is_square }
    }

    /// The voxel at a cell's centre.
    #[inline]
    pub(super) fn voxel_of(&self, cell: I64Vec3) -> I64Vec3 {
        self.origin + (self.offset + self.turn * (cell.as_dvec3() + 0.5)).floor().as_i64vec3()
    }

    /// Where a voxel's centre is in the model.
    #[inline]
    pub(super) fn center_in_model(&self, voxel: I64Vec3) -> DVec3 {
        self.turn.transpose() * ((voxel - self.origin).as_dvec3() + 0.5 - self.offset)
    }
}

/// The voxels that are solid, or that a cell has taken.
struct Occupancy<'a, S> {
    solids: &'a mut S,
    bricks: Bricks,
}

impl<S: Solids> Occupancy<'_, S> {
    #[inline]
    fn is_free(&mut self, voxel: I64Vec3) -> Result<bool> {
        let part = BrickPart::of_voxel(voxel);
        Ok(Region::ALL.contains(voxel) && *self.brick(part.corner)? & part.mask == 0)
    }

    /// Takes a voxel if it is free, and tells whether it was.
    #[inline]
    fn take(&mut self, voxel: I64Vec3) -> Result<bool> {
        let is_free = self.is_free(voxel)?;
        let part = BrickPart::of_voxel(voxel);
        *self.brick(part.corner)? |= part.mask;
        Ok(is_free)
    }

    /// Takes the first of some voxels that is free.
    fn take_any(&mut self, voxels: impl Iterator<Item = I64Vec3>) -> Result<Option<I64Vec3>> {
        for voxel in voxels {
            if self.take(voxel)? {
                return Ok(Some(voxel));
            }
        }
        Ok(None)
    }

    #[inline]
    fn brick(&mut self, corner: I64Vec3) -> Result<&mut u64> {
        Ok(match self.bricks.entry(corner) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => new.insert(self.solids.brick(corner)?),
        })
    }

    /// How far some voxels can move down together, if they meet anything within `max_drop`.
    fn drop_of(&mut self, voxels: &[I64Vec3], max_drop: u32) -> Result<Option<i64>> {
        let own = bricks_of(voxels.iter().copied());
        let lowest = voxels.iter().filter(|&&voxel| !holds(&own, voxel - I64Vec3::Y));
        let lowest = Vec::from_iter(lowest.copied());
        for drop in 0..=i64::from(max_drop) {
            for &voxel in &lowest {
                if !self.is_free(voxel - I64Vec3::Y * (drop + 1))? {
                    return Ok(Some(drop));
                }
            }
        }
        Ok(None)
    }
}

impl Landing {
    /// Lands a piece where it is, or up to `max_drop` voxels lower if it then rests on something.
    pub(crate) fn new(piece: &Piece, solids: &mut impl Solids, max_drop: u32) -> Result<Self> {
        let mut occupancy = Occupancy { solids, bricks: Bricks::new() };
        let mut placement = Placement::of(piece);
        if max_drop > 0 {
            let voxels = Vec::from_iter(piece.cells().map(|cell| placement.voxel_of(cell)));
            placement.origin.y -= occupancy.drop_of(&voxels, max_drop)?.unwrap_or(0);
        }
        if placement.is_square {
            placement.origin += nudge(piece, placement, &mut occupancy)?;
        }

        let mut moves = Vec::with_capacity(piece.voxel_count() as usize);
        let mut crowded = Vec::new();
        for cell in piece.cells() {
            let voxel = placement.voxel_of(cell);
            if occupancy.take(voxel)? { &mut moves } else { &mut crowded }.push([cell, voxel]);
        }

        let cells = if crowded.is_empty() { Bricks::new() } else { bricks_of(piece.cells()) };
        let is_inside =
            |voxel| holds(&cells, placement.center_in_model(voxel).floor().as_i64vec3());
        // All the holes are given out before any cell goes outside, where it would make a bump.
        let mut outside = Vec::new();
        for [cell, wanted] in crowded {
            // A square piece has no holes, and a buried one would search for them at every cell.
            let steps = if placement.is_square { &[] } else { &NEARBY[..] };
            let holes = steps.iter().map(|&step| wanted + step).filter(|&it| is_inside(it));
            match occupancy.take_any(holes)? {
                Some(voxel) => moves.push([cell, voxel]),
                None => outside.push([cell, wanted]),
            }
        }
        // The height up to which each column is known to be full.
        let mut tops = HashMap::new();
        for [cell, wanted] in outside {
            let mut voxel = occupancy.take_any(NEARBY.iter().map(|&step| wanted + step))?;
            if voxel.is_none() {
                let top = tops.entry([wanted.x, wanted.z]).or_insert(wanted.y);
                voxel =
                    occupancy.take_any((*top..=wanted.y + MAX_RISE).map(|y| wanted.with_y(y)))?;
                *top = voxel.map_or(*top, |voxel| voxel.y);
            }
            moves.push([cell, voxel.ok_or(Error::NoRoomToLand { at: wanted, limit: MAX_RISE })?]);
        }
        Ok(Self { moves, placement })
    }

    pub(crate) fn rotation(&self) -> DMat3 {
        self.placement.turn
    }
}

/// The step, of one voxel at most, after which a square piece meets nothing; or else no step.
fn nudge(
    piece: &Piece,
    placement: Placement,
    occupancy: &mut Occupancy<'_, impl Solids>,
) -> Result<I64Vec3> {
    use I64Vec3 as Step;
    'steps: for step in [Step::ZERO, Step::Y, Step::X, Step::NEG_X, Step::Z, Step::NEG_Z] {
        for cell in piece.cells() {
            if !occupancy.is_free(placement.voxel_of(cell) + step)? {
                continue 'steps;
            }
        }
        return Ok(step);
    }
    Ok(Step::ZERO)
}

pub(super) fn bricks_of(voxels: impl Iterator<Item = I64Vec3>) -> Bricks {
    let mut bricks = Bricks::new();
    for part in voxels.map(BrickPart::of_voxel) {
        *bricks.entry(part.corner).or_default() |= part.mask;
    }
    bricks
}

#[inline]
pub(super) fn holds(bricks: &Bricks, voxel: I64Vec3) -> bool {
    let part = BrickPart::of_voxel(voxel);
    bricks.get(&part.corner).is_some_and(|mask| mask & part.mask != 0)
}
