//! A forest of 1,120 trees, grown in two pools of twelve and placed on level ground.

use std::path::Path;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use budwood_benches::table::{judge, note};
use budwood_octree::{MaterialId, Region, Shape};
use budwood_world::{Candidate, Placing, Scatter, Species, Stamp, VariantPool, World};
use glam::I64Vec3;
use rayon::prelude::*;

const CELLS: [i64; 2] = [40, 28];
const DEPTH: i64 = 4;
const VARIANTS: usize = 12;

/// At the size of `terrain`'s trees, which is judged, and at four times that.
pub fn run(folder: &Path) -> Result<()> {
    for (height, placing) in [
        (40, Placing::Stamp),
        (160, Placing::Stamp),
        (40, Placing::Instance),
        (160, Placing::Instance),
    ] {
        let name = format!("{placing:?} forest of {height}");
        let report = |what: &str, value, most| match height {
            40 => judge(format!("{name}: {what}"), value, most),
            _ => note(format!("{name}: {what}"), value),
        };
        let start = Instant::now();
        let mut world = forest(height, placing)?;
        report("seconds to grow and place", start.elapsed().as_secs_f64(), 1.0);

        world.save_as(folder.join(format!("{name}.bud")))?;
        let bytes = world.file_bytes()?.context("there is no file")? as f64;
        let ground = world.stored().bounds()?.context("there is no ground")?.size();
        let grid = (ground.x * ground.z * (i64::from(height) + DEPTH)) as f64;
        report("file, as a share of a byte grid", bytes / grid, 0.02);
    }
    Ok(())
}

/// The tallest trees have this height, and stand half as far apart.
fn forest(height: u32, placing: Placing) -> Result<World> {
    let pools = [Species::Broadleaf, Species::Conifer].map(|species| {
        VariantPool::new(VARIANTS, move |index| {
            species
                .grow(index as u64, height - height * index as u32 / 36)
                .expect("the height is valid")
        })
    });
    let cell = i64::from(height / 2);
    let [width, depth] = CELLS.map(|cells| cells * cell);
    let candidates: Vec<_> = Scatter::new(cell, 7)?.candidates([0, 0], [width, depth]).collect();
    let pick = |mut candidate: Candidate| {
        let tree = pools[candidate.random.below(2)].pick(&mut candidate.random);
        (tree.value, I64Vec3::new(candidate.position.x, 0, candidate.position.y), tree.orientation)
    };
    let trees: Vec<_> = candidates.into_par_iter().map(pick).collect();
    ensure!(trees.len() == 1120 && pools.iter().all(|pool| pool.generated() == VARIANTS));

    let (mut world, mut stamps) = (World::new(), Vec::new());
    let mut edit = world.edit()?;
    edit.fill(
        &Shape::cuboid(Region::new([0, -DEPTH, 0], [width, 0, depth])?),
        MaterialId::new(3)?,
    )?;
    for (tree, at, turn) in trees {
        match placing {
            Placing::Instance => edit.place(tree, &[(at, turn)], placing)?,
            Placing::Stamp => {
                let base = edit.allocate_for(tree)?.get();
                stamps.push(Stamp::new(&tree.model, at).turned(turn).with_base(base));
            }
        }
    }
    edit.stamp_all(&stamps)?;
    edit.finish()?;
    Ok(world)
}
