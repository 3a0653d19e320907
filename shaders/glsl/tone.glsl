// From radiance to the bytes of a picture.

#include "lighting.glsl"
#include "srgb.glsl"

// Radiance up to this is shown as it is.
const float SHOULDER = 0.8;
// A sample counts as no brighter than this, or a glint would whiten every pixel that it touches.
const float BRIGHTEST = 16.0;

vec3 exposed(vec3 light) {
    light *= lighting.exposure;
    return light * (BRIGHTEST / max(max(light.r, light.g), max(light.b, BRIGHTEST)));
}

// Bends the brightest channel towards 1, keeping the hue, and whitens what is far brighter.
vec3 tone_map(vec3 color) {
    float peak = max(max(color.r, color.g), color.b);
    if (peak <= SHOULDER) {
        return color;
    }
    float room = 1.0 - SHOULDER;
    float shown = 1.0 - room * room / (peak - SHOULDER + room);
    return mix(vec3(shown), color * (shown / peak), 1.0 / (1.0 + 0.04 * (peak - shown) * (peak - shown + 2.0)));
}

// Up to half a step either way, which hides the bands in the sky's gradient.
float dither(uvec2 pixel) {
    const vec2 PLASTIC = vec2(0.75487767, 0.56984029);
    return (fract(dot(vec2(pixel.x, pixel.y + batch.first), PLASTIC)) - 0.5) * 0.98 / 255.0;
}

// The sRGB and alpha of a pixel, from light that is multiplied by its alpha.
vec4 displayed(vec4 light, uvec2 pixel) {
    vec3 color = encode_srgb(tone_map(light.rgb / max(light.a, 1e-6))) + dither(pixel);
    return light.a > 0.0 ? vec4(color, light.a) : vec4(0.0);
}
