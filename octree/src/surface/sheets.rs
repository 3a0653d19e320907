//! Which of a cell's crossings belong to the same sheet of surface.
//!
//! On each face of the cell the surface draws arcs from crossing to crossing, and the arcs close
//! into loops, one for each sheet. A face whose ground lies on one diagonal is *ambiguous*. It has two arcs,
//! which cut off its ground corners, or else its open ones if the ground is *joined* across it.
//!
//! Stored crossings say which it is. Blocks are not joined, with one exception. If both arcs belong to one
//! sheet, and do so in the next cell too, four faces of the mesh would share an edge. Joining the blocks
//! there splits each of the two sheets. See Nielson, "Dual Marching Cubes", 2004.
//!
//! Corner `(x, y, z)` is bit `x | y << 1 | z << 2` of a cell's pattern. An edge's number is
//! `4 * axis + u + 2 * v`, where `u` and `v` are its place on the next axis and the one after.

use std::sync::LazyLock;

use glam::IVec3;

use super::quadric::Plane;
use crate::space::Direction;

/// Arcs follow the planes of their crossings if their ends miss those by less than this, in all.
const MAX_MISFIT: f64 = 0.02;

/// The sheets of one cell.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Sheets {
    /// For each sheet, a bit for each of its edges; then zeros.
    pub(super) edges: [u16; 4],
    /// For each edge that is crossed, its sheet.
    pub(super) of_edge: [u8; 12],
    /// For each such edge, the next in its loop, anticlockwise as seen from the open side.
    pub(super) next: [u8; 12],
    /// For each sheet, a bit for each face that it crosses twice.
    pub(super) doubled: [u8; 4],
}

/// The ways to make sheets of one pattern.
#[derive(Debug)]
pub(super) struct Choices {
    pub(super) ambiguous: Vec<Direction>,
    /// The sheets for each set of those faces that are joined, with a bit for each face.
    pub(super) sheets: Vec<Sheets>,
}

pub(super) static CHOICES: LazyLock<[Choices; 256]> = LazyLock::new(|| {
    std::array::from_fn(|pattern| {
        let is_ambiguous = |&face: &Direction| arcs(pattern, face, false).count() == 2;
        let ambiguous = Vec::from_iter(Direction::ALL.into_iter().filter(is_ambiguous));
        let sheets = |choice: usize| {
            let place = |face| ambiguous.iter().position(|&it| it == face);
            Sheets::new(pattern, |face| place(face).is_some_and(|bit| choice >> bit & 1 == 1))
        };
        let sheets = (0..1 << ambiguous.len()).map(sheets).collect();
        Choices { ambiguous, sheets }
    })
});

/// Where in the cell each edge starts.
pub(super) const LOWER_ENDS: [IVec3; 12] = {
    let mut ends = [IVec3::ZERO; 12];
    let mut edge = 0;
    while edge < 12 {
        let u = edge as i32 & 1;
        let v = edge as i32 >> 1 & 1;
        ends[edge] = [IVec3::new(0, u, v), IVec3::new(v, 0, u), IVec3::new(u, v, 0)][edge / 4];
        edge += 1;
    }
    ends
};

impl Choices {
    /// Whether one sheet crosses a face twice, if no ground is joined.
    pub(super) fn doubles(&self, face: Direction) -> bool {
        self.sheets[0].doubled.iter().any(|faces| faces >> face.index() & 1 == 1)
    }
}

impl Sheets {
    fn new(pattern: usize, is_joined: impl Fn(Direction) -> bool) -> Self {
        let mut sheets = Self::default();
        let mut left = 0_u16;
        for face in Direction::ALL {
            for [from, to] in arcs(pattern, face, is_joined(face)) {
                sheets.next[usize::from(from)] = to;
                left |= 1 << from;
            }
        }
        let mut sheet = 0;
        while left != 0 {
            let mut edge = left.trailing_zeros() as usize;
            while left >> edge & 1 == 1 {
                left ^= 1 << edge;
                sheets.edges[sheet] |= 1 << edge;
                sheets.of_edge[edge] = sheet as u8;
                edge = sheets.next[edge].into();
            }
            for face in Direction::ALL {
                let is_own = |[from, _]: &[u8; 2]| sheets.edges[sheet] >> from & 1 == 1;
                let is_doubled = arcs(pattern, face, false).filter(is_own).count() == 2;
                sheets.doubled[sheet] |= u8::from(is_doubled) << face.index();
            }
            sheet += 1;
        }
        sheets
    }
}

/// The edges of a cell's lower face across `axis`, going round from its lowest corner.
pub(super) fn ring(axis: usize) -> [usize; 4] {
    let [u, v] = [1, 2].map(|step| 4 * ((axis + step) % 3));
    [u, v + 2, u + 1, v]
}

/// Whether the crossings on the [`ring`] of an ambiguous face join its ground.
///
/// Where the planes of the crossings meet in pairs, as beside a crease, they decide. Elsewhere it is the sign at
/// the saddle of the bilinear function that has these zeros (Nielson and Hamann, "The Asymptotic Decider", 1991).
/// That joins any wall which is a voxel thick.
pub(super) fn joins(planes: [Plane; 4], starts_in_ground: bool) -> bool {
    let misfit = |a: usize, b: usize| {
        planes[a].distance(planes[b].point).abs() + planes[b].distance(planes[a].point).abs()
    };
    // The arcs that cut off the first corner and its opposite, and those that cut off the other two.
    let around_first = misfit(3, 0) + misfit(1, 2);
    let around_second = misfit(0, 1) + misfit(2, 3);
    if around_first.min(around_second) < MAX_MISFIT {
        return (around_second < around_first) == starts_in_ground;
    }
    // A point's coordinates add up to its distance along the ring's sides from the first corner.
    let sums = planes.map(|plane| plane.point.element_sum());
    let depths = [sums[0], 2.0 - sums[1], 2.0 - sums[2], sums[3]];
    let first: f64 = depths.iter().product();
    let second: f64 = depths.iter().map(|depth| 1.0 - depth).product();
    if starts_in_ground { first > second } else { second > first }
}

/// The arcs on one face, each as the edges at which it starts and ends.
fn arcs(pattern: usize, face: Direction, is_joined: bool) -> impl Iterator<Item = [u8; 2]> {
    let axis = face.axis().index();
    // The corners run anticlockwise as seen from outside the cell.
    let steps = if face.is_forward() { [1, 2] } else { [2, 1] };
    let [u, v] = steps.map(|step| 1 << ((axis + step) % 3));
    let corners = [0, u, u | v, v].map(|corner| corner | usize::from(face.is_forward()) << axis);
    let is_ground = move |number: usize| pattern >> corners[number % 4] & 1 == 1;
    let side = move |number: usize| edge_between(corners[number % 4], corners[(number + 1) % 4]);
    (0..4).filter(move |&from| !is_ground(from) && is_ground(from + 1)).filter_map(move |from| {
        let later = if is_joined { [3, 2, 1] } else { [1, 2, 3] }.map(|step| from + step);
        let to = later.into_iter().find(|&to| is_ground(to) && !is_ground(to + 1))?;
        Some([side(from), side(to)])
    })
}

fn edge_between(a: usize, b: usize) -> u8 {
    let axis = (a ^ b).trailing_zeros() as usize;
    let [u, v] = [1, 2].map(|step| a >> ((axis + step) % 3) & 1);
    (4 * axis + u + 2 * v) as u8
}
