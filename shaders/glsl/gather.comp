#version 450
// Adds up the light that each probe's rays have found. Its fourth component is the part of the rays
// that have found a source of light.

#include "layout.glsl"
#include "hits.glsl"
#include "material.glsl"
#include "probes.glsl"
#include "probing.glsl"
#include "sky.glsl"
#include "surface_point.glsl"

layout(binding = BINDING_PROBES, std430) writeonly buffer ProbeBlock { Probe probes[]; };

// Where no ray is sent to find out, a surface gets these parts of the ambient and the direct light.
const float GUESSED_AMBIENT = 0.55;
const float GUESSED_KEY = 0.45;
// Stands for all the bounces that are not followed, as a part of the ambient light.
const float UNFOLLOWED = 0.1;
// No probe brings back more than this, or one that finds a small lamp would make a blotch.
const float BRIGHTEST_PROBE = 12.0;

// The light along one ray, with a guess at how what it hits is lit. `open` is that of a miss.
vec4 guess_light(uvec2 pixel, uint slot, vec4 open) {
    uint index = ray_index(pixel, slot);
    Surface hit = hit_at(index);
    if (!is_found(face_of(hit))) {
        return open;
    }
    Material material = material_of(hit.details);
    vec3 normal = vec3(normal_of(face_seen(face_of(hit), segment_at(index).ray.direction)));
    if (figure_of(hit) != NO_FIGURE) {
        normal = turned_out(figure_at(window_at(0u), figure_of(hit)), normal);
    }
    vec3 lit_by = GUESSED_AMBIENT * open.rgb + GUESSED_KEY * key_light_on(normal);
    vec3 sent = material.albedo * lit_by + UNFOLLOWED * open.rgb + emitted(material);
    float reach = segment_at(index).far;
    return mix(vec4(sent, material.emission > 0.0), open, smoothstep(0.3 * reach, reach, hit.t));
}

vec4 path_light(uvec2 pixel, vec3 found) {
    vec3 sunlit = unpack_color(ray_at(ray_index(pixel, SLOT_PATH + 1u)).payload)
        + unpack_color(ray_at(ray_index(pixel, SLOT_PATH + 2u)).payload);
    // The eye adapts to a cave, so it is not left quite black.
    return vec4(found + sunlit + 0.2 * UNFOLLOWED * lighting.from_above, 1.0);
}

void main() {
    uvec2 pixel = probing_pixel(own_place());
    uint facing = is_in_batch(pixel) ? probe_of(pixel).facing : FACE_MISS;
    if (facing == FACE_MISS) {
        return;
    }
    vec4 light;
    if (BOUNCES) {
        light = path_light(pixel, unpack_halves(probe_of(pixel).light).rgb);
    } else {
        vec4 open = vec4(ambient_light(normal_facing(facing)), 1.0);
        light = 0.5 * (guess_light(pixel, 0u, open) + guess_light(pixel, 1u, open));
    }
    float dimming = min(BRIGHTEST_PROBE / max(greatest(light.rgb), 1.0), 1.0);
    probes[output_index(pixel)].light = pack_halves(light.rgb * dimming, light.a);
    report_work();
}
