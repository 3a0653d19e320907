// How materials return light.

// The most by which a voxel's brightness differs from its material's.
const float GRAIN = 0.05;
// Walls get less sun than is due, or with the sun behind the eye steps would look flat.
const float WALL_SUNLIGHT = 0.76;
const float RIPPLE_SLOPE = 0.014;
// Water sends back this part of what paint of its colour would.
const float WATER_SCATTER = 0.7;

// Light on its way to the eye. The ambient part is yet to be multiplied by the pooled probes.
struct Light {
    vec3 direct;
    vec3 ambient;
};

// Keeps the part `kept` of some light, and adds `added`.
Light veiled(Light light, vec3 kept, vec3 added) {
    return Light(light.direct * kept + added, light.ambient * kept);
}

// The sun's highlight, for a unit reflectance: Blinn and Phong's, normalised.
vec3 highlight(vec3 normal, vec3 direction, float roughness) {
    float width = max(roughness * roughness, 0.03);
    float exponent = 2.0 / (width * width);
    vec3 halfway = lighting.sun - direction;
    float alignment = max(dot(normal, halfway) / max(length(halfway), 1e-6), 1e-6);
    float facing = max(dot(normal, lighting.sun), 0.0);
    return sunlight() * facing * (exponent + 2.0) / 8.0 * pow(alignment, exponent);
}

Light shade_opaque(Spot spot, vec3 direction, float sun) {
    Material material = material_of(spot.voxel);
    vec3 normal = spot.normal;
    vec3 albedo = material.albedo;
    float crease = 1.0;
    if (spot.is_block) {
        float grain = cell_noise((spot.block.grain - ivec3(spot.block.normal)) & GRAIN_MASK);
        albedo *= 1.0 + GRAIN * closeness(spot.block, 1.0) * grain;
        crease = crease_light(spot.block);
    }

    // With no reflected rays a pure metal would show only sky, so half of it stays matt.
    float mirror = 0.5 * material.metalness;
    vec3 specular = mix(vec3(material.reflectance), albedo, mirror);
    vec3 reflected = mix(sky(reflect(direction, normal)), ambient_light(normal), material.roughness);
    float facing = max(dot(normal, lighting.sun), 0.0) * mix(WALL_SUNLIGHT, 1.0, abs(normal.y));
    vec3 direct = albedo * (1.0 - mirror) * sunlight() * facing;
    if (HINTS) {
        direct += specular * highlight(normal, direction, material.roughness);
    }
    return Light(
        direct * sun * mix(crease, 1.0, 0.4) + albedo * material.emission,
        albedo * mix(ambient_light(normal), reflected, mirror) * crease);
}

// The light that gets through a depth of glass or water, with the light that it scatters.
Light seen_through(Light behind, Material medium, float opacity, float voxels, vec3 lit_by) {
    float clear = (1.0 - opacity) * exp(-medium.attenuation * voxels);
    vec3 hue = medium.albedo / max(greatest(medium.albedo), 1e-3);
    vec3 tint = mix(sqrt(hue), vec3(1.0), clear * clear * clear * clear);
    return veiled(behind, tint * clear, medium.albedo * lit_by * (1.0 - clear));
}

vec3 rippled_normal(Spot spot) {
    ivec2 voxel = spot.block.grain.xz;
    vec2 slope = noise_slope(voxel, spot.block.fraction.xz, 1) * closeness(spot.block, 0.5)
        + noise_slope(voxel + 1, spot.block.fraction.xz, 3) * closeness(spot.block, 2.0);
    return normalize(spot.normal + RIPPLE_SLOPE * vec3(slope.x, 0.0, slope.y));
}

// A surface of glass or water, in front of light that comes from `voxels` farther on.
Light shade_open(
    Spot spot, vec3 normal, vec3 direction, float sun, Light behind, float voxels, vec3 reflected
) {
    Material material = material_of(spot.voxel);
    bool water = material.kind == KIND_WATER;
    vec3 lit_by = ambient_light(normal) + sun * sunlight() * max(dot(normal, lighting.sun), 0.0);
    lit_by *= water ? WATER_SCATTER : 1.0;
    // Rays do not find the far side of glass, so it is taken for a pane.
    Light light = seen_through(behind, material, material.opacity, water ? voxels : 1.0, lit_by);

    // After Schlick's approximation of Fresnel's reflectance, but wider, as for a rough surface.
    float grazing = pow(clamp(1.0 + dot(normal, direction), 1e-6, 1.0), 4.0);
    float reflectance = mix(material.reflectance, 0.85, grazing);
    vec3 glint = sun * material.reflectance * highlight(normal, direction, material.roughness);
    return veiled(light, vec3(1.0 - reflectance), reflectance * reflected + glint);
}
