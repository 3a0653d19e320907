#version 450
// Sends the shadow ray of each pixel's first surface, and lists the pixel under the simplest
// variant of `shade` that can light it.
//
// Mesa 22 runs every branch, taken or not, so sky would cost half as much as woods. On a GPU the
// simpler variants need fewer registers.

#define WRITES_RAYS
#include "layout.glsl"
#include "enqueue.glsl"
#include "camera.glsl"
#include "surfaces.glsl"
#include "surface_point.glsl"
#include "finish.glsl"
#include "shadows.glsl"

// Tells whether it has sent one.
bool send_shadow_ray(SurfacePoint point, uvec2 pixel) {
    vec3 key = key_direction(pixel);
    bool faces = faces_key(point, key);
    // One that is not sent still gives the probe its origin.
    rays[ray_index(pixel, SLOT_FRONT)] = pack_segment(shadow_segment(point, key), faces ? LIT : UNSENT);
    return faces;
}

void main() {
    begin_queueing();
    uvec2 pixel = own_place();
    uint kind = QUEUE_SKY, window = 0u;
    bool has_shadow_ray = false;
    if (is_in_batch(pixel)) {
        Surface surface = surface_at(pixel);
        kind = is_found(face_of(surface)) ? QUEUE_MATT : QUEUE_SKY;
        if (kind == QUEUE_MATT && !is_buried(surface)) {
            SurfacePoint point = front_point(surface, camera_ray(pixel));
            window = point.window.index;
            has_shadow_ray = send_shadow_ray(point, pixel);
            kind = HINTS && is_layered(point.voxel, plain_material_at(point)) ? QUEUE_LAYERED : kind;
        }
    }
    Ticket shading = reserve(kind, is_in_batch(pixel));
    uint queue = shadow_queue(pixel, kind == QUEUE_LAYERED);
    Ticket shadow = reserve(queue, has_shadow_ray);
    end_reserving();
    enqueue(shading, Job(pixel, 0u, window));
    enqueue(shadow, Job(pixel, queue == QUEUE_FOLLOWERS && kind == QUEUE_LAYERED ? SLOT_LAYERED_FRONT : SLOT_FRONT, window));
    report_work();
}
