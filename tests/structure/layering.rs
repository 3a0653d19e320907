//! Dependencies point one way, and only the crates that need Vulkan or a terminal have them.

use std::collections::BTreeSet;
use std::process::Command;

use serde_json::Value;

/// Each of the workspace's crates, with those of the others that it may use.
const LAYERS: [(&str, &[&str]); 9] = [
    ("budwood-octree", &[]),
    ("budwood-shaders", &[]),
    ("budwood-world", &["budwood-octree"]),
    ("budwood-generators", &["budwood-octree", "budwood-world"]),
    ("budwood-render", &["budwood-octree", "budwood-world"]),
    ("budwood-mesh", &["budwood-octree", "budwood-world"]),
    ("budwood-formats", &["budwood-octree", "budwood-world", "budwood-mesh"]),
    ("budwood-vk", &["budwood-octree", "budwood-world", "budwood-render", "budwood-shaders"]),
    (
        "budwood",
        &[
            "budwood-octree",
            "budwood-world",
            "budwood-mesh",
            "budwood-formats",
            "budwood-generators",
            "budwood-render",
            "budwood-vk",
        ],
    ),
];
/// The crates that the named ones alone may use.
const CONFINED: [(&[&str], &[&str]); 4] = [
    (&["ash", "ash-window", "gpu-allocator", "winit", "egui"], &["budwood-vk", "budwood"]),
    (&["shaderc"], &["budwood-shaders"]),
    (&["clap", "indicatif"], &["budwood"]),
    (&["dot_vox", "draco-core", "npyz", "png", "tiff-reader", "zip"], &["budwood-formats"]),
];

fn cargo(arguments: &str) -> String {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(arguments.split(' ')).current_dir(env!("CARGO_MANIFEST_DIR"));
    let output = cargo.output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

#[test]
fn dependencies_point_one_way() {
    let metadata: Value = cargo("metadata --format-version 1 --no-deps").parse().unwrap();
    let packages = metadata["packages"].as_array().unwrap();
    assert_eq!(packages.len(), LAYERS.len(), "every crate needs a place in the layers");

    for package in packages {
        let name = package["name"].as_str().unwrap();
        let (_, below) = LAYERS.iter().find(|(layer, _)| *layer == name).unwrap();
        let dependencies = package["dependencies"].as_array().unwrap().iter();
        for dependency in dependencies.filter(|dependency| dependency["kind"] != "dev") {
            let used = dependency["name"].as_str().unwrap();
            assert!(!used.starts_with("budwood") || below.contains(&used), "{name} uses {used}");
            for (crates, users) in CONFINED {
                assert!(!crates.contains(&used) || users.contains(&name), "{name} uses {used}");
            }
        }
    }
}

#[test]
fn without_default_features_there_is_no_vulkan_and_no_argument_parser() {
    let built = |flags: &str| -> BTreeSet<String> {
        let tree = cargo(&format!("tree --package budwood --edges no-dev --prefix none {flags}"));
        tree.lines().filter_map(|line| line.split(' ').next()).map(String::from).collect()
    };
    let bare = built("--locked --no-default-features");
    let default = built("--locked");
    for name in ["ash", "gpu-allocator", "clap", "indicatif", "winit", "egui"] {
        assert!(default.contains(name) && !bare.contains(name), "{name}");
    }
    assert!(!default.contains("shaderc"), "users must never need a shader compiler");
}
