//! The Vulkan library, loaded at run time, and its instance.

use std::ffi::{CStr, c_char};

use ash::{ext, khr, vk};

use super::{ValidationLog, loader};
use crate::error::{Context, Error, Result};

/// The oldest Vulkan that the kernels run on.
pub(super) const API_VERSION: u32 = vk::API_VERSION_1_1;

const VALIDATION_LAYER: &CStr = c"VK_LAYER_KHRONOS_validation";

pub(super) struct Instance {
    pub(super) raw: ash::Instance,
    /// Whether objects can be given names.
    pub(super) has_debug_utils: bool,
    pub(super) log: ValidationLog,
    messenger: Option<(ext::debug_utils::Instance, vk::DebugUtilsMessengerEXT)>,
    /// The loader's entry points. Holding them keeps the library loaded.
    pub(super) entry: ash::Entry,
}

impl Instance {
    /// Loads Vulkan, with the `required` extensions and those that help.
    pub(super) fn new(validate: bool, required: &[*const c_char]) -> Result<Self> {
        let entry = loader::load()?;
        // SAFETY: there are no preconditions.
        let offered = unsafe { entry.enumerate_instance_extension_properties(None) }
            .map_err(|code| Error::NoDriver(format!("cannot list its extensions: {code:?}")))?;

        let has_debug_utils = validate || is_offered(&offered, ext::debug_utils::NAME);
        // Without this the loader hides drivers that run on other APIs, such as MoltenVK.
        let portable = is_offered(&offered, khr::portability_enumeration::NAME);
        let extensions: Vec<_> = [
            (has_debug_utils, ext::debug_utils::NAME),
            (portable, khr::portability_enumeration::NAME),
            (validate, ext::validation_features::NAME),
        ]
        .into_iter()
        .filter_map(|(wanted, name)| wanted.then_some(name.as_ptr()))
        .chain(required.iter().copied())
        .collect();

        let log = ValidationLog::default();
        let application =
            vk::ApplicationInfo::default().engine_name(c"Budwood").api_version(API_VERSION);
        let layers = [VALIDATION_LAYER.as_ptr()];
        let checks = [vk::ValidationFeatureEnableEXT::SYNCHRONIZATION_VALIDATION];
        let mut features =
            vk::ValidationFeaturesEXT::default().enabled_validation_features(&checks);
        // This one hears the creation and destruction of the instance itself.
        let mut messenger = log.messenger_info();
        let mut info = vk::InstanceCreateInfo::default()
            .application_info(&application)
            .enabled_extension_names(&extensions);
        if portable {
            info = info.flags(vk::InstanceCreateFlags::ENUMERATE_PORTABILITY_KHR);
        }
        if validate {
            info = info
                .enabled_layer_names(&layers)
                .push_next(&mut features)
                .push_next(&mut messenger);
        }
        // SAFETY: all that `info` points to is alive, and the instance keeps the log.
        let raw = unsafe { entry.create_instance(&info, None) }.map_err(|code| match code {
            vk::Result::ERROR_LAYER_NOT_PRESENT if validate => Error::NoValidationLayer,
            vk::Result::ERROR_INCOMPATIBLE_DRIVER => {
                Error::NoDriver("the Vulkan loader found no driver for Vulkan 1.1".into())
            }
            _ => Error::NoDriver(format!("cannot create an instance: {code:?}")),
        })?;

        let mut instance = Self { raw, has_debug_utils, log, messenger: None, entry };
        if validate {
            instance.listen()?;
        }
        Ok(instance)
    }

    fn listen(&mut self) -> Result<()> {
        let utils = ext::debug_utils::Instance::new(&self.entry, &self.raw);
        // SAFETY: the extension is enabled, and `drop` destroys the messenger before the log.
        let messenger =
            unsafe { utils.create_debug_utils_messenger(&self.log.messenger_info(), None) };
        self.messenger = Some((utils, messenger.context("create a debug messenger")?));
        Ok(())
    }
}

impl Drop for Instance {
    fn drop(&mut self) {
        // SAFETY: the device owns the instance, and is destroyed first.
        unsafe {
            if let Some((utils, messenger)) = &self.messenger {
                utils.destroy_debug_utils_messenger(*messenger, None);
            }
            self.raw.destroy_instance(None);
        }
    }
}

pub(super) fn is_offered(extensions: &[vk::ExtensionProperties], name: &CStr) -> bool {
    extensions.iter().any(|extension| extension.extension_name_as_c_str() == Ok(name))
}
