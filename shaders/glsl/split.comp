#version 450
// Sends the rays of each pixel that shows water, glass or metal: one that is mirrored, and one that goes through.

#define WRITES_RAYS
#define ALWAYS_HINTS
#include "layout.glsl"
#include "enqueue.glsl"
#include "camera.glsl"
#include "surfaces.glsl"
#include "surface_point.glsl"
#include "finish.glsl"
#include "medium.glsl"

// The state of a layer's ray that starts in a medium, or in air.
uint starting_in(uint medium) {
    return medium == 0u ? SEES_MEDIA : medium;
}

void send_layer_rays(SurfacePoint point, Material material, vec3 direction, uvec2 pixel) {
    vec3 normal = shading_normal(point, material);
    bool is_rough = HIGH_QUALITY && material.metalness > 0.0;
    normal = is_rough ? roughened_normal(normal, material.roughness, pixel) : normal;
    vec3 mirrored = reflect(direction, normal);
    // A ripple must not send its reflection into the surface.
    mirrored -= 2.0 * min(dot(mirrored, point.normal), 0.0) * point.normal;
    float far = (point.window.far - point.t) * point.window.scale;
    rays[ray_index(pixel, SLOT_REFLECTED)] = pack_segment(segment_from(point, mirrored, far), starting_in(lighting.medium));
    if (is_see_through(point.voxel, material)) {
        vec3 bent = refract(direction, normal, index_of(lighting.medium) / index_of(point.voxel));
        // Past the critical angle nothing gets through, and the ray is given no range.
        Segment segment = bent == vec3(0.0) ? segment_from(point, direction, 0.0) : segment_from(point, bent, far);
        segment.ray = off_surface(segment.ray, -point.normal);
        uint state = is_exit(point.voxel) ? SEES_MEDIA : point.voxel | IS_IN_OWN_MEDIUM;
        rays[ray_index(pixel, SLOT_BEHIND)] = pack_segment(segment, state);
    }
}

void main() {
    begin_queueing();
    Job job;
    bool has_job = take_job(job), is_open = false, is_immersed = false;
    if (has_job) {
        Ray ray = camera_ray(job.pixel);
        SurfacePoint point = front_point(surface_at(job.pixel), ray);
        Material material = plain_material_at(point);
        is_open = is_see_through(point.voxel, material);
        // At low quality, distant water shows only its bed.
        bool is_distant = LOW_QUALITY && is_water(point, material) && point.footprint > 1.0;
        is_immersed = is_open && !is_exit(point.voxel) && !is_distant;
        send_layer_rays(point, material, ray.direction, job.pixel);
    }
    Ticket reflected = reserve(QUEUE_LAYERS, has_job);
    Ticket behind = reserve(QUEUE_LAYERS, is_open);
    Ticket reflected_within = reserve(QUEUE_IMMERSED, has_job && lighting.medium != 0u);
    Ticket behind_within = reserve(QUEUE_IMMERSED, is_immersed);
    end_reserving();
    enqueue(reflected, Job(job.pixel, SLOT_REFLECTED, job.window));
    enqueue(behind, Job(job.pixel, SLOT_BEHIND, job.window));
    enqueue(reflected_within, Job(job.pixel, SLOT_REFLECTED, job.window));
    enqueue(behind_within, Job(job.pixel, SLOT_BEHIND, job.window));
    report_work();
}
