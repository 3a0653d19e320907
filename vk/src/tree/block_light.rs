//! The light of blocks around the eye, as kernels see it.

use std::sync::Arc;

use budwood_render::backend::{BRIGHTNESS, LIGHT_TILE_SIDE, light_tiles};
use budwood_shaders::layout::{GLOW_BRIGHTNESS, GLOW_TILE_SIDE, GLOW_TILES};
use budwood_world::{BlockLight, Scene};
use glam::I64Vec3;

use crate::error::Result;

const _: () = assert!(GLOW_BRIGHTNESS == BRIGHTNESS && GLOW_TILE_SIDE as i64 == LIGHT_TILE_SIDE);

/// The device gets this many of the nearest tiles: 32 MiB.
const MAX_TILES: usize = 4096;

/// Block light, as [`budwood_shaders::layout`] draws it.
pub(crate) struct Glow {
    /// The lowest voxel of its range.
    pub(crate) corner: I64Vec3,
    pub(crate) halves: Vec<u16>,
}

#[derive(Default)]
pub(super) struct GlowBuilder {
    light: BlockLight,
    /// The revision that was last encoded, and what that gave.
    encoded: Option<(u64, Option<Arc<Glow>>)>,
}

impl GlowBuilder {
    /// The light around an anchor, unless all is dark. While it stays the same, so does the `Arc`.
    pub(super) fn update(&mut self, scene: &Scene, anchor: I64Vec3) -> Result<Option<Arc<Glow>>> {
        let range = BlockLight::range_around(anchor);
        let Self { light, encoded } = self;
        light.update(&scene.voxels, &scene.palette, range)?;
        if let Some((_, glow)) =
            encoded.as_ref().filter(|(revision, _)| *revision == light.revision())
        {
            return Ok(glow.clone());
        }
        let mut tiles: Vec<_> = light_tiles(light).collect();
        tiles.sort_by_key(|(corner, _)| (corner - anchor).length_squared());
        tiles.truncate(MAX_TILES);
        let glow = (!tiles.is_empty()).then(|| {
            let tiles = tiles.into_iter().map(|(corner, cells)| (corner - range.min(), cells));
            Arc::new(Glow { corner: range.min(), halves: encode(tiles) })
        });
        *encoded = Some((light.revision(), glow.clone()));
        Ok(glow)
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
