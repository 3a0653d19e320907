// The first hit of a ray among the voxels and the figures.
//
// A traversal needs most of a GPU's registers, so little may be kept across one. A kernel defines the
// two functions below: its ray is worked out again for each traversal, and each better hit is stored at once.

#include "traverse.glsl"
#include "figure.glsl"
#include "surface.glsl"

// The kernel's ray, in a window's units.
Ray own_ray(Window window);
// Takes a hit, or a miss, in place of any before it. Its distance is in the window's units.
void keep(Hit hit, Window window);

// What a ray is for: the nearest hit, any hit, or the ground that it starts in.
const uint FIND_FIRST = 0u;
const uint FIND_ANY = 1u;
const uint FIND_INSIDE = 2u;

// What was last kept.
struct Outcome {
    float t;
    uint face;
    // Whether the ray ran out of steps among the figures, so that it may have missed one.
    bool is_doubtful;
};

bool is_on_figure(Hit hit) {
    return FIGURES && hit.figure != NO_FIGURE;
}

// The packed voxel of a hit, with the scene's material.
uint scene_voxel_of(Hit hit) {
    return voxel_of(hit) + (is_on_figure(hit) ? role_offset_of(hit.figure) : 0u);
}

// A sounding that meets the front of a facet started in the open.
bool counts(Hit hit, uint find) {
    bool is_ahead = is_on_facet(hit) && dot(hit.meeting.weights, vec4(1.0)) < 0.0;
    return is_found(hit.face) && !(find == FIND_INSIDE && is_ahead);
}

// Traces the kernel's ray through one window and then through its figures, in that window's units.
// It is known to meet none of the window's own voxels before `clear`.
Outcome trace(Window window, bool ground_only, float near, float clear, float far, Cone cone, uint find) {
    bool sounds = find == FIND_INSIDE;
    Outcome outcome = Outcome(far, FACE_MISS, false);
    uint budget = MAX_STEPS, next_box = window.boxes.x;
    bool is_world = true, going;
    do {
        Ray ray = own_ray(window);
        ray.direction = sounds ? SOUNDING : ray.direction;
        Window grid = window;
        Cone own_cone = cone;
        uint index = NO_FIGURE, role_offset = 0u;
        float density = 1.0, skipped = 0.0;
        if (FIGURES && !is_world) {
            index = next_figure(window, ray, next_box, near, sounds ? 0.0 : far, budget);
            if (index != NO_FIGURE) {
                Figure figure = figure_at(window, index);
                ray = into_figure(figure, ray, skipped);
                grid = figure.window;
                density = figure.density;
                role_offset = figure.role_offset;
                own_cone.width = cone.width * density + cone.angle * skipped;
            }
        }
        going = is_world || index != NO_FIGURE && budget != 0u;
        if (going) {
            Hit hit = traverse(
                grid,
                ground_only ? grid.ground_root : grid.visible_root,
                role_offset,
                ray,
                is_world ? max(near, clear) : max(near * density - skipped, 0.0),
                is_world ? far : min(far * density - skipped, MAX_DISTANCE),
                own_cone,
                sounds,
                budget);
            hit.t = (hit.t + skipped) / density;
            hit.figure = index;
            request_if_lacking(window, hit, find != FIND_ANY && !DEPTH_ONLY);
            bool is_better = counts(hit, find) && (is_world || hit.t < far || outcome.face == FACE_MISS);
            if (is_better || is_world && !sounds) {
                hit.t = sounds ? 0.0 : hit.t;
                hit.face = sounds ? FACE_INSIDE : hit.face;
                keep(hit, window);
                outcome.t = hit.t;
                outcome.face = hit.face;
                far = hit.face == FACE_MISS ? far : hit.t;
            }
            going = FIGURES && (find == FIND_FIRST || !is_better);
            budget = is_world ? MAX_STEPS : budget;
        }
        is_world = false;
        // That frees its register.
        clear = 0.0;
    } while (going);
    outcome.is_doubtful = FIGURES && budget == 0u;
    return outcome;
}

// Whether a brick's occupied cells come in whole blocks of 2 x 2 x 2.
bool is_doubled(uvec2 mask) {
    uvec2 steps = (mask ^ mask >> 1) & 0x55555555u | (mask ^ mask >> 4) & 0x0f0f0f0fu
        | (mask ^ mask >> 16) & 0xffffu;
    return steps == uvec2(0u);
}

Surface surface_of(Hit hit, uint window) {
    Surface surface = Surface(hit.cell, hit.face << SURFACE_FACE_SHIFT, hit.t, FORM_BLOCK, uvec2(0u));
    if (is_found(hit.face)) {
        surface.details |= window << SURFACE_WINDOW_SHIFT | uint(hit.size) << SURFACE_SIZE_SHIFT
            | hit.part << SURFACE_PART_SHIFT | scene_voxel_of(hit);
    }
    vec3 normal = vec3(0.0);
    if (BLOCKS && hit.face < FACE_INSIDE && hit.plane != ON_WALL) {
        normal = normalize(vec3(signed_bytes(hit.plane).xyz));
        surface.form = FORM_SHAPED;
    } else if (SMOOTH && hit.face < FACE_INSIDE) {
        vec3 outward = vec3(normal_of(hit.face));
        if (is_on_facet(hit)) {
            normal = normal_at(hit.meeting);
            surface.form = FORM_FACET;
        } else if (is_smooth(hit.node) && !is_cut(hit.node) && (surface.details & VOXEL_GROUND) != 0u) {
            vec3 slope = slope_of(hit.node, hit.bit);
            normal = dot(slope, outward) > MIN_AGREEMENT ? slope : normal;
            surface.form = normal == vec3(0.0) ? FORM_BLOCK : FORM_SLOPED;
        }
        normal = normal == vec3(0.0) ? outward : normal;
        surface.form |= is_doubled(hit.node.xy) ? FORM_DOUBLED : 0u;
    }
    surface.normal = pack_fine_normal(normal);
    surface.form |= is_on_figure(hit) ? hit.figure << FORM_FIGURE_SHIFT : 0u;
    return surface;
}
