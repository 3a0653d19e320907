#version 450
// The first ground along each ray in a queue.

#include "layout.glsl"
#include "secondary.glsl"

layout(binding = BINDING_HITS, std430) writeonly buffer HitBlock { Surface hits[]; };

void keep(Hit hit, Window window) {
    Surface surface = surface_of(hit, 0u);
    store_surface(hits[own_index], surface);
}

void main() {
    trace_job(FIND_FIRST, batch.cone_angle);
}
