//! Coordinate reference systems: how long a map's units are on the ground, and the way from one to another.
//!
//! A system comes from GeoTIFF's keys or from well-known text. A world keeps it by a *name*, which is
//! `EPSG:` and a code, or else well-known text.

mod ellipsoid;
mod epsg;
mod geokeys;
mod name;
mod projection;
mod reprojection;
mod system;
mod unit;
mod wkt;

pub(super) use self::ellipsoid::Ellipsoid;
pub(super) use self::geokeys::RASTER_TYPE;
pub(super) use self::geokeys::geokeys_of;
pub(super) use self::reprojection::Reprojection;
pub(super) use self::system::{Crs, Horizontal};
pub(super) use self::unit::{metres_in, name_of_unit};

/// A part of a system, or else a message that says what is not supported. The error is raised only
/// if the import needs that part.
pub(super) type CrsResult<T> = Result<T, String>;
