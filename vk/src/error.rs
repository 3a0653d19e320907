//! What can go wrong.

use ash::vk;

/// The result of anything here that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a renderer could not be made, or could not draw.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// This machine has no Vulkan device that will do. The CPU renderer needs none.
    #[error("no usable Vulkan driver: {0}")]
    NoDriver(String),
    /// Validation was asked for, and cannot be had.
    #[error("validation needs the layer VK_LAYER_KHRONOS_validation, which is not installed")]
    NoValidationLayer,
    /// The scene needs more of the device's memory than it may have.
    #[error(
        "the scene does not fit the GPU memory budget of {budget} bytes: \
         allow level of detail, shorten the view distance, or raise the budget"
    )]
    OverBudget {
        /// The budget in force, which the device's limits may have lowered.
        budget: u64,
    },
    /// Something that is bound as one buffer is larger than the device allows.
    #[error("the {name} would take {bytes} bytes, over this device's limit of {limit}")]
    TooLarge {
        /// The buffer's name.
        name: &'static str,
        /// The buffer's size, in bytes.
        bytes: u64,
        /// The largest size allowed.
        limit: u64,
    },
    /// The device, or the machine, has no memory left.
    #[error("Vulkan has no memory left to {need}")]
    OutOfMemory {
        /// What the memory was for.
        need: String,
    },
    /// The device was reset or unplugged, or its driver crashed. Make a new renderer.
    #[error("the Vulkan device was lost")]
    DeviceLost,
    /// The driver refused a call.
    #[error("Vulkan cannot {action}: {cause}")]
    Driver {
        /// What was being done.
        action: &'static str,
        /// The name of the driver's result code.
        cause: String,
    },
    /// Changed shaders could not be read or compiled. The renderer keeps those that it had.
    #[error("cannot reload the shaders: {0}")]
    Shaders(String),
    /// The snapshot could not be read, as when its file is damaged.
    #[error(transparent)]
    Octree(#[from] budwood_octree::Error),
    /// The camera or the options make no sense.
    #[error(transparent)]
    World(#[from] budwood_world::Error),
}

/// Names the action in an error of the driver.
pub(crate) trait Context<T> {
    fn context(self, action: &'static str) -> Result<T>;
}

impl<T> Context<T> for Result<T, vk::Result> {
    fn context(self, action: &'static str) -> Result<T> {
        self.map_err(|code| match code {
            vk::Result::ERROR_DEVICE_LOST => Error::DeviceLost,
            vk::Result::ERROR_OUT_OF_DEVICE_MEMORY | vk::Result::ERROR_OUT_OF_HOST_MEMORY => {
                Error::OutOfMemory { need: action.into() }
            }
            _ => Error::Driver { action, cause: format!("{code:?}") },
        })
    }
}
