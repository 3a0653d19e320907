//! The workloads that are timed.

use std::hint::black_box;
use std::time::Instant;

use super::error::Result;
use super::sample::{Sample, chunks_of, part_of};
use super::timings::{Timing, Timings};
use crate::glam::{DVec3, I64Vec3, UVec2};
use crate::mesh::{self, ChunkMesher, Purpose};
use crate::octree::{Hit, MaterialId, Point, Ray, Reader, Region, Shape, Snapshot, Store, Voxel};
use crate::world::Random;

/// Each workload is run this often, or until it has had [`MAX_SECONDS`].
const MAX_ROUNDS: u32 = 5;
const MAX_SECONDS: f64 = 0.3;
const POINTS: usize = 200_000;
const BALL_COUNT: usize = 50;
/// The radius of each ball that is carved, in voxels.
const BALL_RADIUS: f64 = 16.0;
const MESHED_VOXELS: u128 = 1 << 23;
const TILE_SIDE: u32 = 8;

impl Sample {
    /// Times each kind of work. Building, editing and [`Timings::mesh`] run on `rayon`'s current pool,
    /// and the rest on one thread.
    pub fn measure(&self) -> Result<Timings> {
        let region = self.region();
        let reader = self.voxels.reader();
        let mut random = Random::new(1);
        let seen = self.primary_hits(&reader)?;
        let uniform = Vec::from_iter((0..POINTS).map(|_| anywhere_in(region, &mut random)));
        let mut near = |number: usize| {
            let hit = seen.get(random.below(seen.len()));
            let at = hit.map_or(uniform[number], |(_, hit)| hit.position);
            anywhere_in(Region::clamped(at - 2, at + 3), &mut random)
        };
        let surface = Vec::from_iter((0..POINTS).map(&mut near));
        let bounces = Vec::from_iter(seen.iter().filter_map(|it| bounce(it, &mut random)));
        let meshed = part_of(region, surface[0], MESHED_VOXELS);

        let mut dense = self.dense.clone();
        let stone = Voxel::ground(MaterialId::from_u8(1));
        let gets = |points: &[I64Vec3]| {
            time(|| {
                let mut reader = self.voxels.reader();
                points.iter().try_for_each(|&at| reader.get(at).map(|it| _ = black_box(it)))?;
                Ok(points.len())
            })
        };
        Ok(Timings {
            build: time_edits(&Store::new().empty(Voxel::AIR), |store, empty| {
                let mut edit = store.edit(&empty)?;
                edit.write(region, &self.dense)?;
                Ok(edit.finish().map(|_| self.dense.len())?)
            })?,
            scan: time(|| Ok(reader.read(region, &mut dense).map(|()| dense.len())?))?,
            get_uniform: gets(&uniform)?,
            get_surface: gets(&surface)?,
            set: time_edits(&self.voxels, |store, voxels| {
                let mut edit = store.edit(&voxels)?;
                surface.iter().try_for_each(|&at| edit.set(at, stone))?;
                Ok(edit.finish().map(|_| POINTS)?)
            })?,
            carve: time_edits(&self.voxels, |store, voxels| {
                carve(store, voxels, &surface[..BALL_COUNT])
            })?,
            camera_rays: time(|| {
                self.for_each_tile(|rays| reader.cast_all(rays).map(|hits| _ = black_box(hits)))?;
                Ok(Self::PICTURE.element_product() as usize)
            })?,
            bounce_rays: time(|| {
                bounces
                    .chunks(1024)
                    .try_for_each(|rays| reader.cast_all(rays).map(|hits| _ = black_box(hits)))?;
                Ok(bounces.len())
            })?,
            mesh: time(|| {
                Ok(mesh::extract(&self.voxels, meshed, &mesh::Options::default())?.corners().len())
            })?,
            chunk_mesh: {
                let mesher = ChunkMesher::new(&self.palette, Purpose::Drawing);
                let mesh = |count: usize, corner| {
                    Ok(black_box(mesher.mesh(&reader, corner)).map(|_| count + 1)?)
                };
                time(|| chunks_of(meshed).try_fold(0, mesh))?
            },
        })
    }

    /// Each of the camera's rays that hits, with its hit.
    fn primary_hits(&self, reader: &Reader) -> Result<Vec<(Ray, Hit)>> {
        let mut seen = Vec::new();
        self.for_each_tile(|rays| {
            let hits = rays.iter().zip(reader.cast_all(rays)?);
            seen.extend(hits.filter_map(|(&ray, hit)| Some((ray, hit?))));
            Ok(())
        })?;
        Ok(seen)
    }

    fn for_each_tile(
        &self,
        mut cast: impl FnMut(&[Ray]) -> crate::octree::Result<()>,
    ) -> Result<()> {
        let camera = self.camera();
        let tiles = Self::PICTURE / TILE_SIDE;
        let mut rays = Vec::new();
        for tile in 0..tiles.element_product() {
            let corner = UVec2::new(tile % tiles.x, tile / tiles.x) * TILE_SIDE;
            let center = |pixel| {
                (corner + UVec2::new(pixel % TILE_SIDE, pixel / TILE_SIDE)).as_dvec2() + 0.5
            };
            rays.clear();
            rays.extend(
                (0..TILE_SIDE * TILE_SIDE).map(|pixel| camera.ray(center(pixel), Self::PICTURE)),
            );
            cast(&rays)?;
        }
        Ok(())
    }
}

fn carve(store: &mut Store, mut voxels: Snapshot, centers: &[I64Vec3]) -> Result<usize> {
    let inset = BALL_RADIUS as i64 + 2;
    for center in centers {
        let center = center.clamp(Region::ALL.min() + inset, Region::ALL.max() - inset);
        let mut edit = store.edit(&voxels)?;
        edit.fill(&Shape::sphere(Point::center_of(center), BALL_RADIUS), Voxel::AIR)?;
        voxels = edit.finish()?;
    }
    Ok(centers.len())
}

fn anywhere_in(region: Region, random: &mut Random) -> I64Vec3 {
    region.min() + region.size().map(|side| random.below(side as usize) as i64)
}

fn bounce((ray, hit): &(Ray, Hit), random: &mut Random) -> Option<Ray> {
    let mut tries =
        std::iter::repeat_with(|| DVec3::from([(); 3].map(|()| random.within(-1.0..1.0))));
    let direction = tries.find(|it| it.length_squared() <= 1.0)?;
    Ray::new(
        ray.at(hit.distance) + hit.normal / 8.0,
        direction * direction.dot(hit.normal).signum(),
    )
    .ok()
}

/// Times work that tells how much it did.
fn time(mut work: impl FnMut() -> Result<usize>) -> Result<Timing> {
    best_of(|| stopwatch(&mut work))
}

/// Each round edits a copy in a new store: one that had seen the edit would find its nodes interned.
fn time_edits(
    voxels: &Snapshot,
    edit: impl Fn(&mut Store, Snapshot) -> Result<usize>,
) -> Result<Timing> {
    best_of(|| {
        let mut store = Store::new();
        let copy = store.adopt(voxels)?;
        stopwatch(|| edit(&mut store, copy))
    })
}

fn stopwatch(work: impl FnOnce() -> Result<usize>) -> Result<Timing> {
    let start = Instant::now();
    let count = work()? as u64;
    Ok(Timing { count, seconds: start.elapsed().as_secs_f64() })
}

fn best_of(mut round: impl FnMut() -> Result<Timing>) -> Result<Timing> {
    let start = Instant::now();
    let mut best = round()?;
    for _ in (1..MAX_ROUNDS).take_while(|_| start.elapsed().as_secs_f64() < MAX_SECONDS) {
        best.seconds = best.seconds.min(round()?.seconds);
    }
    Ok(best)
}
