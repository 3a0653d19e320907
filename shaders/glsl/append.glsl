// Adding one job to a queue, for kernels in which few invocations have any.

#ifndef APPEND_GLSL
#define APPEND_GLSL

#include "feedback.glsl"
#include "queue.glsl"

layout(binding = BINDING_QUEUES, std430) buffer QueueBlock {
    Queue queues[QUEUES];
    uint jobs[];
};

// Takes a run of a queue, and gives the index of its first job.
uint take_run(uint queue, uint count) {
    uint start = atomicAdd(queues[queue].count, count);
    uint groups = (start + count + GROUP_SIZE - 1u) / GROUP_SIZE;
    atomicMax(queues[queue].columns, min(groups, GROUPS_A_ROW));
    atomicMax(queues[queue].rows, (groups + GROUPS_A_ROW - 1u) / GROUPS_A_ROW);
    if (queue >= QUEUE_LAYERS) {
        atomicAdd(counters.rays, count);
    }
    return first_job_of(queue) + start;
}

void append(uint queue, Job job) {
    jobs[take_run(queue, 1u)] = pack_job(job);
}

#endif
