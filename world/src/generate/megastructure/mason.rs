//! The pieces that every building is made of.

use std::ops::Range;

use budwood_octree::Axis;
use glam::{IVec2, IVec3};

use super::Biome;
use super::koch::Island;
use super::outline::Outline;
use super::style::{Stuff, Style};
use crate::generate::{Blueprint, Cut};
use crate::palette::Role;
use crate::random::Random;

/// How deep a window lies in its wall, and how far in the plain core begins.
const RECESS: i32 = 2;
const SKIN: i32 = 4;

/// Draws in one cell, in the manner of one biome.
pub(super) struct Mason<'a> {
    pub(super) blueprint: &'a mut Blueprint,
    pub(super) biome: Biome,
    pub(super) style: &'static Style,
    /// In hundredths.
    relief: u8,
    /// Moves the pattern of lit windows.
    phase: IVec2,
    /// Whether its lines of light are on.
    pub(super) is_powered: bool,
    /// Whether heights count downwards, for what hangs from a roof.
    pub(super) is_upside_down: bool,
}

/// An upright prism: its plan, where its middle is, and its radius.
#[derive(Clone, Copy)]
pub(super) struct Pier {
    /// `None` is round.
    pub(super) plan: Option<Island>,
    pub(super) at: IVec2,
    pub(super) radius: i32,
}

impl Pier {
    pub(super) fn new(plan: Island, radius: i32) -> Self {
        Self { plan: Some(plan), at: IVec2::ZERO, radius }
    }

    pub(super) fn round(self) -> Self {
        Self { plan: None, ..self }
    }

    /// Radii come in steps, so that few stencils serve.
    pub(super) fn sized(self, radius: i32) -> Self {
        let step = if radius > 64 { 8 } else { 2 };
        Self { radius: (radius / step * step).max(2), ..self }
    }

    pub(super) fn grown(self, by: i32) -> Self {
        self.sized(self.radius + by)
    }

    /// Four of another radius, this far out along both axes, to the nearest brick.
    pub(super) fn corners(self, out: i32, radius: i32) -> [Self; 4] {
        let out = (out + 2) & !3;
        let moved = |way| Self { at: self.at + IVec2::from(way) * out, ..self.sized(radius) };
        [[-1, -1], [-1, 1], [1, -1], [1, 1]].map(moved)
    }
}

/// One of the four sides of a cell.
#[derive(Clone, Copy)]
pub(super) struct Side {
    pub(super) axis: Axis,
    is_far: bool,
}

impl Side {
    pub(super) const ALL: [Self; 4] = [
        Self { axis: Axis::X, is_far: false },
        Self { axis: Axis::X, is_far: true },
        Self { axis: Axis::Z, is_far: false },
        Self { axis: Axis::Z, is_far: true },
    ];

    /// A box that reaches `half` each way from `middle` on the wall, and lies `depths` from the centre.
    pub(super) fn bounds(self, middle: IVec2, half: IVec2, depths: Range<i32>) -> Range<IVec3> {
        let depths = if self.is_far { depths } else { -depths.end..-depths.start };
        along(self.axis, middle - half..middle + half, depths)
    }
}

/// The box of a rectangle in the coordinates of a stencil, over a length of `axis`.
pub(super) fn along(axis: Axis, section: Range<IVec2>, length: Range<i32>) -> Range<IVec3> {
    let place = |at: IVec2, depth| match axis {
        Axis::X => IVec3::new(depth, at.y, at.x),
        Axis::Y => IVec3::new(at.x, depth, at.y),
        Axis::Z => at.extend(depth),
    };
    place(section.start, length.start)..place(section.end, length.end)
}

impl<'a> Mason<'a> {
    pub(super) fn new(
        blueprint: &'a mut Blueprint,
        biome: Biome,
        blend: f64,
        random: &mut Random,
    ) -> Self {
        let bits = random.bits();
        let (style, phase) = (biome.style(), IVec2::new(bits as i32 & 7, bits as i32 >> 3 & 3));
        let relief = (100.0 * style.relief * blend + 0.5) as u8;
        let phase = phase * IVec2::new(32, 64);
        let is_powered = random.chance(style.powered);
        Self { blueprint, biome, style, relief, phase, is_powered, is_upside_down: false }
    }

    pub(super) fn role(&self, stuff: Stuff) -> Role {
        self.biome.role(stuff)
    }

    pub(super) fn outline(&self, Pier { plan, radius, .. }: Pier) -> Outline {
        plan.map_or(Outline::Disc(radius), |plan| Outline::Island(plan, radius, self.relief))
    }

    pub(super) fn bounds(&self, pier: Pier, heights: Range<i32>) -> Range<IVec3> {
        let heights = if self.is_upside_down { -heights.end..-heights.start } else { heights };
        along(Axis::Y, pier.at - pier.radius..pier.at + pier.radius, heights)
    }

    pub(super) fn shows(&self, pier: Pier, heights: Range<i32>) -> bool {
        self.blueprint.shows(self.bounds(pier, heights))
    }

    pub(super) fn plan(&self, pier: Pier) -> Cut<'static> {
        self.outline(pier).stencil().along(Axis::Y, pier.at)
    }

    /// The thickness at which a line of light still shows from afar, if it does not get four times as thick.
    pub(super) fn line(&self, thickness: i32) -> i32 {
        let grain = self.blueprint.grain();
        if grain <= 4 * thickness { thickness.max(grain) } else { thickness }
    }

    pub(super) fn prism(&mut self, pier: Pier, heights: Range<i32>, stuff: Stuff) {
        if self.shows(pier, heights.clone()) {
            let (bounds, plan) = (self.bounds(pier, heights), self.plan(pier));
            self.blueprint.fill(bounds, &[plan], self.biome.role(stuff));
        }
    }

    /// Prisms whose radius goes in steps from that of `pier` to `radius`.
    pub(super) fn taper(&mut self, pier: Pier, radius: i32, heights: Range<i32>, stuff: Stuff) {
        let widest = pier.radius.max(radius);
        if !self.shows(pier.sized(widest), heights.clone()) {
            return;
        }
        let steps = ((radius - pier.radius).abs() / if widest > 64 { 8 } else { 2 }).max(1);
        let level = |step| heights.start + (heights.end - heights.start) * step / steps;
        for step in 0..steps {
            let course = pier.sized(pier.radius + (radius - pier.radius) * step / steps);
            self.prism(course, level(step)..level(step + 1), stuff);
        }
    }

    /// A line of light around a pier, flush with it, if the power is on.
    pub(super) fn halo(&mut self, pier: Pier, height: i32, stuff: Stuff) {
        if self.is_powered && self.shows(pier, height..height + self.line(2)) {
            let (bounds, plan) =
                (self.bounds(pier, height..height + self.line(2)), self.plan(pier));
            self.blueprint.fill(bounds.clone(), &[plan], self.biome.role(stuff));
            self.blueprint.fill(bounds, &[plan.inset(RECESS)], self.biome.role(Stuff::Dark));
        }
    }

    /// A ledge that steps out from a pier, and ends at `top`.
    pub(super) fn cornice(&mut self, pier: Pier, top: i32) {
        let step = if pier.radius >= 56 { 8 } else { 2 };
        self.prism(pier.grown(step), top - 2 * step..top, Stuff::Trim);
        self.prism(pier.grown(2 * step), top - step..top - step / 2, Stuff::Trim);
    }

    /// A pier with floors of windows.
    pub(super) fn storeys(&mut self, pier: Pier, heights: Range<i32>) {
        if self.shows(pier, heights.clone()) {
            self.mass(self.bounds(pier, heights), &[self.plan(pier)]);
        }
    }

    /// Any solid, with patches and windows in its skin.
    ///
    /// A window is where one pattern cuts along x and along z at once, so it lies in a wall that faces
    /// any way.
    pub(super) fn mass(&mut self, bounds: Range<IVec3>, body: &[Cut<'static>]) {
        let role = |stuff| self.biome.role(stuff);
        let with = |inset: i32, pattern: Option<fn(Biome) -> Outline>| -> Vec<Cut<'static>> {
            let tile = pattern.map(|pattern| pattern(self.biome).stencil());
            let tiles =
                tile.iter().flat_map(|it| [Axis::X, Axis::Z].map(|on| it.along(on, self.phase)));
            body.iter().map(|cut| cut.inset(inset)).chain(tiles).collect()
        };
        let floors = bounds.start + IVec3::Y * SKIN..bounds.end - IVec3::Y * SKIN;
        let blueprint = &mut *self.blueprint;
        blueprint.fill(bounds, body, role(Stuff::Wall));
        blueprint.fill(floors.clone(), &with(0, Some(Outline::Patches)), role(Stuff::Patch));
        let recess = if blueprint.grain() <= RECESS { RECESS } else { 0 };
        if recess > 0 {
            blueprint.fill(floors.clone(), &with(0, Some(Outline::Panes)), Role::AIR);
        }
        blueprint.fill(floors.clone(), &with(recess, Some(Outline::Panes)), role(Stuff::Pane));
        blueprint.fill(floors.clone(), &with(recess, Some(Outline::Lights)), role(Stuff::Light));
        blueprint.fill(floors, &with(SKIN, None), role(Stuff::Wall));
    }

    /// A shape on a wall, over `depths` from the centre. It reaches `half` each way from `middle`.
    pub(super) fn panel(
        &mut self,
        side: Side,
        (outline, middle, half): (Outline, IVec2, IVec2),
        depths: Range<i32>,
        role: Role,
    ) {
        let bounds = side.bounds(middle, half, depths);
        if self.blueprint.shows(bounds.clone()) {
            self.blueprint.fill(bounds, &[outline.stencil().along(side.axis, middle)], role);
        }
    }

    /// The same for the plan of a pier, which is laid on its side.
    pub(super) fn boss(&mut self, side: Side, pier: Pier, depths: Range<i32>, role: Role) {
        self.panel(side, (self.outline(pier), pier.at, IVec2::splat(pier.radius)), depths, role);
    }
}
