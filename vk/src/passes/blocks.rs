//! A palette's blocks and atlases, as kernels see them. Both are drawn in [`budwood_shaders::layout`].

use budwood_render::backend::{
    ConvexPiece, Filling, HalfSpace, Look, LookPart, PaletteExt, linear_pixel,
};
use budwood_shaders::layout::{Entry, PIECE_STEPS};
use budwood_world::{Atlas, Color, Material, Palette, Side};
use glam::{IVec3, UVec2, Vec4};

const _: () = assert!(PIECE_STEPS == ConvexPiece::SIDE);

/// The table of blocks. It adds to `extras` the materials of the blocks in pairs, whose indices
/// start at `first_extra`.
pub(super) fn table(
    palette: &Palette,
    first_extra: usize,
    extras: &mut Vec<Material>,
) -> Vec<Entry> {
    let ids = palette.looks().last().map_or(1, |(id, _)| usize::from(id.get()) + 1);
    let mut texels = vec![[0; 4]; 1 + ids];
    texels[0][0] = ids as u32;
    let starts: Vec<_> = palette
        .blocksets()
        .scan(0, |next, set| {
            Some(std::mem::replace(
                next,
                *next + set.atlas().tiles() * pixels_per_tile(set.atlas()),
            ))
        })
        .collect();
    for (id, look) in palette.looks() {
        let first_piece = texels.len() as u32;
        if look.filling != Filling::Ground {
            texels.extend(look.geometry().pieces.iter().map(encode_piece));
        }
        let first_tile = texels.len() as u32;
        let has_tiles = look.parts.iter().all(|part| part.definition.is_some());
        for part in look.parts.iter().filter(|_| has_tiles) {
            let own = own_material(look, part).inspect(|&material| extras.push(material));
            let material = own.map_or(id.get().into(), |_| (first_extra + extras.len() - 1) as u32);
            texels.extend(Side::ALL.map(|side| encode_tile(part, side, &starts, material)));
        }
        let (tile, blend) = if has_tiles { (first_tile, look.blend()) } else { (0, None) };
        texels[1 + usize::from(id.get())] =
            [first_piece, first_tile - first_piece, tile, blend.unwrap_or(0)];
    }
    texels
}

/// Every tile of every atlas, each followed by its mipmaps down to one pixel.
pub(super) fn tiles(palette: &Palette) -> Vec<[u8; 4]> {
    let mut pixels = Vec::new();
    for atlas in palette.blocksets().map(|set| set.atlas()) {
        for tile in 0..atlas.tiles() {
            let mut side = atlas.tile_size();
            pixels.extend(square(side).map(|at| atlas.pixel(tile, at)));
            let mut level: Vec<_> = square(side).map(|at| linear_pixel(atlas, tile, at)).collect();
            while side > 1 {
                let finer = |at: UVec2| level[(at.y * side + at.x) as usize];
                let mean =
                    |at: UVec2| square(2).map(|step| finer(2 * at + step)).sum::<Vec4>() / 4.0;
                level = square(side / 2).map(mean).collect();
                side /= 2;
                pixels.extend(level.iter().map(|color| {
                    let [red, green, blue] = Color::from_linear(color.truncate()).to_srgb();
                    [red, green, blue, (255.0 * color.w).round() as u8]
                }));
            }
        }
    }
    pixels
}

fn square(side: u32) -> impl Iterator<Item = UVec2> {
    (0..side * side).map(move |index| UVec2::new(index % side, index / side))
}

fn pixels_per_tile(atlas: &Atlas) -> u32 {
    (4 * atlas.tile_size().pow(2) - 1) / 3
}

/// The material of one block in a pair. Glass that shares a cell with something opaque is opaque
/// too.
fn own_material(look: &Look, part: &LookPart) -> Option<Material> {
    let material = part.definition.as_ref().filter(|_| look.parts.len() > 1)?.material();
    let fits = material.is_ground() != (look.filling == Filling::Clear);
    Some(if fits { material } else { Material::new(material.color()) })
}

fn encode_piece(piece: &ConvexPiece) -> Entry {
    let word = |first: IVec3, last: i32| u32::from_le_bytes(first.extend(last).as_u8vec4().into());
    let [a, b] =
        piece.slopes.map(|it| it.map_or(0, |HalfSpace { normal, offset }| word(normal, offset)));
    [word(piece.corners[0], piece.part.into()), word(piece.corners[1], piece.top as i32), a, b]
}

fn encode_tile(part: &LookPart, side: Side, starts: &[u32], material: u32) -> Entry {
    let Some((block, tile)) = part.definition.as_ref().zip(part.tile(side)) else { return [0; 4] };
    let [across, down] = part.tile_axes(side).map(|way| way as u32);
    let first = starts[block.blockset] + tile * pixels_per_tile(&block.atlas);
    [first, block.atlas.tile_size().ilog2(), across | down << 3, material]
}
