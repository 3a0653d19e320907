// Noise. That on the voxel grid repeats every GRAIN_MASK + 1 voxels.

#ifndef NOISE_GLSL
#define NOISE_GLSL

#include "view.glsl"

const float TAU = 6.28318531;

// What random numbers are drawn for, so that no two uses get the same.
const int FOR_SHADOWS = 1;
const int FOR_METAL = 2;

uint cell_hash(ivec3 cell) {
    uvec3 parts = uvec3(cell) * uvec3(0x9e3779b1u, 0x85ebca77u, 0xc2b2ae3du);
    uint bits = parts.x + parts.y + parts.z;
    bits = (bits ^ bits >> 15) * 0x2c1b3c6du;
    return (bits ^ bits >> 13) * 0x297a2d39u;
}

// From -1 to 1.
float cell_noise(ivec3 cell) {
    return float(int(cell_hash(cell))) / 2147483648.0;
}

// Two numbers from 0 up to 1, of which a pixel's samples cover the square evenly: they step by the
// fractions of two square roots from a random start, and other uses step by other ones.
vec2 random_pair(uvec2 pixel, int use) {
    const uvec2 STEPS[2] = uvec2[](uvec2(0x6a09e667u, 0xbb67ae85u), uvec2(0x5be0cd19u, 0xcbbb9d5du));
    uint start = cell_hash(ivec3(pixel.x, pixel.y + batch.first, use));
    uvec2 fractions = uvec2(start, start << 16) + batch.sample_index * STEPS[use - 1];
    return vec2(fractions >> 8) / 16777216.0;
}

// The point of the unit disc that has a part of its area nearer to the middle.
vec2 on_disc(float area, float angle) {
    return sqrt(area) * vec2(cos(angle), sin(angle));
}

// The noise at the corners of a square of a plane, in the order of its bits.
vec4 corner_noise(ivec2 low, ivec2 high, int plane) {
    return vec4(
        cell_noise(ivec3(low, plane)), cell_noise(ivec3(high.x, low.y, plane)),
        cell_noise(ivec3(low.x, high.y, plane)), cell_noise(ivec3(high, plane)));
}

// The slope and the value of a smooth blend of a square's corners, at a place in it.
vec3 blend(vec4 corners, vec2 at) {
    vec2 eased = smoothstep(0.0, 1.0, at), edges = mix(corners.xz, corners.yw, eased.x);
    vec2 slope = 6.0 * at * (1.0 - at) * mix(corners.yz - corners.x, corners.w - corners.zy, eased.yx);
    return vec3(slope, mix(edges.x, edges.y, eased.y));
}

// The slope and the value of smooth noise with features about 1 wide, which repeats as the clouds do.
vec3 cloud_noise(vec2 at) {
    ivec2 low = ivec2(floor(at));
    return blend(corner_noise(low & CLOUD_PERIOD - 1, low + 1 & CLOUD_PERIOD - 1, 0), fract(at));
}

// The same over a plane of the grid, with features 2^level voxels wide.
vec3 grid_noise(ivec2 voxel, vec2 offset, int level) {
    voxel += ivec2(floor(offset));
    ivec2 low = (voxel & GRAIN_MASK) >> level;
    vec4 corners = corner_noise(low, (low + 1) & (GRAIN_MASK >> level), level);
    return blend(corners, (vec2(voxel & ((1 << level) - 1)) + fract(offset)) / float(1 << level));
}

// The slope and the value of noise in space, which repeats after a power of two on each axis.
vec4 solid_noise(vec3 at, ivec3 period) {
    ivec3 low = ivec3(floor(at)) & period - 1, high = low + 1 & period - 1;
    vec3 within = fract(at);
    vec3 back = blend(corner_noise(low.xy, high.xy, low.z), within.xy);
    vec3 front = blend(corner_noise(low.xy, high.xy, high.z), within.xy);
    vec3 between = mix(back, front, smoothstep(0.0, 1.0, within.z));
    return vec4(between.xy, 6.0 * within.z * (1.0 - within.z) * (front.z - back.z), between.z);
}

#endif
