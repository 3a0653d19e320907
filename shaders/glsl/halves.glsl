// A colour and one more number, as four half floats.

uvec2 pack_halves(vec3 color, float last) {
    const float LARGEST_HALF = 65504.0;
    vec4 all = min(vec4(color, last), LARGEST_HALF);
    return uvec2(packHalf2x16(all.xy), packHalf2x16(all.zw));
}

vec4 unpack_halves(uvec2 halves) {
    return vec4(unpackHalf2x16(halves.x), unpackHalf2x16(halves.y));
}
