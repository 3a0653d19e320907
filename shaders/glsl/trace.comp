#version 450
// The first surface of each pixel.

#include "layout.glsl"
#include "scene.glsl"
#include "camera.glsl"
#include "beams.glsl"
#include "stand_in.glsl"
#include "tiles.glsl"

layout(binding = BINDING_DISTANCES, std430) writeonly buffer DistanceBlock { float distances[]; };
layout(binding = BINDING_SURFACES, std430) writeonly buffer SurfaceBlock { Surface surfaces[]; };

void main() {
    uvec2 pixel = own_place();
    if (!is_in_batch(pixel)) {
        return;
    }
    Hit hit = first_hit(camera_ray(pixel), clear_for(pixel), MAX_DISTANCE, camera_cone(), STOP_AS_SEEN);
    distances[pixel_index(pixel)] = is_found(hit.face) ? hit.t : MAX_DISTANCE;
    if (!DEPTH_ONLY) {
        if (pixel == uvec2(0u)) {
            clear_tile_lists();
        }
        Surface surface = surface_of(hit);
        if (SMOOTH && view.slopes_stand_ins != 0u) {
            slope_stand_in(surface, hit);
        }
        surfaces[pixel_index(pixel)].cell = surface.cell;
        surfaces[pixel_index(pixel)].details = surface.details;
        if (SMOOTH || FIGURES || BLOCKS) {
            surfaces[pixel_index(pixel)].normal = surface.normal;
            surfaces[pixel_index(pixel)].form = surface.form;
        }
    }
    report_work();
}
