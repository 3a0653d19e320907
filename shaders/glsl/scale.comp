#version 450
// Scales the film's colours to the frame with the Catmull-Rom spline, which keeps edges sharp.
//
// An invocation goes down a column, and filters each row of the film that it passes only once. So
// at four times the film's size a pixel costs little more than one load.

#include "layout.glsl"

layout(local_size_x = GROUP_SIDE * GROUP_SIDE) in;
layout(push_constant) uniform BatchBlock { Batch batch; };
layout(binding = BINDING_VIEW) uniform ViewBlock { View view; };
layout(binding = BINDING_FRAME) uniform FrameBlock { Frame frame; };
layout(binding = BINDING_COLORS, std430) readonly buffer ColorBlock { uint colors[]; };
layout(binding = BINDING_FRAME_COLORS, std430) writeonly buffer FrameColorBlock { uint frame_colors[]; };

// The spline through four colours, a part of the way from the second to the third. It is kept
// between those two, so that no edge gets a halo.
vec4 spline(mat4 points, float part) {
    const mat4 CATMULL_ROM = 0.5 * mat4(0, 2, 0, 0, -1, 0, 1, 0, 2, -5, 4, -1, -1, 3, -3, 1);
    vec4 weights = CATMULL_ROM * vec4(1.0, part, part * part, part * part * part);
    return clamp(points * weights, min(points[1], points[2]), max(points[1], points[2]));
}

vec4 filtered_row(int row, ivec4 columns, float part) {
    ivec4 at = clamp(row, 0, int(view.size.y) - 1) * int(view.size.x) + columns;
    vec4 color = spline(
        mat4(
            unpackUnorm4x8(colors[at.x]), unpackUnorm4x8(colors[at.y]),
            unpackUnorm4x8(colors[at.z]), unpackUnorm4x8(colors[at.w])),
        part);
    return frame.is_bgra != 0u ? color.bgra : color;
}

void main() {
    uint x = gl_GlobalInvocationID.x, y = batch.kept.x + gl_GlobalInvocationID.y * SCALED_ROWS;
    if (x >= frame.size.x || y >= batch.kept.y) {
        return;
    }
    uint end = min(y + SCALED_ROWS, batch.kept.y);
    vec2 ratio = vec2(view.size) / vec2(frame.size);
    vec2 at = (vec2(x, y) + 0.5) * ratio - 0.5;
    ivec4 columns = clamp(int(floor(at.x)) + ivec4(-1, 0, 1, 2), 0, int(view.size.x) - 1);

    // The last four rows that were filtered, of which the last is `row`.
    mat4 rows = mat4(0.0);
    int row = -4;
    do {
        int wanted = int(floor(at.y)) + 2;
        do {
            row = max(row + 1, wanted - 3);
            rows = mat4(rows[1], rows[2], rows[3], filtered_row(row, columns, fract(at.x)));
        } while (row < wanted);
        do {
            frame_colors[y * frame.size.x + x] = packUnorm4x8(spline(rows, fract(at.y)));
            at.y = (float(++y) + 0.5) * ratio.y - 0.5;
        } while (y < end && at.y < float(wanted - 1));
    } while (y < end);
}
