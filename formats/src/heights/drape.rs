//! Colouring the ground from above with a picture.

use std::path::Path;

use budwood_octree::{Point, Region, Store, Voxel};
use budwood_world::{Boolean, Edit, MapFrame};
use glam::{DVec2, DVec3, I64Vec2, I64Vec3, UVec3, Vec3Swizzles};
use hashbrown::HashMap;
use rayon::prelude::*;

use super::crs::Reprojection;
use super::mosaic::outline_shares;
use super::picture::Picture;
use super::surface::{blocks_of, top_voxels};
use crate::chunks::MAX_SURFACE;
use crate::error::{Problem, Result, check_limit};
use crate::image::MAX_PIXELS;
use crate::mesh::Rgb;
use crate::voxelize::materials_for;

/// A column takes the mean of at most this many pixels a side.
const MAX_TAPS: f64 = 8.0;
/// A cliff is coloured at most this far down from its top.
const MAX_DROP: i64 = 256;

/// From a place in the columns of a box to one in a picture's pixels.
type Mapping<'a> = Box<dyn Fn(DVec2) -> DVec2 + Sync + 'a>;

/// Colours the highest ground in the columns of `bounds`.
pub(crate) fn drape(path: &Path, bounds: Option<Region>, edit: &mut Edit) -> Result<()> {
    let picture = Picture::read(path)?;
    let bounds =
        bounds.ok_or_else(|| Problem::Invalid("there is no stored ground to lay it on".into()))?;
    let map = edit.map_frame().cloned();
    if map.is_none() && picture.metadata.transform.is_some() {
        log::warn!(
            "{}: the world has no place on a map, so the picture is stretched over its ground",
            path.display()
        );
    }
    let (region, to_pixel) = place(&picture, bounds, map.as_ref())?;
    check_limit("columns", region.size().x as u128 * region.size().z as u128, MAX_PIXELS)?;

    let reader = edit.stored()?.reader();
    let in_block = |block| {
        let colored = |top: I64Vec3| {
            Some((top, color_at(&picture, &to_pixel, (top - region.min()).xz().as_dvec2())?))
        };
        Ok(Vec::from_iter(top_voxels(&reader, block)?.into_iter().filter_map(colored)))
    };
    let tops =
        blocks_of(region).into_par_iter().map(in_block).collect::<Result<Vec<_>>>()?.concat();
    if tops.is_empty() {
        return Err(Problem::Invalid("it covers none of the ground".into()));
    }
    let materials = materials_for(tops.iter().map(|&(_, color)| color), edit)?;
    let heights: HashMap<I64Vec2, i64> = tops.iter().map(|(top, _)| (top.xz(), top.y)).collect();

    let mut store = Store::new();
    let empty = store.empty(Voxel::AIR);
    let mut stencil = store.edit(&empty)?;
    for &(top, color) in &tops {
        // On a slope, a column shows its side down to the top of the next.
        let beside = I64Vec2::AXES
            .into_iter()
            .flat_map(|axis| [axis, -axis])
            .filter_map(|step| heights.get(&(top.xz() + step)));
        let lowest =
            beside.fold(top.y, |lowest, &height| lowest.min(height + 1)).max(top.y - MAX_DROP);
        (lowest..=top.y)
            .try_for_each(|y| stencil.set(top.with_y(y), Voxel::ground(materials[&color])))?;
    }
    edit.set_budget(MAX_SURFACE);
    Ok(edit.combine(Boolean::Paint, &stencil.finish()?)?)
}

/// The part of `bounds` that a picture may cover, and the way from there into the picture.
fn place<'a>(
    picture: &Picture,
    bounds: Region,
    map: Option<&'a MapFrame>,
) -> Result<(Region, Mapping<'a>)> {
    let size = DVec2::new(picture.width as f64, (picture.pixels.len() / picture.width) as f64);
    let Some((map, transform)) = map.zip(picture.metadata.transform) else {
        return Ok((bounds, Box::new(move |place| place * size / bounds.size().xz().as_dvec2())));
    };
    let reprojection = Reprojection::between(picture.metadata.crs.name.as_deref(), map.system())
        .map_err(Problem::Unsupported)?;
    let near = map.position_of(bounds.min());
    let corners = outline_shares()
        .map(|share| reprojection.to_world(transform.transform_point2(share * size), near.x));
    let voxels = Vec::from_iter(
        corners.filter(|it| it.is_finite()).map(|it| map.point_at(it.extend(near.z)).voxel()),
    );
    let [low, high] = [I64Vec3::min, I64Vec3::max]
        .map(|pick| voxels.iter().copied().reduce(pick).unwrap_or(I64Vec3::MAX));
    let columns =
        Region::clamped(low.with_y(i64::MIN), high.saturating_add(I64Vec3::ONE).with_y(i64::MAX));
    let region = columns.intersection(bounds).unwrap_or(Region::clamped([0; 3], [0; 3]));
    let to_raster = transform.inverse();
    let to_pixel = move |place: DVec2| {
        let position = map.position_of(Point::new(region.min(), DVec3::new(place.x, 0.0, place.y)));
        to_raster.transform_point2(reprojection.to_file(position.xy(), transform.translation.x))
    };
    Ok((region, Box::new(to_pixel)))
}

/// The mean colour over the column whose corner is at `place`, unless the picture has none there.
fn color_at(picture: &Picture, to_pixel: &Mapping<'_>, place: DVec2) -> Option<Rgb> {
    let corner = to_pixel(place);
    let sides = DVec2::AXES.map(|axis| to_pixel(place + axis) - corner);
    let taps = sides.map(|side| (side.length() - 1e-6).ceil().clamp(1.0, MAX_TAPS) as u32);
    let mut sum = UVec3::ZERO;
    let mut count = 0;
    for (u, v) in (0..taps[0]).flat_map(|u| (0..taps[1]).map(move |v| (u, v))) {
        let share =
            |tap: u32, axis: usize| sides[axis] * (f64::from(tap) + 0.5) / f64::from(taps[axis]);
        let pixel = corner + share(u, 0) + share(v, 1);
        let is_inside = pixel.min_element() >= 0.0 && pixel.x < picture.width as f64;
        let index =
            (pixel.y as usize).saturating_mul(picture.width).saturating_add(pixel.x as usize);
        if let Some(Some(color)) = picture.pixels.get(index).filter(|_| is_inside) {
            sum += UVec3::from(color.map(u32::from));
            count += 1;
        }
    }
    (count > 0).then(|| ((sum + count / 2) / count).as_u8vec3().to_array())
}
