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
#include "passage.glsl"
#include "shadows.glsl"

layout(binding = BINDING_HITS, std430) writeonly buffer LayerBlock { LayerLight layers[]; };

// The depth, in voxels, of water with nothing behind it.
const float BOTTOMLESS = 1e4;

// Tells whether it has sent a shadow ray.
bool shade_layer(Job job) {
    uint index = ray_index(job.pixel, job.slot), state = ray_at(index).payload;
    Ray ray = segment_at(index).ray;
    Surface hit = hit_at(index);
    Window window = window_at(job.window);
    Passage passage = passage_at(index, state);
    bool is_hit = is_found(face_of(hit)), is_in_air = index_of(state & VOXEL_MASK) == 1.0;
    vec3 air = sky(ray.direction);
    // Only from under water is the sun itself seen. Elsewhere a highlight stands for it.
    air += lighting.medium != 0u && !is_hit && is_outdoors() ? heavens(ray.direction) : vec3(0.0);
    Light light = Light(clouded(air, ray.direction, !is_hit && is_in_air), vec3(0.0));
    vec3 sunlit = vec3(0.0);
    uint facing = FACE_MISS;
    bool is_lit = false;
    if (is_hit) {
        float start = surface_at(job.pixel).t + passage.travelled / window.scale;
        SurfacePoint point = surface_point_of(hit, window, ray, start, hit.t);
        vec3 key = key_direction(job.pixel);
        is_lit = faces_key(point, key);
        rays[index] = pack_segment(shadow_segment(point, key), is_lit ? LIT : UNSENT);
        facing = facing_of(point);
        Shaded shaded = shade_opaque(point, material_at(point), ray.direction, false);
        light = shaded.light;
        sunlit = shaded.sunlit * through_clouds(window, point.cell);
        if (is_in_air) {
            light = through_haze(light, air, hit.t / window.scale);
            sunlit *= 1.0 - haze_at(hit.t / window.scale);
        }
    } else {
        rays[index].payload = UNSENT;
    }
    travel(passage, state, is_hit ? hit.t : BOTTOMLESS / window.unit, window.unit);
    Filtering filtering = Filtering(unpack_color(passage.transmitted), unpack_color(passage.scattered));
    light = filtered(light, filtering, lighting.medium != 0u ? medium_light(ray.direction) : Light(vec3(0.0), vec3(1.0)));
    layers[index] = LayerLight(
        pack_halves(light.direct, passage.own_depth * window.unit),
        pack_halves(sunlit * filtering.transmitted, 0.0),
        pack_halves(light.ambient, 0.0),
        is_hit ? passage.travelled / window.scale : MAX_DISTANCE,
        facing);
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
