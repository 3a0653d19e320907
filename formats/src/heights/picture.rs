//! A picture of the ground from above, which may say where it lies.

use std::path::Path;

use super::geotiff::read_colors;
use super::metadata::Metadata;
use crate::Format;
use crate::error::Result;
use crate::image::Image;
use crate::input;
use crate::mesh::Rgb;

pub(super) struct Picture {
    pub(super) width: usize,
    /// In rows from the top. One that is transparent, or has no data, is `None`.
    pub(super) pixels: Vec<Option<Rgb>>,
    pub(super) metadata: Metadata,
}

impl Picture {
    /// Reads a TIFF, a PNG, a JPEG or a WebP, and the files beside it.
    pub(super) fn read(path: &Path) -> Result<Self> {
        if Format::of(path) == Some(Format::Tiff) {
            let (width, pixels, metadata) = read_colors(path)?;
            return Ok(Self { width, pixels, metadata });
        }
        let image = Image::decode(&input::read(path, Format::Png)?)?;
        let pixel = |nth| {
            let [color @ .., alpha] = image.pixel(nth);
            (alpha > 0).then(|| color.map(|it| (if image.is_16_bit { it >> 8 } else { it }) as u8))
        };
        let mut metadata = Metadata::NONE;
        metadata.read_sidecars(path)?;
        Ok(Self {
            width: image.width,
            pixels: (0..image.width * image.height).map(pixel).collect(),
            metadata,
        })
    }
}
