#version 450
// Takes each layer's ray in a queue over the boundary that it has come to, and finds where the water
// or glass that it is then in ends. The rays of QUEUE_IMMERSED have come to none yet.

#define WRITES_RAYS
#define ALWAYS_HINTS
#include "layout.glsl"
#include "wade.glsl"
#include "hits.glsl"
#include "passage.glsl"
#include "surfaces.glsl"
#include "surface_point.glsl"

layout(binding = BINDING_PASSAGES, std430) writeonly buffer PassageBlock { Passage passages[]; };

// A ray goes through glass that is thinner than this, in units, with no traversal of its own.
const float THIN_PANE = 4.0;
// What a second surface mirrors is not traced, and counts as this part of the ambient light.
const float UNTRACED_IMAGE = 0.8;

// Turns a ray that is on a boundary into the medium beyond, or back into its own. Gives its new state.
uint cross_boundary(inout Segment segment, inout Passage passage, uint state, uint beyond, vec3 normal) {
    uint medium = state & VOXEL_MASK;
    vec3 direction = segment.ray.direction;
    vec3 bent = refract(direction, normal, index_of(medium) / index_of(beyond));
    bool is_mirrored = bent == vec3(0.0);
    if (medium == 0u) {
        float reflectance = fresnel(material_of(beyond), normal, direction);
        filter_passage(passage, Filtering(vec3(1.0 - reflectance), vec3(UNTRACED_IMAGE * reflectance)));
    }
    segment.ray = off_surface(segment.ray, is_mirrored ? normal : -normal);
    segment.ray.direction = is_mirrored ? reflect(direction, normal) : bent;
    return (is_mirrored ? state & (VOXEL_MASK | IS_IN_OWN_MEDIUM) : beyond) | HAS_PASSAGE;
}

void move_to_exit(inout Segment segment, inout Passage passage, uint state, Window window) {
    travel(passage, state, passage.exit, window.unit);
    Ray ray = segment.ray;
    segment.ray = normalized_ray(ray.cell, ray.fraction + ray.direction * passage.exit, ray.direction);
}

void main() {
    Job job;
    if (!take_job(job)) {
        return;
    }
    uint index = ray_index(job.pixel, job.slot), state = ray_at(index).payload;
    Window window = window_at(job.window);
    Segment segment = segment_at(index);
    Passage passage = passage_at(index, state);
    float start = surface_at(job.pixel).t;
    if (batch.queue != QUEUE_IMMERSED) {
        uint beyond = passage.beyond;
        vec3 normal = vec3(normal_of(passage.face));
        if ((state & IS_BOUNDED) != 0u) {
            move_to_exit(segment, passage, state, window);
        } else {
            Surface hit = hit_at(index);
            SurfacePoint point = surface_point_of(hit, window, segment.ray, start + passage.travelled / window.scale, hit.t);
            beyond = point.voxel;
            // An opaque block is no medium. The ray is traced again, and now stops at it as ground.
            if (material_of(beyond).kind == KIND_OPAQUE) {
                rays[index].payload = state & ~SEES_MEDIA;
                return;
            }
            passage.travelled += hit.t;
            normal = point.normal;
            segment = segment_from(point, segment.ray.direction, 0.0);
        }
        state = cross_boundary(segment, passage, state, beyond, normal);
        segment.far = max((window.far - start) * window.scale - passage.travelled, 0.0);
    }

    uint medium = state & VOXEL_MASK;
    if (medium != 0u && batch.is_last == 0u) {
        Boundary exit = exit_from(medium, window, segment.ray, segment.far, segment.width);
        passage.beyond = exit.voxel;
        passage.face = exit.face;
        passage.exit = exit.t;
        if (exit.face < FACE_INSIDE && exit.t < THIN_PANE && exit.voxel == 0u && index_of(medium) == 1.0) {
            move_to_exit(segment, passage, state, window);
            segment.ray = off_surface(segment.ray, -vec3(normal_of(exit.face)));
            state = HAS_PASSAGE;
        } else if (exit.face < FACE_INSIDE) {
            segment.far = exit.t;
            state |= IS_BOUNDED | HAS_PASSAGE;
        }
    }
    if ((state & HAS_PASSAGE) != 0u) {
        passages[index] = passage;
        rays[index] = pack_segment(segment, state | ((state & VOXEL_MASK) == 0u && batch.is_last == 0u ? SEES_MEDIA : 0u));
    }
    report_work();
}
