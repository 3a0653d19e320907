//! The local scale of a map projection: its Jacobian, by central differences.

use glam::{DMat2, DVec2, DVec3};
use proj4rs::Proj;
use proj4rs::adaptors::transform_xyz;

use super::CrsResult;

/// A grid that is true to within this share is taken as true. UTM and national grids are made to
/// be, and their users expect a cell of 10 m to be just that.
const TOLERANCE: f64 = 0.01;
/// The stretch is measured this many metres to each side of a place.
const STEP: f64 = 10.0;
/// The stretch is rounded to this, which hides the last bits in which systems' `sin` differ.
const PRECISION: f64 = 1.0 / (1 << 24) as f64;
/// Parameters that shift the datum, for which grids might be needed, and that turn the axes.
const IGNORED: [&str; 5] = ["+datum=", "+towgs84=", "+nadgrids=", "+geoidgrids=", "+axis="];

pub(in crate::heights) struct Projection {
    proj: Proj,
    /// The PROJ string, with its datum and its axes.
    pub(super) definition: String,
    /// From the map's axes to east and north. Some maps count west and south.
    axes: DMat2,
    /// The metres in the unit of height, if the definition has one.
    pub(super) height_unit: Option<f64>,
}

impl Projection {
    pub(super) fn new(definition: &str) -> CrsResult<Self> {
        let words = || definition.split_whitespace();
        let kept = words().filter(|word| !IGNORED.iter().any(|name| word.starts_with(name)));
        let proj = Proj::from_proj_string(&Vec::from_iter(kept).join(" "))
            .map_err(|error| format!("the projection {definition:?} is not supported ({error})"))?;
        if proj.is_geocent() {
            return Err("a geocentric system is not supported".into());
        }
        let letters = words().find_map(|word| word.strip_prefix("+axis=")).unwrap_or_default();
        let axis = |nth: usize| match letters.as_bytes().get(nth) {
            Some(b'e') => DVec2::X,
            Some(b'w') => DVec2::NEG_X,
            Some(b'n') => DVec2::Y,
            Some(b's') => DVec2::NEG_Y,
            _ => DVec2::AXES[nth],
        };
        let has_height =
            words().any(|word| word.starts_with("+vunits=") || word.starts_with("+vto"));
        let height_unit = has_height.then(|| proj.vto_meter());
        let axes = DMat2::from_cols(axis(0), axis(1));
        Ok(Self { proj, definition: definition.into(), axes, height_unit })
    }

    /// The metres in the map's unit, unless that is degrees.
    pub(super) fn unit(&self) -> Option<f64> {
        (!self.proj.is_latlong()).then(|| self.proj.to_meter())
    }

    /// What turns a step of the map into a step on the ground, at a place that is given in metres.
    /// The grid's east stays east, so a map is not turned to true north.
    pub(super) fn to_ground(&self, place: DVec2) -> CrsResult<DMat2> {
        let outside = || format!("its middle, {place} m, lies outside its projection");
        let [east, north] = self.tangents(self.axes * place).ok_or_else(outside)?;
        let along = east.normalize();
        let stretch = [east.length(), 0.0, north.dot(along), north.cross(along).length()];
        let stretch =
            DMat2::from_cols_array(&stretch.map(|it| (it / PRECISION).round() * PRECISION));
        if !stretch.determinant().is_normal() {
            return Err(outside());
        }
        // Mercator's stretch grows smoothly from the equator, and its tiles should not jump in size.
        let is_mercator = matches!(self.proj.projname(), "merc" | "webmerc");
        let is_true = !is_mercator && stretch.abs_diff_eq(DMat2::IDENTITY, TOLERANCE);
        Ok(if is_true { self.axes } else { stretch * self.axes })
    }

    /// The steps in space that a metre east and a metre north on the map make. Unlike steps in
    /// degrees, they are sound at the poles and across the 180th meridian.
    fn tangents(&self, place: DVec2) -> Option<[DVec3; 2]> {
        let (major, minor) = self.proj.ellipse_parameters();
        let space = Proj::from_proj_string(&format!("+proj=geocent +a={major} +b={minor}")).ok()?;
        let point = |place: DVec2| {
            let place = place / self.proj.to_meter();
            transform_xyz(&self.proj, &space, place.x, place.y, 0.0).ok().map(DVec3::from)
        };
        let [east, north] = DVec2::AXES.map(|axis| {
            Some((point(place + axis * STEP)? - point(place - axis * STEP)?) / (2.0 * STEP))
        });
        Some([east?, north?])
    }
}
