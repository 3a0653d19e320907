//! The two kinds of node that the smooth surface passes through.

use glam::{I64Vec3, IVec3, Vec3};

use super::batch::PlaneBatch;
use super::grid::{HermiteGrid, InsideTest, MARGIN};
use super::solver::{Qef, Solver, quantize};
use crate::crossing::Crossing;
use crate::error::Result;
use crate::query::stored_crossing;
use crate::space::{Axis, Edge, Region};
use crate::tree::Tree;
use crate::voxel::Voxel;

/// A voxel whose cell the smooth surface passes through. The cell is the cube between its centre
/// and that of the voxel one step up on every axis.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Feature {
    voxel: Voxel,
    count: u8,
    vertices: [Vec3; 4],
}

/// A feature with a stored crossing on one of its own edges: those to its +x, +y and +z neighbours.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Leaf {
    feature: Feature,
    crossings: [Option<Crossing>; 3],
}

impl Feature {
    pub(crate) fn fit(tree: &Tree, position: I64Vec3, voxel: Voxel) -> Result<Self> {
        let mut grid = HermiteGrid::default();
        let cell = IVec3::splat(MARGIN);
        grid.load(tree, Region::local(position, position + 1), &InsideTest::GROUND)?;
        let mut batch = PlaneBatch::default();
        let mut vertices = [Vec3::ZERO; 4];
        for edges in grid.sheets(cell).edges.into_iter().take_while(|&edges| edges != 0) {
            batch.push(grid.planes(cell, edges));
        }
        for (vertex, &fit) in
            vertices.iter_mut().zip(&Qef::default().fit_batch(&batch)[..batch.len()])
        {
            *vertex = quantize(fit);
        }
        Ok(Self { voxel, count: batch.len() as u8, vertices })
    }

    /// What the voxel holds. It may be ground or open.
    pub fn voxel(&self) -> Voxel {
        self.voxel
    }

    /// The vertex of each sheet of surface in the cell, from the voxel's lowest corner. There is
    /// nearly always one, and never more than four.
    pub fn vertices(&self) -> &[Vec3] {
        &self.vertices[..usize::from(self.count)]
    }
}

impl Leaf {
    /// The leaf that a feature at `position` is, if it is one.
    pub(crate) fn of(tree: &Tree, position: I64Vec3, feature: Feature) -> Result<Option<Self>> {
        let mut crossings = [None; 3];
        for (crossing, axis) in crossings.iter_mut().zip(Axis::ALL) {
            *crossing = stored_crossing(tree, Edge::new(position, axis))?;
        }
        Ok((crossings != [None; 3]).then_some(Self { feature, crossings }))
    }

    /// Its voxel and vertices.
    pub fn feature(&self) -> &Feature {
        &self.feature
    }

    /// The crossing stored on its edge along `axis`. The face of a block is not stored.
    pub fn crossing(&self, axis: Axis) -> Option<Crossing> {
        self.crossings[axis.index()]
    }
}
