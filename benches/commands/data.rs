//! What data on voxels adds to an edit and a save, and what commands and the simulation take in bytes.

use std::path::Path;
use std::time::Instant;

use anyhow::{Result, ensure};
use budwood_benches::mix;
use budwood_benches::table::{judge, note};
use budwood_octree::{MaterialId, Region, Shape};
use budwood_world::{Command, Origin, World, encode_commands};
use glam::I64Vec3;

const ROUNDS: u32 = 400;
const STONE: MaterialId = MaterialId::from_u8(1);

/// The same block of stone, with data on a hundred of its voxels and on a million.
pub fn many_values(folder: &Path) -> Result<()> {
    let mut contenders = Vec::new();
    for count in [100, 1_000_000] {
        let path = folder.join(format!("data-{count}.bud"));
        let mut world = World::new();
        let mut edit = world.edit_as(Origin::Simulation)?;
        edit.fill(&Shape::cuboid(Region::new([0; 3], [1000; 3])?), STONE)?;
        for number in 0..count {
            let cell = I64Vec3::new(number / 10_000, number / 100 % 100, number % 100);
            edit.set_data(10 * cell, "damage", &number)?;
        }
        edit.finish()?;
        world.save_as(&path)?;
        world.close()?;
        contenders.push((World::open(path)?, [Vec::new(), Vec::new()]));
    }
    for round in 0..ROUNDS {
        let at = I64Vec3::from([0, 1, 2].map(|axis| i64::from(mix(3 * round + axis) % 1000)));
        for (world, [edits, saves]) in &mut contenders {
            let start = Instant::now();
            let mut edit = world.edit()?;
            edit.fill(&Shape::sphere(at, 3.0), MaterialId::AIR)?;
            edit.set(at, STONE)?;
            edit.set_data(at, "chest", &round)?;
            edit.finish()?;
            edits.push(start.elapsed().as_secs_f64());
            world.save()?;
            saves.push(start.elapsed().as_secs_f64());
            ensure!(world.data(at, "chest")? == Some(round), "the value is lost");
        }
    }
    for (kind, name) in ["an edit", "an edit and a save"].into_iter().enumerate() {
        let [few, many] = [0, 1].map(|size| median(&mut contenders[size].1[kind]));
        note(format!("data: µs for {name}, among a hundred values"), few * 1e6);
        judge(format!("data: {name} among a million, over that"), many / few, 2.0);
    }
    Ok(())
}

/// A front of water that moves 40 voxels in each of 3,600 ticks, and is saved every 60.
pub fn simulation(folder: &Path) -> Result<()> {
    let path = folder.join("water.bud");
    let mut world = World::new();
    world.save_as(&path)?;
    let (sender, wire) = std::sync::mpsc::channel::<Command>();
    world.observe(move |command, _| _ = sender.send(command.clone()));
    let mut commands = 0;
    let mut binary = 0;
    let mut text = 0;
    for tick in 0..3600 {
        let mut edit = world.edit_as(Origin::Simulation)?;
        for z in 0..20 {
            let x = i64::from(mix(z as u32) % 8);
            edit.set([x + tick % 64, 0, z], MaterialId::AIR)?;
            edit.set([x + (tick + 1) % 64, 0, z], MaterialId::from_u8(9))?;
        }
        edit.finish()?;
        let sent = Vec::from_iter(wire.try_iter());
        commands += sent.len();
        binary += encode_commands(&sent)?.len();
        text += sent.iter().map(|command| command.to_string().len() + 1).sum::<usize>();
        if tick % 60 == 0 {
            world.save()?;
        }
    }
    ensure!(world.history()?.is_empty(), "the simulation is in the history");
    world.close()?;
    note("simulation: kB of file after 3,600 ticks", path.metadata()?.len() as f64 / 1e3);
    note("simulation: bytes a voxel in a tick's message", binary as f64 / commands as f64);
    note("simulation: bytes a voxel as JSON", text as f64 / commands as f64);
    Ok(())
}

fn median(times: &mut [f64]) -> f64 {
    times.sort_by(f64::total_cmp);
    times[times.len() / 2]
}
