// Tracing the ray of a job in a queue.

#include "scene.glsl"
#include "rays.glsl"

// Where this invocation's ray is, and its hit.
uint own_index;

Ray own_ray(Window window) {
    return segment_at(own_index).ray;
}

void trace_job(uint find, float cone_angle) {
    Job job;
    if (take_job(job)) {
        own_index = ray_index(job.pixel, job.slot);
        Cone cone = Cone(segment_at(own_index).width, cone_angle);
        trace(window_at(job.window), true, 0.0, 0.0, segment_at(own_index).far, cone, find);
        report_work();
    }
}
