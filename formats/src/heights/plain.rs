//! The heightmaps that are nothing but samples: PNG, SRTM tiles and raw files.

use std::path::Path;

use super::{Grid, Heightmap, Unit, globe};
use crate::error::{Problem, Result, check_limit};
use crate::image::{Image, MAX_PIXELS};

/// What an SRTM tile has where it has no data.
const VOID: i16 = i16::MIN;
/// The share of red, green and blue in brightness.
const LUMA: [f32; 3] = [0.2126, 0.7152, 0.0722];

/// Reads an image's brightness. A pixel that is wholly transparent has no data.
pub(crate) fn read_png(bytes: &[u8], path: &Path) -> Result<Heightmap> {
    let (image, mut has_color) = (Image::from_png(bytes)?, false);
    let value = |nth| match image.pixel(nth) {
        [.., 0] => f32::NAN,
        [red, green, blue, _] if red == green && green == blue => red.into(),
        color => {
            has_color = true;
            color.into_iter().zip(LUMA).map(|(channel, share)| f32::from(channel) * share).sum()
        }
    };
    let grid = Grid::new(image.width, (0..image.width * image.height).map(value).collect());
    if has_color {
        log::warn!("{}: the image is in colour, so its brightness is the height", path.display());
    }
    Ok(Heightmap { grid, unit: if image.is_wide { Unit::SixteenBits } else { Unit::Unknown } })
}

/// Reads little-endian `u16`, in rows of `width` or else in a square.
pub(crate) fn read_raw(bytes: &[u8], width: Option<u32>) -> Result<Heightmap> {
    let grid = samples(bytes, width, |pair| u16::from_le_bytes(pair).into())?;
    Ok(Heightmap { grid, unit: Unit::SixteenBits })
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
    let cell = globe::degree_at(latitude) / (grid.size().as_dvec2() - 1.0).max(glam::DVec2::ONE);
    Ok(Heightmap { grid, unit: Unit::Metres(cell) })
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

fn samples(bytes: &[u8], width: Option<u32>, decode: impl Fn([u8; 2]) -> f32) -> Result<Grid> {
    let (length, pairs) = (bytes.len(), bytes.as_chunks().0);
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
            return Ok(Grid::new(width, pairs.iter().copied().map(decode).collect()));
        }
    };
    Err(Problem::Invalid(format!("the file's {length} bytes are {problem}")))
}
