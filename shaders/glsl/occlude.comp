#version 450
// Whether any ground lies along each ray in a queue. If so, the ray ends there and loses its payload.

#define WRITES_RAYS
#include "layout.glsl"
#include "secondary.glsl"

void keep(Hit hit, Window window) {
    if (is_found(hit.face)) {
        rays[own_index].extent = pack_extent(hit.t, segment_at(own_index).width);
        rays[own_index].payload = UNLIT;
    }
}

void main() {
    trace_job(FIND_ANY, 0.0);
}
