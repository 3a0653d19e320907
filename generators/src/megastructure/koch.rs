//! Koch curves, and the flat shapes that they enclose.
//!
//! Each straight edge is replaced by a motif, and each edge of that by the motif again, until the edges
//! are a few voxels long (H. von Koch, 1904).

use std::f64::consts::PI;

use glam::{DVec2, IVec2};

use budwood_world::Random;
use budwood_world::Stencil;

/// An edge that is shorter than this, in voxels, stays straight.
const MIN_EDGE: f64 = 9.0;
/// The height of an equilateral triangle on a third of an edge.
const THIRD_HIGH: f64 = 0.288_675_134_594_812_9;

/// What an edge is replaced by.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Motif {
    /// Koch's own triangle, outwards.
    Peak,
    /// The same, inwards.
    Cleft,
    /// A square, outwards.
    Merlon,
    /// A square, inwards.
    Socket,
    /// A triangle of any height, either way.
    Fracture,
}

impl Motif {
    /// Its corners, along the edge from 0 to 1, and outwards.
    fn corners(self, random: &mut Random) -> Vec<[f64; 2]> {
        let a = 1.0 / 3.0;
        let b = 2.0 / 3.0;
        let triangle = |height| vec![[a, 0.0], [0.5, height], [b, 0.0]];
        let square = |height| vec![[a, 0.0], [a, height], [b, height], [b, 0.0]];
        match self {
            Self::Peak => triangle(THIRD_HIGH),
            Self::Cleft => triangle(-THIRD_HIGH),
            Self::Merlon => square(0.25),
            Self::Socket => square(-0.25),
            Self::Fracture => triangle(random.within(-THIRD_HIGH..THIRD_HIGH)),
        }
    }
}

/// A way of bending edges.
pub(super) struct Curve {
    motif: Motif,
    /// Scales the motif's height.
    relief: f64,
    random: Random,
}

impl Curve {
    pub(super) fn new(motif: Motif, relief: f64, seed: u64) -> Self {
        Self { motif, relief, random: Random::new(seed) }
    }

    /// A regular polygon with bent edges, which reaches `radius` along the farther axis.
    pub(super) fn island(mut self, sides: u8, radius: i32) -> Stencil {
        let corner = |number: u8| {
            let angle = PI * f64::from(2 * (number % sides) + 1) / f64::from(sides);
            DVec2::new(libm::sin(angle), -libm::cos(angle)) * f64::from(radius)
        };
        let mut points = Vec::new();
        (0..sides).for_each(|side| self.bend(corner(side), corner(side + 1), &mut points));
        let reach = points.iter().fold(0.0, |reach, point| point.abs().max_element().max(reach));
        points.iter_mut().for_each(|point| *point *= f64::from(radius) / reach);
        enclosed(&points, IVec2::splat(radius))
    }

    /// What hangs between a beam of twice `reach`, which is `depth` deep below the origin, and the curve
    /// along its lower edge. It is its own mirror image.
    pub(super) fn keel(mut self, reach: i32, depth: i32) -> Stencil {
        let [start, end] = [-reach, reach].map(|x| IVec2::new(x, -depth).as_dvec2());
        let mut points = vec![start.with_y(0.0)];
        self.bend(start, end, &mut points);
        points.extend([end, end.with_y(0.0)]);
        let rows = crossings(&points, reach);
        Stencil::new([reach; 2], |at| is_inside(&rows, at.with_x(at.x.max(-1 - at.x)), reach))
    }

    /// Adds the points from `from` up to but not including `to`. Outwards is to the right.
    fn bend(&mut self, from: DVec2, to: DVec2, points: &mut Vec<DVec2>) {
        let edge = to - from;
        if edge.length() < MIN_EDGE {
            return points.push(from);
        }
        let outwards = -edge.perp() * self.relief;
        let corners = self.motif.corners(&mut self.random);
        let mut last = from;
        for next in corners.iter().map(|[x, y]| from + edge * *x + outwards * *y).chain([to]) {
            self.bend(last, next, points);
            last = next;
        }
    }
}

fn enclosed(points: &[DVec2], half: IVec2) -> Stencil {
    let rows = crossings(points, half.y);
    Stencil::new(half, |at| is_inside(&rows, at, half.y))
}

/// For each row of voxels from `-half`: where the winding number of a closed outline changes, and
/// what it is from there on.
fn crossings(points: &[DVec2], half: i32) -> Vec<Vec<(i32, i32)>> {
    let mut rows = vec![Vec::new(); 2 * half as usize];
    let first_past = |at: f64| libm::ceil(at - 0.5) as i32;
    for (&from, &to) in points.iter().zip(points.iter().cycle().skip(1)) {
        let low = first_past(from.y.min(to.y));
        let high = first_past(from.y.max(to.y));
        for v in low.max(-half)..high.min(half) {
            let u = from.x + (f64::from(v) + 0.5 - from.y) / (to.y - from.y) * (to.x - from.x);
            rows[(v + half) as usize].push((first_past(u), if to.y < from.y { 1 } else { -1 }));
        }
    }
    for row in &mut rows {
        row.sort_unstable();
        (1..row.len()).for_each(|place| row[place].1 += row[place - 1].1);
    }
    rows
}

#[inline]
fn is_inside(rows: &[Vec<(i32, i32)>], at: IVec2, half: i32) -> bool {
    let row = &rows[(at.y + half) as usize];
    row[..row.partition_point(|&(u, _)| u <= at.x)].last().is_some_and(|&(_, turns)| turns > 0)
}

/// A regular polygon with a Koch curve for each side.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Island(pub(super) u8, pub(super) Motif);
