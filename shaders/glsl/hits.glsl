// Reading what the rays in the first HIT_SLOTS have found: a Surface, which a layer replaces by its light.

#include "array.glsl"
#include "halves.glsl"
#include "surface.glsl"

EARLIER(BINDING_HITS, EarlierHitBlock, earlier_hits);

Surface hit_at(uint index) {
    return as_written(read_Surface(earlier_hits, index));
}

LayerLight layer_at(uint index) {
    return read_LayerLight(earlier_hits, index);
}
