// Procedural textures: fractal noise in space that varies a material's colour and bumps its normal. Varying
// them here, and not by materials, keeps equal nodes equal.

#include "relief.glsl"

// The most by which a voxel's brightness differs from its material's.
const float GRAIN = 0.06;
// The most by which wide patches differ, in each channel. So they drift between warm and cool.
const vec3 MOTTLE = vec3(0.26, 0.13, 0.04);
// The voxels after which a texture repeats. Any more, and a float could not hold a place finely enough.
const int DETAIL_PERIOD = 1024;
// The most features to a voxel.
const float FINEST_FREQUENCY = 8.0;
const vec3 SOIL = vec3(0.19, 0.12, 0.06);

struct Pattern {
    // The features to a voxel along each axis, in the first octave: powers of two.
    vec3 frequency;
    // How far the brightness varies, how steep the bumps are, and how dark the cracks.
    float contrast;
    float bump;
    float cracks;
    // The strength of each octave, beside the one before.
    float gain;
};

Pattern pattern_of(uint detail) {
    return detail == DETAIL_ROCK ? Pattern(vec3(1.0 / 16.0), 0.18, 0.18, 0.35, 0.95)
        : detail == DETAIL_STRATA ? Pattern(vec3(1.0 / 32.0, 0.25, 1.0 / 32.0), 0.18, 0.22, 0.35, 0.95)
        : detail == DETAIL_FIBRES ? Pattern(vec3(4.0, 0.25, 4.0), 0.50, 0.25, 0.0, 0.8)
        : detail == DETAIL_TURF ? Pattern(vec3(0.25), 0.14, 0.05, 0.0, 1.4)
        : Pattern(vec3(0.5), 0.08, 0.04, 0.0, 1.3);
}

vec3 detail_place(SurfacePoint point) {
    return vec3(point.block.grain - ivec3(point.block.normal) & DETAIL_PERIOD - 1) + point.texture_point.offset;
}

// Textures a material, and gives a fine one of its noises.
float add_pattern(SurfacePoint point, uint detail, inout vec3 albedo, inout vec3 normal) {
    const int OCTAVES = LOW_QUALITY ? 2 : 4;
    Pattern pattern = pattern_of(detail);
    // With few octaves, the widest is the one to do without.
    vec3 frequency = pattern.frequency * (LOW_QUALITY ? 2.0 : 1.0), at = detail_place(point), slope = vec3(0.0);
    float shade = 0.0, amplitude = float(detail > DETAIL_FLAT), last = 0.0;
    int octave = 0;
    bool going;
    do {
        float finest = greatest(frequency), shown = 1.0 - smoothstep(0.3, 0.9, point.block.footprint * finest);
        vec4 noise = solid_noise(at * frequency, ivec3(frequency * float(DETAIL_PERIOD)));
        // A crack runs where the noise passes through 0, and fades before it is thinner than a pixel.
        float crack = max(1.0 - 14.0 * abs(noise.w), 0.0) * (1.0 - smoothstep(0.02, 0.2, point.block.footprint * finest));
        shade += amplitude * (shown * pattern.contrast * noise.w - pattern.cracks * crack * float(octave < 2));
        slope += amplitude * shown * closeness(point.block, 4.0) * noise.xyz * frequency / finest;
        last = mix(last, noise.w, shown * float(finest <= 4.0 && amplitude > 0.0));
        // Warping each octave by the one before hides their lattices.
        at += 0.12 * noise.yzx / finest;
        frequency = min(4.0 * frequency, FINEST_FREQUENCY);
        going = amplitude > 0.0 && ++octave < OCTAVES && finest < FINEST_FREQUENCY && point.block.footprint * greatest(frequency) < 0.9;
        amplitude *= going ? pattern.gain : 0.0;
    } while (going);
    albedo *= max(1.0 + shade, 0.2);
    normal = normalize(normal - pattern.bump * (slope - normal * dot(slope, normal)));
    return last;
}

// How much soil shows in turf: under its ragged edge on a block's side, and on smooth ground that is steep.
float soil_share(SurfacePoint point, float noise) {
    float up = point.texture_point.lean.y;
    if (!point.is_block) {
        return smoothstep(0.66, 0.56, up + 0.12 * noise) * closeness(point.block, 4.0);
    }
    float below_edge = smoothstep(0.56, 0.5, point.texture_point.offset.y + 0.25 * noise);
    return up > 0.5 ? 0.0 : below_edge * closeness(point.block, 0.3);
}

// A grain for each voxel, and patches of two sizes.
vec3 variation(SurfacePoint point) {
    ivec3 voxel = point.block.grain - ivec3(point.block.normal);
    float grain = point.is_block ? GRAIN * closeness(point.block, 1.0) * cell_noise(voxel & GRAIN_MASK) : 0.0;
    ivec2 sheared = voxel.xz + ivec2(voxel.y, -voxel.y);
    float patches = 0.65 * grid_noise(sheared, vec2(0.0), 7).z;
    if (!LOW_QUALITY) {
        ivec2 turned = ivec2(sheared.x + sheared.y, sheared.x - sheared.y);
        patches += 0.35 * closeness(point.block, 16.0) * grid_noise(turned, vec2(0.0), 5).z;
    }
    return (1.0 + grain) * (1.0 + float(lighting.is_mottled) * MOTTLE * patches);
}

// On smooth ground, a textured material takes that of a voxel a little way off. So two interlock at
// their border, which would otherwise follow the edges of triangles.
Material across_border(SurfacePoint point, Material own) {
    const float WANDER = 0.45, SPECKLE = 0.5, DEPTH = 0.55;
    if (SMOOTH && !LOW_QUALITY && !point.is_block && (own.flags & DETAIL_MASK) > DETAIL_FLAT && point.block.footprint < 1.0) {
        vec3 at = detail_place(point), normal = point.texture_point.lean;
        vec3 speckle = unpackSnorm4x8(cell_hash(ivec3(floor(FINEST_FREQUENCY * at)) & 8 * DETAIL_PERIOD - 1)).yzw;
        vec3 aside = WANDER * solid_noise(at, ivec3(DETAIL_PERIOD)).xyz + SPECKLE * speckle;
        aside -= normal * (dot(aside, normal) + DEPTH);
        ivec3 cell = point.texture_point.cell + ivec3(floor(point.texture_point.offset + aside));
        uint voxel = voxel_at(point.block.root, point.block.shift, cell);
        Material other = material_of(voxel + point.texture_point.role_offset);
        if ((voxel & VOXEL_GROUND) != 0u && (other.flags & DETAIL_MASK) > DETAIL_FLAT) {
            own.albedo = other.albedo;
            own.flags = other.flags;
        }
    }
    return own;
}

// The colour of an opaque surface, and the normal that it is lit by.
vec3 textured_albedo(SurfacePoint point, Material material, bool is_first, out vec3 normal) {
    normal = point.normal;
    if (has_relief(material)) {
        normal = relief_normal(normal);
        return relief_color(point);
    }
    material = is_first ? across_border(point, material) : material;
    uint detail = HINTS ? material.flags & DETAIL_MASK : 0u;
    vec3 factor = detail == DETAIL_FLAT && lighting.is_mottled == 0u ? vec3(1.0) : variation(point);
    float noise = HINTS && (is_first || !LOW_QUALITY) ? add_pattern(point, detail, factor, normal) : 0.0;
    float soil = detail == DETAIL_TURF ? soil_share(point, noise) : 0.0;
    return min(mix(material.albedo, SOIL, soil) * factor, 1.0);
}
