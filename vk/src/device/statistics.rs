//! What a driver's compiler says of a pipeline, by `VK_KHR_pipeline_executable_properties`.

use std::{collections::BTreeMap, sync::Arc};

use ash::{khr::pipeline_executable_properties as extension, vk};

use super::{Device, Pipeline, PipelineSource, adapter::Adapter, instance::Instance};
use crate::error::{Context, Result};

/// A device that is opened only to compile.
pub(crate) struct Compiler {
    device: Arc<Device>,
    calls: extension::Device,
}

impl Compiler {
    pub(crate) fn new() -> Result<Self> {
        let instance = Arc::new(Instance::new(false, &[])?);
        let adapter = Adapter::choose(&instance, &|_, _, _| true)?;
        let mut feature = vk::PhysicalDevicePipelineExecutablePropertiesFeaturesKHR::default()
            .pipeline_executable_info(true);
        let info = vk::DeviceCreateInfo::default().push_next(&mut feature);
        let device = Device::open(Arc::clone(&instance), adapter, &[extension::NAME], info)?;
        Ok(Self { calls: extension::Device::new(&instance.raw, &device.raw), device })
    }

    pub(crate) fn device(&self) -> &Arc<Device> {
        &self.device
    }

    /// Compiles a pipeline, and gives its whole-numbered statistics by the driver's names for them.
    pub(crate) fn statistics(&self, source: PipelineSource<'_>) -> Result<BTreeMap<String, u64>> {
        let flags = vk::PipelineCreateFlags::CAPTURE_STATISTICS_KHR;
        let pipeline = Pipeline::new(&self.device, PipelineSource { flags, ..source })?;
        let info = vk::PipelineExecutableInfoKHR::default().pipeline(pipeline.handle.raw);
        // SAFETY: the extension is enabled, and a compute pipeline has an executable.
        let all = unsafe { self.calls.get_pipeline_executable_statistics(&info) }
            .context("read a pipeline's statistics")?;
        let whole =
            all.iter().filter(|it| it.format == vk::PipelineExecutableStatisticFormatKHR::UINT64);
        let name_and_value = |statistic: &vk::PipelineExecutableStatisticKHR<'_>| {
            let name = statistic.name_as_c_str().unwrap_or_default().to_string_lossy();
            // SAFETY: that is the field which its format names.
            (name.into_owned(), unsafe { statistic.value.u64 })
        };
        Ok(whole.map(name_and_value).collect())
    }
}
