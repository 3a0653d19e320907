// How materials return light.

#include "detail.glsl"
#include "medium.glsl"

// Walls get less sun than is due, or with the sun behind the eye steps would look flat.
const float WALL_SUNLIGHT = 0.8;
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

// The light of air or water whose colour in the open is `lit`. For an eye that is shut in, it follows the
// light on the surface behind it, and so is dark in a cave.
Light sheltered(vec3 lit) {
    const float MAX_GAIN = 3.0;
    // An interior's haze glows by itself.
    float open = is_outdoors() ? lighting.openness : 1.0;
    return Light(lit * open, (1.0 - open) * min(lit / max(lighting.from_above, 1e-4), MAX_GAIN));
}

// Puts the air between the eye and a distance in front of some light.
Light through_haze(Light light, vec3 air, float t) {
    vec3 haze = haze_at(t);
    return sum(scaled(light, 1.0 - haze), scaled(sheltered(air), haze));
}

Light filtered(Light behind, Filtering filtering, Light lit_by) {
    return sum(scaled(behind, filtering.transmitted), scaled(lit_by, filtering.scattered));
}

// What lights the water or glass that the eye is in, along a direction. It is brighter above.
Light medium_light(vec3 direction) {
    return sheltered((lighting.from_above + 0.6 * key_light_on(vec3(0.0, 1.0, 0.0))) * (0.75 + 0.5 * direction.y));
}

// The sun's highlight, for a unit reflectance: Blinn and Phong's, normalised.
vec3 highlight(vec3 normal, vec3 direction, float roughness) {
    float width = max(roughness * roughness, 0.03);
    float exponent = 2.0 / (width * width);
    vec3 halfway = lighting.key - direction;
    float alignment = max(dot(normal, halfway) / max(length(halfway), 1e-6), 1e-6);
    return key_light_on(normal) * (exponent + 2.0) / 8.0 * pow(alignment, exponent);
}

// An opaque surface, without what its metal mirrors.
struct Shaded {
    // What it scatters and gives off in shadow.
    Light light;
    // What the sun or the moon adds to that.
    vec3 sunlit;
    vec3 normal;
};

Shaded shade_opaque(SurfacePoint point, Material material, vec3 direction, bool is_first) {
    vec3 normal;
    vec3 albedo = textured_albedo(point, material, is_first, normal);
    float matt = is_first ? 1.0 - material.metalness : 1.0;
    float upright = mix(WALL_SUNLIGHT, 1.0, abs(point.normal.y));
    vec3 sunlit = albedo * matt * upright * key_light_on(normal);
    if (HINTS) {
        vec3 specular = mix(vec3(material.reflectance), albedo, 0.5 * material.metalness);
        sunlit += specular * highlight(normal, direction, material.roughness);
    }
    return Shaded(Light(emitted(material) + albedo * block_light(point), albedo * matt), sunlit, normal);
}

// The light of a metal that mirrors `reflected`. Where no rays blur that, roughness makes it matt.
Light shade_metal(SurfacePoint point, Material material, vec3 key, Light reflected) {
    float matt = HIGH_QUALITY ? 0.5 * material.roughness : material.roughness;
    Light scattered = Light(key * key_light_on(point.normal), vec3(1.0));
    Light light = sum(scaled(reflected, vec3(1.0 - matt)), scaled(scattered, vec3(matt)));
    return scaled(light, material.albedo * material.metalness);
}
