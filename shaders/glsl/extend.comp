#version 450
// The first surface along each ray in a queue. A layer's ray that comes to water or glass, or to the
// end of that, goes on in the next queue.

#include "layout.glsl"
#include "secondary.glsl"
#include "append.glsl"

layout(binding = BINDING_HITS, std430) writeonly buffer HitBlock { Surface hits[]; };

bool is_on_open_voxel = false;

void keep(Hit hit, Window window) {
    Surface surface = surface_of(hit, 0u);
    store_surface(hits[own_index], surface);
    is_on_open_voxel = (surface.details & VOXEL_GROUND) == 0u;
}

bool has_flag(Job job, uint flag) {
    return LAYERS && (ray_at(ray_index(job.pixel, job.slot)).payload & flag) != 0u;
}

void main() {
    Job job;
    if (take_job(job)) {
        bool is_hit = is_found(trace_job(job, !has_flag(job, SEES_MEDIA), FIND_FIRST, batch.cone_angle).face);
        // Reading the job again takes fewer registers than keeping it.
        if (LAYERS && batch.is_last == 0u && take_job(job)) {
            if (is_hit ? is_on_open_voxel && has_flag(job, SEES_MEDIA) : has_flag(job, IS_BOUNDED)) {
                append(batch.queue + 1u, job);
            }
        }
    }
}
