// Beyond a generated world's smooth ground lie stand-ins: cubes of many voxels, with no crossings.
// So that they do not look like stairs, they are lit by the slope of the ground around them, which
// four short rays find by falling on it.

// Whether a brick's occupied cells come in whole blocks of 2 x 2 x 2.
bool is_doubled(uvec2 mask) {
    uvec2 steps = (mask ^ mask >> 1) & 0x55555555u | (mask ^ mask >> 4) & 0x0f0f0f0fu
        | (mask ^ mask >> 16) & 0xffffu;
    return steps == uvec2(0u);
}

// Gives the surface of a pixel's hit the slope around it, if it may be that of a stand-in.
void slope_stand_in(inout Surface surface, Hit hit) {
    Window window = window_at(hit.window);
    float footprint = pixel_width_at(hit.t) * window.scale;
    int size = hit.size + int(is_doubled(hit.node.xy));
    bool is_ground_cube = hit.face < FACE_INSIDE && surface.form == FORM_BLOCK
        && (surface.details & VOXEL_GROUND) != 0u;
    float reach = min(STAND_IN_PIXELS * footprint, float(1u << MAX_SHIFT));
    if (!is_ground_cube || size == 0 || reach < 2.0) {
        return;
    }
    float height = STAND_IN_STEEPNESS * reach;
    vec2 fall = vec2(0.0);
    int landed = 0, corner = 0;
    do {
        vec2 aside = vec2(corner % 2, corner / 2) * 2.0 - 1.0;
        vec3 above = vec3(aside.x * reach, height, aside.y * reach);
        Ray ray = normalized_ray(hit.cell, above, vec3(0.0, -1.0, 0.0));
        uint budget = MAX_STEPS;
        Cone cone = Cone(footprint, 0.0);
        Hit below = traverse(window, window.ground_root, 0u, ray, 0.0, 2.0 * height, cone, false, budget);
        fall += aside * (is_found(below.face) ? below.t : 2.0 * height);
        landed += int(below.face < FACE_INSIDE);
    } while (++corner < 4);
    vec3 slope = normalize(vec3(fall.x, 4.0 * reach, fall.y));
    // A wall, or a thing that stands alone, has no ground around it to speak for it.
    if (landed >= 2 && dot(slope, surface.normal) > MIN_AGREEMENT) {
        surface.normal = slope;
        surface.form = FORM_SLOPED;
        // Equal cubes merge into larger ones, which say nothing of the height of a step.
        uint step = uint(min(size, findMSB(int(reach))));
        surface.details &= ~(SURFACE_FIELD_MASK << SURFACE_SIZE_SHIFT);
        surface.details |= step << SURFACE_SIZE_SHIFT;
    }
}
