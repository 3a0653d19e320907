//! What each biome does its own way: spires, galleries, and the openings of a shell.

use std::ops::Range;

use budwood_octree::Axis;
use glam::{IVec2, IVec3};

use super::Biome;
use super::builder::{CellBuilder, CellSide, Panel, Prism, along};
use super::buildings::{HALF, NECK, SNOWFLAKE};
use super::koch::Island;
use super::koch::Motif;
use super::outline::{Outline, REACH};
use super::style::Finish;
use budwood_world::Random;
use budwood_world::Role;

impl CellBuilder<'_> {
    /// What a pinnacle ends in.
    pub(super) fn spire(&mut self, prism: Prism, heights: Range<i32>) {
        let Range { start, end } = heights;
        let part = |eighths| start + (end - start) * eighths / 8;
        match self.biome {
            Biome::Industrial => self.chimney(prism.round().sized(prism.radius / 3), heights),
            Biome::Cathedral => {
                let neck = prism.sized(prism.radius / 2);
                self.taper(prism, neck.radius, start..part(1), Finish::Patch);
                self.taper(neck, 0, part(1)..end, Finish::Trim);
            }
            Biome::Crystal => {
                self.taper(prism, prism.radius / 4, start..part(6), Finish::Trim);
                self.taper(prism.sized(prism.radius / 4), 0, part(6)..end, Finish::Light);
            }
            Biome::Collapsed => {
                for (number, girder) in (0..).zip(prism.corners(prism.radius / 2, 2)) {
                    self.prism(girder, start..part(8 - 2 * number), Finish::Dark);
                }
            }
            Biome::Transit => {
                self.taper(prism.round().sized(prism.radius / 4), 0, heights, Finish::Trim);
                self.platform(prism, part(2));
                self.platform(prism.sized(prism.radius / 2), part(4));
            }
        }
    }

    /// What goes around one cell's length of a tower.
    pub(super) fn gird(&mut self, shaft: Prism, has_gallery: bool, mut random: Random) {
        let wide = shaft.sized((shaft.radius + 48 + 24 * random.below(3) as i32).min(272));
        let floor = -128 + 64 * random.below(3) as i32;
        let roof = floor + 64 + 64 * random.below(2) as i32;
        if self.biome == Biome::Industrial {
            let risers = shaft.round().corners(shaft.radius * 7 / 8, shaft.radius / 6);
            risers.into_iter().for_each(|riser| self.pipe(riser, -REACH..REACH));
        }
        match self.biome {
            Biome::Collapsed => self.breach(floor + 64, random),
            _ if !has_gallery => {}
            Biome::Industrial => self.gallery(wide, shaft, floor..roof, 32),
            Biome::Cathedral => {
                self.gallery(wide, shaft, floor..roof, 128);
                for turret in wide.corners(wide.radius * 11 / 16, 32) {
                    self.taper(turret.sized(2), 32, floor - 96..floor, Finish::Trim);
                    self.pinnacle(turret, floor, (roof + 224).min(REACH), 0);
                }
            }
            Biome::Crystal => {
                self.gem(wide, floor + 64, 224);
                for shard in wide.corners(wide.radius * 3 / 4, 40) {
                    self.gem(shard, floor + 64, 160);
                }
            }
            Biome::Transit => {
                for (level, by) in [(-64, -32), (0, 24), (48, 0)] {
                    self.platform(wide.grown(by), floor + 64 + level);
                }
            }
        }
    }

    /// Makes a shell of a block.
    pub(super) fn open_up(&mut self, mut random: Random) {
        let is_first = random.chance(0.5);
        match self.biome {
            Biome::Industrial => {
                let risers = Prism::new(SNOWFLAKE, 0).round().corners(232, 40);
                risers.into_iter().for_each(|riser| self.pipe(riser, -REACH..REACH));
                if is_first {
                    CellSide::ALL.into_iter().for_each(|side| self.furnace(side));
                }
            }
            Biome::Cathedral if is_first => {
                CellSide::ALL.into_iter().for_each(|side| self.rose(side))
            }
            Biome::Cathedral => self.arcade(),
            Biome::Crystal => {
                for shard in Prism::new(SNOWFLAKE, 0).corners(208, if is_first { 80 } else { 56 }) {
                    self.gem(shard, 0, 288);
                }
                CellSide::ALL.into_iter().for_each(|side| self.geode(side));
            }
            Biome::Collapsed => self.breach(-128 + 64 * random.below(5) as i32, random),
            Biome::Transit => self.portal(if is_first { Axis::X } else { Axis::Z }),
        }
    }

    /// Tears a corner away around this height, and leaves some floors and posts standing in the hole.
    pub(super) fn breach(&mut self, height: i32, mut random: Random) {
        let radius = 192 + 32 * random.below(3) as i32;
        let [x, z] = [(); 2].map(|()| 32 * (2 + random.below(4) as i32) * [-1, 1][random.below(2)]);
        let middle = IVec3::new(x, if self.is_upside_down { -height } else { height }, z);
        let bounds = middle - radius..middle + radius;
        let number = random.below(4) as u8;
        if !self.blueprint.shows(bounds.clone()) {
            return;
        }
        let hole = [(Axis::X, [z, middle.y]), (Axis::Y, [x, z]), (Axis::Z, [x, middle.y])]
            .map(|(axis, at)| Outline::Breach(number, radius).stencil().along(axis, at));
        let wall = self.role(Finish::Wall);
        let dark = self.role(Finish::Dark);
        let inner = hole.map(|cut| cut.inset(28));
        // Only the core was wall all through, so what stays has the building's own outline.
        let posts = [Axis::X, Axis::Z].map(|on| Outline::Posts.stencil().along(on, [0, 0]));
        self.blueprint.replace(bounds.clone(), &[&hole[..], &posts].concat(), wall, dark);
        for level in ((middle.y - radius) & !31..middle.y + radius).step_by(32) {
            let slab = bounds.start.with_y(level)..bounds.end.with_y(level + 4);
            self.blueprint.replace(slab, &hole, wall, self.biome.role(Finish::Trim));
        }
        for finish in [Finish::Wall, Finish::Patch, Finish::Pane, Finish::Light, Finish::Glow] {
            self.blueprint.replace(bounds.clone(), &hole, self.biome.role(finish), Role::AIR);
        }
        self.blueprint.fill(bounds, &inner, Role::AIR);
    }

    /// Storeys that stand out from a shaft on corbels.
    fn gallery(&mut self, wide: Prism, shaft: Prism, heights: Range<i32>, corbel: i32) {
        let Range { start, end } = heights;
        self.taper(shaft, wide.radius, start - corbel..start, Finish::Patch);
        self.storeys(wide, heights);
        self.halo(wide, start, Finish::Light);
        self.cornice(wide, end);
        self.taper(wide, shaft.radius, end..end + corbel / 2, Finish::Trim);
    }

    fn pipe(&mut self, pipe: Prism, heights: Range<i32>) {
        self.prism(pipe, heights.clone(), Finish::Trim);
        for level in (heights.start + 32..heights.end).step_by(152) {
            self.prism(pipe.grown(4), level..level + 12, Finish::Dark);
        }
    }

    fn chimney(&mut self, flue: Prism, heights: Range<i32>) {
        let top = heights.end;
        self.pipe(flue, heights);
        self.halo(flue, top - 24, Finish::Glow);
        self.prism(flue.grown(4), top - 12..top - 2, Finish::Dark);
        self.prism(flue.grown(-2), top - 4..top, Finish::Glow);
    }

    /// A disc with a lit rim.
    fn platform(&mut self, prism: Prism, height: i32) {
        let disc = prism.round();
        let depth = (prism.radius / 24).max(2);
        self.prism(disc.sized(disc.radius * 7 / 8), height - 2 * depth..height, Finish::Patch);
        self.prism(disc, height - depth..height + depth, Finish::Trim);
        self.halo(disc, height - 1, Finish::Glow);
    }

    /// Two pyramids, base to base, with a glowing girdle.
    fn gem(&mut self, prism: Prism, middle: i32, half: i32) {
        self.taper(prism.sized(2), prism.radius, middle - half..middle, Finish::Patch);
        self.taper(prism, 0, middle..middle + half, Finish::Trim);
        self.halo(prism, middle, Finish::Glow);
    }

    /// A glowing mouth behind bars.
    fn furnace(&mut self, side: CellSide) {
        let mouth = Prism::new(Island(4, Motif::Socket), 104);
        let dark = self.role(Finish::Dark);
        self.boss(side, mouth.grown(16), NECK..HALF + 16, dark);
        self.boss(side, mouth.sized(88), HALF - 24..HALF + 16, Role::AIR);
        self.boss(side, mouth.sized(88), HALF - 28..HALF - 24, self.role(Finish::Glow));
        for height in (-72..=72).step_by(24) {
            let bar = side.bounds(IVec2::Y * height, IVec2::new(104, 7), HALF - 8..HALF + 8);
            self.blueprint.fill(bar, &[], dark);
        }
    }

    /// A round window, with snowflakes for tracery.
    fn rose(&mut self, side: CellSide) {
        let flake = Prism::new(SNOWFLAKE, 144);
        let disc = flake.round();
        let trim = self.role(Finish::Trim);
        self.boss(side, disc.sized(168), NECK..HALF, self.role(Finish::Patch));
        self.boss(side, disc.sized(160), NECK..HALF + 12, trim);
        self.boss(side, disc, HALF - 12..HALF + 12, Role::AIR);
        self.boss(side, disc, HALF - 20..HALF - 12, self.role(Finish::Glow));
        for (radius, finish) in [(144, Finish::Light), (96, Finish::Glow), (48, Finish::Light)] {
            let bounds = side.bounds(IVec2::ZERO, IVec2::splat(radius), HALF - 12..HALF - 4);
            if self.blueprint.shows(bounds.clone()) {
                let cut = self.outline(flake.sized(radius)).stencil().along(side.axis, [0, 0]);
                self.blueprint.fill(bounds.clone(), &[cut], trim);
                self.blueprint.fill(bounds, &[cut.inset(7)], self.biome.role(finish));
            }
        }
    }

    /// Two naves that cross, behind stepped portals, with a lantern where they meet.
    fn arcade(&mut self) {
        let arch = |half: i32| Panel {
            outline: Outline::Arch(half, half + 112),
            middle: IVec2::Y * -16,
            half: IVec2::new(half, half + 112),
        };
        for side in CellSide::ALL {
            self.panel(side, arch(120), NECK - 32..HALF + 16, self.role(Finish::Trim));
            self.panel(side, arch(84), HALF - 40..HALF - 32, self.role(Finish::Light));
        }
        for side in CellSide::ALL {
            for (half, depth) in [(104, HALF), (96, HALF - 16), (88, HALF - 32), (80, 0)] {
                self.panel(side, arch(half), depth..REACH - 8, Role::AIR);
            }
        }
        let lantern = Prism::new(SNOWFLAKE, 24);
        self.taper(lantern.sized(2), 24, 0..64, Finish::Light);
        self.taper(lantern, 0, 64..176, Finish::Trim);
    }

    /// A hollow that steps inwards to a glow.
    fn geode(&mut self, side: CellSide) {
        let flake = Prism::new(SNOWFLAKE, 136);
        self.boss(side, flake, NECK - 32..HALF, self.role(Finish::Trim));
        for step in 1..=4 {
            self.boss(side, flake.grown(-16 * step), HALF - 20 * step..REACH - 8, Role::AIR);
        }
        self.boss(side, flake.grown(-80), HALF - 88..HALF - 72, self.role(Finish::Light));
    }

    /// A round tunnel with rings of light, right through the block.
    fn portal(&mut self, axis: Axis) {
        let mut drum = |radius: i32, length: Range<i32>, role| {
            let bounds = along(axis, IVec2::splat(-radius)..IVec2::splat(radius), length);
            if self.blueprint.shows(bounds.clone()) {
                self.blueprint.fill(
                    bounds,
                    &[Outline::Disc(radius).stencil().along(axis, [0, 0])],
                    role,
                );
            }
        };
        let role = |finish| Biome::Transit.role(finish);
        drum(184, -HALF..HALF, role(Finish::Patch));
        drum(168, -HALF - 24..HALF + 24, role(Finish::Trim));
        drum(152, -HALF - 24..HALF + 24, role(Finish::Dark));
        for start in (-HALF - 28..HALF + 24).step_by(136) {
            drum(152, start..start + 8, role(Finish::Glow));
        }
        drum(144, -REACH..REACH, Role::AIR);
    }
}
