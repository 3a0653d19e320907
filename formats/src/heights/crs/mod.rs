//! Coordinate reference systems, as far as they say how long a map's units are on the ground.
//!
//! A system comes from GeoTIFF's keys or from well-known text. Nothing is reprojected: a projection
//! is only asked how it stretches the ground at the middle of the map.

mod ellipsoid;
mod epsg;
mod geokeys;
mod projection;
mod system;
mod unit;
mod wkt;

pub(super) use self::ellipsoid::Ellipsoid;
pub(super) use self::system::{Crs, Horizontal};
pub(super) use self::unit::metres_in;

/// A part of a system, or else a message that says what is not supported. The error is raised only
/// if the import needs that part.
pub(super) type CrsResult<T> = Result<T, String>;
