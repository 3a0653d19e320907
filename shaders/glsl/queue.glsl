// The queues between the kernels of the wavefront (Laine, Karras and Aila, "Megakernels Considered
// Harmful", 2013). Each is a compacted list of jobs, whose length sizes an indirect dispatch.

#ifndef QUEUE_GLSL
#define QUEUE_GLSL

#include "view.glsl"

EARLIER(BINDING_QUEUES, EarlierQueuesBlock, earlier_queues);

const uint GROUP_SIZE = GROUP_SIDE * GROUP_SIDE;
// A dispatch's workgroups are laid out in rows of this many, since a device may allow only 65,535.
const uint GROUPS_A_ROW = 32768u;

// A pixel, or one of its rays.
struct Job {
    uvec2 pixel;
    uint slot;
    uint window;
};

// In place of a slot, this marks a pixel that is shaded for all of its quad.
const uint SLOT_QUAD = 1u;

uint first_job_of(uint queue) {
    // In pixels of the batch. Each has room for as many jobs as a pixel can give it.
    // Queues that follow each other in a chain take turns in two places.
    const uint STARTS[QUEUE_PATHS] = uint[](0u, 1u, 2u, 3u, 14u, 12u, 12u, 12u, 6u, 12u, 14u, 12u, 8u, 8u, 2u);
    return (queue < QUEUE_PATHS ? STARTS[queue] : queue % 2u) * pixel_count();
}

uint pack_job(Job job) {
    return job.pixel.x | job.pixel.y << 14 | job.slot << 27 | job.window << 29;
}

// This invocation's job in the batch's queue, unless it lies past the end.
bool take_job(out Job job) {
    uint index = (gl_WorkGroupID.y * GROUPS_A_ROW + gl_WorkGroupID.x) * GROUP_SIZE + gl_LocalInvocationIndex;
    bool has_job = index < read_Queue(earlier_queues, batch.queue).count;
    // The jobs follow the heads, which have a texel each.
    uint bits = has_job ? fetch_word(earlier_queues, 4u * QUEUES + first_job_of(batch.queue) + index) : 0u;
    job = Job(uvec2(bits & 0x3fffu, bits >> 14 & MAX_BATCH_ROWS - 1u), bits >> 27 & 3u, bits >> 29);
    return has_job;
}

#endif
