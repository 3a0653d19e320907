//! All that is known of one column: its height, water, climate and caves.

use glam::I64Vec2;

use super::relief::TerrainRelief;
use super::roles;
use crate::landscape::footprint::slope_at;
use crate::landscape::paint::grass_shade;
use crate::landscape::spline::Interpolate;
use crate::vegetation::Conditions;
use budwood_world::Role;
use budwood_world::Scatter;
use budwood_world::noise::Octaves;
use budwood_world::noise::{Noise, smoothstep};

/// The height at which trees end, in an average climate.
const TREE_LINE: f32 = 470.0;
/// The chill from which snow lies.
const SNOW: f32 = 1.35;
/// One lake may lie in each cell of a grid this wide. All that it shapes stays in its cell.
const LAKE_SPACING: i64 = 1024;

pub(super) struct Land {
    relief: TerrainRelief,
    lakes: Scatter,
    shores: Noise,
    /// Patches, moisture at two scales, and warmth.
    climate: Octaves,
    /// Tunnels, and chambers at two scales.
    caves: Octaves,
}

/// The smooth fields at one place, which are sampled sparsely and interpolated.
#[derive(Clone, Copy)]
pub(super) struct LandSample {
    pub(super) height: f32,
    /// The level of the nearest lake, or of the sea.
    pub(super) water: f32,
    /// As in a [`Conditions`].
    moisture: f32,
    chill: f32,
    /// About ±0.5, and changing within a few steps: frays the borders between covers.
    patch: f32,
    /// The nearest tunnel: the signed distance to its axis, its radius, and the height of its floor.
    tunnel: [f32; 3],
}

impl Land {
    pub(super) fn new(seed: u64) -> Self {
        let [shores, moisture, warmth, patches, tunnels, chambers] =
            std::array::from_fn(|field| Noise::new(seed, 20 + field as i64));
        let lakes = Scatter::new(LAKE_SPACING, seed).and_then(|grid| grid.with_jitter(0.1));
        let lakes = lakes.expect("the spacing and the jitter are in range");
        Self {
            relief: TerrainRelief::new(seed),
            lakes,
            shores,
            climate: Octaves::new(&[
                (patches, 5, 2),
                (moisture, 12, 1),
                (moisture, 9, 3),
                (warmth, 12, 1),
            ]),
            caves: Octaves::new(&[(tunnels, 9, 1), (chambers, 7, 1), (chambers, 9, 1)]),
        }
    }

    pub(super) fn sample(&self, column: I64Vec2) -> LandSample {
        let elevation = self.relief.at(column);
        let place = column.into();
        let (height, water, dryness) = self.flood(column, elevation.height);
        let climate = self.climate.at(place);
        let caves = self.caves.at(place);
        let patch = climate.fbm(0, 2);
        let moisture = 0.75 * climate.at(2) + 0.8 * climate.fbm(3, 3);
        let chill = height / TREE_LINE + 0.55 * climate.at(6) + 0.08;

        // A tunnel follows a line on which its noise is zero. It keeps to the level of the plain, so it
        // runs into the hills from their feet.
        let (course, gradient) = caves.with_gradient(0);
        let chamber = caves.at(1);
        let floor = elevation.plain + 24.0 + 14.0 * caves.at(2);
        let shelter =
            smoothstep(0.05, 0.12, elevation.incline).max(smoothstep(12.0, 30.0, height - floor));
        let inland =
            dryness * smoothstep(6.0, 12.0, floor) * smoothstep(0.1, 0.5, elevation.watershed);
        let openness = shelter * inland;
        let radius = (15.0 + 16.0 * chamber.abs() + 3.0 * patch) * openness - 7.0;
        let aside = course * 512.0 / (gradient.length() + 0.1) + 22.0 * chamber;
        // Where its roof would be thin the hill swells over it, so its mouth is an arch, not a trench.
        let over =
            smoothstep(0.0, 8.0, radius) * smoothstep(0.0, 20.0, radius + 20.0 - aside.abs());
        let hood =
            (floor + 1.5 * radius + 6.0 - height).max(0.0) * smoothstep(2.0, 6.0, height - floor);
        LandSample {
            height: height + over * hood + 2.2 * patch * dryness,
            water,
            // Woods climb the gullies, and snow lingers in them.
            moisture: moisture - 0.14 * elevation.spur + 0.2 * elevation.incline.min(0.6) - 0.02,
            chill: chill - 0.3 * elevation.spur * smoothstep(0.9, 1.4, chill),
            patch,
            tunnel: [aside, radius, floor],
        }
    }

    /// What a plant finds at any column.
    pub(super) fn conditions(&self, column: I64Vec2) -> Option<Conditions> {
        let sample = self.sample(column);
        let height = |column| self.sample(column).height;
        sample.is_firm().then(|| sample.conditions(slope_at(column, sample.height, height)))
    }

    /// Sinks a lake into the relief, inside a rim that holds it. Gives the new height, the level of the
    /// water, and a share that runs from 0 at the lake to 1 away from it.
    fn flood(&self, column: I64Vec2, height: f32) -> (f32, f32, f32) {
        let untouched = (height, 0.0, 1.0);
        let mut lake = self.lakes.candidate(column.div_euclid(I64Vec2::splat(LAKE_SPACING)));
        let radius = lake.random.within(80.0..140.0) as f32;
        let distance = (column - lake.position).as_vec2().length() / radius;
        if lake.random.chance(0.4) || distance > 2.9 {
            return untouched;
        }
        let distance = distance * (1.15 + 1.1 * self.shores.fbm(column.into(), 8, 3)).max(0.7);
        if distance > 2.0 {
            return untouched;
        }
        let middle = self.relief.at(lake.position);
        if middle.height < 30.0 || middle.incline > 0.17 || middle.watershed < 1.0 {
            return untouched;
        }
        let level = (middle.height - 8.0).floor();
        let basin = level
            + 22.0 * (distance - 1.0).max(-0.8)
            + 9.0 * (smoothstep(0.5, 1.0, distance) - 1.0);
        let dryness = smoothstep(1.15, 2.0, distance);
        (basin + (height - basin) * dryness, if distance < 1.15 { level } else { 0.0 }, dryness)
    }
}

impl LandSample {
    /// The role of the surface, where it rises by `slope` for each voxel.
    #[inline]
    pub(super) fn cover(&self, slope: f32) -> Role {
        let Self { height, water, moisture, patch, .. } = *self;
        let chill = self.chill + 0.14 * patch;
        let slope = slope + 0.3 * patch;
        if height < water + 1.4 + 2.0 * patch && slope < 1.0 {
            if height < water - 5.0 { roles::SILT } else { roles::SAND }
        } else if chill > SNOW && slope < 1.15 + 1.5 * (chill - SNOW).min(1.1) {
            roles::SNOW
        } else if slope > 1.35 - 0.6 * smoothstep(0.6, 1.1, chill) - smoothstep(1.0, SNOW, chill) {
            let band = (0.5 * height + 160.0 * moisture + 14.0 * patch + 256.0) as usize / 14;
            if slope < 0.62 {
                roles::SCREE
            } else {
                roles::CRAGS[[0, 1, 0, 2, 1, 1, 0, 2][band % 8]]
            }
        } else {
            let dryness = 0.3 - 0.85 * moisture + 0.12 * patch + 0.4 * smoothstep(0.6, 1.2, chill);
            Role(roles::GRASS.0 + grass_shade(dryness))
        }
    }

    /// The heights of the floor and the roof of a tunnel, if one passes. They may be above the ground.
    #[inline]
    pub(super) fn cave(&self) -> Option<[f32; 2]> {
        let [aside, radius, floor] = self.tunnel;
        let half = (radius > aside.abs()).then(|| (radius * radius - aside * aside).sqrt())?;
        Some([floor - 0.2 * half, floor + (1.35 + 0.5 * self.patch) * half])
    }

    /// Whether it is out of the water, and clear of the mouth of any cave.
    #[inline]
    pub(super) fn is_firm(&self) -> bool {
        let [aside, radius, floor] = self.tunnel;
        let is_undermined = radius > 0.0
            && aside.abs() < radius + 4.0
            && (floor - 0.2 * radius - 1.0..floor + 1.5 * radius + 3.0).contains(&self.height);
        self.height > self.water + 1.0 && !is_undermined
    }

    #[inline]
    pub(super) fn conditions(&self, slope: f32) -> Conditions {
        let Self { height, moisture, chill, .. } = *self;
        Conditions { height, slope, moisture, chill, is_fertile: self.cover(slope) >= roles::GRASS }
    }
}

impl Interpolate for LandSample {
    #[inline]
    fn blend([a, b, c]: [&Self; 3], weights: [f32; 3]) -> Self {
        let fields = |at: &Self| [at.height, at.moisture, at.chill, at.patch];
        let [height, moisture, chill, patch] =
            Interpolate::blend([&fields(a), &fields(b), &fields(c)], weights);
        let tunnel = Interpolate::blend([&a.tunnel, &b.tunnel, &c.tunnel], weights);
        // Water is level, and its rim hides the step from one level to the next.
        Self { height, water: b.water, moisture, chill, patch, tunnel }
    }
}
