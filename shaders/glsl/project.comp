#version 450
// Gives each pixel of the frame the depth of the nearest pixel of the film, as the host's
// projection has it. Nothing is interpolated, since that would hang skirts from every outline.

#include "layout.glsl"
#include "view.glsl"

layout(binding = BINDING_FRAME) uniform FrameBlock { Frame frame; };
EARLIER(BINDING_DEPTHS, DepthsBlock, depths);
layout(binding = BINDING_FRAME_DEPTHS, std430) writeonly buffer FrameDepthBlock { float frame_depths[]; };

void main() {
    uvec2 pixel = own_place() + uvec2(0u, batch.kept.x);
    if (pixel.x >= frame.size.x || pixel.y >= batch.kept.y) {
        return;
    }
    uvec2 nearest = (2u * pixel + 1u) * view.size / (2u * frame.size);
    float t = uintBitsToFloat(fetch_word(depths, pixel_index(nearest)));
    bool orthographic = view.pixel_width > 0.0;
    float along = orthographic ? t : t / length(view.forward + off_center(vec2(nearest) + 0.5));
    vec2 clip = frame.projection.xz * max(along, 1e-12) + frame.projection.yw;
    frame_depths[pixel.y * frame.size.x + pixel.x] = t < MAX_DISTANCE ? clamp(clip.x / clip.y, 0.0, 1.0) : frame.far_depth;
}
