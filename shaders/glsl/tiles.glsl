// The lists of tiles of each kind. Their counts are the arguments of indirect dispatches.

layout(binding = BINDING_TILES, std430) buffer TileBlock {
    uvec4 tile_counts[TILE_KINDS];
    // The lists are interleaved.
    uint tiles[];
};

void clear_tile_lists() {
    for (uint kind = 0u; kind < TILE_KINDS; kind++) {
        tile_counts[kind] = uvec4(0u, 1u, 1u, 0u);
    }
}

void list_tile(uint kind, uvec2 corner) {
    tiles[TILE_KINDS * atomicAdd(tile_counts[kind].x, 1u) + kind] = corner.x | corner.y << 16;
}

uvec2 listed_tile(uint kind, uint index) {
    uint corner = tiles[TILE_KINDS * index + kind];
    return uvec2(corner & 0xffffu, corner >> 16);
}
