//! The land seen from above: lakes, two tiers of tableland, and mountains behind them.

use glam::{I64Vec2, Vec2};

use crate::landscape::spline::Interpolate;
use budwood_world::noise::Octaves;
use budwood_world::noise::{Noise, NoisePoint, smoothstep};

/// No surface lies above this.
pub(super) const MAX_HEIGHT: f32 = 720.0;
/// How far inland each tier begins.
const TIERS: [f32; 2] = [0.02, 0.21];

#[derive(Clone, Copy, Debug)]
pub(super) struct SmoothRelief {
    /// The warp on each axis, patches and moisture.
    unwarped: Octaves,
    /// Basins, headlands and hills.
    lowland: Octaves,
    scarps: Noise,
    ridges: Octaves,
}

/// The land at one column.
#[derive(Clone, Copy, Default)]
pub(super) struct ReliefSample {
    /// The height of the lowland, and of the top of each tier, as if each went on for ever.
    pub(super) surfaces: [f32; 3],
    /// About how many voxels behind each tier's cliff the column is: negative before it.
    pub(super) behind: [f32; 2],
    /// 1 along a cliff, and 0 where a tier may be a mere pillar, which carving would cut adrift.
    pub(super) bulk: f32,
    /// About ±0.5: decides between woods and meadow, and lush and dry grass.
    pub(super) moisture: f32,
    /// About ±0.5, and changing within a few steps: frays the borders between covers.
    pub(super) patch: f32,
}

impl SmoothRelief {
    pub(super) fn new(seed: u64) -> Self {
        let [east, south, basins, headlands, scarps, ridges, hills, moisture, patches] =
            std::array::from_fn(|field| Noise::new(seed, 100 + field as i64));
        Self {
            unwarped: Octaves::new(&[
                (east, 8, 1),
                (south, 8, 1),
                (patches, 5, 3),
                (moisture, 8, 2),
            ]),
            lowland: Octaves::new(&[(basins, 11, 1), (headlands, 9, 4), (hills, 7, 3)]),
            scarps,
            ridges: Octaves::new(&[(ridges, 9, 7)]),
        }
    }

    pub(super) fn sample(&self, column: I64Vec2) -> ReliefSample {
        let unwarped = self.unwarped.at(column.into());
        let place = NoisePoint { column, offset: 50.0 * Vec2::new(unwarped.at(0), unwarped.at(1)) };
        let octaves = self.lowland.at(place);
        let (basin, basin_slope) = octaves.with_gradient(0);
        let mut inland = basin + 0.08;
        let mut slope = basin_slope / 2048.0;
        for (lane, scale, strength) in [(1, 9, 0.3), (2, 8, 0.22), (3, 7, 0.12)] {
            let (value, gradient) = octaves.with_gradient(lane);
            inland += strength * value;
            slope += gradient * (strength / (1 << scale) as f32);
        }
        let patch = unwarped.fbm(2, 3);
        // Dividing by the slope makes a distance, to which buttresses and gullies are added.
        let voxels = (slope.length_squared() + 4e-7).sqrt().recip();
        let bulk = smoothstep(0.4, 0.85, slope.length() * voxels);
        let buttress = bulk * (8.0 - 36.0 * octaves.at(4).abs() + 6.0 * patch);
        let behind = [0, 1].map(|tier| (inland - TIERS[tier]) * voxels + buttress);

        // Here and there scree buries a cliff in a slope that can be walked.
        let scarp = self.scarps.at(place, 9);
        let scree = |tier: usize, buried: f32| {
            let share = smoothstep(-30.0 - 150.0 * buried, 30.0, (inland - TIERS[tier]) * voxels);
            (14.0 + 50.0 * buried) * share * share
        };
        let hills = octaves.fbm(5, 3);
        let bed = -7.0 - 24.0 * smoothstep(0.0, 0.25, -inland) + 9.0 * hills + 1.5 * patch;
        let lowland = bed + scree(0, smoothstep(0.0, 0.6, scarp));
        // Water is made of blocks, whose edge a flat beach would lay bare.
        let lowland = lowland + 1.6 * (smoothstep(-0.5, 0.5, lowland) - 0.5);
        let rolling = 16.0 * hills + patch;
        let lower = 56.0 - 36.0 * scarp + rolling + scree(1, smoothstep(0.0, 0.6, -scarp));
        let highland = smoothstep(0.1, 0.6, 0.7 * basin + 0.3 * inland);
        let mountains = if highland > 0.0 { 480.0 * highland * self.peaks(place) } else { 0.0 };
        let upper = (108.0 - 10.0 * scarp + rolling + mountains).min(MAX_HEIGHT);

        let moisture = unwarped.fbm(5, 2);
        ReliefSample { surfaces: [lowland, lower, upper], behind, bulk, moisture, patch }
    }

    /// From 0 to about 1. Each octave's crests are strongest on those of the last, which leaves
    /// jagged ridges above smooth hollows (Musgrave's ridged multifractal).
    fn peaks(&self, place: NoisePoint) -> f32 {
        let mut sum = 0.0;
        let mut amplitude = 0.6;
        let mut weight = 1.0;
        let ridges = self.ridges.at(place);
        for octave in 0..7 {
            let crest = (1.0 - 1.4 * ridges.at(octave).abs()).max(0.0);
            sum += amplitude * weight * crest * crest;
            weight = (0.15 + weight * crest * crest).min(1.0);
            amplitude *= 0.44;
        }
        sum
    }
}

impl ReliefSample {
    /// One of the surfaces, in a chunk whose cells are `cell` voxels wide. However shallow water is, a
    /// coarse chunk shows it.
    #[inline]
    pub(super) fn drawn_surface(&self, number: usize, cell: f32) -> f32 {
        let height = self.surfaces[number];
        if height < -0.5 && cell > 1.0 { height.min(-cell) } else { height }
    }

    /// The height of the ground, if every cliff stood `bulge` voxels farther out.
    pub(super) fn height(&self, bulge: f32) -> f32 {
        let tiers = self.surfaces[1..].iter().zip(self.behind);
        let present = tiers.filter(|(_, behind)| behind + bulge > 0.0);
        present.fold(self.surfaces[0], |height, (&top, _)| height.max(top))
    }
}

impl Interpolate for ReliefSample {
    #[inline]
    fn blend([a, b, c]: [&Self; 3], weights: [f32; 3]) -> Self {
        Self {
            surfaces: Interpolate::blend([&a.surfaces, &b.surfaces, &c.surfaces], weights),
            behind: Interpolate::blend([&a.behind, &b.behind, &c.behind], weights),
            bulk: Interpolate::blend([&a.bulk, &b.bulk, &c.bulk], weights),
            moisture: Interpolate::blend([&a.moisture, &b.moisture, &c.moisture], weights),
            patch: Interpolate::blend([&a.patch, &b.patch, &c.patch], weights),
        }
    }
}
