#version 450
// For an eye in water or glass. Its rays have found the ground. One that leaves the medium before that
// gets that place as its first surface.

#define ALWAYS_HINTS
#include "layout.glsl"
#include "wade.glsl"
#include "camera.glsl"
#include "retry.glsl"
#include "surfaces.glsl"

layout(binding = BINDING_SURFACES, std430) writeonly buffer SurfaceBlock { Surface surfaces[]; };
layout(binding = BINDING_DISTANCES, std430) writeonly buffer DistanceBlock { float distances[]; };

void main() {
    uvec2 pixel = own_place();
    if (!is_traced(pixel)) {
        return;
    }
    float t = surface_at(pixel).t;
    // A picture's depth stays that of the ground.
    distances[pixel_index(pixel)] = t;
    Window window = window_at(0u);
    Boundary exit = exit_from(lighting.medium, window, into_window(window, camera_ray(pixel)), t * window.scale, 0.0);
    if (exit.face < FACE_INSIDE && exit.t < t * window.scale) {
        uint details = exit.voxel | exit.face << SURFACE_FACE_SHIFT;
        Surface surface = Surface(exit.cell, details, exit.t / window.scale, FORM_BLOCK, uvec2(0u));
        store_surface(surfaces[pixel_index(pixel)], surface);
    }
    report_work();
}
