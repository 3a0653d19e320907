// Reading the tree. Its layout is drawn in src/layout.rs.

#ifndef TREE_GLSL
#define TREE_GLSL

#include "array.glsl"
#include "feedback.glsl"
#include "normal.glsl"
#include "window.glsl"

ARRAY(BINDING_TREE, TreeBlock, tree);

uvec4 load_entry(uint index) {
    work.loads++;
    return fetch(tree, index);
}

bool is_brick(uvec4 node) {
    return (node.w & ENTRY_BRICK) != 0u;
}

bool is_smooth(uvec4 node) {
    return SMOOTH && (node.w & ENTRY_SMOOTH) != 0u;
}

bool is_cut(uvec4 node) {
    return SMOOTH && (node.w & ENTRY_CUT) != 0u;
}

// Of a cut brick: the mask of its cut cells, and where its groups and its tile's facets are.
uvec4 header_of(uvec4 brick) {
    return load_entry(brick.z - 1u);
}

// The bit that stands for `cell` in a node whose cells are 2^shift wide.
uint cell_bit(ivec3 cell, int shift) {
    ivec3 within = (cell >> shift) & 3;
    return uint(within.x | within.y << 2 | within.z << 4);
}

uint mask_half(uvec2 mask, uint bit) {
    return bit < 32u ? mask.x : mask.y;
}

bool is_set(uvec2 mask, uint bit) {
    return ((mask_half(mask, bit) >> (bit & 31u)) & 1u) != 0u;
}

// Whether the whole 2 x 2 x 2 block of cells around `bit` is empty.
bool is_block_empty(uvec2 mask, uint bit) {
    const uint BLOCK = 0x00330033u;
    const uint BLOCK_START = 10u;
    return ((mask_half(mask, bit) >> (bit & BLOCK_START)) & BLOCK) == 0u;
}

// The entry of an occupied cell of a node that is no brick.
uint child_index(uvec4 node, uint bit) {
    uint before = mask_half(node.xy, bit) & ((1u << (bit & 31u)) - 1u);
    return node.z + uint(bitCount(before) + bitCount(bit < 32u ? 0u : node.x));
}

// One of the occupied cells of a node that are nearest to a face.
uint front_bit(uvec2 mask, uint face) {
    uint axis = face / 2u, stride = 1u << 2u * axis;
    bool is_positive = (face & 1u) == 1u;
    // Each word holds two layers along z, so the front layer is in the first word that has any cell.
    if (axis == 2u) {
        mask = (is_positive ? mask.y != 0u : mask.x == 0u) ? uvec2(0u, mask.y) : uvec2(mask.x, 0u);
    }
    uint cells = axis == 0u ? 0x11111111u : axis == 1u ? 0x000f000fu : 0xffffu;
    cells <<= is_positive ? min(3u * stride, 16u) : 0u;
    for (int layer = 0; layer < 3; layer++) {
        cells = ((mask.x | mask.y) & cells) != 0u ? cells : is_positive ? cells >> stride : cells << stride;
    }
    bool is_high = (mask.x & cells) == 0u;
    return uint(findLSB((is_high ? mask.y : mask.x) & cells)) & 31u | (is_high ? 32u : 0u);
}

// Whether a brick has a voxel for each face of each cell. Only one of wide cells does.
bool is_sided(uvec4 brick) {
    return (brick.w & (ENTRY_SIDED | ENTRY_CUT)) == ENTRY_SIDED;
}

// The packed voxel of an occupied cell of a brick.
uint voxel_in_brick(uvec4 node, uint bit, bool has_sides, uint face) {
    uint planes = node.w >> ENTRY_PLANES_SHIFT & 7u;
    if (planes == 0u) {
        return node.w & VOXEL_MASK;
    }
    uint entries = (planes + 1u) / 2u, first = node.z + (has_sides ? face * entries : 0u);
    uint slot = 0u;
    uint plane = 0u;
    do {
        uvec4 pair = load_entry(first + plane / 2u);
        slot |= (uint(is_set(pair.xy, bit)) | uint(is_set(pair.zw, bit)) << 1) << plane;
        plane += 2u;
    } while (plane < planes);
    // Counted in 16-bit halves, of which a plane has 4 and an entry 8.
    uint at = (has_sides ? 6u * 8u * entries : 4u * planes) + (slot & ((1u << planes) - 1u));
    return (load_entry(node.z + at / 8u)[at / 2u % 4u] >> (at % 2u * 16u)) & VOXEL_MASK;
}

// The packed voxel that an occupied cell shows on a face: its own in a brick, or else a representative.
uint voxel_of(uvec4 node, uint bit, uint face) {
    face = face < FACE_INSIDE ? face : FACE_TOP;
    if (!is_brick(node)) {
        uint index = child_index(node, bit);
        bool deeper;
        do {
            node = load_entry(index);
            bit = front_bit(node.xy, face);
            deeper = !is_brick(node) && face != FACE_TOP;
            index = deeper ? child_index(node, bit) : index;
        } while (deeper);
        if (face == FACE_TOP) {
            return node.w & VOXEL_MASK;
        }
    }
    return voxel_in_brick(node, bit, is_sided(node), face);
}

// The same from above.
uint voxel_of(uvec4 node, uint bit) {
    return voxel_of(node, bit, FACE_TOP);
}

// The normal of a sloped brick at a cell, or zero if it has none there.
vec3 slope_of(uvec4 brick, uint bit) {
    return unpack_normal(load_entry(brick.z - 2u + bit / 32u)[bit >> 1 & 1u | bit >> 2 & 2u]);
}

// The solid ones of the aligned 4 x 4 x 4 unit cells around `cell`, under the entry `root`, whose
// cells are 2^shift wide.
uvec2 occupancy_around(uint root, int shift, ivec3 cell) {
    bool present = (cell.x | cell.y | cell.z) >> (shift + 2) == 0;
    uint index = root;
    uvec4 node;
    bool deeper;
    do {
        node = load_entry(index);
        uint bit = cell_bit(cell, shift);
        present = present && (shift == 0 || is_set(node.xy, bit));
        deeper = present && !is_brick(node) && shift > 0;
        index = deeper ? child_index(node, bit) : index;
        shift -= deeper ? 2 : 0;
    } while (deeper);
    if (is_cut(node)) {
        node.xy &= ~header_of(node).xy;
    }
    return !present ? uvec2(0u) : shift == 0 ? node.xy : uvec2(~0u);
}

#endif
