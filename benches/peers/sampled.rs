//! Smooth surfaces from any workload's voxels, blurred into samples that both contenders start from.

use std::collections::BTreeSet;

use anyhow::{Result, ensure};
use budwood_benches::Grid;
use budwood_mesh::{Mesh, Options, extract};
use budwood_octree::{Field, Region};
use fast_surface_nets::ndshape::{RuntimeShape, Shape as _};
use fast_surface_nets::{SurfaceNetsBuffer, surface_nets};
use glam::{DVec3, FloatExt, I64Vec3, Vec3};

use crate::report::Case;
use crate::timing::{race, timed};
use crate::tree::{Tree, voxel};

const ROUNDS: u32 = 5;
/// The most columns along each side, which is the side of the solids' grid.
const WIDTH: i64 = 256;
/// The air on every side, which closes the surface.
const MARGIN: i64 = 2;

/// Budwood is timed from stored crossings, and then from the samples. The peer always starts from those.
pub fn cases(grid: &Grid) -> Result<Vec<Case>> {
    let samples = Samples::of(grid);
    let shape = &samples.shape;
    let mut buffer = SurfaceNetsBuffer::default();
    let last = shape.as_array().map(|side| side - 1);
    let mut nets = || {
        let ((), seconds) =
            timed(|| surface_nets(&samples.depths, shape, [0; 3], last, &mut buffer));
        mesh_of(&buffer).map(|mesh| (mesh.volume(), seconds))
    };
    let (expected, _) = nets()?;
    let mut case = |label: &str, work: &dyn Fn() -> Result<Mesh>| {
        let ours = || {
            let (mesh, seconds) = timed(work);
            let volume = mesh?.volume();
            ensure!(
                (volume / expected - 1.0).abs() < 0.005,
                "Budwood gives the volume {volume}, and fast-surface-nets {expected}"
            );
            Ok(seconds)
        };
        let seconds = race(ROUNDS, ours, || Ok(nets()?.1))?;
        anyhow::Ok(Case::new(label, seconds.map(|seconds| seconds * 1e3)))
    };
    let meshed = |tree: &Tree| Ok(extract(tree.snapshot(), samples.region, &Options::default())?);
    let stored = samples.painted(samples.filled()?)?;
    Ok(vec![
        case("stored", &|| meshed(&stored))?,
        case("from samples", &|| meshed(&samples.filled()?))?,
    ])
}

pub fn mesh_of(buffer: &SurfaceNetsBuffer) -> Result<Mesh> {
    let positions = buffer.positions.iter().map(|&at| Vec3::from(at).as_dvec3()).collect();
    Ok(Mesh::new(positions, buffer.indices.as_chunks().0.to_vec())?)
}

/// The middle columns of a grid, with a sample at each voxel's centre.
struct Samples {
    region: Region,
    shape: RuntimeShape<u32, 3>,
    materials: Vec<u8>,
    /// A half, less the solid share of the 27 voxels around: negative inside, and never zero.
    depths: Vec<f32>,
}

impl Samples {
    fn of(grid: &Grid) -> Self {
        let size = grid.size().min(I64Vec3::new(WIDTH, i64::MAX, WIDTH));
        let window = Region::clamped(-size / 2, size / 2);
        let region = Region::clamped([0; 3], size + 2 * MARGIN);
        let shape = RuntimeShape::<u32, 3>::new(region.size().as_uvec3().to_array());
        let material = |at: I64Vec3| if window.contains(at) { grid.get(at) } else { 0 };
        let sample = |index: u32| {
            let at = I64Vec3::from(shape.delinearize(index).map(i64::from)) + window.min() - MARGIN;
            let around = (0..27).map(|n| at + I64Vec3::new(n % 3, n / 3 % 3, n / 9) - 1);
            (material(at), 0.5 - around.filter(|&at| material(at) != 0).count() as f32 / 27.0)
        };
        let (materials, depths) = (0..shape.size()).map(sample).unzip();
        Self { region, shape, materials, depths }
    }

    /// The solid, all of material 1.
    fn filled(&self) -> Result<Tree> {
        // Neighbouring samples differ by a third at most, along each axis.
        let field = Field::new([0; 3], self.region, |point| self.depth(point));
        Tree::smooth(&field.with_slope(3f64.sqrt() / 3.0))
    }

    /// Gives the solid the grid's materials.
    fn painted(&self, mut tree: Tree) -> Result<Tree> {
        for &material in BTreeSet::from_iter(&self.materials).into_iter().filter(|&&it| it > 1) {
            let holds = |point: DVec3| self.materials[self.index(point.as_i64vec3())] == material;
            let field = Field::new([0; 3], self.region, |at| if holds(at) { -1.0 } else { 1.0 });
            tree.edit(|edit| Ok(edit.paint(&field.with_slope(f64::INFINITY), voxel(material))?))?;
        }
        Ok(tree)
    }

    /// Interpolates between the eight samples around a point.
    fn depth(&self, point: DVec3) -> f64 {
        let low = (point - 0.5).floor();
        let corner = low.as_i64vec3();
        let share = point - 0.5 - low;
        let at = |x, y, z| f64::from(self.depths[self.index(corner + I64Vec3::new(x, y, z))]);
        let line = |y, z| at(0, y, z).lerp(at(1, y, z), share.x);
        let plane = |z| line(0, z).lerp(line(1, z), share.y);
        plane(0).lerp(plane(1), share.z)
    }

    /// The index of the sample nearest to a voxel.
    fn index(&self, at: I64Vec3) -> usize {
        let at = at.clamp(I64Vec3::ZERO, self.region.max() - 1);
        self.shape.linearize(at.as_uvec3().to_array()) as usize
    }
}
