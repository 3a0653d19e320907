//! ESRI's ASCII grid: a header of names and numbers, and then the rows from the north.

use std::collections::HashMap;
use std::path::Path;

use budwood_world::backend::decode_text_lossy;
use glam::{DAffine2, DMat2, DVec2};

use super::georeference::georeference;
use super::grid::HeightGrid;
use super::heightmap::{HeightUnit, Heightmap};
use super::metadata::Metadata;
use crate::error::{Problem, Result, check_limit};
use crate::image::MAX_PIXELS;
use crate::text::Lines;

/// GDAL adds `dx` and `dy`, for cells that are not square.
const NAMES: [&str; 10] = [
    "ncols",
    "nrows",
    "xllcorner",
    "yllcorner",
    "xllcenter",
    "yllcenter",
    "cellsize",
    "dx",
    "dy",
    "nodata_value",
];
/// What marks no data where the header does not say.
const USUAL_NO_DATA: f64 = -9999.0;

/// The numbers of a header, by their names.
struct Header(HashMap<&'static str, f64>);

pub(crate) fn read_ascii_grid(bytes: &[u8], path: &Path) -> Result<Heightmap> {
    // ArcGIS writes a decimal comma in many countries, and GDAL reads it.
    let text = decode_text_lossy(bytes).replace(',', ".");
    let mut lines = Lines::new(text.as_bytes());
    let header = Header::read(&mut lines)?;
    let width = header.count("ncols")?;
    let height = header.count("nrows")?;
    check_limit("samples", width as u128 * height as u128, MAX_PIXELS)?;
    let mut metadata = Metadata {
        transform: Some(header.transform(height)?),
        no_data: Some(header.get("nodata_value").unwrap_or(USUAL_NO_DATA)),
        ..Metadata::NONE
    };
    metadata.read_sidecars(path)?;

    // A row may take any number of lines.
    let mut values = Vec::new();
    for mut line in lines.by_ref() {
        while !line.is_done() {
            let sample = line.any_number()?;
            if values.len() == width * height {
                return Err(line.error(format!("there are more than {width} x {height} samples")));
            }
            // The mark and the samples are often written with different numbers of digits.
            let is_void = metadata.no_data.is_some_and(|mark| mark as f32 == sample as f32);
            values.push(if is_void { f32::NAN } else { metadata.height_of(sample) });
        }
    }
    if values.len() < width * height {
        return Err(
            lines.truncated(format_args!("sample {} of {width} x {height}", values.len() + 1))
        );
    }
    Ok(georeference(HeightGrid::new(width, values), metadata, HeightUnit::Unknown, path))
}

impl Header {
    fn read(lines: &mut Lines<'_>) -> Result<Self> {
        let mut numbers = HashMap::new();
        while let Some(mut line) = lines.clone().next() {
            let word = line.next().unwrap_or_default();
            let Some(name) =
                NAMES.into_iter().find(|name| word.eq_ignore_ascii_case(name.as_bytes()))
            else {
                break;
            };
            numbers.insert(name, line.any_number()?);
            lines.next();
        }
        Ok(Self(numbers))
    }

    fn get(&self, name: &str) -> Result<f64> {
        self.0.get(name).copied().ok_or_else(|| {
            Problem::Invalid(format!("its header has no {name}, so it is no ESRI ASCII grid"))
        })
    }

    fn count(&self, name: &str) -> Result<usize> {
        match self.get(name)? {
            count if count >= 1.0 && count.fract() == 0.0 => Ok(count as usize),
            count => Err(Problem::Invalid(format!(
                "its {name} is {count}, and must be a whole number from 1"
            ))),
        }
    }

    fn transform(&self, rows: usize) -> Result<DAffine2> {
        let side = |name| self.get(name).or_else(|_| self.get("cellsize"));
        let cell = DVec2::new(side("dx")?, side("dy")?);
        let edge = |corner, middle, side: f64| {
            self.get(middle).map(|middle| middle - side / 2.0).or_else(|_| self.get(corner))
        };
        let west = edge("xllcorner", "xllcenter", cell.x)?;
        let north = edge("yllcorner", "yllcenter", cell.y)? + cell.y * rows as f64;
        if !(cell.min_element() > 0.0 && (west + north + cell.x).is_finite()) {
            return Err(Problem::Invalid(format!(
                "its cells of {cell} from {west}, {north} are no grid"
            )));
        }
        let steps = DMat2::from_diagonal(cell.with_y(-cell.y));
        Ok(DAffine2::from_mat2_translation(steps, DVec2::new(west, north)))
    }
}
