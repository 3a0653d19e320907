// The shapes of blocks. Their table is drawn in src/layout.rs.

#ifndef BLOCK_GLSL
#define BLOCK_GLSL

#include "array.glsl"
#include "feedback.glsl"
#include "geometry.glsl"

ARRAY(BINDING_BLOCKS, ShapeBlock, blocks);

// A hit that is not inside a cell, but on its wall.
const uint ON_WALL = 0u;

// Where a ray meets the shapes in a cell.
struct BlockHit {
    // From where it entered the cell, or MAX_DISTANCE.
    float t;
    // A packed half-space with the normal, or ON_WALL.
    uint plane;
    // The face whose tile is there, and 1 for the second block of a pair.
    uint face;
    uint part;
};

// A voxel's first piece, their number, its first tile and its blend group. All 0 if it is no block.
uvec4 block_of(uint voxel) {
    work.loads += 2u;
    uint id = voxel & (VOXEL_GROUND - 1u);
    return fetch(blocks, id < fetch(blocks, 0u).x ? id + 1u : 1u);
}

ivec4 signed_bytes(uint word) {
    return ivec4(uvec4(word) << uvec4(24, 16, 8, 0)) >> 24;
}

// Narrows the span of a ray to a half-space.
void clip_to(uint plane, vec3 from, vec3 direction, inout vec2 span, inout uint entered_by) {
    vec4 terms = vec4(signed_bytes(plane));
    float depth = terms.w / float(PIECE_STEPS) - dot(terms.xyz, from), rate = dot(terms.xyz, direction);
    float t = depth / (abs(rate) < MIN_SLOPE ? MIN_SLOPE : rate);
    bool enters = rate <= -MIN_SLOPE;
    entered_by = enters && t > span.x ? plane : entered_by;
    span.x = enters ? max(span.x, t) : span.x;
    span.y = enters || abs(rate) < MIN_SLOPE && depth >= 0.0 ? span.y : min(span.y, t);
}

// `from` is a point of the cell, and `block` has at least one piece.
BlockHit touch_block(uvec4 block, vec3 from, vec3 direction) {
    BlockHit first = BlockHit(MAX_DISTANCE, ON_WALL, 0u, 0u);
    uint index = block.x;
    do {
        work.loads++;
        uvec4 piece = fetch(blocks, index);
        vec2 span = vec2(0.0, MAX_DISTANCE);
        uint plane = ON_WALL;
        for (uint shift = 0u; shift < 24u; shift += 8u) {
            uint low = -(piece.x >> shift & 0xffu), high = piece.y >> shift;
            clip_to(0xffu << shift | low << 24, from, direction, span, plane);
            clip_to(1u << shift | high << 24, from, direction, span, plane);
        }
        clip_to(piece.z, from, direction, span, plane);
        clip_to(piece.w, from, direction, span, plane);
        ivec3 normal = signed_bytes(plane).xyz;
        uint wall = uint(dot(vec3(abs(normal)), vec3(0.5, 2.5, 4.5)) + 0.5 * dot(vec3(normal), vec3(1.0)));
        if (span.x < span.y && span.x < first.t) {
            first = BlockHit(span.x, plane, plane == piece.z || plane == piece.w ? piece.y >> 24 : wall, piece.x >> 24);
        }
    } while (++index < block.x + block.y);
    return first;
}

#endif
