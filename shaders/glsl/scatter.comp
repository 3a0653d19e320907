#version 450
// Sends the first ray of each probe's path, and aims one at the lamps.

#define WRITES_RAYS
#include "layout.glsl"
#include "enqueue.glsl"
#include "lamps.glsl"
#include "probes.glsl"
#include "probing.glsl"
#include "retry.glsl"
#include "surfaces.glsl"
#include "window.glsl"

// In an interior the haze glows, so a ray finds light after the reach of shadows, or this many pixels.
const float INTERIOR_PIXELS = 100.0;

// Tells whether it has sent a shadow ray.
bool aim_at_lamps(uvec2 pixel, Window window, Segment segment, uint facing, float footprint) {
    uint payload = UNLIT;
    if (LAMPS && has_lamps(window)) {
        vec3 point = among_lamps(window, segment.ray.cell, segment.ray.fraction), normal = normal_facing(facing);
        uint left_out = (facing & PROBE_ALL_LIGHTS) != 0u ? NO_LIGHT : sharp_light(point, normal);
        vec2 random = path_random(pixel, 0u, CHOOSE_LAMP);
        LightSample found = sample_lamps(point, normal, random.x, path_random(pixel, 0u, CHOOSE_PLACE), left_out);
        payload = thinned(found.light, random.y);
        segment = segment_towards(found, segment.ray, segment.width, footprint);
    }
    if (payload != UNLIT) {
        rays[ray_index(pixel, SLOT_OWN_LAMPS)] = pack_segment(segment, payload);
    } else {
        rays[ray_index(pixel, SLOT_OWN_LAMPS)].payload = UNLIT;
    }
    return payload != UNLIT;
}

void main() {
    begin_queueing();
    uvec2 pixel = probing_pixel(own_place());
    uint facing = is_traced(pixel) ? probe_of(pixel).facing : FACE_MISS;
    uint window_index = 0u;
    bool has_shadow_ray = false;
    if (facing != FACE_MISS) {
        Surface surface = surface_at(pixel);
        window_index = surface_field(surface, SURFACE_WINDOW_SHIFT);
        Window window = window_at(window_index);
        bool is_behind = probe_of(pixel).light == PROBE_FROM_BEHIND;
        Segment segment = segment_at(ray_index(pixel, is_behind ? SLOT_BEHIND : SLOT_FRONT));
        float footprint = pixel_width_at(surface.t) * window.scale;
        has_shadow_ray = aim_at_lamps(pixel, window, segment, facing, footprint);

        segment.far = max(lighting.shadow_reach / window.unit, INTERIOR_PIXELS * footprint);
        segment.ray.direction = over_surface(normal_facing(facing), path_random(pixel, 0u, CHOOSE_DIRECTION));
        rays[ray_index(pixel, SLOT_PATH)] = pack_segment(segment, LIT);
        rays[ray_index(pixel, SLOT_PATH_SUN)].payload = UNLIT;
        rays[ray_index(pixel, SLOT_PATH_LAMPS)].payload = UNLIT;
    }
    Ticket path = reserve(QUEUE_PATHS, facing != FACE_MISS);
    Ticket shadow = reserve(QUEUE_PATH_SHADOWS, LAMPS && has_shadow_ray);
    end_reserving();
    enqueue(path, Job(pixel, SLOT_PATH, window_index));
    enqueue(shadow, Job(pixel, SLOT_OWN_LAMPS, window_index));
}
