//! Completes the link of Debian's `shaderc`, whose archive leaves out the compiler that it wraps.

use std::{env, path::PathBuf};

const GLSLANG: [&str; 8] = [
    "glslang",
    "MachineIndependent",
    "GenericCodeGen",
    "OSDependent",
    "OGLCompiler",
    "SPIRV",
    "SPIRV-Tools-opt",
    "SPIRV-Tools",
];

fn main() {
    println!("cargo::rerun-if-env-changed=SHADERC_LIB_DIR");
    if env::var_os("CARGO_FEATURE_SHADERC").is_none() {
        return;
    }
    let architecture = env::var("CARGO_CFG_TARGET_ARCH").unwrap_or_default();
    let folder = env::var_os("SHADERC_LIB_DIR")
        .map_or_else(|| format!("/usr/lib/{architecture}-linux-gnu").into(), PathBuf::from);
    let archives: Vec<_> = GLSLANG
        .iter()
        .map(|name| folder.join(format!("lib{name}.a")))
        .filter(|archive| archive.exists())
        .collect();
    if archives.is_empty() {
        return;
    }
    // The archives refer to each other, so the linker must search them as a group.
    println!("cargo::rustc-link-arg=-Wl,--start-group");
    for archive in archives {
        println!("cargo::rustc-link-arg={}", archive.display());
    }
    println!("cargo::rustc-link-arg=-Wl,--end-group");
    println!("cargo::rustc-link-arg=-lstdc++");
}
