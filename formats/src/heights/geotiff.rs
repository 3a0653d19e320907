//! Heights in a TIFF, with GeoTIFF's tags and GDAL's.
//!
//! GeoTIFF is specified at <https://docs.ogc.org/is/19-008r4/19-008r4.html>. Where GDAL and the
//! specification differ, this follows GDAL, which wrote most of the files that there are.

use std::path::Path;

use geotiff_core::geokeys::GeoKeyDirectory;
use glam::{DAffine2, DVec2};
use tiff_reader::{ExtraSample, Ifd, PhotometricInterpretation};

use super::colors::ColorDecoder;
use super::control_points::{ControlPoint, fit};
use super::crs::{Crs, RASTER_TYPE};
use super::georeference::georeference;
use super::grid::HeightGrid;
use super::heightmap::{HeightUnit, Heightmap};
use super::metadata::{Metadata, appended, in_sidecar};
use super::tiff::{Raster, Tiff, problem};
use crate::error::{Problem, Result};
use crate::mesh::Rgb;
use crate::scalar::Scalar;
use crate::settings::Encoding;

pub(super) const PIXEL_SCALE: u16 = 33550;
pub(super) const TIE_POINTS: u16 = 33922;
pub(super) const TRANSFORMATION: u16 = 34264;
pub(super) const KEY_DIRECTORY: u16 = 34735;
pub(super) const KEY_NUMBERS: u16 = 34736;
pub(super) const KEY_TEXT: u16 = 34737;
pub(super) const GDAL_METADATA: u16 = 42112;
pub(super) const GDAL_NO_DATA: u16 = 42113;
/// The value of [`RASTER_TYPE`] for which a tie point is the middle of a cell.
const PIXEL_IS_POINT: u16 = 2;

/// Reads the first band of the main image, or its colours.
pub(crate) fn read_geotiff(path: &Path, encoding: Option<Encoding>) -> Result<Heightmap> {
    let tiff = Tiff::open(path)?;
    let image = tiff.main_image()?;
    let mut metadata = read_tags(image.ifd)?;
    metadata.read_sidecars(path)?;

    let is_palette =
        image.ifd.photometric_interpretation_enum() == Some(PhotometricInterpretation::Palette);
    // Some writers call any three bands RGB, even of floats.
    // On a map, a palette only shows the heights. In a plain picture, it holds them.
    let has_colors = match image.ifd.photometric_interpretation_enum() {
        Some(PhotometricInterpretation::Rgb) => !image.scalar.is_float() || encoding.is_some(),
        Some(PhotometricInterpretation::Palette) => {
            metadata.transform.is_none() || encoding.is_some()
        }
        Some(PhotometricInterpretation::MinIsBlack | PhotometricInterpretation::MinIsWhite)
        | None => encoding.is_some() && image.layout.samples_per_pixel >= 3,
        Some(other) => {
            return Err(Problem::Unsupported(format!(
                "a TIFF in {other:?} colours is not supported"
            )));
        }
    };
    let decoder = ColorDecoder::new(encoding, has_colors && image.scalar == Scalar::U8)?;
    let mut is_masked = read_masks(&tiff, &image, path)?;
    if metadata.no_data.is_some() {
        // With no mark of its own for no data, GDAL leaves out the blocks that are all zero.
        for run in image.sparse_runs() {
            is_masked.resize(image.layout.width * image.layout.height, false);
            is_masked[run].fill(true);
        }
    }

    let samples = HeightReader { image: &image, metadata: &metadata, is_masked };
    let values = match (has_colors, is_palette) {
        (false, _) => samples.first_band()?,
        (true, false) => samples.colors(decoder)?,
        (true, true) => samples.palette_colors(decoder)?,
    };
    let is_share = !metadata.is_calibrated()
        && image.layout.samples_per_pixel == 1
        && matches!(image.scalar, Scalar::U16 | Scalar::I16);
    let unplaced = if is_share { HeightUnit::Normalized16 } else { HeightUnit::Unknown };
    if decoder.gives_metres() {
        metadata.unit = Some("m".into());
    }
    Ok(georeference(HeightGrid::new(image.layout.width, values), metadata, unplaced, path))
}

/// Reads the main image as a picture: its width, its colours where it has data, and where it lies.
pub(super) fn read_colors(path: &Path) -> Result<(usize, Vec<Option<Rgb>>, Metadata)> {
    let tiff = Tiff::open(path)?;
    let image = tiff.main_image()?;
    let mut metadata = read_tags(image.ifd)?;
    metadata.read_sidecars(path)?;
    let samples = HeightReader {
        image: &image,
        metadata: &metadata,
        is_masked: read_masks(&tiff, &image, path)?,
    };
    let palette = image.ifd.color_map().map_err(problem)?;
    let bands = if image.layout.samples_per_pixel >= 3 { [0, 1, 2] } else { [0; 3] };
    // Few sensors fill 16 bits, so the brightest sample is taken for white.
    let mut white = if image.scalar == Scalar::U8 { f64::from(u8::MAX) } else { f64::MIN_POSITIVE };
    for rows in image.windows().filter(|_| image.scalar != Scalar::U8) {
        for band in bands {
            white = image
                .read(band, rows.clone())?
                .filter(|&it| !samples.is_no_data(it))
                .fold(white, f64::max);
        }
    }
    let mut pixels = Vec::new();
    for rows in image.windows() {
        let [red, green, blue] = bands.map(|band| image.read(band, rows.clone()));
        for ((red, green), blue) in red?.zip(green?).zip(blue?) {
            let color = [red, green, blue];
            let is_void = color.iter().all(|&it| samples.is_no_data(it) || it.is_nan())
                || samples.is_masked(pixels.len());
            pixels.push((!is_void).then(|| {
                match &palette {
                    Some(it) => [it.red(), it.green(), it.blue()]
                        .map(|list| list.get(red as usize).map_or(0, |it| (it >> 8) as u8)),
                    None => color.map(|it| (it / white * 255.0).round() as u8),
                }
            }));
        }
    }
    Ok((image.layout.width, pixels, metadata))
}

/// Turns an image's samples into heights.
struct HeightReader<'a> {
    image: &'a Raster<'a>,
    metadata: &'a Metadata,
    /// For each pixel, whether it has no data. Empty if nothing is masked.
    is_masked: Vec<bool>,
}

impl HeightReader<'_> {
    fn first_band(&self) -> Result<Vec<f32>> {
        let mut values = Vec::new();
        for rows in self.image.windows() {
            for sample in self.image.read(0, rows)? {
                let has_data = !self.is_no_data(sample) && !self.is_masked(values.len());
                values.push(if has_data { self.metadata.height_of(sample) } else { f32::NAN });
            }
        }
        Ok(values)
    }

    fn colors(&self, decoder: ColorDecoder) -> Result<Vec<f32>> {
        let mut values = Vec::new();
        for rows in self.image.windows() {
            let [red, green, blue] = [0, 1, 2].map(|band| self.image.read(band, rows.clone()));
            for ((red, green), blue) in red?.zip(green?).zip(blue?) {
                let color = [red, green, blue];
                let is_void = color.iter().all(|&it| self.is_no_data(it) || it.is_nan())
                    || self.is_masked(values.len());
                values.push(if is_void {
                    f32::NAN
                } else {
                    decoder.height(color.map(|it| it as f32))?
                });
            }
        }
        Ok(values)
    }

    fn palette_colors(&self, decoder: ColorDecoder) -> Result<Vec<f32>> {
        let palette = self.image.ifd.color_map().map_err(problem)?;
        let channels =
            palette.as_ref().map_or([&[][..]; 3], |it| [it.red(), it.green(), it.blue()]);
        let mut values = self.first_band()?;
        for value in values.iter_mut().filter(|value| !value.is_nan()) {
            // A palette's channels have 16 bits, whatever its picture had.
            let color =
                channels.map(|channel| channel.get(*value as usize).map_or(0, |it| it >> 8));
            *value = decoder.height(color.map(f32::from))?;
        }
        Ok(values)
    }

    #[inline]
    fn is_masked(&self, pixel: usize) -> bool {
        self.is_masked.get(pixel) == Some(&true)
    }

    /// Whether a sample is the mark of no data.
    #[inline]
    fn is_no_data(&self, sample: f64) -> bool {
        self.metadata.no_data.is_some_and(|mark| {
            // The mark is text, and for `f32`'s ends often has too few digits to be exactly those.
            let is_extreme = mark.max(sample) < -1e38 || mark.min(sample) > 1e38;
            mark == sample
                || self.image.scalar.is_float() && (mark as f32 == sample as f32 || is_extreme)
        })
    }
}

/// For each pixel, whether its alpha or a mask is zero. Empty if the image has neither.
fn read_masks(tiff: &Tiff, image: &Raster, path: &Path) -> Result<Vec<bool>> {
    let mut is_masked = Vec::new();
    let mut apply = |mask: &Raster, band: usize| {
        if [mask.layout.width, mask.layout.height] != [image.layout.width, image.layout.height] {
            return Err(Problem::Invalid("the mask has another size than the image".into()));
        }
        for rows in mask.windows() {
            let samples = mask.read(band, rows.clone())?;
            is_masked.resize(is_masked.len().max(rows.end * mask.layout.width), false);
            let pixels = is_masked[rows.start * mask.layout.width..].iter_mut();
            pixels.zip(samples).for_each(|(is_masked, sample)| *is_masked |= sample == 0.0);
        }
        Ok(())
    };

    let extras = image.ifd.extra_samples().map_err(problem)?;
    let is_alpha =
        |it| matches!(it, &ExtraSample::AssociatedAlpha | &ExtraSample::UnassociatedAlpha);
    if let Some(nth) = extras.iter().position(is_alpha) {
        apply(image, image.layout.samples_per_pixel.saturating_sub(extras.len()) + nth)?;
    }
    if let Some(mask) = tiff.mask_of(image)? {
        apply(&mask, 0)?;
    } else if let Some(path) = appended(path, "msk") {
        Tiff::open(&path)
            .and_then(|file| apply(&file.main_image()?, 0))
            .map_err(|cause| in_sidecar(&path, cause))?;
    }
    Ok(is_masked)
}

fn read_tags(ifd: &Ifd) -> Result<Metadata> {
    let value = |tag| ifd.tag(tag).map(|tag| &tag.value);
    let text = |tag| value(tag).and_then(|value| value.as_str()).unwrap_or_default();
    let numbers = |tag| value(tag).and_then(|value| value.as_f64_vec()).unwrap_or_default();

    let directory = value(KEY_DIRECTORY).and_then(|value| value.as_u16_slice()).unwrap_or_default();
    let keys = GeoKeyDirectory::parse(directory, &numbers(KEY_NUMBERS), text(KEY_TEXT));
    let scale = numbers(PIXEL_SCALE);
    let ties = numbers(TIE_POINTS);
    let mut metadata = Metadata {
        transform: transform(&scale, ties.as_chunks().0, &numbers(TRANSFORMATION)),
        crs: keys.as_ref().map_or(Crs::UNNAMED, Crs::from_geokeys),
        no_data: text(GDAL_NO_DATA).trim().replace(',', ".").parse().ok(),
        ..Metadata::NONE
    };
    if keys.is_some_and(|keys| keys.get_short(RASTER_TYPE) == Some(PIXEL_IS_POINT)) {
        let to_middle = DAffine2::from_translation(DVec2::splat(-0.5));
        metadata.transform = metadata.transform.map(|transform| transform * to_middle);
    }
    // With a vertical system, the band's scale and offset are the third axis of these two tags.
    if let (&[_, _, scale, ..], &[_, _, sample, _, _, height, ..]) = (&scale[..], &ties[..])
        && scale != 0.0
        && metadata.crs.vertical != Ok(None)
    {
        metadata.scale = Some(scale);
        metadata.offset = Some(height - sample * scale);
    }
    metadata.read_gdal_tag(text(GDAL_METADATA))?;
    Ok(metadata)
}

/// From a column and a row to the map's coordinates. A tie point is a place in both, each in 3-D.
fn transform(scale: &[f64], ties: &[[f64; 6]], matrix: &[f64]) -> Option<DAffine2> {
    match (scale, matrix) {
        (&[x, y, ..], _) if x != 0.0 && y != 0.0 => {
            // Those who write a negative scale here mean rows from the north all the same.
            let cell = DVec2::new(x, -y.abs());
            let corner = ties.first().map_or(DVec2::ZERO, |&[column, row, _, x, y, _]| {
                DVec2::new(x, y) - DVec2::new(column, row) * cell
            });
            Some(DAffine2::from_cols(cell.with_y(0.0), cell.with_x(0.0), corner))
        }
        (_, &[xx, xy, _, x, yx, yy, _, y, ..]) => {
            Some(DAffine2::from_cols_array(&[xx, yx, xy, yy, x, y]))
        }
        _ => fit(&Vec::from_iter(ties.iter().map(|&[column, row, _, x, y, _]| ControlPoint {
            pixel: DVec2::new(column, row),
            place: DVec2::new(x, y),
        }))),
    }
}
