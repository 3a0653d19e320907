// The first hit of a ray.
//
// Loops in the kernels have their test at the bottom, and move their index on only if they go on.
// Mesa 22 runs a loop's body for all its lanes until the last has left, once more if the test is at
// the top, and lets the lanes that have left recompute values that are read after the loop.

#include "tree.glsl"
#include "walk.glsl"

// A ray takes an occupied cell for solid once it is no wider than `width + angle * t`.
struct Cone {
    float width;
    float angle;
};

struct Hit {
    float t;
    // As in Surface. The fields below mean something only if this is at most FACE_INSIDE.
    uint face;
    uint window;
    // The unit cell, and the logarithm of the side of the solid cell around it.
    ivec3 cell;
    int size;
    // Where `voxel_of` finds the voxel, for those who want it.
    uvec4 node;
    uint bit;
};

bool is_found(uint face) {
    return face <= FACE_INSIDE;
}

// Traces a ray through one window, in that window's units.
Hit traverse(Window window, uint root, Ray ray, float near, float far, Cone cone) {
    Walk walk = begin_walk(window, root, ray);
    Hit hit;
    bool found = false;
    bool going = enter(walk, window.low, window.high, near, far);
    if (going) {
        uint loaded = ~0u;
        uint budget = MAX_STEPS;
        do {
            if (walk.index != loaded) {
                loaded = walk.index;
                hit.node = load_entry(loaded);
            }
            hit.bit = current_bit(walk);
            if (is_set(hit.node.xy, hit.bit)) {
                found = is_brick(hit.node) || float(1 << walk.shift) <= cone.width + cone.angle * walk.t;
                going = !found;
                if (going) {
                    descend(walk, hit.node, hit.bit);
                }
            } else {
                going = advance(walk, empty_shift(walk, hit.node, hit.bit), window.shift);
                going = going && walk.t <= far;
            }
        } while (going && --budget != 0u);
    }
    hit.t = walk.t;
    hit.cell = walk.cell ^ walk.mirror;
    hit.size = walk.shift;
    uint face = uint(2 * walk.axis) + ((walk.mirror_bits >> (2 * max(walk.axis, 0))) & 1u);
    hit.face = going ? FACE_UNFINISHED : !found ? FACE_MISS : walk.axis == NO_AXIS ? FACE_INSIDE : face;
    return hit;
}

// Traces a ray through all the windows, in base units.
Hit first_hit(Ray ray, float near, float far, Cone cone, uint stop) {
    Hit hit;
    uint index = 0u;
    bool again;
    do {
        Window window = window_at(index);
        hit = traverse(
            window,
            stop == STOP_AT_GROUND ? window.ground_root : window.visible_root,
            into_window(window, ray),
            max(near, window.near) * window.scale,
            min(far, window.far) * window.scale,
            Cone(cone.width * window.scale, cone.angle));
        hit.t /= window.scale;
        hit.window = index;
        bool submerged = stop == STOP_AS_SEEN && hit.face == FACE_INSIDE && hit.t == 0.0;
        bool passed = hit.face == FACE_MISS && !is_last(window);
        again = submerged || passed;
        stop = submerged ? STOP_AT_GROUND : stop;
        index += uint(passed);
    } while (again);
    return hit;
}

Surface surface_of(Hit hit) {
    uint details = hit.face << SURFACE_FACE_SHIFT;
    if (is_found(hit.face)) {
        details |= voxel_of(hit.node, hit.bit) | hit.window << SURFACE_WINDOW_SHIFT
            | uint(hit.size) << SURFACE_SIZE_SHIFT;
    }
    return Surface(hit.cell, details);
}

uint surface_field(Surface surface, uint shift) {
    return (surface.details >> shift) & SURFACE_FIELD_MASK;
}
