// A point on a surface, and the rays that leave it.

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
    vec3 point;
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

// The light that a material gives off now.
vec3 emitted(Material material) {
    float phase = fract(lighting.time / max(material.period, 0.1));
    float swell = material.period > 0.0 ? 0.625 + 0.375 * cos(TAU * phase) : 1.0;
    return HINTS ? material.albedo * material.emission * swell : vec3(0.0);
}

// A ray that starts inside sees the face that looks most towards it.
uint face_seen(uint face, vec3 direction) {
    vec3 size = abs(direction);
    uint axis = size.x == greatest(size) ? 0u : size.y >= size.z ? 1u : 2u;
    return face < FACE_INSIDE ? face : 2u * axis + uint(direction[axis] < 0.0);
}

// Whether a surface point is on a face of its window's own grid.
bool is_on_grid(SurfacePoint surface_point) {
    return !(SMOOTH || FIGURES || BLOCKS) || surface_point.face != FACE_SMOOTH;
}

// The surface point at `t` along a ray, both in the window's units. The ray starts `start` base units from
// the eye.
SurfacePoint surface_point_of(Surface surface, Window window, Ray ray, float start, float t) {
    // A figure's is wider, for the rounding on the way out of its model and back in.
    const float INSET = 1.0 / 4096.0, FIGURE_INSET = 1.0 / 128.0;
    SurfacePoint surface_point;
    surface_point.voxel = surface.details & VOXEL_MASK;
    surface_point.window = window;
    surface_point.t = start + t / window.scale;
    surface_point.footprint = pixel_width_at(surface_point.t) * window.scale;

    // The surface point is found in the grid of what was hit, which has `density` cells to a unit.
    bool is_figure = FIGURES && surface.form >> FORM_FIGURE_SHIFT != NO_FIGURE;
    Figure figure;
    figure.window = window;
    figure.density = 1.0;
    figure.role_offset = 0u;
    if (is_figure) {
        figure = figure_at(window, surface.form >> FORM_FIGURE_SHIFT);
        float skipped;
        ray = into_figure(figure, ray, skipped);
        t = t * figure.density - skipped;
    }
    surface_point.face = face_seen(surface_field(surface, SURFACE_FACE_SHIFT), ray.direction);
    surface_point.normal = vec3(normal_of(surface_point.face));
    surface_point.cell = surface.cell + normal_of(surface_point.face);
    vec3 at = vec3(ray.cell - surface_point.cell) + ray.fraction + ray.direction * t;
    float inset = is_figure ? FIGURE_INSET : INSET, footprint = surface_point.footprint * figure.density;
    surface_point.fraction = clamp(at - surface_point.normal, inset, 1.0 - inset);
    float size = float(1 << surface_field(surface, SURFACE_SIZE_SHIFT));
    surface_point.cone = Cone(min(surface_point.footprint * view.finest_pixels, size / figure.density), 0.0);
    surface_point.block = Block(
        figure.window.ground_root,
        figure.window.shift,
        surface_point.cell,
        surface_point.fraction,
        (is_figure ? surface_point.cell : surface_point.cell - window.anchor + lighting.grain) & GRAIN_MASK,
        surface_point.normal,
        is_figure ? footprint : footprint * window.unit);

    uint form = surface.form & FORM_MASK;
    surface_point.is_block = !(SMOOTH || BLOCKS) || form == FORM_BLOCK;
    surface_point.texture_point = TexturePoint(
        surface.cell,
        at + surface_point.normal,
        surface_point.is_block || form == FORM_SHAPED ? surface_point.normal : surface.normal,
        surface.details >> SURFACE_PART_SHIFT,
        figure.role_offset);
    if (!surface_point.is_block) {
        // A staircase of cubes is as thick as one of them is along its slope.
        float lift = BLOCKS && form == FORM_SHAPED ? FIGURE_INSET
            : form == FORM_FACET ? LIFT_VOXELS + LIFT_PIXELS * footprint
            : max(size, footprint) * dot(abs(surface.normal), vec3(1.0));
        Ray lifted = normalized_ray(surface_point.cell, at + lift * surface.normal, ray.direction);
        surface_point.face = FACE_SMOOTH;
        surface_point.normal = surface.normal;
        surface_point.cell = lifted.cell;
        surface_point.fraction = lifted.fraction;
    }
    if (is_figure) {
        Ray outside = out_of_figure(figure, surface_point.cell, surface_point.fraction);
        surface_point.face = FACE_SMOOTH;
        surface_point.normal = turned_out(figure, surface_point.normal);
        surface_point.cell = outside.cell;
        surface_point.fraction = outside.fraction;
    }
    return surface_point;
}

// 1 where a voxel covers several pixels, and 0 where its features would only flicker.
float closeness(Block block, float voxels) {
    return 1.0 - smoothstep(0.15, 0.7, block.footprint / voxels);
}

Hit leave(SurfacePoint surface_point, vec3 direction, float far, uint find) {
    Ray ray = Ray(surface_point.cell, surface_point.fraction, direction);
    return trace(surface_point.window, true, ray, 0.0, 0.0, far, surface_point.cone, find);
}

// Moves a surface point on to the ground that is seen from it in a direction, if there is any within `far`.
// The ray widens by `angle`.
bool next_point(inout SurfacePoint surface_point, vec3 direction, float far, float angle) {
    Ray ray = Ray(surface_point.cell, surface_point.fraction, direction);
    Hit hit = trace(surface_point.window, true, ray, 0.0, 0.0, far, Cone(surface_point.cone.width, angle), FIND_FIRST);
    hit.window = 0u;
    surface_point = surface_point_of(surface_of(hit), surface_point.window, ray, surface_point.t, hit.t);
    return is_found(hit.face);
}

// The direction of a pixel's shadow rays. Samples after the first spread over the sun's disc.
vec3 key_direction(uvec2 pixel) {
    vec2 random = random_pair(pixel, FOR_SHADOWS);
    vec2 aside = batch.sample_index == 0u ? vec2(0.0) : on_disc(random.x, TAU * random.y);
    float radius = lighting.is_interior != 0u ? 6.0 * SUN_RADIUS : SUN_RADIUS;
    return normalize(basis_around(lighting.key) * vec3(radius * aside, 1.0));
}

// 1 where the sun or the moon shines, and 0 in shadow.
float key_visibility(SurfacePoint surface_point, vec3 direction) {
    bool is_lit = dot(surface_point.normal, direction) > 0.0 && lighting.key_light != vec3(0.0);
    if (is_lit) {
        is_lit = !is_found(leave(surface_point, direction, lighting.shadow_reach / surface_point.window.unit, FIND_ANY).face);
    }
    return float(is_lit);
}
