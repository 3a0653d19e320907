// The fields of a Surface.

#ifndef SURFACE_GLSL
#define SURFACE_GLSL

// Without these features, every surface is the face of a cube, and has no form and no normal.
const bool HAS_FORMS = SMOOTH || FIGURES || BLOCKS;

// A surface that was read from a buffer, without the fields that were not written.
Surface as_written(Surface surface) {
    return HAS_FORMS ? surface : Surface(surface.cell, surface.details, surface.t, FORM_BLOCK, uvec2(0u));
}

// Stores only the fields that are read. On lavapipe, each word of a store is dear.
#define store_surface(place, surface) \
    place.cell = surface.cell; \
    place.details = surface.details; \
    place.t = surface.t; \
    if (HAS_FORMS) { \
        place.form = surface.form; \
        place.normal = surface.normal; \
    }

bool is_found(uint face) {
    return face <= FACE_INSIDE;
}

uint surface_field(Surface surface, uint shift) {
    return (surface.details >> shift) & SURFACE_FIELD_MASK;
}

uint face_of(Surface surface) {
    return surface_field(surface, SURFACE_FACE_SHIFT);
}

// The first texel of the figure that a surface is on, or 0.
uint figure_of(Surface surface) {
    return FIGURES ? surface.form >> FORM_FIGURE_SHIFT : 0u;
}

// Whether the eye is in the ground, so that a pixel's surface is not lit.
bool is_buried(Surface surface) {
    return face_of(surface) == FACE_INSIDE && surface.t == 0.0;
}

#endif
