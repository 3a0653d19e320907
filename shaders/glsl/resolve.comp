#version 450
// Pools the probes of neighbouring pixels, and maps radiance to sRGB.

#include "layout.glsl"
#include "normal.glsl"
#include "view.glsl"

layout(binding = BINDING_LIGHTING) uniform LightingBlock { Lighting lighting; };
layout(binding = BINDING_RADIANCES, std430) readonly buffer RadianceBlock { Radiance radiances[]; };
layout(binding = BINDING_PROBES, std430) readonly buffer ProbeBlock { Probe probes[]; };
layout(binding = BINDING_COLORS, std430) writeonly buffer ColorBlock { uint colors[]; };

// Probes on parallel planes are pooled if those are within this many pixels.
const float PLANE_PIXELS = 4.0;
// On smooth ground, if their distances are within this many pixels, and their normals' cosine is
// above this.
const float DEPTH_PIXELS = 32.0;
const float LEAST_COSINE = 0.7;
// The weight of any other surface's probe. It only tells where a face is too small to pool alone.
const float STRANGER = 0.06;
// The most weight that the pixels beside one have in it.
const float MAX_SOFTNESS = 0.3;
// Radiance up to this is shown as it is.
const float SHOULDER = 0.8;

vec4 unpack_halves(uvec2 halves) {
    return vec4(unpackHalf2x16(halves.x), unpackHalf2x16(halves.y));
}

// Whether two probes on faces of one kind see much the same.
bool are_alike(Probe own, Probe other) {
    float apart = abs(other.plane - own.plane);
    if ((SMOOTH || FIGURES) && own.light_and_face >> 24 == FACE_SMOOTH) {
        float cosine = dot(unpack_normal(own.normal), unpack_normal(other.normal));
        return apart <= DEPTH_PIXELS * own.footprint && cosine > LEAST_COSINE;
    }
    return apart <= PLANE_PIXELS * own.footprint;
}

// The mean of the probes in a box of one period, which holds each direction once.
vec3 pooled_light(uvec2 pixel, Probe own) {
    uint own_face = own.light_and_face >> 24;
    vec4 sum = vec4(1e-6);
    uint tap = 0u;
    do {
        uvec2 neighbor = pixel + uvec2(tap % PROBE_PERIOD, tap / PROBE_PERIOD) - PROBE_PERIOD / 2u;
        if (is_in_batch(neighbor)) {
            Probe probe = probes[pixel_index(neighbor)];
            uint face = probe.light_and_face >> 24;
            bool alike = face == own_face && are_alike(own, probe);
            float weight = face == FACE_MISS ? 0.0 : alike ? 1.0 : STRANGER;
            sum += weight * vec4(unpackUnorm4x8(probe.light_and_face).rgb, 1.0);
        }
    } while (++tap < PROBE_PERIOD * PROBE_PERIOD && own_face != FACE_MISS);
    return sum.rgb / sum.a;
}

// The direct and the ambient radiance of a pixel. Where voxels shrink to a pixel or two, one
// sample makes moire of their lit and shaded faces, so there a tent filter stands in for more.
mat2x3 softened_radiance(uvec2 pixel, Probe own) {
    float beside = MAX_SOFTNESS * smoothstep(0.1, 0.6, own.footprint * lighting.base_unit);
    mat2x3 sum = mat2x3(0.0);
    float total = 0.0;
    int tap = 0;
    do {
        // The pixel itself comes first.
        ivec2 offset = (ivec2(tap, tap / 3) + 1) % 3 - 1;
        uvec2 neighbor = uvec2(ivec2(pixel) + offset);
        if (is_in_batch(neighbor)) {
            Radiance radiance = radiances[pixel_index(neighbor)];
            vec4 direct = unpack_halves(radiance.direct);
            vec2 tent = mix(vec2(beside), vec2(1.0), equal(offset, ivec2(0)));
            // A transparent sky must not fringe what is in front of it.
            float weight = tap == 0 ? 1.0 : tent.x * tent.y * direct.a;
            sum += weight * mat2x3(direct.rgb, unpack_halves(radiance.ambient).rgb);
            total += weight;
        }
    } while (++tap < 9 && beside > 0.0);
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
    return mix(vec3(shown), color * (shown / peak), 1.0 / (1.0 + 0.15 * (peak - shown)));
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
    uvec2 pixel = gl_GlobalInvocationID.xy;
    if (!is_in_batch(pixel)) {
        return;
    }
    uint index = pixel_index(pixel);
    Probe probe = probes[index];
    mat2x3 radiance = softened_radiance(pixel, probe);
    vec3 light = radiance[0] + radiance[1] * pooled_light(pixel, probe);
    vec3 color = encode_srgb(tone_map(light * lighting.exposure)) + dither(pixel);
    float alpha = unpack_halves(radiances[index].direct).a;
    colors[index] = alpha > 0.0 ? packUnorm4x8(vec4(color, alpha)) : 0u;
}
