//! Compiles the C++ side of each peer, with every optimisation that this processor allows, and
//! PNanoVDB's kernel. With `BUDWOOD_PORTABLE` set, the result runs on other processors too.

use std::{env, fs, path::PathBuf, process::Command};

/// The macros that choose a form of the kernel. Bit `i` of a form's number turns on the `i`th.
const KERNEL_MACROS: [&str; 3] = ["TEXELS", "LEAF_STEPS", "LISTED"];

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rerun-if-env-changed=BUDWOOD_PORTABLE");
    let links_peers = env::var_os("CARGO_FEATURE_LINK_PEERS").is_some();
    (0..1 << KERNEL_MACROS.len()).for_each(|form| compile_kernel(form, links_peers));
    if !links_peers {
        return;
    }
    compile("embree", &["embree3"]);
    compile("nanovdb", &[]);
    compile("openvdb", &["openvdb", "tbb"]);
}

/// Builds `peers/NAME.cpp`, and links it with the system's `libraries`.
fn compile(name: &str, libraries: &[&str]) {
    let source = format!("peers/{name}.cpp");
    println!("cargo::rerun-if-changed={source}");
    let mut build = cc::Build::new();
    if env::var_os("BUDWOOD_PORTABLE").is_none() {
        build.flag_if_supported("-march=native");
    }
    build
        .cpp(true)
        .std("c++17")
        .opt_level(3)
        .debug(false)
        .define("NDEBUG", None)
        .file(source)
        .compile(&format!("{name}_peer"));
    for library in libraries {
        println!("cargo::rustc-link-lib={library}");
    }
}

/// Writes `hdda-FORM.spv`. A build that is only linted has no compiler, and gets an empty file.
fn compile_kernel(form: usize, is_needed: bool) {
    const SOURCE: &str = "peers/gpu_rays/hdda.comp";
    println!("cargo::rerun-if-changed={SOURCE}");
    let folder = PathBuf::from(env::var_os("OUT_DIR").expect("Cargo sets it"));
    let output = folder.join(format!("hdda-{form}.spv"));
    if !is_needed {
        return fs::write(output, []).expect("Cargo's folder can be written");
    }
    let macros = KERNEL_MACROS.iter().enumerate().filter(|(bit, _)| form >> bit & 1 == 1);
    let status = Command::new("glslc")
        .args(["-O", "--target-env=vulkan1.1", "-I/usr/include", "-I/usr/local/include", SOURCE])
        .args(macros.map(|(_, name)| format!("-D{name}")))
        .arg("-o")
        .arg(output)
        .status();
    assert!(status.expect("glslc is installed").success(), "glslc cannot compile {SOURCE}");
}
