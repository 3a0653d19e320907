//! The heightmaps that are nothing but samples: PNG, SRTM tiles and raw files.

use std::path::Path;

use glam::{DAffine2, DMat2, DVec2};

use super::colors::ColorDecoder;
use super::crs::Ellipsoid;
use super::georeference::{NORTH_TO_SOUTH, georeference};
use super::grid::HeightGrid;
use super::heightmap::{HeightUnit, Heightmap, Placement};
use super::metadata::Metadata;
use crate::error::{Problem, Result, check_limit};
use crate::image::{Image, MAX_PIXELS};
use crate::settings::Encoding;
use crate::text::parse;

/// What an SRTM tile has where it has no data.
const VOID: i16 = i16::MIN;

/// Reads a picture's greys, or its colours by `encoding`. A pixel that is wholly transparent has no data.
pub(crate) fn read_png(bytes: &[u8], path: &Path, encoding: Option<Encoding>) -> Result<Heightmap> {
    let image = Image::from_png(bytes)?;
    let decoder = ColorDecoder::new(encoding, !image.is_16_bit)?;
    let mut values = Vec::with_capacity(image.width * image.height);
    for nth in 0..image.width * image.height {
        let [color @ .., alpha] = image.pixel(nth);
        values.push(if alpha == 0 { f32::NAN } else { decoder.height(color.map(f32::from))? });
    }
    let mut metadata = Metadata::NONE;
    metadata.read_sidecars(path)?;
    let unplaced = if image.is_16_bit && !metadata.is_calibrated() {
        HeightUnit::Normalized16
    } else {
        HeightUnit::Unknown
    };
    if decoder.gives_metres() {
        metadata.unit = Some("m".into());
    } else if metadata.is_calibrated() || metadata.unit.is_some() {
        for value in &mut values {
            let is_void = metadata.no_data == Some(f64::from(*value));
            *value = if is_void { f32::NAN } else { metadata.height_of(f64::from(*value)) };
        }
    } else {
        // Greys are often stretched to fill their range, so the size of the cells alone would not
        // give their proportions.
        metadata = Metadata::NONE;
    }
    Ok(georeference(HeightGrid::new(image.width, values), metadata, unplaced, path))
}

/// Reads little-endian `u16`, in rows of `width` or else in a square.
pub(crate) fn read_raw(bytes: &[u8], width: Option<u32>) -> Result<Heightmap> {
    let grid = samples(bytes, width, |pair| u16::from_le_bytes(pair).into())?;
    Ok(Heightmap::unplaced(grid, HeightUnit::Normalized16))
}

/// Reads an SRTM tile: one degree square of big-endian `i16` metres, whose name says where it is.
pub(crate) fn read_hgt(bytes: &[u8], path: &Path, width: Option<u32>) -> Result<Heightmap> {
    let grid = samples(bytes, width, |pair| match i16::from_be_bytes(pair) {
        VOID => f32::NAN,
        metres => metres.into(),
    })?;
    let latitude = southern_edge(path).map(|edge| edge + 0.5).unwrap_or_else(|| {
        let path = path.display();
        log::warn!(
            "{path}: the name gives no latitude, as N44W072 would, so the equator's is taken"
        );
        0.0
    });
    // Tiles overlap: the first sample and the last are a whole degree apart.
    let cells = (grid.size().as_dvec2() - 1.0).max(DVec2::ONE);
    let degrees = cells.recip();
    let degree = Ellipsoid::WGS_84.degree_at(latitude);
    let unit = HeightUnit::Metres(DMat2::from_diagonal(degree / cells));
    let placement = southern_edge(path).zip(western_edge(path)).map(|(south, west)| {
        let corner = DVec2::new(west - degrees.x / 2.0, south + 1.0 + degrees.y / 2.0);
        let steps = NORTH_TO_SOUTH * DMat2::from_diagonal(degrees);
        Placement {
            transform: DAffine2::from_mat2_translation(steps, corner),
            to_ground: NORTH_TO_SOUTH * DMat2::from_diagonal(degree),
            system: Some("EPSG:4326".into()),
            height_unit: 1.0,
        }
    });
    Ok(Heightmap { grid, unit, placement })
}

/// The longitude in a name that has something like `N44W072` in it.
fn western_edge(path: &Path) -> Option<f64> {
    let name = path.file_name()?.as_encoded_bytes().to_ascii_uppercase();
    name.windows(7).find_map(|part| {
        let [b'N' | b'S', b'0'..=b'9', b'0'..=b'9', side @ (b'E' | b'W'), digits @ ..] = part
        else {
            return None;
        };
        let degrees = f64::from(parse::<u8>(digits).filter(|&it| it <= 180)?);
        Some(if *side == b'E' { degrees } else { -degrees })
    })
}

/// The latitude in a name that has something like `N44W072` in it.
fn southern_edge(path: &Path) -> Option<f64> {
    let name = path.file_name()?.as_encoded_bytes().to_ascii_uppercase();
    name.windows(4).find_map(|part| {
        let &[side @ (b'N' | b'S'), tens @ b'0'..=b'9', ones @ b'0'..=b'9', b'E' | b'W'] = part
        else {
            return None;
        };
        let degrees = f64::from((tens - b'0') * 10 + (ones - b'0'));
        Some(if side == b'N' { degrees } else { -degrees })
            .filter(|edge| (-90.0..90.0).contains(edge))
    })
}

fn samples(
    bytes: &[u8],
    width: Option<u32>,
    decode: impl Fn([u8; 2]) -> f32,
) -> Result<HeightGrid> {
    let length = bytes.len();
    let pairs = bytes.as_chunks().0;
    check_limit("samples", pairs.len() as u128, MAX_PIXELS)?;
    let side = pairs.len().isqrt();
    let problem = match width {
        None if 2 * side * side != length => {
            "no square of 16-bit samples: it is truncated, or needs a width".into()
        }
        Some(width) if !length.is_multiple_of(2 * width as usize) => {
            format!(
                "no whole number of rows of {width} 16-bit samples: it is truncated, or has another width"
            )
        }
        _ => {
            let width = width.map_or(side, |width| width as usize);
            return Ok(HeightGrid::new(width, pairs.iter().copied().map(decode).collect()));
        }
    };
    Err(Problem::Invalid(format!("the file's {length} bytes are {problem}")))
}
