#version 450
// Shades what is seen in a mirror, or behind glass or water, and sends its shadow ray.

#define WRITES_RAYS
#include "layout.glsl"
#include "enqueue.glsl"
#include "hits.glsl"
#include "surfaces.glsl"
#include "sky.glsl"
#include "surface_point.glsl"
#include "finish.glsl"
#include "texturing.glsl"
#include "shading.glsl"
#include "shadows.glsl"

layout(binding = BINDING_HITS, std430) writeonly buffer LayerBlock { LayerLight layers[]; };

// Tells whether it has sent a shadow ray.
bool shade_layer(Job job) {
    uint index = ray_index(job.pixel, job.slot);
    Ray ray = segment_at(index).ray;
    Surface hit = hit_at(index);
    bool is_hit = is_found(face_of(hit)), is_reflected = job.slot == SLOT_REFLECTED;
    vec3 air = sky(ray.direction);
    Light light = Light(clouded(air, ray.direction, is_reflected && !is_hit), vec3(0.0));
    vec3 sunlit = vec3(0.0);
    float depth = MAX_DISTANCE;
    uint facing = FACE_MISS;
    bool is_lit = false;
    if (is_hit) {
        Window window = window_at(job.window);
        SurfacePoint point = surface_point_of(hit, window, ray, surface_at(job.pixel).t, hit.t);
        vec3 key = key_direction(job.pixel);
        is_lit = faces_key(point, key);
        if (LOW_QUALITY) {
            rays[index].payload = is_lit ? LIT : UNSENT;
        } else {
            rays[index] = pack_segment(shadow_segment(point, key), is_lit ? LIT : UNSENT);
        }
        depth = hit.t / window.scale;
        facing = facing_of(point);
        light = shade_opaque(point, material_at(point), ray.direction, false, sunlit);
        if (is_reflected) {
            light = through_haze(Light(light.direct, UNPROBED * light.ambient), air, depth);
            sunlit *= 1.0 - haze_at(depth);
        }
    }
    layers[index] = LayerLight(
        pack_halves(light.direct, 0.0), pack_halves(sunlit, 0.0), pack_halves(light.ambient, 0.0), depth, facing);
    return is_lit;
}

void main() {
    if (!LOW_QUALITY) {
        begin_queueing();
    }
    Job job;
    bool has_shadow_ray = false;
    if (take_job(job)) {
        has_shadow_ray = shade_layer(job);
    }
    if (!LOW_QUALITY) {
        Ticket shadow = reserve(shadow_queue(job.pixel, true), has_shadow_ray);
        end_reserving();
        enqueue(shadow, job);
    }
    report_work();
}
