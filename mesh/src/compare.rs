//! The distance between two surfaces, by sampling each and finding the nearest triangles of the
//! other in an R-tree (Cignoni et al., "Metro", 1998). The greatest is the Hausdorff distance.

use glam::{DVec2, DVec3};
use rayon::prelude::*;
use rstar::{AABB, PointDistance, RTree, RTreeObject};

use crate::error::{Error, Result};
use crate::mesh::Mesh;
use crate::triangle::{area, squared_distance};

/// A surface is sampled at this many places by area, and at least once in each triangle.
const SAMPLES: f64 = 200_000.0;
/// Multiples of this spread evenly over the unit square (Roberts's R2 sequence).
const R2_STEP: DVec2 = DVec2::new(0.754_877_666_246_692_7, 0.569_840_290_998_053_2);

/// The distances from the points of one surface to the nearest points of another.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Distances {
    /// The mean, by area.
    pub mean: f64,
    /// The root of the mean square, by area.
    pub rms: f64,
    /// The largest of all the samples and vertices.
    pub max: f64,
}

/// What [`compare`] finds, in the meshes' own units.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Comparison {
    /// From the mesh to the reference.
    pub forward: Distances,
    /// From the reference to the mesh.
    pub backward: Distances,
    /// The mesh's volume, which means something only if it is closed.
    pub volume: f64,
    /// The reference's volume.
    pub reference_volume: f64,
    /// The difference of the volumes, as a share of the reference's. It is not finite if that is zero.
    pub volume_error: f64,
}

/// Measures a mesh against a reference. The result is the same on any number of threads.
///
/// Fails if either has no area, or is not valid as [`Mesh::new`] has it.
pub fn compare(mesh: &Mesh, reference: &Mesh) -> Result<Comparison> {
    for (mesh, which) in [(mesh, "mesh"), (reference, "reference")] {
        mesh.validate()?;
        if !mesh.area().is_normal() {
            return Err(Error::NoArea(which));
        }
    }
    let (forward, backward) = rayon::join(|| measure(mesh, reference), || measure(reference, mesh));
    let volume = mesh.volume();
    let reference_volume = reference.volume();
    let volume_error = (volume - reference_volume) / reference_volume;
    Ok(Comparison { forward, backward, volume, reference_volume, volume_error })
}

fn measure(from: &Mesh, to: &Mesh) -> Distances {
    let offset = to.origin.saturating_sub(from.origin).as_dvec3();
    let targets =
        to.corners().map(|corners| IndexedTriangle(corners.map(|corner| corner + offset)));
    let tree = RTree::bulk_load(targets.collect());
    let distance = |point: DVec3| {
        let nearest = tree.nearest_neighbor(point.to_array());
        nearest.map_or(f64::INFINITY, |target| squared_distance(point, target.0).sqrt())
    };
    let total = from.area();
    // For each triangle: its share of the mean and of the mean square, and its largest distance.
    let sample = |(number, triangle): (usize, &[u32; 3])| {
        let [a, b, c] = from.corners_of(*triangle);
        let share = area([a, b, c]) / total;
        let count = (share * SAMPLES).ceil();
        (0..count as usize).fold(DVec3::ZERO, |sums, sample| {
            let place = (R2_STEP * (number + sample) as f64 + 0.5).fract();
            let place = if place.element_sum() > 1.0 { 1.0 - place } else { place };
            let far = distance(a + (b - a) * place.x + (c - a) * place.y);
            combine(sums, DVec3::new(far * share / count, far * far * share / count, far))
        })
    };
    let samples: Vec<_> = from.triangles.par_iter().enumerate().map(sample).collect();
    let sums = samples.into_iter().fold(DVec3::ZERO, combine);

    let mut is_used = vec![false; from.positions.len()];
    from.triangles.as_flattened().iter().for_each(|&vertex| is_used[vertex as usize] = true);
    let vertices = from.positions.par_iter().zip(is_used).filter(|&(_, is_used)| is_used);
    let max = vertices.map(|(&vertex, _)| distance(vertex)).reduce(|| sums.z, f64::max);
    Distances { mean: sums.x, rms: sums.y.sqrt(), max }
}

fn combine(a: DVec3, b: DVec3) -> DVec3 {
    (a + b).with_z(a.z.max(b.z))
}

struct IndexedTriangle([DVec3; 3]);

impl RTreeObject for IndexedTriangle {
    type Envelope = AABB<[f64; 3]>;

    fn envelope(&self) -> Self::Envelope {
        AABB::from_points(&self.0.map(|corner| corner.to_array()))
    }
}

impl PointDistance for IndexedTriangle {
    fn distance_2(&self, point: &[f64; 3]) -> f64 {
        // Rounding must not put a triangle nearer than its own box, which the search relies on.
        squared_distance((*point).into(), self.0).max(self.envelope().distance_2(point))
    }
}
