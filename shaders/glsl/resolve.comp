#version 450
// Gives each pixel its ambient light from the pools around it, adds the result to the film, and maps that to sRGB.

#include "layout.glsl"
#include "depth.glsl"
#include "halves.glsl"
#include "meter.glsl"
#include "pooling.glsl"
#include "surfaces.glsl"
#include "tone.glsl"

EARLIER(BINDING_RADIANCES, RadiancesBlock, radiances);
EARLIER(BINDING_POOLS, PoolsBlock, pools);
EARLIER(BINDING_FILM, EarlierFilmBlock, earlier_film);
layout(binding = BINDING_FILM, std430) writeonly buffer FilmBlock { vec4 film[]; };
layout(binding = BINDING_DEPTHS, std430) writeonly buffer DepthBlock { float depths[]; };
layout(binding = BINDING_COLORS, std430) writeonly buffer ColorBlock { uint colors[]; };

// The most weight that the pixels beside one have in it.
const float MAX_SOFTNESS = LOW_QUALITY ? 0.15 : 0.3;

// Between these errors of a pool, as parts of its light, a pixel turns to the pools around it.
const vec2 NOISY = vec2(0.1, 0.3);
// Those may lie on planes that are this many times as far apart as within a pool.
const float WIDE_PLANES = 2.0;

Probe pool_at(uvec2 cell) {
    return read_Probe(pools, pool_index(cell));
}

// The relative error of one pool, among some whose mean light and mean square are given. It counts for
// less with each sample, so that a picture of many is not blurred.
float noise_of(vec4 moments) {
    float mean = luminance(moments.rgb), variance = max(moments.a - mean * mean, 0.0);
    float probes = float(PROBE_PERIOD * PROBE_PERIOD) * (1.0 + 0.125 * float(batch.sample_index));
    return sqrt(variance / probes) / max(mean, 1e-8);
}

// The denoiser: a pixel's own pool, or where few rays find light, one step of an a-trous filter over the pools on
// its face. That is wider than it is high, since each row beyond a band has to be traced twice.
vec3 denoised_light(uvec2 pixel, float width) {
    Probe own = pool_at(pixel);
    vec4 sum = vec4(0.0);
    float total = 1e-6;
    int tap = 0, taps = own.facing == FACE_MISS ? 0 : 9;
    do {
        // The columns go 0, -1, 1, -2, 2 and so on.
        int column = (tap / 3 + 1) / 2 * (tap / 3 % 2 == 0 ? 1 : -1);
        uvec2 neighbor = uvec2(ivec2(pixel) + int(PROBE_PERIOD) * ivec2(column, tap % 3 - 1));
        if (tap < taps && is_in_batch(neighbor)) {
            Probe pool = pool_at(neighbor);
            vec4 light = unpack_halves(pool.light);
            float weight = are_alike(own, pool, WIDE_PLANES * width) ? 1.0 - 0.2 * abs(float(column)) : 0.0;
            sum += weight * vec4(light.rgb, light.a * light.a);
            total += weight;
        }
        taps = tap == 8 && taps == 9 && (sum.a == 0.0 || noise_of(sum / total) > NOISY.y) ? 21 : taps;
    } while (++tap < taps);
    return mix(unpack_halves(own.light).rgb, sum.rgb / total, smoothstep(NOISY.x, NOISY.y, noise_of(sum / total)));
}

// At low quality: between the pools of the four nearest cells, by how like their distances are to `t`.
vec3 interpolated_light(uvec2 pixel, float t) {
    vec2 place = (vec2(pixel) + 0.5) / float(batch.probe_stride) - 0.5, low = floor(place);
    // A speck that no probe is near has the light of the eye's own place.
    float total = 1e-12;
    vec3 sum = total * lighting.openness * lighting.from_above;
    int tap = 0;
    do {
        vec2 corner = vec2(tap % 2, tap / 2), shares = mix(1.0 - (place - low), place - low, corner);
        uvec2 cell = uvec2(ivec2(low + corner));
        if (is_in_batch(cell * batch.probe_stride)) {
            Probe pool = pool_at(cell);
            float weight = pool.facing == FACE_MISS ? 0.0 : shares.x * shares.y * nearness_in_depth(t, pool.plane);
            sum += weight * unpack_halves(pool.light).rgb;
            total += weight;
        }
    } while (++tap < 4);
    return sum / total;
}

// The direct and the ambient radiance of a pixel. Where voxels shrink to a pixel or two, one
// sample makes moire of their lit and shaded faces, so there a tent filter stands in for more. The same filter
// interpolates between quads that were shaded as one.
mat2x3 softened_radiance(uvec2 pixel, vec4 direct, vec4 ambient, float t) {
    float voxels = t < MAX_DISTANCE ? pixel_width_at(t) * lighting.base_unit : 0.0;
    float beside = batch.sample_index == 0u ? MAX_SOFTNESS * smoothstep(0.1, 0.6, voxels) : 0.0;
    bool is_shared = LOW_QUALITY && ambient.a < 0.0;
    mat2x3 sum = mat2x3(direct.rgb, ambient.rgb);
    float total = 1.0;
    int tap = 0;
    do {
        ivec2 offset = (tap < 2 ? ivec2(1, 0) : ivec2(0, 1)) * (tap % 2 * 2 - 1);
        uvec2 neighbor = uvec2(ivec2(pixel) + offset);
        if (is_in_batch(neighbor)) {
            Radiance radiance = read_Radiance(radiances, pixel_index(neighbor));
            vec4 other = unpack_halves(radiance.direct);
            vec4 other_ambient = unpack_halves(radiance.ambient);
            // A transparent sky must not fringe what is in front of it.
            float weight = is_shared && other_ambient.a < 0.0 ? 1.0 : beside * other.a;
            sum += weight * mat2x3(other.rgb, other_ambient.rgb);
            total += weight;
        }
    } while (++tap < 4 && (beside > 0.0 || is_shared));
    return sum / total;
}

void main() {
    uvec2 pixel = own_place();
    if (is_void() || !is_in_batch(pixel) || pixel.y < batch.kept.x || pixel.y >= batch.kept.y) {
        return;
    }
    uint index = pixel_index(pixel);
    vec4 direct = unpack_halves(read_Radiance(radiances, index).direct);
    vec4 ambient = unpack_halves(read_Radiance(radiances, index).ambient);
    float t = surface_at(pixel).t;
    mat2x3 radiance = softened_radiance(pixel, direct, ambient, t);
    vec3 around = LOW_QUALITY ? interpolated_light(pixel, min(t, 1e9)) : denoised_light(pixel, pixel_width_at(t));
    vec3 light = radiance[0] + radiance[1] * around;
    meter(pixel, light);

    uint place = pixel_index(uvec2(pixel.x, pixel.y - batch.kept.x + batch.film_row));
    vec4 mean = vec4(exposed(light), 1.0) * direct.a;
    if (batch.sample_index == 0u) {
        depths[place] = depth_of(pixel, t);
    } else {
        mean = mix(uintBitsToFloat(fetch(earlier_film, place)), mean, 1.0 / float(batch.sample_index + 1u));
    }
    film[place] = mean;
    colors[place] = packUnorm4x8(displayed(mean, pixel));
}
