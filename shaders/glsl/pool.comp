#version 450
// The mean of the probes around each cell, with equal weights for all their strata.

#include "layout.glsl"
#include "feedback.glsl"
#include "halves.glsl"
#include "pooling.glsl"
#include "probes.glsl"
#include "probing.glsl"
#include "surfaces.glsl"

layout(binding = BINDING_POOLS, std430) writeonly buffer PoolBlock { Probe pools[]; };

// A box of one period, or at low quality a tent that is two such boxes convolved.
const uint SIDE = LOW_QUALITY ? 2u * PROBE_PERIOD - 1u : PROBE_PERIOD;

void main() {
    uvec2 cell = own_place(), pixel = probing_pixel(cell);
    if (is_void() || !is_in_batch(cell * batch.probe_stride)) {
        return;
    }
    Probe own = is_in_batch(pixel) ? probe_of(pixel) : Probe(uvec2(0u), 0.0, FACE_MISS);
    float width = LOW_QUALITY ? 0.0 : pixel_width_at(surface_at(pixel).t);
    vec4 sum = vec4(0.0);
    float total = 1e-6;
    uint tap = 0u;
    do {
        ivec2 offset = ivec2(tap % SIDE, tap / SIDE) - int(SIDE / 2u);
        uvec2 neighbor = probing_pixel(uvec2(ivec2(cell) + offset));
        if (is_in_batch(neighbor)) {
            Probe probe = probe_of(neighbor);
            vec2 tent = float(PROBE_PERIOD) - abs(vec2(offset));
            float weight = probe.facing == FACE_MISS ? 0.0
                : LOW_QUALITY ? tent.x * tent.y * nearness_in_depth(own.plane, probe.plane)
                : are_alike(own, probe, width) ? 1.0 : STRANGER;
            vec3 light = unpack_halves(probe.light).rgb;
            sum += weight * vec4(light, luminance(light) * luminance(light));
            total += weight;
        }
    } while (++tap < SIDE * SIDE && own.facing != FACE_MISS);
    pools[pool_index(cell)] = Probe(pack_halves(sum.rgb / total, sqrt(sum.a / total)), own.plane, own.facing);
}
