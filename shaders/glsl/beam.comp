#version 450
// How far all the rays of a tile can go through empty space. Each invocation takes one corner.
//
// Scale the tile's directions so that their dominant component is 1. At time t its rays then lie
// in an axis-aligned rectangle, at most `spread * t` wide. An aligned grid of cubes at least that
// wide meets the rectangle in at most 2 x 2 cubes, and each of those holds one of its corners. So
// while all four corners are in empty cubes that wide, the whole rectangle is empty: unlike
// sampling the corners alone, this cannot step over a lone voxel.

#include "layout.glsl"
#include "tree.glsl"
#include "walk.glsl"
#include "camera.glsl"

layout(binding = BINDING_BEAMS, std430) writeonly buffer BeamBlock { float beams[]; };

// A tile whose dominant component falls below this part of its length is too wide to bound.
const float MIN_DOMINANCE = 0.25;
// Rays start this much early, so that they cross the face that they hit, whatever the rounding.
const float MARGIN = 0.9999;
// More than the error in a slope, for tiles so narrow that their rays are rounded out of them.
const float SLOPE_ERROR = 2e-6;

// The time, in a window's units, up to which a corner stays in empty cubes that are wide enough.
float clear_until(Window window, Ray ray, float spread, float near, float far) {
    // All that is around the window is empty, in cubes as wide as the root's cells.
    float reach = min(far, float(1 << window.shift) / spread);
    float leaves = reach;
    Walk walk = begin_walk(window, window.visible_root, ray);
    if (!enter(walk, ivec3(0), ivec3(4 << window.shift), near, leaves)) {
        return reach;
    }
    uint loaded = ~0u;
    uvec4 node;
    uint budget = MAX_STEPS;
    float clear;
    bool going;
    do {
        if (walk.index != loaded) {
            loaded = walk.index;
            node = load_entry(loaded);
        }
        uint bit = current_bit(walk);
        clear = walk.t;
        if (is_set(node.xy, bit)) {
            going = !is_brick(node) && !is_finer_than(walk, 2.0 * spread * walk.t);
            if (going) {
                descend(walk, node, bit);
            }
        } else {
            int size = empty_shift(walk, node, bit);
            float outgrown = float(1 << size) / spread;
            going = advance(walk, walk.cell | ((1 << size) - 1));
            clear = outgrown < walk.t ? max(clear, outgrown) : going ? walk.t : reach;
            going = going && outgrown >= walk.t && walk.t < reach;
        }
    } while (going && --budget != 0u);
    return min(clear, reach);
}

// Stores each window's result at once. Mesa 22 would give a lane that has left the loop a later one.
void clear_through_windows(uint beam, Ray ray, float spread, float shortest, float longest) {
    uint index = 0u;
    bool again;
    do {
        // A window's range is in distances, which are from `shortest` to `longest` times the time.
        Window window = window_at(index++);
        float near = window.near / longest;
        float far = window.far / shortest * window.scale;
        float until = clear_until(window, into_window(window, ray), spread, near * window.scale, far);
        beams[beam] = max(until / window.scale, near) * shortest * MARGIN;
        again = until == far && !is_last(window);
    } while (again);
}

void main() {
    uvec2 tile = own_place() / 2u;
    uvec2 corner = own_place() % 2u;
    if (!is_in_batch(tile * TILE_SIDE)) {
        return;
    }
    vec3 center = view.forward + off_center((vec2(tile) + 0.5) * float(TILE_SIDE));
    vec3 size = abs(center);
    bvec3 dominant = equal(ivec3(0, 1, 2), ivec3(size.x == greatest(size) ? 0 : size.y >= size.z ? 1 : 2));
    vec3 along = vec3(dominant) * sign(center);

    // The centres of the tile's outermost pixels.
    vec3 right = 0.5 * float(TILE_SIDE - 1u) * view.right;
    vec3 down = 0.5 * float(TILE_SIDE - 1u) * view.down;
    vec3 a = center - right - down, b = center + right - down;
    vec3 c = center - right + down, d = center + right + down;
    vec4 lengths = along * mat4x3(a, b, c, d);
    uint beam = 4u * tile_index(tile) + 2u * corner.y + corner.x;
    if (all(greaterThan(lengths, vec4(MIN_DOMINANCE * length(center))))) {
        a /= lengths.x, b /= lengths.y, c /= lengths.z, d /= lengths.w;
        vec3 low = mix(min(min(a, b), min(c, d)) - SLOPE_ERROR, along, dominant);
        vec3 high = mix(max(max(a, b), max(c, d)) + SLOPE_ERROR, along, dominant);
        // Whichever axis is dominant, the other two get all four pairs of low and high.
        bvec3 side = bvec3(corner.x, corner.y, corner.x ^ corner.y);
        Ray ray = normalized_ray(view.eye_cell, view.eye + batch.eye_shift, mix(low, high, side));
        float shortest = length(clamp(vec3(0.0), low, high));
        float longest = length(max(-low, high));
        // A ray must not start in a cell that its level of detail takes for solid.
        float spread = max(greatest(high - low) + SLOPE_ERROR, camera_cone().angle * longest);
        clear_through_windows(beam, ray, spread, shortest, longest);
    } else {
        beams[beam] = 0.0;
    }
    report_work();
}
