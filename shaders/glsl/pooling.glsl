// Which probes speak for each other.

#include "normal.glsl"
#include "surface.glsl"
#include "view.glsl"

// Probes on parallel planes are pooled if those are within this many pixels.
const float PLANE_PIXELS = 4.0;
// On smooth ground, if their distances are within this many pixels, and their normals' cosine is
// above this.
const float DEPTH_PIXELS = 32.0;
const float MIN_COSINE = 0.7;
// The weight of any other surface's probe. It only tells where a face is too small to pool alone.
const float STRANGER = 0.06;

// Whether two probes see much the same, where a pixel has a width.
bool are_alike(Probe own, Probe other, float width) {
    float apart = abs(other.plane - own.plane);
    if (HAS_FORMS && (own.facing & other.facing) >= PROBE_SMOOTH) {
        float cosine = dot(unpack_normal(own.facing), unpack_normal(other.facing));
        return apart <= DEPTH_PIXELS * width && cosine > MIN_COSINE && ((own.facing ^ other.facing) & PROBE_ALL_LIGHTS) == 0u;
    }
    return own.facing == other.facing && apart <= PLANE_PIXELS * width;
}

// At low quality, the weight of a probe at distance `other` for a surface at `own`, whichever way they face.
float nearness_in_depth(float own, float other) {
    float gap = 6.0 * (other - own) / max(min(own, other), 1e-3), weight = 1.0 / (1.0 + gap * gap);
    return weight * weight;
}

// Where a cell's pool is.
uint pool_index(uvec2 cell) {
    return cell.y * ((view.size.x + batch.probe_stride - 1u) / batch.probe_stride) + cell.x;
}
