//! Bores a tunnel through an elevation tile, meshes the ground around it with a vertex solver of one's
//! own, and writes that in metres.
//!
//! `cargo run --release --example tunnel -- N44W072.hgt` writes `tunnel.glb`. A GeoTIFF will do too.

use budwood::formats::{Export, Import, Units};
use budwood::glam::DVec3;
use budwood::mesh::Mesher;
use budwood::octree::{MaterialId, Mean, Plane, Region, Shape, Solver};

/// In metres. The tunnel runs east under the middle of the tile.
const VOXEL: f64 = 100.0;
const LENGTH: f64 = 20_000.0;
const RADIUS: f64 = 150.0;
const ALTITUDE: f64 = 300.0;

/// Starts at the mean of a cell's crossings, and steps onto each one's plane in turn.
struct Projections;

impl Solver for Projections {
    fn fit(&self, planes: &[Plane]) -> DVec3 {
        let steps = planes.iter().cycle().take(40);
        steps.fold(Mean.fit(planes), |at, plane| at - plane.normal * plane.distance(at))
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let tile = std::env::args_os().nth(1).ok_or("name an elevation tile")?;
    let mut world = Import::new(tile).voxel_size(VOXEL).into_world()?;
    let units = world.source_units()?.ok_or("the tile has no units")?;
    let bounds = world.stored().bounds()?.ok_or("the tile is empty")?;

    let middle = (units.position_of(bounds.max()) / 2.0).with_y(ALTITUDE);
    let [west, east] = [-0.5, 0.5].map(|way| units.point_at(middle + DVec3::X * way * LENGTH));
    let mut edit = world.edit()?;
    edit.fill_smooth(&Shape::capsule(west, east, RADIUS / VOXEL), MaterialId::AIR)?;
    edit.finish()?;

    let min = west.voxel();
    let max = east.voxel();
    let block =
        Region::new([min.x, bounds.min().y, min.z - 50], [max.x, bounds.max().y, max.z + 50])?;
    let export = Export::new("tunnel.glb").region(block).units(Units::Source);
    let written = export.meshing(Mesher::default().with_solver(&Projections)).write(&mut world)?;

    let mesh = written.mesh.ok_or("a .glb file is a mesh")?;
    assert_eq!(mesh.boundary_edges, 0, "every mesh is watertight");
    println!("{} triangles around {:.3} km³ of rock", mesh.triangles, mesh.volume / 1e9);
    Ok(())
}
