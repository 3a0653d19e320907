// The first hit of a ray.
//
// Loops in the kernels have their test at the bottom, and move their index on only if they go on.
// Mesa 22 runs a loop's body for all its lanes until the last has left, once more if the test is at
// the top, and lets the lanes that have left recompute values that are read after the loop.

#include "tree.glsl"
#include "walk.glsl"
#include "facet.glsl"

// The direction in which to look for the surface, to tell on which side of it a point lies. It runs
// along no edge or diagonal of the grid.
const vec3 SOUNDING = normalize(vec3(0.3173, 0.8239, 0.4696));
// This many iterations of a search for facets count as a step.
const uint TURNS_A_STEP = 4u;

// A ray takes an occupied cell for solid once it is no wider than `width + angle * t`, unless there
// is smooth ground in its node.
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
    // Where `voxel_of` finds the voxel of a solid cell, for those who want it.
    uvec4 node;
    uint bit;
    // The facet, if it is one that was hit, and its voxel.
    Meeting meeting;
    uint facet_voxel;
};

bool is_found(uint face) {
    return face <= FACE_INSIDE;
}

bool is_on_facet(Hit hit) {
    return SMOOTH && hit.meeting.facet != NO_FACET;
}

uint voxel_of(Hit hit) {
    return is_on_facet(hit) ? hit.facet_voxel : voxel_of(hit.node, hit.bit);
}

// Traces a ray through one window, in that window's units. One that `sounds` misses as soon as it
// is in an empty cell.
Hit traverse(Window window, uint root, Ray ray, float near, float far, Cone cone, bool sounds) {
    Walk walk = begin_walk(window, root, ray);
    mat3 sight = basis_around(ray.direction);
    float range = far;
    Hit hit;
    hit.meeting = Meeting(0.0, NO_FACET, vec4(0.0));
    bool found = false;
    bool going = enter(walk, window.low, window.high, near, far) && !(sounds && walk.axis != NO_AXIS);
    if (going) {
        uint loaded = ~0u;
        uint budget = MAX_STEPS;
        // Lanes wait for each other at cut cells, and then search them together.
        bool passed_cut;
        do {
            do {
                if (walk.index != loaded) {
                    loaded = walk.index;
                    hit.node = load_entry(loaded);
                }
                hit.bit = current_bit(walk);
                if (is_set(hit.node.xy, hit.bit)) {
                    bool is_fine = float(1 << walk.shift) <= cone.width + cone.angle * walk.t;
                    found = is_brick(hit.node) || is_fine && !is_smooth(hit.node);
                    going = !found;
                    if (going) {
                        descend(walk, hit.node, hit.bit);
                    }
                } else {
                    going = advance(walk, empty_shift(walk, hit.node, hit.bit), window.shift);
                    going = going && walk.t <= far && !sounds;
                }
            } while (going && --budget != 0u);

            passed_cut = false;
            if (found && is_cut(hit.node)) {
                uvec4 header = header_of(hit.node);
                if (is_set(header.xy, hit.bit)) {
                    float exit = min(least(times_at(walk, walk.cell + 1)) + OVERLAP, range);
                    ivec3 cell = walk.cell ^ walk.mirror;
                    uint turns = 0u;
                    hit.meeting = meet_in_cell(hit.node, header, cell, ray, sight, exit, turns);
                    found = is_on_facet(hit);
                    if (!found) {
                        going = advance(walk, 0, window.shift) && walk.t <= far;
                        budget -= min(budget, 1u + turns / TURNS_A_STEP);
                        passed_cut = going && budget != 0u;
                    }
                }
            }
        } while (passed_cut);
    }
    hit.t = walk.t;
    hit.cell = walk.cell ^ walk.mirror;
    hit.size = walk.shift;
    uint face = uint(2 * walk.axis) + ((walk.mirror_bits >> (2 * max(walk.axis, 0))) & 1u);
    hit.face = going ? FACE_UNFINISHED : !found ? FACE_MISS : walk.axis == NO_AXIS ? FACE_INSIDE : face;
    if (is_on_facet(hit)) {
        uvec4 second = load_entry(hit.meeting.facet + 1u);
        hit.t = hit.meeting.t;
        hit.cell = tile_corner(hit.cell) + facet_offset(second);
        hit.face = second.z >> 24;
        hit.facet_voxel = second.w;
    }
    return hit;
}

// Traces a ray through all the windows, in base units.
Hit first_hit(Ray ray, float near, float far, Cone cone, uint stop) {
    Hit hit;
    uint index = 0u;
    // A ray may start in a cut cell. Then it is in the ground if a second ray from there meets the
    // back of a facet, or a solid cell. That one goes first, through the same copy of the code.
    bool sounds = SMOOTH && max(near, window_at(0u).near) == 0.0;
    bool again;
    do {
        Window window = window_at(index);
        hit = traverse(
            window,
            sounds || stop == STOP_AT_GROUND ? window.ground_root : window.visible_root,
            into_window(window, Ray(ray.cell, ray.fraction, sounds ? SOUNDING : ray.direction)),
            max(near, window.near) * window.scale,
            sounds ? FARTHEST : min(far, window.far) * window.scale,
            Cone(cone.width * window.scale, cone.angle),
            sounds);
        hit.t /= window.scale;
        hit.window = index;
        bool is_ahead = is_on_facet(hit) && dot(hit.meeting.weights, vec4(1.0)) < 0.0;
        bool buried = sounds && is_found(hit.face) && !is_ahead;
        bool submerged = !sounds && stop == STOP_AS_SEEN && hit.face == FACE_INSIDE && hit.t == 0.0;
        bool passed = !sounds && hit.face == FACE_MISS && !is_last(window);
        if (buried) {
            hit.t = 0.0;
            hit.face = FACE_INSIDE;
        }
        again = sounds && !buried || submerged || passed;
        if (again) {
            sounds = false;
            stop = submerged ? STOP_AT_GROUND : stop;
            index += uint(passed);
        }
    } while (again);
    return hit;
}

Surface surface_of(Hit hit) {
    Surface surface = Surface(hit.cell, hit.face << SURFACE_FACE_SHIFT, vec3(0.0), FORM_BLOCK);
    if (is_found(hit.face)) {
        surface.details |= voxel_of(hit) | hit.window << SURFACE_WINDOW_SHIFT
            | uint(hit.size) << SURFACE_SIZE_SHIFT;
    }
    if (SMOOTH && hit.face < FACE_INSIDE) {
        vec3 normal = vec3(0.0);
        surface.normal = vec3(normal_of(hit.face));
        if (is_on_facet(hit)) {
            normal = normal_at(hit.meeting);
            surface.form = FORM_FACET;
        } else if (is_smooth(hit.node) && !is_cut(hit.node) && (surface.details & VOXEL_GROUND) != 0u) {
            vec3 slope = slope_of(hit.node, hit.bit);
            normal = dot(slope, surface.normal) > LEAST_AGREEMENT ? slope : normal;
            surface.form = normal == vec3(0.0) ? FORM_BLOCK : FORM_SLOPED;
        }
        surface.normal = normal == vec3(0.0) ? surface.normal : normal;
    }
    return surface;
}

uint surface_field(Surface surface, uint shift) {
    return (surface.details >> shift) & SURFACE_FIELD_MASK;
}
