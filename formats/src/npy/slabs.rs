//! Cutting a C-ordered array into boxes that suit both the file and the tree.
//!
//! The file wants long runs, so a slab takes whole rows, then whole planes, as far as they fit.
//! The tree wants each chunk written once, so every cut falls between chunks.

use budwood_octree::CHUNK_SIDE;
use glam::I64Vec3;

/// A box of an array's elements.
#[derive(Clone, Copy, Debug)]
pub(super) struct Slab {
    /// The index of its first element.
    pub(super) start: I64Vec3,
    pub(super) size: I64Vec3,
    /// The size of the whole array.
    shape: I64Vec3,
}

/// Covers an array whose first element is the voxel `origin` with slabs of at most `budget`
/// elements. The budget must hold a chunk.
pub(super) fn slabs(origin: I64Vec3, shape: I64Vec3, budget: i64) -> impl Iterator<Item = Slab> {
    let mut step = shape.clamp(I64Vec3::ONE, I64Vec3::splat(CHUNK_SIDE));
    for axis in [2, 1, 0] {
        let room = budget / (step.element_product() / step[axis]);
        step[axis] =
            if shape[axis] <= room { shape[axis].max(1) } else { room - room % CHUNK_SIDE };
    }

    let empty = shape.min_element() == 0;
    let spans = move |axis: usize| {
        let end = if empty { 0 } else { shape[axis] };
        let step = step[axis];
        let lead = if step >= end { 0 } else { origin[axis].rem_euclid(CHUNK_SIDE) };
        (-lead..end).step_by(step as usize).map(move |from| (from.max(0), (from + step).min(end)))
    };
    let columns = spans(0).flat_map(move |x| spans(1).map(move |y| (x, y)));
    columns.flat_map(move |(x, y)| {
        spans(2).map(move |z| {
            let start = I64Vec3::new(x.0, y.0, z.0);
            Slab { start, size: I64Vec3::new(x.1, y.1, z.1) - start, shape }
        })
    })
}

impl Slab {
    /// All of an array.
    pub(super) fn whole(shape: I64Vec3) -> Self {
        Self { start: I64Vec3::ZERO, size: shape, shape }
    }

    pub(super) fn len(&self) -> usize {
        self.size.element_product() as usize
    }

    /// The array's index of the slab's `nth` element.
    pub(super) fn position(&self, nth: usize) -> I64Vec3 {
        let nth = nth as i64;
        let size = self.size;
        self.start + I64Vec3::new(nth / size.z / size.y, nth / size.z % size.y, nth % size.z)
    }

    /// How many of the slab's elements at a time are neighbours in the file.
    pub(super) fn run_len(&self) -> usize {
        match <[bool; 3]>::from(self.size.cmpeq(self.shape)) {
            [_, true, true] => self.len(),
            [_, false, true] => (self.size.y * self.size.z) as usize,
            [_, _, false] => self.size.z as usize,
        }
    }

    /// Where each run starts, in elements from the start of the array.
    pub(super) fn runs(&self) -> impl Iterator<Item = u64> {
        (0..self.len()).step_by(self.run_len()).map(|nth| {
            let at = self.position(nth);
            ((at.x * self.shape.y + at.y) * self.shape.z + at.z) as u64
        })
    }

    /// Copies the slab's elements, `[a][b][c]`, into `out` as `[c][b][a]`.
    pub(super) fn transpose<T: Copy + Default>(&self, elements: &[T], out: &mut Vec<T>) {
        let [planes, rows, columns] = self.size.as_usizevec3().to_array();
        out.resize(elements.len(), T::default());
        // One value of the middle index at a time, so that the lines in use stay in cache.
        for b in 0..rows {
            for c in 0..columns {
                let line = &mut out[(c * rows + b) * planes..][..planes];
                for (a, element) in line.iter_mut().enumerate() {
                    *element = elements[(a * rows + b) * columns + c];
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn slabs_hold_each_element_once_and_cut_between_chunks() {
        let origin = I64Vec3::new(-70, 5, 1 << 40 | 63);
        let shapes = [[130, 70, 200], [1, 1, 600_000], [600_000, 1, 1], [3, 900, 150], [9, 0, 9]];
        for shape in shapes.map(I64Vec3::from) {
            for budget in [1 << 18, 900_000, 1 << 24] {
                let mut times_held = vec![0; shape.element_product() as usize];
                for slab in slabs(origin, shape, budget) {
                    assert!((1..=budget as usize).contains(&slab.len()), "{slab:?}");
                    let aligned = ((origin + slab.start) % CHUNK_SIDE).cmpeq(I64Vec3::ZERO);
                    assert!((aligned | slab.start.cmpeq(I64Vec3::ZERO)).all(), "{slab:?}");
                    for start in slab.runs() {
                        let run = &mut times_held[start as usize..][..slab.run_len()];
                        run.iter_mut().for_each(|times| *times += 1);
                    }
                }
                assert!(times_held.iter().all(|&times| times == 1), "{shape} in {budget}");
            }
        }
    }
}
