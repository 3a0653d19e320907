//! Keeps count of the samples that frames have added to one picture.

use std::ops::Range;

use budwood_shaders::layout::Window;
use budwood_world::{
    Scene,
    render::{Camera, Options},
};

use super::features::Features;
use crate::tree::Plan;

/// All that a picture depends on. Equal voxels get the same entries, so the windows stand for them.
#[derive(PartialEq)]
pub(super) struct Subject {
    camera: Camera,
    options: Options,
    features: Features,
    windows: Vec<Window>,
    /// Of the tree's entries, the palette and the figures. Block light follows from those.
    revisions: [u64; 3],
}

impl Subject {
    pub(super) fn new(
        scene: &Scene,
        camera: &Camera,
        options: &Options,
        plan: &Plan,
        features: Features,
    ) -> Self {
        let mut options = options.clone();
        options.samples = 1;
        let revisions = [plan.generation, scene.palette.revision(), scene.figures.revision()];
        Self { camera: *camera, options, features, windows: plan.windows.clone(), revisions }
    }
}

pub(super) struct Film {
    subject: Subject,
    pub(super) progress: Progress,
}

impl Film {
    /// The film for `subject`: the last one if that had the same, or else one with no samples.
    pub(super) fn after(last: Option<Self>, subject: Subject) -> Self {
        let size = subject.options.size;
        let progress = match last.filter(|last| last.subject.options.size == size) {
            Some(last) if last.subject == subject => last.progress,
            // Going back to the top would starve the lower rows while the scene keeps changing.
            Some(last) => last.progress.restarted(),
            None => Progress { height: size.y, ..Progress::default() },
        };
        Self { subject, progress }
    }
}

/// A *pass* adds a sample to every row. It goes down from any row, and round from the top.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Progress {
    height: u32,
    /// The passes that are finished.
    pub(super) samples: u32,
    /// The row to go on from, and how many this pass has done.
    next: u32,
    done: u32,
    /// Whether every row holds some picture, if only an old one.
    pub(super) is_covered: bool,
}

impl Progress {
    fn restarted(self) -> Self {
        Self { samples: 0, done: 0, ..self }
    }

    /// Takes up to `most` more rows of this pass, as one or two ranges.
    pub(super) fn advance(&mut self, most: u32) -> Vec<Range<u32>> {
        let (mut left, mut ranges) = (most.min(self.height - self.done), Vec::new());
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
            (self.samples, self.done) = (self.samples + 1, 0);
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
            let mut progress = Progress { height, ..Progress::default() };
            let mut samples = vec![0; height as usize];
            for _ in 0..500 {
                if random.random_ratio(1, 9) {
                    progress = progress.restarted();
                    samples.fill(0);
                }
                let (most, pass) = (TILE_SIDE * random.random_range(1..30), progress.samples);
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
