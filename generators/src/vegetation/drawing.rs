//! A plant as brush strokes, and its voxels.
//!
//! A stroke is a row of ellipsoids, each centred on a voxel of a line that steps only through faces.
//! Such an ellipsoid is joined by faces to its centre, whatever its size. So a drawing in which every
//! stroke starts at an end of another is in one piece, with no need to check.

use std::collections::BTreeMap;
use std::ops::Range;

use budwood_octree::{CHUNK_SIDE, Chunk};
use glam::{IVec3, Vec2, Vec3};

use budwood_world::Model;
use budwood_world::Random;
use budwood_world::Result;
use budwood_world::{Role, RoleDef};

/// The roles of every tree and bush: bark from dark to light, and then leaves.
pub(super) const BARK: [Role; 2] = [Role(1), Role(2)];

pub(super) const LEAVES: [Role; 3] = [Role(3), Role(4), Role(5)];

const SIDE: i32 = CHUNK_SIDE as i32;
/// Where the foot is drawn, so that most plants lie in one chunk.
const FOOT: IVec3 = IVec3::new(SIDE / 2, 0, SIDE / 2);

/// Places count from the foot. Later strokes cover earlier ones, and nothing is drawn below the foot.
pub(super) struct Drawing {
    height: f32,
    strokes: Vec<BrushStroke>,
}

#[derive(Clone, Copy)]
pub(super) struct BrushStroke {
    pub(super) ends: [Vec3; 2],
    /// The horizontal radius at each end.
    pub(super) radii: [f32; 2],
    /// The vertical radius, as a share of the horizontal.
    pub(super) squash: f32,
    pub(super) role: Role,
}

#[derive(Clone, Copy)]
struct Ellipsoid {
    center: IVec3,
    radius: f32,
    squash: f32,
    role: Role,
}

impl Drawing {
    pub(super) fn new(height: u32) -> Self {
        Self { height: height as f32, strokes: Vec::new() }
    }

    /// The height to aim at. The drawing is stretched to have it exactly.
    pub(super) fn height(&self) -> f32 {
        self.height
    }

    /// The radius of the smallest bunch of foliage. It grows far more slowly than the plant, until the
    /// number of bunches would be a burden.
    pub(super) fn grain(&self) -> f32 {
        2.4 + 0.2 * self.height.sqrt() + self.height * self.height / 1e5
    }

    pub(super) fn add(&mut self, stroke: BrushStroke) {
        self.strokes.push(stroke);
    }

    /// Adds a round stroke.
    pub(super) fn limb(&mut self, ends: [Vec3; 2], radii: [f32; 2], role: Role) {
        self.add(BrushStroke { ends, radii, squash: 1.0, role });
    }

    pub(super) fn model(&self, roles: &[RoleDef]) -> Result<Model> {
        let mut chunks = BTreeMap::<[i32; 3], Vec<Ellipsoid>>::new();
        self.for_each_ellipsoid(|ellipsoid| {
            let reach = ellipsoid.reach();
            let low = (ellipsoid.center - reach).div_euclid(IVec3::splat(SIDE));
            let high = (ellipsoid.center + reach).div_euclid(IVec3::splat(SIDE));
            for (x, z) in (low.x..=high.x).flat_map(|x| (low.z..=high.z).map(move |z| (x, z))) {
                for y in low.y.max(0)..=high.y {
                    chunks.entry([x, y, z].map(|at| at * SIDE)).or_default().push(ellipsoid);
                }
            }
        });
        let corners = chunks.keys().map(|&corner| IVec3::from(corner).as_i64vec3());
        Model::from_chunks(roles, FOOT.as_i64vec3(), corners, |chunk| {
            let corner = chunk.region().min().as_ivec3();
            chunks[&corner.to_array()].iter().for_each(|ellipsoid| ellipsoid.paint(chunk, corner));
        })
    }

    fn for_each_ellipsoid(&self, mut visit: impl FnMut(Ellipsoid)) {
        let top = self.height - 1.0;
        let thickness =
            |stroke: &BrushStroke, radius: f32| (radius * stroke.squash).floor().min(top);
        let room = |stroke: &BrushStroke| {
            let ends = stroke.ends.into_iter().zip(stroke.radii).filter(|(end, _)| end.y > 0.0);
            ends.map(|(end, radius)| (top - thickness(stroke, radius)) / end.y).fold(4.0, f32::min)
        };
        let stretch = Vec3::ONE.with_y(self.strokes.iter().map(room).fold(4.0, f32::min));
        for stroke in &self.strokes {
            let [from, to] = stroke
                .ends
                .map(|end| FOOT + (end.with_y(end.y.max(0.0)) * stretch).round().as_ivec3());
            let [first, last] = stroke.radii;
            let steps = (to - from).abs().element_sum();
            // Each holds the centre of the next.
            let stride = ((first.min(last) * stroke.squash.min(1.0) / 3.0) as i32).max(1);
            for (step, center) in (0..).zip(line(from, to)) {
                if step % stride == 0 || step == steps {
                    let share = if step == steps { 1.0 } else { step as f32 / steps as f32 };
                    let radius = first * (1.0 - share) + last * share;
                    let headroom = (self.height - 0.01 - center.y as f32) / stroke.squash;
                    let BrushStroke { squash, role, .. } = *stroke;
                    visit(Ellipsoid { center, radius: radius.min(headroom), squash, role });
                }
            }
        }
    }
}

impl Ellipsoid {
    fn reach(&self) -> IVec3 {
        (Vec3::new(1.0, self.squash, 1.0) * self.radius).as_ivec3()
    }

    fn paint(&self, chunk: &mut Chunk<Role>, corner: IVec3) {
        let center = self.center - corner;
        let reach = self.reach();
        let values = chunk.values_mut();
        let low = (center - reach).max(IVec3::ZERO);
        let high = (center + reach).min(IVec3::splat(SIDE - 1));
        for (x, y) in (low.x..=high.x).flat_map(|x| (low.y..=high.y).map(move |y| (x, y))) {
            let aside = Vec2::new((x - center.x) as f32, (y - center.y) as f32 / self.squash);
            let left = self.radius * self.radius - aside.length_squared();
            // The margin keeps the top voxel, which `reach` has promised, from being rounded away.
            if left >= -1e-5 * self.radius * self.radius {
                let half = left.max(0.0).sqrt() as i32;
                let [first, end] =
                    [center.z - half, center.z + half + 1].map(|z| z.clamp(0, SIDE) as usize);
                values[((x * SIDE + y) * SIDE) as usize..][first..end].fill(self.role);
            }
        }
    }
}

/// The voxels from one to another, each sharing a face with the last.
fn line(from: IVec3, to: IVec3) -> impl Iterator<Item = IVec3> {
    let way = to - from;
    std::iter::successors(Some(from), move |&at| {
        // How far along the line it leaves this voxel by each axis.
        let exits = ((at - from).abs().as_vec3() + 0.5) / way.abs().as_vec3();
        let axis = exits.min_position();
        (at != to).then(|| at + IVec3::AXES[axis] * way.signum())
    })
}

/// A number in a range.
pub(super) fn within(random: &mut Random, range: Range<f32>) -> f32 {
    range.start + random.unit() as f32 * (range.end - range.start)
}

/// A direction, found with no trigonometry, whose last bits differ between platforms.
pub(super) fn direction(random: &mut Random) -> Vec3 {
    loop {
        let point = Vec3::from([(); 3].map(|()| within(random, -1.0..1.0)));
        if (0.01..1.0).contains(&point.length_squared()) && point.y.abs() < 0.99 * point.length() {
            return point.normalize();
        }
    }
}

/// A level direction.
pub(super) fn heading(random: &mut Random) -> Vec3 {
    direction(random).with_y(0.0).normalize()
}

/// Turns a direction about +Y by the golden angle, as a stem does between leaves.
pub(super) fn next_heading(heading: Vec3) -> Vec3 {
    let turned = Vec2::new(-0.737_368_9, 0.675_490_3).rotate(Vec2::new(heading.x, heading.z));
    Vec3::new(turned.x, 0.0, turned.y).normalize()
}
