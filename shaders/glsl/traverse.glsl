// The first hit of a ray in one tree.

#include "tree.glsl"
#include "walk.glsl"
#include "facet.glsl"
#include "block.glsl"
#include "surface.glsl"

// The direction in which to look for the surface, to tell on which side of it a point lies. It runs
// along no edge or diagonal of the grid.
const vec3 SOUNDING = normalize(vec3(0.3173, 0.8239, 0.4696));
// This many iterations of a search for facets count as a step.
const uint TURNS_A_STEP = 4u;

struct Hit {
    float t;
    // As in Surface. The fields below mean something only if this is at most FACE_INSIDE.
    uint face;
    // If it is a figure that was hit, the face and all below are in its model's terms.
    uint figure;
    // The unit cell, and the logarithm of the side of the solid cell around it.
    ivec3 cell;
    int size;
    // Where `voxel_of` finds the voxel of a solid cell, for those who want it.
    uvec4 node;
    uint bit;
    // The facet, if it is one that was hit, and its voxel.
    FacetHit meeting;
    uint facet_voxel;
    // As in BlockHit, if it is a shaped block that was hit.
    uint plane;
    uint part;
};

bool is_on_facet(Hit hit) {
    return SMOOTH && hit.meeting.facet != NO_FACET;
}

uint voxel_of(Hit hit) {
    return is_on_facet(hit) ? hit.facet_voxel : voxel_of(hit.node, hit.bit, hit.face);
}

bool may_ask = true;

// Asks the host for a node of the world that a hit has found only in outline.
void request_if_lacking(Window window, Hit hit, bool needs_material) {
    uint lacks = needs_material ? ENTRY_COARSE | ENTRY_UNPAINTED : ENTRY_COARSE;
    if (is_found(hit.face) && (hit.node.w & lacks) != 0u && may_ask) {
        request_node(window.index, hit.cell);
    }
}

// Traces a ray through one window, in that window's units. One that `sounds` misses as soon as it
// is in an empty cell. It takes its steps from the budget, which must not be 0. A voxel's
// material is its own number plus `role_offset`.
Hit traverse(
    Window window, uint root, uint role_offset, Ray ray, float near, float far, Cone cone, bool sounds,
    inout uint budget
) {
    Walk walk = begin_walk(window, root, ray);
    float range = far;
    Hit hit;
    hit.meeting = FacetHit(0.0, NO_FACET, vec4(0.0));
    BlockHit touch = BlockHit(MAX_DISTANCE, ON_WALL, 0u, 0u);
    bool found = false;
    bool going = enter(walk, window.low, window.high, near, far) && !(sounds && walk.axis != NO_AXIS);
    if (going) {
        // Most rays start deep in the tree, and the way down needs none of the code for steps.
        bool deeper;
        do {
            hit.node = load_entry(walk.index);
            hit.bit = current_bit(walk);
            deeper = is_set(hit.node.xy, hit.bit) && !is_solid(walk, hit.node, cone);
            if (deeper) {
                descend(walk, hit.node, hit.bit);
                budget = max(budget - 1u, 1u);
            }
        } while (deeper);

        uint loaded = walk.index;
        // Lanes wait for each other at cut cells and shaped blocks, and then search them together.
        bool passed_cut;
        do {
            do {
                if (walk.index != loaded) {
                    loaded = walk.index;
                    hit.node = load_entry(loaded);
                }
                hit.bit = current_bit(walk);
                if (is_set(hit.node.xy, hit.bit)) {
                    found = is_solid(walk, hit.node, cone);
                    going = !found;
                    if (going) {
                        descend(walk, hit.node, hit.bit);
                    }
                } else {
                    going = advance(walk, empty_box(walk, hit.node, hit.bit));
                    going = going && walk.t <= far && !sounds;
                }
            } while (going && --budget != 0u);

            passed_cut = false;
            bool is_searched = false;
            if (found && is_cut(hit.node)) {
                uvec4 header = header_of(hit.node);
                is_searched = is_set(header.xy, hit.bit);
                if (is_searched) {
                    float exit = min(least(times_at(walk, walk.cell + 1)) + OVERLAP, range);
                    ivec3 cell = walk.cell ^ walk.mirror;
                    uint turns = 0u;
                    hit.meeting = meet_in_cell(hit.node, header, cell, ray_of(walk), exit, turns);
                    budget -= min(budget - 1u, turns / TURNS_A_STEP);
                }
            }
            bool is_open_cell = !is_searched;
            if (BLOCKS && found && (hit.node.w & (ENTRY_BRICK | ENTRY_COARSE)) == ENTRY_BRICK && !is_sided(hit.node)) {
                uint voxel = voxel_in_brick(hit.node, hit.bit, false, 0u);
                uvec4 block = block_of(voxel == 0u ? 0u : voxel + role_offset);
                // To a ray that is a cell wide, all blocks are cubes.
                bool is_wide = window.unit != 1.0 || cone.width + cone.angle * walk.t >= 1.0;
                if (block.y != 0u && (!is_wide || sounds)) {
                    ray = ray_of(walk);
                    vec3 from = vec3(ray.cell - (walk.cell ^ walk.mirror)) + ray.fraction + ray.direction * walk.t;
                    touch = touch_block(block, clamp(from, 0.0, 1.0), ray.direction);
                    bool counts = !sounds && walk.t + touch.t <= (is_on_facet(hit) ? hit.meeting.t : range);
                    touch.t = counts ? touch.t : MAX_DISTANCE;
                    is_searched = true;
                }
            }
            if (is_searched) {
                found = is_on_facet(hit) || BLOCKS && touch.t < MAX_DISTANCE;
                if (!found) {
                    going = advance(walk, walk.cell) && walk.t <= far && !(sounds && is_open_cell);
                    passed_cut = --budget != 0u && going;
                }
            }
        } while (passed_cut);
    }
    hit.t = walk.t;
    hit.cell = walk.cell ^ walk.mirror;
    hit.size = walk.shift;
    hit.face = going ? FACE_UNFINISHED : !found ? FACE_MISS : walk.axis == NO_AXIS ? FACE_INSIDE : entry_face(walk);
    hit.plane = ON_WALL;
    hit.part = 0u;
    if (BLOCKS && touch.t < MAX_DISTANCE) {
        hit.t += touch.t;
        hit.face = touch.plane == ON_WALL ? hit.face : touch.face;
        hit.size = 0;
        hit.plane = touch.plane;
        hit.part = touch.part;
        hit.meeting.facet = NO_FACET;
    }
    if (is_on_facet(hit)) {
        uvec4 second = load_entry(hit.meeting.facet + 1u);
        hit.t = hit.meeting.t;
        hit.cell = tile_corner(hit.cell) + facet_offset(second);
        hit.face = second.z >> 24;
        hit.facet_voxel = second.w;
    }
    return hit;
}
