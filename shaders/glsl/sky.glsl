// The sun, the sky and the haze, in linear colour. The host chooses their tones by the time of day.

#include "geometry.glsl"
#include "lighting.glsl"
#include "noise.glsl"

// Takes one octave of the clouds to the next. Its whole numbers keep their period.
const mat2 NEXT_OCTAVE = mat2(2.0, 1.0, -1.0, 2.0);
const float FIRST_AMPLITUDE = 0.52;
const float NEXT_AMPLITUDE = 0.54;

bool is_outdoors() {
    return lighting.is_interior == 0u;
}

// The sky without clouds, discs or stars, which is also the colour of haze.
vec3 sky(vec3 direction) {
    float height = direction.y, falloff = 1.0 - exp(-3.2 * abs(height));
    float up = height < 0.0 ? 0.0 : is_outdoors() ? falloff : height * height;
    float down = height > 0.0 ? 0.0 : is_outdoors() ? -height : falloff;
    vec3 air = mix(mix(lighting.horizon, lighting.zenith, up), lighting.nadir, down);
    // The glow hugs the horizon, and the halo is the light that dust scatters forwards.
    float glow = exp(-2.2 * (1.0 - dot(direction, lighting.sun)) - 3.5 * abs(height));
    float halo = 1.0 / (1.0 + 260.0 * (1.0 - dot(direction, lighting.key)));
    air = air * (1.0 - min(glow * lighting.glow.r, 1.0)) + glow * lighting.glow * vec3(1.5, 1.5 + glow, 1.5);
    return air + float(is_outdoors()) * 0.7 * halo * lighting.key_light;
}

// The discs of the sun or the moon, and the stars.
vec3 heavens(vec3 direction) {
    const float COS_EDGE = 0.99975, COS_CORE = 0.99990, DISC = 20.0;
    const float STAR_CELLS = 130.0;
    vec3 disc = lighting.key_light * DISC * smoothstep(COS_EDGE, COS_CORE, dot(direction, lighting.key));

    // Each cube that the sphere passes through has a star, of which most are too faint to see.
    vec3 at = direction * STAR_CELLS;
    vec4 random = unpackUnorm4x8(cell_hash(ivec3(floor(at))));
    float radius = clamp(view.pixel_angle * STAR_CELLS, 0.15, 0.3);
    float near = max(1.0 - distance(fract(at), 0.3 + 0.4 * random.xyz) / radius, 0.0);
    float magnitude = 0.02 / (1.02 - random.w) - 0.02;
    vec3 star = mix(vec3(0.7, 0.8, 1.0), vec3(1.0, 0.85, 0.7), random.x) * near * near * magnitude;
    return disc + 2.0 * lighting.stars * smoothstep(0.0, 0.3, direction.y) * star;
}

// Where a direction from the anchor meets the clouds, in their widths.
vec2 among_clouds(vec3 direction) {
    return direction.xz / (max(direction.y, 0.0) + 0.14) * 1.7 + lighting.cloud_offset;
}

// The part of the sun's light that the clouds let through to a cell: those that hide it, as seen from there.
float through_clouds(Window window, ivec3 cell) {
    vec2 at = among_clouds(lighting.key) + vec2(cell.xz - window.anchor.xz) * (window.unit / CLOUD_VOXELS);
    float density = 0.0, amplitude = FIRST_AMPLITUDE;
    int octave = 0;
    do {
        density += amplitude * cloud_noise(at).z;
        at = NEXT_OCTAVE * at + 0.5;
        amplitude *= NEXT_AMPLITUDE;
    } while (++octave < (LOW_QUALITY ? 2 : 4) && lighting.cloud_shade > 0.0);
    return 1.0 - lighting.cloud_shade * smoothstep(0.12, 0.34, density);
}

// Puts a thin layer of clouds before the sky. Where they are not `wanted`, the loop ends at once.
vec3 clouded(vec3 behind, vec3 direction, bool wanted) {
    const int OCTAVES = LOW_QUALITY ? 4 : 6;
    wanted = wanted && direction.y > 0.0 && is_outdoors();
    vec2 at = among_clouds(direction);
    // Clouds are brighter where they thin out towards the light.
    vec2 towards = lighting.key.xz - direction.xz * max(lighting.key.y, 0.0);
    float density = 0.0, thinning = 0.0, amplitude = FIRST_AMPLITUDE;
    int octave = 0;
    do {
        vec3 noise = cloud_noise(at);
        density += amplitude * noise.z;
        thinning -= amplitude * dot(noise.xy, towards);
        at = NEXT_OCTAVE * at + 0.5;
        towards = 0.55 * NEXT_OCTAVE * towards;
        amplitude *= NEXT_AMPLITUDE;
    } while (++octave < OCTAVES && wanted);
    float cover = smoothstep(0.04, 0.42, density) * smoothstep(0.01, 0.18, direction.y);
    float exposed = clamp(0.95 + 0.14 * thinning - 0.6 * smoothstep(0.15, 0.7, density), 0.15, 1.1);
    float backlit = 1.0 / (1.0 + 10.0 * (1.0 - dot(direction, lighting.key)));
    vec3 lit = lighting.key_light / max(greatest(lighting.key_light), 1.1) * (0.74 + 0.5 * backlit);
    vec3 afterglow = lighting.glow * (0.32 + 0.3 * dot(direction, lighting.sun));
    vec3 cloud = 0.75 * lighting.from_above + (lit + afterglow) * exposed;
    return wanted ? mix(behind, cloud, 0.94 * cover) : behind;
}

// What a surface that nothing shades gets from the sun or the moon.
vec3 key_light_on(vec3 normal) {
    return lighting.key_light * max(dot(normal, lighting.key), 0.0);
}

// What such a surface gets from all around.
vec3 ambient_light(vec3 normal) {
    // The sun's half of the sky is brighter, which tells apart two walls that are both in shade.
    vec3 sunward = (0.16 * lighting.from_above + 0.12 * lighting.glow) * dot(normal.xz, lighting.sun.xz);
    return max(mix(lighting.from_below, lighting.from_above, 0.5 + 0.5 * normal.y) + sunward, 0.0);
}

// How much of that a surface gets, beside one that faces up.
float ambient_lean(vec3 normal) {
    return max((luminance(ambient_light(normal)) + 1e-4) / (luminance(lighting.from_above) + 1e-4), 0.25);
}

// The ambient light from one direction. That is linear, so its mean by the cosine is `ambient_light`.
vec3 ambient_from(vec3 direction) {
    return ambient_light(1.5 * direction);
}

// The part of a surface's light that haze has replaced, at a distance in base units. In the open
// air blue goes first.
vec3 haze_at(float t) {
    float way = min(lighting.haze_start + lighting.haze_rate * t, 1.0);
    vec3 thickness = way * (is_outdoors() ? vec3(0.55, 0.75, 1.15) * sqrt(way) : vec3(3.2 * way));
    return mix(1.0 - exp(-thickness), vec3(1.0), smoothstep(0.6, 1.0, way));
}
