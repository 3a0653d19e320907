//! The size of a degree on the WGS 84 ellipsoid.

use glam::DVec2;

/// The equator's radius, in metres.
const RADIUS: f64 = 6_378_137.0;
const ECCENTRICITY_SQUARED: f64 = 6.694_379_990_14e-3;

/// The metres in a degree of longitude, and in one of latitude.
pub(super) fn degree_at(latitude: f64) -> DVec2 {
    // `libm` gives the same bits everywhere, and so the same digest.
    let (sine, cosine) = libm::sincos(latitude.to_radians());
    let squeeze = 1.0 - ECCENTRICITY_SQUARED * sine * sine;
    DVec2::new(cosine, (1.0 - ECCENTRICITY_SQUARED) / squeeze) * RADIUS.to_radians()
        / squeeze.sqrt()
}

/// The metres of ground in a metre of the Web Mercator projection, this far north on it.
pub(super) fn mercator_metre(northing: f64) -> f64 {
    libm::cosh(northing / RADIUS).recip()
}
