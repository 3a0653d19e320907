#version 450
// Shades each pixel's surface, and samples the light that surrounds it.

#include "layout.glsl"
#include "camera.glsl"
#include "sky.glsl"
#include "spot.glsl"
#include "shade.glsl"

layout(binding = BINDING_DISTANCES, std430) readonly buffer DistanceBlock { float distances[]; };
layout(binding = BINDING_SURFACES, std430) readonly buffer SurfaceBlock { Surface surfaces[]; };
layout(binding = BINDING_RADIANCES, std430) writeonly buffer RadianceBlock { Radiance radiances[]; };
layout(binding = BINDING_PROBES, std430) writeonly buffer ProbeBlock { Probe probes[]; };

// The depth, in voxels, of water with nothing behind it.
const float BOTTOMLESS = 1e4;
// Ground seen from within, as a part of its colour.
const float BURIED = 0.04;

uvec2 pack_halves(vec3 color, float alpha) {
    const float LARGEST_HALF = 65504.0;
    color = min(color, LARGEST_HALF);
    return uvec2(packHalf2x16(color.rg), packHalf2x16(vec2(color.b, alpha)));
}

Probe probe_of(Spot spot, uvec2 pixel) {
    uint light = packUnorm4x8(vec4(probe_light(spot, pixel), 0.0));
    float plane = dot(vec3(spot.cell - spot.window.anchor), vec3(spot.normal)) / spot.window.scale;
    return Probe(light | spot.face << 24, plane, pixel_width_at(spot.t));
}

// Shades a surface over the light of the sky. If it is open, the ground behind it is shaded first.
void shade_layers(Ray ray, Surface front, float front_t, uvec2 pixel, inout Light light, inout Probe probe) {
    Surface surface = front;
    float t = front_t;
    float depth = BOTTOMLESS;
    bool is_open = (front.details & VOXEL_GROUND) == 0u && material_of(front.details).kind != KIND_OPAQUE;
    bool is_behind = false;
    if (is_open) {
        Hit hit = first_hit(ray, front_t, FARTHEST, camera_cone(), STOP_AT_GROUND);
        is_behind = is_found(hit.face);
        if (is_behind) {
            surface = surface_of(hit);
            t = hit.t;
            depth = (t - front_t) * lighting.base_unit;
        }
    }
    // A loop, so that the layers share one copy of the code that traces shadows.
    bool again;
    do {
        Spot spot = spot_of(surface, ray, t);
        float sun = sun_visibility(spot);
        if (is_open && !is_behind) {
            light = shade_open(spot, ray.direction, sun, light, depth);
        } else {
            light = shade_opaque(spot, ray.direction, sun);
            probe = probe_of(spot, pixel);
        }
        again = is_behind;
        is_behind = false;
        surface = front;
        t = front_t;
    } while (again);
}

void main() {
    uvec2 pixel = gl_GlobalInvocationID.xy;
    if (!is_in_batch(pixel)) {
        return;
    }
    uint index = pixel_index(pixel);
    Ray ray = camera_ray(pixel);
    Surface surface = surfaces[index];
    float t = distances[index];
    uint face = surface_field(surface, SURFACE_FACE_SHIFT);
    vec3 air = sky(ray.direction);
    Light light = Light(air + sun_disc(ray.direction), vec3(0.0));
    Probe probe = Probe(FACE_MISS << 24, 0.0, 0.0);

    if (face == FACE_INSIDE && t == 0.0) {
        light.direct = BURIED * material_of(surface.details).albedo;
    } else if (is_found(face)) {
        shade_layers(ray, surface, t, pixel, light, probe);
        float haze = haze_at(t);
        light = veiled(light, vec3(1.0 - haze), air * haze);
    }
    if (lighting.medium != 0u) {
        Material medium = material_of(lighting.medium);
        float depth = medium.kind == KIND_WATER ? min(t * lighting.base_unit, BOTTOMLESS) : 1.0;
        light = seen_through(light, medium, 0.0, depth, ambient_light(vec3(0.0, 1.0, 0.0)));
    }

    float alpha = is_found(face) ? 1.0 : lighting.sky_alpha;
    radiances[index] = Radiance(pack_halves(light.direct, alpha), pack_halves(light.ambient, 0.0));
    probes[index] = probe;
    report_work();
}
