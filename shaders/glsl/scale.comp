#version 450
// Scales the film's colours to the frame with the Catmull-Rom spline, which keeps edges sharp.
//
// An invocation goes down a column, and filters each row of the film that it passes only once. So
// at four times the film's size a pixel costs little more than one load.

#include "layout.glsl"
#include "array.glsl"

layout(local_size_x = GROUP_SIDE * GROUP_SIDE) in;
layout(push_constant) uniform BatchBlock { Batch batch; };
layout(binding = BINDING_FRAME) uniform FrameBlock { Frame frame; };
EARLIER(BINDING_COLORS, ColorsBlock, colors);
layout(binding = BINDING_FRAME_COLORS, std430) buffer FrameColorBlock { uint frame_colors[]; };

// The spline between the second and the third of four colours.
struct Spline {
    // Of the powers of the way from one to the other.
    mat4 factors;
    vec4 low;
    vec4 high;
};

Spline spline_through(vec4 a, vec4 b, vec4 c, vec4 d) {
    vec4 cubic = 1.5 * (b - c) + 0.5 * (d - a), linear = 0.5 * (c - a);
    return Spline(mat4(b, linear, c - b - linear - cubic, cubic), min(b, c), max(b, c));
}

// It is kept between its two ends, so that no edge gets a halo.
vec4 spline_at(Spline spline, float part) {
    mat4 factors = spline.factors;
    vec4 color = factors[0] + part * (factors[1] + part * (factors[2] + part * factors[3]));
    return clamp(color, spline.low, spline.high);
}

// Colours run up to 255 here, which spares a division and a clamp for each channel.
vec4 bytes_of(uint word) {
    return vec4(ivec4(uvec4(word) >> uvec4(0u, 8u, 16u, 24u) & 0xffu));
}

uint word_of(vec4 bytes) {
    ivec4 parts = ivec4(bytes + 0.5) << ivec4(0, 8, 16, 24);
    return uint(parts.x | parts.y | parts.z | parts.w);
}

vec4 filtered_row(int row, ivec4 columns, float part) {
    ivec4 at = clamp(row, 0, int(frame.colors_size.y) - 1) * int(frame.colors_size.x) + columns;
    Spline spline = spline_through(
        bytes_of(fetch_word(colors, uint(at.x))), bytes_of(fetch_word(colors, uint(at.y))),
        bytes_of(fetch_word(colors, uint(at.z))), bytes_of(fetch_word(colors, uint(at.w))));
    vec4 color = spline_at(spline, part);
    return frame.is_bgra != 0u ? color.bgra : color;
}

void main() {
    uint x = gl_GlobalInvocationID.x, y = batch.kept.x + gl_GlobalInvocationID.y * SCALED_ROWS;
    if (x >= frame.size.x || y >= batch.kept.y) {
        return;
    }
    uint end = min(y + SCALED_ROWS, batch.kept.y);
    vec2 ratio = vec2(frame.colors_size) / vec2(frame.size);
    vec2 at = (vec2(x, y) + 0.5) * ratio - 0.5;
    ivec4 columns = clamp(int(floor(at.x)) + ivec4(-1, 0, 1, 2), 0, int(frame.colors_size.x) - 1);

    // The last four rows that were filtered, of which the last is `row`.
    mat4 rows = mat4(0.0);
    int row = -4;
    do {
        int wanted = int(floor(at.y)) + 2;
        do {
            row = max(row + 1, wanted - 3);
            rows = mat4(rows[1], rows[2], rows[3], filtered_row(row, columns, fract(at.x)));
        } while (row < wanted);
        Spline spline = spline_through(rows[0], rows[1], rows[2], rows[3]);
        do {
            uint index = y * frame.size.x + x;
            vec4 color = spline_at(spline, fract(at.y));
            if (FADES) {
                color = mix(color, bytes_of(frame_colors[index]), frame.kept_share);
            }
            frame_colors[index] = word_of(color);
            at.y = (float(++y) + 0.5) * ratio.y - 0.5;
        } while (y < end && at.y < float(wanted - 1));
    } while (y < end);
}
