#version 450
// Adds the light that each probe's shadow rays have brought to what its path has found.

#include "layout.glsl"
#include "probes.glsl"
#include "probing.glsl"
#include "rays.glsl"
#include "retry.glsl"
#include "sky.glsl"

layout(binding = BINDING_PROBES, std430) writeonly buffer ProbeBlock { Probe probes[]; };

void main() {
    uvec2 pixel = probing_pixel(own_place());
    uint facing = is_traced(pixel) ? probe_of(pixel).facing : FACE_MISS;
    if (facing == FACE_MISS) {
        return;
    }
    vec3 light = unpack_halves(probe_of(pixel).light).rgb + light_carried(ray_index(pixel, SLOT_PATH_SUN))
        + light_carried(ray_index(pixel, SLOT_PATH_LAMPS)) + light_carried(ray_index(pixel, SLOT_OWN_LAMPS));
    // At low quality a probe speaks for faces that look any way.
    light /= LOW_QUALITY ? ambient_lean(normal_facing(facing)) : 1.0;
    probes[output_index(pixel)].light = pack_halves(light, 0.0);
}
