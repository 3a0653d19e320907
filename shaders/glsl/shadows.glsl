// Which shadow rays are sent first.
//
// At rest all are. In motion only the *leaders* are, and a *follower* is sent only if the leaders
// around it do not agree. So the edges of shadows keep every ray, and the rest costs a part of them.
// Leaders lie on a chequerboard, which no line can slip through. Water, glass and metal have up to
// three shadow rays that each matter less, and one leader in four.

#include "view.glsl"

// Where a pixel lies in its square of 2 x 2, from a corner that changes with each frame.
uvec2 place_in_square(uvec2 pixel) {
    uint turn = batch.sample_index;
    return (pixel ^ uvec2(turn, turn >> 1)) & 1u;
}

uint shadow_queue(uvec2 pixel, bool is_layered) {
    uvec2 place = place_in_square(pixel);
    bool leads = batch.probe_stride != 2u || (is_layered ? place == uvec2(0u) : place.x == place.y);
    return leads ? QUEUE_SHADOWS : QUEUE_FOLLOWERS;
}

// From a follower to one of its four leaders, of which some may be the same.
ivec2 way_to_leader(uvec2 pixel, bool is_layered, int leader) {
    ivec2 diagonal = ivec2(leader % 2, leader / 2) * 2 - 1;
    return is_layered ? diagonal * ivec2(place_in_square(pixel)) : (diagonal + ivec2(diagonal.y, -diagonal.x)) / 2;
}

// A job's slot says whether it is a layer's. This in its place marks the first surface of a layered pixel.
const uint SLOT_LAYERED_FRONT = 3u;
