//! What a raster's tags, and the files beside it, say of its samples.
//!
//! GDAL keeps what a format has no room for in `NAME.aux.xml`, which overrides the raster. A world
//! file gives a place, and a `.prj` file a system, to a raster that has none.

use std::path::{Path, PathBuf};

use budwood_world::backend::decode_text_lossy;
use glam::{DAffine2, DMat2, DVec2};
use roxmltree::{Document, Node};

use super::control_points::{ControlPoint, fit};
use super::crs::Crs;
use crate::error::{Problem, Result};
use crate::input;
use crate::text::{parse, quote};

/// The georeferencing of a raster, and the meaning of its first band's samples.
pub(super) struct Metadata {
    /// From a column and a row, counted from the raster's corner, to the map's coordinates.
    pub(super) transform: Option<DAffine2>,
    pub(super) crs: Crs,
    /// A height is `sample * scale + offset`.
    pub(super) scale: Option<f64>,
    pub(super) offset: Option<f64>,
    /// The name of the heights' unit.
    pub(super) unit: Option<String>,
    /// The sample that marks a cell with no data.
    pub(super) no_data: Option<f64>,
}

impl Metadata {
    pub(super) const NONE: Self = Self {
        transform: None,
        crs: Crs::UNNAMED,
        scale: None,
        offset: None,
        unit: None,
        no_data: None,
    };

    /// Whether the band has a scale or an offset, so that its samples are no mere greys.
    pub(super) fn is_calibrated(&self) -> bool {
        self.scale.is_some_and(|scale| scale != 1.0)
            || self.offset.is_some_and(|offset| offset != 0.0)
    }

    /// The height for which a sample stands.
    #[inline]
    pub(super) fn height_of(&self, sample: f64) -> f32 {
        (sample * self.scale.unwrap_or(1.0) + self.offset.unwrap_or(0.0)) as f32
    }

    /// Adds what is in GDAL's tag of metadata.
    pub(super) fn read_gdal_tag(&mut self, xml: &str) -> Result<()> {
        if !xml.contains("role=") {
            return Ok(());
        }
        let document = parse_xml(xml)?;
        for item in document.descendants().filter(|item| item.attribute("sample") == Some("0")) {
            match item.attribute("role") {
                Some("scale") => self.scale = Some(number(item)?),
                Some("offset") => self.offset = Some(number(item)?),
                Some("unittype") => self.unit = item.text().map(str::to_owned),
                _ => {}
            }
        }
        Ok(())
    }

    /// Adds what the files beside the raster at `path` say.
    pub(super) fn read_sidecars(&mut self, path: &Path) -> Result<()> {
        let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        read_sidecar(appended(path, "aux.xml"), |text| self.read_aux_xml(text))?;
        if self.transform.is_none() {
            // A world file's extension is the raster's with a `w`, whole or without its middle.
            let ends = extension.chars().take(1).chain(extension.chars().last());
            let names =
                [String::from_iter(ends.chain(['w'])), format!("{extension}w"), "wld".into()];
            let file = names.iter().find_map(|name| replaced(path, name));
            read_sidecar(file, |text| world_file(text).map(|it| self.transform = Some(it)))?;
        }
        if !self.crs.is_named() {
            read_sidecar(replaced(path, "prj"), |text| {
                self.crs = Crs::from_wkt(text);
                Ok(())
            })?;
        }
        Ok(())
    }

    fn read_aux_xml(&mut self, xml: &str) -> Result<()> {
        let document = parse_xml(xml)?;
        let dataset = document.root_element();
        let first_band = dataset.children().filter(|node| node.attribute("band") == Some("1"));
        for node in dataset.children().chain(first_band.flat_map(|band| band.children())) {
            let text = node.text().unwrap_or_default();
            match node.tag_name().name() {
                "SRS" if !text.trim().is_empty() => self.crs = Crs::from_wkt(text),
                "GeoTransform" => {
                    let [x, xx, xy, y, yx, yy] = six_numbers(text.split(','))?;
                    self.transform = Some(DAffine2::from_cols_array(&[xx, yx, xy, yy, x, y]));
                }
                "GCPList" if self.transform.is_none() => {
                    let points = node.children().filter(|it| it.has_tag_name("GCP"));
                    self.transform = fit(&points.map(control_point).collect::<Result<Vec<_>>>()?);
                    if let Some(system) = node.attribute("Projection").filter(|it| !it.is_empty()) {
                        self.crs = Crs::from_wkt(system);
                    }
                }
                "Scale" => self.scale = Some(number(node)?),
                "Offset" => self.offset = Some(number(node)?),
                "NoDataValue" => self.no_data = Some(number(node)?),
                "UnitType" => self.unit = Some(text.to_owned()),
                _ => {}
            }
        }
        Ok(())
    }
}

/// The file whose name is that at `path` and a further extension, if there is one.
pub(super) fn appended(path: &Path, extension: &str) -> Option<PathBuf> {
    let mut longer = path.as_os_str().to_owned();
    longer.push(".x");
    replaced(longer.as_ref(), extension)
}

/// The file that differs from `path` in its extension, in either letter case, if there is one.
fn replaced(path: &Path, extension: &str) -> Option<PathBuf> {
    let cases = [extension.to_lowercase(), extension.to_uppercase()];
    cases.into_iter().map(|case| path.with_extension(case)).find(|path| path.is_file())
}

/// Names the file beside a raster in which a problem lies.
pub(super) fn in_sidecar(path: &Path, cause: Problem) -> Problem {
    cause.within(format_args!("{} beside it", path.file_name().unwrap_or_default().display()))
}

fn read_sidecar(path: Option<PathBuf>, read: impl FnOnce(&str) -> Result<()>) -> Result<()> {
    let Some(path) = path else { return Ok(()) };
    input::read_up_to(&path, input::MAX_LIST_BYTES)
        .and_then(|bytes| read(&decode_text_lossy(&bytes)))
        .map_err(|cause| in_sidecar(&path, cause))
}

/// A world file has the steps along a row and down a column, and then the first cell's middle.
fn world_file(text: &str) -> Result<DAffine2> {
    // Programs in many countries write a decimal comma here, and GDAL reads it.
    let [xx, yx, xy, yy, x, y] = six_numbers(text.replace(',', ".").split_whitespace())?;
    let steps = DMat2::from_cols_array(&[xx, yx, xy, yy]);
    Ok(DAffine2::from_mat2_translation(steps, DVec2::new(x, y) - steps * DVec2::splat(0.5)))
}

fn six_numbers<'a>(words: impl Iterator<Item = &'a str>) -> Result<[f64; 6]> {
    let numbers = words.take(6).map(to_number).collect::<Result<Vec<_>>>()?;
    let count = numbers.len();
    numbers
        .try_into()
        .map_err(|_| Problem::Invalid(format!("expected 6 numbers, and found {count}")))
}

fn control_point(node: Node) -> Result<ControlPoint> {
    let [column, row, x, y] =
        ["Pixel", "Line", "X", "Y"].map(|key| to_number(node.attribute(key).unwrap_or_default()));
    Ok(ControlPoint { pixel: DVec2::new(column?, row?), place: DVec2::new(x?, y?) })
}

fn number(node: Node) -> Result<f64> {
    to_number(node.text().unwrap_or_default())
}

fn to_number(word: &str) -> Result<f64> {
    let word = word.trim().as_bytes();
    parse(word)
        .ok_or_else(|| Problem::Invalid(format!("expected a number, and found {}", quote(word))))
}

fn parse_xml(xml: &str) -> Result<Document<'_>> {
    Document::parse(xml.trim())
        .map_err(|error| Problem::Invalid(format!("GDAL's metadata is not XML: {error}")))
}
