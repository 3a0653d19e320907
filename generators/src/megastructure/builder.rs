//! The pieces that every building is made of.

use std::ops::Range;

use budwood_octree::Axis;
use glam::{IVec2, IVec3};

use super::Biome;
use super::koch::Island;
use super::outline::Outline;
use super::style::{BiomeStyle, Finish};
use budwood_world::Random;
use budwood_world::Role;
use budwood_world::{Blueprint, Cut};

/// How deep a window lies in its wall, and how far in the plain core begins.
const RECESS: i32 = 2;
const FACADE_DEPTH: i32 = 4;

/// Draws in one cell, in the manner of one biome.
pub(super) struct CellBuilder<'a> {
    pub(super) blueprint: &'a mut Blueprint,
    pub(super) biome: Biome,
    pub(super) style: &'static BiomeStyle,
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
pub(super) struct Prism {
    /// `None` is round.
    pub(super) plan: Option<Island>,
    pub(super) at: IVec2,
    pub(super) radius: i32,
}

impl Prism {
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

/// A flat shape on a wall.
pub(super) struct Panel {
    pub(super) outline: Outline,
    /// Where its centre is on the wall, in voxels from the wall's own.
    pub(super) middle: IVec2,
    /// Half its width and half its height, in voxels.
    pub(super) half: IVec2,
}

/// One of the four sides of a cell.
#[derive(Clone, Copy)]
pub(super) struct CellSide {
    pub(super) axis: Axis,
    is_far: bool,
}

impl CellSide {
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

impl<'a> CellBuilder<'a> {
    pub(super) fn new(
        blueprint: &'a mut Blueprint,
        biome: Biome,
        blend: f64,
        random: &mut Random,
    ) -> Self {
        let bits = random.bits();
        let style = biome.style();
        let phase = IVec2::new(bits as i32 & 7, bits as i32 >> 3 & 3);
        let relief = (100.0 * style.relief * blend + 0.5) as u8;
        let phase = phase * IVec2::new(32, 64);
        let is_powered = random.chance(style.powered);
        Self { blueprint, biome, style, relief, phase, is_powered, is_upside_down: false }
    }

    pub(super) fn role(&self, finish: Finish) -> Role {
        self.biome.role(finish)
    }

    pub(super) fn outline(&self, Prism { plan, radius, .. }: Prism) -> Outline {
        plan.map_or(Outline::Disc(radius), |plan| Outline::Island(plan, radius, self.relief))
    }

    pub(super) fn bounds(&self, prism: Prism, heights: Range<i32>) -> Range<IVec3> {
        let heights = if self.is_upside_down { -heights.end..-heights.start } else { heights };
        along(Axis::Y, prism.at - prism.radius..prism.at + prism.radius, heights)
    }

    pub(super) fn shows(&self, prism: Prism, heights: Range<i32>) -> bool {
        self.blueprint.shows(self.bounds(prism, heights))
    }

    pub(super) fn plan(&self, prism: Prism) -> Cut<'static> {
        self.outline(prism).stencil().along(Axis::Y, prism.at)
    }

    /// The thickness at which a line of light still shows from afar, if it does not get four times as thick.
    pub(super) fn line(&self, thickness: i32) -> i32 {
        let grain = self.blueprint.grain();
        if grain <= 4 * thickness { thickness.max(grain) } else { thickness }
    }

    pub(super) fn prism(&mut self, prism: Prism, heights: Range<i32>, finish: Finish) {
        if self.shows(prism, heights.clone()) {
            let bounds = self.bounds(prism, heights);
            let plan = self.plan(prism);
            self.blueprint.fill(bounds, &[plan], self.biome.role(finish));
        }
    }

    /// Prisms whose radius goes in steps from that of `prism` to `radius`.
    pub(super) fn taper(&mut self, prism: Prism, radius: i32, heights: Range<i32>, finish: Finish) {
        let widest = prism.radius.max(radius);
        if !self.shows(prism.sized(widest), heights.clone()) {
            return;
        }
        let steps = ((radius - prism.radius).abs() / if widest > 64 { 8 } else { 2 }).max(1);
        let level = |step| heights.start + (heights.end - heights.start) * step / steps;
        for step in 0..steps {
            let course = prism.sized(prism.radius + (radius - prism.radius) * step / steps);
            self.prism(course, level(step)..level(step + 1), finish);
        }
    }

    /// A line of light around a prism, flush with it, if the power is on.
    pub(super) fn halo(&mut self, prism: Prism, height: i32, finish: Finish) {
        if self.is_powered && self.shows(prism, height..height + self.line(2)) {
            let bounds = self.bounds(prism, height..height + self.line(2));
            let plan = self.plan(prism);
            self.blueprint.fill(bounds.clone(), &[plan], self.biome.role(finish));
            self.blueprint.fill(bounds, &[plan.inset(RECESS)], self.biome.role(Finish::Dark));
        }
    }

    /// A ledge that steps out from a prism, and ends at `top`.
    pub(super) fn cornice(&mut self, prism: Prism, top: i32) {
        let step = if prism.radius >= 56 { 8 } else { 2 };
        self.prism(prism.grown(step), top - 2 * step..top, Finish::Trim);
        self.prism(prism.grown(2 * step), top - step..top - step / 2, Finish::Trim);
    }

    /// A prism with floors of windows.
    pub(super) fn storeys(&mut self, prism: Prism, heights: Range<i32>) {
        if self.shows(prism, heights.clone()) {
            self.mass(self.bounds(prism, heights), &[self.plan(prism)]);
        }
    }

    /// Any solid, with patches and windows in its skin.
    ///
    /// A window is where one pattern cuts along x and along z at once, so it lies in a wall that faces
    /// any way.
    pub(super) fn mass(&mut self, bounds: Range<IVec3>, body: &[Cut<'static>]) {
        let role = |finish| self.biome.role(finish);
        let with = |inset: i32, pattern: Option<fn(Biome) -> Outline>| -> Vec<Cut<'static>> {
            let tile = pattern.map(|pattern| pattern(self.biome).stencil());
            let tiles =
                tile.iter().flat_map(|it| [Axis::X, Axis::Z].map(|on| it.along(on, self.phase)));
            body.iter().map(|cut| cut.inset(inset)).chain(tiles).collect()
        };
        let floors = bounds.start + IVec3::Y * FACADE_DEPTH..bounds.end - IVec3::Y * FACADE_DEPTH;
        let blueprint = &mut *self.blueprint;
        blueprint.fill(bounds, body, role(Finish::Wall));
        blueprint.fill(floors.clone(), &with(0, Some(Outline::Patches)), role(Finish::Patch));
        let recess = if blueprint.grain() <= RECESS { RECESS } else { 0 };
        if recess > 0 {
            blueprint.fill(floors.clone(), &with(0, Some(Outline::Panes)), Role::AIR);
        }
        blueprint.fill(floors.clone(), &with(recess, Some(Outline::Panes)), role(Finish::Pane));
        blueprint.fill(floors.clone(), &with(recess, Some(Outline::Lights)), role(Finish::Light));
        blueprint.fill(floors, &with(FACADE_DEPTH, None), role(Finish::Wall));
    }

    /// Draws a shape on a wall, over `depths` from the centre.
    pub(super) fn panel(
        &mut self,
        side: CellSide,
        Panel { outline, middle, half }: Panel,
        depths: Range<i32>,
        role: Role,
    ) {
        let bounds = side.bounds(middle, half, depths);
        if self.blueprint.shows(bounds.clone()) {
            self.blueprint.fill(bounds, &[outline.stencil().along(side.axis, middle)], role);
        }
    }

    /// The same for the plan of a prism, which is laid on its side.
    pub(super) fn boss(&mut self, side: CellSide, prism: Prism, depths: Range<i32>, role: Role) {
        let half = IVec2::splat(prism.radius);
        let panel = Panel { outline: self.outline(prism), middle: prism.at, half };
        self.panel(side, panel, depths, role);
    }
}
