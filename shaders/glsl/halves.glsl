// Colours in few bits.

#ifndef HALVES_GLSL
#define HALVES_GLSL

// A colour and one more number, as four half floats.
uvec2 pack_halves(vec3 color, float last) {
    const float LARGEST_HALF = 65504.0;
    vec4 all = min(vec4(color, last), LARGEST_HALF);
    return uvec2(packHalf2x16(all.xy), packHalf2x16(all.zw));
}

vec4 unpack_halves(uvec2 halves) {
    return vec4(unpackHalf2x16(halves.x), unpackHalf2x16(halves.y));
}

// Three mantissas of nine bits that share an exponent, which is 0 just if the colour is black.
uint pack_color(vec3 color) {
    color = clamp(color, 0.0, 16384.0);
    // The margin keeps rounding from carrying a mantissa over.
    float peak = max(max(color.r, color.g), color.b) * (513.0 / 512.0);
    int exponent = max((floatBitsToInt(peak) >> 23) - 111, 0);
    uvec3 mantissas = uvec3(color * intBitsToFloat((151 - exponent) << 23) + 0.5);
    return exponent == 0 ? 0u : mantissas.r | mantissas.g << 9 | mantissas.b << 18 | uint(exponent) << 27;
}

vec3 unpack_color(uint bits) {
    return vec3(uvec3(bits) >> uvec3(0u, 9u, 18u) & 0x1ffu) * uintBitsToFloat(((bits >> 27) + 103u) << 23);
}

#endif
