//! Writing the top surface of the ground as a GeoTIFF.

use std::io::{self, Seek, Write};

use budwood_octree::backend::check_interrupt;
use budwood_octree::{Point, Region};
use budwood_world::{MapFrame, World};
use glam::{DMat2, DVec2, DVec3, I64Vec3};
use rayon::prelude::*;
use tiff::encoder::colortype::Gray32Float;
use tiff::encoder::compression::DeflateLevel;
use tiff::encoder::{Compression, DirectoryEncoder, TiffEncoder, TiffKindStandard};
use tiff::tags::Tag;

use super::crs::{geokeys_of, name_of_unit};
use super::geotiff::{
    GDAL_METADATA, GDAL_NO_DATA, KEY_DIRECTORY, KEY_TEXT, PIXEL_SCALE, TIE_POINTS, TRANSFORMATION,
};
use super::surface::{BLOCK_SIDE, blocks_of, height_over, top_voxels};
use crate::error::{Problem, Result, check_limit};
use crate::image::MAX_PIXELS;
use crate::progress::Progress;

/// What ArcGIS marks no data with. No height comes near it.
const NO_DATA: f32 = f32::MIN;

/// Writes the height of the highest ground in each column of `region`.
pub(crate) fn export(
    world: &mut World,
    region: Region,
    out: &mut (impl Write + Seek),
    progress: &mut Progress,
) -> Result<()> {
    if region.is_empty() {
        return Err(Problem::Unsupported("a GeoTIFF cannot be empty, and the box is".into()));
    }
    let I64Vec3 { x: width, z: depth, .. } = region.size();
    let (mut heights, frame) = sample(world, region, progress)?;
    // A unit that GDAL has no name for becomes metres.
    let unit = name_of_unit(frame.height_unit());
    let factor = if unit.is_some() { 1.0 } else { frame.height_unit() as f32 };
    heights.iter_mut().for_each(|it| *it = if it.is_nan() { NO_DATA } else { *it * factor });

    let unit = world.map_frame().map(|_| unit.unwrap_or("metre"));
    let write = || {
        let mut tiff =
            TiffEncoder::new(out)?.with_compression(Compression::Deflate(DeflateLevel::Fast));
        let mut image = tiff.new_image::<Gray32Float>(width as u32, depth as u32)?;
        write_place(image.encoder(), &frame, region.min())?;
        write_meaning(image.encoder(), &frame, unit)?;
        image.write_data(&heights)
    };
    Ok(write().map_err(io::Error::other)?)
}

/// What an export to GeoTIFF holds: the height of the highest ground in each column of a box, in rows along x, or NaN
/// where there is none.
///
/// The heights are on the frame that comes with them. That is the world's map, or else one in its source units or in voxels.
pub fn top_heights(world: &mut World, region: Region) -> Result<(Vec<f32>, MapFrame), Problem> {
    sample(world, region, &mut Progress::default())
}

fn sample(
    world: &mut World,
    region: Region,
    progress: &mut Progress,
) -> Result<(Vec<f32>, MapFrame)> {
    let I64Vec3 { x: width, z: depth, .. } = region.size();
    check_limit("samples", width as u128 * depth as u128, MAX_PIXELS)?;
    world.generate(Region::clamped(region.min(), region.max() + I64Vec3::Y))?;
    let frame = frame_of(world)?;
    let reader = world.snapshot().reader();
    let heights_in = |&block: &Region| {
        let sample = |top: I64Vec3| {
            let height =
                frame.position_of(Point::new(top, DVec3::Y * height_over(&reader, top)?)).z;
            let place = top - region.min();
            Ok(((place.z * width + place.x) as usize, height as f32))
        };
        top_voxels(&reader, block)?.into_iter().map(sample).collect::<Result<Vec<_>>>()
    };
    let mut heights = vec![f32::NAN; (width * depth) as usize];
    let blocks = if region.is_empty() { Vec::new() } else { blocks_of(region) };
    for batch in blocks.chunks(BLOCK_SIDE as usize * rayon::current_num_threads()) {
        check_interrupt()?;
        for (index, height) in
            batch.par_iter().map(heights_in).collect::<Result<Vec<_>>>()?.concat()
        {
            heights[index] = height;
        }
        progress.advance(batch.len() as u64, blocks.len() as u64);
    }
    Ok((heights, frame))
}

/// The world's map; or else one on which its source units, or its voxels, count east, north and up.
pub(crate) fn frame_of(world: &World) -> Result<MapFrame> {
    if let Some(frame) = world.map_frame() {
        return Ok(frame.clone());
    }
    let units = world.source_units()?;
    let at = units.map_or(I64Vec3::ZERO, |units| units.point_at(DVec3::ZERO).voxel());
    let at = at.clamp(Region::ALL.min(), Region::ALL.max() - 1);
    let corner = units.map_or(DVec3::ZERO, |units| units.position_of(at));
    let size = units.map_or(DVec3::ONE, |units| units.voxel_size());
    let steps = DMat2::from_diagonal(DVec2::new(size.x, -size.z));
    Ok(MapFrame::new(at, [corner.x, 0.0 - corner.z, corner.y], steps, size.y)?)
}

type Directory<'a, W> = DirectoryEncoder<'a, W, TiffKindStandard>;

/// Says where the cells lie, given the voxel of the first.
fn write_place(
    tags: &mut Directory<'_, impl Write + Seek>,
    frame: &MapFrame,
    first: I64Vec3,
) -> tiff::TiffResult<()> {
    let DVec3 { x, y, .. } = frame.position_of(first);
    let [[xx, yx], [xy, yy]] = frame.steps().to_cols_array_2d();
    if frame.is_north_up() {
        tags.write_tag(Tag::Unknown(PIXEL_SCALE), &[xx, -yy, 0.0][..])?;
        return tags.write_tag(Tag::Unknown(TIE_POINTS), &[0.0, 0.0, 0.0, x, y, 0.0][..]);
    }
    let matrix = [[xx, xy, 0.0, x], [yx, yy, 0.0, y], [0.0; 4], [0.0, 0.0, 0.0, 1.0]];
    tags.write_tag(Tag::Unknown(TRANSFORMATION), matrix.as_flattened())
}

/// Gives the coordinate system, the unit of the heights, and the mark of no data.
fn write_meaning(
    tags: &mut Directory<'_, impl Write + Seek>,
    frame: &MapFrame,
    unit: Option<&str>,
) -> tiff::TiffResult<()> {
    if let Some(system) = frame.system() {
        let (directory, _, text) = geokeys_of(system).serialize().map_err(io::Error::other)?;
        tags.write_tag(Tag::Unknown(KEY_DIRECTORY), &directory[..])?;
        if !text.is_empty() {
            tags.write_tag(Tag::Unknown(KEY_TEXT), text.as_str())?;
        }
    }
    if let Some(unit) = unit {
        let item = format!(r#"<Item name="UNITTYPE" sample="0" role="unittype">{unit}</Item>"#);
        tags.write_tag(
            Tag::Unknown(GDAL_METADATA),
            format!("<GDALMetadata>{item}</GDALMetadata>").as_str(),
        )?;
    }
    tags.write_tag(Tag::Unknown(GDAL_NO_DATA), format!("{:e}", f64::from(NO_DATA)).as_str())
}
