// Adding jobs to the queues. A workgroup first counts its own, and then takes one run of each
// queue. That spares global atomics, and keeps the rays of a tile together.
//
// Every invocation calls `begin_queueing` and `end_reserving`, since they wait for each other.

#include "append.glsl"

// First the workgroup's number of jobs for each queue, and then where they start.
shared uint group_jobs[QUEUES];

// A place in a queue, from the start of the workgroup's run.
struct Ticket {
    bool is_wanted;
    uint queue;
    uint offset;
};

void begin_queueing() {
    if (gl_LocalInvocationIndex < QUEUES) {
        group_jobs[gl_LocalInvocationIndex] = 0u;
    }
    barrier();
}

Ticket reserve(uint queue, bool is_wanted) {
    Ticket ticket = Ticket(is_wanted, queue, 0u);
    if (is_wanted) {
        ticket.offset = atomicAdd(group_jobs[queue], 1u);
    }
    return ticket;
}

void end_reserving() {
    barrier();
    uint queue = gl_LocalInvocationIndex, count = queue < QUEUES ? group_jobs[queue] : 0u;
    if (count != 0u) {
        group_jobs[queue] = take_run(queue, count);
    }
    barrier();
}

void enqueue(Ticket ticket, Job job) {
    if (ticket.is_wanted) {
        jobs[group_jobs[ticket.queue] + ticket.offset] = pack_job(job);
    }
}
