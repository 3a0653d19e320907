//! How far a new edge strays from the surface that it is to stand for.

use glam::DVec3;

use super::half_edges::{HalfEdges, NONE, next, previous};

/// The distance between the line from an inner vertex to another, and the surface's cross-section between them.
/// That lies in the plane which holds `up`. Gives `None` if the distance is over `bound`.
///
/// The section is a path from one end of the line to the other. So if all of it is near the line, all of the
/// line is near it too.
#[inline(always)]
pub(super) fn deviation(
    surface: &HalfEdges,
    positions: &[DVec3],
    [from, to]: [u32; 2],
    up: DVec3,
    bound: f64,
) -> Option<f64> {
    let origin = positions[from as usize];
    let line = positions[to as usize] - origin;
    let length = line.length();
    let aside = up.cross(line);
    let forward = line / length;
    let upward = forward.cross(aside).try_normalize()?;
    // A vertex's place along the line, above it, and to its left.
    let place = |vertex: u32| {
        let offset = positions[vertex as usize] - origin;
        DVec3::new(offset.dot(forward), offset.dot(upward), offset.dot(aside))
    };
    let cut = |right: DVec3, left: DVec3| right.lerp(left, right.z / (right.z - left.z));

    // The section leaves by an edge that runs from its right to its left. A vertex in the plane counts as left.
    let mut start = None;
    for spoke in surface.spokes(from) {
        let [tail, head] = [surface.head(spoke), surface.tail(previous(spoke))];
        if tail == to || head == to {
            return Some(0.0);
        }
        let right = place(tail);
        let left = place(head);
        if right.z < 0.0 && left.z >= 0.0 && cut(right, left).x >= 0.0 {
            start = Some((next(spoke), right, left));
            break;
        }
    }
    let (mut edge, mut right, mut left) = start?;
    let mut worst = 0.0;
    // A section that missed the far end would come round to its start, and stop there.
    loop {
        let DVec3 { x, y, .. } = cut(right, left);
        let beyond = (-x).max(x - length).max(0.0);
        worst = f64::max(worst, beyond * beyond + y * y);
        let twin = surface.twin(edge);
        if worst > bound * bound || twin == NONE {
            return None;
        }
        match surface.tail(previous(twin)) {
            far if far == to => return Some(worst.sqrt()),
            far if far == from => return None,
            far => {
                let far = place(far);
                (edge, right, left) = if far.z < 0.0 {
                    (previous(twin), far, left)
                } else {
                    (next(twin), right, far)
                };
            }
        }
    }
}
