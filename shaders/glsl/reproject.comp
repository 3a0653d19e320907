#version 450
// Finds where each pixel's surface was in the last frame, and how far its history may be trusted.
//
// All positions are relative to the eye, so nothing here depends on where in the world that is.

#include "layout.glsl"
#include "camera.glsl"
#include "depth.glsl"
#include "figure.glsl"
#include "lighting.glsl"
#include "normal.glsl"
#include "past.glsl"
#include "surfaces.glsl"

layout(binding = BINDING_CHANGES, std430) readonly buffer ChangeBlock { Change changes[]; };
layout(binding = BINDING_MOVERS, std430) readonly buffer MoverBlock { Mover movers[]; };
EARLIER(BINDING_RADIANCES, RadiancesBlock, radiances);
layout(binding = BINDING_MOTIONS, std430) writeonly buffer MotionBlock { Motion motions[]; };
layout(binding = BINDING_DEPTHS, std430) writeonly buffer DepthBlock { float depths[]; };

// A surface that is seen from a direction this many radians from the last has no history: the eye has jumped.
const float MAX_PARALLAX = 0.15;
// A change takes all the history of the light within this many of its own widths, and less beyond.
const float CHANGE_REACH = 1.5;
// The smallest change counts for this many voxels across, since it may be a lamp.
const float MIN_CHANGE_VOXELS = 4.0;
// Shadows of a change are looked for in a cone of this many radians, which holds their penumbra.
const float SHADOW_SPREAD = 0.03;
// The most frames that are kept where a slow figure or its shadow passes. The clamp keeps its trail to a pixel.
const float TOUCHED_FRAMES = 3.0;
// What a mirror shows slides over it as the eye moves. Its history may last this many frames, and as many
// more as the eye takes to turn about it by MIRROR_PIXELS.
const float MIRROR_FRAMES = 3.0;
const float MIRROR_PIXELS = 0.5;

// The index of a figure among those that have moved, or their number.
uint find_mover(uint figure) {
    uint low = 0u;
    for (uint high = past.movers; low < high;) {
        uint middle = (low + high) / 2u;
        bool is_after = movers[middle].figure < figure;
        low = is_after ? middle + 1u : low;
        high = is_after ? high : middle;
    }
    return low < past.movers && movers[low].figure == figure ? low : past.movers;
}

// Whether a ray comes within `margin` of a box before `far`.
bool passes(Change change, float margin, vec3 origin, vec3 direction, float far) {
    vec3 inverse = 1.0 / mix(direction, vec3(MIN_SLOPE), lessThan(abs(direction), vec3(MIN_SLOPE)));
    vec3 a = (change.low - margin - origin) * inverse, b = (change.high + margin - origin) * inverse;
    return max(greatest(min(a, b)), 0.0) <= min(least(max(a, b)), far);
}

// Lowers the limits of a pixel's colour and light where an edit or a moved figure would leave a ghost.
vec2 heed_changes(vec2 limits, Surface surface, bool mirrors, vec3 origin, vec3 direction) {
    bool is_hit = surface.t < MAX_DISTANCE;
    vec3 point = origin + direction * (is_hit ? surface.t : 0.0);
    bool is_cube = !HAS_FORMS || (surface.form & FORM_MASK) == FORM_BLOCK;
    vec3 normal = is_cube ? vec3(normal_of(face_of(surface))) : unpack_fine_normal(surface.normal);
    // A figure's normal is in its model's terms, so any change may show in it.
    bool shows_anything = mirrors && figure_of(surface) != NO_FIGURE;
    for (uint index = 0u; index < past.changes; index++) {
        Change change = changes[index];
        vec3 gap = max(max(change.low - point, point - change.high), 0.0);
        float distance = length(gap), side = greatest(change.high - change.low);
        float margin = pixel_width_at(min(surface.t, length(change.high) + side));
        bool is_touched = passes(change, margin, origin, direction, mirrors ? MAX_DISTANCE : surface.t);
        if (is_hit) {
            margin += SHADOW_SPREAD * (distance + side) * (lighting.is_interior != 0u ? 6.0 : 1.0);
            is_touched = is_touched || passes(change, margin, point, lighting.key, MAX_DISTANCE);
            is_touched = is_touched || shows_anything
                || mirrors && passes(change, 4.0 * margin, point, reflect(direction, normal), MAX_DISTANCE);
            float widths = distance / (CHANGE_REACH * max(side, MIN_CHANGE_VOXELS / lighting.base_unit));
            limits = min(limits, max(widths * widths, change.frames));
        }
        limits.x = is_touched ? min(limits.x, min(change.frames, TOUCHED_FRAMES)) : limits.x;
    }
    return limits;
}

void main() {
    uvec2 pixel = own_place();
    if (!is_in_batch(pixel)) {
        return;
    }
    Surface surface = surface_at(pixel);
    bool is_hit = surface.t < MAX_DISTANCE, is_orthographic = view.pixel_width > 0.0;
    vec3 offset = off_center(vec2(pixel) + 0.5);
    vec3 origin = is_orthographic ? offset : vec3(0.0);
    vec3 direction = is_orthographic ? view.forward : normalize(view.forward + offset);
    vec3 point = origin + direction * (is_hit ? surface.t : 1.0);
    float beyond = unpackHalf2x16(read_Radiance(radiances, output_index(pixel)).ambient.y).y;
    // What is seen in flat water or glass moves as it would if it stood behind that.
    vec3 seen = origin + direction * (!is_hit ? 1.0 : is_orthographic ? surface.t : surface.t * max(beyond, 1.0));

    vec2 limits = past.limits;
    uint figure = is_hit ? figure_of(surface) : NO_FIGURE;
    uint mover = figure != NO_FIGURE ? find_mover(figure) : past.movers;
    if (FIGURES && mover < past.movers) {
        point = vec4(point, 1.0) * mat3x4(movers[mover].x, movers[mover].y, movers[mover].z);
        seen = point;
        limits = min(limits, float(movers[mover].limit));
    } else {
        limits = heed_changes(limits, surface, beyond > 0.0, origin, direction);
    }

    // The sky is infinitely far away.
    vec3 eye_shift = is_hit ? past.eye_shift : vec3(0.0);
    point += eye_shift;
    seen += eye_shift;
    float along = dot(seen, past.forward);
    float distance = is_orthographic ? dot(point, past.forward) : length(point);
    vec2 place = vec2(dot(seen, past.right), dot(seen, past.down)) / (is_orthographic ? 1.0 : max(along, 1e-20));
    vec2 own = (vec2(pixel.x, pixel.y + batch.first) + 0.5 + batch.jitter) / vec2(view.size) - 0.5;
    float parallax = is_orthographic ? 0.0 : length(cross(point, direction)) / max(distance, 1e-6);
    if (beyond > 0.0 && !is_orthographic) {
        limits.x = min(limits.x, MIRROR_FRAMES + MIRROR_PIXELS * view.pixel_angle / max(parallax, 1e-9));
    }
    limits = parallax > MAX_PARALLAX || along <= 0.0 ? vec2(0.0) : limits;

    uint trust = pack_trust(limits.x, limits.y, figure != NO_FIGURE ? tag_of(figure) : 0u);
    motions[output_index(pixel)] = Motion(clamp(place - own, -2.0, 2.0), is_hit ? distance : MAX_DISTANCE, trust);
    depths[output_index(pixel)] = depth_of(pixel, surface.t);
}
