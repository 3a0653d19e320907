//! Where the samples of a pixel go, and how fine a detail they see.

use budwood_world::render::{Options, Quality};
use glam::DVec2;

/// The offset of a sample from its pixel's centre, from -0.5 to 0.5. The first is the centre.
///
/// They are Roberts's R2 low-discrepancy sequence, of which any run covers the pixel evenly.
pub fn jitter(sample: u32) -> DVec2 {
    const PLASTIC: f64 = 1.324_717_957_244_746;
    let step = DVec2::new(1.0 / PLASTIC, 1.0 / (PLASTIC * PLASTIC));
    (step * f64::from(sample) + 0.5).fract() - 0.5
}

/// How many times finer than its pixels `Lod::Auto` draws a world that has smooth ground.
///
/// Triangles give way to cubes where a voxel is smaller than a pixel, to save fitting them. A
/// small picture needs few, so it gets the detail of 1280 x 720 pixels, up to four times its own,
/// unless its quality is low.
pub fn smooth_fineness(options: &Options) -> f64 {
    let pixels = |options: &Options| options.size.as_dvec2().element_product();
    let limit = if options.quality == Quality::Low { 1.0 } else { 4.0 };
    (pixels(&Options::default()) / pixels(options)).sqrt().clamp(1.0, limit)
}
