#version 450
// Takes each path of a probe through one bounce: adds the sky or the glow that it has found, and
// sends a shadow ray and the next ray. A path's payload is the part of the light that it still carries.

#define WRITES_RAYS
#include "layout.glsl"
#include "enqueue.glsl"
#include "hits.glsl"
#include "material.glsl"
#include "probes.glsl"
#include "probing.glsl"
#include "sky.glsl"
#include "surfaces.glsl"
#include "surface_point.glsl"

layout(binding = BINDING_PROBES, std430) writeonly buffer ProbeBlock { Probe probes[]; };

// A lower chance of going on would let the survivors make blotches.
const float MIN_CHANCE = 0.25;

void main() {
    begin_queueing();
    Job job;
    bool is_first = batch.queue == QUEUE_PROBES, goes_on = false, has_shadow_ray = false;
    uint shadow_slot = SLOT_PATH + (is_first ? 1u : 2u);
    if (take_job(job)) {
        uint index = ray_index(job.pixel, SLOT_PATH);
        Segment segment = segment_at(index);
        Surface hit = hit_at(index);
        bool is_hit = is_found(face_of(hit));
        vec3 kept = unpack_color(ray_at(index).payload);
        float faded = is_hit ? smoothstep(0.5 * segment.far, segment.far, hit.t) : 1.0;
        vec3 light = is_first ? vec3(0.0) : unpack_halves(probe_of(job.pixel).light).rgb;
        light += kept * faded * ambient_from(segment.ray.direction);
        if (is_hit) {
            float start = surface_at(job.pixel).t;
            SurfacePoint point = surface_point_of(hit, window_at(job.window), segment.ray, start, hit.t);
            Material material = material_of(point.voxel);
            light += kept * (1.0 - faded) * emitted(material);
            kept *= (1.0 - faded) * material.albedo;

            vec3 key = key_direction(job.pixel);
            has_shadow_ray = faces_key(point, key);
            if (has_shadow_ray) {
                uint sunlit = pack_color(kept * key_light_on(point.normal));
                rays[ray_index(job.pixel, shadow_slot)] = pack_segment(shadow_segment(point, key), sunlit);
            }
            vec2 random = random_pair(job.pixel & -batch.probe_stride, FOR_BOUNCES);
            // In motion, Russian roulette ends the paths that carry little.
            float chance = batch.probe_stride > 1u ? clamp(greatest(kept), MIN_CHANCE, 1.0) : 1.0;
            goes_on = is_first && random.x < chance;
            if (goes_on) {
                vec3 direction = over_surface(point.normal, random.x / chance, TAU * random.y);
                rays[index] = pack_segment(segment_from(point, direction, segment.far), pack_color(kept / chance));
            }
        }
        probes[output_index(job.pixel)].light = pack_halves(light, 1.0);
    }
    Ticket shadow = reserve(QUEUE_BOUNCE_SHADOWS, has_shadow_ray);
    Ticket next = reserve(QUEUE_BOUNCES, goes_on);
    end_reserving();
    enqueue(shadow, Job(job.pixel, shadow_slot, job.window));
    enqueue(next, job);
    report_work();
}
