//! Compiles the C++ side of each peer, with every optimisation that this processor allows.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    if std::env::var_os("CARGO_FEATURE_LINK_PEERS").is_none() {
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
    cc::Build::new()
        .cpp(true)
        .std("c++17")
        .opt_level(3)
        .debug(false)
        .define("NDEBUG", None)
        .flag_if_supported("-march=native")
        .file(source)
        .compile(&format!("{name}_peer"));
    for library in libraries {
        println!("cargo::rustc-link-lib={library}");
    }
}
