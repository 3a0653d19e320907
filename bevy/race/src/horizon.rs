//! Budwood alone, with its defaults: what a view to the horizon costs from the ground, and a flight.

use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use bevy::ecs::schedule::SingleThreadedExecutor;
use bevy::prelude::*;
use budwood_bevy::budwood::glam::I64Vec3;
use budwood_bevy::budwood::world::{Generator, Smooth, Terrain, World};
use budwood_bevy::prelude::*;
use cpu_time::{ProcessTime, ThreadTime};

use crate::course::{FRAME, headless};

const PLACES: i64 = 4;
const FLIGHT_FRAMES: usize = 300;

/// Prints a table.
pub fn report() -> Result<()> {
    println!(
        "| World | Place | Triangles | Meshes, MiB | Time, s | CPU time, s | In flight: most triangles | Main thread: median, 99%, worst, ms |"
    );
    println!("|---|---|---|---|---|---|---|---|");
    for place in 0..2 * PLACES {
        let generator: Box<dyn Generator> = match place < PLACES {
            true => Box::new(Terrain::new(7)),
            false => Box::new(Smooth::new(7)),
        };
        let name = generator.recipe().name;
        let above = generator.spawn().0.voxel() + I64Vec3::new(3000 * (place % PLACES), 2000, 0);
        let mut world = World::generated(generator)?;
        let ground = world.ground_at(above)?.context("there is no ground")?;

        let mut app = headless();
        app.add_plugins(BudwoodPlugin).finish();
        // The plugin's systems then count in this thread's time.
        app.edit_schedule(PostUpdate, |it| _ = it.set_executor(SingleThreadedExecutor::new()));
        let world = app.world_mut().spawn(VoxelWorld::new(world).with_origin(ground)).id();
        let focus =
            app.world_mut().spawn((Transform::from_xyz(0.0, 8.0, 0.0), VoxelFocus::default())).id();
        let start = Instant::now();
        let cpu = ProcessTime::now();
        while !app.world().get(world).is_some_and(VoxelWorld::is_settled) {
            frame(&mut app);
        }
        let [seconds, cpu_seconds] = [start.elapsed(), cpu.elapsed()].map(|it| it.as_secs_f64());
        let triangles = app.world().get(world).map_or(0, VoxelWorld::triangles);
        let bytes_of = |mesh: &Mesh| {
            mesh.get_vertex_buffer_size() + mesh.get_index_buffer_bytes().map_or(0, <[u8]>::len)
        };
        let bytes: usize =
            app.world().resource::<Assets<Mesh>>().iter().map(|(_, mesh)| bytes_of(mesh)).sum();
        print!(
            "| {name} | {} | {triangles} | {} | {seconds:.1} | {cpu_seconds:.1} | ",
            place % PLACES,
            bytes >> 20
        );

        let mut times = Vec::new();
        let mut most = 0;
        for _ in 0..FLIGHT_FRAMES {
            app.world_mut()
                .get_mut::<Transform>(focus)
                .context("the focus is gone")?
                .translation
                .z += 1.0;
            times.push(frame(&mut app).as_secs_f64() * 1e3);
            most = app.world().get(world).map_or(0, VoxelWorld::triangles).max(most);
        }
        times.sort_by(f64::total_cmp);
        let ranks = [FLIGHT_FRAMES / 2, FLIGHT_FRAMES * 99 / 100 - 1, FLIGHT_FRAMES - 1];
        let figures = Vec::from_iter(ranks.map(|rank| format!("{:.1}", times[rank])));
        println!("{most} | {} |", figures.join(", "));
    }
    Ok(())
}

/// Runs a frame at 60 a second, and gives the CPU time of this thread.
fn frame(app: &mut App) -> Duration {
    let begun = Instant::now();
    let cpu = ThreadTime::now();
    app.update();
    let spent = cpu.elapsed();
    std::thread::sleep(FRAME.saturating_sub(begun.elapsed()));
    spent
}
