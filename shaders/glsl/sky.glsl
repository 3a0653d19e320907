// The sun and the sky, in linear colour. Together they light a white, level surface to about 1
// on a clear day, so that sunlit voxels show the colours of their palette.

layout(binding = BINDING_LIGHTING) uniform LightingBlock { Lighting lighting; };

const vec3 HIGH_SUN = vec3(0.95, 0.87, 0.72);
const vec3 LOW_SUN = vec3(1.35, 0.74, 0.34);
const vec3 ZENITH = vec3(0.13, 0.30, 0.70);
const vec3 HORIZON = vec3(0.62, 0.74, 0.88);
const vec3 NADIR = vec3(0.27, 0.35, 0.48);
// What an unoccluded surface gets from all around, when it faces up and when it faces down.
const vec3 LIGHT_FROM_ABOVE = vec3(0.36, 0.43, 0.56);
const vec3 LIGHT_FROM_BELOW = vec3(0.30, 0.27, 0.23);
// The part of the sky's light that is left at night.
const float NIGHT = 0.06;

float daylight() {
    return mix(NIGHT, 1.0, smoothstep(-0.25, 0.2, lighting.sun.y));
}

vec3 sunlight() {
    float height = lighting.sun.y;
    return mix(LOW_SUN, HIGH_SUN, smoothstep(0.0, 0.5, height)) * smoothstep(-0.04, 0.04, height);
}

// The sky without the sun's disc, which is also the colour of haze.
vec3 sky(vec3 direction) {
    float up = 1.0 - exp(-3.2 * max(direction.y, 0.0));
    float down = smoothstep(0.1, 1.0, -direction.y);
    vec3 air = mix(mix(HORIZON, ZENITH, up), NADIR, down) * daylight();
    float away = 1.0 - dot(direction, lighting.sun);
    return air + sunlight() * (0.16 * exp(-4.0 * away) + 0.4 * exp(-90.0 * away));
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

// The part of a surface's light that haze has replaced, at a distance in base units.
float haze_at(float t) {
    float way = min(lighting.haze_start + lighting.haze_rate * t, 1.0);
    return mix(0.45 * way, 1.0, smoothstep(0.45, 1.0, way));
}
