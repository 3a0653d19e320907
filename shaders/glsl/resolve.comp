#version 450
// Pools the probes of neighbouring pixels, adds the result to the film, and maps that to sRGB.

#include "layout.glsl"
#include "halves.glsl"
#include "normal.glsl"
#include "view.glsl"

layout(binding = BINDING_LIGHTING) uniform LightingBlock { Lighting lighting; };
layout(binding = BINDING_DISTANCES, std430) readonly buffer DistanceBlock { float distances[]; };
layout(binding = BINDING_RADIANCES, std430) readonly buffer RadianceBlock { Radiance radiances[]; };
layout(binding = BINDING_PROBES, std430) readonly buffer ProbeBlock { Probe probes[]; };
layout(binding = BINDING_FILM, std430) buffer FilmBlock { vec4 film[]; };
layout(binding = BINDING_DEPTHS, std430) writeonly buffer DepthBlock { float depths[]; };
layout(binding = BINDING_COLORS, std430) writeonly buffer ColorBlock { uint colors[]; };

// Probes on parallel planes are pooled if those are within this many pixels.
const float PLANE_PIXELS = 4.0;
// On smooth ground, if their distances are within this many pixels, and their normals' cosine is
// above this.
const float DEPTH_PIXELS = 32.0;
const float MIN_COSINE = 0.7;
// The weight of any other surface's probe. It only tells where a face is too small to pool alone.
const float STRANGER = 0.06;
// Probes guess that what they hit is lit. Where fewer than this part of them find any light, the
// guess is wrong, and it fades to the second part.
const float SHELTERED = 0.2;
const float ENCLOSED = 0.06;
// The most weight that the pixels beside one have in it.
const float MAX_SOFTNESS = LOW_QUALITY ? 0.15 : 0.3;
// Radiance up to this is shown as it is.
const float SHOULDER = 0.8;
// A sample counts as no brighter than this, or a glint would whiten every pixel that it touches.
const float BRIGHTEST = 16.0;

// Whether two probes see much the same, where a pixel has a width.
bool are_alike(Probe own, Probe other, float width) {
    float apart = abs(other.plane - own.plane);
    if ((SMOOTH || FIGURES || BLOCKS) && (own.facing & other.facing) >= PROBE_SMOOTH) {
        float cosine = dot(unpack_normal(own.facing), unpack_normal(other.facing));
        return apart <= DEPTH_PIXELS * width && cosine > MIN_COSINE;
    }
    return own.facing == other.facing && apart <= PLANE_PIXELS * width;
}

// The mean of the probes in a box of one period, which holds each direction once.
vec3 pooled_light(uvec2 pixel, float width) {
    Probe own = probes[pixel_index(pixel)];
    vec4 sum = vec4(0.0);
    float total = 1e-6;
    uint tap = 0u;
    do {
        uvec2 neighbor = pixel + uvec2(tap % PROBE_PERIOD, tap / PROBE_PERIOD) - PROBE_PERIOD / 2u;
        if (is_in_batch(neighbor)) {
            Probe probe = probes[pixel_index(neighbor)];
            float weight = probe.facing == FACE_MISS ? 0.0 : are_alike(own, probe, width) ? 1.0 : STRANGER;
            sum += weight * unpack_halves(probe.light);
            total += weight;
        }
    } while (++tap < PROBE_PERIOD * PROBE_PERIOD && own.facing != FACE_MISS);
    sum /= total;
    return sum.rgb * mix(ENCLOSED, 1.0, min(sum.a / SHELTERED, 1.0));
}

// The direct and the ambient radiance of a pixel. Where voxels shrink to a pixel or two, one
// sample makes moire of their lit and shaded faces, so there a tent filter stands in for more.
mat2x3 softened_radiance(uvec2 pixel, vec4 direct, vec4 ambient) {
    float beside = batch.sample_index == 0u ? MAX_SOFTNESS * smoothstep(0.1, 0.6, ambient.a) : 0.0;
    mat2x3 sum = mat2x3(direct.rgb, ambient.rgb);
    float total = 1.0;
    int tap = 0;
    do {
        ivec2 offset = (tap < 2 ? ivec2(1, 0) : ivec2(0, 1)) * (tap % 2 * 2 - 1);
        uvec2 neighbor = uvec2(ivec2(pixel) + offset);
        if (is_in_batch(neighbor)) {
            Radiance radiance = radiances[pixel_index(neighbor)];
            vec4 other = unpack_halves(radiance.direct);
            // A transparent sky must not fringe what is in front of it.
            float weight = beside * other.a;
            sum += weight * mat2x3(other.rgb, unpack_halves(radiance.ambient).rgb);
            total += weight;
        }
    } while (++tap < 4 && beside > 0.0);
    return sum / total;
}

// Bends the brightest channel towards 1, keeping the hue, and whitens what is far brighter.
vec3 tone_map(vec3 color) {
    float peak = max(max(color.r, color.g), color.b);
    if (peak <= SHOULDER) {
        return color;
    }
    float room = 1.0 - SHOULDER;
    float shown = 1.0 - room * room / (peak - SHOULDER + room);
    return mix(vec3(shown), color * (shown / peak), 1.0 / (1.0 + 0.04 * (peak - shown) * (peak - shown + 2.0)));
}

vec3 encode_srgb(vec3 linear) {
    vec3 curve = 1.055 * pow(max(linear, 1e-6), vec3(1.0 / 2.4)) - 0.055;
    return mix(curve, 12.92 * linear, lessThan(linear, vec3(0.0031308)));
}

// Up to half a step either way, which hides the bands in the sky's gradient.
float dither(uvec2 pixel) {
    const vec2 PLASTIC = vec2(0.75487767, 0.56984029);
    return (fract(dot(vec2(pixel.x, pixel.y + batch.first), PLASTIC)) - 0.5) * 0.98 / 255.0;
}

void main() {
    uvec2 pixel = own_place();
    if (!is_in_batch(pixel) || pixel.y < batch.kept.x || pixel.y >= batch.kept.y) {
        return;
    }
    uint index = pixel_index(pixel);
    vec4 direct = unpack_halves(radiances[index].direct);
    vec4 ambient = unpack_halves(radiances[index].ambient);
    float t = distances[index];
    mat2x3 radiance = softened_radiance(pixel, direct, ambient);
    vec3 light = LOW_QUALITY ? radiance[0] : radiance[0] + radiance[1] * pooled_light(pixel, pixel_width_at(t));
    light *= lighting.exposure;
    light *= BRIGHTEST / max(max(light.r, light.g), max(light.b, BRIGHTEST));

    uint place = pixel_index(uvec2(pixel.x, pixel.y - batch.kept.x + batch.film_row));
    vec4 mean = vec4(light, 1.0) * direct.a;
    if (batch.sample_index == 0u) {
        depths[place] = t;
    } else {
        mean = mix(film[place], mean, 1.0 / float(batch.sample_index + 1u));
    }
    film[place] = mean;
    vec3 color = encode_srgb(tone_map(mean.rgb / max(mean.a, 1e-6))) + dither(pixel);
    colors[place] = mean.a > 0.0 ? packUnorm4x8(vec4(color, mean.a)) : 0u;
}
