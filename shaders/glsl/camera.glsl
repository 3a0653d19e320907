// The ray of a pixel.

#include "geometry.glsl"
#include "view.glsl"

Ray camera_ray(uvec2 pixel) {
    vec3 offset = off_center(vec2(pixel) + 0.5);
    bool orthographic = view.pixel_width > 0.0;
    return normalized_ray(
        view.eye_cell,
        orthographic ? view.eye + offset : view.eye + batch.eye_shift,
        orthographic ? view.forward : normalize(view.forward + offset));
}

Cone camera_cone() {
    return Cone(view.pixel_width * view.finest_pixels, view.pixel_angle * view.finest_pixels);
}
