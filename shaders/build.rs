//! Completes the link of Debian's `shaderc`, whose archive leaves out the compiler that it wraps.

use std::{env, path::PathBuf};

/// Each comes before those that it calls.
const GLSLANG: [&str; 8] = [
    "glslang",
    "SPIRV",
    "MachineIndependent",
    "GenericCodeGen",
    "OGLCompiler",
    "OSDependent",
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
    let is_there = |name: &&str| folder.join(format!("lib{name}.a")).exists();
    let archives: Vec<_> = GLSLANG.into_iter().filter(is_there).collect();
    if archives.is_empty() {
        return;
    }
    // Unlike arguments for the linker, libraries also reach the programs that use this crate.
    println!("cargo::rustc-link-search=native={}", folder.display());
    for name in archives {
        println!("cargo::rustc-link-lib=static:-bundle={name}");
    }
    println!("cargo::rustc-link-lib=stdc++");
}
