//! What cannot be seen from above: crags that overhang, and caves.

use glam::{I64Vec2, I64Vec3, IVec3, Vec2};

use super::relief::ReliefSample;
use super::roles::hardness;
use budwood_world::noise::{Noise, smoothstep};

/// The most by which a crag moves a cliff out or in.
pub(super) const MAX_CRAG_WIDTH: f32 = 15.0;
/// Stands for the depth inside a cave wherever none is near.
pub(super) const NO_CAVE: f32 = -12.0;
/// How high the axes of the caves lie, in each tier.
const STOREYS: [f32; 2] = [9.0, 80.0];

#[derive(Clone, Copy, Debug)]
pub(super) struct Rock {
    crags: Noise,
    courses: [Noise; 2],
    chambers: Noise,
}

/// All that the rock above and below one column shares.
pub(super) struct RockProfile {
    column: I64Vec2,
    /// Up to 1 near a cliff, and 0 far from any.
    exposure: f32,
    tunnels: [Tunnel; 2],
}

/// The nearest stretch of a storey's caves.
struct Tunnel {
    /// The horizontal distance to its axis.
    aside: f32,
    height: f32,
    radius: f32,
}

impl RockProfile {
    /// Whether a cave may come too near the ground at `height` for anything to stand there.
    pub(super) fn undermines(&self, height: f32) -> bool {
        self.tunnels.iter().any(|tunnel| tunnel.depth(height) > 0.6 * NO_CAVE)
    }
}

impl Tunnel {
    /// How far inside it the height `y` is. A vault is taller than it is wide, over a nearly flat floor.
    #[inline]
    fn depth(&self, y: f32) -> f32 {
        let rise = y - self.height;
        self.radius - Vec2::new(self.aside, (0.75 * rise).max(-1.3 * rise)).length()
    }
}

impl Rock {
    pub(super) fn new(seed: u64) -> Self {
        let [crags, lower, upper, chambers] =
            std::array::from_fn(|field| Noise::new(seed, 200 + field as i64));
        Self { crags, courses: [lower, upper], chambers }
    }

    pub(super) fn core(&self, column: I64Vec2, sample: &ReliefSample) -> RockProfile {
        const COURSE_SCALE: u32 = 8;
        let chamber = self.chambers.fbm(column.into(), 6, 2);
        // A tunnel follows a line on which its noise is zero. It starts wide just outside its
        // cliff, so that it makes an arch of a headland, and narrows to an end inside.
        let tunnels = [0, 1].map(|tier| {
            let (value, gradient) = self.courses[tier].with_gradient(column.into(), COURSE_SCALE);
            let behind = sample.behind[tier];
            let openness =
                smoothstep(-45.0, -10.0, behind) * smoothstep(0.0, 120.0, 260.0 - behind);
            let openness = openness * sample.bulk.max(smoothstep(15.0, 40.0, behind));
            let radius = [10.0, 6.0][tier] + 7.0 * chamber + 7.0 * smoothstep(-50.0, 10.0, -behind);
            Tunnel {
                aside: value * (1 << COURSE_SCALE) as f32 / (gradient.length() + 0.2)
                    + 9.0 * chamber,
                height: STOREYS[tier] + 6.0 * sample.moisture,
                radius: (radius - NO_CAVE) * openness + NO_CAVE,
            }
        });
        let nearest = sample.behind[0].abs().min(sample.behind[1].abs());
        let exposure =
            (0.25 + 0.75 * sample.bulk) * smoothstep(0.0, 12.0, 2.0 * MAX_CRAG_WIDTH - nearest);
        RockProfile { column, exposure, tunnels }
    }

    /// How far out the cliffs are moved at height `y` of a core, and how deep in a cave that is.
    #[inline]
    pub(super) fn at(&self, core: &RockProfile, y: i64) -> (f32, f32) {
        let cave = core.tunnels.iter().fold(NO_CAVE, |cave, it| cave.max(it.depth(y as f32)));
        if core.exposure == 0.0 && cave == NO_CAVE {
            return (0.0, NO_CAVE);
        }
        let voxel = I64Vec3::new(core.column.x, y, core.column.y);
        let crag = 13.0 * self.crags.at_3d(voxel, IVec3::new(5, 5, 5))
            + 6.0 * self.crags.at_3d(voxel, IVec3::new(5, 3, 5))
            + 5.0 * self.crags.at_3d(voxel, IVec3::new(3, 4, 3))
            + 1.1 * hardness(y);
        // The waves have cut a notch.
        let notch = 6.0 * smoothstep(0.0, 14.0, 14.0 - (y as f32 - 5.0).abs());
        let bulge = (crag - notch).clamp(-MAX_CRAG_WIDTH, MAX_CRAG_WIDTH);
        (core.exposure * bulge, cave - 0.6 * crag * smoothstep(NO_CAVE, -2.0, cave))
    }
}
