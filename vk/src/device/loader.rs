//! Finding the Vulkan loader.

use std::{env, path::PathBuf};

use crate::error::{Error, Result};

/// Loads the system's Vulkan library.
pub(super) fn load() -> Result<ash::Entry> {
    // SAFETY: the system's Vulkan loader is trusted, and the entry outlives every call into it.
    let by_name = unsafe { ash::Entry::load() };
    let by_path = |cause| {
        let sdk = env::var_os("VULKAN_SDK").map(PathBuf::from);
        let mut paths = other_paths(env::consts::OS, sdk).into_iter();
        // SAFETY: as above.
        paths.find_map(|path| unsafe { ash::Entry::load_from(path) }.ok()).ok_or(cause)
    };
    by_name
        .or_else(by_path)
        .map_err(|cause| Error::NoDriver(format!("cannot load the Vulkan library: {cause}")))
}

/// Where to look if the library is not found by its bare name.
///
/// For a bare name, macOS searches neither the folder that the SDK installs to, nor Homebrew's or
/// MacPorts'. MoltenVK can also be used without a loader.
fn other_paths(os: &str, sdk: Option<PathBuf>) -> Vec<PathBuf> {
    if os != "macos" {
        return Vec::new();
    }
    // A relative folder would let the working directory choose the code that runs.
    let sdk = sdk.filter(|it| it.is_absolute());
    let prefixes =
        sdk.into_iter().chain(["/usr/local", "/opt/homebrew", "/opt/local"].map(Into::into));
    let folders: Vec<_> = prefixes.map(|prefix| prefix.join("lib")).collect();
    let names = ["libvulkan.1.dylib", "libMoltenVK.dylib"];
    names.iter().flat_map(|name| folders.iter().map(move |folder| folder.join(name))).collect()
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn macos_is_searched_from_the_sdk_to_a_bare_driver() {
        let paths = other_paths("macos", Some("/sdk/macOS".into()));
        assert_eq!(paths[0], PathBuf::from("/sdk/macOS/lib/libvulkan.1.dylib"));
        let place = |path: &str| paths.iter().position(|it| it.as_os_str() == path).unwrap();
        assert!(
            place("/opt/homebrew/lib/libvulkan.1.dylib")
                < place("/usr/local/lib/libMoltenVK.dylib")
        );
        assert!(other_paths("macos", Some("here".into())).iter().all(|it| it.is_absolute()));
        assert!(other_paths("linux", Some("/sdk".into())).is_empty());
    }
}
