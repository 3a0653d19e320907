#version 450
// The first visible voxel of each ray in a list.

#include "layout.glsl"
#include "scene.glsl"

layout(local_size_x = GROUP_SIDE * GROUP_SIDE) in;
layout(push_constant) uniform BatchBlock { Batch batch; };
layout(binding = BINDING_QUERIES, std430) readonly buffer QueryBlock { Query queries[]; };
layout(binding = BINDING_DISTANCES, std430) writeonly buffer DistanceBlock { float distances[]; };
layout(binding = BINDING_SURFACES, std430) writeonly buffer SurfaceBlock { Surface surfaces[]; };

void main() {
    uint index = gl_GlobalInvocationID.x;
    if (index >= batch.count) {
        return;
    }
    Query query = queries[index];
    Ray ray = Ray(query.cell, query.fraction, query.direction);
    Hit hit = first_hit(ray, query.near, query.far, Cone(query.width, query.angle), query.stop);
    hit.face = hit.is_doubtful ? FACE_UNFINISHED : hit.face;
    distances[index] = hit.t;
    surfaces[index] = surface_of(hit);
    report_work();
}
