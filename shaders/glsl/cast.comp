#version 450
// The first visible voxel of each ray in a list.

#include "layout.glsl"
#include "first_hit.glsl"

layout(local_size_x = GROUP_SIDE * GROUP_SIDE) in;
layout(push_constant) uniform BatchBlock { Batch batch; };
EARLIER(BINDING_QUERIES, QueriesBlock, queries);
layout(binding = BINDING_SURFACES, std430) writeonly buffer SurfaceBlock { Surface surfaces[]; };

Ray own_ray(Window window) {
    Query query = read_Query(queries, gl_GlobalInvocationID.x);
    return into_window(window, Ray(query.cell, query.fraction, query.direction));
}

Reach own_reach() {
    Query query = read_Query(queries, gl_GlobalInvocationID.x);
    return Reach(query.near, query.far, Cone(query.width, query.angle));
}

void keep(Hit hit, Window window) {
    hit.t /= window.scale;
    Surface surface = surface_of(hit, window.index);
    store_surface(surfaces[gl_GlobalInvocationID.x], surface);
}

void keep_doubt() {
    surfaces[gl_GlobalInvocationID.x].details = FACE_UNFINISHED << SURFACE_FACE_SHIFT;
}

void main() {
    uint index = gl_GlobalInvocationID.x;
    if (index >= batch.count) {
        return;
    }
    first_hit(read_Query(queries, index).stop);
    report_work();
}
