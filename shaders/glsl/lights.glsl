// Point and spot lights. Positions are in voxels from the origin of the lamps.

#ifndef LIGHTS_GLSL
#define LIGHTS_GLSL

#include "geometry.glsl"
#include "lighting.glsl"

ARRAY(BINDING_LAMPS, LampsBlock, lamps);

const uint NO_LIGHT = ~0u;

// The light that would come along a shadow ray.
struct LightSample {
    // From the point to where the ray ends.
    vec3 way;
    vec3 light;
};

// Lamps and lights reach only the first window, and only if its unit is a voxel.
bool has_lamps(Window window) {
    return window.unit == 1.0;
}

vec3 among_lamps(Window window, ivec3 cell, vec3 fraction) {
    return vec3(cell - window.anchor + lighting.lamp_anchor) + fraction;
}

// What a surface that faces a light gets from it.
LightSample sample_light(uint index, vec3 point) {
    PointLight light = read_PointLight(lamps, index);
    vec3 way = light.position - point;
    float squared = max(dot(way, way), 1e-8);
    float beam = smoothstep(light.edge, light.core, -dot(way, light.direction) * inversesqrt(squared));
    return LightSample(way, light.color * (beam / (squared + light.softness)));
}

float cosine_of(vec3 way, vec3 normal) {
    return max(dot(way, normal), 0.0) * inversesqrt(max(dot(way, way), 1e-8));
}

// The light that each pixel sends a shadow ray of its own to, or NO_LIGHT. The others are left to probes.
uint sharp_light(vec3 point, vec3 normal) {
    uint strongest = NO_LIGHT;
    if (lighting.sharp_lights != 0u) {
        // Any less would not show.
        float most = 1e-4 / lighting.exposure;
        uint number = 0u;
        do {
            LightSample found = sample_light(lighting.first_light + number, point);
            float strength = luminance(found.light) * cosine_of(found.way, normal);
            strongest = strength > most ? lighting.first_light + number : strongest;
            most = max(most, strength);
        } while (++number < lighting.sharp_lights);
    }
    return strongest;
}

#endif
