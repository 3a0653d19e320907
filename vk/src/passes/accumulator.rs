//! Progressive rendering: counts the samples that frames have accumulated in the *film*, which is
//! the buffer of each pixel's running mean.

use std::{ops::Range, sync::Arc};

use budwood_shaders::layout::Window;
use budwood_world::{
    Light, Scene,
    render::{Camera, Options},
};

use super::features::Features;
use crate::tree::{ArrayId, Plan};

/// All that a picture depends on. Equal voxels get the same entries, so the windows stand for them.
#[derive(PartialEq)]
pub(super) struct AccumulatorKey {
    camera: Camera,
    options: Options,
    features: Features,
    windows: Vec<Window>,
    array: ArrayId,
    /// The revisions of the palette and the figures. Block light follows from all that.
    revisions: [u64; 2],
    lights: Vec<Light>,
    /// The address of the list of lamps, some of which may be out of sight.
    lamps: Option<usize>,
    openness: f32,
}

impl AccumulatorKey {
    pub(super) fn new(
        scene: &Scene,
        camera: &Camera,
        options: &Options,
        plan: &Plan,
        features: Features,
    ) -> Self {
        let mut options = options.clone();
        options.samples = 1;
        let revisions = [scene.palette.revision(), scene.figures.revision()];
        let windows = plan.windows.windows.clone();
        Self {
            camera: *camera,
            options,
            features,
            windows,
            array: plan.array,
            revisions,
            lights: scene.lights.clone(),
            lamps: plan.lamps.as_ref().map(|it| Arc::as_ptr(it).addr()),
            openness: plan.openness,
        }
    }
}

pub(super) struct Accumulator {
    key: AccumulatorKey,
    pub(super) progress: RowProgress,
}

impl Accumulator {
    pub(super) fn is_for(&self, key: &AccumulatorKey) -> bool {
        self.key == *key
    }

    /// The accumulator for `key`: the last one if that had the same, or else one with no samples.
    pub(super) fn after(last: Option<Self>, key: AccumulatorKey) -> Self {
        let size = key.options.size;
        let progress = match last.filter(|last| last.key.options.size == size) {
            Some(last) if last.key == key => last.progress,
            // Going back to the top would starve the lower rows while the scene keeps changing.
            Some(last) => last.progress.restarted(),
            None => RowProgress { height: size.y, ..RowProgress::default() },
        };
        Self { key, progress }
    }
}

/// A *pass* adds a sample to every row. It goes down from any row, and round from the top.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct RowProgress {
    /// The film's height, in rows.
    height: u32,
    /// The passes that are finished.
    pub(super) samples: u32,
    /// The row to go on from.
    next: u32,
    /// The number of rows that this pass has done.
    done: u32,
    /// Whether every row holds some picture, if only an old one.
    pub(super) is_covered: bool,
}

impl RowProgress {
    /// For a film whose colours have been overwritten.
    pub(super) fn uncovered(self) -> Self {
        Self { height: self.height, ..Self::default() }
    }

    /// The rows from the top that hold some picture.
    pub(super) fn filled_rows(self) -> u32 {
        if self.is_covered { self.height } else { self.next }
    }

    fn restarted(self) -> Self {
        Self { samples: 0, done: 0, ..self }
    }

    /// Takes up to `most` more rows of this pass, as one or two ranges.
    pub(super) fn advance(&mut self, most: u32) -> Vec<Range<u32>> {
        let mut left = most.min(self.height - self.done);
        let mut ranges = Vec::new();
        if left == self.height {
            self.next = 0;
        }
        while left > 0 {
            let rows = self.next..(self.next + left).min(self.height);
            self.done += rows.len() as u32;
            self.is_covered |= rows.end == self.height;
            self.next = rows.end % self.height;
            // What is left of a budget after the last rows would not end on a whole tile.
            left = if self.done + left - rows.len() as u32 == self.height {
                self.height - self.done
            } else {
                0
            };
            ranges.push(rows);
        }
        if self.done == self.height {
            self.samples += 1;
            self.done = 0;
        }
        ranges
    }
}

#[cfg(test)]
mod tests {
    use budwood_shaders::layout::TILE_SIDE;
    use rand::{Rng, SeedableRng, rngs::SmallRng};

    use super::*;

    #[test]
    fn each_pass_takes_every_row_once_from_whole_tiles_whatever_the_budgets() {
        let mut random = SmallRng::seed_from_u64(1);
        for height in [1, 8, 45, 64, 181] {
            let mut progress = RowProgress { height, ..RowProgress::default() };
            let mut samples = vec![0; height as usize];
            for _ in 0..500 {
                if random.random_ratio(1, 9) {
                    progress = progress.restarted();
                    samples.fill(0);
                }
                let most = TILE_SIDE * random.random_range(1..30);
                let pass = progress.samples;
                let ranges = progress.advance(most);
                assert!(ranges.iter().all(|rows| rows.start % TILE_SIDE == 0), "{ranges:?}");
                assert!((1..=most as usize).contains(&ranges.iter().map(Range::len).sum()));
                for row in ranges.into_iter().flatten() {
                    assert_eq!(samples[row as usize], pass);
                    samples[row as usize] += 1;
                }
                assert_eq!(samples.iter().min(), Some(&progress.samples));
            }
        }
    }
}
