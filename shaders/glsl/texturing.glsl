// The tiles of blocks, and the light that blocks give off.

#include "srgb.glsl"
#include "tree.glsl"

ARRAY(BINDING_ATLAS, AtlasBlock, atlas);
ARRAY(BINDING_GLOW, GlowBlock, glow);

// How sharply smooth ground goes from one projection to the next, as a power of the normal.
const float PROJECTION_POWER = 4.0;

// The linear colour and alpha of a block's tile, which repeats, at a point. A pixel is `footprint` wide.
vec4 tile_color(uvec4 tile, vec3 point, float footprint) {
    vec2 place = fract(vec2(dot(vec3(normal_of(tile.z & 7u)), point), dot(vec3(normal_of(tile.z >> 3)), point)));
    uint level = uint(clamp(int(tile.y) + int(round(log2(max(footprint, 1e-6)))), 0, int(tile.y)));
    uint side = 1u << (tile.y - level);
    uvec2 pixel = min(uvec2(place * float(side)), side - 1u);
    // Each level follows the one before, and has a quarter of its pixels.
    uint index = tile.x + ((4u << 2u * tile.y) - 4u * side * side) / 3u + pixel.y * side + pixel.x;
    vec4 color = unpackUnorm4x8(fetch(atlas, index / 4u)[index % 4u]);
    return vec4(decode_srgb(color.rgb), color.a);
}

// The same for the face that a surface point is on, or on smooth ground for all three that it leans towards.
vec4 block_color(uint first_tile, TexturePoint texture_point, float footprint) {
    vec3 weights = pow(abs(texture_point.lean) + 1e-6, vec3(PROJECTION_POWER));
    weights *= step(0.02 * greatest(weights), weights);
    float total = dot(weights, vec3(1.0));
    vec4 color = vec4(0.0);
    for (; weights != vec3(0.0);) {
        uint axis = weights.x > 0.0 ? 0u : weights.y > 0.0 ? 1u : 2u;
        uvec4 tile = fetch(blocks, first_tile + 2u * axis + uint(texture_point.lean[axis] > 0.0));
        color += weights[axis] * tile_color(tile, texture_point.offset, footprint);
        weights *= vec3(notEqual(uvec3(0u, 1u, 2u), uvec3(axis)));
    }
    return color / total;
}

// The packed voxel in a unit cell under the entry `root`, or 0.
uint voxel_at(uint root, int shift, ivec3 cell) {
    bool present = (cell.x | cell.y | cell.z) >> (shift + 2) == 0;
    uint index = root, bit;
    uvec4 node;
    bool deeper;
    do {
        node = load_entry(index);
        bit = cell_bit(cell, shift);
        present = present && is_set(node.xy, bit);
        deeper = present && !is_brick(node) && shift > 0;
        index = deeper ? child_index(node, bit) : index;
        shift -= deeper ? 2 : 0;
    } while (deeper);
    return present ? voxel_of(node, bit) : 0u;
}

// Mixes the tiles of the cells around a surface point that are in its blend group, by how near each is.
vec4 blended_color(SurfacePoint point, uvec4 block, uint first_tile) {
    vec3 at = point.texture_point.offset - 0.5 * point.texture_point.lean - 0.5, low = floor(at);
    vec3 share = smoothstep(0.15, 0.85, at - low);
    bool blends = block.w != 0u && point.block.footprint < 1.0;
    vec4 sum = vec4(0.0);
    float total = 0.0;
    // The first turn is for the surface point's own block, which counts only if no other does.
    for (int corner = -1; corner < (blends ? 8 : 0); corner++) {
        ivec3 offset = (ivec3(corner) >> ivec3(0, 1, 2)) & 1;
        vec3 shares = mix(1.0 - share, share, vec3(offset));
        float weight = corner < 0 ? 1e-3 : float(blends) * shares.x * shares.y * shares.z;
        uint tile = first_tile;
        if (corner >= 0 && weight > 0.0) {
            uint voxel = voxel_at(point.block.root, point.block.shift, point.texture_point.cell + ivec3(low) + offset);
            uvec4 other = block_of(voxel == 0u ? 0u : voxel + point.texture_point.role_offset);
            weight *= float(other.w == block.w);
            tile = other.z;
        }
        if (weight > 0.0) {
            sum += weight * block_color(tile, point.texture_point, point.block.footprint);
            total += weight;
        }
    }
    return sum / total;
}

// The material at a surface point, in the colour of its tile if it has one.
Material material_at(SurfacePoint point) {
    Material material = plain_material_at(point);
    if (BLOCKS) {
        uvec4 block = block_of(point.voxel);
        if (block.z != 0u) {
            vec4 color = blended_color(point, block, first_tile_at(point, block));
            material.albedo = color.rgb;
            material.opacity = max(material.opacity, color.a);
        }
    }
    return material;
}

// The three levels of block light in a cell, which is counted from the corner of their range; and
// 1, or 0 if the cell is opaque and gives off none.
vec4 glow_in(ivec3 cell) {
    uvec3 tile = uvec3(cell) / GLOW_TILE_SIDE, within = uvec3(cell) % GLOW_TILE_SIDE;
    bool is_in_range = all(lessThan(tile, uvec3(GLOW_TILES)));
    uint place = is_in_range ? (tile.x * GLOW_TILES + tile.y) * GLOW_TILES + tile.z : 0u;
    uint first = is_in_range ? fetch(glow, place / 4u)[place % 4u] : 0u;
    uint index = (within.x * GLOW_TILE_SIDE + within.y) * GLOW_TILE_SIDE + within.z;
    uint pair = first == 0u ? 0u : fetch(glow, first + index / 8u)[index / 2u % 4u];
    uint bits = pair >> (index % 2u * 16u) & 0xffffu;
    return vec4(uvec3(bits) >> uvec3(0, 5, 10) & 15u, bits != 0x8000u);
}

// The light that blocks shed on a surface point: that of the cells around a point half a cell in front of it.
vec3 block_light(SurfacePoint point) {
    vec4 sum = vec4(0.0, 0.0, 0.0, 1e-6);
    if (BLOCKS && lighting.has_glow != 0u && point.window.unit == 1.0) {
        vec3 at = point.fraction + 0.5 * point.normal - 0.5, low = floor(at);
        ivec3 cell = point.cell - point.window.anchor + lighting.glow_anchor + ivec3(low);
        int corner = 0;
        do {
            ivec3 offset = (ivec3(corner) >> ivec3(0, 1, 2)) & 1;
            vec3 shares = mix(1.0 - (at - low), at - low, vec3(offset));
            sum += shares.x * shares.y * shares.z * glow_in(cell + offset);
        } while (++corner < 8);
    }
    vec3 level = sum.rgb / (15.0 * sum.a);
    return GLOW_BRIGHTNESS * level * level * level;
}
