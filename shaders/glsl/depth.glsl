// The depth of a pixel.

#include "lighting.glsl"
#include "view.glsl"

EARLIER(BINDING_DISTANCES, GroundDistancesBlock, ground_distances);

// That of its first surface, at `t`; or from within water or glass, that of the ground.
float depth_of(uvec2 pixel, float t) {
    return lighting.medium != 0u ? uintBitsToFloat(fetch_word(ground_distances, pixel_index(pixel))) : t;
}
