//! Compiles the C++ side of each peer and PNanoVDB's kernel, and links the peers.
//!
//! `scripts/bench` sets `CXXFLAGS` for the processor, and `BUDWOOD_PEERS` to the folder whose `include` and
//! `lib` come before the system's.

use std::path::{Path, PathBuf};
use std::{env, fs, process::Command};

/// The macros that choose a form of the kernel. Bit `i` of a form's number turns on the `i`th.
const KERNEL_MACROS: [&str; 3] = ["TEXELS", "LEAF_STEPS", "LISTED"];
const NANOVDB_TOOLS: &str = "/usr/include/nanovdb/util";

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rerun-if-env-changed=BUDWOOD_PEERS");
    let links_peers = env::var_os("CARGO_FEATURE_LINK_PEERS").is_some();
    (0..1 << KERNEL_MACROS.len()).for_each(|form| compile_kernel(form, links_peers));
    if !links_peers {
        return;
    }
    let peers = PathBuf::from(env::var_os("BUDWOOD_PEERS").expect("scripts/bench sets it"));
    let headers = peers.join("include");
    let libraries = peers.join("lib");
    println!("cargo::rustc-link-search={}", libraries.display());
    println!("cargo::rustc-link-arg=-Wl,--disable-new-dtags,-rpath,{}", libraries.display());
    let has_embree_4 =
        [&headers, Path::new("/usr/include")].iter().any(|it| it.join("embree4").exists());
    adapt_nanovdb();
    compile(&headers);
    for library in
        [if has_embree_4 { "embree4" } else { "embree3" }, "openvdb", "tbb", "rust_peers"]
    {
        println!("cargo::rustc-link-lib={library}");
    }
}

fn compile(headers: &Path) {
    let sources = ["embree", "level_set", "nanovdb", "openvdb", "vdb_files"]
        .map(|it| format!("peers/{it}.cpp"));
    sources.iter().for_each(|source| println!("cargo::rerun-if-changed={source}"));
    cc::Build::new()
        .cpp(true)
        .std("c++17")
        .opt_level(3)
        .debug(false)
        .warnings(false)
        .define("NDEBUG", None)
        .includes([headers, &out_folder(), Path::new(NANOVDB_TOOLS)])
        .files(sources)
        .compile("peers");
}

/// conda-forge's OpenVDB comes without NanoVDB, so that is the system's. Its converter needs one line changed
/// for OpenVDB 12 and later, which count nodes in 64 bits.
fn adapt_nanovdb() {
    const CONVERTER: &str = "OpenToNanoVDB.h";
    let text = fs::read_to_string(Path::new(NANOVDB_TOOLS).join(CONVERTER));
    let text = text.expect("NanoVDB is installed");
    let text = text.replace("std::vector<uint32_t> nodeCount", "auto nodeCount");
    fs::write(out_folder().join(CONVERTER), text).expect("Cargo's folder can be written");
}

fn out_folder() -> PathBuf {
    PathBuf::from(env::var_os("OUT_DIR").expect("Cargo sets it"))
}

/// Writes `hdda-FORM.spv`. A build that is only linted has no compiler, and gets an empty file.
fn compile_kernel(form: usize, is_needed: bool) {
    const SOURCE: &str = "peers/gpu_rays/hdda.comp";
    println!("cargo::rerun-if-changed={SOURCE}");
    let output = out_folder().join(format!("hdda-{form}.spv"));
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
