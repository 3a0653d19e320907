//! Bands: rows of a picture that are drawn together, so that no buffer is large and no dispatch
//! long.

use std::ops::Range;

use budwood_render::backend::jitter;
use budwood_shaders::layout::{Batch, MAX_BATCH_ROWS, TILE_SIDE};
use glam::UVec2;

pub(super) struct Band {
    /// The rows that go into the picture.
    pub(super) kept: Range<u32>,
    /// Those, and the ones that are drawn only as their neighbours.
    drawn: Range<u32>,
    width: u32,
}

impl Band {
    /// Bands of about `rays` pixels that cover `rows` of a picture, from a whole tile. Each has at
    /// least `margin` more rows on either side.
    pub(super) fn split(
        size: UVec2,
        rows: Range<u32>,
        rays: u32,
        margin: u32,
    ) -> impl Iterator<Item = Self> {
        // That leaves room for the margins.
        let step = rows_for(rays, size.x).min(MAX_BATCH_ROWS / 2);
        let end = rows.end;
        rows.step_by(step as usize).map(move |top| {
            let kept = top..(top + step).min(end);
            let first = top.saturating_sub(margin.next_multiple_of(TILE_SIDE));
            Self { drawn: first..(kept.end + margin).min(size.y), kept, width: size.x }
        })
    }

    /// All of a picture, for kernels that need no room for each pixel of a band.
    pub(super) fn whole(size: UVec2) -> Self {
        Self { kept: 0..size.y, drawn: 0..size.y, width: size.x }
    }

    /// One sample of the band, for a film that has its first kept row at `film_row`.
    pub(super) fn batch(&self, sample: u32, film_row: u32) -> Batch {
        Batch {
            first: self.drawn.start,
            count: self.size().y,
            kept: [self.kept.start, self.kept.end].map(|row| row - self.drawn.start),
            jitter: jitter(sample).as_vec2().to_array(),
            film_row,
            sample_index: sample,
            probe_stride: 1,
            // In frames a request starts the film again, so later samples do without.
            probes_ask: u32::from(sample == 0),
            ..Batch::default()
        }
    }

    /// The size of all that is drawn.
    pub(super) fn size(&self) -> UVec2 {
        UVec2::new(self.width, self.drawn.len() as u32)
    }

    pub(super) fn kept_pixels(&self) -> usize {
        self.width as usize * self.kept.len()
    }
}

/// The rows, in whole tiles and at least one, that have about so many pixels.
pub(super) fn rows_for(pixels: u32, width: u32) -> u32 {
    (pixels / width / TILE_SIDE).max(1) * TILE_SIDE
}
