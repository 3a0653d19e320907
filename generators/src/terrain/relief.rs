//! The height of the land: continents, hills and ranges, cut by rivers and gullies.
//!
//! It is domain-warped fractal noise, with ridged noise for the mountains.

use std::cell::LazyCell;

use glam::{I64Vec2, Vec2};

use super::dual::Dual;
use budwood_world::noise::{Noise, NoisePoint, smoothstep};
use budwood_world::noise::{OctaveValues, Octaves};

/// All ground lies between these.
const MIN_HEIGHT: f32 = -100.0;
pub(super) const MAX_HEIGHT: f32 = 1600.0;

#[derive(Clone, Copy)]
pub(super) struct TerrainRelief {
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

impl TerrainRelief {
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
        let place =
            NoisePoint { column, offset: Vec2::new(unwarped.at(0), unwarped.at(1)) * 130.0 };
        let broad = self.continents_and_hills.at(place);
        let winding = self.rivers_and_ranges.at(place);
        let mountains = LazyCell::new(|| self.mountains.at(place));
        let inland = Dual::noise(&broad, 0..5, 13, 0.52) + 0.1;
        let course = Dual::noise(&winding, 0..4, 12, 0.45);
        let valley = course.fold(0.01);
        let watershed = valley.smoothstep(-0.01, 0.13);

        let coast =
            inland.smoothstep(-0.04, 0.04) * 20.0 + inland.smoothstep(0.0, -0.35) * -70.0 + -10.0;
        let plain = coast + inland.smoothstep(0.02, 0.5) * valley.smoothstep(0.0, 0.25) * 90.0;
        let hills = (Dual::noise(&broad, 5..8, 10, 0.5) + 0.25).smoothstep(-0.3, 1.1);
        let mut land = plain + hills * inland.smoothstep(-0.07, 0.12) * watershed * 190.0;
        let range = Dual::noise(&winding, 4..6, 13, 0.6) + inland * 0.35;
        let ruggedness = range.smoothstep(-0.3, 0.5) * inland.smoothstep(-0.15, 0.36);
        if ruggedness.value > 0.0 {
            let shoulder =
                valley.smoothstep(-0.02, 0.36) * 0.5 + valley.smoothstep(0.0, 0.75) * 0.5;
            land = land + ruggedness * shoulder * peaks(&mountains) * 1650.0;
        }

        let (carving, spur) = self.erosion(place, land);
        let knolls = unwarped.fbm(2, 2) * (3.0 + 5.0 * watershed.value);
        let crags = if land.value <= 200.0 { 0.0 } else { crags(&mountains, land.value) };
        let height = land.value + carving + knolls + crags;
        let bed = coast.value.min(-8.0);
        let height = bed + (height - bed) * smoothstep(0.002, 0.024, course.value.abs());
        Elevation {
            height: height.clamp(MIN_HEIGHT, MAX_HEIGHT),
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
    fn erosion(&self, place: NoisePoint, land: Dual) -> (f32, f32) {
        let steepness = land.slope.length().min(1.3) * smoothstep(4.0, 70.0, land.value);
        if steepness == 0.0 {
            return (0.0, 0.0);
        }
        let mut carving = 0.0;
        let mut spur = 0.0;
        let mut slope = land.slope;
        let mut strength = steepness * (0.085 + 0.06 * smoothstep(100.0, 500.0, land.value));
        for scale in (4..10).rev() {
            let across = slope.perp() / (slope.length_squared() + 0.06).sqrt();
            let (ripple, rise) = self.gullies.ripples(place, scale, across);
            carving += ripple * strength * (1 << scale) as f32;
            slope += rise * strength * 0.6;
            spur += ripple * strength;
            strength *= 0.74 + 0.24 * smoothstep(150.0, 600.0, land.value);
        }
        // It never digs as deep as the sea.
        let depth = (-carving).max(0.0);
        (carving + depth * depth / (depth + land.value), (spur * 4.0).clamp(-1.0, 1.0))
    }
}

/// From about 0.15 to 1: main ridges, and lesser ones that are strongest where they cross those.
fn peaks(mountains: &OctaveValues) -> Dual {
    let crest = |lane: usize| {
        let crest = Dual::noise(mountains, lane..lane + 1, 11 - lane, 0.0).fold(0.02) * -1.3 + 1.0;
        crest * crest
    };
    let summits = Dual::noise(mountains, 6..7, 10, 0.0) * 0.5 + 0.8;
    crest(0) * summits * (crest(1) * (crest(2) * 0.2 + 0.34) + 0.36) + 0.14
}

/// Buttresses and ledges, which break up the faces of mountains.
fn crags(mountains: &OctaveValues, height: f32) -> f32 {
    let ridge = |scale: usize| (0.22 - mountains.at(11 - scale).abs()) * (1 << scale) as f32;
    0.42 * (ridge(8) + ridge(7) + ridge(6)) * smoothstep(200.0, 600.0, height)
}
