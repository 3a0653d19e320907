//! Cross-sections, as a drawing or as lines on the map.

mod svg;

use std::io::{self, Write};

use budwood_mesh::{Section, Station, section};
use budwood_octree::{Point, Region};
use budwood_world::{MapFrame, World};
use glam::{DVec3, I64Vec3};
use serde_json::{Value, json};

use crate::Format;
use crate::error::Result;
use crate::heights::frame_of;

/// How many voxels beyond its line a section depends on.
const MARGIN: i64 = 8;

/// Writes the section of the ground in `region` along a line.
pub(crate) fn export(
    world: &mut World,
    format: Format,
    region: Region,
    line: &[Point],
    out: &mut impl Write,
) -> Result<()> {
    for ends in line.windows(2) {
        let [from, to] = [ends[0].voxel(), ends[1].voxel()];
        let margin = I64Vec3::splat(MARGIN);
        let columns = Region::clamped(
            from.min(to).saturating_sub(margin).with_y(i64::MIN),
            from.max(to).saturating_add(margin).with_y(i64::MAX),
        );
        columns.intersection(region).into_iter().try_for_each(|part| world.generate(part))?;
    }
    let frame = frame_of(world)?;
    // A map may be in degrees, so lengths are taken in the unit of its heights.
    let size = world.source_units()?.map_or(DVec3::splat(frame.rise()), |it| {
        it.voxel_size() * frame.rise() / it.voxel_size().y
    });
    let section = section(&world.snapshot(), region, line, size)?;
    if section.outlines.is_empty() {
        log::warn!("the line cuts no surface of the ground, so the section is empty");
    }
    let place = |station: &Station| frame.position_of(Point::new(section.origin, station.position));
    if format == Format::Svg {
        let unit = match world.map_frame() {
            Some(map) if map.height_unit() == 1.0 => " (m)",
            Some(map) if (map.height_unit() - 0.3048).abs() < 1e-4 => " (ft)",
            None if world.source_units()?.is_none() => " (voxels)",
            _ => "",
        };
        return Ok(svg::write(&section, |station| place(station).z, unit, out)?);
    }
    serde_json::to_writer(&mut *out, &geojson(&section, &frame, place)).map_err(io::Error::from)?;
    Ok(writeln!(out)?)
}

/// A line for each outline. As GDAL does, it keeps the map's coordinates, and names their system.
fn geojson(section: &Section, frame: &MapFrame, place: impl Fn(&Station) -> DVec3) -> Value {
    let feature = |outline: &Vec<Station>| {
        json!({
            "type": "Feature",
            "properties": {"distances": Vec::from_iter(outline.iter().map(|it| it.distance))},
            "geometry": {"type": "LineString", "coordinates": Vec::from_iter(outline.iter().map(|it| place(it).to_array()))},
        })
    };
    let mut collection = json!({
        "type": "FeatureCollection",
        "length": section.length,
        "area": section.area,
        "features": Vec::from_iter(section.outlines.iter().map(feature)),
    });
    if let Some(system) = frame.system() {
        let name = system
            .strip_prefix("EPSG:")
            .map_or(system.into(), |code| format!("urn:ogc:def:crs:EPSG::{code}"));
        collection["crs"] = json!({"type": "name", "properties": {"name": name}});
    }
    collection
}
