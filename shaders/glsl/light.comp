#version 450
// Shades each pixel's surface, and samples the light that surrounds it.

#include "layout.glsl"
#include "scene.glsl"
#include "camera.glsl"
#include "noise.glsl"
#include "sky.glsl"
#include "spot.glsl"
#include "shade.glsl"

layout(binding = BINDING_DISTANCES, std430) readonly buffer DistanceBlock { float distances[]; };
layout(binding = BINDING_SURFACES, std430) readonly buffer SurfaceBlock { Surface surfaces[]; };
layout(binding = BINDING_RADIANCES, std430) writeonly buffer RadianceBlock { Radiance radiances[]; };
layout(binding = BINDING_PROBES, std430) writeonly buffer ProbeBlock { Probe probes[]; };

// The depth, in voxels, of water with nothing behind it.
const float BOTTOMLESS = 1e4;
// Stands in for the probes of what is seen in a reflection.
const float UNPROBED = 0.7;
// Ground seen from within, as a part of its colour.
const float BURIED = 0.04;

uvec2 pack_halves(vec3 color, float alpha) {
    const float LARGEST_HALF = 65504.0;
    color = min(color, LARGEST_HALF);
    return uvec2(packHalf2x16(color.rg), packHalf2x16(vec2(color.b, alpha)));
}

Probe probe_of(Spot spot, uvec2 pixel) {
    uint light = packUnorm4x8(vec4(probe_light(spot, pixel), 0.0));
    float plane = dot(vec3(spot.cell - spot.window.anchor), spot.normal) / spot.window.scale;
    Probe probe = Probe(light | spot.face << 24, plane, pixel_width_at(spot.t), 0u);
    if (!is_on_grid(spot)) {
        probe.plane = spot.t;
        probe.normal = pack_normal(spot.normal);
    }
    return probe;
}

// Puts the air between the eye and a distance in front of some light.
Light through_haze(Light light, vec3 air, float t) {
    vec3 haze = haze_at(t);
    return veiled(light, 1.0 - haze, air * haze);
}

// What an open surface shows is shaded in this order. An opaque one has only a front.
const uint LAYER_REFLECTED = 0u;
const uint LAYER_BEHIND = 1u;
const uint LAYER_FRONT = 2u;

// The light from a surface, before the haze in front of it. The layers are a loop so that they
// share one copy of the code that traces rays.
Light shade(Spot front, vec3 direction, vec3 air, uvec2 pixel, inout Probe probe) {
    Material material = material_of(front.voxel);
    bool is_open = HINTS && (front.voxel & VOXEL_GROUND) == 0u && material.kind != KIND_OPAQUE;
    bool ripples = material.kind == KIND_WATER && front.normal.y > 0.0;
    vec3 normal = ripples ? rippled_normal(front) : front.normal;
    vec3 mirrored = reflect(direction, normal);
    // A ripple must not send its reflection into the surface.
    mirrored -= 2.0 * min(dot(mirrored, front.normal), 0.0) * front.normal;
    vec3 reflected = cloudy_sky(mirrored);
    Light light = Light(air, vec3(0.0));
    float depth = BOTTOMLESS;

    uint layer = is_open ? LAYER_REFLECTED : LAYER_FRONT;
    bool again;
    do {
        again = layer != LAYER_FRONT;
        vec3 onwards = layer == LAYER_REFLECTED ? mirrored : direction;
        Spot spot = front;
        if (!again || next_spot(spot, onwards)) {
            float sun = sun_visibility(spot);
            if (is_open && !again) {
                light = shade_open(spot, normal, direction, sun, light, depth, reflected);
            } else {
                Light shaded = shade_opaque(spot, onwards, sun);
                if (layer == LAYER_REFLECTED) {
                    shaded = through_haze(shaded, reflected, spot.t);
                    reflected = shaded.direct + UNPROBED * shaded.ambient;
                } else {
                    light = shaded;
                    probe = probe_of(spot, pixel);
                    depth = (spot.t - front.t) * lighting.base_unit;
                }
            }
        }
        layer += uint(again);
    } while (again);
    return light;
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
    vec3 air = cloudy_sky(ray.direction);
    Light light = Light(air + sun_disc(ray.direction), vec3(0.0));
    Probe probe = Probe(FACE_MISS << 24, 0.0, 0.0, 0u);

    if (face == FACE_INSIDE && t == 0.0) {
        light.direct = BURIED * material_of(surface.details).albedo;
    } else if (is_found(face)) {
        Window window = window_at(surface_field(surface, SURFACE_WINDOW_SHIFT));
        Spot spot = spot_of(surface, window, into_window(window, ray), 0.0, t * window.scale);
        // Clouds lie behind all ground, and show only as that fades altogether.
        vec3 veil = mix(sky(ray.direction), air, smoothstep(0.6, 1.0, haze_at(t).g));
        light = through_haze(shade(spot, ray.direction, air, pixel, probe), veil, t);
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
