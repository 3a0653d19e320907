//! The kernels, specialised for what a scene has, and compiled when they are first needed.

use std::sync::Arc;

use budwood_shaders::{Kernel, Switch};
use hashbrown::HashMap;

use crate::{
    device::{Device, Pipeline},
    error::Result,
};

/// A kernel, and the switches that are on in it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Variant {
    kernel: Kernel,
    switches: u32,
}

impl Variant {
    pub(super) fn new(kernel: Kernel) -> Self {
        Self { kernel, switches: 0 }
    }

    /// Turns a switch on, if it is wanted.
    pub(super) fn with(self, switch: Switch, is_wanted: bool) -> Self {
        Self { switches: self.switches | u32::from(is_wanted) << switch as u32, ..self }
    }
}

#[derive(Default)]
pub(super) struct Pipelines {
    compiled: HashMap<Variant, Pipeline>,
    /// What takes the place of the committed SPIR-V.
    reloaded: HashMap<Kernel, Vec<u32>>,
}

impl Pipelines {
    /// Compiles a variant, and tells whether that was needed.
    pub(super) fn require(&mut self, device: &Arc<Device>, variant: Variant) -> Result<bool> {
        if self.compiled.contains_key(&variant) {
            return Ok(false);
        }
        let Variant { kernel, switches } = variant;
        let spirv = self.reloaded.get(&kernel).cloned().unwrap_or_else(|| kernel.spirv());
        let is_on = |switch: Switch| switches >> switch as u32 & 1 == 1;
        self.compiled.insert(variant, Pipeline::new(device, kernel, &spirv, is_on)?);
        Ok(true)
    }

    /// A variant that has been [required](Self::require).
    pub(super) fn get(&self, variant: Variant) -> &Pipeline {
        &self.compiled[&variant]
    }

    /// Pipelines that will be made of other SPIR-V.
    #[cfg(feature = "shaderc")]
    pub(super) fn of(spirv: impl IntoIterator<Item = (Kernel, Vec<u32>)>) -> Self {
        Self { compiled: HashMap::new(), reloaded: spirv.into_iter().collect() }
    }
}
