// The windows: small coordinate systems around the eye.

#ifndef WINDOW_GLSL
#define WINDOW_GLSL

#include "geometry.glsl"

layout(binding = BINDING_WINDOWS) uniform WindowBlock { Window windows[MAX_WINDOWS]; };

Window window_at(uint index) {
    return windows[ONE_WINDOW ? 0u : index];
}

bool is_last(Window window) {
    return ONE_WINDOW || window.last != 0u;
}

// Takes a ray from base units to a window's, losing nothing where they are the same.
Ray into_window(Window window, Ray ray) {
    vec3 offset = window.anchor_fraction + vec3(ray.cell) * window.scale;
    vec3 whole = floor(offset);
    precise vec3 rest = (offset - whole) + ray.fraction * window.scale;
    return normalized_ray(window.anchor + ivec3(whole), rest, ray.direction);
}

#endif
