//! The time of one `move_and_slide`, as a crowd walks over blocks and over smooth ground.

use std::f64::consts::TAU;
use std::hint::black_box;
use std::path::Path;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use budwood_benches::table::note;
use budwood_generators::{Smooth, Terrain};
use budwood_octree::{Field, MaterialId, Point, Region, Shape};
use budwood_world::{Body, Gait, Generator, World};
use glam::DVec3;

const CREATURES: u32 = 200;
const FRAMES: u32 = 40;
/// The fastest of this many rounds counts.
const ROUNDS: u32 = 3;
const SIZE: DVec3 = DVec3::new(0.6, 1.8, 0.6);
const STRIDE: f64 = 0.1;
const FALL: f64 = 0.3;
/// The creatures start within this many voxels of the middle, and the ground reaches twice as far.
const SPREAD: i64 = 32;

/// Two grounds that are made here, and two that are generated.
pub fn run(_: &Path) -> Result<()> {
    let stone = MaterialId::new(1)?;
    let reach = 2 * SPREAD;
    let mut floor = World::new();
    let mut edit = floor.edit()?;
    edit.fill(&Shape::cuboid(Region::new([-reach, -8, -reach], [reach, 0, reach])?), stone)?;
    edit.finish()?;
    measure("a flat floor", floor, Point::default())?;

    let height = |p: DVec3| 3.0 * (p.x * 0.11).sin() * (p.z * 0.13).cos();
    let region = Region::new([-reach, -12, -reach], [reach, 8, reach])?;
    let mut hills = World::new();
    let mut edit = hills.edit()?;
    edit.fill_field(&Field::new([0; 3], region, |p| p.y - height(p)).with_slope(2.0), stone)?;
    edit.finish()?;
    measure("smooth hills", hills, Point::default())?;

    measure("Terrain", World::generated(Terrain::new(7))?, Terrain::new(7).spawn().0)?;
    measure("Smooth", World::generated(Smooth::new(7))?, Smooth::new(7).spawn().0)
}

fn measure(name: &str, mut world: World, middle: Point) -> Result<()> {
    let crowd = gather_crowd(&mut world, middle)?;
    for (label, is_shared) in [("a collider a move", false), ("a collider a frame", true)] {
        let mut fastest = f64::INFINITY;
        for _ in 0..ROUNDS {
            fastest = fastest.min(walk(&world, crowd.clone(), is_shared)?);
        }
        note(format!("{name}, {label}: µs a move"), 1e6 * fastest / f64::from(CREATURES * FRAMES));
    }
    Ok(())
}

/// Bodies that stand on the ground, in a sunflower's spiral, each with the motion of one frame.
fn gather_crowd(world: &mut World, middle: Point) -> Result<Vec<(Body, DVec3)>> {
    let place = |number: u32| {
        let (sin, cos) = (0.382 * TAU * f64::from(number)).sin_cos();
        let distance = SPREAD as f64 * (f64::from(number) / f64::from(CREATURES)).sqrt();
        let near = middle + DVec3::new(cos, 0.0, sin) * distance;
        let body = world.safe_ground(near, SIZE)?.context("there is nowhere to stand")?;
        let feet = body.feet().voxel();
        world.generate(Region::new(feet - SPREAD, feet + SPREAD)?)?;
        Ok((body, DVec3::new(-sin * STRIDE, -FALL, cos * STRIDE)))
    };
    (0..CREATURES).map(place).collect()
}

/// Gives the seconds that all the frames took.
fn walk(world: &World, mut crowd: Vec<(Body, DVec3)>, is_shared: bool) -> Result<f64> {
    let mut on_ground = 0;
    let start = Instant::now();
    for _ in 0..FRAMES {
        let mut collider = world.collider();
        for (body, motion) in &mut crowd {
            if !is_shared {
                collider = world.collider();
            }
            let slide = black_box(collider.move_and_slide(*body, *motion, Gait::default())?);
            *body = slide.body;
            on_ground += u32::from(slide.is_on_ground);
        }
    }
    let seconds = start.elapsed().as_secs_f64();
    ensure!(2 * on_ground > CREATURES * FRAMES, "most moves were in the air, which costs less");
    Ok(seconds)
}
