//! Conifers, which give the cliffs their scale.

use budwood_octree::CHUNK_SIDE;
use glam::{I64Vec2, IVec3, Vec2, Vec3, Vec3Swizzles};

use super::relief::Relief;
use super::rock::WIDEST_CRAG;
use super::roles::{self, TREE_LINE};
use crate::generate::noise::{hash, ramp, unit};
use crate::palette::Role;

/// No tree is taller than this, or changes the field farther from its trunk than the next.
pub(super) const TALLEST: f32 = 22.0;
const WIDEST: i32 = 7;
/// One tree may stand in each cell of a grid this wide.
const SPACING: i64 = 11;

pub(super) struct Tree {
    /// Where it meets the ground: a height, above a place that counts from its tile's corner.
    foot: Vec3,
    height: f32,
    pub(super) role: Role,
}

/// The trees that may reach within `margin` of the tile at `corner`, in the same order from every
/// tile.
pub(super) fn reaching(relief: &Relief, seed: u64, corner: I64Vec2, margin: i32) -> Vec<Tree> {
    let reach = i64::from(WIDEST + margin);
    let [first, last] = [corner - reach, corner + CHUNK_SIDE + reach]
        .map(|at| at.div_euclid(I64Vec2::splat(SPACING)));
    let in_row = |z| (first.x..=last.x).map(move |x| I64Vec2::new(x, z));
    let in_cell = |cell: I64Vec2| Tree::in_cell(relief, cell, hash(seed, cell.x, cell.y), corner);
    (first.y..=last.y).flat_map(in_row).filter_map(in_cell).collect()
}

impl Tree {
    fn in_cell(relief: &Relief, cell: I64Vec2, random: u64, corner: I64Vec2) -> Option<Self> {
        // A multiple of 1/256, so that it is exact from the corner of any tile.
        let within = Vec2::new(unit(random, 0), unit(random, 1)) * SPACING as f32;
        let column = cell * SPACING + within.as_i64vec2();
        let sample = relief.sample(column);
        let ground = sample.height(0.0);
        let woods = 0.015 + 0.7 * ramp(0.0, 0.25, sample.moisture + 0.3 * sample.patch);
        let chance = woods * ramp(4.0, 8.0, ground) * ramp(0.0, 70.0, TREE_LINE - ground);
        let is_on_the_brink = sample.height(-WIDEST_CRAG) != sample.height(WIDEST_CRAG);
        let rise = |step| relief.sample(column + step).height(0.0) - ground;
        if unit(random, 2) >= chance
            || is_on_the_brink
            || Vec2::new(rise(I64Vec2::X * 3), rise(I64Vec2::Y * 3)).length() > 2.4
        {
            return None;
        }
        let place = (cell * SPACING - corner).as_vec2() + within;
        Some(Self {
            foot: Vec3::new(place.x, ground, place.y),
            height: TALLEST * (0.55 + 0.45 * unit(random, 3)),
            role: roles::NEEDLES[(unit(random, 4) * 3.0) as usize],
        })
    }

    pub(super) fn top(&self) -> f32 {
        self.foot.y + self.height
    }

    /// Visits the voxels around the tree, from `low` up to `high` in the chunk at height `bottom`,
    /// each with about its distance from the tree: negative inside.
    pub(super) fn for_each_voxel(
        &self,
        bottom: i64,
        [low, high]: [i32; 2],
        mut visit: impl FnMut(IVec3, f32),
    ) {
        let foot = self.foot.floor().as_ivec3() - IVec3::Y * bottom as i32;
        let first = (foot - WIDEST).max(IVec3::splat(low));
        let end =
            (foot + IVec3::new(WIDEST, self.height as i32 + 4, WIDEST) + 1).min(IVec3::splat(high));
        for (x, z) in (first.x..end.x).flat_map(|x| (first.z..end.z).map(move |z| (x, z))) {
            let aside = (Vec2::new(x as f32, z as f32) + 0.5 - self.foot.xz()).length();
            for y in first.y..end.y {
                let rise = (bottom + i64::from(y)) as f32 + 0.5 - self.foot.y;
                // A cone on a shorter one that points down, with the tip blunted.
                let radius = (0.9 + 0.2 * (self.height - rise)).min(2.0 + 0.9 * rise);
                visit(IVec3::new(x, y, z), (aside - radius).max(aside + rise - self.height));
            }
        }
    }
}
