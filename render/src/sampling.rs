//! Where the samples of a pixel go, and how fine a detail they see.

use std::f64::consts::TAU;

use budwood_world::render::{Lens, Options, Quality};
use glam::{DVec2, DVec3, Vec3};

const GOLDEN_ANGLE: f64 = TAU * 0.381_966_011_250_105;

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

/// Where a sample's rays leave a lens, in voxels to the right of its middle and below it. The first
/// leaves from the middle, and the others lie on Vogel's spiral, by a sequence that covers it evenly.
pub fn lens_offset(lens: Lens, sample: u32) -> DVec2 {
    let area = f64::from(sample.reverse_bits()) / 2f64.powi(32);
    DVec2::from_angle(GOLDEN_ANGLE * f64::from(sample)) * area.sqrt() * lens.aperture / 2.0
}

/// One of `count` directions that cover the sphere evenly, from the top down: a Fibonacci lattice.
pub(crate) fn on_sphere(index: u32, count: u32) -> DVec3 {
    let height = 1.0 - 2.0 * (f64::from(index) + 0.5) / f64::from(count);
    let level = DVec2::from_angle(GOLDEN_ANGLE * f64::from(index)) * (1.0 - height * height).sqrt();
    DVec3::new(level.x, height, level.y)
}

/// How bright a linear colour looks.
pub fn luminance(color: Vec3) -> f32 {
    color.dot(Vec3::new(0.2126, 0.7152, 0.0722))
}
