#version 450
// Lays the blurred glares over the colours of the batch's rows.
//
// That is done after tone mapping, since a still that is drawn in bands has nothing else left of them.

#define READS_PICTURE
#include "layout.glsl"
#include "glare.glsl"
#include "tone.glsl"

EARLIER(BINDING_GLARES, GlaresBlock, glares);
EARLIER(BINDING_COLORS, EarlierColorsBlock, earlier_colors);
layout(binding = BINDING_COLORS, std430) writeonly buffer ColorBlock { uint colors[]; };

// The parts of the bright light that go into the narrow glow and the wide one.
const vec2 SHARES = vec2(0.16, 0.14);

vec3 glow_at(uvec2 pixel) {
    vec2 place = (vec2(pixel) + 0.5) / float(batch.glare_side) - 0.5, low = floor(place);
    vec3 glow = vec3(0.0);
    int tap = 0;
    do {
        vec2 corner = vec2(tap % 2, tap / 2), shares = mix(1.0 - (place - low), place - low, corner);
        uvec2 cell = uvec2(clamp(ivec2(low + corner), ivec2(0), ivec2(glare_cells()) - 1));
        Glare glare = unpack_glare(fetch(glares, glare_index(cell)));
        glow += shares.x * shares.y * (SHARES.x * glare.narrow + SHARES.y * glare.wide);
    } while (++tap < 4);
    return lighting.bloom * glow;
}

void main() {
    uvec2 place = own_place(), pixel = place + uvec2(0u, batch.first);
    if (place.x >= batch.extent.x || place.y >= batch.count) {
        return;
    }
    uint index = source_index(pixel);
    uint bytes = batch.source == SOURCE_COLORS ? fetch_word(earlier_colors, index) : packUnorm4x8(displayed(exposed_light(index), place));
    vec4 color = unpackUnorm4x8(bytes);
    if (color.a > 0.0) {
        color.rgb = encode_srgb(1.0 - (1.0 - decode_srgb(color.rgb)) * exp(-glow_at(pixel)));
    }
    colors[index] = packUnorm4x8(batch.is_bgra != 0u ? color.bgra : color);
}
