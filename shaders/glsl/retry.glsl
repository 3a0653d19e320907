// A sample whose rays have asked for nodes is tried again, but only in the squares of pixels that asked.
// The others keep their surfaces, radiances and probes.

#ifndef RETRY_GLSL
#define RETRY_GLSL

#include "feedback.glsl"
#include "view.glsl"

// A square holds whole quads and whole cells of probes. Two that share a bit are tried again together.
uint retry_bit(uvec2 pixel) {
    uvec2 square = pixel / max(batch.probe_stride, 2u);
    return (square.y * ((view.size.x + 1u) / 2u) + square.x) % (32u * RETRY_WORDS);
}

// Has the next try trace a pixel again, if this invocation has asked for anything.
void retry_if_asked(uvec2 pixel) {
    if (has_asked) {
        uint bit = retry_bit(pixel);
        atomicOr(asking[bit / 32u], 1u << bit % 32u);
    }
}

// Whether this try traces a pixel.
bool is_traced(uvec2 pixel) {
    bool is_due = is_in_batch(pixel);
    if (is_due && batch.is_retry != 0u) {
        uint bit = retry_bit(pixel);
        is_due = (retried[bit / 32u] >> bit % 32u & 1u) != 0u;
    }
    return is_due;
}

#endif
