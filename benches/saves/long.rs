//! A million transactions of one voxel each, in one process.

use std::path::Path;

use anyhow::{Result, ensure};
use budwood_benches::{heap, mix};
use budwood_octree::{MaterialId, Region, Voxel};
use budwood_world::World;

use crate::{judge, mebibytes, note};

const EDITS: u32 = 1_000_000;
const SAVE_EVERY: u32 = 10_000;
/// The edits fall in a cube this wide, so that the content stops growing early on.
const SIDE: u32 = 64;

pub fn run(folder: &Path) -> Result<()> {
    let ((mut world, peaks), _) = heap::retained(|| {
        let mut world = World::new();
        let mut peaks = Vec::new();
        world.save_as(folder.join("long.bud"))?;
        for number in 1..=EDITS {
            let bits = mix(number);
            let at = [bits % SIDE, bits / SIDE % SIDE, bits / SIDE / SIDE % SIDE].map(i64::from);
            let mut edit = world.edit()?;
            edit.set(at, MaterialId::from_u8((bits >> 30) as u8))?;
            edit.finish()?;
            if number % SAVE_EVERY == 0 {
                world.save()?;
                peaks.push(heap::take_peak());
            }
        }
        Ok((world, peaks))
    })?;
    // The heap is a sawtooth, whose highest tooth depends on where a collection falls between two
    // saves. So the trend is judged by the mean of the peaks between saves.
    let (early, late) = peaks.split_at(peaks.len() / 2);
    let growth = late.iter().sum::<u64>() as f64 / early.iter().sum::<u64>() as f64;
    note("a million edits: peak heap, MiB", mebibytes(peaks.iter().copied().max().unwrap_or(0)));
    judge("a million edits: the second half's heap over the first's", growth, 1.1);

    world.clear_history();
    world.compact()?;
    let region = Region::new([0; 3], [SIDE.into(); 3])?;
    let mut ids = vec![0u16; region.volume() as usize];
    world
        .stored()
        .reader()
        .read_with(region, &mut ids, |voxel: Voxel| voxel.material().map_or(0, MaterialId::get))?;
    let mut fresh = World::new();
    let mut edit = fresh.edit()?;
    edit.write(region, &ids)?;
    edit.finish()?;
    fresh.save_as(folder.join("fresh.bud"))?;
    ensure!(fresh.stored().digest()? == world.stored().digest()?, "the two worlds differ");
    let bytes = |world: &World| world.file_bytes().map(|bytes| bytes.unwrap_or(0) as f64);
    judge(
        "a million edits: the compacted file over one written once",
        bytes(&world)? / bytes(&fresh)?,
        1.1,
    );
    Ok(())
}
