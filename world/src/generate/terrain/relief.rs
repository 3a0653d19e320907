//! The height of the land: continents, hills and ranges, cut by rivers and gullies.

use glam::{I64Vec2, Vec2};

use super::sloped::Sloped;
use crate::generate::noise::{Noise, Place, ramp};

/// All ground lies between these.
const LOWEST: f32 = -100.0;
pub(super) const HIGHEST: f32 = 1600.0;

#[derive(Clone, Copy)]
pub(super) struct Relief {
    warp: [Noise; 2],
    continents: Noise,
    ranges: Noise,
    ridges: Noise,
    hills: Noise,
    rivers: Noise,
    gullies: Noise,
    knolls: Noise,
}

/// The relief at one column.
pub(super) struct Elevation {
    pub(super) height: f32,
    /// The height without hills or mountains.
    pub(super) plain: f32,
    /// The steepness without the gullies.
    pub(super) incline: f32,
    /// From -1 in a gully to 1 on a spur, and 0 on level ground.
    pub(super) spur: f32,
    /// From 0 in a river to 1 beyond its valley.
    pub(super) watershed: f32,
}

impl Relief {
    pub(super) fn new(seed: u64) -> Self {
        let [east, south, continents, ranges, ridges, hills, rivers, gullies, knolls] =
            std::array::from_fn(|field| Noise::new(seed, field as i64));
        Self { warp: [east, south], continents, ranges, ridges, hills, rivers, gullies, knolls }
    }

    pub(super) fn at(&self, column: I64Vec2) -> Elevation {
        // Warping bends coasts, rivers and ridges, which would otherwise follow the lattice.
        let offset = Vec2::from(self.warp.map(|warp| warp.at(column.into(), 9))) * 130.0;
        let place = Place { column, offset };
        let inland = Sloped::noise(self.continents, place, 13, 5, 0.52) + 0.1;
        let course = Sloped::noise(self.rivers, place, 12, 4, 0.45);
        let valley = course.fold(0.01);
        let watershed = valley.ramp(-0.01, 0.13);

        let coast = inland.ramp(-0.04, 0.04) * 20.0 + inland.ramp(0.0, -0.35) * -70.0 + -10.0;
        let plain = coast + inland.ramp(0.02, 0.5) * valley.ramp(0.0, 0.25) * 90.0;
        let hills = (Sloped::noise(self.hills, place, 10, 3, 0.5) + 0.25).ramp(-0.3, 1.1);
        let mut land = plain + hills * inland.ramp(-0.07, 0.12) * watershed * 190.0;
        let range = Sloped::noise(self.ranges, place, 13, 2, 0.6) + inland * 0.35;
        let ruggedness = range.ramp(-0.3, 0.5) * inland.ramp(-0.15, 0.36);
        if ruggedness.value > 0.0 {
            let shoulder = valley.ramp(-0.02, 0.36) * 0.5 + valley.ramp(0.0, 0.75) * 0.5;
            land = land + ruggedness * shoulder * self.peaks(place) * 1650.0;
        }

        let (carving, spur) = self.erosion(place, land);
        let knolls = self.knolls.layered(column.into(), 7, 2) * (3.0 + 5.0 * watershed.value);
        let crags = self.crags(place, land.value);
        let (height, bed) = (land.value + carving + knolls + crags, coast.value.min(-8.0));
        let height = bed + (height - bed) * ramp(0.002, 0.024, course.value.abs());
        Elevation {
            height: height.clamp(LOWEST, HIGHEST),
            plain: plain.value,
            incline: land.slope.length(),
            spur,
            watershed: watershed.value,
        }
    }

    /// From about 0.15 to 1: main ridges, and lesser ones that are strongest where they cross those.
    fn peaks(&self, place: Place) -> Sloped {
        let crest = |scale| {
            let crest = Sloped::noise(self.ridges, place, scale, 1, 0.0).fold(0.02) * -1.3 + 1.0;
            crest * crest
        };
        let summits = Sloped::noise(self.knolls, place, 10, 1, 0.0) * 0.5 + 0.8;
        crest(11) * summits * (crest(10) * (crest(9) * 0.2 + 0.34) + 0.36) + 0.14
    }

    /// Buttresses and ledges, which break up the faces of mountains.
    fn crags(&self, place: Place, height: f32) -> f32 {
        if height <= 200.0 {
            return 0.0;
        }
        let ridge = |scale: u32| (0.22 - self.ridges.at(place, scale).abs()) * (1 << scale) as f32;
        0.42 * (ridge(8) + ridge(7) + ridge(6)) * ramp(200.0, 600.0, height)
    }

    /// What running water does to a slope, and how much of a spur that leaves.
    ///
    /// Each octave is ripples that run downhill. The next runs down the slope as that leaves it, so
    /// gullies branch. No column needs another, as it would if water were simulated.
    fn erosion(&self, place: Place, land: Sloped) -> (f32, f32) {
        let steepness = land.slope.length().min(1.3) * ramp(4.0, 70.0, land.value);
        if steepness == 0.0 {
            return (0.0, 0.0);
        }
        let (mut carving, mut spur, mut slope) = (0.0, 0.0, land.slope);
        let mut strength = steepness * (0.085 + 0.06 * ramp(100.0, 500.0, land.value));
        for scale in (4..10).rev() {
            let across = slope.perp() / (slope.length_squared() + 0.06).sqrt();
            let (ripple, rise) = self.gullies.ripples(place, scale, across);
            carving += ripple * strength * (1 << scale) as f32;
            slope += rise * strength * 0.6;
            spur += ripple * strength;
            strength *= 0.74 + 0.24 * ramp(150.0, 600.0, land.value);
        }
        // It never digs as deep as the sea.
        let depth = (-carving).max(0.0);
        (carving + depth * depth / (depth + land.value), (spur * 4.0).clamp(-1.0, 1.0))
    }
}
