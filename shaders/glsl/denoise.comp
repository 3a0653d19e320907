#version 450
// Gives each pixel of a moving frame its ambient light, from the probes around it and from the
// frames before, and leaves its whole colour in place of its direct radiance.
//
// Voxels need no guesses at what belongs together: two pixels are on one face just if their planes
// and their facings are equal, and on one instance just if their tags are.

#include "layout.glsl"
#include "halves.glsl"
#include "meter.glsl"
#include "past.glsl"
#include "pooling.glsl"
#include "probes.glsl"
#include "probing.glsl"
#include "tone.glsl"

EARLIER(BINDING_RADIANCES, EarlierRadiancesBlock, earlier_radiances);
layout(binding = BINDING_RADIANCES, std430) writeonly buffer RadianceBlock { Radiance radiances[]; };
EARLIER(BINDING_MOTIONS, MotionsBlock, motions);
EARLIER(BINDING_DEPTHS, DepthsBlock, depths);
EARLIER(BINDING_PAST_LIGHTS, PastLightsBlock, past_lights);
layout(binding = BINDING_NEXT_LIGHTS, std430) writeonly buffer NextLightBlock { LightHistory next_lights[]; };

// With this many frames of history, only the probes within NEAR_PIXELS count in full.
const float SETTLED_FRAMES = 8.0;
const float NEAR_PIXELS = 4.0;
// The weight that the others then keep.
const float FAR_WEIGHT = 0.05;
// Less of a history than this is none.
const float MIN_COVER = 0.01;

// Light, and the frames that went into it.
struct Estimate {
    vec3 light;
    float frames;
};

// The light that a pixel's surface had, from those of the four nearest pixels that showed it.
Estimate past_estimate(uvec2 pixel, Probe own, Motion motion, float t) {
    bool is_smooth = own.facing >= PROBE_SMOOTH;
    own.plane += is_smooth ? motion.past_distance - t : dot(past.anchor_shift, normal_facing(own.facing));
    vec2 place = ((vec2(pixel) + 0.5) / vec2(view.size) + motion.offset) * vec2(past.size) - 0.5;
    vec2 low = floor(place);
    Estimate sum = Estimate(vec3(0.0), 0.0);
    float cover = 0.0;
    int tap = 0;
    do {
        vec2 corner = vec2(tap % 2, tap / 2), shares = mix(1.0 - (place - low), place - low, corner);
        uvec2 at = uvec2(ivec2(low + corner));
        if (all(lessThan(at, past.size))) {
            LightHistory other = read_LightHistory(past_lights, at.y * past.size.x + at.x);
            bool is_same = other.details >> 16 == motion.trust >> 16
                && are_alike(own, Probe(uvec2(0u), other.plane, other.facing), pixel_width_at(t));
            // A pixel on an edge shows each side by turns, so even the far corners have a say.
            float weight = is_same ? max(shares.x * shares.y, MIN_COVER) : 0.0;
            if (is_same) {
                sum.light += weight * unpack_color(other.light);
                sum.frames += weight * float(other.details & 0xffffu) / 32.0;
                cover += weight;
            }
        }
    } while (++tap < 4);
    cover = max(cover, MIN_COVER);
    return Estimate(sum.light / cover, min(sum.frames / cover, light_limit_of(motion.trust)));
}

// The mean of the probes in a box of one period, which holds each direction once. It counts for
// less than a frame if few of them are on the pixel's own face.
Estimate present_estimate(uvec2 pixel, Probe own, float width, float frames) {
    uvec2 first = (pixel + 1u) / batch.probe_stride - PROBE_PERIOD / 2u;
    float least_weight = mix(1.0, FAR_WEIGHT, min(frames / SETTLED_FRAMES, 1.0));
    vec3 sum = vec3(0.0);
    float total = 1e-6;
    uint tap = 0u;
    do {
        uvec2 other = probing_pixel(first + uvec2(tap % PROBE_PERIOD, tap / PROBE_PERIOD));
        if (is_in_batch(other)) {
            Probe probe = probe_of(other);
            vec2 nearness = max(1.0 - abs(vec2(ivec2(other - pixel))) / NEAR_PIXELS, 0.0);
            float weight = max(2.0 * nearness.x * nearness.y, least_weight);
            weight *= probe.facing == FACE_MISS ? 0.0 : are_alike(own, probe, width) ? 1.0 : STRANGER;
            sum += weight * unpack_halves(probe.light).rgb;
            total += weight;
        }
    } while (++tap < PROBE_PERIOD * PROBE_PERIOD);
    // A speck that no probe is near has the light of the eye's own place.
    return total > 1e-5 ? Estimate(sum / total, min(total, 1.0)) : Estimate(lighting.openness * lighting.from_above, 1e-3);
}

void main() {
    uvec2 pixel = own_place();
    if (!is_in_batch(pixel)) {
        return;
    }
    uint index = pixel_index(pixel);
    Probe own = probe_of(pixel);
    Motion motion = read_Motion(motions, index);
    float t = uintBitsToFloat(fetch_word(depths, index));
    Estimate estimate = Estimate(vec3(0.0), 0.0);
    if (own.facing != FACE_MISS) {
        if (light_limit_of(motion.trust) > 0.0) {
            estimate = past_estimate(pixel, own, motion, t);
        }
        Estimate present = present_estimate(pixel, own, pixel_width_at(t), estimate.frames);
        estimate.frames += present.frames;
        estimate.light = mix(estimate.light, present.light, present.frames / estimate.frames);
    }
    uint details = uint(32.0 * estimate.frames + 0.5) | motion.trust & 0xffff0000u;
    next_lights[index] = LightHistory(pack_color(estimate.light), details, own.plane, own.facing);

    Radiance radiance = read_Radiance(earlier_radiances, index);
    vec4 direct = unpack_halves(radiance.direct);
    vec3 light = direct.rgb + unpack_halves(radiance.ambient).rgb * estimate.light, color = exposed(light);
    meter(pixel, light);
    // The next kernel reads nine neighbours, and finds all that it needs of each in one place.
    uvec2 rest = uvec2(floatBitsToUint(t), motion.trust);
    radiances[index] = Radiance(pack_halves(color * direct.a, direct.a), rest);
}
