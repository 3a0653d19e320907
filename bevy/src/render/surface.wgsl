// A voxel surface: its colour or tile from the palette, handed to Bevy's lighting.

#import bevy_pbr::{
    mesh_bindings::mesh,
    mesh_functions,
    mesh_view_bindings::{globals, view},
    pbr_functions,
    pbr_types,
    view_transformations::position_world_to_clip,
}
#import budwood::vertex::{Vertex, unpack}
#ifdef SCREEN_SPACE_AMBIENT_OCCLUSION
#import bevy_pbr::mesh_view_bindings::screen_space_ambient_occlusion_texture
#endif
#ifdef OIT_ENABLED
#import bevy_core_pipeline::oit::oit_draw
#endif

// `textures.rs` has the layout of both.
@group(#{MATERIAL_BIND_GROUP}) @binding(0) var table: texture_2d<f32>;
@group(#{MATERIAL_BIND_GROUP}) @binding(1) var atlases: texture_2d_array<f32>;

const TAU: f32 = 6.2831853;
// What full block light adds, as a multiple of the colour. It does not depend on the exposure.
const LAMP_BRIGHTNESS: f32 = 1.5;
// The share of the ambient light that is left where no sky light reaches, and in a corner.
const CAVE_LIGHT: f32 = 0.1;
const CORNER_LIGHT: f32 = 0.3;
// The most by which a voxel's brightness differs from its material's, and wide patches in each channel.
const GRAIN: f32 = 0.07;
const MOTTLE: vec3<f32> = vec3(0.26, 0.13, 0.04);
// A detail has this many speckles along a voxel.
const SPECKLES: f32 = 4.0;
const SOIL: vec3<f32> = vec3(0.19, 0.12, 0.06);
// The voxels after which a mesh's tag, and so every pattern, repeats.
const PERIOD: i32 = 16384;
// What is behind water is not known here, so it is taken to be this many voxels deep.
const WATER_DEPTH: f32 = 6.0;

struct Fragment {
    @builtin(position) position: vec4<f32>,
    @location(0) world_position: vec4<f32>,
    @location(1) world_normal: vec3<f32>,
    // In voxels, and the same wherever the origin floats. At a pixel's centre it may lie off the triangle.
    @location(2) @interpolate(perspective, centroid) place: vec3<f32>,
    @location(3) normal: vec3<f32>,
    @location(4) uv: vec2<f32>,
    @location(5) @interpolate(perspective, centroid) light: vec4<f32>,
    // The occlusion, and the weight of the blend.
    @location(6) @interpolate(perspective, centroid) shares: vec2<f32>,
    // The material, the row of its tile, the blended material, and the mesh's instance.
    @location(7) @interpolate(flat) numbers: vec4<u32>,
    // In voxels from the mesh's origin, for derivatives. Those of a centroid jump at each triangle's edge.
    @location(8) offset: vec3<f32>,
}

@vertex
fn vertex(in: Vertex) -> Fragment {
    let corner = unpack(in.words);
    let tag = mesh_functions::get_tag(in.instance_index);
    let cell = f32(1u << (tag >> 24u));
    var out: Fragment;
    out.world_position = mesh_functions::get_world_from_local(in.instance_index) * vec4(corner.position, 1.0);
    out.position = position_world_to_clip(out.world_position.xyz);
    out.world_normal = mesh_functions::mesh_normal_local_to_world(corner.normal, in.instance_index);
    out.offset = cell * corner.position;
    out.place = 64.0 * vec3<f32>((vec3(tag) >> vec3(0u, 8u, 16u)) & vec3(255u)) + out.offset;
    out.normal = corner.normal;
    out.uv = cell * corner.uv;
    out.light = corner.light;
    out.shares = vec2(corner.occlusion, corner.blend);
    out.numbers = vec4(corner.material, corner.row, corner.blended, in.instance_index);
    return out;
}

@fragment
fn fragment(in: Fragment, @builtin(front_facing) is_front: bool) -> @location(0) vec4<f32> {
    let material = in.numbers.x;
    let own = entry(material, 0u);
    let optics = entry(material, 1u);
    let extras = entry(material, 2u);
    // The voxels that a pixel spans.
    let footprint = max(length(dpdx(in.uv)), length(dpdy(in.uv)));
    let spread = max(length(dpdx(in.offset)), length(dpdy(in.offset)));

    var color = own;
    let tile = entry(material, #{FIRST_TILE}u + in.numbers.y);
    if tile.z > 0.0 {
        var texel = sample_tile(tile, in.uv, footprint);
        let other = entry(in.numbers.z, #{FIRST_TILE}u + in.numbers.y % 6u);
        if in.shares.y > 0.0 && other.z > 0.0 {
            texel = mix(texel, sample_tile(other, in.uv, footprint), in.shares.y);
        }
        color = vec4(texel.rgb, max(own.a, texel.a));
    } else {
#ifndef TRANSPARENT
        color = vec4(textured(own.rgb, u32(extras.z), in.place, normalize(in.normal), spread), 1.0);
#endif
    }

    var pbr = pbr_types::pbr_input_new();
    pbr.flags = mesh[in.numbers.w].flags;
    pbr.frag_coord = in.position;
    pbr.world_position = in.world_position;
    pbr.is_orthographic = view.clip_from_view[3].w == 1.0;
    pbr.V = pbr_functions::calculate_view(in.world_position, pbr.is_orthographic);
    pbr.world_normal = normalize(in.world_normal);
    pbr.N = pbr.world_normal;
    pbr.material.flags = pbr_types::STANDARD_MATERIAL_FLAGS_FOG_ENABLED_BIT;
    pbr.material.perceptual_roughness = optics.x;
    pbr.material.metallic = optics.y;
    pbr.material.reflectance = vec3(optics.z);

#ifdef TRANSPARENT
    pbr.material.flags |= pbr_types::STANDARD_MATERIAL_FLAGS_ALPHA_MODE_BLEND;
    pbr.world_normal *= select(-1.0, 1.0, is_front);
    pbr.N = normalize(pbr.world_normal + extras.w * ripples(in.place, spread));
    // At a grazing angle a ray goes farther inside, and more of it is reflected.
    let cosine = max(abs(dot(pbr.N, pbr.V)), 0.05);
    let depth = mix(1.0, WATER_DEPTH, extras.w) * f32(is_front);
    color.a = 1.0 - (1.0 - color.a) * exp(-optics.w * depth / cosine) * (1.0 - pow(1.0 - cosine, 5.0));
#endif

    let openness = mix(1.0, CORNER_LIGHT, in.shares.x);
    // Bevy's ambient light comes evenly from all sides, so shaded faces would all look alike.
    var ambient = openness * mix(CAVE_LIGHT, 1.0, in.light.a) * (0.8 + 0.2 * pbr.N.y + 0.06 * pbr.N.x);
#ifdef SCREEN_SPACE_AMBIENT_OCCLUSION
    ambient = min(ambient, textureLoad(screen_space_ambient_occlusion_texture, vec2<i32>(in.position.xy), 0).r);
#endif
    pbr.diffuse_occlusion = vec3(ambient);
    pbr.specular_occlusion = ambient;
    // A part of the occlusion darkens sunlight too, or the steps of a sunlit slope would vanish.
    pbr.material.base_color = vec4(color.rgb * mix(openness, 1.0, 0.55), color.a);
    let lamps = LAMP_BRIGHTNESS * openness * in.light.rgb * in.light.rgb * in.light.rgb;
    pbr.material.emissive = vec4(color.rgb * max(lamps, vec3(glow(extras.x, extras.y))), 0.0);

    let lit = pbr_functions::main_pass_post_lighting_processing(pbr, pbr_functions::apply_pbr_lighting(pbr));
#ifdef TRANSPARENT
#ifdef OIT_ENABLED
    oit_draw(in.position, lit);
    discard;
#endif
#endif
    return lit;
}

// One of a material's texels in the table.
fn entry(material: u32, texel: u32) -> vec4<f32> {
    let column = material % #{MATERIALS_PER_ROW}u * #{TEXELS_PER_MATERIAL}u + texel;
    return textureLoad(table, vec2(column, material / #{MATERIALS_PER_ROW}u), 0);
}

// The nearest pixel of a tile, between two mipmaps. No sampler could repeat a tile inside an atlas.
fn sample_tile(tile: vec4<f32>, uv: vec2<f32>, footprint: f32) -> vec4<f32> {
    let last = log2(tile.z);
    let level = clamp(log2(footprint * tile.z), 0.0, last);
    let pixel = vec2<u32>(tile.xy + min(fract(uv) * tile.z, vec2(tile.z - 0.5)));
    let finer = u32(level);
    let coarser = min(finer + 1u, u32(last + 0.5));
    let near = textureLoad(atlases, pixel >> vec2(finer), u32(tile.w), i32(finer));
    return mix(near, textureLoad(atlases, pixel >> vec2(coarser), u32(tile.w), i32(coarser)), fract(level));
}

// A plain colour with a grain for each voxel, wide patches, and its detail. Each fades before it is
// finer than a pixel.
fn textured(own: vec3<f32>, detail: u32, place: vec3<f32>, normal: vec3<f32>, spread: f32) -> vec3<f32> {
    if detail == #{DETAIL_FLAT}u {
        return own;
    }
    let inside = place - 0.02 * normal;
    let is_block = max(abs(normal.x), max(abs(normal.y), abs(normal.z))) > 0.9999;
    var shade = GRAIN * f32(is_block) * hash(vec3<i32>(floor(inside))) * (1.0 - smoothstep(0.4, 1.2, spread));
    if detail == 0u {
        return own * (1.0 + shade);
    }

    var stretch = vec3(SPECKLES);
    if detail == #{DETAIL_FIBRES}u {
        stretch.y = 0.5;
    }
    let speckle = hash(vec3<i32>(floor(inside * stretch))) * (1.0 - smoothstep(0.4, 1.2, spread * SPECKLES));
    shade += 0.08 * speckle + 0.12 * noise(inside, 8) * (1.0 - smoothstep(3.0, 9.0, spread));
    if detail == #{DETAIL_STRATA}u {
        shade += 0.14 * noise(vec3(0.0, inside.y, 0.0), 4) * (1.0 - smoothstep(2.0, 5.0, spread));
    }
    var color = own;
    if detail == #{DETAIL_TURF}u && is_block && normal.y < 0.5 {
        let below_edge = step(floor(fract(inside.y) * SPECKLES) + speckle, 1.2);
        color = mix(own, SOIL, below_edge * (1.0 - smoothstep(0.1, 0.3, spread)));
    }
    return color * (1.0 + shade) * (1.0 + MOTTLE * noise(inside, 128));
}

// The tilt of a water's surface.
fn ripples(place: vec3<f32>, spread: f32) -> vec3<f32> {
    let drift = vec3(0.0, 3.0 * globals.time, 0.0);
    let tilt = vec3(noise(place + drift, 4), 0.0, noise(place + drift + 512.0, 4));
    return 0.1 * tilt * (1.0 - smoothstep(1.0, 4.0, spread));
}

// The light that a material gives off now, as a multiple of its colour.
fn glow(strength: f32, period: f32) -> f32 {
    if period == 0.0 {
        return strength;
    }
    return strength * (0.625 + 0.375 * cos(TAU * fract(globals.time / period)));
}

// Value noise from -1 to 1, on a lattice of `size` voxels, which is a power of two.
fn noise(place: vec3<f32>, size: i32) -> f32 {
    let scaled = place / f32(size);
    let first = vec3<i32>(floor(scaled));
    let share = smoothstep(vec3(0.0), vec3(1.0), fract(scaled));
    var sum = 0.0;
    for (var corner = 0; corner < 8; corner++) {
        let offset = vec3(corner & 1, (corner >> 1u) & 1, corner >> 2u);
        let weights = mix(1.0 - share, share, vec3<f32>(offset));
        sum += weights.x * weights.y * weights.z * hash((first + offset) * size);
    }
    return sum;
}

// A number from -1 to 1 for each point of the grid.
fn hash(point: vec3<i32>) -> f32 {
    let wrapped = vec3<u32>(point & vec3(PERIOD - 1));
    var bits = (wrapped.x * 0x9E3779B1u) ^ (wrapped.y * 0x85EBCA77u) ^ (wrapped.z * 0xC2B2AE3Du);
    bits = (bits ^ (bits >> 15u)) * 0x2C1B3C6Du;
    bits = (bits ^ (bits >> 13u)) * 0x297A2D39u;
    return f32(bits >> 8u) / f32(1u << 23u) - 1.0;
}
