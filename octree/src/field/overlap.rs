//! The classification of boxes against a solid.

/// How far rounding may move a test of a whole box, in voxels. Closer calls are settled voxel by
/// voxel.
pub(super) const SLACK: f64 = 1e-3;

/// Where a box's voxels lie, relative to a [`Field`](crate::Field).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Overlap {
    /// No voxel is in the solid.
    Outside,
    /// Some voxels may be in the solid, and some not.
    Across,
    /// Every voxel is in the solid.
    Inside,
}

impl Overlap {
    #[inline]
    pub(super) fn of(is_inside: bool, is_outside: bool) -> Self {
        match (is_inside, is_outside) {
            (true, _) => Self::Inside,
            (_, true) => Self::Outside,
            _ => Self::Across,
        }
    }
}

/// The overlaps of a branch's children, with a bit for each octant. Those in neither mask are
/// outside.
#[derive(Clone, Copy, Default)]
pub(crate) struct OverlapMasks {
    pub(crate) inside: u8,
    pub(crate) across: u8,
}
