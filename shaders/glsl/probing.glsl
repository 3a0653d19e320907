// Probes sample the light that reaches a surface from all around.
//
// A probe is a path from one pixel of each square *cell* of `batch.probe_stride` pixels a side. Any
// PROBE_PERIOD x PROBE_PERIOD cells hold every stratum of each random choice once (Keller and Heidrich,
// "Interleaved Sampling", 2001), so pooling them leaves little noise on a flat face.

#ifndef PROBING_GLSL
#define PROBING_GLSL

#include "geometry.glsl"
#include "noise.glsl"
#include "normal.glsl"
#include "view.glsl"

// Until a probe has its light, this in its place says that it starts behind a pane.
const uvec2 PROBE_FROM_BEHIND = uvec2(1u, 0u);

// The choices that a path makes at each of its points.
const uint CHOOSE_DIRECTION = 0u;
const uint CHOOSE_LAMP = 1u;
const uint CHOOSE_PLACE = 2u;
const uint CHOOSE_SURVIVORS = 3u;
const uint CHOICES = 4u;

// The pixel whose turn it is to send a cell's probe.
uvec2 probing_pixel(uvec2 cell) {
    uint turn = batch.sample_index;
    uvec2 pixel = uvec2(turn, turn ^ turn >> 1);
    // The wide cells of low quality use only their middle four.
    pixel = batch.probe_stride > 2u ? (pixel & 1u) + 1u : pixel & batch.probe_stride - 1u;
    return cell * batch.probe_stride + pixel;
}

// Two numbers from 0 up to 1, for a choice at one point of a pixel's path. They lie on a lattice, which each
// sample after the first shifts anew.
vec2 path_random(uvec2 pixel, uint point, uint choice) {
    const uint STRATA = PROBE_PERIOD * PROBE_PERIOD;
    const float GOLDEN_RATIO = 0.38196601;
    uvec2 cell = uvec2(pixel.x, pixel.y + batch.first) >> findMSB(batch.probe_stride);
    uint use = point * CHOICES + choice, scramble = use == 0u ? 0u : cell_hash(ivec3(use, 0, 0));
    uint stratum = cell.x % PROBE_PERIOD * 5u + cell.y % PROBE_PERIOD * 4u;
    stratum = ((stratum ^ scramble >> 28) * (scramble >> 23 | 1u) + (scramble >> 19)) % STRATA;
    uint bits = cell_hash(ivec3(cell / PROBE_PERIOD, use)) + batch.sample_index * (0x9e3779b9u ^ scramble << 4);
    vec2 shift = vec2(bits >> 16, cell_hash(ivec3(bits, 0, 0)) >> 16) / 65536.0;
    // With the same choice of lamp all over a face, the borders between lamps would show as streaks.
    shift = batch.sample_index == 0u && choice != CHOOSE_LAMP ? vec2(0.5, float(scramble & 0xffu) / 256.0) : shift;
    // Without this turn, a sample's choices would always come in the same combinations.
    uint turn = batch.sample_index == 0u || use == 0u ? 0u : cell_hash(ivec3(bits, 1, 0)) >> 28;
    float first = (float((stratum + turn) % STRATA) + shift.x) / float(STRATA);
    return min(vec2(first, fract(GOLDEN_RATIO * float(stratum) + shift.y)), BELOW_ONE);
}

vec3 normal_facing(uint facing) {
    return facing >= PROBE_SMOOTH ? unpack_normal(facing) : vec3(normal_of(facing & SURFACE_FIELD_MASK));
}

// A direction over a surface. Even numbers give directions that are spread by the cosine.
vec3 over_surface(vec3 normal, vec2 random) {
    // An instance in line with the grid sends the same rays as its stamp would.
    mat3 basis = greatest(abs(normal)) == 1.0 ? mat3(normal.yzx, normal.zxy, normal) : basis_around(normalize(normal));
    return basis * vec3(on_disc(random.x, TAU * random.y), sqrt(1.0 - random.x));
}

#endif
