// The frame that the history is of.

#include "halves.glsl"
#include "view.glsl"

layout(binding = BINDING_PAST) uniform PastBlock { Past pasts[1]; };
#define past pasts[ONLY_ELEMENT]

// The most frames that a pixel's colour and its light may keep of their history, and its tag.
uint pack_trust(float color, float light, uint tag) {
    return uint(color) | uint(light) << 8 | tag << 16;
}

float color_limit_of(uint trust) {
    return float(trust & 0xffu);
}

float light_limit_of(uint trust) {
    return float(trust >> 8 & 0xffu);
}

ColorHistory color_history(vec4 mean, float t, float samples) {
    return ColorHistory(pack_halves(mean.rgb, mean.a), t, samples);
}
