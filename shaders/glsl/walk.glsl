// The steps of a ray through one window.
//
// Cells are integers, and the only floats are the times at which the ray crosses integer planes.
// Those depend on nothing but a plane's offset from the ray's origin, and planes with equal times
// are crossed in the order x, y, z. So the ray visits one sequence of face-adjacent unit cells,
// however the tree is aligned, whatever it skips, and wherever along the ray the walk begins.
//
// The window is mirrored so that the ray ascends on every axis (Laine and Karras, "Efficient
// Sparse Voxel Octrees", 2010).

const int NO_AXIS = -1;
// A ray that comes out of finer cells takes a cell for solid only if it is this many times as wide.
const float LOD_HYSTERESIS = 1.25;

struct Walk {
    // The mirrored ray. The fraction is negative on a mirrored axis.
    ivec3 origin;
    vec3 fraction;
    vec3 direction;
    vec3 inverse;
    // Exclusive or with these mirrors a cell, and a cell's bit.
    ivec3 mirror;
    uint mirror_bits;

    // The mirrored unit cell that the ray is in, since when, and the axis that it came in by.
    ivec3 cell;
    float t;
    int axis;

    // The entry of a node that holds the cell, and the logarithm of the side of that node's cells.
    uint index;
    int shift;
    // The entries above it that have ANCESTOR_SHIFTS.
    uvec4 ancestors;
    // The root's entry and shift, and the shift of the last empty cell.
    uint root;
    int top;
    int cleared;
};

// Every step pays for each ancestor that is kept. The few that climb higher come down from the root again.
const ivec4 ANCESTOR_SHIFTS = ivec4(2, 4, 6, 8);

Walk begin_walk(Window window, uint root, Ray ray) {
    int side = 4 << window.shift;
    bvec3 mirrored = lessThan(ray.direction, vec3(0.0));
    Walk walk;
    walk.origin = mix(ray.cell, side - ray.cell, mirrored);
    walk.fraction = mix(ray.fraction, -ray.fraction, mirrored);
    walk.direction = max(abs(ray.direction), MIN_SLOPE);
    walk.inverse = 1.0 / walk.direction;
    walk.mirror = mix(ivec3(0), ivec3(side - 1), mirrored);
    walk.mirror_bits = cell_bit(walk.mirror, 0);
    walk.cell = walk.origin - ivec3(mirrored);
    walk.t = 0.0;
    walk.axis = NO_AXIS;
    walk.index = walk.root = root;
    walk.ancestors = uvec4(root);
    walk.shift = walk.top = walk.cleared = window.shift;
    return walk;
}

// The ray that a walk was begun with. Working it out again takes fewer registers than keeping it.
Ray ray_of(Walk walk) {
    bvec3 mirrored = notEqual(walk.mirror, ivec3(0));
    ivec3 cell = mix(walk.origin, walk.mirror + 1 - walk.origin, mirrored);
    return Ray(cell, abs(walk.fraction), mix(walk.direction, -walk.direction, mirrored));
}

vec3 times_at_offsets(Walk walk, vec3 offsets) {
    if (IMPRECISE) {
        // A difference times a factor has no fused form, so only reordering could change its bits.
        return (offsets - walk.fraction) * walk.inverse;
    }
    precise vec3 times = (offsets - walk.fraction) * walk.inverse;
    return times;
}

vec3 times_at(Walk walk, ivec3 planes) {
    return times_at_offsets(walk, vec3(planes - walk.origin));
}

// The unit cell at the walk's time, just after its axis was crossed. The position only names the
// nearest planes; their times decide which side of them the ray is on.
ivec3 cell_now(Walk walk) {
    vec3 nearest = roundEven(walk.fraction + walk.direction * walk.t);
    // Floats compare with a positive one as their bits do, where adding 1 turns < into <=.
    ivec3 ties = ivec3(lessThanEqual(ivec3(0, 1, 2), ivec3(walk.axis)));
    ivec3 times = floatBitsToInt(times_at_offsets(walk, nearest));
    bvec3 ahead = greaterThanEqual(times, floatBitsToInt(walk.t) + ties);
    return max(walk.origin + ivec3(nearest) - ivec3(ahead), walk.cell);
}

// Moves a new walk to where it is in the box and at least at `near`, and brings `far` in to where
// it leaves. False if there is no such place.
bool enter(inout Walk walk, ivec3 low, ivec3 high, float near, inout float far) {
    int side = 4 << walk.shift;
    bvec3 mirrored = notEqual(walk.mirror, ivec3(0));
    ivec3 first = mix(low, side - high, mirrored);
    vec3 entries = mix(vec3(-1.0), times_at(walk, first), lessThan(walk.cell, first));
    far = min(far, least(times_at(walk, mix(high, side - low, mirrored))));
    walk.t = max(greatest(entries), near);
    if (walk.t > far) {
        return false;
    }
    bvec3 last = equal(entries, vec3(walk.t));
    walk.axis = last.z ? 2 : last.y ? 1 : last.x ? 0 : NO_AXIS;
    walk.cell = max(cell_now(walk), first);
    return (walk.cell.x | walk.cell.y | walk.cell.z) < side;
}

uint current_bit(Walk walk) {
    return cell_bit(walk.cell, walk.shift) ^ walk.mirror_bits;
}

// Whether the node's cells are no wider than `width`. A ray that comes out of finer cells would hit a
// face that is hidden at this level, and show a step in flat ground. So it keeps to those a while longer.
bool is_finer_than(Walk walk, float width) {
    return float(1 << walk.shift) * (walk.shift > walk.cleared ? LOD_HYSTERESIS : 1.0) <= width;
}

// Whether an occupied cell is to be hit or searched, and not looked into.
bool is_solid(Walk walk, uvec4 node, Cone cone) {
    return is_brick(node) || is_finer_than(walk, cone.width + cone.angle * walk.t) && !is_smooth(node);
}

// The face by which the walk has come into its cell, numbered as in Surface, if it has come in by any.
uint entry_face(Walk walk) {
    return uint(2 * walk.axis) + ((walk.mirror_bits >> (2 * max(walk.axis, 0))) & 1u);
}

void descend(inout Walk walk, uvec4 node, uint bit) {
    walk.ancestors = mix(walk.ancestors, uvec4(walk.index), equal(ANCESTOR_SHIFTS, ivec4(walk.shift)));
    walk.index = child_index(node, bit);
    walk.shift -= 2;
}

// The logarithm of the side of the largest empty cube that the node shows around an empty cell.
int empty_shift(Walk walk, uvec4 node, uint bit) {
    return walk.shift + int(is_block_empty(node.xy, bit));
}

// The last unit cell of a box around an empty cell, in which the ray can meet nothing.
//
// Only the cells ahead of it on every axis count. Ground lies in layers, so the box takes all the
// node's layers up to the first that has such a cell. If the ray's own has, it is a cube.
ivec3 empty_box(Walk walk, uvec4 node, uint bit) {
    bvec3 is_back = notEqual(walk.mirror, ivec3(0));
    // The slices ahead on z are folded into one of 16 bits, which is then cut on x and on y.
    uint x = bit & 3u, y = (bit ^ walk.mirror_bits) & 12u, z = bit & 16u;
    uint ahead = mask_half(node.xy, bit) & ((z == 0u) == is_back.z ? 0xffffu << z : ~0u);
    ahead |= (bit < 32u) == is_back.z ? 0u : is_back.z ? node.x : node.y;
    ahead = (ahead | ahead >> 16) & (is_back.x ? (0x2222u << x) - 0x1111u : 0x11110u - (0x1111u << x));
    ahead = is_back.y ? bitfieldReverse(ahead) >> 16 : ahead;
    int layers = findLSB((ahead | 0x10000u) >> y) >> 2;

    ivec3 last = walk.cell | ((4 << walk.shift) - 1);
    last.y = (walk.cell.y & (-1 << walk.shift)) + (layers << walk.shift) - 1;
    return layers > 0 ? last : walk.cell | ((1 << empty_shift(walk, node, bit)) - 1);
}

// Leaves the box that ends with the unit cell `last`, and climbs to the lowest node that holds the
// next cell, or else to the root. False if the root does not hold it.
bool advance(inout Walk walk, ivec3 last) {
    work.steps++;
    vec3 exits = times_at(walk, last + 1);
    walk.t = least(exits);
    walk.axis = exits.x == walk.t ? 0 : exits.y == walk.t ? 1 : 2;
    // Rounding at great distances must neither stall the ray nor let it cut a corner.
    ivec3 next = mix(min(cell_now(walk), last), last + 1, equal(ivec3(0, 1, 2), ivec3(walk.axis)));
    ivec3 changed = next ^ walk.cell;
    walk.cell = next;
    int shift = findMSB(uint(changed.x | changed.y | changed.z)) & ~1;
    walk.cleared = walk.shift;
    if (shift > walk.shift && shift <= walk.top) {
        walk.shift = shift > ANCESTOR_SHIFTS.w ? walk.top : shift;
        bvec4 is_it = equal(ANCESTOR_SHIFTS, ivec4(shift));
        uvec4 kept = walk.ancestors;
        walk.index = is_it.x ? kept.x : is_it.y ? kept.y : is_it.z ? kept.z : is_it.w ? kept.w : walk.root;
    }
    return shift <= walk.top;
}
