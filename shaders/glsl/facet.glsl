// Where a ray meets the triangles of smooth ground.
//
// Vertices are taken to the ray's own coordinates, in which it runs along z. A vertex gets the same
// ones from every facet that has it, and the side of an edge that the ray passes is then the exact
// opposite for the edge's two triangles. So no ray goes between them (Woop, Benthin and Wald,
// "Watertight Ray/Triangle Intersection", 2013). That is why the arithmetic is `precise`, or with
// IMPRECISE is fused by hand, in ways that keep both properties.

const uint NO_FACET = ~0u;
// More than the rounding of a distance at the start of a ray.
const float TOUCH = 1e-4;
// A cell's search goes this far beyond it, so that rounding hides no facet that lies on its side.
const float OVERLAP = 1e-3;

struct FacetHit {
    float t;
    // The facet's first entry, or NO_FACET.
    uint facet;
    // The share of each corner in the point, times a factor that is positive from behind.
    vec4 weights;
};

// Four signed halves, in voxels.
vec4 unpack_corners(uvec2 words) {
    ivec4 halves = ivec4(words.x << 16, words.x, words.y << 16, words.y) >> 16;
    return vec4(halves) * (1.0 / float(SUBDIVISIONS));
}

// The ground voxel of a facet, from its tile's corner, given its second entry.
ivec3 facet_offset(uvec4 second) {
    return ivec3(second.zzz << uvec3(24, 16, 8)) >> 24;
}

ivec3 tile_corner(ivec3 cell) {
    return cell & -int(FITTED_SIDE);
}

vec4 along_axis(vec3 axis, vec4 x, vec4 y, vec4 z) {
    if (IMPRECISE) {
        return fma(axis.xxxx, x, fma(axis.yyyy, y, axis.z * z));
    }
    precise vec4 coordinates = axis.x * x + axis.y * y + axis.z * z;
    return coordinates;
}

// The corners' coordinates on one axis, from the ray's origin.
vec4 from_origin(float voxel, uvec2 corners, float fraction) {
    if (IMPRECISE) {
        return fma(unpack_corners(corners), vec4(1.0), vec4(voxel)) - fraction;
    }
    precise vec4 coordinates = (voxel + unpack_corners(corners)) - fraction;
    return coordinates;
}

// Which side of each edge from a to b the ray passes, times a positive factor.
vec4 edge_sides(vec4 a_u, vec4 a_v, vec4 b_u, vec4 b_v) {
    if (IMPRECISE) {
        return fma(a_u, b_v, -(a_v * b_u)) - fma(b_u, a_v, -(b_v * a_u));
    }
    precise vec4 sides = a_u * b_v - a_v * b_u;
    return sides;
}

void meet_triangle(inout FacetHit first, uint facet, vec4 weights, vec4 depths) {
    float area = dot(weights, vec4(1.0));
    bool is_inside = any(lessThan(weights, vec4(0.0))) != any(greaterThan(weights, vec4(0.0)));
    float t = dot(weights, depths) / (is_inside ? area : 1.0);
    // A ray that starts on the surface hits it only if it goes in.
    if (is_inside && t >= (area > 0.0 ? TOUCH : -TOUCH) && t <= first.t) {
        first = FacetHit(max(t, 0.0), facet, weights);
    }
}

// `tile` is the corner of the facet's tile, from the cell of the ray's origin.
void meet_facet(inout FacetHit first, uint facet, ivec3 tile, vec3 fraction, mat3 sight) {
    uvec4 xy = load_entry(facet), second = load_entry(facet + 1u);
    vec3 voxel = vec3(tile + facet_offset(second));
    vec4 x = from_origin(voxel.x, xy.xy, fraction.x);
    vec4 y = from_origin(voxel.y, xy.zw, fraction.y);
    vec4 z = from_origin(voxel.z, second.xy, fraction.z);
    vec4 u = along_axis(sight[0], x, y, z), v = along_axis(sight[1], x, y, z);
    vec4 depths = along_axis(sight[2], x, y, z);
    vec4 sides = edge_sides(u, v, u.yzwx, v.yzwx);
    float diagonal = edge_sides(u.xxxx, v.xxxx, u.zzzz, v.zzzz).x;
    meet_triangle(first, facet, vec4(sides.y, -diagonal, sides.x, 0.0), depths);
    meet_triangle(first, facet, vec4(sides.z, 0.0, sides.w, diagonal), depths);
}

// The first facet within `range` of those that touch a cut cell of a brick. `turns` counts
// the iterations that it takes.
FacetHit meet_in_cell(
    uvec4 brick, uvec4 header, ivec3 cell, Ray ray, float range, inout uint turns
) {
    mat3 sight = basis_around(ray.direction);
    FacetHit first = FacetHit(range, NO_FACET, vec4(0.0));
    ivec3 tile = tile_corner(cell) - ray.cell, layer = cell & 3;
    uint group = header.z, end = header.z + GROUP_ENTRIES * (brick.w >> ENTRY_GROUPS_SHIFT);
    do {
        uint touching = load_entry(group)[layer.x] & load_entry(group + 1u)[layer.y]
            & load_entry(group + 2u)[layer.z];
        turns += 2u + uint(bitCount(touching));
        if (group < end && touching != 0u) {
            do {
                uint bit = uint(findLSB(touching));
                uint pair = load_entry(group + 3u + bit / 8u % 4u)[bit / 2u % 4u];
                uint facet = header.w + FACET_ENTRIES * (pair >> (bit % 2u * 16u) & 0xffffu);
                meet_facet(first, facet, tile, ray.fraction, sight);
                touching &= touching - 1u;
            } while (touching != 0u);
        }
        group += GROUP_ENTRIES;
    } while (group < end);
    return first;
}

// The normal for shading, or zero if those of the corners cancel.
vec3 normal_at(FacetHit meeting) {
    uvec4 corners = load_entry(meeting.facet + 2u);
    vec4 shares = abs(meeting.weights) / dot(abs(meeting.weights), vec4(1.0));
    vec3 normal = unpack_normal(corners.x) * shares.x + unpack_normal(corners.y) * shares.y
        + unpack_normal(corners.z) * shares.z + unpack_normal(corners.w) * shares.w;
    return normal / max(length(normal), 1e-6);
}
