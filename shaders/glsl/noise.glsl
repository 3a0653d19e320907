// Noise. That on the voxel grid repeats every GRAIN_MASK + 1 voxels.

// From -1 to 1.
float cell_noise(ivec3 cell) {
    uvec3 parts = uvec3(cell) * uvec3(0x9e3779b1u, 0x85ebca77u, 0xc2b2ae3du);
    uint bits = parts.x + parts.y + parts.z;
    bits = (bits ^ bits >> 15) * 0x2c1b3c6du;
    bits = (bits ^ bits >> 13) * 0x297a2d39u;
    return float(int(bits)) / 2147483648.0;
}

// The noise at the corners of a square of a plane, in the order of its bits.
vec4 corner_noise(ivec2 low, ivec2 high, int plane) {
    return vec4(
        cell_noise(ivec3(low, plane)), cell_noise(ivec3(high.x, low.y, plane)),
        cell_noise(ivec3(low.x, high.y, plane)), cell_noise(ivec3(high, plane)));
}

// Smooth noise with features about 1 wide.
float smooth_noise(vec2 at) {
    ivec2 low = ivec2(floor(at));
    vec4 corners = corner_noise(low, low + 1, 0);
    vec2 eased = smoothstep(0.0, 1.0, fract(at));
    vec2 edges = mix(corners.xz, corners.yw, eased.x);
    return mix(edges.x, edges.y, eased.y);
}

// The slope of smooth noise over the ground plane, with features 2^level voxels wide.
vec2 noise_slope(ivec2 voxel, vec2 fraction, int level) {
    ivec2 low = (voxel & GRAIN_MASK) >> level;
    vec4 n = corner_noise(low, (low + 1) & (GRAIN_MASK >> level), level);
    vec2 at = (vec2(voxel & ((1 << level) - 1)) + fraction) / float(1 << level);
    vec2 eased = smoothstep(0.0, 1.0, at);
    return 6.0 * at * (1.0 - at) * mix(n.yz - n.x, n.w - n.zy, eased.yx);
}
