// Unpacks the vertex of a voxel mesh. `PackedVertex` has the layout, and does the same in Rust.

#define_import_path budwood::vertex

const STEPS_PER_CELL: f32 = 512.0;
const BIAS: f32 = 32.0;
const FULL_BLEND: f32 = 12.0;
const FULL_LIGHT: f32 = 15.0;

struct Vertex {
    @builtin(instance_index) instance_index: u32,
    @location(0) words: vec4<u32>,
}

struct Unpacked {
    // In cells, from the mesh's origin.
    position: vec3<f32>,
    normal: vec3<f32>,
    uv: vec2<f32>,
    material: u32,
    // The tile's row among those of the material: 6 * block + side.
    row: u32,
    // The material whose tile is mixed in, and how much of it.
    blended: u32,
    blend: f32,
    // Red, green, blue and the sky's, from 0 to 1.
    light: vec4<f32>,
    // From 0 in the open to 1 in a corner.
    occlusion: f32,
}

fn unpack(words: vec4<u32>) -> Unpacked {
    var out: Unpacked;
    let steps = vec3(words.x & 0xFFFFu, words.x >> 16u, words.y & 0xFFFFu);
    out.position = vec3<f32>(steps) / STEPS_PER_CELL - BIAS;

    let flat = unpack4x8snorm(words.z).xy;
    let z = 1.0 - abs(flat.x) - abs(flat.y);
    out.normal = normalize(vec3(flat - select(vec2(-1.0), vec2(1.0), flat >= vec2(0.0)) * max(-z, 0.0), z));

    out.uv = vec2(along(out.position, (words.w >> 20u) & 7u), along(out.position, (words.w >> 23u) & 7u));
    out.material = words.y >> 16u;
    out.row = (words.w >> 16u) & 15u;
    out.blended = words.w & 0xFFFFu;
    out.blend = f32(words.w >> 28u) / FULL_BLEND;
    out.light = vec4<f32>((vec4(words.z) >> vec4(16u, 20u, 24u, 28u)) & vec4(15u)) / FULL_LIGHT;
    out.occlusion = f32((words.w >> 26u) & 3u) / 3.0;
    return out;
}

// How far a point lies towards a side. A side's number is twice its axis, plus one if it is the upper.
fn along(point: vec3<f32>, side: u32) -> f32 {
    return point[side >> 1u] * select(-1.0, 1.0, (side & 1u) == 1u);
}
