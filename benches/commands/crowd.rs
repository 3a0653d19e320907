//! Opening a world, and one edit with its save, among few and among many objects or instances.

use std::path::Path;
use std::time::Instant;

use anyhow::{Result, ensure};
use budwood_benches::mix;
use budwood_benches::table::{judge, note};
use budwood_octree::MaterialId;
use budwood_world::{Edit, Instance, InstanceId, Object, ObjectLayer, Transform, World};

use crate::growth::model_entity;

const COUNTS: [u32; 3] = [0, 100, 1_000_000];
const ROUNDS: u32 = 200;

/// Adds or moves the item with a number.
type Put = fn(&mut Edit<'_>, u32, i64) -> budwood_world::Result<()>;

pub fn run(folder: &Path) -> Result<()> {
    measure(folder, "objects", |edit, nth, y| {
        edit.set_object("l", &format!("n{nth}"), Object::new("mark", [nth.into(), y, 0]))
    })?;
    measure(folder, "instances", |edit, nth, y| {
        let instance =
            Instance::new("e", Transform::at([nth.into(), y, 0]), MaterialId::from_u8(1));
        edit.set_instance(InstanceId(nth.into()), instance)
    })
}

fn measure(folder: &Path, kind: &str, put: Put) -> Result<()> {
    let paths = COUNTS.map(|count| folder.join(format!("{kind}-{count}.bud")));
    paths.iter().zip(COUNTS).try_for_each(|(path, count)| create(path, count, put))?;
    let mut opens = COUNTS.map(|_| Vec::new());
    let mut edits = COUNTS.map(|_| Vec::new());
    let mut most_appended = 0;
    // The sizes take turns, so that a slow spell of the disk falls on all alike. Each edit is the first
    // after opening, so it reads all the pages that it needs.
    for round in 0..ROUNDS {
        for (place, count) in COUNTS.into_iter().enumerate() {
            let start = Instant::now();
            let mut world = World::open(&paths[place])?;
            opens[place].push(start.elapsed().as_secs_f64());
            if count == 0 {
                continue;
            }
            let before = world.file_bytes()?.unwrap_or_default();
            let start = Instant::now();
            let mut edit = world.edit()?;
            put(&mut edit, mix(round) % count, i64::from(round) + 1)?;
            ensure!(edit.finish()?, "the edit changes nothing");
            world.save()?;
            edits[place].push(start.elapsed().as_secs_f64());
            most_appended = most_appended.max(world.file_bytes()?.unwrap_or_default() - before);
        }
    }
    let [none, _, many] = opens.map(median);
    note(format!("opening with no {kind}, ms"), none * 1e3);
    note("  with a million, over that", many / none);
    let [_, few, many] = edits.map(median);
    note(format!("an edit and its save among 100 {kind}, ms"), few * 1e3);
    judge("  among a million, over that", many / few, 2.0);
    judge("  the most that a save appended, KiB", most_appended as f64 / 1024.0, 32.0);
    Ok(())
}

fn create(path: &Path, count: u32, put: Put) -> Result<()> {
    let mut world = World::new();
    let mut edit = world.edit()?;
    edit.set_object_layer("l", ObjectLayer::default())?;
    edit.add_entity(model_entity("e", 1)?)?;
    (0..count).try_for_each(|nth| put(&mut edit, nth, 0))?;
    edit.finish()?;
    Ok(world.save_as(path)?)
}

fn median(mut seconds: Vec<f64>) -> f64 {
    seconds.sort_by(f64::total_cmp);
    seconds.get(seconds.len() / 2).copied().unwrap_or(f64::NAN)
}
