//! Collects what the validation layer and the allocator have to complain of.

use std::{ffi::c_void, sync::Arc};

use ash::vk;
use parking_lot::Mutex;

/// A fault that repeats in every frame must not fill the memory.
const MAX_KEPT_MESSAGES: usize = 64;

/// The validation messages and leaks of one renderer. Each also goes to [`log::error!`].
///
/// Clones share one log, which outlives the renderer: leaks show only once that is dropped.
#[derive(Clone, Debug, Default)]
pub struct ValidationLog(Arc<Mutex<LogState>>);

#[derive(Debug, Default)]
struct LogState {
    count: usize,
    messages: Vec<String>,
}

impl ValidationLog {
    /// How many messages there have been.
    pub fn count(&self) -> usize {
        self.0.lock().count
    }

    /// The first 64 messages.
    pub fn messages(&self) -> Vec<String> {
        self.0.lock().messages.clone()
    }

    pub(super) fn report(&self, message: String) {
        self.0.lock().add(message);
    }

    /// Describes a messenger that reports here. This log must outlive it.
    pub(super) fn messenger_info(&self) -> vk::DebugUtilsMessengerCreateInfoEXT<'static> {
        use vk::{
            DebugUtilsMessageSeverityFlagsEXT as Severity, DebugUtilsMessageTypeFlagsEXT as Type,
        };
        // General messages are the loader's, about other drivers on the machine.
        vk::DebugUtilsMessengerCreateInfoEXT::default()
            .message_severity(Severity::WARNING | Severity::ERROR)
            .message_type(Type::VALIDATION | Type::PERFORMANCE)
            .pfn_user_callback(Some(on_message))
            .user_data(Arc::as_ptr(&self.0).cast_mut().cast())
    }
}

impl LogState {
    fn add(&mut self, message: String) {
        log::error!("Vulkan validation: {message}");
        self.count += 1;
        if self.messages.len() < MAX_KEPT_MESSAGES {
            self.messages.push(message);
        }
    }
}

unsafe extern "system" fn on_message(
    _: vk::DebugUtilsMessageSeverityFlagsEXT,
    _: vk::DebugUtilsMessageTypeFlagsEXT,
    data: *const vk::DebugUtilsMessengerCallbackDataEXT<'_>,
    record: *mut c_void,
) -> vk::Bool32 {
    // SAFETY: Vulkan passes valid data, and the pointer that `messenger_info` gave it.
    let (text, record) =
        unsafe { ((*data).message_as_c_str(), &*record.cast::<Mutex<LogState>>()) };
    record.lock().add(text.unwrap_or_default().to_string_lossy().into_owned());
    vk::FALSE
}
