// Colouring ground by its height, and steepening its shading, as on a map.

#include "material.glsl"

bool has_relief(Material material) {
    return lighting.relief.z != 0.0 && (material.flags & DETAIL_MASK) != DETAIL_FLAT;
}

vec3 relief_color(SurfacePoint point) {
    float height = (float(point.cell.y - point.window.anchor.y) + point.fraction.y) * point.window.unit;
    float place = 3.0 * clamp(lighting.relief.x + lighting.relief.y * height, 0.0, 1.0);
    vec4 weights = max(1.0 - abs(place - vec4(0.0, 1.0, 2.0, 3.0)), 0.0);
    return weights * mat3x4(lighting.ramp_red, lighting.ramp_green, lighting.ramp_blue);
}

vec3 relief_normal(vec3 normal) {
    return normalize(vec3(normal.x, normal.y / lighting.relief.z, normal.z));
}
