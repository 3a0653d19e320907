//! The ways in which one command writes voxels.

use budwood_octree::Shape;
use glam::I64Vec3;

/// Where a block is written.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
#[doc(alias = "Brush")]
pub enum Stroke {
    /// In one cell, in place of all that is there.
    Set(I64Vec3),
    /// In one cell, beside the shaped block that it holds, if it holds any.
    Merge(I64Vec3),
    /// In every cell of a shape.
    Fill(Shape),
    /// As smooth ground, if it is an opaque cube. Any other block carves, as water does.
    FillSmooth(Shape),
    /// Over the ground in a shape.
    Paint(Shape),
}
