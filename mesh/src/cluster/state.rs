//! A mesh while its vertices are merged.

use std::ops::Add;

use budwood_octree::Plane;
use budwood_octree::backend::Quadric;
use glam::DVec3;
use hashbrown::HashMap;
use smallvec::SmallVec;

use crate::adjacency::{VertexAdjacency, starting_at};
use crate::intersections::REMOVED;
use crate::mesh::Mesh;
use crate::triangle::area_normal;

/// The quadric and the moments of the piece of the full surface that a vertex stands for, measured
/// from that vertex.
#[derive(Clone, Copy, Default)]
pub(super) struct ClusterQuadric {
    pub(super) quadric: Quadric,
    pub(super) area: f64,
    /// The centre of the area, times the area.
    pub(super) moment: DVec3,
}

impl ClusterQuadric {
    pub(super) fn moved(self, offset: DVec3) -> Self {
        Self {
            quadric: self.quadric.moved(offset),
            moment: self.moment + offset * self.area,
            ..self
        }
    }
}

impl Add for ClusterQuadric {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        let quadric = self.quadric + other.quadric;
        Self { quadric, area: self.area + other.area, moment: self.moment + other.moment }
    }
}

pub(super) struct Clustering<'a> {
    pub(super) mesh: Mesh,
    /// The adjacency at the last sweep. A merge outdates only that of its own vertices.
    adjacency: VertexAdjacency,
    /// The summed quadric of each vertex that stands for several.
    pub(super) quadrics: HashMap<u32, ClusterQuadric>,
    /// The full mesh, and its adjacency.
    source: (&'a Mesh, VertexAdjacency),
}

impl<'a> Clustering<'a> {
    pub(super) fn new(mesh: &'a Mesh) -> Self {
        let adjacency = VertexAdjacency::new(mesh.positions.len(), &mesh.triangles);
        Self {
            mesh: mesh.clone(),
            quadrics: HashMap::new(),
            source: (mesh, adjacency.clone()),
            adjacency,
        }
    }

    /// The triangles that a vertex had at the last sweep.
    pub(super) fn around(&self, vertex: u32) -> &[u32] {
        self.adjacency.around(vertex)
    }

    /// The triangles that a vertex still has, each turned to start at it.
    pub(super) fn triangles(&self, vertex: u32) -> impl Iterator<Item = (u32, [u32; 3])> {
        let all = self
            .around(vertex)
            .iter()
            .map(|&number| (number, self.mesh.triangles[number as usize]));
        all.filter(|&(_, corners)| corners != REMOVED)
            .map(move |(number, corners)| (number, starting_at(corners, vertex)))
    }

    /// Whether triangles surround a vertex, which is not so on the rim of an open mesh.
    pub(super) fn is_inner(&self, vertex: u32) -> bool {
        let rim: SmallVec<[_; 12]> = self.triangles(vertex).map(|(_, corners)| corners).collect();
        !rim.is_empty() && rim.iter().all(|a| rim.iter().any(|b| a[2] == b[1]))
    }

    pub(super) fn quadric_of(&self, vertex: u32) -> ClusterQuadric {
        self.quadrics.get(&vertex).copied().unwrap_or_else(|| {
            let (source, adjacency) = &self.source;
            adjacency
                .around(vertex)
                .iter()
                .map(|&number| area_normal(source.corners_of(source.triangles[number as usize])))
                .fold(ClusterQuadric::default(), |sum, area_normal| {
                    let area = area_normal.length();
                    let plane = Plane {
                        point: DVec3::ZERO,
                        normal: area_normal.normalize_or_zero() * area.sqrt(),
                    };
                    sum + ClusterQuadric { quadric: plane.into(), area, moment: DVec3::ZERO }
                })
        })
    }

    /// Drops the triangles that have gone, and brings the adjacency up to date.
    pub(super) fn sweep(&mut self) {
        let is_kept: Vec<bool> =
            self.mesh.triangles.iter().map(|&corners| corners != REMOVED).collect();
        retain(&mut self.mesh.triangles, &is_kept);
        retain(&mut self.mesh.materials, &is_kept);
        self.adjacency = VertexAdjacency::new(self.mesh.positions.len(), &self.mesh.triangles);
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
