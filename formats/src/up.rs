//! The axes of files of meshes.

use glam::DVec3;

/// The axis of a mesh's file that points up.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Up {
    /// As in a world, and in glTF.
    #[default]
    Y,
    /// As in most CAD and GIS programs. The file's `(x, y, z)` is the world's `(x, z, -y)`.
    Z,
}

impl Up {
    pub(crate) fn to_world(self, point: DVec3) -> DVec3 {
        match self {
            Self::Y => point,
            Self::Z => DVec3::new(point.x, point.z, -point.y),
        }
    }

    pub(crate) fn to_file<T: Default + std::ops::Sub<Output = T>>(
        self,
        [x, y, z]: [T; 3],
    ) -> [T; 3] {
        match self {
            Self::Y => [x, y, z],
            // Negating would make a float's zero negative.
            Self::Z => [x, T::default() - z, y],
        }
    }
}
