//! TIFF, with the tags in which GeoTIFF and GDAL give the size of a cell and the mark of no data.
//!
//! The tags are specified at <https://docs.ogc.org/is/19-008r4/19-008r4.html>.

use std::io::{Read, Seek, SeekFrom};

use glam::DVec2;
use tiff::decoder::ifd::Value;
use tiff::decoder::{Decoder, DecodingResult, Limits};
use tiff::tags::Tag;
use tiff::{ColorType, TiffError};

use super::{Grid, Heightmap, Unit, globe};
use crate::error::{Problem, Result, check_limit};
use crate::image::{MAX_PIXELS, check_size};

/// Neither LZW nor Deflate makes a byte into more than this many.
const MOST_EXPANSION: u64 = 4096;
/// The most bytes that all of an image's bands may decode to.
const MAX_BYTES: u64 = 8 * MAX_PIXELS;
const UNCOMPRESSED: u16 = 1;

const MODEL_TYPE_KEY: u16 = 1024;
const PROJECTION_KEY: u16 = 3072;
const LINEAR_UNITS_KEY: u16 = 3076;
const VERTICAL_UNITS_KEY: u16 = 4099;
const GEOGRAPHIC_MODEL: u16 = 2;
const WEB_MERCATOR: u16 = 3857;
/// The codes of the foot and of the US survey foot, with their metres.
const FEET: [(u16, f64); 2] = [(9002, 0.3048), (9003, 1200.0 / 3937.0)];
/// In a file that names no system, cells under this size are in degrees.
const FINEST_METRES: f64 = 0.005;

/// Reads the first band of the first image.
pub(crate) fn read_geotiff(mut file: impl Read + Seek) -> Result<Heightmap> {
    let length = file.seek(SeekFrom::End(0))?;
    file.rewind()?;
    let mut limits = Limits::default();
    // At first this bounds the lists in tags, none of which can be longer than the file.
    limits.decoding_buffer_size = (length as usize).saturating_mul(size_of::<Value>());
    limits.intermediate_buffer_size = length as usize;
    let mut decoder = Decoder::new(file).map_err(damaged)?.with_limits(limits.clone());
    let (width, height) = decoder.dimensions().map_err(damaged)?;
    check_claims(&mut decoder, [width, height], length)?;

    let no_data = decoder.find_tag(Tag::GdalNodata).map_err(damaged)?;
    let no_data = no_data.and_then(|text| text.into_string().ok()?.trim().parse::<f64>().ok());
    let geography = Geography::read(&mut decoder, height)?;
    let is_sixteen_bits = matches!(decoder.colortype(), Ok(ColorType::Gray(16)));

    limits.decoding_buffer_size = MAX_BYTES as usize;
    let samples = decoder.with_limits(limits).read_image().map_err(damaged)?;
    let is_sixteen_bits = is_sixteen_bits && !matches!(samples, DecodingResult::F16(_));
    let mut values = first_band(samples, width as usize * height as usize);
    let (no_data, metres) =
        (no_data.map(|mark| mark as f32), geography.map_or(1.0, |it| it.height));
    for value in &mut values {
        // The mark for `f32`'s lowest is often written with too few digits to be exactly that.
        let is_marked =
            Some(*value) == no_data || no_data.is_some_and(|mark| mark.max(*value) < -1e38);
        *value = if is_marked { f32::NAN } else { (f64::from(*value) * metres) as f32 };
    }
    let unit = match geography {
        Some(geography) => Unit::Metres(geography.cell),
        None if is_sixteen_bits => Unit::SixteenBits,
        None => Unit::Unknown,
    };
    Ok(Heightmap { grid: Grid::new(width as usize, values), unit })
}

/// Makes sure that the file can hold what its tags say, before room is made for that.
fn check_claims(
    decoder: &mut Decoder<impl Read + Seek>,
    size: [u32; 2],
    length: u64,
) -> Result<()> {
    let color = decoder.colortype().map_err(damaged)?;
    if color.bit_depth() < 8 {
        let bits = color.bit_depth();
        return Err(Problem::Unsupported(format!(
            "its samples have {bits} bits, and heights need 8"
        )));
    }
    let pixel = u64::from(color.bit_depth() / 8) * u64::from(color.num_samples()).max(1);
    let compression = decoder.find_tag_unsigned(Tag::Compression).map_err(damaged)?;
    let expansion =
        if compression.unwrap_or(UNCOMPRESSED) == UNCOMPRESSED { 1 } else { MOST_EXPANSION };
    let tile = <[u32; 2]>::from(decoder.chunk_dimensions());
    let size = size.map(u64::from);
    check_size(size, length, expansion.div_ceil(pixel))?;
    check_limit("pixels in a row of a tile", tile[0].into(), MAX_PIXELS / pixel)?;
    check_limit("bytes of samples", u128::from(size[0] * size[1]) * u128::from(pixel), MAX_BYTES)
}

fn first_band(samples: DecodingResult, pixels: usize) -> Vec<f32> {
    fn pick<T>(samples: Vec<T>, pixels: usize, convert: fn(T) -> f32) -> Vec<f32> {
        let bands = (samples.len() / pixels).max(1);
        samples.into_iter().step_by(bands).take(pixels).map(convert).collect()
    }
    match samples {
        DecodingResult::U8(samples) => pick(samples, pixels, f32::from),
        DecodingResult::I8(samples) => pick(samples, pixels, f32::from),
        DecodingResult::U16(samples) => pick(samples, pixels, f32::from),
        DecodingResult::I16(samples) => pick(samples, pixels, f32::from),
        DecodingResult::F16(samples) => pick(samples, pixels, f32::from),
        DecodingResult::F32(samples) => pick(samples, pixels, f32::from),
        DecodingResult::U32(samples) => pick(samples, pixels, |sample| sample as f32),
        DecodingResult::I32(samples) => pick(samples, pixels, |sample| sample as f32),
        DecodingResult::U64(samples) => pick(samples, pixels, |sample| sample as f32),
        DecodingResult::I64(samples) => pick(samples, pixels, |sample| sample as f32),
        DecodingResult::F64(samples) => pick(samples, pixels, |sample| sample as f32),
    }
}

/// A file's sizes in metres.
#[derive(Clone, Copy)]
struct Geography {
    cell: DVec2,
    /// One unit of a sample.
    height: f64,
}

impl Geography {
    /// The sizes, if the file gives any. Those of a degree are taken halfway down its `rows`.
    fn read(decoder: &mut Decoder<impl Read + Seek>, rows: u32) -> Result<Option<Self>> {
        let mut numbers = |tag| {
            let found =
                decoder.find_tag(tag).and_then(|found| found.map(Value::into_f64_vec).transpose());
            found.map(Option::unwrap_or_default).map_err(damaged)
        };
        let (scale, tie) = (numbers(Tag::ModelPixelScaleTag)?, numbers(Tag::ModelTiepointTag)?);
        let (matrix, middle) = (numbers(Tag::ModelTransformationTag)?, f64::from(rows) / 2.0);
        let (cell, north) = match (&scale[..], &tie[..], &matrix[..]) {
            (&[x, y, ..], &[_, row, _, _, north, ..], _) => {
                (DVec2::new(x, y), north - (middle - row) * y)
            }
            (&[x, y, ..], ..) => (DVec2::new(x, y), 0.0),
            (.., &[xx, xy, _, _, yx, yy, _, north, ..]) => {
                (DVec2::new(libm::hypot(xx, yx), libm::hypot(xy, yy)), north + middle * yy)
            }
            _ => return Ok(None),
        };

        // After a header, the directory has four numbers a key: its code, where its value is (0 for
        // here), a count and the value.
        let directory =
            decoder.find_tag_unsigned_vec::<u16>(Tag::GeoKeyDirectoryTag).map_err(damaged)?;
        let key = |wanted| {
            let mut keys = directory.as_deref()?.as_chunks().0.iter().skip(1);
            keys.find_map(|&[code, place, _, value]| {
                (code == wanted && place == 0).then_some(value)
            })
        };
        let metres = |code| FEET.iter().find(|foot| foot.0 == code).map_or(1.0, |foot| foot.1);
        let linear = key(LINEAR_UNITS_KEY).map_or(1.0, metres);
        let looks_geographic = cell.abs().max_element() < FINEST_METRES && north.abs() <= 90.0;
        let unit =
            if key(MODEL_TYPE_KEY).map_or(looks_geographic, |model| model == GEOGRAPHIC_MODEL) {
                globe::degree_at(north)
            } else if key(PROJECTION_KEY) == Some(WEB_MERCATOR) {
                DVec2::splat(globe::mercator_metre(north))
            } else {
                DVec2::splat(linear)
            };
        let cell = (cell * unit).abs();
        if !(cell.x.is_normal() && cell.y.is_normal()) {
            return Err(Problem::Invalid(format!("its cells measure {cell} metres")));
        }
        Ok(Some(Self { cell, height: key(VERTICAL_UNITS_KEY).map_or(linear, metres) }))
    }
}

fn damaged(error: TiffError) -> Problem {
    match error {
        TiffError::UnsupportedError(error) => Problem::Unsupported(format!(
            "{error}; a TIFF may be uncompressed, or in LZW, Deflate or PackBits"
        )),
        error => Problem::Invalid(format!("the TIFF is truncated or damaged: {error}")),
    }
}
