// Reading each pixel's first surface.

#include "surface.glsl"
#include "view.glsl"

EARLIER(BINDING_SURFACES, FirstSurfaceBlock, first_surfaces);

Surface surface_at(uvec2 pixel) {
    return as_written(read_Surface(first_surfaces, pixel_index(pixel)));
}
