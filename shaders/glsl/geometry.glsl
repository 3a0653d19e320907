// Rays, and the little vector arithmetic that GLSL lacks.

#ifndef GEOMETRY_GLSL
#define GEOMETRY_GLSL

// Stands in for a zero component of a direction: no plane is reached in time, yet none at infinity.
const float MIN_SLOPE = 1e-25;
const float BELOW_ONE = 0.99999994;

// The origin is `cell + fraction`, with the fraction from 0 up to but not including 1.
struct Ray {
    ivec3 cell;
    vec3 fraction;
    vec3 direction;
};

// A ray takes an occupied cell for solid once it is no wider than `width + angle * t`, unless there
// is smooth ground in its node.
struct Cone {
    float width;
    float angle;
};

Ray normalized_ray(ivec3 cell, vec3 offset, vec3 direction) {
    vec3 whole = floor(offset);
    return Ray(cell + ivec3(whole), min(offset - whole, BELOW_ONE), direction);
}

float least(vec3 v) {
    return min(min(v.x, v.y), v.z);
}

float greatest(vec3 v) {
    return max(max(v.x, v.y), v.z);
}

float luminance(vec3 color) {
    return dot(color, vec3(0.2126, 0.7152, 0.0722));
}

// Two unit vectors at right angles to `z` and to each other, and then `z`. They turn smoothly
// unless it points steeply down (Duff et al., "Building an Orthonormal Basis, Revisited", 2017).
mat3 basis_around(vec3 z) {
    float side = z.y > -0.9 ? 1.0 : -1.0;
    float a = -1.0 / (side + z.y);
    float b = z.z * z.x * a;
    vec3 x = vec3(side * b, -side * z.z, 1.0 + side * z.z * z.z * a);
    return mat3(x, vec3(side + z.x * z.x * a, -z.x, b), z);
}

#endif
