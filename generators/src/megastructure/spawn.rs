//! Finding a first view.

use std::ops::Range;

use budwood_octree::Point;
use glam::{DVec3, I64Vec3};

use super::District;
use super::layout::Layout;
use budwood_world::Cell;

/// Cells this far from the origin are tried, and a view is followed for as many more.
const SEARCH: i64 = 12;
const DEPTH: i64 = 9;
/// If none of those is open, up to this many more such boxes are.
const ATTEMPTS: i64 = 64;
/// Where the eye is, from the centre of its cell: in a corner that no link, spire or anchor reaches.
const PERCH: I64Vec3 = I64Vec3::new(288, 240, 288);

/// Ways to look, none along a row of cells, and all with the light at one side or behind.
const HEADINGS: [[i64; 2]; 4] = [[2, -1], [1, -2], [-1, -2], [-2, -1]];

impl Layout {
    /// The eye and its target: a deep view full of towers, past one building that is close by.
    pub(super) fn spawn(&self) -> (Point, Point) {
        // The origin may lie deep in a solid district.
        let mut middles = (0..ATTEMPTS).map(|attempt| I64Vec3::X * attempt * 2 * SEARCH);
        let best = middles.find_map(|middle| self.best_view_around(middle));
        let (cell, heading) = best.unwrap_or((I64Vec3::ZERO, I64Vec3::X));
        let eye = Point::from(Cell(cell).center() + PERCH);
        (eye, eye + heading.as_dvec3() * 512.0 + DVec3::Y * 32.0)
    }

    fn best_view_around(&self, middle: I64Vec3) -> Option<(I64Vec3, I64Vec3)> {
        let steps = || (-SEARCH..=SEARCH).step_by(2);
        let rows = steps().flat_map(|x| steps().map(move |z| (x, z)));
        let cells = rows.flat_map(|(x, z)| steps().map(move |y| middle + I64Vec3::new(x, y, z)));
        let views = cells
            .filter(|&cell| self.is_clear(cell))
            .flat_map(|cell| HEADINGS.map(|[x, z]| (cell, I64Vec3::new(x, 0, z))));
        views.max_by_key(|&(cell, heading)| self.score(cell, heading))
    }

    /// Whether the four cells around the perch are open.
    fn is_clear(&self, cell: I64Vec3) -> bool {
        let around = [[0, 0, 0], [1, 0, 0], [0, 0, 1], [1, 0, 1]].map(I64Vec3::from);
        around.iter().all(|&step| self.district(cell + step) == District::Cavern)
    }

    fn score(&self, cell: I64Vec3, heading: I64Vec3) -> i64 {
        let aside = I64Vec3::new(heading.z, 0, -heading.x);
        let ray = |turn: i64, rise: i64| {
            // In eighteenths of a cell, from the perch.
            let step = 8 * heading + 3 * turn * aside + I64Vec3::Y * 7 * rise;
            let cells = (1..=DEPTH).map(|count| {
                let place = I64Vec3::new(18, 16, 18) + step * count;
                (count, self.district(cell + place.div_euclid(I64Vec3::splat(18))))
            });
            { cells }.find(|(_, district)| district.is_built())
        };
        let depth = |turn| match ray(turn, 0) {
            Some((count @ ..3, _)) => 4 * count - 14,
            Some((count, District::Tower | District::Shaft)) => 4 + count.min(5),
            Some((count, _)) => count,
            None => 5,
        };
        let is_within = |turn, rise, counts: Range<i64>| {
            ray(turn, rise)
                .is_some_and(|(count, district)| counts.contains(&count) && district.is_bearing())
        };
        let is_framed = is_within(-2, 0, 1..3) != is_within(2, 0, 1..3);
        let floors = (-1..=1).filter(|&turn| is_within(turn, -1, 3..7)).count() as i64;
        (-1..=1).map(depth).sum::<i64>() + 12 * i64::from(is_framed) + 3 * floors
    }
}
