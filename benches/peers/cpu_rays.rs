//! The rows on rays on the CPU, with no level of detail: from a camera, and bounced off what it saw.

use anyhow::Result;
use budwood_benches::mix;
use budwood_octree::{Hit, Point, Ray, Reader};
use budwood_world::render::Camera;
use glam::{DVec3, I64Vec3, UVec2, Vec3};
use rayon::prelude::*;

use crate::cameras::{PIXELS, Referee, SIZE, views};
use crate::embree::{Embree, Rays};
use crate::nanovdb::Nano;
use crate::report::{Case, Row, Unit};
use crate::timing::{race, timed};
use crate::tree::Tree;
use crate::workload::Workload;

const ROUNDS: u32 = 7;
const TILE: u32 = 8;
/// How far off a face a bounced ray starts.
const LIFT: f64 = 1.0 / 64.0;

pub const CAMERA: Row = Row {
    peer: "Embree",
    unit: Unit::Rate("Mrays/s"),
    target: 1.5,
    ..Row::new("cpu_camera_rays", camera)
};
pub const BOUNCE: Row = Row { name: "cpu_bounce_rays", peer: "NanoVDB", measure: bounce, ..CAMERA };

/// Each contender makes its own rays, on the clock.
fn camera(workload @ Workload { grid, .. }: &Workload) -> Result<Vec<Case>> {
    let reader = Tree::of(grid)?.snapshot().reader();
    let embree = Embree::of(grid);
    let mut our_depths = vec![0.0; PIXELS];
    let mut depths = vec![0.0; PIXELS];
    let mut cases = vec![];
    for view in views(workload)? {
        let referee = view.referee();
        let mut rates = |rays| -> Result<_> {
            let ours = || {
                let (traced, seconds) = timed(|| trace(&reader, &view.camera, &mut our_depths));
                traced.and_then(|()| referee.check("Budwood", &our_depths)).map(|()| seconds)
            };
            let peer = || {
                let ((), seconds) = timed(|| embree.trace(&view, rays, &mut depths));
                referee.check("Embree", &depths).map(|()| seconds)
            };
            Ok(race(ROUNDS, ours, peer)?.map(|seconds| PIXELS as f64 / 1e6 / seconds))
        };
        cases.push(Case::new(view.name, rates(Rays::Single)?));
        cases.push(Case::new(format!("{}, packets", view.name), rates(Rays::InSixteens)?).aside());
    }
    Ok(cases)
}

/// The depth of each pixel, tile by tile, on `rayon`'s current pool.
pub fn trace(reader: &Reader, camera: &Camera, depths: &mut [f32]) -> Result<()> {
    let tiles = depths.par_chunks_mut((TILE * TILE) as usize).enumerate().with_max_len(64);
    tiles.try_for_each_init(Vec::new, |rays, (number, depths)| {
        let corner = UVec2::new(number as u32 % (SIZE.x / TILE), number as u32 / (SIZE.x / TILE));
        let pixel = |index| (corner * TILE + UVec2::new(index % TILE, index / TILE)).as_dvec2();
        rays.clear();
        rays.extend((0..TILE * TILE).map(|index| camera.ray(pixel(index) + 0.5, SIZE)));
        store_depths(reader, rays, depths)
    })
}

/// Both contenders are given their rays, in the order of the pixels that they come from.
fn bounce(workload @ Workload { grid, .. }: &Workload) -> Result<Vec<Case>> {
    let reader = Tree::of(grid)?.snapshot().reader();
    let nano = Nano::of(grid);
    let (bounced, rays) = bounced_rays(workload, &reader)?;

    let mut our_depths = vec![0.0; rays.len()];
    let mut depths = vec![0.0; rays.len()];
    let referee = Referee::default();
    let ours = || {
        let mut batches = rays.chunks(1024).zip(our_depths.chunks_mut(1024));
        let (traced, seconds) =
            timed(|| batches.try_for_each(|(rays, depths)| store_depths(&reader, rays, depths)));
        traced.and_then(|()| referee.check("Budwood", &our_depths)).map(|()| seconds)
    };
    let peer = || {
        let ((), seconds) = timed(|| nano.trace(&bounced, &mut depths));
        referee.check("NanoVDB", &depths).map(|()| seconds)
    };
    Ok(Case::only(race(ROUNDS, ours, peer)?.map(|seconds| rays.len() as f64 / 1e6 / seconds)))
}

/// A ray from each hit of the view from the ground: as a peer takes them, and as Budwood does.
pub fn bounced_rays(workload: &Workload, reader: &Reader) -> Result<(Vec<[Vec3; 2]>, Vec<Ray>)> {
    let [_, view] = views(workload)?;
    let mut bounced = Vec::new();
    for pixel in 0..PIXELS as u32 {
        let position = UVec2::new(pixel % SIZE.x, pixel / SIZE.x).as_dvec2() + 0.5;
        let ray = view.camera.ray(position, SIZE);
        bounced.extend(reader.cast(&ray)?.map(|hit| bounce_off(&ray, &hit, pixel)));
    }
    let ray = |&[from, to]: &[Vec3; 2]| {
        Ray::new(Point::new(I64Vec3::ZERO, from.as_dvec3()), to.as_dvec3())
    };
    let rays = bounced.iter().map(ray).collect::<Result<Vec<_>, _>>()?;
    Ok((bounced, rays))
}

/// An origin just off the face that was hit, and a direction drawn evenly from its hemisphere.
fn bounce_off(ray: &Ray, hit: &Hit, seed: u32) -> [Vec3; 2] {
    let [height, turn] = [0, 1].map(|it| f64::from(mix(2 * seed + it)) / f64::from(u32::MAX));
    let (sine, cosine) = (turn * std::f64::consts::TAU).sin_cos();
    let y = 2.0 * height - 1.0;
    let direction = DVec3::new(cosine, 0.0, sine) * (1.0 - y * y).sqrt() + DVec3::Y * y;
    let origin = ray.at(hit.distance) - Point::default() + hit.normal * LIFT;
    [origin, direction * direction.dot(hit.normal).signum()].map(|vector| vector.as_vec3())
}

fn store_depths(reader: &Reader, rays: &[Ray], depths: &mut [f32]) -> Result<()> {
    for (depth, hit) in depths.iter_mut().zip(reader.cast_all(rays)?) {
        *depth = hit.map_or(f32::INFINITY, |hit| hit.distance as f32);
    }
    Ok(())
}
