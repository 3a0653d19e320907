// The light that reaches a surface point from all around.
//
// Each pixel sends a ray or two. Any PROBE_PERIOD x PROBE_PERIOD pixels hold every direction once
// (Keller and Heidrich, "Interleaved Sampling", 2001), so pooling them leaves no noise on a flat
// face. The fourth component of what a ray brings back is 1 if it has found a source of light.

const uint PROBE_SLOTS = PROBE_PERIOD * PROBE_PERIOD;
const uint PROBES_A_PIXEL = BOUNCES ? 1u : 2u;
// Probes reach this many voxels, or this many pixels if that is farther.
const float PROBE_VOXELS = BOUNCES ? 400.0 : 40.0;
const float PROBE_PIXELS = BOUNCES ? 200.0 : 48.0;
// What a path gains in width over a unit of distance. Only those that graze the ground can tell.
const float PATH_ANGLE = 0.02;
const int BOUNCES_A_PATH = 2;
// Where no ray is sent to find out, a surface gets these parts of the ambient and the direct light.
const float GUESSED_AMBIENT = 0.55;
const float GUESSED_KEY = 0.45;
// Stands for all the bounces that are not followed, as a part of the ambient light.
const float UNFOLLOWED = 0.1;
// No ray brings back more than this, or one that finds a small lamp would make a blotch.
const float BRIGHTEST_PROBE = 12.0;
// How much darker a corner is that neighbouring voxels enclose on every side.
const float CORNER_SHADE = BOUNCES ? 0.3 : 0.5;

// A direction over a surface point. Even `area` and `angle` give directions that are spread by the cosine.
vec3 over_point(SurfacePoint surface_point, float area, float angle) {
    vec3 up = surface_point.normal;
    // An instance in line with the grid sends the same rays as its stamp would.
    bool is_square = is_on_grid(surface_point) || FIGURES && surface_point.is_block && greatest(abs(up)) == 1.0;
    mat3 basis = is_square ? mat3(up.yzx, up.zxy, up) : basis_around(up);
    return basis * vec3(on_disc(area, angle), sqrt(1.0 - area));
}

// Direction `index` of a spiral, which each sample after the first turns anew.
vec3 probe_direction(SurfacePoint surface_point, uvec2 pixel, uint index) {
    const float GOLDEN_ANGLE = 2.39996323;
    vec2 turn = batch.sample_index == 0u ? vec2(0.5, 0.0) : random_pair(pixel & -PROBE_PERIOD, FOR_PROBES);
    float area = (float(index) + turn.x) / float(PROBES_A_PIXEL * PROBE_SLOTS);
    return over_point(surface_point, min(area, BELOW_ONE), GOLDEN_ANGLE * float(index) + TAU * turn.y);
}

// The light along one ray, with a guess at how what it hits is lit.
vec4 guess_light(SurfacePoint surface_point, vec3 direction, float reach) {
    Hit hit = leave(surface_point, direction, reach, FIND_FIRST);
    vec4 open = vec4(ambient_light(surface_point.normal), 1.0);
    if (!is_found(hit.face)) {
        return open;
    }
    Material material = material_of(scene_voxel_of(hit));
    vec3 normal = vec3(normal_of(face_seen(hit.face, direction)));
    normal = is_on_figure(hit) ? turned_out(figure_at(surface_point.window, hit.figure), normal) : normal;
    vec3 lit_by = GUESSED_AMBIENT * open.rgb + GUESSED_KEY * key_light_on(normal);
    vec3 sent = material.albedo * lit_by + UNFOLLOWED * open.rgb + emitted(material);
    return mix(vec4(sent, material.emission > 0.0), open, smoothstep(0.3 * reach, reach, hit.t));
}

// The light along a path that starts with one ray, and asks at each bounce whether the sun shines.
vec4 follow_light(SurfacePoint surface_point, vec3 direction, float reach, uvec2 pixel) {
    vec2 random = random_pair(pixel, FOR_BOUNCES);
    vec3 key = key_direction(pixel), light = vec3(0.0), kept = vec3(1.0);
    int bounce = 0;
    bool going;
    do {
        float start = surface_point.t;
        going = next_point(surface_point, direction, reach, PATH_ANGLE);
        float gone = (surface_point.t - start) * surface_point.window.scale;
        float faded = going ? smoothstep(0.5 * reach, reach, gone) : 1.0;
        light += kept * faded * ambient_from(direction);
        if (going) {
            Material material = material_of(surface_point.voxel);
            light += kept * (1.0 - faded) * emitted(material);
            kept *= (1.0 - faded) * material.albedo;
            light += kept * key_light_on(surface_point.normal) * key_visibility(surface_point, key);
            direction = over_point(surface_point, random.x, TAU * random.y);
        }
    } while (going && ++bounce < BOUNCES_A_PATH);
    // The eye adapts to a cave, so it is not left quite black.
    return vec4(light + 0.2 * UNFOLLOWED * lighting.from_above, 1.0);
}

// This pixel's share of an estimate of the light around a surface point.
vec4 probe_light(SurfacePoint surface_point, uvec2 pixel) {
    uint index = (pixel.x % PROBE_PERIOD * 5u + pixel.y % PROBE_PERIOD * 4u) % PROBE_SLOTS;
    float voxels = min(PROBE_VOXELS, lighting.shadow_reach);
    float reach = max(voxels / surface_point.window.unit, PROBE_PIXELS * surface_point.footprint);
    vec4 light = vec4(0.0);
    do {
        vec3 direction = probe_direction(surface_point, pixel, index);
        light += BOUNCES ? follow_light(surface_point, direction, reach, pixel) : guess_light(surface_point, direction, reach);
        index += PROBE_SLOTS;
    } while (index < PROBES_A_PIXEL * PROBE_SLOTS);
    light /= float(PROBES_A_PIXEL);
    return vec4(light.rgb * min(BRIGHTEST_PROBE / max(greatest(light.rgb), 1.0), 1.0), light.a);
}

// In place of probes, makes the most of one ray: returns `key_visibility`, and judges the part of
// the ambient light that arrives by how near the thing is that casts the shadow. A surface point that faces
// away from the light has the ray to spare, and sends it outwards and up.
float key_and_openness(SurfacePoint surface_point, vec3 key, out float openness) {
    const float VOXELS = 48.0, PIXELS = 10.0, NOOK = 0.25, OPEN = 0.9;
    float reach = max(VOXELS / surface_point.window.unit, PIXELS * surface_point.footprint);
    bool faces = dot(surface_point.normal, key) > 0.0 && lighting.key_light != vec3(0.0);
    vec3 direction = faces ? key : normalize(surface_point.normal + vec3(0.0, 0.9, 0.0));
    Hit hit = leave(surface_point, direction, faces ? lighting.shadow_reach / surface_point.window.unit : reach, FIND_ANY);
    openness = is_found(hit.face) ? mix(NOOK, OPEN, sqrt(min(hit.t / reach, 1.0))) : OPEN;
    return float(faces && !is_found(hit.face));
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
