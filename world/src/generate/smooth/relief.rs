//! The land seen from above: lakes, two tiers of tableland, and mountains behind them.

use glam::{I64Vec2, Vec2};

use crate::generate::noise::{Noise, Place, ramp};
use crate::generate::spline::Blend;

/// No surface lies above this.
pub(super) const HIGHEST: f32 = 720.0;
/// How far inland each tier begins.
const TIERS: [f32; 2] = [0.02, 0.21];

#[derive(Clone, Copy, Debug)]
pub(super) struct Relief {
    warp: [Noise; 2],
    basins: Noise,
    headlands: Noise,
    scarps: Noise,
    ridges: Noise,
    hills: Noise,
    moisture: Noise,
    patches: Noise,
}

/// The land at one column.
#[derive(Clone, Copy, Default)]
pub(super) struct Sample {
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

impl Relief {
    pub(super) fn new(seed: u64) -> Self {
        let [east, south, basins, headlands, scarps, ridges, hills, moisture, patches] =
            std::array::from_fn(|field| Noise::new(seed, 100 + field as i64));
        Self { warp: [east, south], basins, headlands, scarps, ridges, hills, moisture, patches }
    }

    pub(super) fn sample(&self, column: I64Vec2) -> Sample {
        let warp = |axis: usize| 50.0 * self.warp[axis].at(column.into(), 8);
        let place = Place { column, offset: Vec2::new(warp(0), warp(1)) };
        let (basin, basin_slope) = self.basins.with_slope(place, 11);
        let (mut inland, mut slope) = (basin + 0.08, basin_slope / 2048.0);
        for (scale, strength) in [(9, 0.3), (8, 0.22), (7, 0.12)] {
            let (value, gradient) = self.headlands.with_slope(place, scale);
            inland += strength * value;
            slope += gradient * (strength / (1 << scale) as f32);
        }
        let patch = self.patches.layered(column.into(), 5, 3);
        // Dividing by the slope makes a distance, to which buttresses and gullies are added.
        let voxels = (slope.length_squared() + 4e-7).sqrt().recip();
        let bulk = ramp(0.4, 0.85, slope.length() * voxels);
        let buttress = bulk * (8.0 - 36.0 * self.headlands.at(place, 6).abs() + 6.0 * patch);
        let behind = [0, 1].map(|tier| (inland - TIERS[tier]) * voxels + buttress);

        // Here and there scree buries a cliff in a slope that can be walked.
        let scarp = self.scarps.at(place, 9);
        let scree = |tier: usize, buried: f32| {
            let share = ramp(-30.0 - 150.0 * buried, 30.0, (inland - TIERS[tier]) * voxels);
            (14.0 + 50.0 * buried) * share * share
        };
        let hills = self.hills.layered(place, 7, 3);
        let bed = -7.0 - 24.0 * ramp(0.0, 0.25, -inland) + 9.0 * hills + 1.5 * patch;
        let lowland = bed + scree(0, ramp(0.0, 0.6, scarp));
        // Water is made of blocks, whose edge a flat beach would lay bare.
        let lowland = lowland + 1.6 * (ramp(-0.5, 0.5, lowland) - 0.5);
        let rolling = 16.0 * hills + patch;
        let lower = 56.0 - 36.0 * scarp + rolling + scree(1, ramp(0.0, 0.6, -scarp));
        let highland = ramp(0.1, 0.6, 0.7 * basin + 0.3 * inland);
        let mountains = if highland > 0.0 { 480.0 * highland * self.peaks(place) } else { 0.0 };
        let upper = (108.0 - 10.0 * scarp + rolling + mountains).min(HIGHEST);

        let moisture = self.moisture.layered(column.into(), 8, 2);
        Sample { surfaces: [lowland, lower, upper], behind, bulk, moisture, patch }
    }

    /// From 0 to about 1. Each octave's crests are strongest on those of the last, which leaves
    /// jagged ridges above smooth hollows (Musgrave's ridged multifractal).
    fn peaks(&self, place: Place) -> f32 {
        let (mut sum, mut amplitude, mut weight) = (0.0, 0.6, 1.0);
        for scale in (3..=9).rev() {
            let crest = (1.0 - 1.4 * self.ridges.at(place, scale).abs()).max(0.0);
            sum += amplitude * weight * crest * crest;
            weight = (0.15 + weight * crest * crest).min(1.0);
            amplitude *= 0.44;
        }
        sum
    }
}

impl Sample {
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

impl Blend for Sample {
    #[inline]
    fn blend([a, b, c]: [&Self; 3], weights: [f32; 3]) -> Self {
        Self {
            surfaces: Blend::blend([&a.surfaces, &b.surfaces, &c.surfaces], weights),
            behind: Blend::blend([&a.behind, &b.behind, &c.behind], weights),
            bulk: Blend::blend([&a.bulk, &b.bulk, &c.bulk], weights),
            moisture: Blend::blend([&a.moisture, &b.moisture, &c.moisture], weights),
            patch: Blend::blend([&a.patch, &b.patch, &c.patch], weights),
        }
    }
}
