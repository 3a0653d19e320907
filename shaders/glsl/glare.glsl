// Bloom: light that is too bright for the screen spreads around where it falls, in a narrow glow and a wide one.
//
// The picture is divided into square *cells* of `batch.glare_side` pixels, each of which has a *glare*.

#include "array.glsl"
#include "geometry.glsl"
#include "halves.glsl"
#include "batch.glsl"

struct Glare {
    vec3 narrow;
    vec3 wide;
};

uvec2 glare_cells() {
    return (batch.extent + batch.glare_side - 1u) / batch.glare_side;
}

uint glare_index(uvec2 cell) {
    return cell.y * glare_cells().x + cell.x;
}

uvec4 pack_glare(Glare glare) {
    return uvec4(pack_halves(glare.narrow, 0.0), pack_halves(glare.wide, 0.0));
}

Glare unpack_glare(uvec4 texel) {
    return Glare(unpack_halves(texel.xy).rgb, unpack_halves(texel.zw).rgb);
}

#ifdef READS_PICTURE
EARLIER(BINDING_FILM, FilmBlock, film);
EARLIER(BINDING_DEPTHS, DepthsBlock, depths);
EARLIER(BINDING_NEXT_COLORS, HistoryBlock, history);

// Where a pixel of the picture is in its source, which starts at the batch's first row.
uint source_index(uvec2 pixel) {
    return (pixel.y - batch.first) * batch.extent.x + pixel.x;
}

// The exposed light of a pixel, multiplied by its alpha.
vec4 exposed_light(uint index) {
    return batch.source == SOURCE_HISTORY ? unpack_halves(read_ColorHistory(history, index).color) : uintBitsToFloat(fetch(film, index));
}

bool shows_sky(uint index) {
    float t = batch.source == SOURCE_HISTORY ? read_ColorHistory(history, index).distance : uintBitsToFloat(fetch_word(depths, index));
    return t >= MAX_DISTANCE;
}
#endif
