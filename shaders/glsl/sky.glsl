// The sun and the sky, in linear colour. Together they light a white, level surface to about 1
// on a clear day, so that sunlit voxels show the colours of their palette.

layout(binding = BINDING_LIGHTING) uniform LightingBlock { Lighting lighting; };

const vec3 HIGH_SUN = vec3(1.08, 0.97, 0.77);
const vec3 LOW_SUN = vec3(1.35, 0.74, 0.34);
const vec3 ZENITH = vec3(0.07, 0.26, 0.68);
const vec3 HORIZON = vec3(0.58, 0.74, 0.88);
const vec3 NADIR = vec3(0.13, 0.20, 0.32);
// What an unoccluded surface gets from all around, when it faces up and when it faces down.
const vec3 LIGHT_FROM_ABOVE = vec3(0.34, 0.42, 0.57);
const vec3 LIGHT_FROM_BELOW = vec3(0.29, 0.28, 0.27);
// The part of the sky's light that is left at night.
const float NIGHT = 0.06;

float daylight() {
    return mix(NIGHT, 1.0, smoothstep(-0.25, 0.2, lighting.sun.y));
}

vec3 sunlight() {
    float height = lighting.sun.y;
    return mix(LOW_SUN, HIGH_SUN, smoothstep(0.0, 0.5, height)) * smoothstep(-0.04, 0.04, height);
}

// The sky without clouds or the sun's disc, which is also the colour of haze.
vec3 sky(vec3 direction) {
    float up = 1.0 - exp(-3.2 * max(direction.y, 0.0));
    float down = smoothstep(0.0, 0.95, -direction.y);
    vec3 air = mix(mix(HORIZON, ZENITH, up), NADIR, down) * daylight();
    float away = 1.0 - dot(direction, lighting.sun);
    return air + sunlight() * (0.16 * exp(-4.0 * away) + 0.4 * exp(-90.0 * away));
}

// The sky with a thin layer of clouds, which are infinitely far away and cast no shadow.
vec3 cloudy_sky(vec3 direction) {
    const mat2 NEXT_OCTAVE = mat2(1.7, 1.3, -1.3, 1.7);
    const int OCTAVES = 5;
    vec2 at = direction.xz / (max(direction.y, 0.0) + 0.16) * 1.5;
    float density = 0.0;
    float amplitude = 0.55;
    for (int octave = 0; octave < OCTAVES; octave++) {
        density += amplitude * smooth_noise(at);
        at = NEXT_OCTAVE * at + 0.5;
        amplitude *= 0.5;
    }
    float cover = smoothstep(0.0, 0.45, density) * smoothstep(0.02, 0.2, direction.y);
    // The thickest parts shade themselves.
    vec3 cloud = LIGHT_FROM_ABOVE * daylight() + sunlight() * mix(0.62, 0.42, smoothstep(0.35, 0.8, density));
    return mix(sky(direction), cloud, 0.9 * cover);
}

vec3 sun_disc(vec3 direction) {
    const float COS_EDGE = 0.99985, COS_CORE = 0.99993, BRIGHTNESS = 12.0;
    return sunlight() * BRIGHTNESS * smoothstep(COS_EDGE, COS_CORE, dot(direction, lighting.sun));
}

vec3 ambient_light(vec3 normal) {
    // The sun's half of the sky is brighter, which tells apart two walls that are both in shade.
    float sunward = 1.0 + 0.18 * dot(normal.xz, lighting.sun.xz);
    return mix(LIGHT_FROM_BELOW, LIGHT_FROM_ABOVE, 0.5 + 0.5 * normal.y) * sunward * daylight();
}

// The part of a surface's light that haze has replaced, at a distance in base units. Blue goes first.
vec3 haze_at(float t) {
    float way = min(lighting.haze_start + lighting.haze_rate * t, 1.0);
    return mix(vec3(0.22, 0.28, 0.40) * way * sqrt(way), vec3(1.0), smoothstep(0.6, 1.0, way));
}
