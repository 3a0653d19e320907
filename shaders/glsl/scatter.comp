#version 450
// Sends the rays of each probe.

#define WRITES_RAYS
#include "layout.glsl"
#include "enqueue.glsl"
#include "halves.glsl"
#include "lighting.glsl"
#include "noise.glsl"
#include "probes.glsl"
#include "probing.glsl"
#include "rays.glsl"
#include "surfaces.glsl"
#include "window.glsl"

const uint PROBE_SLOTS = PROBE_PERIOD * PROBE_PERIOD;

// The direction of one of a cell's rays, on a spiral that each sample after the first turns anew.
vec3 probe_direction(vec3 normal, uvec2 cell, uint ray) {
    const float GOLDEN_ANGLE = 2.39996323;
    // Bands start on whole periods, so that a picture does not depend on them.
    uvec2 corner = (cell & -PROBE_PERIOD) * batch.probe_stride;
    vec2 turn = batch.sample_index == 0u ? vec2(0.5, 0.0) : random_pair(corner, FOR_PROBES);
    uint index = (cell.x % PROBE_PERIOD * 5u + cell.y % PROBE_PERIOD * 4u) % PROBE_SLOTS + ray * PROBE_SLOTS;
    float area = (float(index) + turn.x) / float(RAYS_A_PROBE * PROBE_SLOTS);
    return over_surface(normal, min(area, BELOW_ONE), GOLDEN_ANGLE * float(index) + TAU * turn.y);
}

void main() {
    begin_queueing();
    uvec2 cell = own_place(), pixel = probing_pixel(cell);
    uint facing = is_in_batch(pixel) ? probe_of(pixel).facing : FACE_MISS;
    uint window_index = 0u;
    if (facing != FACE_MISS) {
        Surface surface = surface_at(pixel);
        window_index = surface_field(surface, SURFACE_WINDOW_SHIFT);
        Window window = window_at(window_index);
        bool is_behind = probe_of(pixel).light == PROBE_FROM_BEHIND;
        Segment segment = segment_at(ray_index(pixel, is_behind ? SLOT_BEHIND : SLOT_FRONT));
        float voxels = min(BOUNCES ? PATH_VOXELS : PROBE_VOXELS, lighting.shadow_reach);
        float pixels = BOUNCES ? PATH_PIXELS : PROBE_PIXELS;
        segment.far = max(voxels / window.unit, pixels * pixel_width_at(surface.t) * window.scale);
        vec3 normal = normal_facing(facing);
        segment.ray.direction = probe_direction(normal, cell, 0u);
        rays[ray_index(pixel, 0u)] = pack_segment(segment, pack_color(vec3(1.0)));
        if (BOUNCES) {
            rays[ray_index(pixel, SLOT_PATH + 1u)].payload = UNLIT;
            rays[ray_index(pixel, SLOT_PATH + 2u)].payload = UNLIT;
        } else {
            segment.ray.direction = probe_direction(normal, cell, 1u);
            rays[ray_index(pixel, 1u)] = pack_segment(segment, 0u);
        }
    }
    Ticket first = reserve(QUEUE_PROBES, facing != FACE_MISS);
    Ticket second = reserve(QUEUE_PROBES, !BOUNCES && facing != FACE_MISS);
    end_reserving();
    enqueue(first, Job(pixel, 0u, window_index));
    enqueue(second, Job(pixel, 1u, window_index));
}
