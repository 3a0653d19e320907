// Tracing the ray of a job in a queue.

#include "scene.glsl"
#include "rays.glsl"

// A probe's ray asks for a deferred node only within this many of its cells. Farther off, its outline will do.
// At rest only the first sample's rays ask, since each that does has its sample traced again.
const float OUTLINE_CELLS = 16.0;

// Where this invocation's ray is, and its hit.
uint own_index;

Ray own_ray(Window window) {
    return segment_at(own_index).ray;
}

Outcome trace_job(Job job, bool ground_only, uint find, float cone_angle) {
    own_index = ray_index(job.pixel, job.slot);
    bool is_of_probe = batch.queue >= QUEUE_PATH_SHADOWS || batch.queue == QUEUE_TINTED + 2u;
    request_cells = !is_of_probe ? MAX_DISTANCE : batch.sample_index == 0u || batch.probe_stride == 2u ? OUTLINE_CELLS : -1.0;
    Cone cone = Cone(segment_at(own_index).width, cone_angle);
    Outcome outcome = trace(window_at(job.window), ground_only, 0.0, 0.0, segment_at(own_index).far, cone, find);
    report_work();
    return outcome;
}
