//! What an edit costs with every view following it, and what a torch does.

use std::path::Path;
use std::time::Instant;

use anyhow::{Result, ensure};
use budwood_benches::table::{self, judge, note};
use budwood_benches::{height, mix};
use budwood_mesh::{MeshView, ViewOptions};
use budwood_octree::{MaterialId, Region};
use budwood_world::{BlockLight, Stance, Stroke, World};
use glam::I64Vec3;

const EDITS: u32 = 2000;

fn main() -> Result<()> {
    rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build_global()?;
    table::run(&[("scaling", scaling), ("torch", torch)])
}

/// Hills of `chunks` by `chunks`, which are the same near the origin at any size.
fn hills(chunks: i64) -> Result<World> {
    let mut world = World::new();
    let mut edit = world.edit()?;
    let grass = edit.add_block("basic:stone", Stance::UPRIGHT)?;
    let steps = || (0..chunks).map(|it| 64 * (it - chunks / 2));
    let corners = steps()
        .flat_map(|x| steps().flat_map(move |z| (-2..2).map(move |y| I64Vec3::new(x, 64 * y, z))));
    edit.write_chunks(corners, |chunk| {
        let min = chunk.region().min();
        for (x, z) in (min.x..min.x + 64).flat_map(|x| (min.z..min.z + 64).map(move |z| (x, z))) {
            chunk.fill(Region::clamped([x, -128, z], [x + 1, height(x, z), z + 1]), grass);
        }
        Ok::<_, budwood_world::Error>(())
    })?;
    edit.finish()?;
    Ok(world)
}

/// The first air over a place within `reach` of the origin.
fn spot(number: u32, reach: u32) -> I64Vec3 {
    let [x, z] =
        [0, 1].map(|axis| i64::from(mix(2 * number + axis) % (2 * reach)) - i64::from(reach));
    I64Vec3::new(x, height(x, z), z)
}

fn median(mut times: Vec<f64>) -> f64 {
    times.sort_by(f64::total_cmp);
    times[times.len() / 2] * 1e6
}

fn scaling(_: &Path) -> Result<()> {
    let mut options = ViewOptions::default();
    options.range = 128;
    options.workers = 0;
    let mut contenders = Vec::new();
    for chunks in [10, 32] {
        let mut world = hills(chunks)?;
        let mut edit = world.edit()?;
        let upper = edit.add_layer("upper")?;
        edit.finish()?;
        contenders.push((
            world,
            upper,
            MeshView::new(options)?,
            BlockLight::new(),
            [Vec::new(), Vec::new()],
        ));
    }
    for number in 0..EDITS {
        for (world, upper, view, light, times) in &mut contenders {
            let start = Instant::now();
            let block = if number % 40 == 0 { "basic:torch" } else { "basic:brick_stair" };
            let mut edit = world.edit()?;
            edit.select_layer(*upper)?;
            edit.build(block, Stance::UPRIGHT, Stroke::Set(spot(number, 100)))?;
            edit.finish()?;
            times[0].push(start.elapsed().as_secs_f64());
            light.update(&world.snapshot(), world.palette(), BlockLight::range_around([0; 3]))?;
            view.flush(world, [0; 3])?;
            times[1].push(start.elapsed().as_secs_f64());
        }
    }
    let medians: Vec<_> = contenders.into_iter().map(|it| it.4.map(median)).collect();
    for (place, name) in ["an edit", "an edit, its light and its mesh"].into_iter().enumerate() {
        note(format!("{name}: µs"), medians[0][place]);
        judge(format!("{name}: ratio at 10x the size"), medians[1][place] / medians[0][place], 1.2);
    }
    Ok(())
}

/// Torches go up until their light overlaps everywhere, and come down again.
fn torch(_: &Path) -> Result<()> {
    let mut world = hills(10)?;
    let mut light = BlockLight::new();
    let mut edit = world.edit()?;
    let torch = edit.add_block("basic:torch", Stance::UPRIGHT)?;
    edit.finish()?;
    let range = BlockLight::range_around([0; 3]);
    light.update(&world.snapshot(), world.palette(), range)?;
    for (name, material) in [("placing", torch), ("removing", MaterialId::AIR)] {
        let mut times = Vec::new();
        for at in (0..400).map(|number| spot(number, 150)) {
            let mut edit = world.edit()?;
            edit.set(at, material)?;
            edit.finish()?;
            let start = Instant::now();
            light.update(&world.snapshot(), world.palette(), range)?;
            times.push(start.elapsed().as_secs_f64());
            ensure!((light.get(at)[0] == 14) == (material == torch));
        }
        times.sort_by(f64::total_cmp);
        judge(format!("{name} a torch: ms to relight, 95th percentile"), times[380] * 1e3, 1.0);
        note(format!("{name} a torch: ms to relight, median"), median(times) / 1e3);
    }
    Ok(())
}
