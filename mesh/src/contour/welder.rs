//! Joining the pieces of a surface at the vertices that they share.

use glam::I64Vec3;
use hashbrown::HashMap;

use super::piece::Piece;
use super::polygons::{Polygons, SharpVertex};
use super::rules::VertexKey;
use crate::error::{Error, Result};

/// The most faces that a mesh may have.
pub(crate) const MAX_FACES: usize = 1 << 26;

#[derive(Default)]
pub(super) struct Welder {
    pub(super) whole: Polygons,
    /// The vertices that a later piece may have too.
    pub(super) shared: HashMap<VertexKey, u32>,
    /// Room for the new numbers of one piece's vertices.
    numbers: Vec<u32>,
}

impl Welder {
    pub(super) fn new(origin: I64Vec3) -> Self {
        let mut welder = Self::default();
        welder.whole.mesh.origin = origin;
        welder
    }

    /// Makes room for `times` as much as it has. Growing later would hold up the other threads.
    pub(super) fn reserve_for(&mut self, times: f64) {
        let Self { whole: Polygons { mesh, quads, .. }, shared, .. } = self;
        let more =
            |count: usize| ((count as f64 * 1.25 * (times - 1.0)) as usize).min(MAX_FACES / 8);
        shared.reserve(more(shared.len()));
        quads.reserve(more(quads.len()));
        mesh.positions.reserve(more(mesh.positions.len()));
        mesh.triangles.reserve(more(mesh.triangles.len()));
        mesh.materials.reserve(more(mesh.materials.len()));
    }

    pub(super) fn add(&mut self, piece: &Piece) -> Result<()> {
        let part = &piece.polygons;
        self.whole.faces += part.faces;
        self.whole.block_faces += part.block_faces;
        self.whole.is_rough |= part.is_rough;
        if self.whole.faces > MAX_FACES {
            return Err(Error::TooLarge);
        }
        self.add_vertices(piece);
        let Self { whole, numbers, .. } = self;
        let new = |old: u32| numbers[old as usize];
        let triangles = part.mesh.triangles.iter().map(|&[a, b, c]| [new(a), new(b), new(c)]);
        if piece.has_merges {
            for ([a, b, c], &material) in triangles.zip(&part.mesh.materials) {
                if a != b && b != c && c != a {
                    whole.mesh.triangles.push([a, b, c]);
                    whole.mesh.materials.push(material);
                }
            }
        } else {
            whole.mesh.triangles.extend(triangles);
            whole.mesh.materials.extend_from_slice(&part.mesh.materials);
            whole.planes.extend_from_slice(&part.planes);
        }
        let quads = part.quads.iter();
        whole.quads.extend(
            quads.map(|&([a, b, c, d], material)| ([new(a), new(b), new(c), new(d)], material)),
        );
        whole.crowded.extend(part.crowded.iter().map(|&old| new(old)));
        whole
            .sharp
            .extend(part.sharp.iter().map(|&it| SharpVertex { number: new(it.number), ..it }));
        Ok(())
    }

    fn add_vertices(&mut self, Piece { polygons: part, shared: on_walls, .. }: &Piece) {
        let Self { whole, shared, numbers } = self;
        numbers.clear();
        // The vertices are new, in runs between those that another patch has added.
        let add_up_to = |end: usize, whole: &mut Polygons, numbers: &mut Vec<u32>| {
            let run = numbers.len()..end;
            let next = whole.mesh.positions.len() as u32;
            numbers.extend(next..next + run.len() as u32);
            whole.cells.extend_from_slice(part.cells.get(run.clone()).unwrap_or_default());
            whole.slots.extend_from_slice(part.slots.get(run.clone()).unwrap_or_default());
            whole.mesh.positions.extend_from_slice(&part.mesh.positions[run]);
        };
        for &(old, key) in on_walls {
            let next = (whole.mesh.positions.len() + old - numbers.len()) as u32;
            let number = *shared.entry(key).or_insert(next);
            if number != next {
                add_up_to(old, whole, numbers);
                numbers.push(number);
            }
        }
        add_up_to(part.mesh.positions.len(), whole, numbers);
    }
}
