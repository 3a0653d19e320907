// What water and glass do to the light that goes through them.

#ifndef MEDIUM_GLSL
#define MEDIUM_GLSL

#include "geometry.glsl"
#include "material.glsl"

const float WATER_INDEX = 1.33;
// Water sends back this part of what paint of its colour would.
const float WATER_SCATTER = 0.6;
// Its attenuation is for a bed seen from above, whose light has gone down and up. One way counts for this part.
const float ONE_WAY = 0.4;

// What a stretch of water or glass does.
struct Filtering {
    // The part of the light from behind that gets through.
    vec3 transmitted;
    // The part of the light around it that it sends to the eye.
    vec3 scattered;
};

// The part of the light from behind that gets through a depth of glass or water, but for its tint.
float clearness(Material medium, float opacity, float voxels) {
    // Glass counts as one pane, however thick it is.
    return (1.0 - opacity) * exp(-medium.attenuation * (medium.kind == KIND_WATER ? voxels : 1.0));
}

// `opacity` is that of the surface by which the ray has come in.
Filtering filtering_by(Material medium, float opacity, float voxels) {
    float clear = clearness(medium, opacity, voxels);
    vec3 hue = medium.albedo / max(greatest(medium.albedo), 1e-3);
    vec3 tint = mix(sqrt(hue), vec3(1.0), clear * clear * clear * clear);
    // A pane scatters light to both its sides, unless it is nearly opaque.
    float returned = medium.kind == KIND_WATER ? WATER_SCATTER : mix(0.5, 1.0, smoothstep(0.7, 1.0, opacity));
    return Filtering(tint * clear, medium.albedo * (1.0 - clear) * returned);
}

// The part of a shadow ray's light that gets through a stretch. Water's surface scatters light, but onwards.
vec3 shadow_filter(Material medium, bool has_surface, float voxels) {
    return filtering_by(medium, has_surface && medium.kind != KIND_WATER ? medium.opacity : 0.0, ONE_WAY * voxels).transmitted;
}

// The index of refraction of a packed open voxel, or of air. A pane does not turn a ray, so glass counts as air.
float index_of(uint voxel) {
    return voxel != 0u && material_of(voxel).kind == KIND_WATER ? WATER_INDEX : 1.0;
}

// After Schlick's approximation of Fresnel's reflectance, but wider, as for a rough surface. With an index of
// refraction of 1 there is no surface, so the clear part of a cut-out such as a flower mirrors nothing at any angle.
float fresnel(Material material, vec3 normal, vec3 direction) {
    float grazing = clamp(1.0 + dot(normal, direction), 0.0, 1.0);
    return mix(material.reflectance, min(0.9, 100.0 * material.reflectance), grazing * grazing * grazing * grazing);
}

// Fresnel's reflectance itself, for a ray whose index is `ratio` times that beyond. It is 1 past the critical angle.
float exact_fresnel(float ratio, vec3 normal, vec3 direction) {
    float incident = clamp(-dot(normal, direction), 1e-4, 1.0);
    float refracted = sqrt(max(1.0 - ratio * ratio * (1.0 - incident * incident), 0.0));
    vec2 own = vec2(ratio * incident, incident), other = vec2(refracted, ratio * refracted);
    vec2 amplitudes = (own - other) / (own + other);
    return 0.5 * dot(amplitudes, amplitudes);
}

#endif
