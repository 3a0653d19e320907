#version 450
// The first surface of each pixel.

#include "layout.glsl"
#include "first_hit.glsl"
#include "camera.glsl"
#include "beams.glsl"
#include "retry.glsl"

layout(binding = BINDING_QUEUES, std430) writeonly buffer QueueBlock { Queue queues[QUEUES]; };
layout(binding = BINDING_SURFACES, std430) writeonly buffer SurfaceBlock { Surface surfaces[]; };
layout(binding = BINDING_DISTANCES, std430) writeonly buffer DistanceBlock { float distances[]; };

Ray own_ray(Window window) {
    return into_window(window, camera_ray(own_place()));
}

float own_clear;

Reach own_reach() {
    return Reach(own_clear, MAX_DISTANCE, camera_cone());
}

void keep(Hit hit, Window window) {
    float t = is_found(hit.face) ? hit.t / window.scale : MAX_DISTANCE;
    uint index = pixel_index(own_place());
    if (DEPTH_ONLY) {
        distances[index] = t;
    } else {
        Surface surface = surface_of(hit, window.index);
        surface.t = t;
        store_surface(surfaces[index], surface);
    }
}

// A pixel shows what it has found so far.
void keep_doubt() {}

void main() {
    uvec2 pixel = own_place();
    if (!DEPTH_ONLY && batch.count != 0u && gl_WorkGroupID.xy == uvec2(0u) && gl_LocalInvocationIndex < QUEUES) {
        queues[gl_LocalInvocationIndex] = Queue(0u, 1u, 1u, 0u);
    }
    if (!is_traced(pixel)) {
        return;
    }
    own_clear = clear_for(pixel);
    first_hit(STOP_AS_SEEN);
    if (STEPS) {
        distances[pixel_index(pixel)] = float(work.steps);
    }
    retry_if_asked(own_place());
    report_work();
}
