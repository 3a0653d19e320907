#version 450
// Sends a shadow ray from each matt pixel to its strongest light.

#define WRITES_RAYS
#include "layout.glsl"
#include "enqueue.glsl"
#include "camera.glsl"
#include "surfaces.glsl"
#include "surface_point.glsl"
#include "lights.glsl"

// Tells whether it has sent one.
bool send_light_ray(uvec2 pixel) {
    Surface surface = surface_at(pixel);
    SurfacePoint point = front_point(surface, camera_ray(pixel));
    vec3 at = among_lamps(point.window, point.cell, point.fraction);
    uint index = sharp_light(at, point.normal);
    bool is_sent = index != NO_LIGHT && has_lamps(point.window) && !is_buried(surface);
    LightSample found = sample_light(is_sent ? index : lighting.first_light, at);
    float distance = max(length(found.way), 1e-4);
    Segment segment = segment_from(point, found.way / distance, distance);
    rays[ray_index(pixel, SLOT_LIGHT)] = pack_segment(segment, is_sent ? pack_color(found.light) : UNLIT);
    return is_sent;
}

void main() {
    begin_queueing();
    Job job;
    bool is_sent = false;
    if (take_job(job)) {
        is_sent = send_light_ray(job.pixel);
    }
    Ticket ticket = reserve(QUEUE_SHADOWS, is_sent);
    end_reserving();
    enqueue(ticket, Job(job.pixel, SLOT_LIGHT, job.window));
    report_work();
}
