// Next-event estimation: aiming a ray at one of the lamps and lights, which a walk down their light
// tree chooses (Conty Estevez and Kulla, "Importance Sampling of Many Lights with Adaptive Tree Splitting", 2018).

#include "lights.glsl"
#include "material.glsl"
#include "rays.glsl"

// Within this many voxels of a lamp an aimed ray is noisy, and a random one finds it well. So there
// they share its light (Kollig and Keller, "Illumination in the Presence of Weak Singularities", 2004).
const float NEAR_LAMP = 3.0;

// The part of a lamp's light that aimed rays carry, at the square of a distance.
float aimed_share(float squared) {
    return min(squared / (NEAR_LAMP * NEAR_LAMP), 1.0);
}

// The part that counts for a random ray, which has met a material at `t`.
float chance_share(Material material, Window window, Ray ray, float t) {
    // Half a voxel on, it is within the lamp.
    vec3 point = among_lamps(window, ray.cell, ray.fraction) + ray.direction * (t + 0.5);
    bool is_listed = LAMPS && (material.flags & MATERIAL_AIMED) != 0u && has_lamps(window)
        && all(greaterThanEqual(point, lighting.lamps_low)) && all(lessThan(point, lighting.lamps_high));
    return is_listed ? 1.0 - aimed_share(t * t) : 1.0;
}

float importance_of(LightNode node, vec3 point, vec3 normal) {
    vec3 way = node.center - point;
    float distance = length(way);
    float cosine = max((dot(way, normal) + node.radius) / max(distance + node.radius, 1e-4), 0.0);
    return node.power * cosine / max(distance * distance + 0.25 * node.radius * node.radius, 1e-8);
}

// The link to the lamp or light that a number leads to. `chance` is that of the choice, or 0 if none can shine.
uint choose_lamp(vec3 point, vec3 normal, inout float number, out float chance) {
    uint link = 0u;
    chance = 1.0;
    bool going = true;
    for (; going;) {
        LightNode lower = read_LightNode(lamps, link), upper = read_LightNode(lamps, link + 1u);
        vec2 weights = vec2(importance_of(lower, point, normal), importance_of(upper, point, normal));
        vec2 shares = weights / max(weights.x + weights.y, 1e-30);
        bool is_upper = number >= shares.x && shares.y > 0.0;
        float share = is_upper ? shares.y : shares.x;
        number = min((number - (is_upper ? shares.x : 0.0)) / max(share, 1e-30), BELOW_ONE);
        chance *= share;
        link = is_upper ? upper.link : lower.link;
        going = link < LINK_LAMP && chance > 0.0;
    }
    return link;
}

// A point of a lamp: on one of the three faces that may look its way, by how large each seems.
LightSample sample_lamp(uint index, vec3 point, float number, vec2 place) {
    Lamp lamp = read_Lamp(lamps, index);
    mat3 axes = mat3(lamp.x, lamp.y, lamp.z);
    vec3 halves = vec3(length(lamp.x), length(lamp.y), length(lamp.z)), areas = 4.0 * halves.yzx * halves.zxy;
    vec3 local = (point - lamp.center) * axes / halves, heights = max(abs(local) - halves, 0.0);
    vec3 is_open = vec3(uvec3(lamp.faces) >> uvec3(0u, 2u, 4u) + uvec3(greaterThan(local, vec3(0.0))) & 1u);
    vec3 squares = dot(local, local) - local * local + heights * heights + 0.25 * areas;
    vec3 weights = is_open * areas * heights * inversesqrt(squares) / squares;
    float total = dot(weights, vec3(1.0)), pick = number * total;
    int axis = pick >= weights.x + weights.y && weights.z > 0.0 ? 2 : pick >= weights.x && weights.y > 0.0 ? 1 : 0;

    vec3 is_axis = vec3(equal(ivec3(axis), ivec3(0, 1, 2))), outwards = is_axis * sign(local);
    vec2 across = 2.0 * place - 1.0;
    vec3 way = lamp.center + axes * (outwards + is_axis.zxy * across.x + is_axis.yzx * across.y) - point;
    float squared = max(dot(way, way), 1e-8), weight = dot(weights, is_axis);
    float solid_angle = dot(areas * heights, is_axis) * inversesqrt(squared) / squared;
    float share = weight > 0.0 ? aimed_share(squared) * solid_angle / (0.5 * TAU) * total / weight : 0.0;
    vec3 lift = axes * (outwards / halves) * min(lamp.lift, dot(heights, is_axis));
    return LightSample(way + lift, emitted(material_of(lamp.material)) * share);
}

// The light of all the lamps and lights but `left_out`, as one shadow ray can stand for it.
LightSample sample_lamps(vec3 point, vec3 normal, float number, vec2 place, uint left_out) {
    float chance;
    uint link = choose_lamp(point, normal, number, chance), index = link & LINK_LAMP - 1u;
    LightSample found = LightSample(normal, vec3(0.0));
    if (chance > 0.0 && (link & LINK_LAMP) != 0u) {
        found = sample_lamp(index, point, number, place);
    } else if (chance > 0.0 && index != left_out) {
        found = sample_light(index, point);
    }
    found.light *= cosine_of(found.way, normal) / max(chance, 1e-30);
    return found;
}

// The shadow ray of a sample, where a pixel is `footprint` wide. It stops short of any coarse cell around the lamp.
Segment segment_towards(LightSample found, Ray origin, float width, float footprint) {
    float distance = max(length(found.way), 1e-4);
    origin.direction = found.way / distance;
    return Segment(origin, max(distance - (footprint > 2.0 ? 2.0 * footprint : 0.0), 0.0), width);
}

// Russian roulette for a faint shadow ray: the payload that it is sent with, or UNLIT. At rest all are sent.
uint thinned(vec3 light, float number) {
    const float FAINT = 0.5;
    float faint = batch.probe_stride == 1u ? 0.0 : FAINT * lighting.openness * luminance(lighting.from_above);
    float chance = min(luminance(light) / max(faint, 1e-3 / lighting.exposure), 1.0);
    return number < chance ? pack_color(light / chance) : UNLIT;
}
