//! Light for the coarse cubes beyond a generated world's smooth ground.
//!
//! They have no crossings. So that they do not look like stairs, they are lit by the slope of the
//! ground around them, which four short rays find by falling on it.

use budwood_octree::backend::{MIN_NORMAL_COSINE, brick_masks};
use budwood_octree::{Hit, Level, Point, Ray, Reader, Voxel};
use glam::{DVec2, DVec3, IVec3};

use budwood_world::Result;
use budwood_world::Scene;
use budwood_world::render::{Lod, Options};

/// The rays fall this many pixels to each side. Where that is less than two voxels, cubes keep
/// their faces.
pub const STAND_IN_PIXELS: f32 = 10.0;
/// They start this many times as far above, and go as far below.
pub const STAND_IN_STEEPNESS: f32 = 3.0;

const BRICK_LEVEL: u8 = 2;

/// Whether a picture lights stand-ins by their slope.
pub fn slopes_stand_ins(scene: &Scene, options: &Options) -> Result<bool> {
    let is_generated = scene.voxels.background() == Voxel::UNSET;
    Ok(is_generated
        && options.lod == Lod::Auto
        && scene.voxels.reader().root().summary()?.has_crossings())
}

/// The slope around a hit that may be on a stand-in, and the width of its cube. A pixel is
/// `footprint` wide there.
pub(crate) fn slope(reader: &Reader, hit: &Hit, footprint: f64) -> Result<Option<(DVec3, f64)>> {
    let reach = f64::from(STAND_IN_PIXELS) * footprint;
    let is_ground_cube =
        hit.voxel.is_ground() && hit.face != IVec3::ZERO && hit.normal == hit.face.as_dvec3();
    if !is_ground_cube || reach < 2.0 {
        return Ok(None);
    }
    let Some(width) = cube_width(reader, hit, reach)? else { return Ok(None) };
    let height = f64::from(STAND_IN_STEEPNESS) * reach;
    let mut fall = DVec2::ZERO;
    let mut landed = 0;
    for aside in [[-1.0, -1.0], [1.0, -1.0], [-1.0, 1.0], [1.0, 1.0]].map(DVec2::from) {
        let origin = Point::new(hit.position, [aside.x * reach, height, aside.y * reach]);
        let ray =
            Ray::new(origin, DVec3::NEG_Y)?.within(2.0 * height).with_footprint(footprint, 0.0);
        let below = reader.cast_with(&ray, |_| false)?;
        fall += aside * below.map_or(2.0 * height, |below| below.distance);
        landed += u8::from(below.is_some_and(|below| below.distance > 0.0));
    }
    let slope = DVec3::new(fall.x, 4.0 * reach, fall.y).normalize();
    // A wall, or a thing that stands alone, has no ground around it to speak for it.
    Ok((landed >= 2 && slope.dot(hit.normal) > MIN_NORMAL_COSINE.into()).then_some((slope, width)))
}

/// The width of the cube of one voxel around a hit, up to `limit`, unless its brick has finer detail.
fn cube_width(reader: &Reader, hit: &Hit, limit: f64) -> Result<Option<f64>> {
    let mut width = 2.0;
    for level in (BRICK_LEVEL..).map_while(Level::new) {
        let node = reader.node_at(hit.position, level)?;
        if level.get() == BRICK_LEVEL && node.bud().is_none() {
            return Ok(brick_masks(&node)?.all(|(_, cells)| is_doubled(cells)).then_some(width));
        }
        if node.bud().is_none() || level.side() as f64 > limit {
            break;
        }
        width = level.side() as f64;
    }
    Ok(Some(width))
}

/// Whether some cells of a brick come in whole blocks of 2 x 2 x 2.
fn is_doubled(cells: u64) -> bool {
    let firsts = cells & 0x0000_0505_0000_0505;
    firsts * 0x0033_0033 == cells
}
