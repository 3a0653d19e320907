// A point on a surface, and the rays and neighbours that tell how much light reaches it.

layout(binding = BINDING_ALBEDOS, std430) readonly buffer AlbedoBlock { vec4 albedos[]; };
layout(binding = BINDING_MATERIALS, std430) readonly buffer MaterialBlock { Material materials[]; };

// Probes reach this many voxels, or this many pixels if that is farther.
const float PROBE_VOXELS = 40.0;
const float PROBE_PIXELS = 48.0;
const uint PROBES_A_PIXEL = 2u;
// How much of the open sky's light a white surface that a probe hits sends back: a part that any
// surface does, and a part for one that faces the sun.
const float BOUNCE = 0.42;
const float SUNLIT_BOUNCE = 0.75;
// How much darker a corner is that neighbouring voxels enclose on every side.
const float CORNER_SHADE = 0.5;
// Rays leave a facet from this many voxels above it, and this many pixels more. So they clear the
// triangles that its normals smooth over, and the cubes that follow those in the distance.
const float LIFT_VOXELS = 0.08;
const float LIFT_PIXELS = 0.8;

// The face of a block, in the grid of its window or its model.
struct Block {
    // The root of that grid's ground, and its shift.
    uint root;
    int shift;
    // The empty cell before the face, where the spot is in that, and its coordinates for patterns.
    ivec3 cell;
    vec3 fraction;
    ivec3 grain;
    vec3 normal;
    // The width of a pixel, in voxels or the model's cells.
    float footprint;
};

struct Spot {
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
    // What rays from here take for solid. Anything coarser would hide the spot from itself.
    Cone cone;
    bool is_block;
    Block block;
};

Material material_of(uint voxel) {
    uint id = min(voxel & (VOXEL_GROUND - 1u), lighting.last_material);
    if (HINTS) {
        return materials[id];
    }
    return Material(albedos[id].rgb, KIND_OPAQUE, 0.0, 1.0, 0.0, 0.0, 1.0, 0.0, uvec2(0u));
}

// A ray that starts inside sees the face that looks most towards it.
uint face_seen(uint face, vec3 direction) {
    vec3 size = abs(direction);
    uint axis = size.x == greatest(size) ? 0u : size.y >= size.z ? 1u : 2u;
    return face < FACE_INSIDE ? face : 2u * axis + uint(direction[axis] < 0.0);
}

// Whether a spot is on a face of its window's own grid.
bool is_on_grid(Spot spot) {
    return !(SMOOTH || FIGURES) || spot.face != FACE_SMOOTH;
}

// The spot at `t` along a ray, both in the window's units. The ray starts `start` base units from
// the eye.
Spot spot_of(Surface surface, Window window, Ray ray, float start, float t) {
    // A figure's is wider, for the rounding on the way out of its model and back in.
    const float INSET = 1.0 / 4096.0, FIGURE_INSET = 1.0 / 128.0;
    Spot spot;
    spot.voxel = surface.details & VOXEL_MASK;
    spot.window = window;
    spot.t = start + t / window.scale;
    spot.footprint = pixel_width_at(spot.t) * window.scale;

    // The spot is found in the grid of what was hit, which has `density` cells to a unit.
    bool is_figure = FIGURES && surface.form >> FORM_FIGURE_SHIFT != NO_FIGURE;
    Figure figure;
    figure.window = window;
    figure.density = 1.0;
    if (is_figure) {
        figure = figure_at(window, surface.form >> FORM_FIGURE_SHIFT);
        float skipped;
        ray = into_figure(figure, ray, skipped);
        t = t * figure.density - skipped;
    }
    spot.face = face_seen(surface_field(surface, SURFACE_FACE_SHIFT), ray.direction);
    spot.normal = vec3(normal_of(spot.face));
    spot.cell = surface.cell + normal_of(spot.face);
    vec3 at = vec3(ray.cell - spot.cell) + ray.fraction + ray.direction * t;
    float inset = is_figure ? FIGURE_INSET : INSET, footprint = spot.footprint * figure.density;
    spot.fraction = clamp(at - spot.normal, inset, 1.0 - inset);
    float size = float(1 << surface_field(surface, SURFACE_SIZE_SHIFT));
    spot.cone = Cone(min(spot.footprint * view.finest_pixels, size / figure.density), 0.0);
    spot.block = Block(
        figure.window.ground_root,
        figure.window.shift,
        spot.cell,
        spot.fraction,
        (is_figure ? spot.cell : spot.cell - window.anchor + lighting.grain) & GRAIN_MASK,
        spot.normal,
        is_figure ? footprint : footprint * window.unit);

    uint form = surface.form & FORM_MASK;
    spot.is_block = !SMOOTH || form == FORM_BLOCK;
    if (!spot.is_block) {
        // A staircase of cubes is as thick as one of them is along its slope.
        float lift = form == FORM_FACET
            ? LIFT_VOXELS + LIFT_PIXELS * footprint
            : max(size, footprint) * dot(abs(surface.normal), vec3(1.0));
        Ray lifted = normalized_ray(spot.cell, at + lift * surface.normal, ray.direction);
        spot.face = FACE_SMOOTH;
        spot.normal = surface.normal;
        spot.cell = lifted.cell;
        spot.fraction = lifted.fraction;
    }
    if (is_figure) {
        Ray outside = out_of_figure(figure, spot.cell, spot.fraction);
        spot.face = FACE_SMOOTH;
        spot.normal = turned_out(figure, spot.normal);
        spot.cell = outside.cell;
        spot.fraction = outside.fraction;
    }
    return spot;
}

// 1 where a voxel covers several pixels, and 0 where its features would only flicker.
float closeness(Block block, float voxels) {
    return 1.0 - smoothstep(0.15, 0.7, block.footprint / voxels);
}

Hit leave(Spot spot, vec3 direction, float far, uint find) {
    Ray ray = Ray(spot.cell, spot.fraction, direction);
    return trace(spot.window, true, ray, 0.0, 0.0, far, spot.cone, find);
}

// Moves a spot on to the ground that is seen from it in a direction, if there is any.
bool next_spot(inout Spot spot, vec3 direction) {
    Ray ray = Ray(spot.cell, spot.fraction, direction);
    Cone cone = Cone(spot.cone.width, camera_cone().angle);
    float far = (spot.window.far - spot.t) * spot.window.scale;
    Hit hit = trace(spot.window, true, ray, 0.0, 0.0, far, cone, FIND_FIRST);
    hit.window = 0u;
    spot = spot_of(surface_of(hit), spot.window, ray, spot.t, hit.t);
    return is_found(hit.face);
}

// 1 in sunlight, and 0 in shadow.
float sun_visibility(Spot spot) {
    if (dot(spot.normal, lighting.sun) <= 0.0) {
        return 0.0;
    }
    return float(!is_found(leave(spot, lighting.sun, FARTHEST, FIND_ANY).face));
}

// Direction `index` of a spiral that is spread over the hemisphere by the cosine.
vec3 probe_direction(Spot spot, uint index) {
    const float GOLDEN_ANGLE = 2.39996323;
    float area = (float(index) + 0.5) / float(PROBES_A_PIXEL * PROBE_PERIOD * PROBE_PERIOD);
    float angle = GOLDEN_ANGLE * float(index);
    vec3 up = spot.normal;
    mat3 basis = is_on_grid(spot) ? mat3(up.yzx, up.zxy, up) : basis_around(up);
    return basis * vec3(sqrt(area) * vec2(cos(angle), sin(angle)), sqrt(1.0 - area));
}

// This pixel's share of an estimate of the light around a spot, as a part of the open sky's.
// Any PROBE_PERIOD x PROBE_PERIOD pixels hold every direction once (Keller and Heidrich,
// "Interleaved Sampling", 2001), so pooling them leaves no noise on a flat face.
vec3 probe_light(Spot spot, uvec2 pixel) {
    const uint SLOTS = PROBE_PERIOD * PROBE_PERIOD;
    uint index = (pixel.x % PROBE_PERIOD * 5u + pixel.y % PROBE_PERIOD * 4u) % SLOTS;
    float reach = max(PROBE_VOXELS / spot.window.unit, PROBE_PIXELS * spot.footprint);
    vec3 light = vec3(0.0);
    do {
        vec3 direction = probe_direction(spot, index);
        Hit hit = leave(spot, direction, reach, FIND_FIRST);
        vec3 arriving = vec3(1.0);
        if (is_found(hit.face)) {
            Material material = material_of(scene_voxel_of(hit));
            vec3 normal = vec3(normal_of(face_seen(hit.face, direction)));
            normal = is_on_figure(hit) ? turned_out(figure_at(spot.window, hit.figure), normal) : normal;
            float sunward = dot(normal, lighting.sun);
            float bounce = BOUNCE + SUNLIT_BOUNCE * max(sunward, 0.0) + material.emission;
            vec3 sent = min(material.albedo * bounce + 0.1, 1.0);
            arriving = mix(sent, arriving, smoothstep(0.3 * reach, reach, hit.t));
        }
        light += arriving;
        index += SLOTS;
    } while (index < PROBES_A_PIXEL * SLOTS);
    return light / float(PROBES_A_PIXEL);
}

// Shades the creases between a face and the eight voxels around the cell in front of it: each
// corner of the face by the three that touch it, and the face by interpolating its corners.
float crease_light(Block block) {
    ivec3 u = ivec3(abs(block.normal.yzx)), v = ivec3(abs(block.normal.zxy));
    vec4 diagonals = vec4(0.0);
    // In the order -u, +u, -v, +v.
    vec4 sides = vec4(0.0);
    int corner = 0;
    do {
        ivec3 step_u = corner % 2 == 0 ? -u : u, step_v = corner < 2 ? -v : v;
        ivec3 diagonal = block.cell + step_u + step_v;
        uvec2 mask = occupancy_around(block.root, block.shift, diagonal);
        // Each side lies in the same 4 x 4 x 4 cells as at least one of the diagonals next to it.
        ivec3 side_u = block.cell + step_u, side_v = block.cell + step_v;
        bool has_u = side_u >> 2 == diagonal >> 2 && is_set(mask, cell_bit(side_u, 0));
        bool has_v = side_v >> 2 == diagonal >> 2 && is_set(mask, cell_bit(side_v, 0));
        bool has_diagonal = is_set(mask, cell_bit(diagonal, 0));
        diagonals += vec4(equal(ivec4(0, 1, 2, 3), ivec4(corner))) * float(has_diagonal);
        vec4 touched = vec4(equal(ivec4(0, 1, 0, 1), ivec2(corner % 2, corner / 2).xxyy));
        sides = max(sides, touched * vec4(has_u, has_u, has_v, has_v));
    } while (++corner < 4);
    vec4 shade = (sides.xyxy + sides.zzww + max(diagonals, sides.xyxy * sides.zzww)) / 3.0;
    vec2 at = vec2(dot(block.fraction, vec3(u)), dot(block.fraction, vec3(v)));
    vec2 edges = mix(shade.xz, shade.yw, at.x);
    return 1.0 - CORNER_SHADE * closeness(block, 1.0) * mix(edges.x, edges.y, at.y);
}
