//! Signed distances to the ground's surface.
//!
//! The voxels around each triangle are measured against it. Every other voxel takes the best of its neighbours'
//! triangles, in sweeps along each axis (Tsai, "Rapid and Accurate Computation of the Distance Function Using Grids", 2002),
//! and then moves on over the mesh for as long as that brings it nearer.

use budwood_octree::{Qef, Region, Snapshot, Voxel};
use glam::{DVec3, I64Vec3, USizeVec3};
use rayon::prelude::*;
use smallvec::SmallVec;

use crate::contour::{Contouring, PatchList, Rules, Scope, Style};
use crate::error::{Error, Result};
use crate::mesh::Mesh;
use crate::triangle::{bounds, squared_distance};

/// The most voxels in a box of distances.
const MAX_VOXELS: u128 = 1 << 30;
/// The surface is taken from this far around the box.
const MARGIN: i64 = 2;
/// Voxels are measured against every triangle whose box is this near.
const BAND: f64 = 1.0;
const SWEEPS: usize = 2;

/// The best triangle so far for one voxel.
#[derive(Clone, Copy)]
struct Nearest {
    square: f32,
    triangle: u32,
}

/// The distance in voxels from the centre of each voxel of a box to the surface, in `[x][y][z]` order.
///
/// It is negative exactly in ground. Only the surface in the box, or within two voxels of it, counts; with none
/// there, all distances are infinite. Those under one voxel are exact for the mesh that [`extract`](crate::extract)
/// gives, and the others may be a little too large where two parts of it are almost equally near.
#[doc(alias = "SDF")]
pub fn signed_distances(snapshot: &Snapshot, region: Region) -> Result<Vec<f32>> {
    if region.volume() > MAX_VOXELS {
        return Err(Error::TooManyDistances(region.volume()));
    } else if region.is_empty() {
        return Ok(Vec::new());
    }
    let reader = snapshot.reader();
    let around = Region::clamped(region.min() - MARGIN, region.max() + MARGIN);
    let patch_list = PatchList::new(
        &reader,
        Scope { region: around, is_closed: false, is_of_open_materials: false },
    )?;
    let rules = Rules::new(Style::Clean, region.min(), Some(around));
    let mesh = Contouring { reader: &reader, solver: &Qef::default(), rules }
        .polygons(&patch_list, |_| ())?
        .into_mesh();

    let size = region.size().as_usizevec3();
    let mut nearest =
        vec![Nearest { square: f32::INFINITY, triangle: u32::MAX }; size.element_product()];
    for (triangle, corners) in (0..).zip(mesh.corners()) {
        let [low, high] = bounds(corners);
        let within =
            |it: DVec3| it.as_i64vec3().clamp(I64Vec3::ZERO, region.size() - 1).as_usizevec3();
        let [low, high] = [(low - BAND - 0.5).ceil(), (high + BAND - 0.5).floor()].map(within);
        for (x, y) in (low.x..=high.x).flat_map(|x| (low.y..=high.y).map(move |y| (x, y))) {
            for z in low.z..=high.z {
                nearest[(x * size.y + y) * size.z + z].offer(&mesh, triangle, [x, y, z]);
            }
        }
    }
    (0..SWEEPS).for_each(|_| sweep(&mut nearest, size, &mesh));
    descend(&mut nearest, size, &mesh);

    let mut distances = vec![0.0; nearest.len()];
    reader.read_with(
        region,
        &mut distances,
        |voxel: Voxel| if voxel.is_ground() { -1.0 } else { 1.0 },
    )?;
    distances
        .iter_mut()
        .zip(nearest)
        .for_each(|(sign, it)| *sign *= it.square.sqrt().max(f32::MIN_POSITIVE));
    Ok(distances)
}

impl Nearest {
    #[inline]
    fn offer(&mut self, mesh: &Mesh, triangle: u32, voxel: [usize; 3]) {
        if triangle != self.triangle
            && let Some(&corners) = mesh.triangles.get(triangle as usize)
        {
            let square =
                squared_distance(USizeVec3::from(voxel).as_dvec3() + 0.5, mesh.corners_of(corners))
                    as f32;
            if square < self.square {
                *self = Self { square, triangle };
            }
        }
    }
}

/// Passes triangles on along z, y and x, forwards and backwards.
fn sweep(nearest: &mut [Nearest], size: USizeVec3, mesh: &Mesh) {
    let steps = |count: usize| {
        (1..count).map(|to| [to - 1, to]).chain((1..count).rev().map(|from| [from, from - 1]))
    };
    let mut slabs = Vec::from_iter(nearest.chunks_mut(size.y * size.z));
    slabs.par_iter_mut().enumerate().for_each(|(x, slab)| {
        let mut pass = |from: usize, [y, z]: [usize; 2]| {
            let triangle = slab[from].triangle;
            slab[y * size.z + z].offer(mesh, triangle, [x, y, z]);
        };
        (0..size.y)
            .for_each(|y| steps(size.z).for_each(|[from, z]| pass(y * size.z + from, [y, z])));
        steps(size.y)
            .for_each(|[from, y]| (0..size.z).for_each(|z| pass(from * size.z + z, [y, z])));
    });
    for [from, x] in steps(size.x) {
        let Ok([source, slab]) = slabs.get_disjoint_mut([from, x]) else { continue };
        slab.par_chunks_mut(size.z).zip(source.par_chunks(size.z)).enumerate().for_each(
            |(y, (row, source))| {
                (0..size.z).for_each(|z| row[z].offer(mesh, source[z].triangle, [x, y, z]));
            },
        );
    }
}

/// Tries the triangles around the corner of each voxel's triangle that is nearest to it, until none is better.
fn descend(nearest: &mut [Nearest], size: USizeVec3, mesh: &Mesh) {
    let mut stars = vec![SmallVec::<[u32; 8]>::new(); mesh.positions.len()];
    for (number, corners) in (0..).zip(&mesh.triangles) {
        corners.iter().for_each(|&vertex| stars[vertex as usize].push(number));
    }
    nearest.par_chunks_mut(size.z).enumerate().for_each(|(row, nearest)| {
        for (z, best) in nearest.iter_mut().enumerate() {
            let voxel = [row / size.y, row % size.y, z];
            let center = USizeVec3::from(voxel).as_dvec3() + 0.5;
            let square = |vertex: u32| mesh.positions[vertex as usize].distance_squared(center);
            let mut tried = None;
            while let Some(&[a, b, c]) = mesh.triangles.get(best.triangle as usize) {
                let corner = [b, c]
                    .into_iter()
                    .fold(a, |near, it| if square(it) < square(near) { it } else { near });
                if tried.replace(corner) == Some(corner) {
                    break;
                }
                stars[corner as usize]
                    .iter()
                    .for_each(|&triangle| best.offer(mesh, triangle, voxel));
            }
        }
    });
}
