//! Bloom, which needs the whole of a picture and so comes after all its bands.

use std::ops::Range;

use budwood_shaders::{
    Binding, Kernel,
    layout::{Batch, SOURCE_COLORS, SOURCE_FILM, SOURCE_HISTORY, TILE_SIDE},
};
use glam::UVec2;

use super::{
    Dispatch, Passes,
    wavefront::{div_ceil, groups_over},
};
use crate::error::Result;

/// A picture of more rows than this has glares of a whole tile, and any other of half that side.
const MAX_FINE_ROWS: u32 = 1080;

impl Passes {
    /// Gathers the glares of some rows of a picture of `size`, from a film that starts at the first of them.
    pub(super) fn glare_of_band(&mut self, size: UVec2, rows: Range<u32>) -> Result<Dispatch> {
        self.glare(batch_for(size, rows, SOURCE_FILM))
    }

    /// Blooms the finished colours of some rows, which start their buffer, once all glares are [blurred](Self::blurs).
    pub(super) fn bloom_of_band(&self, size: UVec2, rows: Range<u32>) -> Dispatch {
        self.bloom(batch_for(size, rows, SOURCE_COLORS))
    }

    /// Makes the colours of a film anew, with bloom. Only its first `filled` rows hold anything.
    pub(super) fn bloom_of_film(&mut self, size: UVec2, filled: u32) -> Result<[Dispatch; 4]> {
        let batch = Batch { kept: [0, filled], ..batch_for(size, 0..size.y, SOURCE_FILM) };
        let [across, down] = self.blurs(size);
        Ok([self.glare(batch)?, across, down, self.bloom(Batch { count: filled, ..batch })])
    }

    /// The same for the new history of colour, if the view has anything that blooms.
    pub(super) fn bloom_of_history(&mut self, size: UVec2, is_bgra: bool) -> Result<Vec<Dispatch>> {
        if !self.uploads.blooms {
            return Ok(Vec::new());
        }
        let batch = Batch { is_bgra: is_bgra.into(), ..batch_for(size, 0..size.y, SOURCE_HISTORY) };
        let [across, down] = self.blurs(size);
        Ok(vec![self.glare(batch)?, across, down, self.bloom(batch)])
    }

    pub(super) fn blurs(&self, size: UVec2) -> [Dispatch; 2] {
        let batch = batch_for(size, 0..size.y, SOURCE_FILM);
        let groups = groups_over(div_ceil(size, batch.glare_side));
        let variant = self.features.variant(Kernel::Blur);
        [0, 1].map(|is_last| Dispatch { variant, batch: Batch { is_last, ..batch }, groups })
    }

    fn glare(&mut self, batch: Batch) -> Result<Dispatch> {
        let size = UVec2::from(batch.extent);
        let cells = div_ceil(size, batch.glare_side).element_product() as usize;
        self.bindings.reserve(&[Binding::Glares, Binding::Streaks], cells)?;
        let groups = groups_over(div_ceil(size.with_y(batch.count), batch.glare_side));
        Ok(Dispatch { variant: self.features.variant(Kernel::Glare), batch, groups })
    }

    fn bloom(&self, batch: Batch) -> Dispatch {
        let groups = groups_over(UVec2::new(batch.extent[0], batch.count));
        Dispatch { variant: self.features.variant(Kernel::Bloom), batch, groups }
    }
}

fn batch_for(size: UVec2, rows: Range<u32>, source: u32) -> Batch {
    Batch {
        first: rows.start,
        count: rows.len() as u32,
        kept: [rows.start, rows.end],
        extent: size.to_array(),
        glare_side: if size.y > MAX_FINE_ROWS { TILE_SIDE } else { TILE_SIDE / 2 },
        source,
        ..Batch::default()
    }
}
