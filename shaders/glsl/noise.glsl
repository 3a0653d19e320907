// Patterns on the voxel grid. They repeat every GRAIN_MASK + 1 voxels.

// From -1 to 1.
float cell_noise(ivec3 cell) {
    uvec3 parts = uvec3(cell) * uvec3(0x9e3779b1u, 0x85ebca77u, 0xc2b2ae3du);
    uint bits = parts.x + parts.y + parts.z;
    bits = (bits ^ bits >> 15) * 0x2c1b3c6du;
    bits = (bits ^ bits >> 13) * 0x297a2d39u;
    return float(int(bits)) / 2147483648.0;
}

// The slope of smooth noise over the ground plane, with features 2^level voxels wide.
vec2 noise_slope(ivec2 voxel, vec2 fraction, int level) {
    ivec2 low = (voxel & GRAIN_MASK) >> level;
    ivec2 high = (low + 1) & (GRAIN_MASK >> level);
    float a = cell_noise(ivec3(low, level)), b = cell_noise(ivec3(high.x, low.y, level));
    float c = cell_noise(ivec3(low.x, high.y, level)), d = cell_noise(ivec3(high, level));
    vec2 at = (vec2(voxel & ((1 << level) - 1)) + fraction) / float(1 << level);
    vec2 eased = smoothstep(0.0, 1.0, at);
    return 6.0 * at * (1.0 - at) * vec2(mix(b - a, d - c, eased.y), mix(c - a, d - b, eased.x));
}
