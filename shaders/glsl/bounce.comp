#version 450
// Takes each path of a probe through one bounce: adds the sky or the glow that it has found, and sends the
// next ray. A path's payload is the part of the light that it still carries.
//
// However long a path is, it has one shadow ray for the sun and one for the lamps. Each bounce may take
// those over, by weighted reservoir sampling, and they are sent when the path ends.

#define WRITES_RAYS
#include "layout.glsl"
#include "enqueue.glsl"
#include "hits.glsl"
#include "lamps.glsl"
#include "probes.glsl"
#include "probing.glsl"
#include "sky.glsl"
#include "surfaces.glsl"
#include "surface_point.glsl"
#include "relief.glsl"

layout(binding = BINDING_PROBES, std430) writeonly buffer ProbeBlock { Probe probes[]; };

// Russian roulette: a path goes on by the light that it carries, times this at rest, and at least by the second.
const float EAGERNESS_AT_REST = 1.5;
const float MIN_CHANCE = 0.1;
// No lamp that is found by chance counts as brighter than this on the screen, or a small one would make a blotch.
const float BRIGHTEST_FIND = 16.0;

// Offers a shadow ray to the reservoir in a slot, and gives the light that this then carries.
vec3 offer(uint index, Segment segment, vec3 light, float number) {
    vec3 held = light_carried(index);
    float weight = luminance(light), total = weight + luminance(held);
    bool is_taken = number * total < weight;
    vec3 chosen = is_taken ? light : held;
    chosen *= total / max(luminance(chosen), 1e-20);
    if (is_taken) {
        rays[index] = pack_segment(segment, pack_color(chosen));
    } else {
        rays[index].payload = pack_color(chosen);
    }
    return chosen;
}

void main() {
    begin_queueing();
    Job job;
    bool goes_on = false, has_sun_ray = false, has_lamp_ray = false;
    if (take_job(job)) {
        uint bounces = batch.queue - QUEUE_PATHS + 1u;
        uint index = ray_index(job.pixel, SLOT_PATH);
        uint sun_ray = ray_index(job.pixel, SLOT_PATH_SUN), lamp_ray = ray_index(job.pixel, SLOT_PATH_LAMPS);
        Segment segment = segment_at(index);
        Surface hit = hit_at(index);
        vec3 kept = unpack_color(ray_at(index).payload);
        // Out of doors a ray has no end, and nothing fades.
        float faded = is_found(face_of(hit)) ? smoothstep(0.5 * segment.far, segment.far, hit.t) : 1.0;
        vec3 light = bounces == 1u ? vec3(0.0) : unpack_halves(probe_of(job.pixel).light).rgb;
        light += kept * faded * ambient_from(segment.ray.direction);
        vec3 sunlit = light_carried(sun_ray), lamplit = LAMPS ? light_carried(lamp_ray) : vec3(0.0);
        vec2 survivors = path_random(job.pixel, bounces, CHOOSE_SURVIVORS);
        vec2 lamp_random = path_random(job.pixel, bounces, CHOOSE_LAMP);
        if (face_of(hit) < FACE_INSIDE) {
            Window window = window_at(job.window);
            SurfacePoint point = surface_point_of(hit, window, segment.ray, surface_at(job.pixel).t, hit.t);
            Material material = material_of(point.voxel);
            kept *= max(1.0 - faded, 0.0);
            vec3 glow = emitted(material) * chance_share(material, window, segment.ray, hit.t);
            light += kept * glow * min(BRIGHTEST_FIND / max(greatest(glow) * lighting.exposure, 1e-6), 1.0);
            kept *= has_relief(material) ? relief_color(point) : material.albedo;

            vec3 key = key_direction(job.pixel);
            vec3 sunshine = kept * key_light_on(point.normal) * float(faces_key(point, key)) * through_clouds(point.window, point.cell);
            sunlit = offer(sun_ray, shadow_segment(point, key), sunshine, survivors.y);
            if (LAMPS && has_lamps(window)) {
                vec3 at = among_lamps(window, point.cell, point.fraction);
                vec2 place = path_random(job.pixel, bounces, CHOOSE_PLACE);
                LightSample found = sample_lamps(at, point.normal, lamp_random.x, place, NO_LIGHT);
                Segment towards = segment_towards(found, Ray(point.cell, point.fraction, key), point.cone.width, point.footprint);
                lamplit = offer(lamp_ray, towards, kept * found.light, fract(61.0 * survivors.y));
            }

            float chance = clamp(greatest(kept) * (batch.probe_stride == 1u ? EAGERNESS_AT_REST : 1.0), MIN_CHANCE, 1.0);
            goes_on = batch.is_last == 0u && survivors.x < chance;
            if (goes_on) {
                vec3 direction = over_surface(point.normal, path_random(job.pixel, bounces, CHOOSE_DIRECTION));
                rays[index] = pack_segment(segment_from(point, direction, segment.far), pack_color(kept / chance));
            }
        }
        probes[output_index(job.pixel)].light = pack_halves(light, 0.0);
        has_sun_ray = !goes_on && pack_color(sunlit) != UNLIT;
        if (LAMPS && !goes_on) {
            uint payload = thinned(lamplit, lamp_random.y);
            rays[lamp_ray].payload = payload;
            has_lamp_ray = payload != UNLIT;
        }
    }
    Ticket sun = reserve(QUEUE_PATH_SHADOWS, has_sun_ray);
    Ticket lamp = reserve(QUEUE_PATH_SHADOWS, LAMPS && has_lamp_ray);
    Ticket next = reserve(min(batch.queue + 1u, QUEUES - 1u), goes_on);
    end_reserving();
    enqueue(sun, Job(job.pixel, SLOT_PATH_SUN, job.window));
    enqueue(lamp, Job(job.pixel, SLOT_PATH_LAMPS, job.window));
    enqueue(next, job);
    report_work();
}
