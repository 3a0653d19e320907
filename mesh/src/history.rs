//! The steps of a simplification, so that those which made triangles clash can be taken back.

use crate::intersections::{REMOVED, clashes};
use crate::mesh::Mesh;

const NO_STEP: u32 = u32::MAX;

/// A triangle as a step found it.
struct Change {
    triangle: u32,
    corners: [u32; 3],
    /// The step that had made it so.
    previous: u32,
}

pub(crate) struct History {
    /// The last step that has changed each triangle.
    latest: Vec<u32>,
    /// Where each step's changes start, and then where the last one's end.
    starts: Vec<usize>,
    changes: Vec<Change>,
}

impl History {
    pub(crate) fn new(triangles: usize) -> Self {
        Self { latest: vec![NO_STEP; triangles], starts: vec![0], changes: Vec::new() }
    }

    /// Notes a step, with the number and the old corners of each triangle that it is about to change.
    #[inline]
    pub(crate) fn record(&mut self, triangles: impl Iterator<Item = (u32, [u32; 3])>) {
        let step = self.starts.len() as u32 - 1;
        for (triangle, corners) in triangles {
            let previous = std::mem::replace(&mut self.latest[triangle as usize], step);
            self.changes.push(Change { triangle, corners, previous });
        }
        self.starts.push(self.changes.len());
    }

    pub(crate) fn has_changed(&self, triangle: usize) -> bool {
        self.latest[triangle] != NO_STEP
    }

    /// Takes back steps until no triangle that one has changed clashes with any other. `restore` is told
    /// the number of each such step. Gives the clashes that are left among the triangles that `is_suspect`.
    pub(crate) fn untangle(
        &mut self,
        mesh: &mut Mesh,
        is_suspect: impl Fn(&Mesh, usize) -> bool,
        mut restore: impl FnMut(&mut Mesh, usize),
    ) -> Vec<[u32; 2]> {
        let is_there = |mesh: &Mesh, it: u32| mesh.triangles[it as usize][0] != REMOVED[0];
        let is_wanted = |&it: &u32| {
            is_there(mesh, it) && (self.has_changed(it as usize) || is_suspect(mesh, it as usize))
        };
        let mut suspects = Vec::from_iter((0..mesh.triangles.len() as u32).filter(is_wanted));
        let mut left = Vec::new();
        while !suspects.is_empty() {
            let mut steps = Vec::new();
            for pair in clashes(mesh, &suspects) {
                match pair
                    .iter()
                    .map(|&it| self.latest[it as usize])
                    .filter(|&it| it != NO_STEP)
                    .max()
                {
                    Some(step) => steps.push((step, pair)),
                    None => left.push(pair),
                }
            }
            suspects.clear();
            for (step, pair) in steps {
                // Taking back another step may have taken this one with it.
                if pair.iter().any(|&it| self.latest[it as usize] == step) {
                    self.undo(step, mesh, &mut suspects, &mut restore);
                }
            }
            suspects.sort_unstable();
            suspects.dedup();
        }
        left
    }

    /// Takes back a step, after all the later ones that build on it. Adds their triangles to `restored`.
    fn undo(
        &mut self,
        step: u32,
        mesh: &mut Mesh,
        restored: &mut Vec<u32>,
        restore: &mut impl FnMut(&mut Mesh, usize),
    ) {
        let mut pending = vec![step];
        while let Some(&step) = pending.last() {
            let changes = &self.changes[self.starts[step as usize]..self.starts[step as usize + 1]];
            if let Some(later) =
                changes.iter().map(|it| self.latest[it.triangle as usize]).find(|&it| it != step)
            {
                pending.push(later);
                continue;
            }
            for &Change { triangle, corners, previous } in changes {
                mesh.triangles[triangle as usize] = corners;
                self.latest[triangle as usize] = previous;
                restored.push(triangle);
            }
            restore(mesh, step as usize);
            pending.pop();
        }
    }
}
