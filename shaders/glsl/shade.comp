#version 450
// Shades each pixel's first surface, from what its shadow ray and its layers have found.

#include "layout.glsl"
#include "camera.glsl"
#include "hits.glsl"
#include "surfaces.glsl"
#include "sky.glsl"
#include "surface_point.glsl"
#include "finish.glsl"
#include "texturing.glsl"
#include "shading.glsl"
#include "crease.glsl"
#include "probing.glsl"

layout(binding = BINDING_RADIANCES, std430) writeonly buffer RadianceBlock { Radiance radiances[]; };
layout(binding = BINDING_PROBES, std430) writeonly buffer ProbeBlock { Probe probes[]; };

// The depth, in voxels, of water with nothing behind it.
const float BOTTOMLESS = 1e4;
// Ground seen from within, as a part of its colour.
const float BURIED = 0.04;
// The part of a crease's shade that direct light has too.
const float DIRECT_CREASE = 0.6;
// A rougher metal's image is too blurred to be followed from frame to frame.
const float MAX_MIRROR_ROUGHNESS = 0.3;
// An image in water draws the eye this many times as much as the bed, which is blurred and tinted.
const float MIRROR_CONTRAST = 3.0;

// Where a probe is, before it has any light. `cell` is that of its origin, and `t` its distance.
Probe probe_at(Window window, ivec3 cell, uint facing, float t) {
    float plane = dot(vec3(cell - window.anchor), vec3(normal_of(facing & 7u))) / window.scale;
    return Probe(uvec2(0u), HAS_FORMS && facing >= PROBE_SMOOTH ? t : plane, facing);
}

// In place of probes, judges the part of the ambient light that arrives by how near the thing is
// that has stopped a point's one ray.
float openness_of(SurfacePoint point, uint ray) {
    const float NOOK = 0.25, OPEN = 0.9;
    float clear = ray_at(ray).payload == UNLIT ? min(segment_at(ray).far / nook_reach(point), 1.0) : 1.0;
    return mix(NOOK, OPEN, sqrt(clear));
}

Light light_of(LayerLight layer, uint ray) {
    vec3 sunlit = float(ray_at(ray).payload == LIT) * unpack_halves(layer.sunlit).rgb;
    return Light(unpack_halves(layer.direct).rgb + sunlit, unpack_halves(layer.ambient).rgb);
}

// The light from a surface, before the haze in front of it. `beyond` is as in Radiance.
Light shade(SurfacePoint point, vec3 direction, vec3 air, uvec2 pixel, out Probe probe, inout float beyond) {
    probe = probe_at(point.window, point.cell, facing_of(point), point.t);
    uint shadow_ray = ray_index(pixel, SLOT_FRONT);
    float key = float(ray_at(shadow_ray).payload == LIT && (!LOW_QUALITY || faces_key(point, key_direction(pixel))));
    Material material = material_at(point);
    bool is_open = LAYERS && is_see_through(point.voxel, material);

    vec3 sunlit;
    Light light = shade_opaque(point, material, direction, true, sunlit);
    light.direct += key * sunlit;
    if (LAYERS) {
        uint ray = ray_index(pixel, SLOT_REFLECTED);
        LayerLight image = layer_at(ray);
        Light reflected = light_of(image, ray);
        // Only a flat mirror's image lies as far behind it as the thing does in front.
        float shown_depth = is_on_grid(point) && (is_open || material.roughness < MAX_MIRROR_ROUGHNESS) ? image.depth : 0.0;
        if (is_open) {
            ray = ray_index(pixel, SLOT_BEHIND);
            LayerLight layer = layer_at(ray);
            bool is_hit = layer.depth < MAX_DISTANCE;
            Light behind = is_hit ? light_of(layer, ray) : Light(air, vec3(0.0));
            if (is_water(point, material)) {
                behind.ambient *= UNPROBED;
            } else if (is_hit && !LOW_QUALITY) {
                // A pane shows a place with ambient light of its own.
                probe = probe_at(point.window, ray_at(ray).cell, layer.facing, point.t + layer.depth);
                probe.light = PROBE_FROM_BEHIND;
            }
            float depth = is_hit ? layer.depth * lighting.base_unit : BOTTOMLESS;
            light = shade_open(material, shading_normal(point, material), direction, key, behind, depth, reflected);
            light.direct += material.opacity * material.albedo * block_light(point);
            float mirrored = fresnel(material, point.normal, direction);
            float clear = (1.0 - mirrored) * clearness(material, material.opacity, is_water(point, material) ? depth : 1.0);
            shown_depth = clear > MIRROR_CONTRAST * mirrored ? layer.depth : shown_depth;
        } else {
            light = sum(light, shade_metal(point, material, key, reflected));
        }
        beyond = 1.0 + shown_depth / max(point.t, 1e-3);
    }
    if (!is_open && point.is_block && material.emission == 0.0 && closeness(point.block, 1.0) > 0.0) {
        float crease = crease_light(point.block);
        light = Light(light.direct * mix(1.0, crease, DIRECT_CREASE), light.ambient * crease);
    }
    if (LOW_QUALITY) {
        vec3 ambient = openness_of(point, shadow_ray) * ambient_light(point.normal);
        light = Light(light.direct + light.ambient * ambient, vec3(0.0));
    }
    return light;
}

void main() {
    Job job;
    if (!take_job(job)) {
        return;
    }
    Ray ray = camera_ray(job.pixel);
    Surface surface = surface_at(job.pixel);
    float t = SURFACES ? surface.t : MAX_DISTANCE;
    // Clouds lie behind all ground, and show only as that fades altogether.
    float fade = SURFACES ? smoothstep(0.6, 1.0, haze_at(t).g) : 1.0;
    bool shows_sky = fade > 0.0 || (surface.details & VOXEL_GROUND) == 0u;
    vec3 clear_air = sky(ray.direction);
    vec3 lights = !SURFACES && is_outdoors() ? heavens(ray.direction) : vec3(0.0);
    vec3 air = clouded(clear_air + lights, ray.direction, shows_sky);
    Light light = Light(air, vec3(0.0));
    Probe probe = Probe(uvec2(0u), 0.0, FACE_MISS);
    float beyond = 0.0;

    if (SURFACES && is_buried(surface)) {
        light.direct = BURIED * material_of(surface.details).albedo;
    } else if (SURFACES) {
        light = shade(front_point(surface, ray), ray.direction, air, job.pixel, probe, beyond);
        light = through_haze(light, mix(clear_air, air, fade), t);
    }
    if (HINTS && lighting.medium != 0u) {
        Material medium = material_of(lighting.medium);
        float depth = medium.kind == KIND_WATER ? min(t * lighting.base_unit, BOTTOMLESS) : 1.0;
        light = seen_through(light, medium, 0.0, depth, Light(lighting.from_above, vec3(0.0)));
    }

    float alpha = SURFACES ? 1.0 : lighting.sky_alpha;
    uint index = output_index(job.pixel);
    radiances[index].direct = pack_halves(light.direct, alpha);
    if (!LOW_QUALITY) {
        radiances[index].ambient = pack_halves(light.ambient, beyond);
        probes[index] = probe;
    }
    report_work();
}
