//! What the device has been given already.

use std::sync::Arc;

use super::{lamps::LampBuffer, materials::MaterialBuffers};
use crate::tree::{Glow, Plan};

#[derive(Default)]
pub(super) struct Uploads {
    pub(super) plan: Option<Arc<Plan>>,
    pub(super) materials: MaterialBuffers,
    pub(super) glow: Option<Arc<Glow>>,
    pub(super) lamps: LampBuffer,
    /// Whether the eye of the present view is in water or glass.
    pub(super) is_submerged: bool,
    /// Whether that view has lamps that may bloom.
    pub(super) blooms: bool,
    /// The most halvings of detail that the log has been told of.
    pub(super) noted_halvings: u8,
}
