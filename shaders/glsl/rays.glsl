// The secondary rays. Each pixel has RAY_SLOTS of them, which its layers and then its probes use.

#ifndef RAYS_GLSL
#define RAYS_GLSL

#include "geometry.glsl"
#include "queue.glsl"

EARLIER(BINDING_RAYS, EarlierRaysBlock, earlier_rays);
#ifdef WRITES_RAYS
layout(binding = BINDING_RAYS, std430) writeonly buffer RayBlock { SecondaryRay rays[]; };
#endif

// A layer's slot holds its ray, and then the shadow ray from where that ends.
const uint SLOT_REFLECTED = 0u;
const uint SLOT_BEHIND = 1u;
// The shadow ray of the first surface.
const uint SLOT_FRONT = 2u;
// A path of bounces is in the first slot, and the shadow ray of each bounce in the next.
const uint SLOT_PATH = 0u;

// The payloads of a shadow ray: once it has been stopped, until then, and if there is no need to send it.
const uint UNLIT = 0u;
const uint LIT = 1u;
const uint UNSENT = 2u;

// A ray with its range and its level of detail, in its window's units.
struct Segment {
    Ray ray;
    float far;
    // The width of its cone at its origin.
    float width;
};

uint ray_index(uvec2 pixel, uint slot) {
    return slot * pixel_count() + pixel_index(pixel);
}

// Both are cut to the high half of a float. Rounding the width up could hide a surface from itself.
uint pack_extent(float far, float width) {
    return floatBitsToUint(far) & 0xffff0000u | floatBitsToUint(width) >> 16;
}

SecondaryRay pack_segment(Segment segment, uint payload) {
    uvec3 fraction = uvec3(segment.ray.fraction * 65536.0);
    uvec3 direction = uvec3(ivec3(roundEven(segment.ray.direction * 32767.0)));
    uvec3 course = min(fraction, 0xffffu) | direction << 16;
    return SecondaryRay(segment.ray.cell, pack_extent(segment.far, segment.width), course, payload);
}

SecondaryRay ray_at(uint index) {
    return read_SecondaryRay(earlier_rays, index);
}

Segment segment_at(uint index) {
    SecondaryRay ray = ray_at(index);
    vec3 fraction = (vec3(ray.course & 0xffffu) + 0.5) / 65536.0;
    vec3 direction = normalize(vec3(ivec3(ray.course) >> 16));
    return Segment(Ray(ray.cell, fraction, direction), uintBitsToFloat(ray.extent & 0xffff0000u), uintBitsToFloat(ray.extent << 16));
}

#endif
