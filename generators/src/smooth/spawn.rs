//! The search for a first view.

use glam::{I64Vec2, I64Vec3};

use super::relief::SmoothRelief;
use budwood_world::noise::smoothstep;

/// How far above the water the eye is.
const EYE_HEIGHT: i64 = 96;
/// Steps of about ten voxels. With the default sun, these views have the light from the side.
const DIRECTIONS: [[i64; 2]; 4] = [[10, -2], [10, 0], [-8, -6], [-7, -7]];

/// An eye over the water near the origin, and a target beyond the cliffs.
pub(super) fn viewpoint(relief: &SmoothRelief) -> (I64Vec3, I64Vec3) {
    let places = (-28..=28).flat_map(|x| (-28..=28).map(move |z| I64Vec2::new(x, z) * 200));
    let afloat = places.filter(|&place| (-24.0..0.0).contains(&relief.sample(place).height(0.0)));
    let views = afloat.flat_map(|from| DIRECTIONS.map(|step| (from, I64Vec2::from(step))));
    let best = views.max_by_key(|&(from, step)| (appeal(relief, from, step) * 64.0) as i64);
    let (from, step) = best.unwrap_or((I64Vec2::ZERO, DIRECTIONS[0].into()));
    let to = from + step * 50;
    let eye = relief.sample(from).height(0.0).max(0.0) as i64 + EYE_HEIGHT;
    (I64Vec3::new(from.x, eye, from.y), I64Vec3::new(to.x, eye - 6, to.y))
}

/// Favours water close by, a broken line of cliffs beyond it, and peaks that fit the picture.
fn appeal(relief: &SmoothRelief, from: I64Vec2, step: I64Vec2) -> f32 {
    let mean = |distances: [i64; 2], merit: fn(f32) -> f32| {
        let across = |distance: i64| {
            let middle = from + step * distance;
            [-7, -3, 0, 3, 7].map(|side| middle + step.perp() * (distance * side / 10))
        };
        let places = distances.into_iter().flat_map(across);
        places.map(|place| merit(relief.sample(place).height(0.0))).sum::<f32>() / 10.0
    };
    let is_wet = |height: f32| smoothstep(-4.0, 4.0, -height);
    let is_cliff_top =
        |height: f32| smoothstep(30.0, 50.0, height) - 2.0 * smoothstep(110.0, 200.0, height);
    mean([11, 20], is_wet).min(0.9)
        + mean([30, 42], is_wet).min(0.4)
        + 1.5 * mean([30, 42], is_cliff_top).min(0.5)
        - 2.0 * mean([55, 70], |height| smoothstep(140.0, 300.0, height))
        + 2.0 * mean([105, 130], |height| smoothstep(150.0, 450.0, height))
}
