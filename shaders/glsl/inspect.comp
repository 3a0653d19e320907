#version 450
// The debug views: what each pixel's ray ends in, what that cost, and how the root has grown.

#include "layout.glsl"
#include "tree.glsl"
#include "camera.glsl"
#include "halves.glsl"
#include "surfaces.glsl"

layout(binding = BINDING_INSPECTION) uniform InspectionBlock { Inspection inspection; };
layout(binding = BINDING_CUBES, std430) readonly buffer CubeBlock { vec4 cubes[]; };
EARLIER(BINDING_DISTANCES, StepsBlock, steps);
layout(binding = BINDING_RADIANCES, std430) writeonly buffer RadianceBlock { Radiance radiances[]; };
layout(binding = BINDING_PROBES, std430) writeonly buffer ProbeBlock { Probe probes[]; };

const vec3 NOTHING = vec3(0.012, 0.016, 0.028);
const vec3 GROUND_BUD = vec3(0.16, 0.62, 0.20);
const vec3 OPEN_BUD = vec3(0.08, 0.32, 0.80);
const vec3 BRANCH = vec3(0.42, 0.20, 0.78);
const vec3 FEATURE = vec3(0.80, 0.34, 0.05);
const vec3 FROM_THE_LAMP = normalize(vec3(-0.35, 0.8, 0.5));
const float WHITE_STEPS = 128.0;

vec3 hue_of(float level) {
    vec3 wheel = clamp(abs(mod(level * 0.75 + vec3(0.0, 4.0, 2.0), 6.0) - 3.0) - 1.0, 0.0, 1.0);
    return mix(vec3(0.04), vec3(0.8), wheel * wheel);
}

vec3 heat_of(float steps) {
    float heat = sqrt(min(steps / WHITE_STEPS, 1.0));
    vec3 cold = mix(vec3(0.0, 0.0, 0.04), vec3(0.12, 0.01, 0.35), smoothstep(0.0, 0.25, heat));
    vec3 warm = mix(cold, vec3(0.8, 0.06, 0.02), smoothstep(0.25, 0.55, heat));
    return mix(mix(warm, vec3(0.8, 0.6, 0.03), smoothstep(0.5, 0.8, heat)), vec3(0.8), smoothstep(0.8, 1.0, heat));
}

// The packed voxel that fills a cell of a node, or 0 if it is empty or mixed.
uint filling_of(uvec4 node, uint bit) {
    if (!is_set(node.xy, bit)) {
        return 0u;
    }
    if (is_brick(node)) {
        return voxel_of(node, bit);
    }
    uvec4 child = load_entry(child_index(node, bit));
    bool is_bud = child.xy == uvec2(~0u) && child.w >> 16 == ENTRY_BRICK >> 16;
    return is_bud ? child.w & VOXEL_MASK : 0u;
}

// The logarithm of the side of the bud that holds a solid cell. Entries are two levels apart, so a
// bud of an odd level shows as eight equal cells.
int bud_size(Window window, ivec3 cell, int size) {
    uvec4 node = load_entry(window.visible_root);
    int shift = window.shift;
    uint bit = cell_bit(cell, shift), filling = filling_of(node, bit);
    for (; filling == 0u && shift > size && is_set(node.xy, bit); filling = filling_of(node, bit)) {
        node = load_entry(child_index(node, bit));
        shift -= 2;
        bit = cell_bit(cell, shift);
    }
    // The root's cells need not line up with the level above them.
    bool is_doubled = filling != 0u && shift < window.shift;
    for (uint other = 1u; other < 8u && is_doubled; other++) {
        is_doubled = filling_of(node, bit ^ (other & 1u | (other & 2u) << 1 | (other & 4u) << 2)) == filling;
    }
    return shift + int(is_doubled);
}

// 1 on an edge of a cube and 0 a pixel away, for a point on its face, `inside` from its nearest sides.
float edge_at(vec3 inside, float pixel) {
    float middle = inside.x + inside.y + inside.z - least(inside) - greatest(inside);
    return 1.0 - smoothstep(0.4 * pixel, 1.2 * pixel, middle);
}

// The colour of a node, with its edges where it is several pixels wide.
vec3 node_color(Ray ray, Surface surface) {
    Window window = window_at(surface_field(surface, SURFACE_WINDOW_SHIFT));
    float pixel = pixel_width_at(surface.t) * window.scale;
    int size = int(surface_field(surface, SURFACE_SIZE_SHIFT));
    bool is_facet = (surface.form & FORM_MASK) == FORM_FACET;
    bool is_summary = size > 0 && float(1 << size) <= pixel * view.finest_pixels;
    bool is_bud = !is_summary && !is_facet, is_world_bud = is_bud && figure_of(surface) == 0u;
    size = is_facet ? 0 : is_world_bud ? bud_size(window, surface.cell, size) : size;

    vec3 color = is_bud ? (surface.details & VOXEL_GROUND) != 0u ? GROUND_BUD : OPEN_BUD : is_summary ? BRANCH : FEATURE;
    color = inspection.subject == SHOW_LEVEL ? hue_of(float(size) + log2(window.unit)) : color;
    Ray local = into_window(window, ray);
    float side = float(1 << size);
    vec3 at = vec3(local.cell - (surface.cell >> size << size)) + local.fraction + local.direction * surface.t * window.scale;
    float edge = is_world_bud ? edge_at(abs(min(at, side - at)), pixel) : 0.0;
    return color * (1.0 - 0.7 * edge * smoothstep(2.0, 8.0, side / pixel));
}

// Tints a surface at `t` by the smallest of the root's cubes that holds it, and draws their edges.
vec3 with_roots(vec3 color, Ray ray, float t) {
    vec3 origin = vec3(ray.cell) + ray.fraction;
    vec3 inverse = 1.0 / mix(ray.direction, vec3(1e-9), lessThan(abs(ray.direction), vec3(1e-9)));
    vec3 tint = vec3(0.3);
    vec4 lines = vec4(0.0);
    for (uint index = inspection.cubes; index-- > 0u;) {
        vec3 low = cubes[index].xyz - origin, high = low + cubes[index].w;
        vec3 hue = hue_of(float(inspection.first_level + index));
        float enters = greatest(min(low * inverse, high * inverse));
        float leaves = least(max(low * inverse, high * inverse));
        tint = enters <= t && t <= leaves ? mix(hue, vec3(0.5), 0.35) : tint;
        for (int end = 0; end < 2; end++) {
            float time = end == 0 ? leaves : enters;
            vec3 at = ray.direction * time;
            float edge = edge_at(abs(min(at - low, high - at)), 1.5 * pixel_width_at(time));
            // An edge that is behind the ground shows faintly.
            edge *= enters > leaves || time <= 0.0 ? 0.0 : time > t ? 0.2 : 1.0;
            lines = mix(lines, vec4(1.25 * hue, 1.0), edge);
        }
    }
    return (t < MAX_DISTANCE ? color * tint : color) * (1.0 - lines.a) + lines.rgb;
}

void main() {
    uvec2 pixel = own_place();
    if (!is_in_batch(pixel)) {
        return;
    }
    Ray ray = camera_ray(pixel);
    Surface surface = surface_at(pixel);
    uint index = pixel_index(pixel);

    vec3 color = NOTHING;
    if (face_of(surface) < FACE_INSIDE) {
        bool is_facet = (surface.form & FORM_MASK) == FORM_FACET;
        vec3 normal = is_facet ? unpack_fine_normal(surface.normal) : vec3(normal_of(face_of(surface)));
        color = vec3(0.6 + 0.5 * dot(normal, FROM_THE_LAMP));
        color *= inspection.subject == SHOW_ROOTS ? vec3(0.6) : node_color(ray, surface);
    }
    color = inspection.subject == SHOW_STEPS ? heat_of(uintBitsToFloat(fetch_word(steps, index))) : color;
    color = inspection.subject == SHOW_ROOTS ? with_roots(color, ray, surface.t) : color;
    radiances[index] = Radiance(pack_halves(color, 1.0), uvec2(0u));
    probes[index] = Probe(uvec2(0u), 0.0, FACE_MISS);
}
