//! Finding a first view.

use budwood_octree::Point;
use glam::{DVec3, I64Vec3};

use super::District;
use super::layout::Layout;
use crate::site::Cell;

/// Cells this far from the origin are tried, and a view is followed for as many more.
const SEARCH: i64 = 12;
const DEPTH: i64 = 9;
/// Where the eye is, from the centre of its cell: in a corner that no link, spire or anchor reaches.
const PERCH: I64Vec3 = I64Vec3::new(288, 0, 288);

/// Ways to look, none of which runs along a row of cells.
const HEADINGS: [[i64; 2]; 8] =
    [[2, 1], [1, 2], [-1, 2], [-2, 1], [-2, -1], [-1, -2], [1, -2], [2, -1]];

impl Layout {
    /// The eye and its target: the deepest view, with the most towers in it and none in the way.
    pub(super) fn spawn(&self) -> (Point, Point) {
        let steps = || (-SEARCH..=SEARCH).step_by(3);
        let rows = steps().flat_map(|x| steps().map(move |z| (x, z)));
        let cells = rows.flat_map(|(x, z)| steps().map(move |y| I64Vec3::new(x, y, z)));
        let views = cells
            .filter(|&cell| self.is_clear(cell))
            .flat_map(|cell| HEADINGS.map(|[x, z]| (cell, I64Vec3::new(x, 0, z))));
        let best = views.max_by_key(|&(cell, heading)| self.score(cell, heading));
        let (cell, heading) = best.unwrap_or((I64Vec3::ZERO, I64Vec3::X));
        let eye = Point::from(Cell(cell).center() + PERCH);
        (eye, eye + heading.as_dvec3() * 512.0 + DVec3::Y * 160.0)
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
            let step = 8 * heading + 3 * turn * aside + I64Vec3::Y * 6 * rise;
            let cells = (1..=DEPTH).map(|count| {
                let place = I64Vec3::new(18, 9, 18) + step * count;
                (count, self.district(cell + place.div_euclid(I64Vec3::splat(18))))
            });
            match { cells }.find(|(_, district)| district.is_built()) {
                Some((count @ ..3, _)) => 4 * count - 12,
                Some((count, District::Tower | District::Shaft)) => 4 + count.min(5),
                Some((count, _)) => count,
                None => 7,
            }
        };
        (-2..=2).map(|turn| ray(turn, 0)).sum::<i64>() + ray(0, 1) + ray(0, -1)
    }
}
