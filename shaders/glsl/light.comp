#version 450
// Shades each pixel's surface, and samples the light that surrounds it.

#include "layout.glsl"
#include "scene.glsl"
#include "camera.glsl"
#include "halves.glsl"
#include "material.glsl"
#include "noise.glsl"
#include "sky.glsl"
#include "surface_point.glsl"
#include "texturing.glsl"
#include "ambient.glsl"
#include "shade.glsl"
#include "tiles.glsl"

layout(binding = BINDING_DISTANCES, std430) readonly buffer DistanceBlock { float distances[]; };
layout(binding = BINDING_SURFACES, std430) readonly buffer SurfaceBlock { Surface surfaces[]; };
layout(binding = BINDING_RADIANCES, std430) writeonly buffer RadianceBlock { Radiance radiances[]; };
layout(binding = BINDING_PROBES, std430) writeonly buffer ProbeBlock { Probe probes[]; };

// The depth, in voxels, of water with nothing behind it.
const float BOTTOMLESS = 1e4;
// What is seen in a mirror or under water takes this part of the ambient light in front of it.
const float UNPROBED = 0.7;
// Ground seen from within, as a part of its colour.
const float BURIED = 0.04;
// The part of a crease's shade that direct light has too.
const float DIRECT_CREASE = 0.6;

Probe probe_of(SurfacePoint surface_point, uvec2 pixel) {
    vec4 light = probe_light(surface_point, pixel);
    float plane = dot(vec3(surface_point.cell - surface_point.window.anchor), surface_point.normal) / surface_point.window.scale;
    Probe probe = Probe(pack_halves(light.rgb, light.a), plane, surface_point.face);
    if (!is_on_grid(surface_point)) {
        probe.plane = surface_point.t;
        probe.facing = PROBE_SMOOTH | pack_normal(surface_point.normal);
    }
    return probe;
}

// What a surface shows is shaded in this order. A matt one has only a front.
const uint LAYER_REFLECTED = 0u;
const uint LAYER_BEHIND = 1u;
const uint LAYER_FRONT = 2u;

// The light from a surface, before the haze in front of it. The layers are a loop so that they
// share one copy of the code that traces rays.
Light shade(SurfacePoint front, vec3 direction, vec3 air, uvec2 pixel, inout Probe probe) {
    Material material = material_at(front);
    bool is_open = LAYERS && is_see_through(front.voxel, material);
    bool is_metal = LAYERS && material.metalness > 0.0;
    bool is_water = is_open && material.kind == KIND_WATER;
    vec3 normal = is_water && front.normal.y > 0.0 ? rippled_normal(front) : front.normal;
    normal = BOUNCES && is_metal ? roughened_normal(normal, material.roughness, pixel) : normal;
    vec3 mirrored = reflect(direction, normal);
    // A ripple must not send its reflection into the surface.
    mirrored -= 2.0 * min(dot(mirrored, front.normal), 0.0) * front.normal;
    vec3 bent = is_water ? refract(direction, normal, 1.0 / WATER_INDEX) : direction;
    vec3 mirrored_air = sky(mirrored), to_key = key_direction(pixel);

    Light reflected = Light(clouded(mirrored_air, mirrored, is_open || is_metal), vec3(0.0));
    Light light = Light(air, vec3(0.0));
    // A pane shows a place with ambient light of its own.
    SurfacePoint probed = front;
    float depth = BOTTOMLESS, key = 0.0, openness = 1.0;
    float front_key = LOW_QUALITY ? key_and_openness(front, to_key, openness) : 0.0;
    uint layer = is_open || is_metal ? LAYER_REFLECTED : LAYER_FRONT;
    bool again;
    do {
        again = layer != LAYER_FRONT;
        vec3 onwards = layer == LAYER_REFLECTED ? mirrored : layer == LAYER_BEHIND ? bent : direction;
        SurfacePoint surface_point = front;
        float far = (front.window.far - front.t) * front.window.scale;
        if (!again || next_point(surface_point, onwards, far, camera_cone().angle)) {
            key = LOW_QUALITY ? float(dot(surface_point.normal, to_key) > 0.0) : key_visibility(surface_point, to_key);
            key = LOW_QUALITY && !again ? front_key : key;
            Light shaded = shade_opaque(surface_point, again ? material_at(surface_point) : material, onwards, key, !again);
            if (layer == LAYER_REFLECTED) {
                shaded.ambient *= UNPROBED;
                reflected = through_haze(shaded, mirrored_air, surface_point.t - front.t);
            } else if (layer == LAYER_BEHIND || !is_open) {
                light = shaded;
                depth = (surface_point.t - front.t) * lighting.base_unit;
                if (is_open && !is_water) {
                    probed = surface_point;
                }
            }
        }
        layer = !again ? layer : is_open ? layer + 1u : LAYER_FRONT;
    } while (again);

    if (!LOW_QUALITY) {
        probe = probe_of(probed, pixel);
    }
    if (is_open) {
        light.ambient *= is_water ? UNPROBED : 1.0;
        light = shade_open(material, normal, direction, key, light, depth, reflected);
        light.direct += material.opacity * material.albedo * block_light(front);
    } else if (is_metal) {
        light = sum(light, shade_metal(front, material, key, reflected));
    }
    if (!is_open && front.is_block && material.emission == 0.0 && closeness(front.block, 1.0) > 0.0) {
        float crease = crease_light(front.block);
        light = Light(light.direct * mix(1.0, crease, DIRECT_CREASE), light.ambient * crease);
    }
    if (LOW_QUALITY) {
        light = Light(light.direct + light.ambient * openness * ambient_light(front.normal), vec3(0.0));
    }
    return light;
}

void main() {
    uint kind = LAYERS ? TILE_LAYERED : SURFACES ? TILE_MATT : TILE_SKY;
    uvec2 pixel = listed_tile(kind, gl_WorkGroupID.x) + gl_LocalInvocationID.xy;
    if (!is_in_batch(pixel)) {
        return;
    }
    uint index = pixel_index(pixel);
    Ray ray = camera_ray(pixel);
    Surface surface = surfaces[index];
    float t = distances[index];
    uint face = surface_field(surface, SURFACE_FACE_SHIFT);
    // Clouds lie behind all ground, and show only as that fades altogether.
    float fade = is_found(face) ? smoothstep(0.6, 1.0, haze_at(t).g) : 1.0;
    bool shows_sky = fade > 0.0 || (surface.details & VOXEL_GROUND) == 0u;
    vec3 clear_air = sky(ray.direction);
    vec3 lights = is_outdoors() && !is_found(face) ? heavens(ray.direction) : vec3(0.0);
    vec3 air = clouded(clear_air + lights, ray.direction, shows_sky);
    Light light = Light(air, vec3(0.0));
    Probe probe = Probe(uvec2(0u), 0.0, FACE_MISS);

    if (SURFACES && face == FACE_INSIDE && t == 0.0) {
        light.direct = BURIED * material_of(surface.details).albedo;
    } else if (SURFACES && is_found(face)) {
        Window window = window_at(surface_field(surface, SURFACE_WINDOW_SHIFT));
        SurfacePoint surface_point = surface_point_of(surface, window, into_window(window, ray), 0.0, t * window.scale);
        light = through_haze(shade(surface_point, ray.direction, air, pixel, probe), mix(clear_air, air, fade), t);
    }
    if (HINTS && lighting.medium != 0u) {
        Material medium = material_of(lighting.medium);
        float depth = medium.kind == KIND_WATER ? min(t * lighting.base_unit, BOTTOMLESS) : 1.0;
        light = seen_through(light, medium, 0.0, depth, Light(lighting.from_above, vec3(0.0)));
    }

    float alpha = is_found(face) ? 1.0 : lighting.sky_alpha;
    float voxels = is_found(face) ? pixel_width_at(t) * lighting.base_unit : 0.0;
    radiances[index] = Radiance(pack_halves(light.direct, alpha), pack_halves(light.ambient, voxels));
    if (!LOW_QUALITY) {
        probes[index] = probe;
    }
    report_work();
}
