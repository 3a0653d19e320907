//! Indexed triangles.

use budwood_octree::MaterialId;
use glam::{DVec3, I64Vec3};
use hashbrown::HashMap;

use crate::error::{Error, Result};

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
        let six_times = |[a, b, c]: [DVec3; 3]| (a - apex).dot((b - a).cross(c - a));
        self.corners().map(six_times).fold(0.0, |sum, term| sum + term) / 6.0
    }

    /// The area of all the triangles.
    pub fn area(&self) -> f64 {
        self.corners().map(area).fold(0.0, |sum, term| sum + term)
    }

    /// The positions of each triangle's corners.
    pub fn corners(&self) -> impl ExactSizeIterator<Item = [DVec3; 3]> + '_ {
        self.triangles.iter().map(|triangle| triangle.map(|vertex| self.positions[vertex as usize]))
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

pub(crate) fn area([a, b, c]: [DVec3; 3]) -> f64 {
    (b - a).cross(c - a).length() / 2.0
}
