//! Where the samples of a pixel go.

use glam::DVec2;

/// The offset of a sample from its pixel's centre, from -0.5 to 0.5. The first is the centre.
///
/// They are the R2 sequence, of which any run covers the pixel evenly.
pub fn jitter(sample: u32) -> DVec2 {
    const PLASTIC: f64 = 1.324_717_957_244_746;
    let step = DVec2::new(1.0 / PLASTIC, 1.0 / (PLASTIC * PLASTIC));
    (step * f64::from(sample) + 0.5).fract() - 0.5
}
