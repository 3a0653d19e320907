//! The strips and tiles of a TIFF whose alpha channel libtiff may have left out.
//!
//! A WebP block that is wholly opaque has three channels. A LERC block whose alpha is only ever 0 or
//! 255 keeps that in LERC's own mask. `tiff-reader` takes both for damage, so they are decoded here.

use std::io::Cursor;

use image_webp::WebPDecoder;
use tiff_reader::ifd::LercAdditionalCompression;
use tiff_reader::{ExtraSample, Ifd, RasterLayout, filters};

use crate::error::{Problem, Result};
use crate::image::Image;

pub(super) const LERC: u16 = 34887;
const WEBP: u16 = 50001;
const DEFLATE: u16 = 8;
const ZSTD: u16 = 50000;

/// Decodes the blocks of an 8-bit image whose last channel is alpha.
#[derive(Clone, Copy)]
pub(super) struct AlphaDecoder {
    codec: Codec,
    /// The samples in a pixel, alpha included.
    channels: usize,
}

#[derive(Clone, Copy)]
enum Codec {
    WebP,
    /// With the code of the compression that wraps it, if any does.
    Lerc(Option<u16>),
}

impl AlphaDecoder {
    /// The decoder for an image, if it is one that needs it.
    pub(super) fn of(ifd: &Ifd, layout: &RasterLayout) -> Option<Self> {
        let channels = layout.samples_per_pixel;
        let has_alpha = ifd.extra_samples().ok()?.last().is_some_and(|extra| {
            matches!(extra, ExtraSample::UnassociatedAlpha | ExtraSample::AssociatedAlpha)
        });
        let is_interleaved = layout.planar_configuration == 1 && channels > 1;
        let is_bytes = layout.bits_per_sample == 8 && layout.sample_format == 1;
        let codec = match ifd.compression() {
            WEBP if channels == 4 => Codec::WebP,
            LERC => {
                let wrapper = ifd.lerc_parameters().ok()?.map(|it| it.additional_compression);
                Codec::Lerc(match wrapper {
                    Some(LercAdditionalCompression::Deflate) => Some(DEFLATE),
                    Some(LercAdditionalCompression::Zstd) => Some(ZSTD),
                    Some(LercAdditionalCompression::None) | None => None,
                })
            }
            _ => return None,
        };
        (has_alpha && is_interleaved && is_bytes).then_some(Self { codec, channels })
    }

    /// One band's samples in a block of `size` columns and rows.
    pub(super) fn band(self, block: &[u8], size: [usize; 2], band: usize) -> Result<Vec<u8>> {
        match self.codec {
            Codec::WebP => webp_band(block, size, band),
            Codec::Lerc(None) => self.lerc_band(block, size, band),
            Codec::Lerc(Some(wrapper)) => {
                // LERC stores what it cannot pack raw, after a header and a mask.
                let limit = 2 * size[0] * size[1] * self.channels + (1 << 16);
                let blob = filters::decompress(wrapper, block, 0, None, limit).map_err(damaged)?;
                self.lerc_band(&blob, size, band)
            }
        }
    }

    fn lerc_band(self, blob: &[u8], size: [usize; 2], band: usize) -> Result<Vec<u8>> {
        let info = lerc_reader::inspect_first(blob).map_err(damaged)?;
        require_size([info.width, info.height], size)?;
        let depth = info.depth as usize;
        if !(self.channels - 1..=self.channels).contains(&depth) {
            return Err(damaged(format!("a block has {depth} of {} channels", self.channels)));
        }
        let decoded = lerc_reader::decode_first_to_f64(blob).map_err(damaged)?;
        let sample = |pixel: usize| match decoded.mask.as_ref().and_then(|mask| mask.get(pixel)) {
            Some(0) => 0,
            _ if band == depth => u8::MAX,
            _ => decoded.pixels.get(pixel * depth + band).map_or(0, |&sample| sample as u8),
        };
        Ok((0..size[0] * size[1]).map(sample).collect())
    }
}

fn webp_band(block: &[u8], size: [usize; 2], band: usize) -> Result<Vec<u8>> {
    // The size is checked first, since a few bytes can claim any.
    let header = WebPDecoder::new(Cursor::new(block)).map_err(damaged)?;
    require_size(header.dimensions().into(), size)?;
    let image = Image::decode(block)?;
    Ok((0..size[0] * size[1]).map(|pixel| image.pixel(pixel)[band] as u8).collect())
}

fn require_size(found: [u32; 2], size: [usize; 2]) -> Result<()> {
    if found.map(|side| side as usize) == size {
        return Ok(());
    }
    Err(damaged(format!("a block has {found:?} pixels, and should have {size:?}")))
}

fn damaged(cause: impl std::fmt::Display) -> Problem {
    Problem::Invalid(format!("the TIFF is truncated or damaged: {cause}"))
}
