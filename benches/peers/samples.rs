//! Arrays of distances: those of the solids, or of any workload's voxels once they are blurred.

use std::collections::BTreeSet;
use std::ops::Range;

use anyhow::Result;
use budwood_benches::Grid;
use budwood_octree::{Field, Region};
use glam::{DVec3, I64Vec3};

use crate::solids::{Solid, solids};
use crate::tree::{Tree, voxel};
use crate::workload::{Input, Workload};

/// The most columns along each side, which is the side of the solids' grid.
const WIDTH: i64 = 256;
/// The air on every side, which closes the surface.
const MARGIN: i64 = 2;

/// A sample at the centre of each voxel of a box, in `[x][y][z]` order.
pub struct Samples {
    pub label: &'static str,
    pub region: Region,
    /// They are negative inside.
    pub distances: Vec<f32>,
    /// The volumes that a mesh of them may have.
    pub volumes: Range<f64>,
    /// The material at each, unless all are 1.
    materials: Vec<u8>,
}

impl Samples {
    pub fn of(workload: &Workload) -> impl Iterator<Item = Self> {
        let has_solids = matches!(workload.input, Input::Terrain | Input::Tenfold);
        let solids = solids(workload).into_iter().filter(move |_| has_solids);
        let own = (!has_solids).then(|| Self::of_grid(&workload.grid));
        solids.map(|(label, solid)| Self::of_solid(label, solid)).chain(own)
    }

    /// The solid with its crossings, in its materials.
    pub fn painted(&self) -> Result<Tree> {
        let mut tree = Tree::of_distances(self.region, &self.distances)?;
        let size = self.region.size();
        for &material in BTreeSet::from_iter(&self.materials).into_iter().filter(|&&it| it > 1) {
            let holds = |point: DVec3| {
                let at =
                    (point.floor().as_i64vec3() - self.region.min()).clamp(I64Vec3::ZERO, size - 1);
                self.materials[((at.x * size.y + at.y) * size.z + at.z) as usize] == material
            };
            let field = Field::new([0; 3], self.region, |at| if holds(at) { -1.0 } else { 1.0 });
            tree.edit(|edit| Ok(edit.paint(&field.with_slope(f64::INFINITY), voxel(material))?))?;
        }
        Ok(tree)
    }

    fn of_solid(label: &'static str, solid: Solid) -> Self {
        let region = solid.grid();
        let distance = solid.distance();
        let distances = voxels_of(region).map(|at| distance(at.as_dvec3() + 0.5) as f32).collect();
        let volumes = 0.995 * solid.volume()..1.005 * solid.volume();
        Self { label, region, distances, volumes, materials: Vec::new() }
    }

    /// The middle columns. A sample is a half, less the solid share of the 27 voxels around it.
    fn of_grid(grid: &Grid) -> Self {
        let size = grid.size().min(I64Vec3::new(WIDTH, i64::MAX, WIDTH));
        let window = Region::clamped(-size / 2, size / 2);
        let region = Region::clamped(window.min() - MARGIN, window.max() + MARGIN);
        let material = |at: I64Vec3| if window.contains(at) { grid.get(at) } else { 0 };
        let sample = |at: I64Vec3| {
            let around = voxels_of(Region::clamped(at - 1, at + 2));
            (material(at), 0.5 - around.filter(|&at| material(at) != 0).count() as f32 / 27.0)
        };
        let (materials, distances): (_, Vec<f32>) = voxels_of(region).map(sample).unzip();
        // A surface lies within a voxel of the last sample inside, so the count is only near the volume.
        let inside = distances.iter().filter(|&&it| it < 0.0).count() as f64;
        Self {
            label: "blurred",
            region,
            distances,
            volumes: 0.95 * inside..1.05 * inside,
            materials,
        }
    }
}

fn voxels_of(region: Region) -> impl Iterator<Item = I64Vec3> {
    let along = move |axis: usize| region.min()[axis]..region.max()[axis];
    let rows = along(0).flat_map(move |x| along(1).map(move |y| (x, y)));
    rows.flat_map(move |(x, y)| along(2).map(move |z| I64Vec3::new(x, y, z)))
}
