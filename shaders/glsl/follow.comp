#version 450
// Gives a follower the result of its leaders' shadow rays, or sends its own.

#define WRITES_RAYS
#include "layout.glsl"
#include "enqueue.glsl"
#include "rays.glsl"
#include "shadows.glsl"
#include "surfaces.glsl"

// A leader speaks for a follower of its own voxel's kind whose distance is within this part of its own.
const float MAX_DISTANCE_GAP = 0.1;

void main() {
    begin_queueing();
    Job job;
    bool is_sent = false;
    if (take_job(job)) {
        bool is_layered = job.slot != SLOT_FRONT;
        job.slot = min(job.slot, SLOT_FRONT);
        Surface own = surface_at(job.pixel);
        // A bit for each payload that a leader has.
        uint payloads = 0u;
        int leader = 0;
        do {
            uvec2 pixel = job.pixel + uvec2(way_to_leader(job.pixel, is_layered, leader));
            uint payload = UNSENT;
            if (is_in_batch(pixel)) {
                Surface other = surface_at(pixel);
                // With the same material it has rays in the same slots.
                bool is_alike = ((other.details ^ own.details) & (VOXEL_MASK | 1u << SURFACE_PART_SHIFT)) == 0u
                    && abs(other.t - own.t) <= MAX_DISTANCE_GAP * own.t;
                payload = is_alike ? ray_at(ray_index(pixel, job.slot)).payload : payload;
            }
            payloads |= 1u << payload;
        } while (++leader < 4);
        is_sent = payloads != 1u << LIT && payloads != 1u << UNLIT;
        if (payloads == 1u << UNLIT) {
            rays[ray_index(job.pixel, job.slot)].payload = UNLIT;
        }
    }
    Ticket ticket = reserve(QUEUE_PENUMBRAS, is_sent);
    end_reserving();
    enqueue(ticket, job);
}
