//! A mesh while it is simplified.

use std::ops::Add;

use budwood_octree::Plane;
use budwood_octree::internal::Quadric;
use glam::DVec3;
use hashbrown::HashMap;
use smallvec::SmallVec;

use super::full::Full;
use super::witnesses::Witnesses;
use crate::fans::{Fans, starting_at};
use crate::mesh::Mesh;
use crate::triangle::facing;

/// Stands in for a triangle that has gone, until the next sweep.
pub(super) const GONE: [u32; 3] = [u32::MAX; 3];

/// All that is kept of the piece of the full surface that a vertex stands for, from that vertex.
#[derive(Clone, Copy, Default)]
pub(super) struct Sum {
    pub(super) quadric: Quadric,
    pub(super) area: f64,
    /// The centre of the area, times the area.
    pub(super) moment: DVec3,
}

impl Sum {
    pub(super) fn moved(self, offset: DVec3) -> Self {
        Self {
            quadric: self.quadric.moved(offset),
            moment: self.moment + offset * self.area,
            ..self
        }
    }
}

impl Add for Sum {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        let quadric = self.quadric + other.quadric;
        Self { quadric, area: self.area + other.area, moment: self.moment + other.moment }
    }
}

pub(super) struct State<'a> {
    pub(super) mesh: Mesh,
    /// As of the last sweep. A merge outdates only those of its own vertices.
    fans: Fans,
    /// For the vertices that stand for several.
    pub(super) sums: HashMap<u32, Sum>,
    pub(super) full: Full<'a>,
    pub(super) witnesses: Option<Witnesses>,
}

impl<'a> State<'a> {
    pub(super) fn new(mesh: &'a Mesh, is_bounded: bool) -> Self {
        let fans = Fans::new(mesh.positions.len(), &mesh.triangles);
        let full = Full { mesh, fans: fans.clone() };
        let witnesses = is_bounded.then(|| Witnesses::new(&full));
        Self { mesh: mesh.clone(), fans, sums: HashMap::new(), full, witnesses }
    }

    /// The triangles that a vertex had at the last sweep.
    pub(super) fn around(&self, vertex: u32) -> &[u32] {
        self.fans.around(vertex)
    }

    /// Those that it still has, each turned to start at it.
    pub(super) fn triangles(&self, vertex: u32) -> impl Iterator<Item = (u32, [u32; 3])> {
        let all = self
            .around(vertex)
            .iter()
            .map(|&number| (number, self.mesh.triangles[number as usize]));
        all.filter(|&(_, corners)| corners != GONE)
            .map(move |(number, corners)| (number, starting_at(corners, vertex)))
    }

    /// Whether triangles surround a vertex, which is not so on the rim of an open mesh.
    pub(super) fn is_inner(&self, vertex: u32) -> bool {
        let rim: SmallVec<[_; 12]> = self.triangles(vertex).map(|(_, corners)| corners).collect();
        !rim.is_empty() && rim.iter().all(|a| rim.iter().any(|b| a[2] == b[1]))
    }

    /// Whether materials meet at a vertex.
    pub(super) fn is_on_a_border(&self, vertex: u32) -> bool {
        let mut materials =
            self.triangles(vertex).map(|(number, _)| self.mesh.materials[number as usize]);
        materials.next().is_some_and(|first| materials.any(|other| other != first))
    }

    pub(super) fn sum(&self, vertex: u32) -> Sum {
        self.sums.get(&vertex).copied().unwrap_or_else(|| {
            self.full
                .around(vertex)
                .map(|triangle| facing(self.full.mesh.corners_of(triangle)))
                .fold(Sum::default(), |sum, facing| {
                    let area = facing.length();
                    let plane = Plane {
                        point: DVec3::ZERO,
                        normal: facing.normalize_or_zero() * area.sqrt(),
                    };
                    sum + Sum { quadric: plane.into(), area, moment: DVec3::ZERO }
                })
        })
    }

    /// Drops the triangles that have gone, and brings the fans up to date.
    pub(super) fn sweep(&mut self) {
        let is_kept: Vec<bool> =
            self.mesh.triangles.iter().map(|&corners| corners != GONE).collect();
        retain(&mut self.mesh.triangles, &is_kept);
        retain(&mut self.mesh.materials, &is_kept);
        if let Some(witnesses) = &mut self.witnesses {
            retain(&mut witnesses.firsts, &is_kept);
        }
        self.fans = Fans::new(self.mesh.positions.len(), &self.mesh.triangles);
    }

    pub(super) fn finish(mut self) -> Mesh {
        self.mesh.compact();
        self.mesh
    }
}

fn retain<T>(items: &mut Vec<T>, is_kept: &[bool]) {
    let mut is_kept = is_kept.iter();
    items.retain(|_| is_kept.next() == Some(&true));
}
