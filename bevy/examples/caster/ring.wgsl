// A flat ring from radius 0.7 to 1, as a strip of triangles. Its red is full, and it has no blue.

const STEPS: f32 = 256.0;
const TAU: f32 = 6.2831853;

@group(0) @binding(0) var<uniform> clip_from_ring: mat4x4<f32>;

struct Fragment {
    @builtin(position) position: vec4<f32>,
    @location(0) green: f32,
}

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> Fragment {
    let angle = TAU * f32(index / 2u) / STEPS;
    let point = select(0.7, 1.0, index % 2u == 1u) * vec2(cos(angle), sin(angle));
    return Fragment(clip_from_ring * vec4(point, 0.0, 1.0), 0.5 + 0.3 * point.y);
}

@fragment
fn fragment(in: Fragment) -> @location(0) vec4<f32> {
    return vec4(1.0, in.green, 0.0, 1.0);
}
