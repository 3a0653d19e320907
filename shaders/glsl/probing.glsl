// Probes sample the light that reaches a surface from all around.
//
// A probe is a ray or two from one pixel of each square *cell* of `batch.probe_stride` pixels a side.
// Any PROBE_PERIOD x PROBE_PERIOD cells hold every direction once (Keller and Heidrich, "Interleaved
// Sampling", 2001), so pooling them leaves no noise on a flat face.

#include "geometry.glsl"
#include "normal.glsl"
#include "view.glsl"

const uint RAYS_A_PROBE = BOUNCES ? 1u : 2u;
// Until a probe has its light, this in its place says that it starts behind a pane.
const uvec2 PROBE_FROM_BEHIND = uvec2(1u, 0u);

// The pixel whose turn it is to send a cell's probe.
uvec2 probing_pixel(uvec2 cell) {
    uint turn = batch.sample_index;
    return cell * batch.probe_stride + (uvec2(turn, turn ^ turn >> 1) & batch.probe_stride - 1u);
}

vec3 normal_facing(uint facing) {
    return facing >= PROBE_SMOOTH ? unpack_normal(facing) : vec3(normal_of(facing & SURFACE_FIELD_MASK));
}

// A direction over a surface. Even `area` and `angle` give directions that are spread by the cosine.
vec3 over_surface(vec3 normal, float area, float angle) {
    // An instance in line with the grid sends the same rays as its stamp would.
    mat3 basis = greatest(abs(normal)) == 1.0 ? mat3(normal.yzx, normal.zxy, normal) : basis_around(normalize(normal));
    return basis * vec3(sqrt(area) * vec2(cos(angle), sin(angle)), sqrt(1.0 - area));
}
