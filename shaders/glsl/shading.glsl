// How materials return light.

// The most by which a voxel's brightness differs from its material's.
const float GRAIN = 0.06;
// The most by which wide patches differ, in each channel. So they drift between warm and cool.
const vec3 MOTTLE = vec3(0.26, 0.13, 0.04);
// Walls get less sun than is due, or with the sun behind the eye steps would look flat.
const float WALL_SUNLIGHT = 0.8;
// Water sends back this part of what paint of its colour would.
const float WATER_SCATTER = 0.6;
// What is seen in a mirror or under water takes this part of the ambient light in front of it.
const float UNPROBED = 0.7;

// Light on its way to the eye. The ambient part is yet to be multiplied by the pooled probes.
struct Light {
    vec3 direct;
    vec3 ambient;
};

Light scaled(Light light, vec3 factor) {
    return Light(light.direct * factor, light.ambient * factor);
}

Light sum(Light a, Light b) {
    return Light(a.direct + b.direct, a.ambient + b.ambient);
}

// Puts the air between the eye and a distance in front of some light.
Light through_haze(Light light, vec3 air, float t) {
    vec3 haze = haze_at(t);
    return sum(scaled(light, 1.0 - haze), Light(air * haze, vec3(0.0)));
}

// The sun's highlight, for a unit reflectance: Blinn and Phong's, normalised.
vec3 highlight(vec3 normal, vec3 direction, float roughness) {
    float width = max(roughness * roughness, 0.03);
    float exponent = 2.0 / (width * width);
    vec3 halfway = lighting.key - direction;
    float alignment = max(dot(normal, halfway) / max(length(halfway), 1e-6), 1e-6);
    return key_light_on(normal) * (exponent + 2.0) / 8.0 * pow(alignment, exponent);
}

// What a surface point's colour is multiplied by: a grain for each voxel, and patches of two sizes. Varying
// colour here, and not by materials, keeps equal nodes equal.
vec3 variation(SurfacePoint point) {
    ivec3 voxel = point.block.grain - ivec3(point.block.normal);
    float grain = point.is_block ? GRAIN * closeness(point.block, 1.0) * cell_noise(voxel & GRAIN_MASK) : 0.0;
    ivec2 sheared = voxel.xz + ivec2(voxel.y, -voxel.y);
    float patches = 0.65 * grid_noise(sheared, vec2(0.0), 7).z;
    if (!LOW_QUALITY) {
        ivec2 turned = ivec2(sheared.x + sheared.y, sheared.x - sheared.y);
        patches += 0.35 * closeness(point.block, 16.0) * grid_noise(turned, vec2(0.0), 5).z;
    }
    return (1.0 + grain) * (1.0 + float(lighting.is_mottled) * MOTTLE * patches);
}

// The light that a surface scatters and gives off in shadow, and what the sun or the moon adds to
// that. What its metal mirrors is left out.
Light shade_opaque(SurfacePoint point, Material material, vec3 direction, bool is_mirrored, out vec3 sunlit) {
    vec3 albedo = min(material.albedo * variation(point), 1.0);
    float matt = is_mirrored ? 1.0 - material.metalness : 1.0;
    float upright = mix(WALL_SUNLIGHT, 1.0, abs(point.normal.y));
    sunlit = albedo * matt * upright * key_light_on(point.normal);
    if (HINTS) {
        vec3 specular = mix(vec3(material.reflectance), albedo, 0.5 * material.metalness);
        sunlit += specular * highlight(point.normal, direction, material.roughness);
    }
    return Light(emitted(material) + albedo * block_light(point), albedo * matt);
}

// The light of a metal that mirrors `reflected`. Where no rays blur that, roughness makes it matt.
Light shade_metal(SurfacePoint point, Material material, float key, Light reflected) {
    float matt = BOUNCES ? 0.5 * material.roughness : material.roughness;
    Light scattered = Light(key * key_light_on(point.normal), vec3(1.0));
    Light light = sum(scaled(reflected, vec3(1.0 - matt)), scaled(scattered, vec3(matt)));
    return scaled(light, material.albedo * material.metalness);
}

// The part of the light from behind that gets through a depth of glass or water.
float clearness(Material medium, float opacity, float voxels) {
    return (1.0 - opacity) * exp(-medium.attenuation * voxels);
}

// After Schlick's approximation of Fresnel's reflectance, but wider, as for a rough surface.
float fresnel(Material material, vec3 normal, vec3 direction) {
    float grazing = clamp(1.0 + dot(normal, direction), 0.0, 1.0);
    return mix(material.reflectance, 0.9, grazing * grazing * grazing * grazing);
}

// The light that gets through a depth of glass or water, with the light that it scatters.
Light seen_through(Light behind, Material medium, float opacity, float voxels, Light lit_by) {
    float clear = clearness(medium, opacity, voxels);
    vec3 hue = medium.albedo / max(greatest(medium.albedo), 1e-3);
    vec3 tint = mix(sqrt(hue), vec3(1.0), clear * clear * clear * clear);
    return sum(scaled(behind, tint * clear), scaled(lit_by, medium.albedo * (1.0 - clear)));
}

// A surface of glass or water, in front of light that comes from `voxels` farther on.
Light shade_open(
    Material material, vec3 normal, vec3 direction, float key, Light behind, float voxels, Light reflected
) {
    bool water = material.kind == KIND_WATER;
    Light lit_by = scaled(Light(key * key_light_on(normal), vec3(1.0)), vec3(water ? WATER_SCATTER : 1.0));
    // Rays do not find the far side of glass, so it is taken for a pane.
    Light light = seen_through(behind, material, material.opacity, water ? voxels : 1.0, lit_by);

    float reflectance = fresnel(material, normal, direction);
    light = sum(scaled(light, vec3(1.0 - reflectance)), scaled(reflected, vec3(reflectance)));
    light.direct += key * material.reflectance * highlight(normal, direction, material.roughness);
    return light;
}
