//! Why a frame could not be shown.

use budwood::vk;

use crate::failure::Failure;

/// Why a frame was not shown.
pub(in crate::explorer) enum ScreenError {
    /// The device failed, and another screen may do better.
    Device { cause: String, lacks_memory: bool },
    /// No screen would, as when the world's file is damaged.
    Fatal(Failure),
}

impl From<vk::Error> for ScreenError {
    fn from(error: vk::Error) -> Self {
        let lacks_memory = matches!(error, vk::Error::OutOfMemory { .. });
        match error {
            vk::Error::Octree(_) | vk::Error::World(_) => Self::Fatal(error.into()),
            _ => Self::Device { cause: error.to_string(), lacks_memory },
        }
    }
}
