//! Where boxes lie, relative to a solid.

/// How far rounding may move a test of a whole box. Closer calls are settled voxel by voxel.
pub(super) const SLACK: f64 = 1e-3;

/// Where a box's voxels lie, relative to a [`Field`](crate::Field).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Overlap {
    /// None is in it.
    Outside,
    /// Some may be, and some not.
    Across,
    /// All are in it.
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

/// The overlaps of a branch's children, with a bit for each. The others are outside.
#[derive(Clone, Copy, Default)]
pub(crate) struct Overlaps {
    pub(crate) inside: u8,
    pub(crate) across: u8,
}
