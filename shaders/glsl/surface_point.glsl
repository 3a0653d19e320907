// A point on a surface, and the rays that leave it.

#include "figure.glsl"
#include "lighting.glsl"
#include "noise.glsl"
#include "normal.glsl"
#include "rays.glsl"
#include "surface.glsl"
#include "window.glsl"

// The angle from the middle of the sun to its edge, as shadows have it.
const float SUN_RADIUS = 0.02;
// Rays leave a facet from this many voxels above it, and this many pixels more. So they clear the
// triangles that its normals smooth over, and the cubes that follow those in the distance.
const float LIFT_VOXELS = 0.08;
const float LIFT_PIXELS = 0.8;

// The face of a block, in the grid of its window or its model.
struct Block {
    // The root of that grid's ground, and its shift.
    uint root;
    int shift;
    // The empty cell before the face, where the surface point is in that, and its coordinates for patterns.
    ivec3 cell;
    vec3 fraction;
    ivec3 grain;
    vec3 normal;
    // The width of a pixel, in voxels or the model's cells.
    float footprint;
};

// Where a surface point lies among the tiles of blocks, in the same grid.
struct TexturePoint {
    ivec3 cell;
    // From that cell's corner.
    vec3 offset;
    // The normal of the face whose tile is there, or that of smooth ground.
    vec3 lean;
    uint part;
    uint role_offset;
};

struct SurfacePoint {
    uint voxel;
    // As in Probe.
    uint face;
    vec3 normal;
    // Where rays leave from, just off the surface: for a block, in the empty unit cell before it.
    Window window;
    ivec3 cell;
    vec3 fraction;
    // The distance from the eye in base units, and the width of a pixel there in the window's.
    float t;
    float footprint;
    // What rays from here take for solid. Anything coarser would hide the surface point from itself.
    Cone cone;
    bool is_block;
    Block block;
    TexturePoint texture_point;
};

// A ray that starts inside sees the face that looks most towards it.
uint face_seen(uint face, vec3 direction) {
    vec3 size = abs(direction);
    uint axis = size.x == greatest(size) ? 0u : size.y >= size.z ? 1u : 2u;
    return face < FACE_INSIDE ? face : 2u * axis + uint(direction[axis] < 0.0);
}

// Whether a surface point is on a face of its window's own grid.
bool is_on_grid(SurfacePoint point) {
    return !HAS_FORMS || point.face != FACE_SMOOTH;
}

// The surface point at `t` along a ray, both in the window's units. The ray starts `start` base units from
// the eye.
SurfacePoint surface_point_of(Surface surface, Window window, Ray ray, float start, float t) {
    // A figure's is wider, for the rounding on the way out of its model and back in.
    const float INSET = 1.0 / 4096.0, FIGURE_INSET = 1.0 / 128.0;
    SurfacePoint point;
    point.voxel = surface.details & VOXEL_MASK;
    point.window = window;
    point.t = start + t / window.scale;
    point.footprint = pixel_width_at(point.t) * window.scale;

    // The surface point is found in the grid of what was hit, which has `density` cells to a unit.
    bool is_figure = figure_of(surface) != NO_FIGURE;
    Figure figure;
    figure.window = window;
    figure.density = 1.0;
    figure.role_offset = 0u;
    if (is_figure) {
        figure = figure_at(window, figure_of(surface));
        float skipped;
        ray = into_figure(figure, ray, skipped);
        t = t * figure.density - skipped;
    }
    point.face = face_seen(face_of(surface), ray.direction);
    point.normal = vec3(normal_of(point.face));
    point.cell = surface.cell + normal_of(point.face);
    vec3 at = vec3(ray.cell - point.cell) + ray.fraction + ray.direction * t;
    float inset = is_figure ? FIGURE_INSET : INSET, footprint = point.footprint * figure.density;
    point.fraction = clamp(at - point.normal, inset, 1.0 - inset);
    float size = float(1 << surface_field(surface, SURFACE_SIZE_SHIFT));
    point.cone = Cone(min(point.footprint * view.finest_pixels, size / figure.density), 0.0);
    point.block = Block(
        figure.window.ground_root,
        figure.window.shift,
        point.cell,
        point.fraction,
        (is_figure ? point.cell : point.cell - window.anchor + lighting.grain) & GRAIN_MASK,
        point.normal,
        is_figure ? footprint : footprint * window.unit);

    uint form = surface.form & FORM_MASK;
    vec3 normal = unpack_fine_normal(surface.normal);
    point.is_block = !(SMOOTH || BLOCKS) || form == FORM_BLOCK;
    point.texture_point = TexturePoint(
        surface.cell,
        at + point.normal,
        point.is_block || form == FORM_SHAPED ? point.normal : normal,
        surface.details >> SURFACE_PART_SHIFT,
        figure.role_offset);
    if (!point.is_block) {
        // A staircase of cubes is as thick as one of them is along its slope.
        float lift = BLOCKS && form == FORM_SHAPED ? FIGURE_INSET
            : form == FORM_FACET ? LIFT_VOXELS + LIFT_PIXELS * footprint
            : max(size, footprint) * dot(abs(normal), vec3(1.0));
        Ray lifted = normalized_ray(point.cell, at + lift * normal, ray.direction);
        point.face = FACE_SMOOTH;
        point.normal = normal;
        point.cell = lifted.cell;
        point.fraction = lifted.fraction;
    }
    if (is_figure) {
        Ray outside = out_of_figure(figure, point.cell, point.fraction);
        point.face = FACE_SMOOTH;
        point.normal = turned_out(figure, point.normal);
        point.cell = outside.cell;
        point.fraction = outside.fraction;
    }
    return point;
}

// 1 where a voxel covers several pixels, and 0 where its features would only flicker.
float closeness(Block block, float voxels) {
    return 1.0 - smoothstep(0.15, 0.7, block.footprint / voxels);
}

// The direction of a pixel's shadow rays. Samples after the first spread over the sun's disc.
vec3 key_direction(uvec2 pixel) {
    vec2 random = random_pair(pixel, FOR_SHADOWS);
    vec2 aside = batch.sample_index == 0u ? vec2(0.0) : on_disc(random.x, TAU * random.y);
    float radius = lighting.is_interior != 0u ? 6.0 * SUN_RADIUS : SUN_RADIUS;
    return normalize(basis_around(lighting.key) * vec3(radius * aside, 1.0));
}

bool faces_key(SurfacePoint point, vec3 key) {
    return dot(point.normal, key) > 0.0 && lighting.key_light != vec3(0.0);
}

Segment segment_from(SurfacePoint point, vec3 direction, float far) {
    return Segment(Ray(point.cell, point.fraction, direction), far, point.cone.width);
}

// Moves a ray that starts on a boundary, or just before it, safely to one side.
Ray off_surface(Ray ray, vec3 side) {
    const float STEP = 1.0 / 64.0;
    return normalized_ray(ray.cell, ray.fraction + STEP * side, ray.direction);
}

Segment shadow_segment(SurfacePoint point, vec3 key) {
    return segment_from(point, key, lighting.shadow_reach / point.window.unit);
}

// As in Probe.
uint facing_of(SurfacePoint point) {
    return is_on_grid(point) ? point.face : PROBE_SMOOTH | pack_normal(point.normal);
}

// The point of a pixel's first surface.
SurfacePoint front_point(Surface surface, Ray ray) {
    Window window = window_at(surface_field(surface, SURFACE_WINDOW_SHIFT));
    return surface_point_of(surface, window, into_window(window, ray), 0.0, surface.t * window.scale);
}
