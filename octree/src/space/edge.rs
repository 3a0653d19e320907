//! The edges that join neighbouring voxels' centres.

use glam::I64Vec3;

/// One of the three axes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Axis {
    /// To the right.
    X,
    /// Up.
    Y,
    /// Towards the viewer.
    Z,
}

impl Axis {
    /// The axes, in order.
    pub const ALL: [Self; 3] = [Self::X, Self::Y, Self::Z];

    /// The axis's place in a vector: 0, 1 or 2.
    #[inline]
    pub const fn index(self) -> usize {
        self as usize
    }

    /// One step along the axis.
    #[inline]
    pub const fn unit(self) -> I64Vec3 {
        I64Vec3::AXES[self.index()]
    }
}

/// The line from a voxel's centre to that of its next neighbour along an axis.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Edge {
    /// The lower end.
    pub voxel: I64Vec3,
    /// The way to the upper end.
    pub axis: Axis,
}

impl Edge {
    /// The edge that starts at `voxel`.
    #[inline]
    pub fn new(voxel: impl Into<I64Vec3>, axis: Axis) -> Self {
        Self { voxel: voxel.into(), axis }
    }

    /// The voxels at the lower and the upper end.
    #[inline]
    pub fn ends(self) -> [I64Vec3; 2] {
        [self.voxel, self.voxel.saturating_add(self.axis.unit())]
    }

    /// The edge that leaves `voxel` in a direction.
    #[inline]
    pub(crate) fn leaving(voxel: I64Vec3, direction: Direction) -> Self {
        Self { voxel: voxel + direction.step().min(I64Vec3::ZERO), axis: direction.axis() }
    }
}

/// One of the six ways out of a voxel, numbered -x, +x, -y, +y, -z, +z.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Direction(u8);

impl Direction {
    pub(crate) const ALL: [Self; 6] = [Self(0), Self(1), Self(2), Self(3), Self(4), Self(5)];

    #[inline]
    pub(crate) const fn new(axis: Axis, is_forward: bool) -> Self {
        Self(2 * axis as u8 + is_forward as u8)
    }

    #[inline]
    pub(crate) const fn index(self) -> usize {
        self.0 as usize
    }

    #[inline]
    pub(crate) const fn axis(self) -> Axis {
        Axis::ALL[self.index() / 2]
    }

    #[inline]
    pub(crate) const fn is_forward(self) -> bool {
        self.0 & 1 == 1
    }

    #[inline]
    pub(crate) const fn reversed(self) -> Self {
        Self(self.0 ^ 1)
    }

    #[inline]
    pub(crate) fn step(self) -> I64Vec3 {
        if self.is_forward() { self.axis().unit() } else { -self.axis().unit() }
    }
}
