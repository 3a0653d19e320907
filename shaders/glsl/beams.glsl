// What the beam pass has found.

EARLIER(BINDING_BEAMS, BeamsBlock, beams);

// How far a pixel's ray is known to go through empty space.
float clear_for(uvec2 pixel) {
    if (view.has_beams == 0u) {
        return 0.0;
    }
    vec4 corners = uintBitsToFloat(fetch(beams, tile_index(pixel / TILE_SIDE)));
    return min(least(corners.xyz), corners.w);
}
