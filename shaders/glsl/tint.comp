#version 450
// Filters the light of each shadow ray in a queue by all the water and glass along it.

#define WRITES_RAYS
#define ALWAYS_HINTS
#include "layout.glsl"
#include "wade.glsl"
#include "rays.glsl"

// The most runs of water, glass and air that count. A ray that has crossed so many has little light left.
const int MAX_RUNS = 12;
// How far ripples gather the sun's light into lines on a bed.
const float CAUSTICS = 0.9;

// The factor on the light that reaches a point through a depth of water.
float caustics_at(Window window, Segment segment, float voxels) {
    ivec2 voxel = (segment.ray.cell - window.anchor + lighting.grain).xz;
    vec2 fraction = segment.ray.fraction.xz;
    vec3 swell = grid_noise(voxel, fraction + lighting.time * vec2(-0.7, 1.3), 2);
    float ripple = grid_noise(voxel, fraction + swell.xy * 0.7 + lighting.time * vec2(0.9, 0.4), 1).z;
    float line = max(1.0 - 2.5 * abs(swell.z + ripple), 0.0);
    float strength = smoothstep(0.0, 3.0, voxels) * (1.0 - smoothstep(0.3, 1.0, segment.width * window.unit));
    // A line's square is about 0.17 on the whole.
    return 1.0 + CAUSTICS * strength * (line * line - 0.17);
}

void main() {
    Job job;
    if (!take_job(job)) {
        return;
    }
    uint index = ray_index(job.pixel, job.slot);
    Segment segment = segment_at(index);
    Window window = window_at(job.window);
    Walk walk;
    bool is_within = begin_wading(walk, window, segment.ray, segment.far);
    vec3 light = light_carried(index);
    float start = 0.0, water = 0.0;
    uint medium = 0u, budget = MAX_STEPS;
    int runs = 0;
    bool going = is_within;
    for (; going;) {
        Boundary boundary = wade(walk, is_within, medium, segment.far, segment.width, budget);
        float voxels = (min(boundary.t, segment.far) - start) * window.unit;
        if (medium != 0u) {
            light *= shadow_filter(material_of(medium), true, voxels);
            water = start == 0.0 && material_of(medium).kind == KIND_WATER ? voxels : water;
        }
        start = boundary.t;
        medium = boundary.voxel;
        going = boundary.face != FACE_MISS && medium != GROUND && is_within && ++runs < MAX_RUNS;
    }
    if (batch.queue != QUEUE_TINTED + 2u && job.slot != SLOT_LIGHT) {
        light *= caustics_at(window, segment_at(index), water);
    }
    rays[index].payload = pack_color(light);
    report_work();
}
