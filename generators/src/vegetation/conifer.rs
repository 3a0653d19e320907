//! Spruces: one straight stem, with whorls of boughs.

use glam::Vec3;

use super::drawing::{BARK, LEAVES};
use super::drawing::{BrushStroke, Drawing, heading, next_heading, within};
use budwood_world::Random;

/// The height of a bough's needles, as a share of their width.
const FLATNESS: f32 = 0.55;

pub(super) fn draw(drawing: &mut Drawing, random: &mut Random) {
    let height = drawing.height();
    let skirt = within(random, 0.14..0.26);
    let width = within(random, 0.17..0.23) * height;
    let droop = within(random, 0.25..0.5);
    let girth = 0.026 * height;
    let gap = 1.8 * drawing.grain() - 2.9;
    let mut level = skirt * height;
    let mut outward = heading(random);
    while level < height - 1.5 {
        let rise = (level / height - skirt) / (1.0 - skirt);
        let reach = width * (1.0 - rise) * within(random, 0.85..1.1) + 0.3;
        for _ in 0..if rise < 0.6 { 8 } else { 5 } {
            // Young boughs at the top reach up, and the old ones sag.
            let way = outward - Vec3::Y * (droop * (1.0 - 1.4 * rise * rise));
            let light = 0.15 + 0.5 * rise + within(random, 0.0..0.35);
            let way = way * reach * within(random, 0.8..1.1);
            bough(drawing, Vec3::Y * level, way, light, random);
            outward = next_heading(outward);
        }
        level += gap * (1.0 - 0.35 * rise) * within(random, 0.9..1.15);
    }
    // The stem is on the axis, so it passes through the start of every bough.
    let neck = Vec3::Y * height * 0.7;
    let tip = Vec3::Y * (height - 1.0);
    drawing.limb([neck, tip], [girth * 1.2, 0.0], LEAVES[1]);
    drawing.limb([Vec3::ZERO, neck], [girth, girth * 0.3], BARK[0]);
}

/// A short bough is a tongue of needles. A long one is wood, with shorter ones to either side.
fn bough(drawing: &mut Drawing, from: Vec3, way: Vec3, light: f32, random: &mut Random) {
    let length = way.length();
    if length <= 3.0 + 2.5 * drawing.grain() {
        let role = LEAVES[((light * 3.0) as usize).min(2)];
        let breadth = 0.7 + 0.19 * length;
        let middle = from + way * 0.55;
        let tip = from + way.with_y(way.y * 0.85);
        for (ends, radii) in [([from, middle], [0.7, 1.0]), ([middle, tip], [1.0, 0.35])] {
            let radii = radii.map(|share| share * breadth);
            drawing.add(BrushStroke { ends, radii, squash: FLATNESS, role });
        }
        return;
    }
    const JOINTS: usize = 5;
    let mut at = from;
    let aside = Vec3::new(-way.z, 0.0, way.x);
    for joint in 0..JOINTS {
        let share = joint as f32 / JOINTS as f32;
        let next = at + way.with_y(way.y + length * 0.4 * (share - 0.5)) * (0.75 / JOINTS as f32);
        let girth = 0.022 * length * (1.0 - share);
        drawing.limb([at, next], [girth, girth * 0.8], BARK[1]);
        for side in [-1.0, 1.0] {
            let shoot = aside * side + way * 0.7 - Vec3::Y * length * within(random, 0.0..0.35);
            let shoot = shoot * (0.3 - 0.14 * share) * within(random, 0.8..1.15);
            bough(drawing, next, shoot, light + 0.3 * (share - 0.5), random);
        }
        at = next;
    }
    bough(drawing, at, way * 0.3, light + 0.2, random);
}
