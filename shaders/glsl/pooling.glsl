// Which probes speak for each other.

#include "normal.glsl"
#include "surface.glsl"

// Probes on parallel planes are pooled if those are within this many pixels.
const float PLANE_PIXELS = 4.0;
// On smooth ground, if their distances are within this many pixels, and their normals' cosine is
// above this.
const float DEPTH_PIXELS = 32.0;
const float MIN_COSINE = 0.7;
// The weight of any other surface's probe. It only tells where a face is too small to pool alone.
const float STRANGER = 0.06;
// Probes guess that what they hit is lit. Where fewer than this part of them find any light, the
// guess is wrong, and it fades to the second part.
const float SHELTERED = 0.2;
const float ENCLOSED = 0.06;

// Whether two probes see much the same, where a pixel has a width.
bool are_alike(Probe own, Probe other, float width) {
    float apart = abs(other.plane - own.plane);
    if (HAS_FORMS && (own.facing & other.facing) >= PROBE_SMOOTH) {
        float cosine = dot(unpack_normal(own.facing), unpack_normal(other.facing));
        return apart <= DEPTH_PIXELS * width && cosine > MIN_COSINE;
    }
    return own.facing == other.facing && apart <= PLANE_PIXELS * width;
}

// The ambient light that the mean of some probes stands for.
vec3 ambient_of(vec4 mean) {
    return mean.rgb * mix(ENCLOSED, 1.0, min(mean.a / SHELTERED, 1.0));
}
