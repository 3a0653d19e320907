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

// Ground seen from within, as a part of its colour.
const float BURIED = 0.04;
// The part of a crease's shade that direct light has too.
const float DIRECT_CREASE = 0.6;
// A rougher metal's image is too blurred to be followed from frame to frame.
const float MAX_MIRROR_ROUGHNESS = 0.3;
// An image in water draws the eye this many times as much as the bed, which is blurred and tinted.
const float MIRROR_CONTRAST = 3.0;
// Over smooth ground, water fades in over this depth, in voxels.
const float SHORE_DEPTH = 1.5;

// Where a probe is, before it has any light. `cell` is that of its origin, and `t` its distance.
Probe probe_at(Window window, ivec3 cell, uint facing, float t) {
    float plane = dot(vec3(cell - window.anchor), vec3(normal_of(facing & 7u))) / window.scale;
    return Probe(uvec2(0u), LOW_QUALITY || HAS_FORMS && facing >= PROBE_SMOOTH ? t : plane, facing);
}

// `key` is the light that the first surface's own shadow ray has brought.
Light light_of(LayerLight layer, uint ray, vec3 key, float ambient) {
    // At low quality a layer has no shadow ray, and is not sunlit in a cave.
    vec3 sunshine = light_carried(ray) * (LOW_QUALITY && is_outdoors() ? max(key, lighting.openness) : vec3(1.0));
    vec3 direct = unpack_halves(layer.direct).rgb + sunshine * unpack_halves(layer.sunlit).rgb;
    return Light(direct, ambient * unpack_halves(layer.ambient).rgb);
}

// A surface of glass or water. `shown_depth` is how far behind it the thing lies that it chiefly shows.
Light shade_open(
    SurfacePoint point, Material material, vec3 direction, uvec2 pixel, vec3 key, Light reflected,
    inout Probe probe, inout float shown_depth
) {
    uint ray = ray_index(pixel, SLOT_BEHIND);
    LayerLight layer = layer_at(ray);
    bool is_hit = layer.depth < MAX_DISTANCE, is_entry = !is_exit(point.voxel);
    bool is_bed = is_entry && is_water(point, material);
    vec3 normal = shading_normal(point, material);
    float ratio = index_of(lighting.medium) / index_of(point.voxel);
    float reflectance = ratio > 1.0 ? exact_fresnel(ratio, normal, direction) : is_entry ? fresnel(material, normal, direction) : 0.0;
    if (is_hit && !is_bed && reflectance < 1.0) {
        // A pane shows a place with ambient light of its own.
        probe = probe_at(point.window, ray_at(ray).cell, layer.facing | PROBE_ALL_LIGHTS, point.t + (LOW_QUALITY ? 0.0 : layer.depth));
        probe.light = PROBE_FROM_BEHIND;
    }
    Light light = light_of(layer, ray, key, is_bed ? UNPROBED : 1.0);
    float clear = 1.0;
    if (is_entry) {
        float depth = unpack_halves(layer.direct).a;
        bool has_shore = is_bed && is_hit && layer.facing >= PROBE_SMOOTH;
        float presence = has_shore ? smoothstep(0.0, SHORE_DEPTH, depth) : 1.0;
        reflectance *= presence;
        Light lit_by = Light(key * key_light_on(normal), vec3(1.0));
        light = filtered(light, filtering_by(material, presence * material.opacity, depth), lit_by);
        light.direct += material.opacity * material.albedo * block_light(point);
        clear = clearness(material, material.opacity, depth);
    }
    shown_depth = (1.0 - reflectance) * clear > MIRROR_CONTRAST * reflectance ? layer.depth : shown_depth;
    light = sum(scaled(light, vec3(1.0 - reflectance)), scaled(reflected, vec3(reflectance)));
    light.direct += float(is_entry) * key * material.reflectance * highlight(normal, direction, material.roughness);
    return light;
}

// The light from a surface, before the haze in front of it. `beyond` is as in Radiance.
Light shade(SurfacePoint point, vec3 direction, uvec2 pixel, out Probe probe, inout float beyond) {
    probe = probe_at(point.window, point.cell, facing_of(point) | (LAYERS ? PROBE_ALL_LIGHTS : 0u), point.t);
    vec3 key = light_carried(ray_index(pixel, SLOT_FRONT)) * through_clouds(point.window, point.cell);
    Material material = material_at(point);
    bool is_open = LAYERS && is_see_through(point.voxel, material);

    Shaded shaded = shade_opaque(point, material, direction, true);
    Light light = shaded.light;
    light.direct += key * shaded.sunlit;
    if (!LAYERS && lighting.sharp_lights != 0u) {
        uint ray = ray_index(pixel, SLOT_LIGHT);
        vec3 lit = light_carried(ray);
        light.direct += lit == vec3(0.0) ? lit : light.ambient * lit * max(dot(shaded.normal, segment_at(ray).ray.direction), 0.0);
    }
    if (LAYERS) {
        uint ray = ray_index(pixel, SLOT_REFLECTED);
        LayerLight image = layer_at(ray);
        Light reflected = light_of(image, ray, key, UNPROBED);
        // Only a flat mirror's image lies as far behind it as the thing does in front.
        float shown_depth = is_on_grid(point) && (is_open || material.roughness < MAX_MIRROR_ROUGHNESS) ? image.depth : 0.0;
        if (is_open) {
            light = shade_open(point, material, direction, pixel, key, reflected, probe, shown_depth);
        } else {
            light = sum(light, shade_metal(point, material, key, reflected));
        }
        beyond = 1.0 + shown_depth / max(point.t, 1e-3);
    }
    if (!is_open && point.is_block && material.emission == 0.0 && closeness(point.block, 1.0) > 0.0) {
        float crease = crease_light(point.block);
        light = Light(light.direct * mix(1.0, crease, DIRECT_CREASE), light.ambient * crease);
    }
    // At low quality the probes are of faces that look any way.
    light.ambient *= LOW_QUALITY ? ambient_lean(normal_facing(probe.facing)) : 1.0;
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
    vec3 clear_air = sky(ray.direction);
    vec3 lights = !SURFACES && is_outdoors() ? heavens(ray.direction) : vec3(0.0);
    vec3 air = clouded(clear_air + lights, ray.direction, fade > 0.0);
    Light light = Light(air, vec3(0.0));
    Probe probe = Probe(uvec2(0u), 0.0, FACE_MISS);
    float beyond = 0.0;

    if (SURFACES && is_buried(surface)) {
        light.direct = BURIED * material_of(surface.details).albedo;
    } else if (SURFACES) {
        light = shade(front_point(surface, ray), ray.direction, job.pixel, probe, beyond);
        light = through_haze(light, mix(clear_air, air, fade), t);
    }
    if (HINTS && lighting.medium != 0u) {
        Filtering filtering = filtering_by(material_of(lighting.medium), 0.0, ONE_WAY * min(t * lighting.base_unit, 1e6));
        light = filtered(light, filtering, medium_light(ray.direction));
    }

    float alpha = SURFACES ? 1.0 : lighting.sky_alpha;
    uint index = output_index(job.pixel);
    bool is_shared = LOW_QUALITY && LAYERS && job.slot == SLOT_QUAD;
    Radiance radiance = Radiance(pack_halves(light.direct, alpha), pack_halves(light.ambient, is_shared ? -1.0 : beyond));
    radiances[index] = radiance;
    if (is_shared) {
        radiances[output_index(job.pixel ^ uvec2(1u, 0u))] = radiance;
        radiances[output_index(job.pixel ^ uvec2(0u, 1u))] = radiance;
        radiances[output_index(job.pixel ^ 1u)] = radiance;
    }
    if (!LOW_QUALITY || job.pixel == probing_pixel(job.pixel / batch.probe_stride)) {
        probes[index] = probe;
    }
    report_work();
}
