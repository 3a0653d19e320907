//! The surface of one or two shapes in a cell, and what it covers of the cell's sides.

use glam::{DVec2, DVec3, IVec3, Vec3};

use super::piece::{ConvexPiece, HalfSpace};
use super::shape::BlockShape;
use super::side::Side;
use super::stance::Stance;

/// Every corner is a multiple of a sixteenth, so rounding to this makes them exact.
const GRID: f64 = 64.0;

/// The solid in a cell. Points run from 0 to 1.
#[derive(Clone, Debug, PartialEq)]
pub struct Geometry {
    /// The convex pieces whose union it is.
    pub pieces: Vec<ConvexPiece>,
    /// Its surface, with nothing twice and nothing that a piece hides.
    pub polygons: Vec<Polygon>,
    /// What it covers of each side.
    pub covers: [Cover; 6],
}

/// A flat, convex part of a surface.
#[derive(Clone, Debug, PartialEq)]
pub struct Polygon {
    /// The corners, anticlockwise as seen from outside.
    pub corners: Vec<Vec3>,
    /// The outward unit normal.
    pub normal: Vec3,
    /// The side whose tile it wears.
    pub side: Side,
    /// Which of the cell's blocks it belongs to.
    pub part: u8,
    /// If it lies on that side of the cell: what a neighbour must cover to hide it.
    pub footprint: Option<Cover>,
}

/// A part of a cell's side, as a bit for each quarter that the diagonals cut of each of 8 x 8 squares.
/// Opposite sides number them alike.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Cover([u64; 4]);

impl Cover {
    /// The whole side.
    pub const ALL: Self = Self([u64::MAX; 4]);

    /// Whether it has all of `other`.
    pub fn includes(self, other: Self) -> bool {
        self.0.into_iter().zip(other.0).all(|(own, other)| other & !own == 0)
    }

    fn of(pieces: &[ConvexPiece], side: Side) -> Self {
        let quarters = [[0.5, 0.25], [0.5, 0.75], [0.25, 0.5], [0.75, 0.5]].map(DVec2::from);
        let is_covered = |quarter: DVec2, square: u32| {
            let place = (DVec2::new(f64::from(square % 8), f64::from(square / 8)) + quarter) / 8.0;
            let mut point = DVec3::splat(f64::from(side as u8 & 1));
            (point[(side.axis() + 1) % 3], point[(side.axis() + 2) % 3]) = place.into();
            pieces.iter().any(|piece| piece.contains(point))
        };
        Self(quarters.map(|quarter| {
            (0..64).fold(0, |bits, square| bits | u64::from(is_covered(quarter, square)) << square)
        }))
    }
}

/// Where a ray meets a [`Geometry`].
#[derive(Clone, Copy, Debug)]
pub(crate) struct RayEntry {
    pub(crate) distance: f64,
    /// The outward normal and the side whose tile is there, unless the ray starts inside.
    pub(crate) face: Option<(IVec3, Side)>,
}

impl Geometry {
    /// That of one or two shapes together.
    pub fn of(shapes: impl IntoIterator<Item = (BlockShape, Stance)>) -> Self {
        let placed = |(part, (shape, stance)): (u8, (BlockShape, _))| {
            shape.pieces().into_iter().map(move |piece| piece.placed(stance, part))
        };
        let pieces: Vec<_> = (0..).zip(shapes).flat_map(placed).collect();
        let polygons = (0..pieces.len()).flat_map(|place| surface(&pieces, place)).collect();
        Self { covers: Side::ALL.map(|side| Cover::of(&pieces, side)), pieces, polygons }
    }

    /// Whether it covers all six sides.
    pub fn is_closed(&self) -> bool {
        self.covers == [Cover::ALL; 6]
    }

    pub(crate) fn contains(&self, point: DVec3) -> bool {
        self.pieces.iter().any(|piece| piece.contains(point))
    }

    /// The block that a point of the surface belongs to.
    pub(crate) fn part_at(&self, point: DVec3) -> u8 {
        let depth =
            |piece: &ConvexPiece| piece.planes().map(|(it, _)| it.depth(point)).fold(0.0, f64::min);
        self.pieces.iter().find(|piece| depth(piece) > -1e-6).map_or(0, |piece| piece.part)
    }

    pub(crate) fn entry(&self, from: DVec3, way: DVec3) -> Option<RayEntry> {
        let entries = self.pieces.iter().filter_map(|piece| piece.entry(from, way));
        let (distance, face) = entries.min_by(|a, b| a.0.total_cmp(&b.0))?;
        Some(RayEntry { distance, face })
    }
}

/// What the other pieces leave of the faces of the one at `place`.
fn surface(pieces: &[ConvexPiece], place: usize) -> Vec<Polygon> {
    let piece = pieces[place];
    let mut polygons = Vec::new();
    for (plane, side) in piece.planes() {
        let others = piece.planes().filter(|&(other, _)| other != plane);
        let face = others.fold(sheet(plane), |face, (other, _)| clipped(&face, other));
        let mut parts = Vec::from_iter(has_area(&face).then_some(face));
        for (other_place, other) in pieces.iter().enumerate() {
            // Of two faces that lie on each other, the earlier piece's stays.
            let yields = other_place > place && other.planes().any(|(it, _)| it == plane);
            if other_place != place && !yields {
                parts = parts.into_iter().flat_map(|part| outside(part, other)).collect();
            }
        }
        let is_on_wall = plane.normal == side.step() && plane.offset % ConvexPiece::SIDE == 0;
        polygons.extend(parts.into_iter().map(|corners| Polygon {
            corners: corners.iter().map(|corner| corner.as_vec3()).collect(),
            normal: plane.normal.as_vec3().normalize(),
            side,
            part: piece.part,
            footprint: is_on_wall.then(|| Cover::of(&[piece], side)),
        }));
    }
    polygons
}

/// A square in a plane, far larger than the cell.
fn sheet(plane: HalfSpace) -> Vec<DVec3> {
    let normal = plane.normal.as_dvec3();
    let u = normal.cross(DVec3::AXES[normal.abs().min_position()]);
    let v = normal.cross(u);
    let center = normal * plane.depth(DVec3::ZERO) / normal.length_squared();
    [-u - v, u - v, u + v, v - u].map(|corner| center + 4.0 * corner).into()
}

/// The part of a polygon in a half-space (Sutherland and Hodgman, 1974).
fn clipped(polygon: &[DVec3], plane: HalfSpace) -> Vec<DVec3> {
    let mut kept = Vec::new();
    for (&from, &to) in polygon.iter().zip(polygon.iter().cycle().skip(1)) {
        let [before, after] = [from, to].map(|point| plane.depth(point));
        kept.extend((before >= 0.0).then_some(from));
        if before * after < 0.0 {
            kept.push((from.lerp(to, before / (before - after)) * GRID).round() / GRID);
        }
    }
    kept
}

/// The parts of a polygon that are neither in a piece nor on it.
fn outside(polygon: Vec<DVec3>, piece: &ConvexPiece) -> Vec<Vec<DVec3>> {
    let mut inside = polygon.clone();
    let mut parts = Vec::new();
    for (plane, _) in piece.planes() {
        if inside.iter().any(|&corner| plane.depth(corner) < 0.0) {
            parts.extend(Some(clipped(&inside, plane.reversed())).filter(|part| has_area(part)));
            inside = clipped(&inside, plane);
        }
    }
    if has_area(&inside) { parts } else { vec![polygon] }
}

fn has_area(polygon: &[DVec3]) -> bool {
    let spans = |pair: &[DVec3]| (pair[0] - polygon[0]).cross(pair[1] - polygon[0]) != DVec3::ZERO;
    polygon.windows(2).any(spans)
}
