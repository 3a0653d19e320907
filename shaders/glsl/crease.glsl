// Ambient occlusion by the voxels that touch a face.

// How much darker a corner is that neighbouring voxels enclose on every side.
const float CORNER_SHADE = LOW_QUALITY ? 0.5 : 0.35;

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
