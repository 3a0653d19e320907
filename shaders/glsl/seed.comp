#version 450
// Starts the history of colour from the film, so that a picture at rest keeps its samples as it
// begins to move.

#include "layout.glsl"
#include "past.glsl"

EARLIER(BINDING_FILM, FilmBlock, film);
EARLIER(BINDING_DEPTHS, DepthsBlock, depths);
layout(binding = BINDING_PAST_COLORS, std430) writeonly buffer PastColorBlock { ColorHistory past_colors[]; };

void main() {
    uvec2 pixel = own_place();
    if (any(greaterThanEqual(pixel, past.colors_size))) {
        return;
    }
    uint index = pixel.y * past.colors_size.x + pixel.x;
    past_colors[index] = color_history(uintBitsToFloat(fetch(film, index)), uintBitsToFloat(fetch_word(depths, index)), float(batch.sample_index));
}
