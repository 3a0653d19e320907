//! The rows on rays among blocks on the CPU, with no level of detail: from a camera, and bounced off what it saw.

use std::cell::RefCell;

use anyhow::Result;
use budwood_benches::{Grid, mix};
use budwood_octree::{Hit, PixelHit, Point, Ray, Reader};
use glam::{DVec3, I64Vec3, Vec3};

use crate::cameras::{PIXELS, views};
use crate::embree::{Embree, Found};
use crate::nanovdb::Nano;
use crate::oracle::Oracle;
use crate::report::{Case, Row, Unit};
use crate::timing::{race_all, timed};
use crate::tree::{Tree, material};
use crate::workload::Workload;

const ROUNDS: u32 = 7;
/// How far off a face a bounced ray starts.
const LIFT: f64 = 1.0 / 64.0;
/// The rays in one call of `cast_all`.
const BATCH: usize = 1024;

pub const CAMERA: Row = Row {
    peer: "Embree",
    unit: Unit::Rate("Mrays/s"),
    targets: [1.3, 1.0],
    ..Row::new("cpu_camera_rays", camera)
};
pub const BOUNCE: Row = Row {
    name: "cpu_bounce_rays",
    peer: "Embree, NanoVDB",
    targets: [1.5, 1.0],
    measure: bounce,
    ..CAMERA
};

/// Rays as a peer takes them, which is as an origin and a direction, and as Budwood does.
pub struct RayList {
    pub plain: Vec<[Vec3; 2]>,
    pub rays: Vec<Ray>,
}

/// Packets against packets. Each contender makes its own rays, on the clock, and the faster of Embree's two
/// sizes of packet counts.
fn camera(workload @ Workload { grid, .. }: &Workload) -> Result<Vec<Case>> {
    let reader = Tree::of(grid)?.snapshot().reader();
    let embree = Embree::of(grid);
    let mut cases = vec![];
    for view in views(workload)? {
        let oracle = Oracle::of_grid(grid, view.rays());
        let rays = view.grid()?;
        let mut hits = vec![PixelHit::MISS; PIXELS];
        let mut ours = || {
            let (traced, seconds) = timed(|| reader.cast_grid(&rays, &mut hits));
            traced?;
            oracle.check("Budwood", |it| (hits[it].distance, Some(material(hits[it].voxel))))?;
            Ok(seconds)
        };
        let found = RefCell::new(vec![Found::default(); PIXELS]);
        let peer = |lanes| {
            let mut found = found.borrow_mut();
            let ((), seconds) = timed(|| embree.trace_view(&view, lanes, &mut found));
            let depth = |pixel: usize| found[pixel].depth * view.ray(pixel)[1].length() as f32;
            oracle.check("Embree", |it| (depth(it), Some(embree.material(found[it]))))?;
            Ok(seconds)
        };
        let [ours, eights, sixteens] =
            race_all(ROUNDS, [&mut ours, &mut || peer(8), &mut || peer(16)])?;
        cases.push(Case::new(view.name, rates(PIXELS, [ours, eights.min(sixteens)])));
    }
    Ok(cases)
}

/// All contenders are given their rays, in the order of the pixels that they come from. The faster peer counts.
fn bounce(workload @ Workload { grid, .. }: &Workload) -> Result<Vec<Case>> {
    let reader = Tree::of(grid)?.snapshot().reader();
    let nano = Nano::of(grid);
    let embree = Embree::of(grid);
    let list = RayList::bounced(workload, &reader)?;
    let oracle = list.oracle(grid);
    let count = list.rays.len();

    let mut depths = vec![0.0; count];
    let mut found = vec![Found::default(); count];
    let mut of_nano = || {
        let ((), seconds) = timed(|| nano.trace(&list.plain, &mut depths));
        oracle.check_depths("NanoVDB", &depths).map(|()| seconds)
    };
    let mut of_embree = || {
        let ((), seconds) = timed(|| embree.trace(&list.plain, false, &mut found));
        oracle.check("Embree", |it| (found[it].depth, Some(embree.material(found[it]))))?;
        Ok(seconds)
    };
    let mut ours = || list.time(&reader, &oracle);
    let [ours, nano, embree] = race_all(ROUNDS, [&mut ours, &mut of_nano, &mut of_embree])?;
    let label = if nano < embree { "against NanoVDB" } else { "against Embree" };
    Ok(vec![Case::new(label, rates(count, [ours, nano.min(embree)]))])
}

/// Millions of rays a second.
pub fn rates(rays: usize, seconds: [f64; 2]) -> [f64; 2] {
    seconds.map(|seconds| rays as f64 / 1e6 / seconds)
}

impl RayList {
    /// The rays are rounded to `f32` for every contender alike.
    pub fn of(rays: impl Iterator<Item = [DVec3; 2]>) -> Result<Self> {
        let plain =
            Vec::from_iter(rays.map(|[from, to]| [from.as_vec3(), to.normalize().as_vec3()]));
        let ray = |&[from, to]: &[Vec3; 2]| {
            Ray::new(Point::new(I64Vec3::ZERO, from.as_dvec3()), to.as_dvec3())
        };
        Ok(Self { rays: plain.iter().map(ray).collect::<Result<_, _>>()?, plain })
    }

    /// A ray from each hit of the view from the ground.
    pub fn bounced(workload: &Workload, reader: &Reader) -> Result<Self> {
        let [_, view] = views(workload)?;
        let first = Self::of(view.rays())?.rays;
        let hits = (0..).zip(&first).zip(reader.cast_all(&first)?);
        Self::of(hits.filter_map(|((pixel, ray), hit)| Some(bounce_off(ray, &hit?, pixel))))
    }

    pub fn exact(&self) -> impl Iterator<Item = [DVec3; 2]> {
        self.plain.iter().map(|ray| ray.map(|it| it.as_dvec3()))
    }

    pub fn oracle(&self, grid: &Grid) -> Oracle {
        Oracle::of_grid(grid, self.exact())
    }

    /// The seconds that Budwood takes for them.
    pub fn time(&self, reader: &Reader, oracle: &Oracle) -> Result<f64> {
        let miss = (f32::INFINITY, None);
        let mut found = vec![miss; self.rays.len()];
        let (traced, seconds) = timed(|| -> Result<()> {
            for (rays, found) in self.rays.chunks(BATCH).zip(found.chunks_mut(BATCH)) {
                for (found, hit) in found.iter_mut().zip(reader.cast_all(rays)?) {
                    *found = hit.map_or(miss, |it| (it.distance as f32, Some(material(it.voxel))));
                }
            }
            Ok(())
        });
        traced?;
        oracle.check("Budwood", |it| found[it]).map(|()| seconds)
    }
}

/// An origin just off the face that was hit, and a direction drawn evenly from its hemisphere.
fn bounce_off(ray: &Ray, hit: &Hit, seed: u32) -> [DVec3; 2] {
    let [height, turn] = [0, 1].map(|it| f64::from(mix(2 * seed + it)) / f64::from(u32::MAX));
    let (sine, cosine) = (turn * std::f64::consts::TAU).sin_cos();
    let y = 2.0 * height - 1.0;
    let direction = DVec3::new(cosine, 0.0, sine) * (1.0 - y * y).sqrt() + DVec3::Y * y;
    let origin = ray.at(hit.distance) - Point::default() + hit.normal * LIFT;
    [origin, direction * direction.dot(hit.normal).signum()]
}
