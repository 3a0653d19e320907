//! The shape of the land, and what covers it.

use glam::{I64Vec2, I64Vec3, Vec2};

use super::roles;
use crate::generate::noise::{Noise, Place, hash, ramp};
use crate::palette::Role;

/// No ground lies below this height, or reaches the next.
pub(super) const LOWEST: i32 = -52;
pub(super) const HIGHEST: i32 = 600;

const TREE_LINE: f32 = 190.0;
const SNOW_LINE: f32 = 240.0;

#[derive(Clone, Copy, Debug)]
pub(super) struct Land {
    seed: u64,
    warp: [Noise; 2],
    continents: Noise,
    ranges: Noise,
    ridges: Noise,
    hills: Noise,
    rivers: Noise,
    moisture: Noise,
    patches: Noise,
    crags: Noise,
}

/// The smooth fields at one place, which are sampled sparsely and interpolated.
#[derive(Clone, Copy, Default)]
pub(super) struct Sample {
    pub(super) height: f32,
    /// About ±0.5: decides between forest and meadow, and lush and dry grass.
    pub(super) moisture: f32,
    /// About ±0.5, and changing within a few steps: frays the borders between covers.
    pub(super) patch: f32,
}

impl Land {
    pub(super) fn new(seed: u64) -> Self {
        let noise = |field| Noise::new(seed, field);
        Self {
            seed,
            warp: [noise(0), noise(1)],
            continents: noise(2),
            ranges: noise(3),
            ridges: noise(4),
            hills: noise(5),
            rivers: noise(6),
            moisture: noise(7),
            patches: noise(8),
            crags: noise(9),
        }
    }

    /// Random bits for a cell of some grid.
    pub(super) fn random(&self, cell: I64Vec2) -> u64 {
        hash(self.seed, cell.x, cell.y)
    }

    pub(super) fn sample(&self, column: I64Vec2) -> Sample {
        Sample {
            height: self.height(column),
            moisture: self.moisture.layered(column.into(), 8, 3),
            patch: self.patches.layered(column.into(), 4, 2),
        }
    }

    pub(super) fn height(&self, column: I64Vec2) -> f32 {
        // Warping bends coasts, rivers and ridges, which would otherwise follow the lattice.
        let offset = Vec2::from(self.warp.map(|warp| warp.layered(column.into(), 9, 2))) * 130.0;
        let place = Place { column, offset };
        let inland = self.continents.layered(place, 11, 4) + 0.12;
        let valley = self.rivers.layered(place, 11, 4).abs();
        let ruggedness =
            ramp(-0.35, 0.45, self.ranges.at(place, 11) + 0.5 * inland) * ramp(-0.08, 0.45, inland);

        let shelf = -44.0 * ramp(0.0, 0.35, -inland)
            + 26.0 * ramp(0.0, 0.3, inland)
            + 40.0 * inland.clamp(-0.1, 0.1);
        let hills = self.hills.layered(place, 8, 5) * (8.0 + 44.0 * ramp(-0.05, 0.3, inland));
        let mountains =
            if ruggedness > 0.0 { 500.0 * ruggedness * self.ridges(place) } else { 0.0 };
        let land = shelf + hills + mountains * (0.04 + 0.96 * ramp(-0.05, 0.5, valley));
        let river_bed = land.min(-11.0);
        let height = river_bed + (land - river_bed) * ramp(-0.01, 0.12, valley);
        // Crags break up the valley walls, which are otherwise as smooth as the ramps that cut them.
        let crags = 0.5 - 2.0 * self.crags.layered(place, 6, 3).abs();
        let roughness = 2.0 + 14.0 * ruggedness * ramp(10.0, 90.0, height);
        (height + crags * roughness).clamp(LOWEST as f32 + 1.0, HIGHEST as f32 - 1.0)
    }

    /// Sharp crests from 0 to about 1. Finer octaves fade where the slope so far is steep or the
    /// ground is low, which leaves smooth valleys and scree, as erosion does.
    fn ridges(&self, place: Place) -> f32 {
        let (mut height, mut strength, mut slope) = (0.12, 0.46, Vec2::ZERO);
        for scale in (3..=9).rev() {
            let (value, gradient) = self
                .ridges
                .with_slope(Place { offset: place.offset + slope * 9.0, ..place }, scale);
            let crest = (1.0 - 1.35 * value.abs()).max(0.0);
            height += strength * crest * crest / (1.0 + 0.25 * slope.length_squared());
            slope -= gradient * value * crest;
            strength *= 0.4 + 0.11 * crest;
        }
        height
    }

    /// A view across water or a valley to a mountain, searched for around the origin.
    pub(super) fn viewpoint(&self) -> (I64Vec3, I64Vec3) {
        let candidates = (-24..=24).flat_map(|x| (-24..=24).map(move |z| I64Vec2::new(x, z) * 300));
        // With the default sun, these directions have the light from the side.
        let directions =
            [I64Vec2::new(10, 0), I64Vec2::new(9, -4), I64Vec2::new(-7, -7), I64Vec2::new(-9, -4)];
        let views = candidates
            .filter(|&from| (5.0..40.0).contains(&self.height(from)))
            .flat_map(|from| directions.map(|step| (from, step)));
        let scored = views.map(|(from, step)| {
            ((self.appeal(from, step) * 16.0) as i64, from.to_array(), step.to_array())
        });
        let (_, from, step) = scored.max().unwrap_or((0, [0, 0], [10, 0]));
        let (from, to) = (I64Vec2::from(from), I64Vec2::from(from) + I64Vec2::from(step) * 60);
        let eye = self.height(from).max(0.0) as i64 + 70;
        (I64Vec3::new(from.x, eye, from.y), I64Vec3::new(to.x, eye - 10, to.y))
    }

    /// Favours woods close by, open water behind them, and peaks in the distance that fit the picture.
    fn appeal(&self, from: I64Vec2, step: I64Vec2) -> f32 {
        let samples = |distances: [i64; 3]| {
            let place = move |distance: i64, side: i64| {
                from + step * distance + step.perp() * (distance * side / 10)
            };
            distances.into_iter().flat_map(move |distance| {
                [-5, -2, 2, 5].map(|side| self.sample(place(distance, side)))
            })
        };
        let woods: f32 = samples([14, 18, 23])
            .map(|at| at.forest().min(0.5) - ramp(30.0, 70.0, at.height))
            .sum();
        let water: f32 = samples([32, 42, 52])
            .map(|at| ramp(0.0, 6.0, -at.height) - ramp(30.0, 120.0, at.height))
            .sum();
        let peaks: f32 = samples([90, 105, 120]).map(|at| ramp(60.0, 360.0, at.height)).sum();
        woods + water.min(8.0) + 1.5 * peaks
    }
}

impl Sample {
    #[inline]
    pub(super) fn mean(self, other: Self) -> Self {
        Self {
            height: (self.height + other.height) / 2.0,
            moisture: (self.moisture + other.moisture) / 2.0,
            patch: (self.patch + other.patch) / 2.0,
        }
    }

    /// The role of the surface, or `None` for bare rock.
    pub(super) fn cover(self, steepness: f32) -> Option<Role> {
        let Self { height, moisture, patch } = self;
        let altitude = height + 60.0 * moisture + 36.0 * patch;
        if altitude > SNOW_LINE && steepness < 1.3 + 0.8 * patch + (altitude - SNOW_LINE) / 110.0 {
            Some(roles::SNOW)
        } else if steepness > 1.3 + 0.8 * patch - 1.2 * ramp(TREE_LINE - 60.0, SNOW_LINE, altitude)
        {
            None
        } else if height < 2.2 + 3.0 * patch {
            Some(roles::SAND)
        } else {
            let dryness = 1.3 - 3.2 * moisture + 1.2 * patch + height / 110.0;
            Some(roles::GRASS[(dryness as usize).min(3)])
        }
    }

    /// The chance that a tree stands here.
    pub(super) fn forest(self) -> f32 {
        let woods = 0.025 + 0.85 * ramp(-0.1, 0.14, self.moisture);
        woods * ramp(3.0, 7.0, self.height) * (1.0 - ramp(TREE_LINE - 60.0, TREE_LINE, self.height))
    }
}
