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
// Leaders agree if none has less than this part of the light of another.
const float MIN_LIKENESS = 0.6;

void main() {
    begin_queueing();
    Job job;
    bool is_sent = false;
    if (take_job(job)) {
        bool is_layered = job.slot != SLOT_FRONT;
        job.slot = min(job.slot, SLOT_FRONT);
        Surface own = surface_at(job.pixel);
        vec3 low = vec3(MAX_DISTANCE), high = vec3(0.0);
        bool is_known = true;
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
            is_known = is_known && payload != UNSENT;
            low = min(low, unpack_color(payload));
            high = max(high, unpack_color(payload));
        } while (++leader < 4);
        is_sent = !is_known || any(lessThan(low, MIN_LIKENESS * high));
        if (!is_sent) {
            rays[ray_index(job.pixel, job.slot)].payload = pack_color(0.5 * (low + high));
        }
    }
    Ticket ticket = reserve(QUEUE_PENUMBRAS, is_sent);
    end_reserving();
    enqueue(ticket, job);
}
