// What water and glass have done to a layer's ray, on its way from the first surface.

#include "medium.glsl"
#include "rays.glsl"

EARLIER(BINDING_PASSAGES, EarlierPassagesBlock, earlier_passages);

// `state` is the ray's payload.
Passage passage_at(uint index, uint state) {
    Passage none = Passage(LIT, UNLIT, 0.0, 0.0, 0u, FACE_MISS, 0.0, 0u);
    return (state & HAS_PASSAGE) != 0u ? read_Passage(earlier_passages, index) : none;
}

void filter_passage(inout Passage passage, Filtering filtering) {
    vec3 transmitted = unpack_color(passage.transmitted);
    passage.scattered = pack_color(unpack_color(passage.scattered) + transmitted * filtering.scattered);
    passage.transmitted = pack_color(transmitted * filtering.transmitted);
}

// Takes a passage on by `t` of a window's units, in the ray's present medium.
void travel(inout Passage passage, uint state, float t, float unit) {
    uint medium = state & VOXEL_MASK;
    passage.travelled += t;
    if ((state & IS_IN_OWN_MEDIUM) != 0u) {
        // That one is left to `shade`, which knows its texture.
        passage.own_depth += t;
    } else if (medium != 0u) {
        Material material = material_of(medium);
        bool is_eyes = medium == lighting.medium;
        filter_passage(passage, filtering_by(material, is_eyes ? 0.0 : material.opacity, t * unit * (is_eyes ? ONE_WAY : 1.0)));
    }
}
