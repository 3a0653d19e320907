//! The search for a first view.

use glam::{I64Vec2, I64Vec3};

use super::land::Land;
use crate::vegetation::Flora;
use budwood_world::noise::smoothstep;

/// How far above the ground the eye is: clear of any tree.
const EYE_HEIGHT: f32 = Flora::MAX_HEIGHT as f32 + 38.0;
/// Steps of about ten voxels. With the default sun, these views have the light from the side.
const DIRECTIONS: [[i64; 2]; 4] = [[10, 0], [8, -6], [-7, -7], [-9, -4]];
/// How many of the views that look best at a glance are then studied.
const SHORTLIST: usize = 48;

#[derive(Clone, Copy)]
struct Viewpoint {
    from: I64Vec2,
    eye: f32,
    step: I64Vec2,
}

/// An eye and a target near the origin, that look across woods and water to mountains.
pub(super) fn viewpoint(land: &Land) -> (I64Vec3, I64Vec3) {
    let view = |from, step: [i64; 2]| {
        let sample = land.sample(from);
        Viewpoint { from, eye: sample.height.max(sample.water) + EYE_HEIGHT, step: step.into() }
    };
    let places = (-24..=24).flat_map(|x| (-24..=24).map(move |z| I64Vec2::new(x, z) * 500));
    let low = places.filter(|&from| (12.0..110.0).contains(&land.sample(from).height));
    let mut views = Vec::from_iter(low.flat_map(|from| DIRECTIONS.map(|step| view(from, step))));
    views.sort_by_cached_key(|view| -view.appeal(land, &[-4, 4], 2.0));
    let best = views.into_iter().take(SHORTLIST);
    let best = best.max_by_key(|view| view.appeal(land, &[-9, -6, -3, 0, 3, 6, 9], 1.2));
    let Viewpoint { from, eye, step } = best.unwrap_or_else(|| view(I64Vec2::ZERO, DIRECTIONS[0]));
    let to = from + step * 60;
    let eye = eye as i64;
    (I64Vec3::new(from.x, eye, from.y), I64Vec3::new(to.x, eye - 16, to.y))
}

impl Viewpoint {
    /// Scans columns of the picture from the bottom up, each `stride` times as far as the last, and
    /// adds up how much of it is water, woods and distant peaks. It wants some of each.
    fn appeal(&self, land: &Land, columns: &[i64], stride: f32) -> i64 {
        let mut water = 0.0;
        let mut woods = 0.0;
        let mut peaks = 0.0;
        let mut meadow = 0.0;
        let mut walls = 0.0;
        for &column in columns {
            let mut distance = 110.0;
            let mut skyline = -0.6;
            while distance < 7500.0 {
                let way = self.step * 10 + self.step.perp() * column;
                let sample = land.sample(self.from + way * distance as i64 / 100);
                let rise = (sample.height.max(sample.water) - self.eye) / distance;
                let share = (rise - skyline).max(0.0) / columns.len() as f32;
                if sample.height < sample.water {
                    water += share * smoothstep(150.0, 350.0, distance);
                } else if distance < 900.0 {
                    let chance = sample.conditions(0.0).woods();
                    woods += share * chance;
                    meadow += share * (1.0 - chance);
                    walls += share * smoothstep(-0.05, 0.1, rise);
                } else {
                    peaks += share * smoothstep(300.0, 800.0, sample.height);
                }
                walls += share * smoothstep(0.3, 0.42, rise);
                distance *= stride;
                skyline = skyline.max(rise);
            }
        }
        let enough = |share: f32, plenty: f32| (share / plenty).min(1.0).sqrt();
        let appeal = 1.5 * enough(water, 0.14) + enough(woods, 0.2) + 0.5 * enough(meadow, 0.15);
        ((appeal + 2.5 * enough(peaks, 0.16) - 6.0 * walls) * 4096.0) as i64
    }
}
