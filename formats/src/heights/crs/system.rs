//! A system's two parts: what the map's coordinates are, and what its heights are.

use glam::{DMat2, DVec2};

use super::projection::Projection;
use super::unit::FOOT;
use super::{CrsResult, Ellipsoid};

/// A coordinate reference system. A file may name either part, or neither.
pub(in crate::heights) struct Crs {
    pub(in crate::heights) horizontal: CrsResult<Option<Horizontal>>,
    /// The metres in one unit of height; negative if the values are depths.
    pub(in crate::heights) vertical: CrsResult<Option<f64>>,
    /// The horizontal part's name, if the file says enough to tell where on the globe that lies.
    pub(in crate::heights) name: Option<String>,
}

/// What a map's coordinates are.
pub(in crate::heights) enum Horizontal {
    /// Longitude and latitude, in units of this many degrees.
    Geographic { degrees: f64, ellipsoid: Ellipsoid },
    /// Lengths in units of this many metres. With no projection, they are true to scale.
    Planar { metres: f64, projection: Option<Box<Projection>> },
}

impl Crs {
    pub(in crate::heights) const UNNAMED: Self =
        Self { horizontal: Ok(None), vertical: Ok(None), name: None };

    pub(in crate::heights) fn is_named(&self) -> bool {
        !matches!(self, Self { horizontal: Ok(None), vertical: Ok(None), .. })
    }
}

impl Horizontal {
    pub(in crate::heights) const DEGREES: Self =
        Self::Geographic { degrees: 1.0, ellipsoid: Ellipsoid::WGS_84 };

    /// The system of a PROJ string, with the metres in its unit of height if it has one.
    pub(super) fn from_proj(definition: &str) -> CrsResult<(Self, Option<f64>)> {
        let projection = Projection::new(definition)?;
        let height_unit = projection.height_unit;
        let horizontal = match projection.unit() {
            Some(metres) => Self::Planar { metres, projection: Some(Box::new(projection)) },
            None => Self::DEGREES,
        };
        Ok((horizontal, height_unit))
    }

    /// What turns a step in the map's coordinates, near `place`, into metres east and north.
    pub(in crate::heights) fn to_metres(&self, place: DVec2) -> CrsResult<DMat2> {
        match *self {
            Self::Geographic { degrees, ellipsoid } => {
                let latitude = place.y * degrees;
                if latitude.abs() > 90.0 {
                    return Err(format!(
                        "its system is in degrees, but its latitude is {latitude}"
                    ));
                }
                Ok(DMat2::from_diagonal(ellipsoid.degree_at(latitude) * degrees))
            }
            Self::Planar { metres, projection: None } => Ok(DMat2::IDENTITY * metres),
            Self::Planar { metres, projection: Some(ref projection) } => {
                Ok(projection.to_ground(place * metres)? * metres)
            }
        }
    }

    /// The metres in a unit of height, where the file gives none: feet on a grid in feet.
    pub(in crate::heights) fn default_height_unit(&self) -> f64 {
        match *self {
            // The feet of all countries agree to this.
            Self::Planar { metres, .. } if (metres - FOOT).abs() < 1e-4 => metres,
            _ => 1.0,
        }
    }
}
