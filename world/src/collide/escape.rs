//! Depenetration: a short way out for a body that overlaps something.
//!
//! Voxels are not convex, so no one facet shows the way. Places are tried ever farther off, in the 26
//! directions of a cell's neighbours, and the first that is clear is brought back by bisection.

use glam::DVec3;

use super::body::Body;
use super::convex::{Bounds, SKIN};
use super::obstacles::Obstacles;
use crate::error::Result;

/// How many places are tried in each direction.
const STEPS: u32 = 24;
/// How far a body may be pushed along each axis, in voxels; and in its longest sides, if that is more.
const REACH: f64 = 3.0;
const REACH_IN_SIDES: f64 = 1.5;

/// The offset that frees a body, if there is room for it within reach.
pub(super) fn way_out(obstacles: &mut Obstacles, body: Body) -> Result<Option<DVec3>> {
    let reach = REACH.max(REACH_IN_SIDES * body.size().max_element());
    let step = reach / f64::from(STEPS);
    // Most bodies have sunk only a little, and need not pay for the whole reach.
    for steps in [1..=2, 3..=STEPS] {
        let farthest = f64::from(*steps.end()) * step;
        let cuboid = obstacles.gather(body, Bounds::default().widened(farthest + SKIN))?;
        if !obstacles.has_facets() {
            continue;
        }
        let is_clear = |offset: DVec3| -> Result<bool> {
            let moved = cuboid.moved(offset);
            Ok(!obstacles.is_in_gap(moved) && !obstacles.blocks(moved)?)
        };
        let directions = directions();
        for distance in steps.map(|number| f64::from(number) * step) {
            for &direction in &directions {
                if is_clear(direction * distance)? {
                    let least = bisect([distance - step, distance], |it| is_clear(direction * it))?;
                    return Ok(Some(direction * least));
                }
            }
        }
    }
    Ok(None)
}

/// The shortest come first, and of those the ones that lead up.
fn directions() -> Vec<DVec3> {
    let steps = (0..27).map(|it| DVec3::from([it % 3, it / 3 % 3, it / 9].map(f64::from)) - 1.0);
    let mut steps: Vec<_> = steps.filter(|&step| step != DVec3::ZERO).collect();
    steps.sort_by_key(|step| (step.length_squared() as i32, -step.y as i32));
    steps
}

/// A distance that is clear, and within [`SKIN`] of one that is not.
fn bisect(ends: [f64; 2], is_clear: impl Fn(f64) -> Result<bool>) -> Result<f64> {
    let [mut blocked, mut clear] = ends;
    while clear - blocked > SKIN {
        let middle = blocked.midpoint(clear);
        *(if is_clear(middle)? { &mut clear } else { &mut blocked }) = middle;
    }
    // A body keeps off the surface if it has the room, as it does after any move.
    Ok(if is_clear(clear + SKIN)? { clear + SKIN } else { clear })
}
