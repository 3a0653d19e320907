#version 450
// The depth of each pixel, or with LISTED of each ray in a list, by PNanoVDB's accessor and hierarchical DDA.

#ifdef LISTED
layout(local_size_x = 64) in;
#else
layout(local_size_x = 8, local_size_y = 8) in;
#endif
layout(binding = 0, std430) readonly buffer Grid { uint pnanovdb_buf_data[]; };
layout(binding = 1) uniform usamplerBuffer grid_texels;
layout(binding = 2, std430) writeonly buffer Depths { float depths[]; };
// An origin and a direction for each ray. Budwood reads its rays as texels too.
layout(binding = 3) uniform samplerBuffer rays;
layout(push_constant) uniform Camera { vec4 eye, forward, right, down; };

#define PNANOVDB_GLSL

#ifdef TEXELS
// The grid is read as Budwood reads its tree, in place of the storage buffer that PNanoVDB expects.
#define PNANOVDB_BUF_CUSTOM
#define pnanovdb_grid_type_t uint
#define PNANOVDB_GRID_TYPE_GET(type, name) pnanovdb_grid_type_constants[type].name
struct pnanovdb_buf_t { uint unused; };

uint pnanovdb_buf_read_uint32(pnanovdb_buf_t buf, uint offset) {
    return texelFetch(grid_texels, int(offset / 4u)).x;
}

uvec2 pnanovdb_buf_read_uint64(pnanovdb_buf_t buf, uint offset) {
    return uvec2(pnanovdb_buf_read_uint32(buf, offset), pnanovdb_buf_read_uint32(buf, offset + 4u));
}
#endif

#include <nanovdb/PNanoVDB.h>

const uint TYPE = PNANOVDB_GRID_TYPE_BOOLEAN;
// Takes a ray just across a boundary. The library's own loops use a whole voxel, and skip voxels.
const float NUDGE = 2e-4;
const float MISS = 1e30;

// The accessor has just cached the node whose cells have this side, so its mask is read directly:
// about 1.5 times as fast as a second descent by `pnanovdb_readaccessor_is_active`.
bool is_active(pnanovdb_buf_t buf, pnanovdb_readaccessor_t accessor, ivec3 voxel, int side) {
    if (side == 1) {
        return pnanovdb_leaf_get_value_mask(buf, accessor.leaf, pnanovdb_leaf_coord_to_offset(voxel));
    }
    if (side == 8) {
        return pnanovdb_lower_get_value_mask(buf, accessor.lower, pnanovdb_lower_coord_to_offset(voxel));
    }
    // The terrain is too small to fill a tile of the root.
    return side == 128
        && pnanovdb_upper_get_value_mask(buf, accessor.upper, pnanovdb_upper_coord_to_offset(voxel));
}

float trace(vec3 origin, vec3 direction) {
    pnanovdb_buf_t buf;
    pnanovdb_grid_handle_t grid = pnanovdb_grid_handle_t(pnanovdb_address_null());
    pnanovdb_root_handle_t root = pnanovdb_tree_get_root(buf, pnanovdb_grid_get_tree(buf, grid));
    pnanovdb_readaccessor_t accessor;
    pnanovdb_readaccessor_init(accessor, root);

    vec3 low = vec3(pnanovdb_root_get_bbox_min(buf, root));
    vec3 high = vec3(pnanovdb_root_get_bbox_max(buf, root) + 1);
    float t = 0.0, far = MISS;
    if (!pnanovdb_hdda_ray_clip(low, high, origin, t, direction, far)) {
        return MISS;
    }
    vec3 nudged = origin + NUDGE * sign(direction);
    pnanovdb_hdda_t hdda;
    do {
        ivec3 voxel = pnanovdb_hdda_pos_to_ijk(pnanovdb_hdda_ray_start(nudged, t, direction));
        int side = int(pnanovdb_readaccessor_get_dim(TYPE, buf, accessor, voxel));
        if (is_active(buf, accessor, voxel, side)) {
            return t;
        }
        pnanovdb_hdda_init(hdda, nudged, t, direction, far, side);
#ifdef LEAF_STEPS
        // Within a leaf, the steps go on from each other and read its mask directly.
        bool is_in_leaf, is_hit;
        do {
            is_in_leaf = pnanovdb_hdda_step(hdda) && side == 1 && (hdda.voxel & ~7) == (voxel & ~7);
            is_hit = is_in_leaf && is_active(buf, accessor, hdda.voxel, 1);
        } while (is_in_leaf && !is_hit);
        if (is_hit) {
            return hdda.tmin;
        }
#else
        pnanovdb_hdda_step(hdda);
#endif
        t = hdda.tmin + NUDGE;
    } while (t < far);
    return MISS;
}

void main() {
#ifdef LISTED
    int index = int(gl_GlobalInvocationID.x);
    depths[index] = trace(texelFetch(rays, 2 * index).xyz, texelFetch(rays, 2 * index + 1).xyz);
#else
    uvec2 pixel = gl_GlobalInvocationID.xy, size = gl_NumWorkGroups.xy * gl_WorkGroupSize.xy;
    vec2 offset = vec2(pixel) + 0.5 - 0.5 * vec2(size);
    vec3 direction = normalize(forward.xyz + offset.x * right.xyz + offset.y * down.xyz);
    depths[pixel.y * size.x + pixel.x] = trace(eye.xyz, direction);
#endif
}
