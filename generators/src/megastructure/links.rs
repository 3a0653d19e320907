//! Bridges, pipes and beams.
//!
//! A link runs from the middle of one building to the middle of the next along an axis, across any
//! caverns between them. A hash of that pair decides all about it, so each cell on the way draws its own
//! length, and the lengths meet.

use std::ops::Range;

use budwood_octree::Axis;
use glam::{I64Vec3, IVec2, IVec3};

use super::builder::along;
use super::layout::{Layout, Stream};
use super::outline::{Outline, REACH};
use super::style::Finish;
use super::{Biome, District};
use budwood_world::Random;
use budwood_world::Role;
use budwood_world::noise::hash;
use budwood_world::{Blueprint, Cut};

/// The most cells from one end of a link to the other.
const MAX_LENGTH: i64 = 7;

#[derive(Clone, Copy, Debug, PartialEq)]
enum LinkKind {
    Bridge,
    Pipes,
    Beam,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Link {
    axis: Axis,
    kind: LinkKind,
    biome: Biome,
    /// Where it crosses the face of a cell, in the coordinates of a stencil.
    middle: IVec2,
    /// Half its width.
    size: i32,
    is_powered: bool,
}

impl Layout {
    /// The link through the face between a cell and the next along `axis`.
    pub(super) fn link(&self, cell: I64Vec3, axis: Axis) -> Option<Link> {
        let end = |first: i64, way: i64, most: i64| {
            let cells = (0..most).map(|step| cell + axis.unit() * (first + way * step));
            let found = cells.map(|at| (at, self.district(at))).find(|(_, it)| it.is_built());
            found.filter(|(_, district)| district.is_bearing())
        };
        let (low, below) = end(0, -1, MAX_LENGTH)?;
        let (high, above) = end(1, 1, MAX_LENGTH - (cell - low).element_sum())?;
        let [a, b] = [low, high].map(|end| self.random(Stream::Link, end).bits());
        let mut random = Random::new(hash(a ^ b, axis.index() as i64, 0));

        let has_tower = below == District::Tower || above == District::Tower;
        let biome = self.biome(low);
        let is_span = (high - low).element_sum() > 1;
        let chance = match axis {
            Axis::Y if has_tower || !is_span => 0.0,
            Axis::Y => 0.15,
            _ if has_tower => 0.4,
            _ if is_span => 0.12,
            _ => 0.5,
        };
        if !random.chance(chance) {
            return None;
        }
        let [bridges, pipes] = match biome {
            Biome::Industrial => [0.25, 0.75],
            Biome::Cathedral => [0.9, 0.9],
            Biome::Crystal => [0.6, 0.7],
            Biome::Collapsed => [0.25, 0.45],
            Biome::Transit => [0.35, 0.9],
        };
        let kind = match random.unit() {
            roll if roll < bridges && axis != Axis::Y => LinkKind::Bridge,
            roll if roll < pipes => LinkKind::Pipes,
            _ => LinkKind::Beam,
        };
        let aside = if has_tower { 0 } else { 96 * (random.below(3) as i32 - 1) };
        let middle = IVec2::new(aside, 32 * (random.below(9) as i32 - 4));
        let size = 16 + 8 * random.below(3) as i32;
        let is_powered = random.chance(biome.style().powered);
        Some(Link { axis, kind, biome, middle, size, is_powered })
    }
}

impl Link {
    /// Draws the half of a cell's length that lies before its centre, or beyond it. It fills only air, so
    /// it ends wherever it meets a wall, and what is drawn first stays on top.
    pub(super) fn draw(self, blueprint: &mut Blueprint, is_beyond: bool) {
        let length = if is_beyond { 0..REACH } else { -REACH..0 };
        let joint = if is_beyond { REACH - 8..REACH } else { -REACH..-REACH + 8 };
        let mut span = Span { link: self, blueprint, length, joint };
        if !span.blueprint.shows(span.bounds([-80, -224], [80, 80])) {
            return;
        }
        match self.kind {
            LinkKind::Bridge => span.bridge(),
            LinkKind::Pipes => span.pipes(),
            LinkKind::Beam => span.beam(),
        }
    }
}

/// Half a cell's length of a link. Sections are given from the link's middle: across, and up.
struct Span<'a> {
    link: Link,
    blueprint: &'a mut Blueprint,
    length: Range<i32>,
    /// The end of it that meets the next cell.
    joint: Range<i32>,
}

impl Span<'_> {
    /// A deck with lamps, on two Koch curves.
    fn bridge(&mut self) {
        let Link { size, biome, middle, is_powered, .. } = self.link;
        let grain = self.blueprint.grain();
        let posts = self.seen_from_the_side(Outline::Posts);
        let keel = Outline::Keel(biome.style().tower.1).stencil();
        let keel = keel.along(self.sideways(), [0, middle.y]);
        self.add(self.bounds([-size, -8], [size, 0]), &[], Finish::Trim);
        for [near, far] in [[-size - 4, -size], [size, size + 4]] {
            if is_powered {
                self.add(
                    self.bounds([near, -2 - grain.clamp(2, 4)], [far, -2]),
                    &[],
                    Finish::Light,
                );
            }
            self.add(self.bounds([near, -12], [far, 6]), &[], Finish::Wall);
            self.add(self.bounds([near, 6], [far, 20]), &[posts], Finish::Dark);
            if biome != Biome::Collapsed {
                self.add(self.bounds([near, 20], [far, 24]), &[posts], Finish::Light);
            }
        }
        self.add(self.bounds([4 - size, -224], [size - 4, 0]), &[keel.inset(8)], Finish::Patch);
        self.add(self.bounds([8 - size, -224], [size - 8, 0]), &[keel], Finish::Trim);
        self.add(self.collar([-size - 8, -32], [size + 8, 0]), &[], Finish::Trim);
    }

    /// A large pipe between two small ones, with flanges and a band of light.
    fn pipes(&mut self) {
        let Link { size, axis, middle, .. } = self.link;
        let disc = |radius, at| Outline::Disc(radius).stencil().along(axis, middle + at);
        for (radius, aside) in [(size, 0), (size / 2, -size * 3 / 2), (size / 2, size * 3 / 2)] {
            let at = IVec2::X * aside;
            let outer = radius + 4;
            let finish = if aside == 0 { Finish::Trim } else { Finish::Patch };
            self.add(self.bounds(at - radius, at + radius), &[disc(radius, at)], finish);
            self.add(self.collar(at - outer, at + outer), &[disc(outer, at)], Finish::Dark);
        }
        let middle_of_length = (self.length.start + self.length.end) / 2;
        let ring = along(
            axis,
            middle - size - 2..middle + size + 2,
            middle_of_length - 4..middle_of_length + 4,
        );
        self.add(ring, &[disc(size + 2, IVec2::ZERO)], Finish::Glow);
    }

    /// A square truss.
    fn beam(&mut self) {
        let braces = self.seen_from_the_side(Outline::Braces);
        let thick = self.blueprint.grain().clamp(4, 16);
        for near in [-16, 16 - thick] {
            for low in [-32, 32 - thick] {
                self.add(self.bounds([near, low], [near + thick, low + thick]), &[], Finish::Trim);
            }
            self.add(self.bounds([near, -32], [near + 4, 32]), &[braces], Finish::Dark);
        }
        self.add(self.collar([-4, 36], [4, 44]), &[], Finish::Glow);
        self.add(self.collar([-20, -36], [20, 36]), &[], Finish::Patch);
    }

    fn add(&mut self, bounds: Range<IVec3>, cuts: &[Cut<'_>], finish: Finish) {
        self.blueprint.replace(bounds, cuts, Role::AIR, self.link.biome.role(finish));
    }

    fn bounds(&self, min: impl Into<IVec2>, max: impl Into<IVec2>) -> Range<IVec3> {
        let Link { axis, middle, .. } = self.link;
        along(axis, middle + min.into()..middle + max.into(), self.length.clone())
    }

    fn collar(&self, min: impl Into<IVec2>, max: impl Into<IVec2>) -> Range<IVec3> {
        let Link { axis, middle, .. } = self.link;
        along(axis, middle + min.into()..middle + max.into(), self.joint.clone())
    }

    fn sideways(&self) -> Axis {
        if self.link.axis == Axis::X { Axis::Z } else { Axis::X }
    }

    fn seen_from_the_side(&self, tile: Outline) -> Cut<'static> {
        tile.stencil().along(self.sideways(), [0, 0])
    }
}
