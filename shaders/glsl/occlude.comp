#version 450
// Whether anything lies along each shadow ray in a queue. One that meets ground loses its light. One that
// meets water or glass first is listed to be tinted, and is then traced again among the ground alone.

#define WRITES_RAYS
#define ALWAYS_HINTS
#include "layout.glsl"
#include "secondary.glsl"
#include "append.glsl"
#include "medium.glsl"

bool is_on_open_voxel = false;

void keep(Hit hit, Window window) {
    if (is_found(hit.face)) {
        uint voxel = batch.is_last == 0u ? scene_voxel_of(hit) : VOXEL_GROUND;
        is_on_open_voxel = (voxel & VOXEL_GROUND) == 0u;
        if (!is_on_open_voxel) {
            rays[own_index].payload = UNLIT;
        } else if (is_on_figure(hit) && is_see_through(voxel, material_of(voxel))) {
            // Tinting knows nothing of figures, so their glass counts here, as one pane.
            rays[own_index].payload = pack_color(light_carried(own_index) * shadow_filter(material_of(voxel), true, 1.0));
        }
    }
}

void main() {
    Job job;
    if (take_job(job)) {
        trace_job(job, batch.is_last != 0u, FIND_ANY, 0.0);
        if (is_on_open_voxel && take_job(job)) {
            append(batch.queue - QUEUE_SHADOWS + QUEUE_TINTED, job);
        }
    }
}
