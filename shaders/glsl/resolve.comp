#version 450
// Pools the probes of neighbouring pixels, adds the result to the film, and maps that to sRGB.

#include "layout.glsl"
#include "feedback.glsl"
#include "halves.glsl"
#include "pooling.glsl"
#include "probes.glsl"
#include "surfaces.glsl"
#include "tone.glsl"

EARLIER(BINDING_RADIANCES, RadiancesBlock, radiances);
EARLIER(BINDING_FILM, EarlierFilmBlock, earlier_film);
layout(binding = BINDING_FILM, std430) writeonly buffer FilmBlock { vec4 film[]; };
layout(binding = BINDING_DEPTHS, std430) writeonly buffer DepthBlock { float depths[]; };
layout(binding = BINDING_COLORS, std430) writeonly buffer ColorBlock { uint colors[]; };

// The most weight that the pixels beside one have in it.
const float MAX_SOFTNESS = LOW_QUALITY ? 0.15 : 0.3;

// The mean of the probes in a box of one period, which holds each direction once.
vec3 pooled_light(uvec2 pixel, float width) {
    Probe own = probe_of(pixel);
    vec4 sum = vec4(0.0);
    float total = 1e-6;
    uint tap = 0u;
    do {
        uvec2 neighbor = pixel + uvec2(tap % PROBE_PERIOD, tap / PROBE_PERIOD) - PROBE_PERIOD / 2u;
        if (is_in_batch(neighbor)) {
            Probe probe = probe_of(neighbor);
            float weight = probe.facing == FACE_MISS ? 0.0 : are_alike(own, probe, width) ? 1.0 : STRANGER;
            sum += weight * unpack_halves(probe.light);
            total += weight;
        }
    } while (++tap < PROBE_PERIOD * PROBE_PERIOD && own.facing != FACE_MISS);
    return ambient_of(sum / total);
}

// The direct and the ambient radiance of a pixel. Where voxels shrink to a pixel or two, one
// sample makes moire of their lit and shaded faces, so there a tent filter stands in for more.
mat2x3 softened_radiance(uvec2 pixel, vec4 direct, vec4 ambient, float t) {
    float voxels = t < MAX_DISTANCE ? pixel_width_at(t) * lighting.base_unit : 0.0;
    float beside = batch.sample_index == 0u ? MAX_SOFTNESS * smoothstep(0.1, 0.6, voxels) : 0.0;
    mat2x3 sum = mat2x3(direct.rgb, ambient.rgb);
    float total = 1.0;
    int tap = 0;
    do {
        ivec2 offset = (tap < 2 ? ivec2(1, 0) : ivec2(0, 1)) * (tap % 2 * 2 - 1);
        uvec2 neighbor = uvec2(ivec2(pixel) + offset);
        if (is_in_batch(neighbor)) {
            Radiance radiance = read_Radiance(radiances, pixel_index(neighbor));
            vec4 other = unpack_halves(radiance.direct);
            // A transparent sky must not fringe what is in front of it.
            float weight = beside * other.a;
            sum += weight * mat2x3(other.rgb, unpack_halves(radiance.ambient).rgb);
            total += weight;
        }
    } while (++tap < 4 && beside > 0.0);
    return sum / total;
}

void main() {
    uvec2 pixel = own_place();
    // The host draws such a sample again, once it has sent what the rays have asked for.
    bool is_void = batch.is_exact != 0u && counters.requests != 0u;
    if (is_void || !is_in_batch(pixel) || pixel.y < batch.kept.x || pixel.y >= batch.kept.y) {
        return;
    }
    uint index = pixel_index(pixel);
    vec4 direct = unpack_halves(read_Radiance(radiances, index).direct);
    vec4 ambient = unpack_halves(read_Radiance(radiances, index).ambient);
    float t = surface_at(pixel).t;
    mat2x3 radiance = softened_radiance(pixel, direct, ambient, t);
    vec3 light = LOW_QUALITY ? radiance[0] : radiance[0] + radiance[1] * pooled_light(pixel, pixel_width_at(t));

    uint place = pixel_index(uvec2(pixel.x, pixel.y - batch.kept.x + batch.film_row));
    vec4 mean = vec4(exposed(light), 1.0) * direct.a;
    if (batch.sample_index == 0u) {
        depths[place] = t;
    } else {
        mean = mix(uintBitsToFloat(fetch(earlier_film, place)), mean, 1.0 / float(batch.sample_index + 1u));
    }
    film[place] = mean;
    colors[place] = packUnorm4x8(displayed(mean, pixel));
}
