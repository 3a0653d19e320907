//! Indexed triangles.

use budwood_octree::MaterialId;
use glam::{DVec3, I64Vec3};
use hashbrown::HashMap;

use crate::error::{Error, Result};
use crate::triangle::{area, area_normal};

/// Triangles that share their vertices, wound anticlockwise as seen from outside.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Mesh {
    /// The point that positions count from, so that they are as exact at 2^60 as anywhere.
    pub origin: I64Vec3,
    /// The vertices, from `origin`.
    pub positions: Vec<DVec3>,
    /// Three numbers in `positions` for each triangle. Methods panic if one is out of range.
    pub triangles: Vec<[u32; 3]>,
    /// One for each triangle, or none at all.
    pub materials: Vec<MaterialId>,
}

impl Mesh {
    /// A mesh with no materials, whose positions count from zero.
    ///
    /// Fails if a position is not finite, or a triangle names a vertex that is not there.
    pub fn new(positions: Vec<DVec3>, triangles: Vec<[u32; 3]>) -> Result<Self> {
        let mesh = Self { positions, triangles, ..Self::default() };
        mesh.validate()?;
        Ok(mesh)
    }

    /// The volume inside, if the mesh is closed. It is negative if the mesh is wound inwards.
    pub fn volume(&self) -> f64 {
        // Measuring from a vertex keeps the terms small, wherever the mesh lies.
        let apex = self.positions.first().copied().unwrap_or_default();
        let six_times = |corners: [DVec3; 3]| (corners[0] - apex).dot(area_normal(corners));
        self.corners().map(six_times).fold(0.0, |sum, term| sum + term) / 6.0
    }

    /// The area of all the triangles.
    pub fn area(&self) -> f64 {
        self.corners().map(area).fold(0.0, |sum, term| sum + term)
    }

    /// The positions of each triangle's corners.
    pub fn corners(&self) -> impl ExactSizeIterator<Item = [DVec3; 3]> + '_ {
        self.triangles.iter().map(|&triangle| self.corners_of(triangle))
    }

    /// The same surface with one vertex for each distinct position, as a file with no indices needs
    /// before it can be measured. Triangles that lose a corner by that are dropped.
    #[must_use]
    pub fn welded(&self) -> Self {
        let mut welded = Self { origin: self.origin, ..Self::default() };
        let mut numbers = HashMap::new();
        for (number, [a, b, c]) in self.corners().enumerate() {
            if a == b || b == c || c == a {
                continue;
            }
            welded.triangles.push([a, b, c].map(|position| {
                // Adding zero turns -0 into 0.
                *numbers.entry((position + 0.0).to_array().map(f64::to_bits)).or_insert_with(|| {
                    welded.positions.push(position);
                    welded.positions.len() as u32 - 1
                })
            }));
            welded.materials.extend(self.materials.get(number));
        }
        welded
    }

    #[inline]
    pub(crate) fn corners_of(&self, [a, b, c]: [u32; 3]) -> [DVec3; 3] {
        [self.positions[a as usize], self.positions[b as usize], self.positions[c as usize]]
    }

    /// Adds another mesh with the same origin.
    pub(crate) fn append(&mut self, other: Self) {
        let first = self.positions.len() as u32;
        self.triangles.extend(other.triangles.iter().map(|old| old.map(|vertex| first + vertex)));
        self.positions.extend(other.positions);
        self.materials.extend(other.materials);
    }

    /// Drops the vertices that no triangle uses, and gives the new number of each that stays.
    pub(crate) fn compact(&mut self) -> Vec<Option<u32>> {
        let mut numbers = vec![None; self.positions.len()];
        let old = std::mem::take(&mut self.positions);
        for vertex in self.triangles.as_flattened_mut() {
            *vertex = *numbers[*vertex as usize].get_or_insert_with(|| {
                self.positions.push(old[*vertex as usize]);
                self.positions.len() as u32 - 1
            });
        }
        numbers
    }

    pub(crate) fn validate(&self) -> Result<()> {
        if let Some(vertex) = self.positions.iter().position(|position| !position.is_finite()) {
            return Err(Error::InvalidPosition { vertex, position: self.positions[vertex] });
        }
        let vertices = self.positions.len();
        for (triangle, corners) in self.triangles.iter().enumerate() {
            if let Some(&vertex) = corners.iter().find(|&&vertex| vertex as usize >= vertices) {
                return Err(Error::InvalidIndex { triangle, vertex, vertices });
            }
        }
        Ok(())
    }
}
