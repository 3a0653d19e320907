#version 450
// Temporal antialiasing and upscaling: adds a moving frame's jittered samples to the history of each
// pixel that they fall in, and maps that to sRGB.
//
// The history is resampled with a quintic, and clamped to the colours around the pixel (Karis, "High
// Quality Temporal Supersampling", 2014).

#include "layout.glsl"
#include "geometry.glsl"
#include "halves.glsl"
#include "past.glsl"
#include "tone.glsl"

layout(binding = BINDING_FRAME) uniform FrameBlock { Frame frames[1]; };
#define frame frames[ONLY_ELEMENT]
EARLIER(BINDING_RADIANCES, RadiancesBlock, radiances);
EARLIER(BINDING_MOTIONS, MotionsBlock, motions);
EARLIER(BINDING_PAST_COLORS, PastColorsBlock, past_colors);
layout(binding = BINDING_NEXT_COLORS, std430) writeonly buffer NextColorBlock { ColorHistory next_colors[]; };
layout(binding = BINDING_COLORS, std430) writeonly buffer ColorBlock { uint colors[]; };

// How steeply a sample's weight falls at the edge of a pixel.
const float EDGE_STEEPNESS = 3.0;
// The weight of the samples' interpolation, which stands in where none has fallen yet. With no history
// it takes over, since a lone sample would shake with the jitter.
const float FILL_WEIGHT = 0.02;
// The samples that a history keeps while it is resampled. Each resampling blurs it a little.
const float MOVING_SAMPLES = 8.0;
// How strongly bright colours are compressed while the history is resampled.
const float SQUEEZE = 2.0;
// A sample is across an outline from another if it is nearer than this part of that one's distance.
const float OUTLINE_DEPTH = 0.88;

// What the 3 x 3 samples around a pixel say.
struct Neighborhood {
    // Those in the pixel, each times its weight, and the sum of the weights.
    vec4 sum;
    float weight;
    // Their bilinear interpolation.
    vec4 interpolated;
    vec4 low;
    vec4 high;
    // The sample that is nearest to the eye, whose motion carries an outline along.
    uint nearest;
    float t;
    float limit;
};

// `place` is the pixel's centre among the traced ones, of which it has `ratio` to one.
Neighborhood neighborhood_of(vec2 place, vec2 ratio) {
    ivec2 middle = ivec2(floor(place - batch.jitter));
    Neighborhood found = Neighborhood(vec4(0.0), 0.0, vec4(0.0), vec4(1e9), vec4(-1e9), 0u, 2.0 * MAX_DISTANCE, 255.0);
    float least_rank = 2.0 * MAX_DISTANCE;
    int tap = 0;
    do {
        ivec2 at = middle + ivec2(tap % 3, tap / 3) - 1;
        uint index = pixel_index(uvec2(clamp(at, ivec2(0), ivec2(view.size) - 1)));
        Radiance radiance = read_Radiance(radiances, index);
        vec4 color = unpack_halves(radiance.direct);
        vec2 apart = abs(vec2(at) + 0.5 + batch.jitter - place);
        vec2 inside = clamp(0.5 + EDGE_STEEPNESS * (0.5 - apart * ratio), 0.0, 1.0), near = max(1.0 - apart, 0.0);
        float weight = inside.x * inside.y;
        found.interpolated += near.x * near.y * color;
        found.sum += weight * color;
        found.weight += weight;
        found.low = min(found.low, color);
        found.high = max(found.high, color);
        float t = uintBitsToFloat(radiance.ambient.x);
        // On a slope the middle sample's own motion is the truest, so another must be well in front.
        float rank = tap == 4 ? OUTLINE_DEPTH * t : t;
        found.nearest = rank < least_rank ? index : found.nearest;
        least_rank = min(least_rank, rank);
        found.t = min(found.t, t);
        found.limit = min(found.limit, color_limit_of(radiance.ambient.y));
    } while (++tap < 9);
    return found;
}

// The weights of six pixels in a row for a place between the middle two: Lagrange's, of degree five.
// Over many frames a cubic blurs, and a sharpened cubic shifts edges.
mat2x3 weights_at(float part) {
    vec3 before = part + vec3(2.0, 1.0, 0.0), after = part - vec3(1.0, 2.0, 3.0);
    vec3 others_before = before.yxx * before.zzy * (after.x * after.y * after.z);
    vec3 others_after = after.yxx * after.zzy * (before.x * before.y * before.z);
    return mat2x3(others_before / vec3(-120.0, 24.0, -12.0), others_after / vec3(12.0, -24.0, 120.0));
}

ColorHistory history_at(ivec2 at) {
    uvec2 inside = uvec2(clamp(at, ivec2(0), ivec2(past.colors_size) - 1));
    return read_ColorHistory(past_colors, inside.y * past.colors_size.x + inside.x);
}

// In linear light, a lamp would bleed into the pixels beside it a little more with each frame.
vec4 past_color(ivec2 at) {
    vec4 color = unpack_halves(history_at(at).color);
    return vec4(color.rgb / (1.0 + SQUEEZE * greatest(color.rgb)), color.a);
}

vec4 resampled(vec2 place) {
    ivec2 low = ivec2(floor(place));
    mat2x3 across = weights_at(fract(place.x)), down = weights_at(fract(place.y));
    vec4 sum = vec4(0.0);
    int row = -2;
    do {
        ivec2 at = low + ivec2(0, row);
        mat3x4 left = mat3x4(past_color(at - ivec2(2, 0)), past_color(at - ivec2(1, 0)), past_color(at));
        mat3x4 right = mat3x4(past_color(at + ivec2(1, 0)), past_color(at + ivec2(2, 0)), past_color(at + ivec2(3, 0)));
        sum += down[0].x * (left * across[0] + right * across[1]);
        down = mat2x3(down[0].yz, down[1].x, down[1].yz, 0.0);
    } while (++row < 4);
    return vec4(sum.rgb / max(1.0 - SQUEEZE * greatest(sum.rgb), 1.0 / (1.0 + SQUEEZE * BRIGHTEST)), sum.a);
}

// The pixels by which a thing at `former` distance has moved across one that is now seen behind it.
float uncovered_pixels(float former, float distance) {
    float nearer = max(1.0 / max(former, 1e-6) - 1.0 / max(distance, 1e-6), 0.0);
    return view.pixel_angle > 0.0 ? min(length(past.eye_shift) * nearer / view.pixel_angle, 1e3) : 0.0;
}

void main() {
    uvec2 pixel = own_place();
    if (any(greaterThanEqual(pixel, frame.colors_size))) {
        return;
    }
    vec2 place = (vec2(pixel) + 0.5) / vec2(frame.colors_size);
    Neighborhood present = neighborhood_of(place * vec2(view.size), vec2(frame.colors_size) / vec2(view.size));
    Motion motion = read_Motion(motions, present.nearest);
    place += motion.offset;

    vec4 history = vec4(0.0);
    float weight = 0.0;
    if (present.limit > 0.0 && place == clamp(place, 0.0, 1.0)) {
        place = place * vec2(past.colors_size) - 0.5;
        ColorHistory nearest = history_at(ivec2(round(place)));
        vec2 aside = abs(place - round(place));
        float limit = mix(present.limit, min(present.limit, MOVING_SAMPLES), min(8.0 * max(aside.x, aside.y), 1.0));
        float uncovered = uncovered_pixels(nearest.distance, motion.past_distance);
        weight = min(nearest.weight, limit / (1.0 + 4.0 * uncovered * uncovered));
        history = clamp(resampled(place) * vec4(vec3(past.exposure_gain), 1.0), present.low, present.high);
    }
    float fill = FILL_WEIGHT + max(1.0 - weight, 0.0);
    vec4 mean = (weight * history + present.sum + fill * present.interpolated) / (weight + present.weight + fill);
    mean.a = min(mean.a, 1.0);

    uint index = pixel.y * frame.colors_size.x + pixel.x;
    next_colors[index] = color_history(mean, present.t, weight + present.weight + FILL_WEIGHT);
    // Colours of the frame's own size go straight to it, and are not scaled.
    vec4 color = displayed(mean, pixel);
    colors[index] = packUnorm4x8(frame.is_bgra != 0u && frame.colors_size == frame.size ? color.bgra : color);
}
