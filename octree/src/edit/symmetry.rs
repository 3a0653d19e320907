//! Rotating and mirroring a tree about the middle of its root.
//!
//! A symmetry of the cube takes every node to a node of the same level, with its children permuted.
//! So each distinct node is turned once, however often it occurs.

use glam::{I64Vec3, Vec3};
use hashbrown::HashMap;

use crate::crossing::Crossing;
use crate::error::{Error, Result};
use crate::node::{Brick, Draft, Id, Nodes, Part, set_bits};
use crate::space::{Axis, Direction, Level, octant_offset};

/// One of the 48 symmetries of a cube, as what becomes of a step along each axis.
#[derive(Clone, Copy)]
pub(crate) struct Symmetry([I64Vec3; 3]);

impl Symmetry {
    pub(crate) fn new(steps: [I64Vec3; 3]) -> Result<Self> {
        let is_unit = |step: &I64Vec3| Direction::ALL.iter().any(|it| it.step() == *step);
        if steps.iter().all(is_unit)
            && steps.map(I64Vec3::abs).iter().sum::<I64Vec3>() == I64Vec3::ONE
        {
            Ok(Self(steps))
        } else {
            Err(Error::NotASymmetry(steps.into()))
        }
    }

    /// 1 on each axis of the result that runs backwards, and 0 on the others.
    pub(crate) fn reversed_axes(self) -> I64Vec3 {
        -self.step(I64Vec3::ONE).min(I64Vec3::ZERO)
    }

    fn step(self, step: I64Vec3) -> I64Vec3 {
        self.0[0] * step.x + self.0[1] * step.y + self.0[2] * step.z
    }

    /// Where a cell of a cube goes, as its index `x + side * (y + side * z)`.
    fn index(self, cell: I64Vec3, side: i64) -> usize {
        let turned = self.step(cell) + self.reversed_axes() * (side - 1);
        turned.dot(I64Vec3::new(1, side, side * side)) as usize
    }

    fn brick_index(self, index: u32) -> u32 {
        let cell = I64Vec3::from([0, 2, 4].map(|shift| i64::from(index >> shift & 3)));
        self.index(cell, 4) as u32
    }

    fn crossing(self, direction: Direction, crossing: Crossing) -> Result<(Direction, Crossing)> {
        let step = self.step(direction.step());
        let turned = Direction::new(Axis::ALL[step.abs().max_position()], step.max_element() > 0);
        // A crossing's place counts from its edge's lower end, which may have become the upper.
        let is_reversed = turned.is_forward() != direction.is_forward();
        let t = if is_reversed { 1.0 - crossing.t() } else { crossing.t() };
        let normal: Vec3 =
            (0..3).map(|axis| self.0[axis].as_vec3() * crossing.normal()[axis]).sum();
        Ok((turned, Crossing::new(t, normal)?))
    }
}

pub(crate) struct SymmetryWalk<'a> {
    nodes: Nodes<'a>,
    draft: &'a mut Draft,
    symmetry: Symmetry,
    memo: HashMap<(Id, Level), Part>,
}

impl<'a> SymmetryWalk<'a> {
    pub(crate) fn new(nodes: Nodes<'a>, draft: &'a mut Draft, symmetry: Symmetry) -> Self {
        Self { nodes, draft, symmetry, memo: HashMap::new() }
    }

    /// Drafts a node as it is once turned.
    pub(crate) fn node(&mut self, id: Id, level: Level) -> Result<Part> {
        if id.is_bud() {
            return Ok(Part::Ready(id));
        }
        if let Some(&part) = self.memo.get(&(id, level)) {
            return Ok(part);
        }
        let part = if level == Level::BRICK { self.brick(id)? } else { self.branch(id, level)? };
        self.memo.insert((id, level), part);
        Ok(part)
    }

    fn branch(&mut self, id: Id, level: Level) -> Result<Part> {
        let children = self.nodes.children(id)?;
        let mut parts = children.map(Part::Ready);
        for (octant, child) in children.into_iter().enumerate() {
            parts[self.symmetry.index(octant_offset(octant), 2)] =
                self.node(child, level.below())?;
        }
        Ok(self.draft.branch(parts, level))
    }

    fn brick(&mut self, id: Id) -> Result<Part> {
        let source = self.nodes.brick(id)?;
        let symmetry = self.symmetry;
        let turned =
            |mask| set_bits(mask).fold(0, |all, index| all | 1 << symmetry.brick_index(index));
        let mut brick =
            Brick::from_masks(source.masks().iter().map(|&(voxel, mask)| (voxel, turned(mask))));
        for index in set_bits(source.owners()) {
            for direction in Direction::ALL {
                if let Some(crossing) = source.crossing(index, direction) {
                    let (direction, crossing) = symmetry.crossing(direction, crossing)?;
                    brick.set_crossing(symmetry.brick_index(index), direction, crossing);
                }
            }
        }
        Ok(self.draft.brick(&mut brick))
    }
}
