#version 450
// One axis of two Gaussian blurs: from the glares to the streaks along the rows, and back down the columns.

#include "layout.glsl"
#include "glare.glsl"

EARLIER(BINDING_GLARES, EarlierGlaresBlock, earlier_glares);
EARLIER(BINDING_STREAKS, EarlierStreaksBlock, earlier_streaks);
layout(binding = BINDING_GLARES, std430) writeonly buffer GlareBlock { uvec4 glares[]; };
layout(binding = BINDING_STREAKS, std430) writeonly buffer StreakBlock { uvec4 streaks[]; };

// Their standard deviations, as parts of the picture's height.
const vec2 WIDTHS = vec2(0.007, 0.03);

void main() {
    uvec2 cell = own_place();
    if (any(greaterThanEqual(cell, glare_cells()))) {
        return;
    }
    bool is_down = batch.is_last != 0u;
    vec2 widths = max(WIDTHS * float(batch.extent.y) / float(batch.glare_side), 0.5);
    int reach = int(ceil(3.0 * widths.y)), step = -reach;
    Glare sum = Glare(vec3(0.0), vec3(0.0));
    vec2 total = vec2(0.0);
    do {
        uvec2 other = uvec2(ivec2(cell) + (is_down ? ivec2(0, step) : ivec2(step, 0)));
        vec2 weights = exp(-0.5 * float(step * step) / (widths * widths));
        total += weights;
        if (all(lessThan(other, glare_cells()))) {
            uint index = glare_index(other);
            Glare glare = unpack_glare(is_down ? fetch(earlier_streaks, index) : fetch(earlier_glares, index));
            sum = Glare(sum.narrow + weights.x * glare.narrow, sum.wide + weights.y * glare.wide);
        }
    } while (++step <= reach);
    uvec4 blurred = pack_glare(Glare(sum.narrow / total.x, sum.wide / total.y));
    if (is_down) {
        glares[glare_index(cell)] = blurred;
    } else {
        streaks[glare_index(cell)] = blurred;
    }
}
