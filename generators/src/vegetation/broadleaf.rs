//! Trees and bushes that fork.
//!
//! The crown comes first: a lobe made of smaller lobes, and so on down to sprays of leaves. Then a limb
//! grows towards the middle of its sprays, parts them in two, and forks, until each has its own twig.
//! A limb's cross-section is in proportion to the sprays that it carries.

use glam::Vec3;

use super::drawing::{BARK, LEAVES};
use super::drawing::{BrushStroke, Drawing, direction, heading, next_heading, within};
use budwood_world::Random;
use budwood_world::Role;

/// The build of a species. Lengths are shares of its height.
pub(super) struct Habit {
    /// The height of the first fork, and the radius of the trunk there.
    fork: f32,
    girth: f32,
    /// How far the trunk may lean.
    lean: f32,
    /// The heights of the lowest and highest of the main lobes, their number and their radius.
    crown: [f32; 2],
    lobes: usize,
    lobe: f32,
    /// How far from the trunk the lowest lie.
    spread: f32,
    /// The height of a lobe, as a share of its width.
    squash: f32,
    /// The bark of the trunk.
    bark: Role,
}

impl Habit {
    pub(super) const OAK: Self = Self {
        fork: 0.24,
        girth: 0.042,
        lean: 0.05,
        crown: [0.48, 0.82],
        lobes: 8,
        lobe: 0.175,
        spread: 0.28,
        squash: 0.8,
        bark: BARK[0],
    };
    pub(super) const BIRCH: Self = Self {
        fork: 0.3,
        girth: 0.018,
        lean: 0.07,
        crown: [0.42, 0.87],
        lobes: 7,
        lobe: 0.105,
        spread: 0.125,
        squash: 1.25,
        bark: BARK[1],
    };
    pub(super) const PINE: Self = Self {
        fork: 0.52,
        girth: 0.026,
        lean: 0.09,
        crown: [0.64, 0.93],
        lobes: 6,
        lobe: 0.135,
        spread: 0.18,
        squash: 0.48,
        bark: BARK[1],
    };
    pub(super) const BUSH: Self = Self {
        fork: 0.04,
        girth: 0.03,
        lean: 0.05,
        crown: [0.3, 0.66],
        lobes: 6,
        lobe: 0.34,
        spread: 0.45,
        squash: 0.85,
        bark: BARK[0],
    };
}

/// How many lobes one is made of, and their radius as a share of its own.
const LOBES: usize = 7;
const SHRINK: f32 = 0.44;

#[derive(Clone, Copy)]
struct Lobe {
    center: Vec3,
    radius: f32,
    /// From 0, for the darkest leaves, to 1.
    light: f32,
}

struct Growth<'a> {
    drawing: &'a mut Drawing,
    habit: &'a Habit,
    random: &'a mut Random,
}

pub(super) fn draw(drawing: &mut Drawing, habit: &Habit, random: &mut Random) {
    let height = drawing.height();
    let lean = heading(random) * within(random, 0.0..habit.lean) * height;
    let spread = habit.spread * within(random, 0.8..1.15);
    let mut outward = heading(random);
    let mut tree = Growth { drawing, habit, random };
    let mut sprays = Vec::new();
    for number in 0..habit.lobes {
        let rise = number as f32 / (habit.lobes - 1) as f32;
        let level = habit.crown[0] + (habit.crown[1] - habit.crown[0]) * rise;
        let aside = spread * (1.02 - rise * rise).sqrt() * within(tree.random, 0.75..1.15);
        let center = (outward * aside + Vec3::Y * level) * height + lean;
        let radius = habit.lobe * height * within(tree.random, 0.85..1.15);
        let light = 0.2 + 0.45 * rise + within(tree.random, -0.1..0.1);
        tree.divide(Lobe { center, radius, light }, &mut sprays);
        outward = next_heading(outward);
    }
    sprays.iter().for_each(|&spray| tree.leaves(spray));

    let fork = lean * 0.7 + Vec3::Y * habit.fork * height * within(tree.random, 0.85..1.15);
    let girth = habit.girth * height;
    tree.branch(fork, girth, &mut sprays);
    tree.trunk(fork, girth);
}

impl Growth<'_> {
    /// Parts a lobe into sprays, which are no larger than the grain.
    fn divide(&mut self, lobe: Lobe, sprays: &mut Vec<Lobe>) {
        if lobe.radius <= self.drawing.grain() {
            sprays.push(lobe);
            return;
        }
        let mut outward = heading(self.random);
        for number in 0..LOBES {
            let up = 0.95 - 1.45 * number as f32 / (LOBES - 1) as f32;
            let way =
                outward * (1.0 - up * up).sqrt() + Vec3::Y * up + direction(self.random) * 0.25;
            let part = Lobe {
                center: lobe.center + way.with_y(way.y * self.habit.squash) * lobe.radius * 0.72,
                radius: lobe.radius * SHRINK * within(self.random, 0.9..1.25),
                light: lobe.light + 0.2 * up,
            };
            self.divide(part, sprays);
            outward = next_heading(outward);
        }
    }

    /// A small spray is one ball. A large one is a bunch of shoots.
    fn leaves(&mut self, Lobe { center, radius, light }: Lobe) {
        let role = LEAVES[((light * 3.0) as usize).min(2)];
        let squash = self.habit.squash;
        let shoots = if radius > 3.4 { 9 } else { 0 };
        let core = if shoots == 0 { radius + 0.5 } else { radius * 0.75 };
        self.drawing.add(BrushStroke { ends: [center; 2], radii: [core; 2], squash, role });
        for _ in 0..shoots {
            let tip = center + direction(self.random) * Vec3::new(1.0, squash, 1.0) * radius;
            let mut shoot =
                |ends, radii| self.drawing.add(BrushStroke { ends, radii, squash, role });
            if radius < 12.0 {
                shoot([center, tip], [radius * 0.45, radius * 0.36]);
            } else {
                // A ball on a thread looks the same, and paints each voxel once.
                shoot([center, tip], [0.0; 2]);
                shoot([tip; 2], [radius * 0.42; 2]);
            }
        }
    }

    /// Grows a limb of radius `girth` to all of `sprays`.
    fn branch(&mut self, from: Vec3, girth: f32, sprays: &mut [Lobe]) {
        let role = if girth < 0.5 * self.habit.girth * self.drawing.height() {
            BARK[1]
        } else {
            self.habit.bark
        };
        if let [spray] = sprays {
            self.drawing.limb([from, spray.center], [girth, girth * 0.5], role);
            return;
        }
        let count = sprays.len();
        let middle = sprays.iter().map(|spray| spray.center).sum::<Vec3>() / count as f32;
        let way = (middle - from) * within(self.random, 0.22..0.42);
        let to = from + way + direction(self.random) * way.length() * 0.28;
        self.drawing.limb([from, to], [girth, girth * 0.94], role);

        // They part along the line to the spray that is farthest from the rest.
        let offsets = sprays.iter().map(|spray| spray.center - middle);
        let across = offsets.max_by(|a, b| a.length_squared().total_cmp(&b.length_squared()));
        let along = |spray: &Lobe| (spray.center - middle).dot(across.unwrap_or(Vec3::X));
        sprays.sort_by(|a, b| along(a).total_cmp(&along(b)));
        let cut = sprays.partition_point(|spray| along(spray) < 0.0).clamp(1, count - 1);
        for side in <[_; 2]>::from(sprays.split_at_mut(cut)) {
            self.branch(to, girth * (side.len() as f32 / count as f32).sqrt(), side);
        }
    }

    /// A trunk with a slight bend, which flares into roots.
    fn trunk(&mut self, fork: Vec3, girth: f32) {
        let knee = (fork * 0.2 + heading(self.random) * girth * 0.5).with_y(fork.y * 0.45);
        let ankle = Vec3::Y * (2.0 * girth).min(knee.y);
        self.drawing.limb([knee, fork], [girth * 1.08, girth], self.habit.bark);
        self.drawing.limb([ankle, knee], [girth * 1.2, girth * 1.08], self.habit.bark);
        self.drawing.limb([ankle, Vec3::ZERO], [girth * 1.15, girth * 1.35], BARK[0]);
        let mut outward = heading(self.random);
        for _ in 0..5 {
            let tip = outward * girth * within(self.random, 1.8..2.8);
            self.drawing.limb([ankle, tip], [girth * 0.8, girth * 0.35], BARK[0]);
            outward = next_heading(outward);
        }
    }
}
