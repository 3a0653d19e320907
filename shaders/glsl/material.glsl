// The palette, and all else that shading is given.

layout(binding = BINDING_LIGHTING) uniform LightingBlock { Lighting lightings[1]; };
#define lighting lightings[ONLY_ELEMENT]
layout(binding = BINDING_ALBEDOS, std430) readonly buffer AlbedoBlock { vec4 albedos[]; };
layout(binding = BINDING_MATERIALS, std430) readonly buffer MaterialBlock { Material materials[]; };

Material material_of(uint voxel) {
    uint id = min(voxel & (VOXEL_GROUND - 1u), lighting.last_material);
    if (HINTS) {
        return materials[id];
    }
    return Material(albedos[id].rgb, KIND_OPAQUE, 0.0, 1.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0u);
}

bool is_see_through(uint voxel, Material material) {
    return (voxel & VOXEL_GROUND) == 0u && material.kind != KIND_OPAQUE;
}
