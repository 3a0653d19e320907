// Measuring how bright a picture is, for an eye that adapts.

#include "feedback.glsl"
#include "geometry.glsl"

// The square root keeps a lamp or a cave's mouth from outweighing all the rest.
void meter(uvec2 pixel, vec3 light) {
    const float BRIGHTEST_METERED = 4.0;
    if (pixel % METER_SIDE == uvec2(METER_SIDE / 2u)) {
        atomicAdd(counters.brightness, uint(METER_STEPS * sqrt(clamp(luminance(light), 0.0, BRIGHTEST_METERED))));
        atomicAdd(counters.metered, 1u);
    }
}
