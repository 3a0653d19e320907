// What kernels tell the host: their work, and the nodes that their rays lacked.

#ifndef FEEDBACK_GLSL
#define FEEDBACK_GLSL

layout(binding = BINDING_FEEDBACK, std430) buffer FeedbackBlock {
    Counters counters;
    Request requests[MAX_REQUESTS];
    // A hash table of the places that have been asked for. One that collides is asked for next time.
    uint claims[REQUEST_CLAIMS];
    // A bit for each square of pixels whose rays have asked, in this try at a sample and in the last.
    uint asking[RETRY_WORDS];
    uint retried[RETRY_WORDS];
};

// This invocation's work so far. Unless COUNT is on, the compiler drops it.
Counters work = Counters(0u, 0u, 0u, 0u, 0u, 0u, uvec2(0u));

void report_work() {
    if (COUNT) {
        atomicAdd(counters.steps, work.steps);
        atomicAdd(counters.loads, work.loads);
    }
}

bool has_asked = false;

// Asks for the node around a unit cell, as in Crassin's GigaVoxels.
void request_node(uint window, ivec3 cell) {
    has_asked = true;
    uvec3 parts = uvec3(cell >> REQUEST_SHIFT) * uvec3(0x9e3779b1u, 0x85ebca77u, 0xc2b2ae3du);
    uint claim = ((parts.x + parts.y + parts.z) >> 16 ^ window) % REQUEST_CLAIMS;
    if (atomicExchange(claims[claim], 1u) == 0u) {
        uint index = atomicAdd(counters.requests, 1u);
        if (index < MAX_REQUESTS) {
            requests[index] = Request(cell, window);
        }
    }
}

// Whether the host will try this sample again, once it has sent what the rays have asked for.
#define is_void() (batch.is_exact != 0u && counters.requests != 0u)

#endif
