#version 450
// Beyond a generated world's smooth ground lie stand-ins: cubes of many voxels, with no crossings.
// So that they do not look like stairs, they are lit by the slope of the ground around them, which
// four short rays find by falling on it.

#include "layout.glsl"
#include "traverse.glsl"
#include "retry.glsl"
#include "surfaces.glsl"

layout(binding = BINDING_SURFACES, std430) writeonly buffer SurfaceBlock { Surface surfaces[]; };

void main() {
    uvec2 pixel = own_place();
    if (!is_traced(pixel)) {
        return;
    }
    Surface surface = surface_at(pixel);
    Window window = window_at(surface_field(surface, SURFACE_WINDOW_SHIFT));
    float footprint = pixel_width_at(surface.t) * window.scale;
    uint size = surface_field(surface, SURFACE_SIZE_SHIFT) + uint((surface.form & FORM_DOUBLED) != 0u);
    bool is_ground_cube = face_of(surface) < FACE_INSIDE && (surface.form & ~FORM_DOUBLED) == FORM_BLOCK
        && (surface.details & VOXEL_GROUND) != 0u;
    float reach = min(STAND_IN_PIXELS * footprint, float(1u << MAX_SHIFT));
    if (!is_ground_cube || size == 0u || reach < 2.0) {
        return;
    }
    float height = STAND_IN_STEEPNESS * reach;
    vec2 fall = vec2(0.0);
    int landed = 0, corner = 0;
    do {
        vec2 aside = vec2(corner % 2, corner / 2) * 2.0 - 1.0;
        vec3 above = vec3(aside.x * reach, height, aside.y * reach);
        Ray ray = normalized_ray(surface.cell, above, vec3(0.0, -1.0, 0.0));
        uint budget = MAX_STEPS;
        Cone cone = Cone(footprint, 0.0);
        Hit below = traverse(window, window.ground_root, 0u, ray, 0.0, 2.0 * height, cone, false, budget);
        request_if_lacking(window, below, false);
        fall += aside * (is_found(below.face) ? below.t : 2.0 * height);
        landed += int(below.face < FACE_INSIDE);
    } while (++corner < 4);
    vec3 slope = normalize(vec3(fall.x, 4.0 * reach, fall.y));
    // A wall, or a thing that stands alone, has no ground around it to speak for it.
    if (landed >= 2 && dot(slope, vec3(normal_of(face_of(surface)))) > MIN_AGREEMENT) {
        // Equal cubes merge into larger ones, which say nothing of the height of a step.
        uint step = min(size, uint(findMSB(int(reach))));
        uint index = pixel_index(pixel);
        surfaces[index].details = bitfieldInsert(surface.details, step, int(SURFACE_SIZE_SHIFT), 5);
        surfaces[index].form = FORM_SLOPED;
        surfaces[index].normal = pack_fine_normal(slope);
    }
    retry_if_asked(pixel);
    report_work();
}
