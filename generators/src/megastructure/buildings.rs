//! What stands in each kind of district.

use budwood_octree::Axis;
use glam::IVec2;

use super::Biome;
use super::builder::{CellBuilder, CellSide, Prism};
use super::koch::Island;
use super::koch::Motif;
use super::layout::LATTICE;
use super::outline::REACH;
use super::style::Finish;
use budwood_world::Random;
use budwood_world::Role;

/// Half the side of a block.
pub(super) const HALF: i32 = LATTICE.side() as i32 / 2;
/// The radius of what joins a block to those above and below.
pub(super) const NECK: i32 = 176;
pub(super) const SNOWFLAKE: Island = Island(3, Motif::Peak);

impl CellBuilder<'_> {
    /// A body that fills the cell, on a neck that runs through the gaps above and below.
    pub(super) fn block(&mut self, is_shell: bool, mut random: Random) {
        let body = Prism::new(self.style.block, HALF);
        let neck = body.sized(NECK);
        for heights in [-REACH..-NECK, NECK..REACH] {
            self.prism(neck, heights, Finish::Dark);
        }
        self.halo(neck, REACH - 16, Finish::Glow);
        match self.biome {
            Biome::Cathedral | Biome::Transit => {
                self.storeys(body.grown(-16), -HALF..HALF);
                self.cornice(body.grown(-16), HALF);
                self.taper(neck, HALF, -REACH + 8..-HALF, Finish::Trim);
            }
            // The same outline in all three views: the relief then runs both ways on every face.
            _ if self.shows(body, -HALF..HALF) => {
                let stencil = self.outline(body).stencil();
                let views = Axis::ALL.map(|axis| stencil.along(axis, IVec2::ZERO));
                self.mass(self.bounds(body, -HALF..HALF), &views);
            }
            _ => {}
        }
        if is_shell && random.chance(0.75) {
            self.open_up(random);
        } else {
            let radius = 64 + 32 * random.below(3) as i32;
            CellSide::ALL.into_iter().for_each(|side| self.medallion(side, radius));
        }
    }

    /// One cell's length of a tower, often with a gallery.
    pub(super) fn tower(&mut self, radius: i32, mut random: Random) {
        let shaft = Prism::new(self.style.tower, radius);
        self.storeys(shaft, -REACH..REACH);
        self.cornice(shaft, REACH);
        self.halo(shaft, REACH - 24, Finish::Glow);
        self.gird(shaft, random.chance(0.6), random);
    }

    /// What stands on a building of this radius in the cell below, or hangs from one above.
    pub(super) fn crown(&mut self, radius: i32, mut random: Random) {
        let height = f64::from(2 * REACH) * self.style.height * random.within(0.55..1.0);
        let plan = if radius > 192 { self.style.block } else { self.style.tower };
        let top = -REACH + (height as i32 & !15);
        let base = Prism::new(plan, radius);
        self.taper(base.sized(radius.min(NECK)), radius + 8, -REACH..-REACH + 32, Finish::Trim);
        self.pinnacle(base, -REACH + 32, top, 2);
        if self.biome == Biome::Collapsed {
            self.breach(top, random);
        }
    }

    /// Rings of light between four ribs, around a glowing thread.
    pub(super) fn shaft(&mut self) {
        let ring = Prism::new(Island(6, Motif::Peak), 288);
        for height in [-160, 144] {
            self.prism(ring, height..height + 24, Finish::Trim);
            self.halo(ring, height + 10, Finish::Light);
            self.prism(ring.sized(232), height + 8..height + 16, Finish::Glow);
            if self.shows(ring, height..height + 24) {
                let hole = self.plan(ring.sized(232)).inset(3);
                self.blueprint.fill(self.bounds(ring, height..height + 24), &[hole], Role::AIR);
            }
        }
        for rib in Prism::new(self.style.tower, 0).corners(176, 32) {
            self.storeys(rib, -REACH..REACH);
        }
        let thread = ring.round().sized(self.blueprint.grain().clamp(4, 16));
        self.prism(thread, -REACH..REACH, Finish::Glow);
    }

    /// A drum that carries a smaller pinnacle on each corner and a taller one in the middle, and so on
    /// for `depth` levels; and then a spire.
    pub(super) fn pinnacle(&mut self, prism: Prism, base: i32, top: i32, depth: u32) {
        if prism.radius < self.blueprint.grain() / 2 || !self.shows(prism.grown(32), base - 48..top)
        {
            return;
        }
        let height = f64::from(top - base);
        let share = if depth == 0 { 1.0 - self.style.spire } else { 0.4 - 0.25 * self.style.spire };
        let shoulder = base + ((height * share) as i32 & !7);
        self.storeys(prism, base..shoulder);
        self.cornice(prism, shoulder);
        if depth == 0 {
            return self.spire(prism, shoulder..top);
        }
        let tower = Prism { plan: Some(self.style.tower), ..prism };
        for corner in tower.corners(prism.radius * 5 / 8, prism.radius * 9 / 32) {
            let depth = if corner.radius > 48 { depth - 1 } else { 0 };
            self.pinnacle(corner, base, shoulder + (top - shoulder) * 9 / 16, depth);
        }
        self.pinnacle(tower.sized(prism.radius * 9 / 16), shoulder, top, depth - 1);
    }

    /// Snowflakes within snowflakes, each standing out from the last, with a light at their heart.
    fn medallion(&mut self, side: CellSide, radius: i32) {
        let flake = Prism::new(SNOWFLAKE, radius);
        let layers = [(8, Finish::Dark), (7, Finish::Trim), (5, Finish::Patch), (3, Finish::Trim)];
        for (step, (eighths, finish)) in (0..).zip(layers.into_iter().chain([(1, Finish::Glow)])) {
            let depths = NECK..HALF + 6 * step + 4;
            self.boss(side, flake.sized(radius * eighths / 8), depths, self.role(finish));
        }
    }
}
