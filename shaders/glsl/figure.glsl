// Figures, and the boxes around them. Their layout is drawn in src/layout.rs.

#ifndef FIGURE_GLSL
#define FIGURE_GLSL

#include "array.glsl"
#include "feedback.glsl"
#include "geometry.glsl"

ARRAY(BINDING_FIGURES, FigureBlock, figures);

// The first texel is a box, so no figure starts there.
const uint NO_FIGURE = 0u;

struct Figure {
    // The model's own window, of which only the shift, the box and the roots are set.
    Window window;
    // Where that window's corner is, in the units of the one that the figure stands in.
    ivec3 cell;
    vec3 fraction;
    // `step * axes` is a step of those units in the model's cells, of which a unit has `density`.
    mat3 axes;
    float density;
    // What to add to a role to get its material.
    uint role_offset;
};

uvec4 load_figure_texel(uint index) {
    work.loads++;
    return fetch(figures, index);
}

Figure figure_at(Window window, uint index) {
    uvec4 place = load_figure_texel(index), model = load_figure_texel(index + 4u);
    vec4 x = uintBitsToFloat(load_figure_texel(index + 1u));
    vec4 y = uintBitsToFloat(load_figure_texel(index + 2u));
    vec4 z = uintBitsToFloat(load_figure_texel(index + 3u));
    Figure figure;
    figure.window = window;
    figure.window.shift = int(model.w >> 16 & SURFACE_FIELD_MASK);
    figure.window.low = ivec3(model.xyz & 0xffffu);
    figure.window.high = ivec3(model.xyz >> 16);
    figure.window.visible_root = place.w;
    figure.window.ground_root = place.w + 1u;
    figure.cell = window.anchor + ivec3(place.xyz);
    figure.fraction = vec3(x.w, y.w, z.w);
    figure.axes = mat3(x.xyz, y.xyz, z.xyz);
    figure.density = length(x.xyz);
    figure.role_offset = model.w & 0xffffu;
    return figure;
}

uint role_offset_of(uint figure) {
    return load_figure_texel(figure + 4u).w & 0xffffu;
}

// A few bits of the id of a figure's instance, which are never all 0.
uint tag_of(uint figure) {
    return load_figure_texel(figure + 4u).w >> FIGURE_TAG_SHIFT;
}

// Takes a ray to a model's cells, losing nothing where those are the window's. From far away it is
// moved up by `skipped` cells, which leaves it outside any model.
Ray into_figure(Figure figure, Ray ray, out float skipped) {
    const float RUN_UP = 32768.0;
    const float ASIDE = 1048576.0;
    vec3 direction = ray.direction * figure.axes / figure.density;
    vec3 offset = vec3(ray.cell - figure.cell) * figure.axes;
    skipped = max(-dot(offset, direction) - RUN_UP, 0.0);
    offset = clamp(offset + skipped * direction, -ASIDE, ASIDE);
    vec3 whole = floor(offset);
    precise vec3 rest = (offset - whole) + (ray.fraction - figure.fraction) * figure.axes;
    Ray inside = normalized_ray(ivec3(whole), clamp(rest, -ASIDE, ASIDE), direction);
    // A point on a plane is in the cell above it in the world, whichever way the model faces.
    vec3 reversed = vec3(lessThan(vec3(1.0) * figure.axes, vec3(0.0)));
    vec3 below = reversed * vec3(equal(inside.fraction, vec3(0.0)));
    return Ray(inside.cell - ivec3(below), inside.fraction + below * BELOW_ONE, direction);
}

// Takes a direction in a model to the window.
vec3 turned_out(Figure figure, vec3 direction) {
    return figure.axes * direction / figure.density;
}

// Takes a point in a model to the window, as a ray's origin.
Ray out_of_figure(Figure figure, ivec3 cell, vec3 fraction) {
    float size = 1.0 / figure.density;
    vec3 offset = turned_out(figure, vec3(cell)) * size, whole = floor(offset);
    vec3 rest = (offset - whole) + figure.fraction + turned_out(figure, fraction) * size;
    return normalized_ray(figure.cell + ivec3(whole), rest, vec3(0.0));
}

// The next figure whose box the ray is in between two times, or NO_FIGURE. The search goes on
// from the box `next`, and each box takes a step from the budget.
uint next_figure(Window window, Ray ray, inout uint next, float near, float far, inout uint budget) {
    bvec3 level = lessThan(abs(ray.direction), vec3(MIN_SLOPE));
    // Both are for the units of boxes.
    vec3 inverse = BOX_UNIT / mix(ray.direction, vec3(MIN_SLOPE), level);
    vec3 origin = (vec3(ray.cell - window.anchor) + ray.fraction) / BOX_UNIT;
    uint figure = NO_FIGURE;
    bool going = next < window.boxes.y && budget != 0u;
    if (going) {
        do {
            work.steps++;
            uvec4 box = load_figure_texel(next);
            vec2 x = (unpackHalf2x16(box.x) - origin.x) * inverse.x;
            vec2 y = (unpackHalf2x16(box.y) - origin.y) * inverse.y;
            vec2 z = (unpackHalf2x16(box.z) - origin.z) * inverse.z;
            vec3 a = vec3(x.x, y.x, z.x), b = vec3(x.y, y.y, z.y);
            bool is_met = max(greatest(min(a, b)), near) <= min(least(max(a, b)), far);
            bool is_figure = box.w == next + 1u + FIGURE_TEXELS;
            figure = is_met && is_figure ? next + 1u : figure;
            next = is_met && !is_figure ? next + 1u : box.w;
            going = --budget != 0u && figure == NO_FIGURE && next < window.boxes.y;
        } while (going);
    }
    return figure;
}

#endif
