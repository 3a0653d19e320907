//! Prints how each meshing method's error falls with resolution, on a sphere and a turned box.

use std::f64::consts::PI;

use budwood::glam::{DQuat, DVec3};
use budwood::mesh::{Mesh, Method, Options, extract};
use budwood::octree::{Field, MaterialId, Point, Region};
use budwood::world::World;

const METHODS: [Method; 4] =
    [Method::Dual, Method::SurfaceNets, Method::MarchingCubes, Method::Blocks];

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let turn = DQuat::from_xyzw(0.1, 0.2, 0.3, 0.927).normalize();
    let half = DVec3::new(0.35, 0.25, 0.2);
    let to_box = |p: DVec3| {
        let beyond = (turn * p).abs() - half;
        beyond.max(DVec3::ZERO).length() + beyond.max_element().min(0.0)
    };
    report("sphere", &|p| p.length() - 0.45, 4.0 / 3.0 * PI * 0.45f64.powi(3))?;
    report("box", &to_box, 8.0 * half.element_product())
}

/// `distance` is exact, and its solid lies in the unit cube about the origin.
fn report(
    name: &str,
    distance: &(dyn Fn(DVec3) -> f64 + Sync),
    volume: f64,
) -> Result<(), Box<dyn std::error::Error>> {
    println!("\n{name:<6}  resolution  method         triangles  RMS error  largest  volume");
    for resolution in [16, 32, 64, 128, 256] {
        let scale = resolution as f64;
        let center = Point::new([0; 3], [0.13, 0.29, 0.41]);
        let region = Region::new([-resolution; 3], [resolution; 3])?;
        let mut world = World::new();
        let mut edit = world.edit()?;
        let field = Field::new(center, region, |p| distance(p / scale) * scale);
        edit.fill_field(&field, MaterialId::new(1)?)?;
        edit.finish()?;

        for method in METHODS {
            let mut options = Options::default();
            options.method = method;
            let mesh = extract(&world.snapshot(), region, &options)?;
            let offset = Point::from(mesh.origin) - center;
            let (rms, largest) = errors(&mesh, |p| distance((p + offset) / scale));
            let method = format!("{method:?}");
            let triangles = mesh.triangles.len();
            let excess = 100.0 * (mesh.volume() / scale.powi(3) / volume - 1.0);
            println!(
                "{resolution:>18}  {method:<13} {triangles:>10}  {rms:>9.1e}  {largest:>7.1e}  {excess:+.3}%"
            );
        }
    }
    Ok(())
}

/// The RMS distance by area, from the middles of the triangles' sides, and the largest of those and
/// of the vertices.
fn errors(mesh: &Mesh, distance: impl Fn(DVec3) -> f64) -> (f64, f64) {
    let mut squares = 0.0;
    let mut largest = 0f64;
    for [a, b, c] in mesh.corners() {
        let area = (b - a).cross(c - a).length() / 2.0;
        for (from, to) in [(a, b), (b, c), (c, a)] {
            let middle = distance(from.midpoint(to));
            squares += middle * middle * area / 3.0;
            largest = largest.max(middle.abs()).max(distance(from).abs());
        }
    }
    ((squares / mesh.area()).sqrt(), largest)
}
