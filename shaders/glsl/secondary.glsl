// Tracing the ray of a job in a queue.

#include "scene.glsl"
#include "rays.glsl"
#include "retry.glsl"

// Where this invocation's ray is, and its hit.
uint own_index;

Ray own_ray(Window window) {
    return segment_at(own_index).ray;
}

Outcome trace_in(Window window, bool ground_only, uint find, float cone_angle) {
    Cone cone = Cone(segment_at(own_index).width, cone_angle);
    return trace(window, ground_only, 0.0, 0.0, segment_at(own_index).far, cone, find);
}

Outcome trace_job(Job job, bool ground_only, uint find, float cone_angle) {
    own_index = ray_index(job.pixel, job.slot);
    bool is_of_probe = batch.queue >= QUEUE_PATH_SHADOWS || batch.queue == QUEUE_TINTED + 2u;
    may_ask = !is_of_probe || batch.probes_ask != 0u;
    Outcome outcome;
    if (SMOOTH && FIGURES && !ONE_WINDOW) {
        // These variants are short of registers. With one window at a time, a GPU keeps it in its scalar ones.
        for (uint index = 0u; index <= job.window; index++) {
            if (index >= job.window) {
                outcome = trace_in(window_at(index), ground_only, find, cone_angle);
            }
        }
    } else {
        outcome = trace_in(window_at(job.window), ground_only, find, cone_angle);
    }
    uint index = own_index % pixel_count();
    retry_if_asked(uvec2(index % view.size.x, index / view.size.x));
    report_work();
    return outcome;
}
