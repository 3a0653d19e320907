// The finish of a surface: its material but for textures, and the normal by which it mirrors.

#include "block.glsl"
#include "material.glsl"

const float RIPPLE_SLOPE = 0.009;
// From below, ripples are all that shows of the surface, and are made this many times as steep.
const float RIPPLES_FROM_BELOW = 3.0;

// The first of the six tiles of the block that a point is on.
uint first_tile_at(SurfacePoint point, uvec4 block) {
    return block.z + 6u * point.texture_point.part;
}

// Each block of a pair has a material of its own.
Material plain_material_at(SurfacePoint point) {
    uvec4 block = BLOCKS ? block_of(point.voxel) : uvec4(0u);
    if (BLOCKS && block.z != 0u) {
        uint id = fetch(blocks, first_tile_at(point, block)).w;
        return read_Material(materials, id);
    }
    return material_of(is_exit(point.voxel) ? lighting.medium : point.voxel);
}

// Two layers of waves that cross.
vec3 rippled_normal(SurfacePoint point) {
    ivec2 voxel = point.block.grain.xz;
    vec2 fraction = point.block.fraction.xz;
    vec2 slope = grid_noise(voxel, fraction + lighting.time * vec2(-0.7, 1.3), 3).xy * closeness(point.block, 3.0);
    if (!LOW_QUALITY) {
        slope += grid_noise(voxel, fraction + lighting.time * vec2(0.9, 0.4), 1).xy * closeness(point.block, 0.6);
    }
    float steepness = point.normal.y < 0.0 ? RIPPLES_FROM_BELOW * RIPPLE_SLOPE : RIPPLE_SLOPE;
    return normalize(point.normal + steepness * vec3(slope.x, 0.0, slope.y));
}

// The normal of a random one of the tiny facets of a rough surface.
vec3 roughened_normal(vec3 normal, float roughness, uvec2 pixel) {
    vec2 random = random_pair(pixel, FOR_METAL);
    vec2 slope = roughness * roughness * on_disc(-log(1.0 - random.x), TAU * random.y);
    return normalize(basis_around(normal) * vec3(slope, 1.0));
}

bool is_water(SurfacePoint point, Material material) {
    return is_see_through(point.voxel, material) && material.kind == KIND_WATER;
}

vec3 shading_normal(SurfacePoint point, Material material) {
    bool is_top = is_exit(point.voxel) ? point.normal.y < 0.0 : point.normal.y > 0.0;
    return is_water(point, material) && is_top ? rippled_normal(point) : point.normal;
}
