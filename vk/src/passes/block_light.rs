//! The light of blocks around the eye, as kernels see it.

use budwood_render::backend::{BRIGHTNESS, LIGHT_TILE_SIDE, light_tiles};
use budwood_shaders::Binding;
use budwood_shaders::layout::{GLOW_BRIGHTNESS, GLOW_TILE_SIDE, GLOW_TILES};
use budwood_world::{BlockLight, Scene};
use glam::{I64Vec3, IVec3};

use super::bindings::Bindings;
use crate::Stats;
use crate::error::Result;

const _: () = assert!(GLOW_BRIGHTNESS == BRIGHTNESS && GLOW_TILE_SIDE as i64 == LIGHT_TILE_SIDE);

/// The device gets this many of the nearest tiles: 32 MiB.
const MAX_TILES: usize = 4096;

#[derive(Default)]
pub(super) struct BlockLightBuffer {
    light: BlockLight,
    /// The revision that the device has, and whether that has any light.
    uploaded: Option<(u64, bool)>,
}

impl BlockLightBuffer {
    /// Brings the device's light up to date, and gives the anchor's place in it, unless all is dark.
    pub(super) fn upload(
        &mut self,
        bindings: &mut Bindings,
        stats: &mut Stats,
        scene: &Scene,
        anchor: I64Vec3,
    ) -> Result<Option<IVec3>> {
        let range = BlockLight::range_around(anchor);
        let Self { light, uploaded } = self;
        light.update(&scene.voxels, &scene.palette, range)?;
        if uploaded.is_none_or(|(revision, _)| revision != light.revision()) {
            let mut tiles: Vec<_> = light_tiles(light).collect();
            tiles.sort_by_key(|(corner, _)| (corner - anchor).length_squared());
            tiles.truncate(MAX_TILES);
            let is_lit = !tiles.is_empty();
            if is_lit {
                let words =
                    encode(tiles.into_iter().map(|(corner, cells)| (corner - range.min(), cells)));
                bindings.write(Binding::Glow, &words)?;
                stats.uploaded_bytes += size_of_val(words.as_slice()) as u64;
            }
            *uploaded = Some((light.revision(), is_lit));
        }
        Ok(uploaded.filter(|&(_, is_lit)| is_lit).map(|_| (anchor - range.min()).as_ivec3()))
    }
}

fn encode(tiles: impl Iterator<Item = (I64Vec3, impl Iterator<Item = u16>)>) -> Vec<u16> {
    let side = i64::from(GLOW_TILES);
    let mut halves = vec![0; 2 * side.pow(3) as usize];
    for (corner, cells) in tiles {
        let place = (corner / LIGHT_TILE_SIDE).dot(I64Vec3::new(side * side, side, 1)) as usize;
        let texel = halves.len() / 8;
        halves[2 * place..][..2].copy_from_slice(&[texel as u16, (texel >> 16) as u16]);
        halves.extend(cells);
    }
    halves
}
