// The first hit of a ray among the voxels and the figures.

#include "traverse.glsl"
#include "figure.glsl"

// What a ray is for: the nearest hit, any hit, or the ground that it starts in.
const uint FIND_FIRST = 0u;
const uint FIND_ANY = 1u;
const uint FIND_INSIDE = 2u;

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

// Traces a ray through one window and its figures, in that window's units. It is known to meet
// none of the window's own voxels before `clear`.
Hit trace(
    Window window, bool ground_only, Ray ray, float near, float clear, float far, Cone cone, uint find
) {
    bool sounds = find == FIND_INSIDE;
    uint budget = MAX_STEPS;
    uint root = ground_only ? window.ground_root : window.visible_root;
    Hit first = traverse(window, root, 0u, ray, max(near, clear), far, cone, sounds, budget);
    first.figure = NO_FIGURE;
    if (FIGURES && (find == FIND_FIRST || !counts(first, find))) {
        far = first.face == FACE_MISS || sounds ? far : first.t;
        budget = MAX_STEPS;
        Search search = begin_search(window, ray);
        bool going;
        do {
            uint index = next_figure(search, near, sounds ? 0.0 : far, budget);
            going = index != NO_FIGURE && budget != 0u;
            if (going) {
                Figure figure = figure_at(window, index);
                float skipped;
                Ray inside = into_figure(figure, ray, skipped);
                Hit hit = traverse(
                    figure.window,
                    ground_only ? figure.window.ground_root : figure.window.visible_root,
                    figure.role_offset,
                    inside,
                    max(near * figure.density - skipped, 0.0),
                    min(far * figure.density - skipped, MAX_DISTANCE),
                    Cone(cone.width * figure.density + cone.angle * skipped, cone.angle),
                    sounds,
                    budget);
                hit.t = (hit.t + skipped) / figure.density;
                hit.figure = index;
                if (counts(hit, find) && (hit.t < far || first.face == FACE_MISS)) {
                    first = hit;
                    far = hit.t;
                    going = find == FIND_FIRST;
                }
            }
        } while (going);
        first.is_doubtful = budget == 0u;
    }
    return first;
}

// Traces a ray through all the windows, in base units. It meets none of their own voxels before
// `clear`.
Hit first_hit(Ray ray, float clear, float far, Cone cone, uint stop) {
    Hit hit;
    uint index = 0u;
    // A ray may start in a cut cell. Then it is in the ground if a second ray from there meets the
    // back of a facet, or a solid cell. That one goes first, through the same copy of the code.
    bool sounds = SMOOTH && max(clear, window_at(0u).near) == 0.0;
    bool again;
    do {
        Window window = window_at(index);
        hit = trace(
            window,
            sounds || stop == STOP_AT_GROUND,
            into_window(window, Ray(ray.cell, ray.fraction, sounds ? SOUNDING : ray.direction)),
            window.near * window.scale,
            clear * window.scale,
            sounds ? MAX_DISTANCE : min(far, window.far) * window.scale,
            Cone(cone.width * window.scale, cone.angle),
            sounds ? FIND_INSIDE : FIND_FIRST);
        hit.t /= window.scale;
        hit.window = index;
        bool buried = sounds && counts(hit, FIND_INSIDE);
        bool submerged = !sounds && stop == STOP_AS_SEEN && hit.face == FACE_INSIDE && hit.t == 0.0;
        bool passed = !sounds && hit.face == FACE_MISS && !hit.is_doubtful && !is_last(window);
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
        surface.details |= scene_voxel_of(hit) | hit.window << SURFACE_WINDOW_SHIFT
            | uint(hit.size) << SURFACE_SIZE_SHIFT | hit.part << SURFACE_PART_SHIFT;
    }
    if (BLOCKS && hit.face < FACE_INSIDE && hit.plane != ON_WALL) {
        surface.normal = normalize(vec3(signed_bytes(hit.plane).xyz));
        surface.form = FORM_SHAPED;
    } else if (SMOOTH && hit.face < FACE_INSIDE) {
        vec3 normal = vec3(0.0);
        surface.normal = vec3(normal_of(hit.face));
        if (is_on_facet(hit)) {
            normal = normal_at(hit.meeting);
            surface.form = FORM_FACET;
        } else if (is_smooth(hit.node) && !is_cut(hit.node) && (surface.details & VOXEL_GROUND) != 0u) {
            vec3 slope = slope_of(hit.node, hit.bit);
            normal = dot(slope, surface.normal) > MIN_AGREEMENT ? slope : normal;
            surface.form = normal == vec3(0.0) ? FORM_BLOCK : FORM_SLOPED;
        }
        surface.normal = normal == vec3(0.0) ? surface.normal : normal;
    }
    surface.form |= is_on_figure(hit) ? hit.figure << FORM_FIGURE_SHIFT : 0u;
    return surface;
}

uint surface_field(Surface surface, uint shift) {
    return (surface.details >> shift) & SURFACE_FIELD_MASK;
}
