//! Decoding images, for textures and heightmaps.

use std::io::Cursor;

use image_webp::WebPDecoder;
use zune_jpeg::JpegDecoder;
use zune_jpeg::errors::DecodeErrors;
use zune_jpeg::zune_core::colorspace::ColorSpace;
use zune_jpeg::zune_core::options::DecoderOptions;

use crate::error::{Problem, Result, check_limit};

/// The most pixels in an image, and samples in a heightmap: 16,384 squared.
pub(crate) const MAX_PIXELS: u64 = 1 << 28;
/// The most bytes that one byte of Deflate can expand to.
pub(crate) const MAX_DEFLATE_RATIO: u64 = 1032;
/// A JPEG spends at least a bit on each block of 8 x 8 pixels.
const MAX_JPEG_PIXELS_PER_BYTE: u64 = 8 * 64;

/// Pixels in rows, from the top.
pub(crate) struct Image {
    pub(crate) width: usize,
    pub(crate) height: usize,
    /// Whether a channel is 16 bits, and not 8.
    pub(crate) is_16_bit: bool,
    /// The channels in a pixel: 1 to 4, for grey, grey and alpha, RGB and RGBA.
    channels: usize,
    bytes: Vec<u8>,
}

impl Image {
    /// Decodes a PNG, a JPEG or a WebP, whichever the bytes are.
    pub(crate) fn decode(bytes: &[u8]) -> Result<Self> {
        match bytes {
            [0xFF, 0xD8, ..] => Self::from_jpeg(bytes),
            [0x89, b'P', b'N', b'G', ..] => Self::from_png(bytes),
            [b'R', b'I', b'F', b'F', ..] => Self::from_webp(bytes),
            _ => Err(Problem::Unsupported("only PNG, JPEG and WebP are supported".into())),
        }
    }

    pub(crate) fn from_png(bytes: &[u8]) -> Result<Self> {
        // Servers of map tiles send these under the name of a PNG.
        if let Some(kind) = [(&b"\xFF\xD8"[..], "JPEG"), (b"RIFF", "WebP")]
            .iter()
            .find(|it| bytes.starts_with(it.0))
        {
            return Err(Problem::Unsupported(format!(
                "it is a {}, and only a PNG is supported here",
                kind.1
            )));
        }
        let damaged = |error| match error {
            png::DecodingError::LimitsExceeded => Problem::Unsupported(
                "a PNG with a row or a chunk of over 64 MiB is not supported".into(),
            ),
            error => Problem::Invalid(format!("the PNG is truncated or damaged: {error}")),
        };
        let mut decoder = png::Decoder::new(Cursor::new(bytes));
        decoder.set_transformations(png::Transformations::EXPAND);
        let mut reader = decoder.read_info().map_err(damaged)?;
        let (width, height) = reader.info().size();
        let pixels_per_byte = MAX_DEFLATE_RATIO * 8 / reader.info().bits_per_pixel() as u64;
        check_size([width, height].map(u64::from), bytes.len() as u64, pixels_per_byte)?;

        let mut pixels = vec![0; reader.output_buffer_size().unwrap_or_default()];
        let frame = reader.next_frame(&mut pixels).map_err(damaged)?;
        Ok(Self {
            width: frame.width as usize,
            height: frame.height as usize,
            is_16_bit: frame.bit_depth == png::BitDepth::Sixteen,
            channels: frame.color_type.samples(),
            bytes: pixels,
        })
    }

    fn from_jpeg(bytes: &[u8]) -> Result<Self> {
        let damaged = |error: DecodeErrors| {
            // The decoder has no one kind of error for the codings and depths that it lacks.
            let is_unsupported = matches!(error, DecodeErrors::Unsupported(_))
                || ["support", "can only"].iter().any(|words| error.to_string().contains(words));
            if is_unsupported {
                Problem::Unsupported(format!("this form of JPEG is not supported: {error}"))
            } else {
                Problem::Invalid(format!("the JPEG is truncated or damaged: {error}"))
            }
        };
        let options = DecoderOptions::default()
            .jpeg_set_out_colorspace(ColorSpace::RGB)
            .set_max_width(u16::MAX.into())
            .set_max_height(u16::MAX.into());
        let mut decoder = JpegDecoder::new_with_options(Cursor::new(bytes), options);
        decoder.decode_headers().map_err(damaged)?;
        let (width, height) = decoder.dimensions().unwrap_or_default();
        check_size([width as u64, height as u64], bytes.len() as u64, MAX_JPEG_PIXELS_PER_BYTE)?;
        let bytes = decoder.decode().map_err(damaged)?;
        Ok(Self {
            width,
            height,
            is_16_bit: false,
            channels: bytes.len() / (width * height),
            bytes,
        })
    }

    fn from_webp(bytes: &[u8]) -> Result<Self> {
        let damaged =
            |error| Problem::Invalid(format!("the WebP is truncated or damaged: {error}"));
        let mut decoder = WebPDecoder::new(Cursor::new(bytes)).map_err(damaged)?;
        let (width, height) = decoder.dimensions();
        // An image of one colour takes a few bytes at any size.
        check_size([width, height].map(u64::from), 1, u64::MAX)?;
        let mut pixels = vec![0; decoder.output_buffer_size().unwrap_or_default()];
        decoder.read_image(&mut pixels).map_err(damaged)?;
        let channels = if decoder.has_alpha() { 4 } else { 3 };
        Ok(Self {
            width: width as usize,
            height: height as usize,
            is_16_bit: false,
            channels,
            bytes: pixels,
        })
    }

    /// The red, green, blue and alpha of the `nth` pixel, in the image's own range.
    #[inline]
    pub(crate) fn pixel(&self, nth: usize) -> [u16; 4] {
        let channel = |channel: usize| match nth * self.channels + channel {
            at if self.is_16_bit => {
                u16::from_be_bytes([self.bytes[2 * at], self.bytes[2 * at + 1]])
            }
            at => self.bytes[at].into(),
        };
        let alpha =
            if self.channels.is_multiple_of(2) { channel(self.channels - 1) } else { self.white() };
        let [red, green, blue] = if self.channels < 3 { [0; 3] } else { [0, 1, 2] }.map(channel);
        [red, green, blue, alpha]
    }

    /// A channel's highest value.
    pub(crate) fn white(&self) -> u16 {
        if self.is_16_bit { u16::MAX } else { u8::MAX.into() }
    }
}

/// Refuses a size that is empty, over the limit, or more than `bytes` of data can hold.
fn check_size([width, height]: [u64; 2], bytes: u64, pixels_per_byte: u64) -> Result<()> {
    let pixels = u128::from(width) * u128::from(height);
    if pixels == 0 {
        return Err(Problem::Invalid(format!("it is empty: its size is {width} x {height}")));
    } else if pixels > u128::from(bytes) * u128::from(pixels_per_byte) {
        return Err(Problem::Invalid(format!(
            "the file is truncated: its header claims {width} x {height} pixels, \
             which {bytes} bytes cannot hold"
        )));
    }
    check_limit("pixels", pixels, MAX_PIXELS)
}
