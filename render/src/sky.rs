//! The light that surrounds a scene: a sky that follows the sun, or the haze of an interior.

use glam::{DVec3, Vec3, vec3};

use crate::sampling::on_sphere;
use budwood_octree::{Point, Ray, Reader};
use budwood_world::render::Interior;
use budwood_world::render::Options;
use budwood_world::{Color, Result};

/// The light of a picture, in linear colour. On a clear day it adds up to about 1 on a level
/// surface, so that sunlit voxels show the colours of their palette.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sky {
    /// The unit vector towards the sun, even at night.
    pub sun: DVec3,
    /// The unit vector towards what casts shadows: the sun, or the moon opposite it.
    pub key: DVec3,
    /// How far that light is hidden by what lies towards it, in voxels.
    pub shadow_reach: f64,
    /// The colours at this time of day.
    pub tones: SkyColors,
    /// Whether it is the haze of an [`Interior`].
    pub is_interior: bool,
}

/// The colours of a [`Sky`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SkyColors {
    /// The light of the sun or the moon.
    pub key: Vec3,
    /// The air straight above.
    pub zenith: Vec3,
    /// The air on the level, away from the sun.
    pub horizon: Vec3,
    /// The air straight below.
    pub nadir: Vec3,
    /// What the air gains towards the sun.
    pub glow: Vec3,
    /// What an open surface gets from all around when it faces up.
    pub from_above: Vec3,
    /// The same when it faces down.
    pub from_below: Vec3,
    /// How bright the stars are, from 0 to 1.
    pub stars: f32,
}

/// Below this height of the sun the moon takes over. Neither gives any light there.
const MOONRISE: f64 = -0.05;

/// The tones at some heights of the sun, as sines of its elevation. They are chosen by eye.
const DAY: [(f32, SkyColors); 6] = [
    (-0.28, NIGHT),
    (-0.10, TWILIGHT),
    (-0.015, SUNSET),
    (0.045, LOW_SUN),
    (0.2, GOLDEN_HOUR),
    (0.52, NOON),
];

const NIGHT: SkyColors = SkyColors {
    key: vec3(0.040, 0.060, 0.115),
    zenith: vec3(0.002, 0.005, 0.018),
    horizon: vec3(0.012, 0.024, 0.058),
    nadir: vec3(0.003, 0.006, 0.014),
    glow: Vec3::ZERO,
    from_above: vec3(0.013, 0.022, 0.052),
    from_below: vec3(0.007, 0.011, 0.022),
    stars: 1.0,
};
const TWILIGHT: SkyColors = SkyColors {
    key: Vec3::ZERO,
    zenith: vec3(0.010, 0.028, 0.11),
    horizon: vec3(0.085, 0.095, 0.22),
    nadir: vec3(0.012, 0.018, 0.045),
    glow: vec3(0.55, 0.15, 0.04),
    from_above: vec3(0.07, 0.09, 0.20),
    from_below: vec3(0.04, 0.04, 0.08),
    stars: 0.3,
};
const SUNSET: SkyColors = SkyColors {
    key: Vec3::ZERO,
    zenith: vec3(0.035, 0.09, 0.29),
    horizon: vec3(0.38, 0.27, 0.40),
    nadir: vec3(0.05, 0.06, 0.12),
    glow: vec3(1.0, 0.28, 0.02),
    from_above: vec3(0.21, 0.21, 0.36),
    from_below: vec3(0.14, 0.11, 0.15),
    stars: 0.0,
};
const LOW_SUN: SkyColors = SkyColors {
    key: vec3(2.1, 0.80, 0.24),
    zenith: vec3(0.045, 0.13, 0.39),
    horizon: vec3(0.50, 0.40, 0.48),
    nadir: vec3(0.07, 0.09, 0.17),
    glow: vec3(0.90, 0.33, 0.03),
    from_above: vec3(0.26, 0.27, 0.42),
    from_below: vec3(0.20, 0.16, 0.18),
    stars: 0.0,
};
const GOLDEN_HOUR: SkyColors = SkyColors {
    key: vec3(1.95, 1.27, 0.62),
    zenith: vec3(0.055, 0.20, 0.56),
    horizon: vec3(0.56, 0.61, 0.70),
    nadir: vec3(0.10, 0.15, 0.25),
    glow: vec3(0.55, 0.28, 0.04),
    from_above: vec3(0.29, 0.36, 0.52),
    from_below: vec3(0.26, 0.23, 0.22),
    stars: 0.0,
};
const NOON: SkyColors = SkyColors {
    key: vec3(1.16, 1.01, 0.78),
    zenith: vec3(0.055, 0.22, 0.66),
    horizon: vec3(0.54, 0.71, 0.88),
    nadir: vec3(0.13, 0.20, 0.32),
    glow: vec3(0.20, 0.16, 0.08),
    from_above: vec3(0.30, 0.39, 0.55),
    from_below: vec3(0.27, 0.26, 0.25),
    stars: 0.0,
};

impl Sky {
    /// The sky of valid options.
    pub fn of(options: &Options) -> Self {
        let sun = options.sun.normalize();
        match options.interior {
            Some(interior) => Self {
                sun,
                key: sun,
                shadow_reach: f64::from(options.haze) / 12.0,
                tones: SkyColors::of_interior(interior),
                is_interior: true,
            },
            None => Self {
                sun,
                key: if sun.y < MOONRISE { -sun } else { sun },
                shadow_reach: f64::INFINITY,
                tones: SkyColors::at_height(sun.y as f32),
                is_interior: false,
            },
        }
    }

    /// The colour of the air in a direction, without clouds, discs or stars.
    pub(crate) fn air(&self, direction: DVec3) -> Vec3 {
        let SkyColors { zenith, horizon, nadir, glow, .. } = self.tones;
        let height = direction.y as f32;
        let (up, down) = match self.is_interior {
            true => (height.max(0.0).powi(2), 1.0 - (3.0 * height.min(0.0)).exp()),
            false => (1.0 - (-3.2 * height.max(0.0)).exp(), -height.min(0.0)),
        };
        let away = 1.0 - direction.dot(self.sun) as f32;
        let sunward = (-2.2 * away - 3.5 * height.abs()).exp();
        horizon.lerp(zenith, up).lerp(nadir, down) + glow * sunward
    }

    /// The light from all around on an open surface.
    pub(crate) fn ambient(&self, normal: DVec3) -> Vec3 {
        self.tones.from_below.lerp(self.tones.from_above, 0.5 + 0.5 * normal.y as f32)
    }

    /// The part of a surface's light that haze has replaced, `way` of the way to full haze.
    pub(crate) fn haze(&self, way: f32) -> f32 {
        let thin = 1.0 - (if self.is_interior { -3.0 * way } else { -0.75 * way.powf(1.5) }).exp();
        thin.max(way.min(1.0).powi(4))
    }
}

/// How much of the sky's light the air around a point has: 1 in the open or under trees, and 0 in a
/// sealed cave. Haze is dimmed by it.
pub fn openness(reader: &Reader, point: Point) -> Result<f32> {
    const RAYS: u32 = 48;
    /// With this many rays that get out, the point is in the open.
    const ENOUGH: u8 = 5;
    let mut escaped = 0;
    for index in 0..RAYS {
        // At this width a ray takes smooth ground for its cubes, and has no triangles fitted.
        let ray = Ray::new(point, on_sphere(index, RAYS))?.with_footprint(1.5, 0.02);
        escaped += u8::from(reader.cast_with(&ray, |_| false)?.is_none());
        if escaped == ENOUGH {
            break;
        }
    }
    Ok(f32::from(escaped) / f32::from(ENOUGH))
}

impl SkyColors {
    fn at_height(height: f32) -> Self {
        let next = DAY.partition_point(|&(at, _)| at < height).clamp(1, DAY.len() - 1);
        let (low, from) = DAY[next - 1];
        let (high, to) = DAY[next];
        let part = ((height - low) / (high - low)).clamp(0.0, 1.0);
        let mix = |tone: fn(&Self) -> Vec3| tone(&from).lerp(tone(&to), part);
        Self {
            key: mix(|it| it.key),
            zenith: mix(|it| it.zenith),
            horizon: mix(|it| it.horizon),
            nadir: mix(|it| it.nadir),
            glow: mix(|it| it.glow),
            from_above: mix(|it| it.from_above),
            from_below: mix(|it| it.from_below),
            stars: from.stars + (to.stars - from.stars) * part,
        }
    }

    fn of_interior(Interior { above, level, below, light, .. }: Interior) -> Self {
        let [zenith, horizon, nadir, key] = [above, level, below, light].map(Color::linear);
        Self {
            key,
            zenith,
            horizon,
            nadir,
            glow: Vec3::ZERO,
            from_above: horizon.midpoint(zenith),
            from_below: horizon.midpoint(nadir),
            stars: 0.0,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_light_on_the_ground_never_jumps_and_noon_is_brightest() {
        let on_the_ground = |minute: u32| {
            let mut options = Options::default();
            options.set_time_of_day(f64::from(minute) / 60.0);
            let sky = Sky::of(&options);
            // A wall that faces east would show a jump between the sun and the moon.
            let wall = sky.tones.key * sky.key.x.max(0.0) as f32;
            (sky.ambient(DVec3::Y) + sky.tones.key * sky.key.y.max(0.0) as f32, wall)
        };
        for minute in 0..24 * 60 {
            let now = on_the_ground(minute);
            let next = on_the_ground(minute + 1);
            assert!(now.0.abs_diff_eq(next.0, 0.02) && now.1.abs_diff_eq(next.1, 0.13), "{minute}");
            assert!(now.0.y <= on_the_ground(12 * 60).0.y);
        }
        assert!(on_the_ground(0).0.y < on_the_ground(12 * 60).0.y / 10.0);
    }
}
