//! Which extensions a document may require.

use crate::error::{Problem, Result};

/// The extensions that change the geometry, and are implemented.
const APPLIED: [&str; 6] = [
    "EXT_mesh_gpu_instancing",
    "EXT_meshopt_compression",
    "KHR_draco_mesh_compression",
    "KHR_mesh_quantization",
    "KHR_meshopt_compression",
    "KHR_node_visibility",
];

/// The extensions that leave the geometry of a scene at rest alone, by the start of their names
/// after the vendor's prefix.
const HARMLESS: [&str; 27] = [
    "animation_",
    "audio",
    "behavior",
    "blend",
    "collision_shapes",
    "environment_map",
    "implicit_shapes",
    "instance_features",
    "interactivity",
    "lights_",
    "lod",
    "materials_",
    "mesh_features",
    "mesh_manifold",
    "node_hoverability",
    "node_selectability",
    "packing_",
    "physics_",
    "primitive_outline",
    "springBone",
    "stk_metadata",
    "structural_metadata",
    "technique_",
    "techniques_",
    "texture_",
    "vrm",
    "xmp",
];

/// Refuses the first extension that changes the shape, or might, and is not applied.
pub(super) fn check_required(names: &[String]) -> Result<()> {
    let is_harmless = |name: &str| {
        let subject = name.split_once('_').map_or("", |(_, subject)| subject);
        HARMLESS.iter().any(|start| subject.starts_with(start)) && !subject.contains("displacement")
    };
    match names.iter().find(|name| !APPLIED.contains(&name.as_str()) && !is_harmless(name)) {
        Some(name) => Err(Problem::Unsupported(format!(
            "it requires the extension {name:?}, which is not supported: export the model without it"
        ))),
        None => Ok(()),
    }
}
