//! Which of a cell's crossings belong to the same sheet of surface.
//!
//! On each face of the cell the surface draws arcs from crossing to crossing, and the arcs close
//! into loops, one for each sheet. A face whose ground lies on one diagonal has two arcs, which cut
//! off its ground corners. If both belong to one sheet, and do so in the next cell too, two faces of
//! the mesh would share both of their ends with two others. There the arcs are *flipped*, to cut off
//! the open corners, which splits each of the two sheets. See Nielson, "Dual Marching Cubes", 2004.
//!
//! Corner `(x, y, z)` is bit `x | y << 1 | z << 2` of a cell's pattern. An edge's number is
//! `4 * axis + u + 2 * v`, where `u` and `v` are its place on the next axis and the one after.

use std::sync::LazyLock;

use glam::IVec3;

use crate::space::Direction;

/// The sheets of one pattern.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Sheets {
    /// For each sheet, a bit for each of its edges; then zeros.
    pub(super) edges: [u16; 4],
    /// For each edge that is crossed, its sheet.
    pub(super) of_edge: [u8; 12],
    /// The face that one sheet crosses twice. No pattern has more than one.
    pub(super) doubled: Option<Direction>,
}

/// For each pattern: its sheets, and its sheets with the doubled face flipped.
pub(super) static SHEETS: LazyLock<[[Sheets; 2]; 256]> = LazyLock::new(|| {
    std::array::from_fn(|pattern| {
        let plain = Sheets::new(pattern, None);
        [plain, Sheets::new(pattern, plain.doubled)]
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

impl Sheets {
    fn new(pattern: usize, flipped: Option<Direction>) -> Self {
        let mut loops = Vec::<u16>::new();
        for arc in Direction::ALL.into_iter().flat_map(|face| arcs(pattern, face, flipped)) {
            let joined = loops.extract_if(.., |other| *other & arc != 0).fold(arc, |a, b| a | b);
            loops.push(joined);
        }
        let mut sheets = Self::default();
        sheets.edges[..loops.len()].copy_from_slice(&loops);
        let sheet_of = |edges: u16| loops.iter().position(|other| other & edges != 0);
        sheets.of_edge = std::array::from_fn(|edge| sheet_of(1 << edge).unwrap_or(0) as u8);
        sheets.doubled = Direction::ALL.into_iter().find(
            |&face| matches!(arcs(pattern, face, flipped)[..], [a, b] if sheet_of(a) == sheet_of(b)),
        );
        sheets
    }
}

/// The arcs on one face, each as the bits of the two edges that it joins.
fn arcs(pattern: usize, face: Direction, flipped: Option<Direction>) -> Vec<u16> {
    let axis = face.axis().index();
    let [u, v] = [1, 2].map(|step| 1 << ((axis + step) % 3));
    let corners = [0, u, u | v, v].map(|corner| corner | usize::from(face.is_forward()) << axis);
    let is_ground = |number: usize| pattern >> corners[number % 4] & 1 == 1;
    let side = |number: usize| edge_between(corners[number % 4], corners[(number + 1) % 4]);
    let crossed: Vec<_> = (0..4).filter(|&side| is_ground(side) != is_ground(side + 1)).collect();
    match crossed[..] {
        [] => Vec::new(),
        [a, b] => vec![side(a) | side(b)],
        _ => (0..4)
            .filter(|&corner| is_ground(corner) != (flipped == Some(face)))
            .map(|corner| side(corner) | side(corner + 3))
            .collect(),
    }
}

/// The bit of the edge between two corners.
fn edge_between(a: usize, b: usize) -> u16 {
    let axis = (a ^ b).trailing_zeros() as usize;
    let [u, v] = [1, 2].map(|step| a >> ((axis + step) % 3) & 1);
    1 << (4 * axis + u + 2 * v)
}
