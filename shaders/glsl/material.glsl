// The palette.

#ifndef MATERIAL_GLSL
#define MATERIAL_GLSL

#include "lighting.glsl"
#include "noise.glsl"

// Without hints, the buffer holds only colours.
ARRAY(BINDING_MATERIALS, MaterialBlock, materials);

// Some kernels read materials only where there is water or glass, and so have no need of the switch.
#ifdef ALWAYS_HINTS
#define HINTS true
#endif

Material material_of(uint voxel) {
    uint id = min(voxel & (VOXEL_GROUND - 1u), lighting.last_material);
    if (HINTS) {
        return read_Material(materials, id);
    }
    return Material(uintBitsToFloat(fetch(materials, id).rgb), KIND_OPAQUE, 0.0, 1.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0u);
}

// A surface with no voxel is where a ray leaves the water or glass that the eye is in.
bool is_exit(uint voxel) {
    return HINTS && (voxel & VOXEL_MASK) == 0u;
}

bool is_see_through(uint voxel, Material material) {
    return (voxel & VOXEL_GROUND) == 0u && material.kind != KIND_OPAQUE;
}

// Whether a surface shows others: in it, or behind it.
bool is_layered(uint voxel, Material material) {
    return is_see_through(voxel, material) || material.metalness > 0.0;
}

// The light that a material gives off now.
vec3 emitted(Material material) {
    float phase = fract(lighting.time / max(material.period, 0.1));
    float swell = material.period > 0.0 ? 0.625 + 0.375 * cos(TAU * phase) : 1.0;
    return HINTS ? material.albedo * material.emission * swell : vec3(0.0);
}

#endif
