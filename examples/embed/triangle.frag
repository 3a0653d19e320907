#version 450
// glslangValidator -V triangle.frag -o triangle.frag.spv

layout(location = 0) in vec3 weights;
layout(location = 0) out vec4 color;

// Red is always full, and green never above a half, which no colour of the landscape is.
void main() {
    color = vec4(1.0, 0.5 * weights.x, weights.y, 1.0);
}
