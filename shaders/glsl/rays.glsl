// The secondary rays. Each pixel has RAY_SLOTS of them, which its layers and then its probes use.

#ifndef RAYS_GLSL
#define RAYS_GLSL

#include "geometry.glsl"
#include "halves.glsl"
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
// The shadow ray towards its strongest light.
const uint SLOT_LIGHT = 3u;
// Then a probe's path, one shadow ray for the sun at all its bounces, one for the lamps at those, and
// one for the lamps at its start.
const uint SLOT_PATH = 0u;
const uint SLOT_PATH_SUN = 1u;
const uint SLOT_PATH_LAMPS = 2u;
const uint SLOT_OWN_LAMPS = 3u;

// A shadow ray's payload is the packed colour that it carries. These are that of one which has been
// stopped, white, and as good as black for one that there is no need to send.
const uint UNLIT = 0u;
const uint LIT = 0x84020100u;
const uint UNSENT = 1u;

// A layer's ray has the packed voxel that it is in, or 0, under these flags. That is the first surface's own.
const uint IS_IN_OWN_MEDIUM = 1u << 16;
// Its range ends where its medium does.
const uint IS_BOUNDED = 1u << 17;
// It has a Passage.
const uint HAS_PASSAGE = 1u << 18;
// It stops at water and glass, and not only at ground.
const uint SEES_MEDIA = 1u << 19;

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

// Both are rounded down. Any more, and the width could hide a surface from itself, or the range reach a lamp.
uint pack_extent(float far, float width) {
    return floatBitsToUint(far) << 1 & ~0x3ffu | floatBitsToUint(width) >> 21;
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
    vec2 extent = uintBitsToFloat(uvec2((ray.extent & ~0x3ffu) >> 1, (ray.extent & 0x3ffu) << 21));
    return Segment(Ray(ray.cell, fraction, direction), extent.x, extent.y);
}

// The light that a shadow ray has brought.
vec3 light_carried(uint index) {
    uint payload = ray_at(index).payload;
    return payload == UNSENT ? vec3(0.0) : unpack_color(payload);
}

#endif
