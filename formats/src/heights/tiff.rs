//! The samples in a TIFF's images. `tiff-reader` decodes their strips and tiles.

use std::ops::Range;
use std::path::Path;

use tiff_reader::{Ifd, OpenOptions, ParseBudgets, RasterLayout, TiffError, TiffFile};

use super::alpha_blocks::{AlphaDecoder, LERC};
use crate::error::{Problem, Result, check_limit};
use crate::image::MAX_PIXELS;
use crate::input;
use crate::scalar::{ByteOrder, Scalar};

/// The most bytes that one strip or tile may decode to.
const MAX_BLOCK_BYTES: u64 = 8 * MAX_PIXELS;
/// A tile may reach this many bytes beyond what its whole image needs.
const MAX_PADDING_BYTES: u64 = 1 << 27;
/// About this many samples are decoded at a time.
const WINDOW_SAMPLES: usize = 1 << 22;
/// The codes of compressions, with the most bytes that each makes of one. Others have no bound.
const MAX_COMPRESSION_RATIOS: [(u16, u64); 5] =
    [(1, 1), (5, 4096), (8, 1032), (32773, 64), (32946, 1032)];
const SAMPLE_FORMAT: u16 = 339;
const FLOAT: u16 = 3;
const SUBFILE_TYPE: u16 = 254;
/// The bits of `SUBFILE_TYPE`.
const IS_OVERVIEW: u64 = 1;
const IS_MASK: u64 = 4;
const NATIVE: ByteOrder =
    if cfg!(target_endian = "big") { ByteOrder::Big } else { ByteOrder::Little };

pub(super) struct Tiff {
    file: TiffFile,
    /// The offsets of the images of 16-bit floats, which the reader takes for integers.
    f16_images: Vec<u64>,
}

impl Tiff {
    pub(super) fn open(path: &Path) -> Result<Self> {
        let length = input::open(path)?.metadata()?.len();
        let options = OpenOptions {
            // Each block is read once.
            block_cache_bytes: 0,
            block_cache_slots: 0,
            parse_budgets: ParseBudgets::default(),
            decode_output_bytes: MAX_BLOCK_BYTES as usize,
        };
        if length < 8 {
            return Err(Problem::malformed(
                length as usize,
                "the file is truncated, inside its header",
            ));
        }
        let file = TiffFile::open_with_options(path, options).map_err(problem)?;
        let is_half = |ifd: &&Ifd| {
            ifd.bits_per_sample().is_ok_and(|bits| bits.first() == Some(&16))
                && ifd.sample_format().is_ok_and(|formats| formats.first() == Some(&FLOAT))
        };
        let f16_images = Vec::from_iter(file.ifds().iter().filter(is_half).map(Ifd::offset));
        if f16_images.is_empty() {
            return Ok(Self { file, f16_images });
        }
        let mut bytes = input::read_up_to(path, input::MAX_BULK_BYTES)?;
        file.ifds()
            .iter()
            .filter(is_half)
            .for_each(|ifd| hide_sample_format(&mut bytes, &file, ifd));
        Ok(Self {
            file: TiffFile::from_bytes_with_options(bytes, options).map_err(problem)?,
            f16_images,
        })
    }

    /// The first image that is neither an overview nor a mask, or else the very first.
    pub(super) fn main_image(&self) -> Result<Raster<'_>> {
        let main = self.of_kind(0).next();
        Raster::new(self, main.map_or_else(|| self.file.ifd(0), Ok).map_err(problem)?)
    }

    /// The mask that GDAL keeps beside an image, in the same file.
    pub(super) fn mask_of(&self, image: &Raster) -> Result<Option<Raster<'_>>> {
        let size = |ifd: &Ifd| [ifd.width(), ifd.height()];
        let mask = self.of_kind(IS_MASK).find(|mask| size(mask) == size(image.ifd));
        mask.map(|mask| Raster::new(self, mask)).transpose()
    }

    fn of_kind(&self, kind: u64) -> impl Iterator<Item = &Ifd> {
        self.file.ifds().iter().filter(move |ifd| {
            let bits = ifd.tag(SUBFILE_TYPE).and_then(|tag| tag.value.as_u64());
            bits.unwrap_or_default() & (IS_OVERVIEW | IS_MASK) == kind
        })
    }
}

/// Gives an image's tag for its kind of number a code that means nothing, which leaves it unsigned.
///
/// The reader's own feature for 16-bit floats holds `half` below version 2.5, and no program could
/// then use Budwood beside a library that needs a later one.
fn hide_sample_format(bytes: &mut [u8], file: &TiffFile, ifd: &Ifd) {
    let (count_bytes, entry_bytes) = if file.is_bigtiff() { (8, 20) } else { (2, 12) };
    let is_big = file.byte_order() == tiff_reader::ByteOrder::BigEndian;
    let code = if is_big { SAMPLE_FORMAT.to_be_bytes() } else { SAMPLE_FORMAT.to_le_bytes() };
    let entries = bytes.get_mut(ifd.offset() as usize + count_bytes..).unwrap_or_default();
    if let Some(entry) =
        entries.chunks_exact_mut(entry_bytes).find(|entry| entry.starts_with(&code))
    {
        entry[..2].fill(u8::MAX);
    }
}

/// One image of a file.
pub(super) struct Raster<'a> {
    file: &'a TiffFile,
    pub(super) ifd: &'a Ifd,
    pub(super) layout: RasterLayout,
    pub(super) scalar: Scalar,
    /// The columns and rows of a strip or tile.
    block: [usize; 2],
    /// The offset and length in bytes of each block of the first band, unless the file leaves it out.
    extents: Vec<Option<[u64; 2]>>,
}

impl<'a> Raster<'a> {
    fn new(Tiff { file, f16_images }: &'a Tiff, ifd: &'a Ifd) -> Result<Self> {
        let layout = ifd.raster_layout().map_err(problem)?;
        let scalar = match (layout.sample_format, layout.bytes_per_sample) {
            (1, 2) if f16_images.contains(&ifd.offset()) => Scalar::F16,
            (1, 1) => Scalar::U8,
            (1, 2) => Scalar::U16,
            (1, 4) => Scalar::U32,
            (1, _) => Scalar::U64,
            (2, 1) => Scalar::I8,
            (2, 2) => Scalar::I16,
            (2, 4) => Scalar::I32,
            (2, _) => Scalar::I64,
            (_, 4) => Scalar::F32,
            _ => Scalar::F64,
        };
        let (block, offsets, lengths) = match ifd.tile_width().zip(ifd.tile_height()) {
            Some(tile) => (tile.into(), ifd.tile_offsets(), ifd.tile_byte_counts()),
            None => {
                let strip = [ifd.width(), ifd.rows_per_strip().min(ifd.height())];
                (strip, ifd.strip_offsets(), ifd.strip_byte_counts())
            }
        };
        let block = block.map(|side| side.max(1) as usize);
        let places = offsets.into_iter().flatten().zip(lengths.into_iter().flatten());
        let blocks =
            layout.width.div_ceil(block[0]).saturating_mul(layout.height.div_ceil(block[1]));
        let extent = |(offset, length)| (offset != 0 && length != 0).then_some([offset, length]);
        let extents = places.map(extent).take(blocks).collect();
        let raster = Self { file, ifd, layout, scalar, block, extents };
        raster.check_declared_size(blocks).map(|()| raster)
    }

    /// Makes sure that the file can hold what its tags say, before room is made for that.
    fn check_declared_size(&self, blocks: usize) -> Result<()> {
        let RasterLayout { width, height, samples_per_pixel, bits_per_sample, .. } = self.layout;
        let pixels = width as u128 * height as u128;
        let length = self.file.source().len();
        let expansion =
            MAX_COMPRESSION_RATIOS.iter().find(|(code, _)| *code == self.ifd.compression());
        let is_too_short = expansion.is_some_and(|&(_, expansion)| {
            pixels * u128::from(bits_per_sample) / 8 > u128::from(length) * u128::from(expansion)
        });
        if self.extents.len() < blocks || is_too_short && !self.extents.contains(&None) {
            return Err(Problem::Invalid(format!(
                "the file is truncated or damaged: its header claims {width} x {height} pixels, \
                 which its {length} bytes do not hold"
            )));
        }
        check_limit("pixels", pixels, MAX_PIXELS)?;

        let bands = if self.layout.planar_configuration == 1 { samples_per_pixel } else { 1 };
        let pixel = (bands * self.scalar.width()) as u128;
        let limit = (pixels * pixel + u128::from(MAX_PADDING_BYTES)).min(MAX_BLOCK_BYTES.into());
        let block = self.block[0] as u128 * self.block[1] as u128 * pixel;
        check_limit("bytes in one strip or tile", block, limit as u64)
    }

    /// The rows, in runs of whole blocks that are small enough to decode at once.
    pub(super) fn windows(&self) -> impl Iterator<Item = Range<usize>> {
        let RasterLayout { width, height, .. } = self.layout;
        let rows = WINDOW_SAMPLES.div_ceil(width).next_multiple_of(self.block[1]);
        (0..height).step_by(rows).map(move |first| first..height.min(first + rows))
    }

    /// A band's samples in some rows, as they are stored.
    pub(super) fn read(
        &self,
        band: usize,
        rows: Range<usize>,
    ) -> Result<impl Iterator<Item = f64>> {
        let width = self.layout.width;
        let bytes = match AlphaDecoder::of(self.ifd, &self.layout) {
            Some(decoder) => self.read_with(decoder, band, rows)?,
            None => self
                .file
                .read_band_window_bytes_from_ifd(self.ifd, band, rows.start, 0, rows.len(), width)
                .map_err(problem)?,
        };
        let scalar = self.scalar;
        // libtiff puts samples in the file's byte order before LERC sees them, and the reader leaves that.
        let is_swapped = self.ifd.compression() == LERC
            && self.file.byte_order() == tiff_reader::ByteOrder::BigEndian;
        let order = match (NATIVE, is_swapped) {
            (ByteOrder::Little, false) | (ByteOrder::Big, true) => ByteOrder::Little,
            _ => ByteOrder::Big,
        };
        let starts = (0..bytes.len()).step_by(scalar.width());
        Ok(starts.map(move |start| scalar.decode(&bytes[start..], order)))
    }

    /// A band's bytes in `rows`, which are one of the [windows](Self::windows).
    fn read_with(&self, decoder: AlphaDecoder, band: usize, rows: Range<usize>) -> Result<Vec<u8>> {
        let RasterLayout { width, height, .. } = self.layout;
        let [block_width, block_height] = self.block;
        let across = width.div_ceil(block_width);
        let mut bytes = vec![0; width * rows.len()];
        for nth in rows.start / block_height * across..rows.end.div_ceil(block_height) * across {
            let Some([offset, length]) = self.extents[nth] else { continue };
            let left = nth % across * block_width;
            let top = nth / across * block_height;
            // Tiles are padded, but the last strip is cut short.
            let is_tiled = self.ifd.is_tiled();
            let size =
                [block_width, if is_tiled { block_height } else { block_height.min(height - top) }];
            let source = self.file.source();
            if offset.saturating_add(length) > source.len() {
                let problem = "the TIFF is truncated or damaged: a block lies beyond its end";
                return Err(Problem::Invalid(problem.into()));
            }
            let block = source.read_exact_at(offset, length as usize).map_err(problem)?;
            let samples = decoder.band(&block, size, band)?;
            let columns = block_width.min(width - left);
            for (row, samples) in (top..rows.end).zip(samples.chunks_exact(block_width)) {
                bytes[(row - rows.start) * width + left..][..columns]
                    .copy_from_slice(&samples[..columns]);
            }
        }
        Ok(bytes)
    }

    /// The runs of pixels in the blocks that the file leaves out, numbered row by row.
    pub(super) fn sparse_runs(&self) -> impl Iterator<Item = Range<usize>> {
        let RasterLayout { width, height, .. } = self.layout;
        let [columns, rows] = self.block;
        let across = width.div_ceil(columns);
        (0..self.extents.len()).filter(|&nth| self.extents[nth].is_none()).flat_map(move |nth| {
            let left = nth % across * columns;
            let top = nth / across * rows;
            let right = width.min(left + columns);
            (top..height.min(top + rows)).map(move |row| row * width + left..row * width + right)
        })
    }
}

/// Tells what is not supported from what is damaged.
pub(super) fn problem(error: TiffError) -> Problem {
    let unsupported =
        |what: String| Problem::Unsupported(format!("a TIFF {what} is not supported"));
    match error {
        TiffError::Io(error, _) => error.into(),
        TiffError::InvalidMagic => {
            Problem::malformed(0, "not a TIFF: it starts with neither II nor MM")
        }
        TiffError::UnsupportedCompression(code) => {
            let name = match code {
                2..=4 => "CCITT",
                6 | 7 => "JPEG",
                34712 => "JPEG 2000",
                34925 => "LZMA",
                50002 | 52546 => "JPEG XL",
                _ => "unknown",
            };
            Problem::Unsupported(format!(
                "{name} compression (code {code}) is not supported: a TIFF may be uncompressed, \
                 or in LZW, Deflate, PackBits, ZSTD, LERC or WebP"
            ))
        }
        TiffError::UnsupportedPredictor(code) => unsupported(format!("with the predictor {code}")),
        TiffError::UnsupportedBitsPerSample(bits) => {
            unsupported(format!("with samples of {bits} bits"))
        }
        TiffError::UnsupportedSampleFormat(5 | 6) => unsupported("of complex numbers".into()),
        TiffError::InvalidImageLayout(reason) | TiffError::InvalidTagValue { reason, .. }
            if reason.contains("not supported") || reason.contains("unsupported") =>
        {
            Problem::Unsupported(reason)
        }
        TiffError::DecodeOutputTooLarge { requested, limit } => Problem::TooMany {
            what: "bytes in a row of tiles",
            count: requested as u128,
            limit: limit as u64,
        },
        TiffError::DecodeOutputAllocationFailed { .. } => {
            std::io::Error::from(std::io::ErrorKind::OutOfMemory).into()
        }
        error => Problem::Invalid(format!("the TIFF is truncated or damaged: {error}")),
    }
}
