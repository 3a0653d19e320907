//! The shape of the Earth, or of another body.

use glam::DVec2;

#[derive(Clone, Copy)]
pub(in crate::heights) struct Ellipsoid {
    /// The equator's radius, in metres.
    pub(super) radius: f64,
    pub(super) eccentricity_squared: f64,
}

impl Ellipsoid {
    /// It stands in for all of the Earth's ellipsoids, which differ by a part in ten thousand.
    pub(in crate::heights) const WGS_84: Self =
        Self { radius: 6_378_137.0, eccentricity_squared: 6.694_379_990_14e-3 };

    /// An inverse flattening of 0 is a sphere's, as in well-known text.
    pub(super) fn new(radius: f64, inverse_flattening: f64) -> Self {
        let flattening = if inverse_flattening == 0.0 { 0.0 } else { inverse_flattening.recip() };
        Self { radius, eccentricity_squared: flattening * (2.0 - flattening) }
    }

    /// The metres in a degree of longitude, and in one of latitude.
    pub(in crate::heights) fn degree_at(self, latitude: f64) -> DVec2 {
        // `libm` gives the same bits everywhere, and so the same digest.
        let (sine, cosine) = libm::sincos(latitude.to_radians());
        let w_squared = 1.0 - self.eccentricity_squared * sine * sine;
        DVec2::new(cosine, (1.0 - self.eccentricity_squared) / w_squared) * self.radius.to_radians()
            / w_squared.sqrt()
    }
}
