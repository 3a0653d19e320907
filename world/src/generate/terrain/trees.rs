//! Where trees stand, and what they look like.

use budwood_octree::{CHUNK_SIDE, Region};
use glam::{I64Vec2, I64Vec3, Vec2, Vec3, Vec3Swizzles};

use super::land::Land;
use super::roles;
use crate::generate::chunk::Chunk;
use crate::generate::noise::{hash, ramp, unit};
use crate::palette::Role;

/// No tree is taller than this, or reaches farther from its trunk than the next.
pub(super) const TALLEST: i32 = 26;
const WIDEST: i64 = 8;
/// One tree may stand in each cell of a grid this wide.
const SPACING: i64 = 9;

pub(super) struct Tree {
    /// The first voxel above the ground.
    foot: I64Vec3,
    height: i64,
    foliage: Role,
    /// The bits that shape it.
    random: u64,
}

/// The trees that may reach into the tile at `corner`, in the same order from every tile.
pub(super) fn reaching(land: &Land, corner: I64Vec2) -> Vec<Tree> {
    let [first, last] = [corner - WIDEST, corner + CHUNK_SIDE + WIDEST]
        .map(|at| at.div_euclid(I64Vec2::splat(SPACING)));
    let cells =
        (first.y..=last.y).flat_map(|z| (first.x..=last.x).map(move |x| I64Vec2::new(x, z)));
    cells.filter_map(|cell| Tree::in_cell(land, cell)).collect()
}

impl Tree {
    fn in_cell(land: &Land, cell: I64Vec2) -> Option<Self> {
        let random = land.random(cell);
        let column = cell * SPACING
            + (Vec2::new(unit(random, 0), unit(random, 1)) * (SPACING - 1) as f32).as_i64vec2();
        let sample = land.sample(column);
        if unit(random, 2) >= sample.forest() {
            return None;
        }
        let rise =
            Vec2::from(I64Vec2::AXES.map(|axis| land.height(column + axis * 3))) - sample.height;
        if rise.length() > 3.6 {
            return None;
        }
        let is_conifer =
            unit(random, 3) < 0.1 + ramp(20.0, 75.0, sample.height + 40.0 * sample.patch);
        let (foliage, height) = if is_conifer {
            (roles::NEEDLES[(unit(random, 4) * 2.0) as usize], 13.0 + 11.0 * unit(random, 5))
        } else {
            // Autumn colours come to the edges of the woods first.
            let shades = 3.1 + 1.9 * (1.0 - ramp(0.02, 0.2, sample.moisture));
            (roles::LEAVES[(unit(random, 4) * shades) as usize], 10.0 + 7.0 * unit(random, 5))
        };
        let foot = I64Vec3::new(column.x, sample.height.floor() as i64, column.y);
        Some(Self { foot, height: height as i64, foliage, random })
    }

    /// The lowest height that is above all of the tree.
    pub(super) fn top(&self) -> i64 {
        self.foot.y + self.height + 1
    }

    /// Writes the tree's share of a chunk. Foliage fills only air.
    pub(super) fn grow(&self, chunk: &mut Chunk) {
        let reach = Region::clamped(
            self.foot - I64Vec3::new(WIDEST, 3, WIDEST),
            self.foot + I64Vec3::new(WIDEST + 1, self.height + 1, WIDEST + 1),
        );
        if reach.intersection(chunk.region()).is_none() {
            return;
        }
        let trunk = if roles::NEEDLES.contains(&self.foliage) {
            self.grow_cone(chunk)
        } else {
            self.grow_crown(chunk)
        };
        chunk.fill(
            Region::clamped(self.foot - I64Vec3::Y * 3, self.foot + I64Vec3::new(1, trunk, 1)),
            roles::BARK,
        );
    }

    /// Tiers that narrow to a tip. Gives the trunk's height.
    fn grow_cone(&self, chunk: &mut Chunk) -> i64 {
        let widest = self.height as f32 * (0.17 + 0.05 * unit(self.random, 6));
        for y in 3..self.height {
            let from_tip = self.height - 1 - y;
            let radius = 0.3
                + widest * from_tip as f32 / (self.height - 4) as f32
                    * [0.7, 0.85, 1.1][(from_tip % 3) as usize];
            self.leaves(chunk, I64Vec3::Y * y, I64Vec3::new(1, 0, 1) * radius as i64, |offset| {
                offset.xz().length() <= radius
            });
        }
        self.height - 4
    }

    /// A ball of leaves with smaller ones around it. Gives the trunk's height.
    fn grow_crown(&self, chunk: &mut Chunk) -> i64 {
        let radius = self.height as f32 * 0.27;
        let middle = self.height - radius as i64 - 1;
        for ball in 0..5 {
            let random = hash(self.random, ball, 0);
            let direction = Vec3::new(
                unit(random, 0) - 0.5,
                unit(random, 1) * 0.5 - 0.4,
                unit(random, 2) - 0.5,
            )
            .normalize_or_zero();
            let (offset, radius) = if ball == 0 {
                (Vec3::ZERO, radius)
            } else {
                (direction * radius * 0.85, radius * 0.75)
            };
            self.leaves(
                chunk,
                offset.as_i64vec3() + I64Vec3::Y * middle,
                I64Vec3::splat(radius as i64),
                |offset| offset.length() <= radius,
            );
        }
        middle
    }

    fn leaves(
        &self,
        chunk: &mut Chunk,
        center: I64Vec3,
        reach: I64Vec3,
        contains: impl Fn(Vec3) -> bool,
    ) {
        for x in -reach.x..=reach.x {
            for y in -reach.y..=reach.y {
                for z in -reach.z..=reach.z {
                    let offset = I64Vec3::new(x, y, z);
                    let position = self.foot + center + offset;
                    if contains(offset.as_vec3()) && chunk.get(position) == Some(Role::AIR) {
                        chunk.set(position, self.foliage);
                    }
                }
            }
        }
    }
}
