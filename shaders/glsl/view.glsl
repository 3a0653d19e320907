// The camera, and the pixels of a batch of rows.

#ifndef VIEW_GLSL
#define VIEW_GLSL

#include "array.glsl"
#include "batch.glsl"

layout(binding = BINDING_VIEW) uniform ViewBlock { View views[1]; };
#define view views[ONLY_ELEMENT]

// Pixels are counted from the batch's first row.
bool is_in_batch(uvec2 pixel) {
    return pixel.x < view.size.x && pixel.y < batch.count;
}

uint pixel_index(uvec2 pixel) {
    return pixel.y * view.size.x + pixel.x;
}

uint pixel_count() {
    return batch.count * view.size.x;
}

// Where a pixel's results go, in buffers that may hold the whole picture.
uint output_index(uvec2 pixel) {
    return pixel_index(uvec2(pixel.x, pixel.y + batch.output_row));
}

uint tile_index(uvec2 tile) {
    return tile.y * ((view.size.x + TILE_SIDE - 1u) / TILE_SIDE) + tile.x;
}

// How a position among the pixels moves the ray away from the one through the picture's centre.
vec3 off_center(vec2 position) {
    vec2 offset = position + batch.jitter + vec2(0.0, batch.first) - 0.5 * vec2(view.size);
    return offset.x * view.right + offset.y * view.down;
}

float pixel_width_at(float t) {
    return view.pixel_width + view.pixel_angle * t;
}

#endif
