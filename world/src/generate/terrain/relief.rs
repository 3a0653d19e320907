//! The height of the land: continents, hills and ranges, cut by rivers and gullies.

use std::cell::LazyCell;

use glam::{I64Vec2, Vec2};

use super::sloped::Sloped;
use crate::generate::noise::{Noise, Place, ramp};
use crate::generate::octaves::{Octaves, Values};

/// All ground lies between these.
const LOWEST: f32 = -100.0;
pub(super) const HIGHEST: f32 = 1600.0;

#[derive(Clone, Copy)]
pub(super) struct Relief {
    /// The warp on each axis, and the knolls.
    unwarped: Octaves,
    continents_and_hills: Octaves,
    rivers_and_ranges: Octaves,
    /// Ridges, from the main ones down to crags; and summits.
    mountains: Octaves,
    gullies: Noise,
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
        Self {
            unwarped: Octaves::new(&[(east, 9, 1), (south, 9, 1), (knolls, 7, 2)]),
            continents_and_hills: Octaves::new(&[(continents, 13, 5), (hills, 10, 3)]),
            rivers_and_ranges: Octaves::new(&[(rivers, 12, 4), (ranges, 13, 2)]),
            mountains: Octaves::new(&[(ridges, 11, 6), (knolls, 10, 1)]),
            gullies,
        }
    }

    pub(super) fn at(&self, column: I64Vec2) -> Elevation {
        // Warping bends coasts, rivers and ridges, which would otherwise follow the lattice.
        let unwarped = self.unwarped.at(column.into());
        let place = Place { column, offset: Vec2::new(unwarped.at(0), unwarped.at(1)) * 130.0 };
        let (broad, winding) =
            (self.continents_and_hills.at(place), self.rivers_and_ranges.at(place));
        let mountains = LazyCell::new(|| self.mountains.at(place));
        let inland = Sloped::noise(&broad, 0..5, 13, 0.52) + 0.1;
        let course = Sloped::noise(&winding, 0..4, 12, 0.45);
        let valley = course.fold(0.01);
        let watershed = valley.ramp(-0.01, 0.13);

        let coast = inland.ramp(-0.04, 0.04) * 20.0 + inland.ramp(0.0, -0.35) * -70.0 + -10.0;
        let plain = coast + inland.ramp(0.02, 0.5) * valley.ramp(0.0, 0.25) * 90.0;
        let hills = (Sloped::noise(&broad, 5..8, 10, 0.5) + 0.25).ramp(-0.3, 1.1);
        let mut land = plain + hills * inland.ramp(-0.07, 0.12) * watershed * 190.0;
        let range = Sloped::noise(&winding, 4..6, 13, 0.6) + inland * 0.35;
        let ruggedness = range.ramp(-0.3, 0.5) * inland.ramp(-0.15, 0.36);
        if ruggedness.value > 0.0 {
            let shoulder = valley.ramp(-0.02, 0.36) * 0.5 + valley.ramp(0.0, 0.75) * 0.5;
            land = land + ruggedness * shoulder * peaks(&mountains) * 1650.0;
        }

        let (carving, spur) = self.erosion(place, land);
        let knolls = unwarped.layered(2, 2) * (3.0 + 5.0 * watershed.value);
        let crags = if land.value <= 200.0 { 0.0 } else { crags(&mountains, land.value) };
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

/// From about 0.15 to 1: main ridges, and lesser ones that are strongest where they cross those.
fn peaks(mountains: &Values) -> Sloped {
    let crest = |lane: usize| {
        let crest =
            Sloped::noise(mountains, lane..lane + 1, 11 - lane, 0.0).fold(0.02) * -1.3 + 1.0;
        crest * crest
    };
    let summits = Sloped::noise(mountains, 6..7, 10, 0.0) * 0.5 + 0.8;
    crest(0) * summits * (crest(1) * (crest(2) * 0.2 + 0.34) + 0.36) + 0.14
}

/// Buttresses and ledges, which break up the faces of mountains.
fn crags(mountains: &Values, height: f32) -> f32 {
    let ridge = |scale: usize| (0.22 - mountains.at(11 - scale).abs()) * (1 << scale) as f32;
    0.42 * (ridge(8) + ridge(7) + ridge(6)) * ramp(200.0, 600.0, height)
}
