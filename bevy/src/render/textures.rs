//! A palette as two textures: a table of its materials, and its atlases.
//!
//! | Texel of a material | Holds |
//! |---|---|
//! | 0 | Its linear colour, and the opacity of its surface |
//! | 1 | Its roughness, metalness, reflectance and attenuation |
//! | 2 | Its glow, the period of that or 0, its detail, and 1 if it is water |
//! | 4 to 15 | For each side of each of its blocks: the tile's corner, its size or 0, and its atlas |

use bevy::asset::RenderAssetUsages;
use bevy::prelude::{Image, UVec2, default};
use bevy::render::render_resource::{
    Extent3d, TextureDimension, TextureFormat, TextureViewDescriptor, TextureViewDimension,
};
use budwood::octree::MaterialId;
use budwood::world::{Atlas, Color, Detail, Hint, Material, Palette};

pub(super) const FIRST_TILE: u32 = 4;
pub(super) const TEXELS_PER_MATERIAL: u32 = FIRST_TILE + Palette::REGIONS_PER_MATERIAL;
pub(super) const MATERIALS_PER_ROW: u32 = 64;

/// The number by which the shader knows a detail. A material with none has 0.
pub(super) fn detail_number(detail: Detail) -> u32 {
    Detail::ALL.iter().position(|&it| it == detail).map_or(0, |place| place as u32 + 1)
}

/// The table of materials. `details` are for those that have none of their own.
pub(super) fn table(palette: &Palette, details: &[(MaterialId, Detail)]) -> Image {
    let regions = palette.atlas_regions();
    let rows = (palette.colors().len() as u32).div_ceil(MATERIALS_PER_ROW).max(1);
    let width = MATERIALS_PER_ROW * TEXELS_PER_MATERIAL;
    let mut texels = vec![[0.0f32; 4]; (rows * width) as usize];
    for (id, material) in palette.iter() {
        let number = usize::from(id.get());
        let own =
            &mut texels[number * TEXELS_PER_MATERIAL as usize..][..TEXELS_PER_MATERIAL as usize];
        let generated = || details.iter().find(|it| it.0 == id).map(|it| it.1);
        own[..3].copy_from_slice(&surface(material, material.detail().or_else(generated)));
        let tiles = &regions[number * Palette::REGIONS_PER_MATERIAL as usize..];
        for (texel, tile) in own[FIRST_TILE as usize..].iter_mut().zip(tiles) {
            let numbers = tile.map(|it| [it.corner.x, it.corner.y, it.size, it.blockset as u32]);
            *texel = numbers.unwrap_or_default().map(|it| it as f32);
        }
    }
    let size = Extent3d { width, height: rows, depth_or_array_layers: 1 };
    let bytes = bytemuck::cast_slice(&texels).to_vec();
    Image::new(
        size,
        TextureDimension::D2,
        bytes,
        TextureFormat::Rgba32Float,
        RenderAssetUsages::RENDER_WORLD,
    )
}

/// The atlases as the layers of one texture, with mipmaps down to one pixel a tile.
pub(super) fn atlases(palette: &Palette) -> Image {
    let atlases = Vec::from_iter(palette.blocksets().map(|set| set.atlas()));
    let largest_tile = atlases.iter().map(|it| it.tile_size()).max().unwrap_or(1);
    let sizes = atlases.iter().map(|it| UVec2::from(it.size().to_array()));
    let size = sizes.fold(UVec2::ONE, UVec2::max).map(|side| side.next_multiple_of(largest_tile));
    let levels = largest_tile.ilog2() + 1;
    // OpenGL takes a texture of one layer for no array.
    let layers = atlases.len().max(2);
    let mut bytes = Vec::new();
    for layer in 0..layers {
        let mut pixels = padded(atlases.get(layer).copied(), size);
        for level in 0..levels {
            bytes.extend(pixels.as_flattened());
            pixels = halved(&pixels, size >> level);
        }
    }
    let extent = Extent3d { width: size.x, height: size.y, depth_or_array_layers: layers as u32 };
    let format = TextureFormat::Rgba8UnormSrgb;
    let mut image =
        Image::new_uninit(extent, TextureDimension::D2, format, RenderAssetUsages::RENDER_WORLD);
    image.data = Some(bytes);
    image.texture_descriptor.mip_level_count = levels;
    image.texture_view_descriptor =
        Some(TextureViewDescriptor { dimension: Some(TextureViewDimension::D2Array), ..default() });
    image
}

/// A material's first three texels.
fn surface(material: &Material, detail: Option<Detail>) -> [[f32; 4]; 3] {
    // Bevy's reflectance r reflects 0.16 r² of the light that comes head on.
    let reflectance_of = |ior: f32| (ior - 1.0) / (ior + 1.0) / 0.4;
    let matt = [1.0, 0.0, 0.1, 0.0];
    let (opacity, optics, glow) = match material.hint() {
        Some(Hint::Diffuse { roughness, specular }) => {
            (1.0, [roughness, 0.0, specular, 0.0], [0.0; 2])
        }
        Some(Hint::Metal { metalness, roughness }) => {
            (1.0, [roughness, metalness, 0.5, 0.0], [0.0; 2])
        }
        Some(Hint::Glass { alpha, ior, attenuation }) => {
            (alpha, [0.1, 0.0, reflectance_of(ior), attenuation], [0.0; 2])
        }
        Some(Hint::Water { alpha, attenuation }) => {
            (alpha, [0.2, 0.0, reflectance_of(1.33), attenuation], [0.0; 2])
        }
        Some(Hint::Emissive { strength }) => (1.0, matt, [strength, 0.0]),
        Some(Hint::Pulsing { strength, period }) => (1.0, matt, [strength, period]),
        _ => (1.0, matt, [0.0; 2]),
    };
    let is_water = matches!(material.hint(), Some(Hint::Water { .. }));
    let color = material.color().linear().extend(opacity).to_array();
    [color, optics, [glow[0], glow[1], detail.map_or(0, detail_number) as f32, is_water.into()]]
}

/// An atlas's pixels in the top left of a picture of `size`.
fn padded(atlas: Option<&Atlas>, size: UVec2) -> Vec<[u8; 4]> {
    let mut pixels = vec![[0; 4]; size.element_product() as usize];
    let rows = atlas.into_iter().flat_map(|it| it.rgba().chunks(it.size().x as usize));
    for (row, own) in pixels.chunks_mut(size.x as usize).zip(rows) {
        row[..own.len()].copy_from_slice(own);
    }
    pixels
}

/// The next mipmap: the linear mean of each 2 x 2 pixels.
fn halved(pixels: &[[u8; 4]], size: UVec2) -> Vec<[u8; 4]> {
    let linear: [f32; 256] =
        std::array::from_fn(|byte| Color::from_srgb([byte as u8; 3]).linear().x);
    let width = size.x as usize;
    let mean = |corner: usize| {
        let four = [0, 1, width, width + 1].map(|step| pixels[corner + step]);
        let channel =
            |it: usize| four.iter().map(|pixel| linear[usize::from(pixel[it])]).sum::<f32>() / 4.0;
        let [red, green, blue] = Color::from_linear([0, 1, 2].map(channel)).to_srgb();
        [red, green, blue, (four.iter().map(|pixel| u32::from(pixel[3])).sum::<u32>() / 4) as u8]
    };
    let corners =
        (0..size.y as usize / 2).flat_map(|y| (0..width / 2).map(move |x| 2 * (y * width + x)));
    corners.map(mean).collect()
}

#[cfg(test)]
mod tests {
    use budwood::world::{Blockset, Side, Stance, World};

    use super::*;

    #[test]
    fn the_table_leads_to_a_blocks_tile_whose_last_mipmap_is_its_mean() {
        let mut world = World::new();
        let mut edit = world.edit().unwrap();
        let log = edit.add_block("basic:log", Stance::UPRIGHT).unwrap();
        edit.finish().unwrap();

        let table = table(world.palette(), &[]).data.unwrap();
        let texel = u32::from(log.get()) * TEXELS_PER_MATERIAL + FIRST_TILE + Side::Top as u32;
        let numbers: [f32; 4] = bytemuck::pod_read_unaligned(&table[16 * texel as usize..][..16]);
        let [x, y, size, layer] = numbers.map(|it| it as usize);
        let set = Blockset::basic();
        assert_eq!((size as u32, layer), (set.atlas().tile_size(), 0));

        let image = atlases(world.palette());
        let [width, height] = image.size().to_array().map(|it| it as usize);
        let last = size.ilog2();
        let start: usize = (0..last).map(|level| (width >> level) * (height >> level)).sum();
        let pixel = &image.data.unwrap()[4 * (start + y / size * (width / size) + x / size)..][..3];
        let mean = set.atlas().mean(set.block("log").unwrap().tiles[Side::Top as usize]);
        for (own, expected) in pixel.iter().zip(Color::from_linear(mean).to_srgb()) {
            assert!(own.abs_diff(expected) <= 2, "{own} for {expected}");
        }
    }
}
