#version 450
// Lists each tile of pixels under the simplest variant of the light kernel that can shade it.
//
// Mesa 22 runs every branch, taken or not, so a tile of sky would cost half as much as one of woods.
// On a GPU the simpler variants need fewer registers.

#include "layout.glsl"
#include "view.glsl"
#include "material.glsl"
#include "tiles.glsl"

layout(binding = BINDING_SURFACES, std430) readonly buffer SurfaceBlock { Surface surfaces[]; };

void main() {
    uvec2 corner = own_place() * GROUP_SIDE;
    if (!is_in_batch(corner)) {
        return;
    }
    uint kind = TILE_SKY, place = 0u;
    do {
        uvec2 pixel = corner + uvec2(place % GROUP_SIDE, place / GROUP_SIDE);
        if (is_in_batch(pixel)) {
            uint details = surfaces[pixel_index(pixel)].details;
            bool is_found = (details >> SURFACE_FACE_SHIFT & SURFACE_FIELD_MASK) <= FACE_INSIDE;
            Material material = material_of(details);
            bool is_layered = is_see_through(details, material) || material.metalness > 0.0;
            kind = max(kind, !is_found ? TILE_SKY : is_layered ? TILE_LAYERED : TILE_MATT);
        }
    } while (++place < GROUP_SIDE * GROUP_SIDE && kind != TILE_LAYERED);
    list_tile(kind, corner);
}
