#version 450
// The mean of each cell's light that is bright enough to bloom. The cells start at the batch's first row,
// and rows from the end of those that it keeps count as black.

#define READS_PICTURE
#include "layout.glsl"
#include "glare.glsl"

layout(binding = BINDING_GLARES, std430) writeonly buffer GlareBlock { uvec4 glares[]; };

// Only light above this blooms. Sunlit snow stays under it.
const float THRESHOLD = 1.5;

void main() {
    uint side = batch.glare_side;
    uvec2 cell = own_place() + uvec2(0u, batch.first / side);
    if (cell.x >= glare_cells().x || own_place().y * side >= batch.count) {
        return;
    }
    vec3 sum = vec3(0.0);
    uint tap = 0u;
    do {
        uvec2 pixel = cell * side + uvec2(tap % side, tap / side);
        // The sun has a halo of its own.
        if (pixel.x < batch.extent.x && pixel.y < batch.kept.y && !shows_sky(source_index(pixel))) {
            vec3 light = exposed_light(source_index(pixel)).rgb;
            sum += light * max(1.0 - THRESHOLD / max(greatest(light), 1e-6), 0.0);
        }
    } while (++tap < side * side);
    sum /= float(side * side);
    glares[glare_index(cell)] = pack_glare(Glare(sum, sum));
}
