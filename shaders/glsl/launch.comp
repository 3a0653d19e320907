#version 450
// Sends the rays that leave each pixel's first surface, and lists the pixel under the simplest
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

const float WATER_INDEX = 1.33;

// Tells whether it has sent one.
bool send_shadow_ray(SurfacePoint point, uvec2 pixel) {
    vec3 key = key_direction(pixel);
    bool faces = faces_key(point, key);
    Segment segment = shadow_segment(point, key);
    if (LOW_QUALITY && !faces) {
        // With no probes, the ray that such a point has to spare tells how open it is.
        segment = segment_from(point, normalize(point.normal + vec3(0.0, 0.9, 0.0)), nook_reach(point));
    }
    // One that is not sent still gives the probe its origin.
    bool is_sent = faces || LOW_QUALITY;
    rays[ray_index(pixel, SLOT_FRONT)] = pack_segment(segment, is_sent ? LIT : UNSENT);
    return is_sent;
}

void send_layer_rays(SurfacePoint point, Material material, vec3 direction, uvec2 pixel) {
    vec3 normal = shading_normal(point, material);
    bool is_rough = BOUNCES && material.metalness > 0.0;
    normal = is_rough ? roughened_normal(normal, material.roughness, pixel) : normal;
    vec3 mirrored = reflect(direction, normal);
    // A ripple must not send its reflection into the surface.
    mirrored -= 2.0 * min(dot(mirrored, point.normal), 0.0) * point.normal;
    float far = (point.window.far - point.t) * point.window.scale;
    rays[ray_index(pixel, SLOT_REFLECTED)] = pack_segment(segment_from(point, mirrored, far), UNSENT);
    if (is_see_through(point.voxel, material)) {
        vec3 bent = is_water(point, material) ? refract(direction, normal, 1.0 / WATER_INDEX) : direction;
        rays[ray_index(pixel, SLOT_BEHIND)] = pack_segment(segment_from(point, bent, far), UNSENT);
    }
}

void main() {
    begin_queueing();
    uvec2 pixel = own_place();
    uint kind = QUEUE_SKY, window = 0u;
    bool has_shadow_ray = false, is_open = false;
    if (is_in_batch(pixel)) {
        Surface surface = surface_at(pixel);
        kind = is_found(face_of(surface)) ? QUEUE_MATT : QUEUE_SKY;
        if (kind == QUEUE_MATT && !is_buried(surface)) {
            Ray ray = camera_ray(pixel);
            SurfacePoint point = front_point(surface, ray);
            window = point.window.index;
            has_shadow_ray = send_shadow_ray(point, pixel);
            Material material = plain_material_at(point);
            if (HINTS && is_layered(point.voxel, material)) {
                kind = QUEUE_LAYERED;
                is_open = is_see_through(point.voxel, material);
                send_layer_rays(point, material, ray.direction, pixel);
            }
        }
    }
    Ticket shading = reserve(kind, is_in_batch(pixel));
    uint queue = shadow_queue(pixel, kind == QUEUE_LAYERED);
    Ticket shadow = reserve(queue, has_shadow_ray);
    Ticket reflected = reserve(QUEUE_LAYERS, HINTS && kind == QUEUE_LAYERED);
    Ticket behind = reserve(QUEUE_LAYERS, HINTS && is_open);
    end_reserving();
    enqueue(shading, Job(pixel, 0u, window));
    enqueue(shadow, Job(pixel, queue == QUEUE_FOLLOWERS && kind == QUEUE_LAYERED ? SLOT_LAYERED_FRONT : SLOT_FRONT, window));
    enqueue(reflected, Job(pixel, SLOT_REFLECTED, window));
    enqueue(behind, Job(pixel, SLOT_BEHIND, window));
    report_work();
}
