//! The Rust side of `python/benchmarks/overhead.py`: the same reads and rays, on the files in the folder that it names.

use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::{Context, Result};
use budwood_octree::{Point, Ray, Region, Voxel};
use budwood_world::World;
use glam::I64Vec3;
use rayon::prelude::*;
use serde_json::{Value, json};

const RAYS_PER_JOB: usize = 2048;

fn main() -> Result<()> {
    let folder = PathBuf::from(std::env::args_os().nth(1).context("give a folder")?);
    let snapshot = World::open_read_only(folder.join("plain.bud"))?.snapshot();
    let reader = snapshot.reader();
    let points = Vec::from_iter(
        rows(&folder.join("points"), i64::from_le_bytes)?.into_iter().map(I64Vec3::from),
    );
    let origins = rows(&folder.join("origins"), f64::from_le_bytes)?;
    let directions = rows(&folder.join("directions"), f64::from_le_bytes)?;

    let region = Region::new([100, 50, 100], [200, 150, 200])?;
    let slice = || {
        let mut voxels = vec![Voxel::AIR; region.volume() as usize];
        Ok(reader.read(region, &mut voxels).map(|()| voxels)?)
    };
    let get = || Ok(snapshot.reader().get_all(&points)?);
    let cast_some = |(origins, directions): (&[[f64; 3]], &[[f64; 3]])| {
        let ray = |(&origin, &direction)| Ray::new(Point::new([0; 3], origin), direction);
        reader.cast_all(&origins.iter().zip(directions).map(ray).collect::<Result<Vec<_>, _>>()?)
    };
    let cast = || {
        let jobs = origins.par_chunks(RAYS_PER_JOB).zip(directions.par_chunks(RAYS_PER_JOB));
        Ok(jobs.map(cast_some).collect::<Result<Vec<_>, _>>()?)
    };
    let figures = json!({
        "slice": timed(200, slice, |voxels| voxels)?,
        "get": timed(7, get, |voxels| voxels)?,
        "cast": timed(3, cast, |hits| hits.into_iter().flatten().flatten().map(|hit| hit.voxel).collect())?,
    });
    println!("{figures}");
    Ok(())
}

fn rows<T>(path: &Path, parse: fn([u8; 8]) -> T) -> Result<Vec<[T; 3]>> {
    Ok(std::fs::read(path)?
        .as_chunks()
        .0
        .as_chunks::<3>()
        .0
        .iter()
        .map(|row| row.map(parse))
        .collect())
}

/// The best time, and the sum of the ids that were found.
fn timed<T>(
    rounds: u32,
    work: impl Fn() -> Result<T>,
    voxels: impl Fn(T) -> Vec<Voxel>,
) -> Result<Value> {
    let mut seconds = f64::INFINITY;
    for _ in 0..rounds {
        let start = Instant::now();
        drop(std::hint::black_box(work()?));
        seconds = seconds.min(start.elapsed().as_secs_f64());
    }
    let sum: u64 =
        voxels(work()?).iter().filter_map(|it| it.material()).map(|id| u64::from(id.get())).sum();
    Ok(json!({"rounds": rounds, "seconds": seconds, "sum": sum}))
}
