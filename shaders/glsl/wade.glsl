// A walk that tells water and glass apart, where a traversal would stop at the first of either.

#include "tree.glsl"
#include "walk.glsl"
#include "medium.glsl"

// What the walk makes of ground, and of an opaque block, which a ray among the ground alone will find.
const uint GROUND = VOXEL_GROUND;

// The end of a run of one medium, or of air.
struct Boundary {
    float t;
    // The unit cell beyond it, and the face by which that is entered: FACE_INSIDE if the ray starts there,
    // and FACE_MISS if its range or its steps end first.
    ivec3 cell;
    uint face;
    // What is in that cell: a packed open voxel, 0 for air, or GROUND.
    uint voxel;
};

// Starts a walk, and tells whether that is anywhere within the root before `far`.
bool begin_wading(out Walk walk, Window window, Ray ray, float far) {
    walk = begin_walk(window, window.visible_root, ray);
    return enter(walk, ivec3(0), ivec3(4 << window.shift), 0.0, far);
}

// What a walk that is in `medium` makes of its cell, and the last unit cell of a box that is all the same.
uint medium_at(Walk walk, uvec4 node, uint bit, uint medium, out ivec3 last) {
    last = empty_box(walk, node, bit);
    uint voxel = 0u;
    if (is_set(node.xy, bit)) {
        voxel = voxel_of(node, bit);
        bool is_bud = node.xy == uvec2(~0u) && node.w >> 16 == ENTRY_BRICK >> 16;
        last = walk.cell | ((is_bud ? 4 : 1) << walk.shift) - 1;
        bool is_ground = (voxel & VOXEL_GROUND) != 0u;
        // A ray may pass over smooth ground within its cube, and beside a shaped block within its cell.
        bool may_pass = is_ground ? is_cut(node) : voxel != medium && material_of(voxel).kind == KIND_OPAQUE;
        voxel = may_pass ? medium : is_ground ? GROUND : voxel;
    }
    return voxel;
}

// Takes a walk on to the end of `medium`. `is_within` says whether it is still in the root, around which is air.
Boundary wade(inout Walk walk, inout bool is_within, uint medium, float far, float width, inout uint budget) {
    uint voxel = is_within ? medium : 0u;
    bool going = is_within;
    for (; going;) {
        uvec4 node = load_entry(walk.index);
        uint bit = current_bit(walk);
        if (is_set(node.xy, bit) && !is_solid(walk, node, Cone(width, 0.0))) {
            descend(walk, node, bit);
        } else {
            ivec3 last;
            voxel = medium_at(walk, node, bit, medium, last);
            if (voxel == medium) {
                is_within = advance(walk, last);
                voxel = is_within ? medium : 0u;
            }
        }
        budget = max(budget, 1u) - 1u;
        going = voxel == medium && is_within && walk.t <= far && budget != 0u;
    }
    uint face = voxel == medium || walk.t > far ? FACE_MISS : walk.axis == NO_AXIS ? FACE_INSIDE : entry_face(walk);
    return Boundary(walk.t, walk.cell ^ walk.mirror, face, voxel);
}

// Where a ray that starts in `medium` leaves it, unless ground comes first, or it lets no light through that far.
Boundary exit_from(uint medium, Window window, Ray ray, float far, float width) {
    const float OPAQUE_DEPTH = 6.0;
    Material material = material_of(medium);
    float fading = material.kind == KIND_WATER ? ONE_WAY * material.attenuation * window.unit : 0.0;
    far = min(far, OPAQUE_DEPTH / max(fading, 1e-20));
    Walk walk;
    bool is_within = begin_wading(walk, window, ray, far);
    bool starts_within = is_within && walk.t == 0.0;
    uint budget = MAX_STEPS;
    Boundary boundary = wade(walk, is_within, medium, far, width, budget);
    boundary.face = !starts_within ? FACE_INSIDE : boundary.voxel == GROUND ? FACE_MISS : boundary.face;
    return boundary;
}
