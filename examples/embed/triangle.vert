#version 450
// glslangValidator -V triangle.vert -o triangle.vert.spv

layout(push_constant) uniform Triangle { vec4 corners[3]; };
layout(location = 0) out vec3 weights;

void main() {
    gl_Position = corners[gl_VertexIndex];
    weights = vec3(equal(ivec3(0, 1, 2), ivec3(gl_VertexIndex)));
}
