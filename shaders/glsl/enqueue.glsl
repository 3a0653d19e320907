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

Ticket reserve_run(uint queue, uint count) {
    Ticket ticket = Ticket(count != 0u, queue, 0u);
    if (ticket.is_wanted) {
        ticket.offset = atomicAdd(group_jobs[queue], count);
    }
    return ticket;
}

Ticket reserve(uint queue, bool is_wanted) {
    return reserve_run(queue, uint(is_wanted));
}

void end_reserving() {
    barrier();
    uint queue = gl_LocalInvocationIndex, count = queue < QUEUES ? group_jobs[queue] : 0u;
    if (count != 0u) {
        group_jobs[queue] = take_run(queue, count);
    }
    barrier();
}

// Where a ticket's first job goes, once all are reserved.
uint place_of(Ticket ticket) {
    return group_jobs[ticket.queue] + ticket.offset;
}

void enqueue(Ticket ticket, Job job) {
    if (ticket.is_wanted) {
        jobs[place_of(ticket)] = pack_job(job);
    }
}
