//! Grass, flowers and boulders.

use glam::Vec3;

use super::drawing::{BrushStroke, Drawing, heading, next_heading, within};
use budwood_world::Random;
use budwood_world::Role;

/// The first of three shades of each.
const BLADE: u16 = 1;
const BLOOM: u16 = 4;
const STONE: u16 = 2;
const MOSS: Role = Role(1);

/// Blades that fan out from a root. Each ends in a flower with the chance `blooming`.
pub(super) fn tuft(drawing: &mut Drawing, blooming: f64, random: &mut Random) {
    let height = drawing.height();
    let mut outward = heading(random);
    let blades = 2 + random.below(3) + (height / 2.0).min(40.0) as usize;
    let girth = height / 90.0;
    for blade in 0..blades {
        let aside = (blade as f32 / blades as f32).sqrt();
        let length = (height - 1.0) * (1.0 - aside * within(random, 0.1..0.6));
        let root = outward * aside * (1.8 + 0.1 * height);
        let bend = outward * aside * (height - 4.0).max(0.0) * within(random, 0.2..0.5);
        let knee = root + bend * 0.3 + Vec3::Y * length * 0.65;
        let tip = root + bend + Vec3::Y * length;
        let shade = random.below(3) as u16;
        drawing.limb([root, knee], [girth; 2], Role(BLADE + shade.min(1)));
        drawing.limb([knee, tip], [girth, 0.0], Role(BLADE + shade));
        drawing.limb([Vec3::ZERO, root], [girth; 2], Role(BLADE));
        if random.chance(blooming) {
            let radii = [height * 0.09; 2];
            let role = Role(BLOOM + shade);
            drawing.add(BrushStroke { ends: [tip; 2], radii, squash: 0.5, role });
        }
        outward = next_heading(outward);
    }
}

/// Lumps that lean on a tall one.
pub(super) fn boulder(drawing: &mut Drawing, random: &mut Random) {
    let height = drawing.height();
    let mut outward = heading(random);
    let is_mossy = random.chance(0.5);
    for lump in 0..3 + random.below(3) {
        let (size, aside) = match lump {
            0 => (height, 0.2),
            _ => (height * within(random, 0.45..0.8), within(random, 0.35..0.65)),
        };
        let top = outward * aside * height + Vec3::Y * size * 0.55;
        let radius = size * 0.55;
        if is_mossy && lump % 2 == 0 {
            let ends = [top, top + Vec3::Y * size * 0.14];
            let radii = [radius * 0.8; 2];
            drawing.add(BrushStroke { ends, radii, squash: 0.8, role: MOSS });
        }
        let radii = [radius * 1.25, radius];
        let role = Role(STONE + random.below(3) as u16);
        drawing.add(BrushStroke { ends: [Vec3::ZERO, top], radii, squash: 0.75, role });
        outward = next_heading(outward);
    }
}
